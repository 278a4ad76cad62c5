"""This module finds the rules that best explain some precedents, and the cases on which rival explanations differ.

A precedent is a past case whose outcome is known. The search works on one outcome at a time. The precedents that got
the outcome are *wanted*, and those that did not are *unwanted*. A *clause* is a rule: it covers the cases of which all
its predicates hold. A *rule set* covers whatever any of its clauses covers. A *misfit* is a wanted case that it leaves
out, or an unwanted one that it covers.

Rule sets are compared by minimum description length. There is a cost for each clause, for each predicate and for each
misfit. One clause of two conditions with one misfit costs 4 + 2 * 7 + 5 = 23.

There are too many rule sets to try them all, so `RuleSearch.fit` searches locally:

1. From each of a few starts, it replaces, drops or adds one clause at a time for as long as that lowers the cost.
   A beam search proposes the clauses.
2. It tries to escape a local minimum, by rebuilding two clauses at once or splitting a broad one in two.
3. It collects the rivals: the rule sets within MARGIN of the best, among those that it reached and those one clause
   away from them. A case on which a rival differs from the best is *disputed*.

A set of cases is a bit set: an integer with one bit for each case. `a & b` are the cases in both sets, `a & ~b` those
in `a` alone, and `a.bit_count()` is the size. All arithmetic is on integers, so every machine finds the same rules.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

RULE_COST = 4
CONDITION_COST = 7
MISFIT_COST = 5
MARGIN = MISFIT_COST
"""A rule set fits "about equally well" if it costs at most this much more than the best: one more precedent wrong."""
MAX_CONDITIONS = 3

_BEAM_WIDTHS = (30, 50)
"""How many clauses of one predicate, and of two, are carried forward to be given a further one."""
_STRICT = 4
"""A strict search counts each unwanted case that a clause covers as this many misfits."""
_ALL_CASES = -1
"""The bit set in which every bit is on."""

Clause = tuple[int, ...]
"""A rule, as the positions of its predicates."""
RuleSet = tuple[Clause, ...]

_NO_CLAUSE: Clause = ()
"""Stands for the absence of a rule, so that adding and dropping are kinds of replacing. It covers and costs nothing."""

# The beam search makes millions of these, so they are plain tuples.
_Row = tuple[int, int, int]
"""A predicate: its position, its cases and its cost."""
_PartialClause = tuple[Clause, int, int, int, list[_Row]]
"""A clause being built, the wanted and the unwanted cases that it covers, its length, and what may be added to it."""


@dataclass(frozen=True)
class Predicate:
    """A predicate is one part of a rule: a condition, its opposite, or a period of time."""

    cases: int
    """The set of cases of which it holds."""
    cost: int = CONDITION_COST
    is_period: bool = False


@dataclass(frozen=True)
class Fit:
    """A fit is the result of a search."""

    contenders: tuple[RuleSet, ...]
    """The best rule set, and then those reached from other starts that fit about equally well."""
    covered: int
    """The cases that the best rule set covers."""
    disputed: int
    """The cases on which a rule set that fits about equally well differs from it."""


class RuleSearch:
    """A search looks for the cheapest rule sets that cover the `wanted` cases and leave out the `unwanted` ones."""

    def __init__(self, predicates: Sequence[Predicate], wanted: int, unwanted: int) -> None:
        self._predicates = predicates
        self._wanted = wanted
        self._unwanted = unwanted
        self._rows = [(position, predicate.cases, predicate.cost) for position, predicate in enumerate(predicates)]
        self._beam_cache: dict[tuple[int, int, int], list[tuple[int, Clause]]] = {}

    def fit(self, starts: Sequence[RuleSet] = ((),), *, afresh: bool = True) -> Fit:
        """Search from each of the `starts`, which are yesterday's contenders.

        With `afresh`, also start from scratch and try splitting clauses. That takes most of the time.
        """
        reached = {self._improved(list(rule_set)) for rule_set in starts}
        if afresh:
            reached.add(self._improved(self._strict_start()))
        best = min(reached, key=self._rank)

        # Two clauses can each be wrong in a way that the other makes up for, and then neither can be mended alone.
        while True:
            reached.update(self._improved(rest) for rest in self._without_related_pairs(best))
            if afresh:
                reached.update(self._splits(best))
            challenger = min(reached, key=self._rank)
            if self.cost(challenger) >= self.cost(best):
                break
            best = challenger

        limit = self.cost(best) + MARGIN
        contenders = sorted((rule_set for rule_set in reached if self.cost(rule_set) <= limit), key=self._rank)
        covered = self._covered(best)
        disputed = 0
        for rule_set in contenders:
            for covered_by_rival in self._covered_by_neighbours(rule_set, limit):
                disputed |= covered_by_rival ^ covered
        return Fit(tuple(contenders), covered, disputed)

    # Scoring.

    def cost(self, clauses: Sequence[Clause]) -> int:
        """Return the description length of a rule set: that of its clauses, and that of its misfits."""
        covered = self._covered(clauses)
        misfits = (self._wanted & ~covered).bit_count() + (self._unwanted & covered).bit_count()
        return sum(map(self._length, clauses)) + MISFIT_COST * misfits

    def _rank(self, clauses: RuleSet) -> tuple[int, RuleSet]:
        """Order rule sets by cost. Ties go by their predicates, so that the order of a Python set has no say."""
        return self.cost(clauses), clauses

    def _length(self, clause: Clause) -> int:
        """Return the cost of stating the clause."""
        if not clause:
            return 0
        return RULE_COST + sum(self._predicates[position].cost for position in clause)

    def _cases_of(self, clause: Clause) -> int:
        if not clause:
            return 0
        cases = _ALL_CASES
        for position in clause:
            cases &= self._predicates[position].cases
        return cases

    def _covered(self, clauses: Sequence[Clause]) -> int:
        covered = 0
        for clause in clauses:
            covered |= self._cases_of(clause)
        return covered

    # Moving from one rule set to another.

    def _strict_start(self) -> list[Clause]:
        """Gather clauses that make next to no mistakes. A plain greedy start would take one broad rule for several."""
        clauses: list[Clause] = []
        while clause := self._best_replacement(clauses, _NO_CLAUSE, _STRICT):
            clauses.append(clause)
        return clauses

    def _improved(self, clauses: list[Clause]) -> RuleSet:
        """Replace, drop or add one clause at a time, until no such step lowers the cost."""
        has_improved = True
        while has_improved:
            has_improved = False
            for clause in [*clauses, _NO_CLAUSE]:
                others = [other for other in clauses if other != clause]
                replacement = self._best_replacement(others, clause)
                changed = [*others, replacement] if replacement else others
                if self.cost(changed) < self.cost(clauses):
                    clauses = changed
                    has_improved = True
        return tuple(sorted(clauses))

    def _without_related_pairs(self, clauses: RuleSet) -> Iterator[list[Clause]]:
        """Yield the rule set without each pair of clauses that share a predicate, or many of their wanted cases."""
        for first, second in combinations(clauses, 2):
            share_a_predicate = not set(first).isdisjoint(second)
            first_wanted = self._cases_of(first) & self._wanted
            second_wanted = self._cases_of(second) & self._wanted
            overlap = (first_wanted & second_wanted).bit_count()
            fewer_wanted = min(first_wanted.bit_count(), second_wanted.bit_count())
            if share_a_predicate or overlap > fewer_wanted // 3:
                yield [clause for clause in clauses if clause not in (first, second)]

    def _splits(self, clauses: RuleSet) -> Iterator[RuleSet]:
        """For each clause that covers unwanted cases, yield the rule set with up to two strict ones in its place."""
        for clause in clauses:
            if not self._cases_of(clause) & self._unwanted:
                continue
            split = [other for other in clauses if other != clause]
            for _ in range(2):
                for _cost, narrow in self._replacements(split, _NO_CLAUSE, _STRICT):
                    if narrow:
                        split.append(narrow)
                        break
            yield tuple(sorted(split))

    def _covered_by_neighbours(self, clauses: RuleSet, limit: int) -> Iterator[int]:
        """Yield the cases covered by each rule set that costs at most `limit`, and differs in at most one clause."""
        for clause in (*clauses, _NO_CLAUSE):
            others = [other for other in clauses if other != clause]
            covered = self._covered(others)
            cost_of_others = sum(map(self._length, others)) + MISFIT_COST * (self._unwanted & covered).bit_count()
            for cost, replacement in self._replacements(others, clause):
                if cost_of_others + cost <= limit:
                    yield covered | self._cases_of(replacement)

    # Proposing one clause.

    def _best_replacement(self, others: Sequence[Clause], present: Clause, strictness: int = 1) -> Clause:
        _cost, clause = self._replacements(others, present, strictness)[0]
        return clause

    def _replacements(self, others: Sequence[Clause], present: Clause, strictness: int = 1) -> list[tuple[int, Clause]]:
        """Return the clauses that could stand beside the `others` in place of `present`, with costs, cheapest first.

        A clause's cost is its length, and its misfits among the cases that the others do not cover. `present` itself
        and _NO_CLAUSE are always in the list.
        """
        covered = self._covered(others)
        wanted = self._wanted & ~covered
        unwanted = self._unwanted & ~covered

        nearby_costs = {}
        for clause in (_NO_CLAUSE, *self._with_other_periods(present)):
            cases = self._cases_of(clause)
            misfits = (wanted & ~cases).bit_count() + strictness * (unwanted & cases).bit_count()
            nearby_costs[clause] = self._length(clause) + MISFIT_COST * misfits
        nearby = [(cost, clause) for clause, cost in nearby_costs.items()]

        key = wanted, unwanted, strictness
        if key not in self._beam_cache:
            limit = min(nearby_costs.values()) + MARGIN
            self._beam_cache[key] = self._beam_search(wanted, unwanted, strictness, limit)
        return sorted(self._beam_cache[key] + nearby)

    def _with_other_periods(self, clause: Clause) -> Iterator[Clause]:
        """Yield the clause, and the same with no period or with any other. MAX_CONDITIONS does not count it."""
        yield clause
        timeless = tuple(position for position in clause if not self._predicates[position].is_period)
        if timeless:
            yield timeless
            for position, predicate in enumerate(self._predicates):
                if predicate.is_period:
                    yield (*timeless, position)

    def _beam_search(self, wanted: int, unwanted: int, strictness: int, limit: int) -> list[tuple[int, Clause]]:
        """Return clauses that cost at most `limit` and are within MARGIN of the cheapest, with their costs.

        Each round adds one predicate to every clause in the beam, and keeps the most promising for the next. Adding
        a predicate only ever loses cases, so a clause's length and the wanted cases that it has lost are a lower bound
        on the cost of anything built from it. That prunes most of the search.

        Drawing a task spends most of its time in the inner loop, which is why that calls no function of ours.
        """
        wanted_count = wanted.bit_count()
        stray_cost = MISFIT_COST * strictness
        costs: dict[Clause, int] = {}
        beam: list[_PartialClause] = [((), wanted, unwanted, RULE_COST, self._rows)]
        for depth in range(MAX_CONDITIONS):
            slots_left = MAX_CONDITIONS - depth
            promising: dict[Clause, tuple[int, _PartialClause]] = {}
            # `kept` are the wanted cases that a clause covers, and `strays` the unwanted ones.
            for clause, kept, strays, length, rows in beam:
                stray_count = strays.bit_count()
                fewest_kept = wanted_count - (limit - length) // MISFIT_COST
                # A predicate that is pruned here is of no use to any longer clause either. Those all share this list.
                usable: list[_Row] = []
                for row in rows:
                    position, cases, predicate_cost = row
                    kept_count = (kept & cases).bit_count()
                    if kept_count < fewest_kept:  # a quick form of the next test
                        continue
                    lower_bound = length + predicate_cost + MISFIT_COST * (wanted_count - kept_count)
                    if lower_bound > limit:
                        continue
                    usable.append(row)

                    # Is the longer clause good as it stands?
                    strays_left = (strays & cases).bit_count()
                    cost = lower_bound + stray_cost * strays_left
                    if cost <= limit:
                        costs[tuple(sorted((*clause, position)))] = cost
                        limit = min(limit, cost + MARGIN)

                    # Is it worth making longer still?
                    if slots_left == 1 or lower_bound + CONDITION_COST > limit or strays_left == stray_count:
                        continue
                    # Some predicate of a good clause removes at least its share of the strays. We take that one first.
                    strays_to_remove = stray_count - (limit - lower_bound) // stray_cost
                    if (stray_count - strays_left) * slots_left >= strays_to_remove:
                        longer = tuple(sorted((*clause, position)))
                        # The cases kept times the smoothed precision, scaled up so that it can be an integer.
                        promise = 1024 * kept_count * kept_count // (kept_count + strictness * strays_left + 2)
                        partial = longer, kept & cases, strays & cases, length + predicate_cost, usable
                        promising[longer] = promise, partial
            if slots_left > 1:
                ranked = sorted(promising.values(), key=lambda entry: entry[0], reverse=True)
                beam = [partial for _, partial in ranked[: _BEAM_WIDTHS[depth]]]
        return [(cost, clause) for clause, cost in costs.items() if cost <= limit]
