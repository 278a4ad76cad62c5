"""Which rules fit a body of precedents, and on which cases all the rules that fit about equally well agree.

A set of cases is an integer with one bit for each case. A rule set is scored by the length of its description: so much
for each rule, for each condition, and for each precedent that it gets wrong. All arithmetic is on integers, so every
machine finds the same. Nothing here knows the true rules.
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

_BEAM = (30, 50)
"""How many rules of one condition, and of two, are carried forward to be given a further one."""

Clause = tuple[int, ...]
"""A rule, as the positions of its tests."""
RuleSet = tuple[Clause, ...]


@dataclass(frozen=True)
class Test:
    """A condition, its opposite, or a period of time."""

    __test__ = False  # pytest is not to collect it

    cases: int
    cost: int = CONDITION_COST
    is_period: bool = False


@dataclass(frozen=True)
class Fit:
    contenders: tuple[RuleSet, ...]
    """The best rule set, and then those found from other starts that fit about equally well."""
    covered: int
    """The cases on which the best rule set fires."""
    disputed: int
    """The cases on which a rule set that fits about equally well differs from it."""


class Search:
    """Looks for rules, any one of which gives an outcome, that cover `wanted` and leave out `unwanted`."""

    def __init__(self, tests: Sequence[Test], wanted: int, unwanted: int) -> None:
        self._tests = tests
        self._wanted = wanted
        self._unwanted = unwanted
        self._table = [(position, test.cases, test.cost) for position, test in enumerate(tests)]
        self._options: dict[tuple[int, int, int], list[tuple[int, Clause]]] = {}

    def fit(self, earlier: Sequence[RuleSet] = ((),), *, afresh: bool = True) -> Fit:
        """It starts from yesterday's `contenders`. Looking `afresh` as well takes most of the time."""
        found = {self._improved(list(clauses)) for clauses in earlier}
        if afresh:
            found.add(self._improved(self._cautious_start()))
        best = min(found, key=self._rank)
        # Two rules can each be wrong in a way that the other makes up for, and then neither can be mended alone.
        while True:
            rebuilt = {self._improved(rest) for rest in self._without_two(best)}
            rebuilt.update(self._splits(best) if afresh else ())
            found |= rebuilt
            if self.cost(min(found, key=self._rank)) >= self.cost(best):
                break
            best = min(found, key=self._rank)

        covered, limit = self._covered(best), self.cost(best) + MARGIN
        disputed = 0
        contenders = sorted((clauses for clauses in found if self.cost(clauses) <= limit), key=self._rank)
        for clauses in contenders:
            for rival in self._neighbours(clauses, limit):
                disputed |= rival ^ covered
        return Fit(tuple(contenders), covered, disputed)

    def cost(self, clauses: Sequence[Clause]) -> int:
        covered = self._covered(clauses)
        misfits = (self._wanted & ~covered).bit_count() + (self._unwanted & covered).bit_count()
        return sum(map(self._length, clauses)) + MISFIT_COST * misfits

    def _rank(self, clauses: RuleSet) -> tuple[int, RuleSet]:
        return self.cost(clauses), clauses

    def _length(self, clause: Clause) -> int:
        return RULE_COST + sum(self._tests[position].cost for position in clause) if clause else 0

    def _cases_of(self, clause: Clause) -> int:
        cases = -1 if clause else 0
        for position in clause:
            cases &= self._tests[position].cases
        return cases

    def _covered(self, clauses: Sequence[Clause]) -> int:
        covered = 0
        for clause in clauses:
            covered |= self._cases_of(clause)
        return covered

    def _cautious_start(self) -> list[Clause]:
        """Rules that make next to no mistakes. A plain greedy start would take one broad rule for several."""
        clauses: list[Clause] = []
        while clause := self._replacements(clauses, (), caution=4)[0][1]:
            clauses.append(clause)
        return clauses

    def _without_two(self, clauses: RuleSet) -> Iterator[list[Clause]]:
        for pair in combinations(clauses, 2):
            first, second = (self._cases_of(clause) & self._wanted for clause in pair)
            if set(pair[0]) & set(pair[1]) or 3 * (first & second).bit_count() > min(first, second).bit_count():
                yield [clause for clause in clauses if clause not in pair]

    def _splits(self, clauses: RuleSet) -> Iterator[RuleSet]:
        """The rule set with two narrow rules in the place of a broad one that gets precedents wrong."""
        for clause in clauses:
            if self._cases_of(clause) & self._unwanted:
                split = [other for other in clauses if other != clause]
                for _ in range(2):
                    split += [narrow for _, narrow in self._replacements(split, (), caution=4) if narrow][:1]
                yield tuple(sorted(split))

    def _improved(self, clauses: list[Clause]) -> RuleSet:
        """Replace, drop or add one rule at a time, until no such step lowers the cost."""
        is_settled = False
        while not is_settled:
            is_settled = True
            for clause in [*clauses, ()]:
                others = [other for other in clauses if other != clause]
                replacement = self._replacements(others, clause)[0][1]
                changed = [*others, replacement] if replacement else others
                if self.cost(changed) < self.cost(clauses):
                    clauses, is_settled = changed, False
        return tuple(sorted(clauses))

    def _neighbours(self, clauses: RuleSet, limit: int) -> Iterator[int]:
        """What is covered by each rule set within the limit that differs from this one in at most one rule."""
        for clause in (*clauses, ()):
            others = [other for other in clauses if other != clause]
            covered = self._covered(others)
            fixed = sum(map(self._length, others)) + MISFIT_COST * (self._unwanted & covered).bit_count()
            for cost, replacement in self._replacements(others, clause):
                if fixed + cost <= limit:
                    yield covered | self._cases_of(replacement)

    def _replacements(self, others: Sequence[Clause], present: Clause, caution: int = 1) -> list[tuple[int, Clause]]:
        """The rules that could stand beside the others, with their costs, the best first. () is no rule at all."""
        covered = self._covered(others)
        wanted, unwanted = self._wanted & ~covered, self._unwanted & ~covered

        def cost(clause: Clause) -> int:
            cases = self._cases_of(clause)
            misfits = (wanted & ~cases).bit_count() + caution * (unwanted & cases).bit_count()
            return self._length(clause) + MISFIT_COST * misfits

        near = {clause: cost(clause) for clause in ((), *self._with_other_periods(present))}
        key = wanted, unwanted, caution
        if key not in self._options:
            self._options[key] = self._beam(wanted, unwanted, caution, min(near.values()) + MARGIN)
        return sorted([*self._options[key], *((cost, clause) for clause, cost in near.items())])

    def _with_other_periods(self, clause: Clause) -> Iterator[Clause]:
        """The rule itself, and the same begun or ended on any day. A period does not count towards its conditions."""
        timeless = tuple(position for position in clause if not self._tests[position].is_period)
        yield clause
        if timeless:
            yield timeless
            for position, test in enumerate(self._tests):
                if test.is_period:
                    yield (*timeless, position)

    def _beam(self, wanted: int, unwanted: int, caution: int, limit: int) -> list[tuple[int, Clause]]:
        """Rules that cost at most `limit`, and little more than the best. This loop is most of a task's drawing."""
        total, wrong_cost = wanted.bit_count(), MISFIT_COST * caution
        found: dict[Clause, int] = {}
        beam: list[_Partial] = [((), wanted, unwanted, RULE_COST, self._table)]
        for depth in range(MAX_CONDITIONS):
            promising: dict[Clause, tuple[int, _Partial]] = {}
            tests_left = MAX_CONDITIONS - depth
            for clause, kept, strays, length, tests in beam:
                stray_count, usable = strays.bit_count(), []
                fewest_kept = total - (limit - length) // MISFIT_COST
                for test in tests:
                    position, cases, cost = test
                    kept_count = (kept & cases).bit_count()
                    if kept_count < fewest_kept:
                        continue
                    floor = length + cost + MISFIT_COST * (total - kept_count)
                    if floor > limit:
                        continue
                    usable.append(test)
                    strays_left = (strays & cases).bit_count()
                    if floor + wrong_cost * strays_left <= limit:
                        found[tuple(sorted((*clause, position)))] = floor + wrong_cost * strays_left
                        limit = min(limit, floor + wrong_cost * strays_left + MARGIN)
                    if tests_left == 1 or floor + CONDITION_COST > limit or strays_left == stray_count:
                        continue
                    # Some test of a rule does at least its share of ruling out, so we may take that one first.
                    must_go = stray_count - (limit - floor) // wrong_cost
                    if (stray_count - strays_left) * tests_left >= must_go:
                        longer = tuple(sorted((*clause, position)))
                        promise = (kept_count**2 << 10) // (kept_count + caution * strays_left + 2)
                        promising[longer] = -promise, (longer, kept & cases, strays & cases, length + cost, usable)
            if tests_left > 1:
                ranked = sorted(promising.values(), key=lambda entry: entry[0])
                beam = [partial for _, partial in ranked[: _BEAM[depth]]]
        return [(cost, clause) for clause, cost in found.items() if cost <= limit]


_Partial = tuple[Clause, int, int, int, list[tuple[int, int, int]]]
"""A rule being built: the wanted and unwanted cases that it covers, its length, and the tests that may follow."""
