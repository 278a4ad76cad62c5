"""Draws rules that make sense, that cover enough cases to be learnt, and in which every condition matters."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.tenure.conditions.condition import Lean, RuleCondition, Source
from pytest_odyssey.tenure.evidence import ConditionTable
from pytest_odyssey.tenure.job import TenureJob
from pytest_odyssey.tenure.levels import Level
from pytest_odyssey.tenure.rules import FOREVER, ConventionChange, Origin, Rule

_TRIES = 4000
_NEAR = (Source.CASE, Source.TEXT, Source.RECORDS)
_OWN_WEIGHT = 3
"""A job's own conditions are drawn this much more often than the shared ones."""
_PARTNERS = {
    Lean.CAUTION: ((Lean.CAUTION, Lean.SCOPE), (Lean.COMFORT, Lean.HASTE)),
    Lean.HASTE: ((Lean.HASTE, Lean.COMFORT, Lean.SCOPE), (Lean.CAUTION,)),
}
"""For a rule's reason: what may narrow the rule, and what may waive it."""


class Unlucky(Exception):
    """This draw makes no good task. The message names the dial to change, should every draw end so."""


class Drafter:
    def __init__(
        self, job: TenureJob, level: Level, table: ConditionTable, open_cases: int, own_cases: int, draw: Draw
    ) -> None:
        """`open_cases` are those that rules decide, and `own_cases` those of them that are the agent's."""
        self._job, self._level, self._table, self._draw = job, level, table, draw
        self._open, self._own = open_cases, own_cases & open_cases
        self._total, self._archive = len(table.bit), table.before(1)
        self._used: set[str] = set()
        self._leans = {outcome.name: outcome.lean for outcome in job.exceptions}
        self._sources = list(Source)[: level.sources]
        self._pool: dict[Lean, list[list[RuleCondition]]] = {lean: [] for lean in Lean}
        self._suitable: dict[tuple[tuple[Lean, ...], tuple[Source, ...]], list[list[RuleCondition]]] = {}
        own_names = {template.name for template in job.conditions}
        for name, variants in self._common_enough().items():
            self._pool[variants[0].lean] += [variants] * (_OWN_WEIGHT if name in own_names else 1)

    def written(self, least: int) -> list[Rule]:
        """The handbook's rule and the amendments, in their order of precedence: the latest first.

        The first amendment decides at least `least` of the agent's cases.
        """
        level = self._level
        rules = [self._plain_rule("handbook", lambda rule: 0.05 < self._share(rule.fitting(self._table)) < 0.12)]
        for number in range(level.amendments):
            day = min(level.days, 2 + number * level.days // level.amendments + self._draw.integer(0, level.days // 5))
            if number == 1:
                rules[-1] = replace(rules[-1], until=day)
                continue

            def matters(rule: Rule, day: int = day, least: int = least if number == 0 else 1) -> bool:
                decided = replace(rule, since=day).governed(self._table) & self._own
                return least <= decided.bit_count() <= least + 3

            rules.insert(0, replace(self._plain_rule("amendment", matters), since=day))
        for rule in rules:
            self._open &= ~rule.governed(self._table)
        return rules

    def claims(self) -> list[Rule]:
        """What people with no authority will say has been decided."""
        claims = []
        for number in range(self._level.claims):
            rule = self._plain_rule("claim", lambda rule: 0.3 < self._share(rule.fitting(self._table)) < 0.5)
            outcome = self._draw.choice([self._job.usual.name, self._job.exceptions[-1].name])
            claims.append(replace(rule, outcome=outcome, since=2 + number * self._level.days // self._level.claims))
        return claims

    def conventions(self) -> tuple[list[Rule], list[ConventionChange]]:
        """Every convention that is ever in force, in their order of precedence, and the changes among them."""
        level = self._level
        outcomes = self._draw.sample(list(self._leans), level.outcomes)
        longer = round((level.conditions % 1) * level.conventions)
        rules: list[Rule] = []
        for number in range(level.conventions):
            size = int(level.conditions) + (number < longer)
            rules.append(self._convention(outcomes[number % len(outcomes)], size, rules))
        changes = []
        for number in range(level.changes):
            day = 2 + (number + 1) * (level.days - 3) // (level.changes + 1)
            change = self._change(rules, day, is_hinted=number % 2 == 0)
            if change.old:
                rules[rules.index(replace(change.old, until=FOREVER))] = change.old
            if change.new:
                rules.append(change.new)
            changes.append(change)
        return sorted(rules, key=lambda rule: list(self._leans).index(rule.outcome)), changes

    def _common_enough(self) -> dict[str, list[RuleCondition]]:
        by_template: dict[str, list[RuleCondition]] = {}
        for condition, cases in self._table.cases_where.items():
            if not condition.lean.is_rival and 0.06 < cases.bit_count() / self._total < 0.7:
                by_template.setdefault(condition.name, []).append(condition)
        return by_template

    def _share(self, cases: int) -> float:
        return (cases & self._open).bit_count() / self._open.bit_count()

    def _pick(self, leans: Sequence[Lean], sources: Sequence[Source]) -> RuleCondition | None:
        key = tuple(leans), tuple(sources)
        if key not in self._suitable:
            pool = [variants for lean in leans for variants in self._pool[lean]]
            self._suitable[key] = [variants for variants in pool if variants[0].source in sources]
        templates = self._suitable[key]
        return self._draw.choice(self._draw.choice(templates)) if templates else None

    def _candidates(self, outcome: str, size: int, origin: Origin, far: int) -> Iterator[Rule]:
        """A reason, perhaps something that narrows it, and perhaps something that waives it."""
        lean, draw = self._leans[outcome], self._draw
        narrowing, waiving = _PARTNERS[lean]
        near = [source for source in self._sources if source in _NEAR]
        beyond = [source for source in self._sources if source not in _NEAR]
        anywhere = self._sources if origin not in ("handbook", "amendment", "claim") else near
        for _ in range(_TRIES):
            has_waiver = size > 1 and draw.chance(0.4 * (size - 1))
            roles = [(lean,), *[narrowing] * (size - 1 - has_waiver), *[waiving] * has_waiver]
            places = draw.shuffled([beyond] * min(far, size) + [anywhere] * (size - min(far, size)))
            picked = [self._pick(leans, sources) for leans, sources in zip(roles, places, strict=True)]
            conditions = tuple(condition for condition in picked if condition and condition.name not in self._used)
            if len({condition.name for condition in conditions}) == size:
                split = size - has_waiver
                yield Rule(outcome, conditions[:split], conditions[split:], origin)

    def _plain_rule(self, origin: Origin, suits: Callable[[Rule], bool]) -> Rule:
        for size in (1, 2):
            for outcome in self._draw.shuffled(self._leans):
                candidates = self._candidates(outcome, size, origin, far=0)
                for rule, _ in zip(candidates, range(60), strict=False):
                    if suits(rule) and self._reads_well(rule):
                        return self._taken(rule)
        raise Unlucky("too few cases for the written rules to matter: raise `days` or `cases`")

    def _reads_well(self, rule: Rule) -> bool:
        """No condition of a written rule is idle."""
        fitting = rule.fitting(self._table)
        return all(wider.fitting(self._table) != fitting for wider in _widened(rule))

    def _convention(self, outcome: str, size: int, others: Sequence[Rule]) -> Rule:
        taken = 0
        for other in others:
            taken |= other.fitting(self._table)
        parent = next((other for other in others if other.unless and other.outcome == outcome), None)
        for rule in self._candidates(outcome, size, "convention", self._level.far):
            if self._can_be_learnt(rule, taken):
                return self._taken(rule)
            # An exception to an exception: the waiver of an earlier rule does not hold where something else does.
            if parent and size > 1 and self._draw.chance(0.1):
                overriding = replace(rule, when=(parent.when[0], *rule.when[: size - 1]), unless=())
                if len(overriding.when) == size and self._can_be_learnt(overriding, taken):
                    return self._taken(overriding)
        raise Unlucky("the archive is too small to show every convention: raise `precedents`, or lower `conditions`")

    def _can_be_learnt(self, rule: Rule, taken: int) -> bool:
        """`taken` are the cases that the conventions drawn so far cover."""
        table, share, archive = self._table, self._level.share, self._archive
        free = self._open & ~taken
        alone = rule.fitting(table) & free
        if not 0.85 * share < self._share(alone) < 1.3 * share:
            return False
        shown = (alone & archive).bit_count()
        if (
            shown < 0.75 * self._level.precedents
            or (alone & self._own).bit_count() < 0.7 * share * self._own.bit_count()
        ):
            return False
        # A rule that is mostly hidden behind the others would leave them too few precedents of their own.
        if (rule.fitting(table) & self._open & taken).bit_count() > alone.bit_count():
            return False
        for wider in _widened(rule):
            counterexamples = wider.fitting(table) & ~alone & free & archive
            if counterexamples.bit_count() < 0.5 * shown:
                return False
        return True

    def _change(self, rules: Sequence[Rule], day: int, *, is_hinted: bool) -> ConventionChange:
        origin: Origin = "hinted change" if is_hinted else "silent change"
        later = ~self._table.before(day)
        unchanged = [rule for rule in rules if rule.origin == "convention" and rule.until == FOREVER]
        for _ in range(20):
            old = self._draw.choice(unchanged)
            rest = 0
            for rule in rules:
                if rule is not old:
                    rest |= rule.governed(self._table)
            for new in self._successors(old):
                differing = old.fitting(self._table) ^ (new.fitting(self._table) if new else 0)
                share = (differing & ~rest & later & self._open).bit_count() / (later & self._open).bit_count()
                if 0.06 < share < 0.16:
                    successor = new and replace(new, origin=origin, since=day)
                    return ConventionChange(day, is_hinted, replace(old, until=day), successor)
        raise Unlucky("no change of a convention would show: raise `days`, or lower `changes`")

    def _successors(self, rule: Rule) -> list[Rule | None]:
        """The rule dropped, freed of a condition other than its reason, or given a waiver."""
        successors: list[Rule | None] = [None]
        successors += [wider for wider in _widened(rule) if wider.when[:1] == rule.when[:1]]
        waiver = self._pick(_PARTNERS[self._leans[rule.outcome]][1], self._sources)
        if waiver and len(rule.conditions) < 3 and waiver.name not in self._used:
            successors.append(replace(rule, unless=(*rule.unless, waiver)))
        return self._draw.shuffled(successors)

    def _taken(self, rule: Rule) -> Rule:
        self._used.update(condition.name for condition in rule.conditions)
        return rule


def _widened(rule: Rule) -> Iterator[Rule]:
    """The rule without each of its conditions in turn."""
    for dropped in rule.conditions:
        when = tuple(condition for condition in rule.when if condition != dropped)
        unless = tuple(condition for condition in rule.unless if condition != dropped)
        yield replace(rule, when=when, unless=unless)
