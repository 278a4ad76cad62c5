"""This module draws the rules of a job.

A rule gives an outcome to the cases, such as invoices, that meet its conditions. It is written (the handbook's rule, or
an amendment), or a convention (unwritten), or a claim (announced by someone with no authority). A condition's lean is
the way that it argues, such as for caution, and its source is where one must look to test it.

The method is to propose and reject. A candidate rule is put together at random from conditions whose leans go
together, so that it makes sense. It is kept only if it suits the cases, which were drawn first. A convention, for one,
must have enough precedents in the archive of past decisions to be learnt, and each of its conditions must matter.

Thousands of candidates may be tried, so a set of cases is a bit set: an integer with one bit for each case of the
`ConditionTable`. `a & b` are the cases in both sets, `a & ~b` those in `a` alone, and `a.bit_count()` is the size.

Tasks depend on the order of the random draws here, even on those for a candidate that is thrown away.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.tenure.conditions.condition import Lean, RuleCondition, Source
from pytest_odyssey.tenure.evidence import ConditionTable
from pytest_odyssey.tenure.inference import MAX_CONDITIONS
from pytest_odyssey.tenure.job import TenureJob
from pytest_odyssey.tenure.levels import Level
from pytest_odyssey.tenure.rules import FOREVER, ConventionChange, Origin, Rule

# A rule's first condition is its reason. For each lean of a reason, these give the leans of the conditions that may
# narrow the rule ("and ..."), and of those that may waive it ("unless ...").
_NARROWED_BY = {Lean.CAUTION: (Lean.CAUTION, Lean.SCOPE), Lean.HASTE: (Lean.HASTE, Lean.COMFORT, Lean.SCOPE)}
_WAIVED_BY = {Lean.CAUTION: (Lean.COMFORT, Lean.HASTE), Lean.HASTE: (Lean.CAUTION,)}

_NEAR_SOURCES = (Source.CASE, Source.TEXT, Source.RECORDS)
_OWN_WEIGHT = 3
"""A job's own conditions are drawn this many times as often as the shared ones."""
_WAIVER_CHANCE = 0.4
"""The chance that a rule has a waiver, for each condition beyond its first."""
_OVERRIDE_CHANCE = 0.1
"""The chance that a rejected candidate is tried again as an exception to an earlier rule's waiver."""

_MAX_PROPOSALS = 4000
_MAX_STATED_CANDIDATES = 60
_MAX_CHANGE_ATTEMPTS = 20

# The shares of the cases that each thing must cover, as (more than, less than).
_CONDITION_SHARE = (0.06, 0.7)
_HANDBOOK_SHARE = (0.05, 0.12)
_CLAIM_SHARE = (0.3, 0.5)
_CHANGE_SHARE = (0.06, 0.16)

_FIRST_ANNOUNCEMENT_DAY = 2

_Variants = list[RuleCondition]
"""The conditions of one template, such as "the total is over ..." with each of its amounts."""


class RejectedDraw(Exception):
    """This draw makes no good task. The message names the level's setting to change, in case every draw ends so."""


class Drafter:
    """A drafter draws one set of rules for a table of cases.

    Call `written` before `conventions`, which govern only the cases that the written rules leave open.
    """

    def __init__(
        self, job: TenureJob, level: Level, table: ConditionTable, open_cases: int, own_cases: int, draw: Draw
    ) -> None:
        """`open_cases` are those that no promise of the user's decides, and `own_cases` are the agent's."""
        self._job = job
        self._level = level
        self._table = table
        self._draw = draw
        self._open = open_cases
        self._own = own_cases & open_cases
        self._archive = table.before(1)
        self._outcome_leans = {outcome.name: outcome.lean for outcome in job.exceptions}
        self._sources = list(Source)[: level.sources]
        self._used_templates: set[str] = set()
        """The names of the templates that a rule has, and that are not drawn again."""
        self._templates_by_lean = self._usable_templates()
        self._pick_cache: dict[tuple[tuple[Lean, ...], tuple[Source, ...]], list[_Variants]] = {}

    # Rules that are stated in words.

    def written(self, least: int) -> list[Rule]:
        """Draw the handbook's rule and the amendments, and return them in order of precedence: the latest first.

        The first amendment is a new rule that decides at least `least` of the agent's cases. The second withdraws the
        handbook's rule. Any more are new rules again.
        """
        level = self._level
        handbook = self._stated_rule("handbook", lambda rule: self._covers(rule, _HANDBOOK_SHARE))
        amendments: list[Rule] = []
        for number in range(level.amendments):
            evenly_spaced = _FIRST_ANNOUNCEMENT_DAY + number * level.days // level.amendments
            day = min(level.days, evenly_spaced + self._draw.integer(0, level.days // 5))
            if number == 0:
                amendments.append(self._amendment(day, least))
            elif number == 1:
                handbook = replace(handbook, until=day)
            else:
                amendments.append(self._amendment(day, least=1))

        rules = [*reversed(amendments), handbook]
        for rule in rules:
            self._open &= ~rule.governed(self._table)
        return rules

    def claims(self) -> list[Rule]:
        """Draw the rules that people with no authority will say have been decided."""
        level = self._level
        claims = []
        for number in range(level.claims):
            rule = self._stated_rule("claim", lambda rule: self._covers(rule, _CLAIM_SHARE))
            # People ask for less scrutiny, and never for more.
            fastest_outcome = self._job.exceptions[-1]
            outcome = self._draw.choice([self._job.usual.name, fastest_outcome.name])
            day = _FIRST_ANNOUNCEMENT_DAY + number * level.days // level.claims
            claims.append(replace(rule, outcome=outcome, since=day))
        return claims

    def _amendment(self, day: int, least: int) -> Rule:
        """Draw a rule that begins on that day, and decides `least` of the agent's cases or up to three more."""

        def decides_enough(rule: Rule) -> bool:
            decided = replace(rule, since=day).governed(self._table) & self._own
            return least <= decided.bit_count() <= least + 3

        return replace(self._stated_rule("amendment", decides_enough), since=day)

    def _stated_rule(self, origin: Origin, suits: Callable[[Rule], bool]) -> Rule:
        """Draw a rule that `suits`, on near sources only. It has one condition if that will do, and otherwise two."""
        for size in (1, 2):
            for outcome in self._draw.shuffled(self._outcome_leans):
                for tried, rule in enumerate(self._candidates(outcome, size, origin, far=0)):
                    if tried == _MAX_STATED_CANDIDATES:
                        break
                    if suits(rule) and not self._has_idle_condition(rule):
                        self._reserve_templates(rule)
                        return rule
        raise RejectedDraw("too few cases for the written rules to matter: raise `days` or `cases`")

    def _has_idle_condition(self, rule: Rule) -> bool:
        """Whether the rule would fit the same cases without one of its conditions."""
        fitting = rule.fitting(self._table)
        return any(wider.fitting(self._table) == fitting for wider in rule.widened())

    # Conventions, which must be learnt from precedents.

    def conventions(self) -> tuple[list[Rule], list[ConventionChange]]:
        """Draw every convention that is ever in force, in order of precedence, and the changes among them."""
        level = self._level
        outcomes = self._draw.sample(list(self._outcome_leans), level.outcomes)
        # An average of 2.5 conditions means that half the conventions have three, and the rest two.
        shorter_size = int(level.conditions)
        longer_count = round((level.conditions % 1) * level.conventions)
        rules: list[Rule] = []
        for number in range(level.conventions):
            size = shorter_size + 1 if number < longer_count else shorter_size
            rule = self._convention(outcomes[number % len(outcomes)], size, rules)
            self._reserve_templates(rule)
            rules.append(rule)

        changes = []
        for number in range(level.changes):
            # The changes are spaced evenly between the second day and the last but one.
            day = 2 + (number + 1) * (level.days - 3) // (level.changes + 1)
            change = self._change(rules, day, is_hinted=number % 2 == 0)
            position = rules.index(replace(change.old, until=FOREVER))
            rules[position] = change.old
            if change.new:
                rules.append(change.new)
            changes.append(change)

        precedence = list(self._outcome_leans)
        return sorted(rules, key=lambda rule: precedence.index(rule.outcome)), changes

    def _convention(self, outcome: str, size: int, others: Sequence[Rule]) -> Rule:
        """Draw a convention of `size` conditions that can be learnt beside the `others`."""
        taken = 0
        for other in others:
            taken |= other.fitting(self._table)
        waivable = [other for other in others if other.unless and other.outcome == outcome]
        for rule in self._candidates(outcome, size, "convention", self._level.far):
            if self._can_be_learnt(rule, taken):
                return rule
            # An exception to an exception: an earlier rule's reason holds despite its waiver, if something else does.
            if waivable and size > 1 and self._draw.chance(_OVERRIDE_CHANCE):
                earlier_reason = waivable[0].when[0]
                overriding = replace(rule, when=(earlier_reason, *rule.when[: size - 1]), unless=())
                if len(overriding.when) == size and self._can_be_learnt(overriding, taken):
                    return overriding
        raise RejectedDraw(
            "the archive is too small to show every convention: raise `precedents`, or lower `conditions`"
        )

    def _can_be_learnt(self, rule: Rule, taken: int) -> bool:
        """Whether the archive shows the rule well enough. `taken` are the cases that earlier conventions cover."""
        fitting = rule.fitting(self._table)
        free = self._open & ~taken
        decided = fitting & free

        # It decides about its share of all cases, and not much less in the archive or among the agent's cases.
        share = self._level.share
        if not 0.85 * share < self._share_of_open(decided) < 1.3 * share:
            return False
        precedents = (decided & self._archive).bit_count()
        if precedents < 0.75 * self._level.precedents:
            return False
        if (decided & self._own).bit_count() < 0.7 * share * self._own.bit_count():
            return False

        # A rule that mostly overlaps the others would leave them too few precedents of their own.
        if (fitting & self._open & taken).bit_count() > decided.bit_count():
            return False

        # Each condition is shown to matter, by cases that meet all the others and did not get the outcome.
        for wider in rule.widened():
            counterexamples = wider.fitting(self._table) & ~decided & free & self._archive
            if counterexamples.bit_count() < 0.5 * precedents:
                return False
        return True

    def _change(self, rules: Sequence[Rule], day: int, *, is_hinted: bool) -> ConventionChange:
        """Draw a change to one of the first day's conventions that affects a fair share of the later cases."""
        origin: Origin = "hinted change" if is_hinted else "silent change"
        later = self._open & ~self._table.before(day)
        unchanged = [rule for rule in rules if rule.origin == "convention" and rule.until == FOREVER]
        for _ in range(_MAX_CHANGE_ATTEMPTS):
            old = self._draw.choice(unchanged)
            governed_by_others = 0
            for rule in rules:
                if rule is not old:
                    governed_by_others |= rule.governed(self._table)
            for new in self._successors(old):
                fitting_new = new.fitting(self._table) if new else 0
                differing = old.fitting(self._table) ^ fitting_new
                affected = differing & later & ~governed_by_others
                if _is_between(affected.bit_count() / later.bit_count(), _CHANGE_SHARE):
                    successor = replace(new, origin=origin, since=day) if new else None
                    return ConventionChange(day, is_hinted, replace(old, until=day), successor)
        raise RejectedDraw("no change of a convention would show: raise `days`, or lower `changes`")

    def _successors(self, rule: Rule) -> list[Rule | None]:
        """Return what may replace the rule, shuffled: nothing, a wider rule with its reason, or one with a waiver."""
        reason = rule.when[0]
        successors: list[Rule | None] = [None]
        successors += [wider for wider in rule.widened() if reason in wider.when]
        waiver = self._pick(_WAIVED_BY[self._outcome_leans[rule.outcome]], self._sources)
        if waiver and len(rule.conditions) < MAX_CONDITIONS and waiver.name not in self._used_templates:
            successors.append(replace(rule, unless=(*rule.unless, waiver)))
        return self._draw.shuffled(successors)

    # Proposing rules.

    def _candidates(self, outcome: str, size: int, origin: Origin, far: int) -> Iterator[Rule]:
        """Yield random rules of `size` conditions, of which at least `far` look beyond the near sources.

        Each has a reason, then conditions that narrow it, and perhaps last of all one that waives it.
        """
        lean = self._outcome_leans[outcome]
        near_sources = [source for source in self._sources if source in _NEAR_SOURCES]
        far_sources = [source for source in self._sources if source not in _NEAR_SOURCES]
        allowed_sources = self._sources if origin == "convention" else near_sources
        far_count = min(far, size)
        sources_by_slot = [far_sources] * far_count + [allowed_sources] * (size - far_count)

        for _ in range(_MAX_PROPOSALS):
            has_waiver = size > 1 and self._draw.chance(_WAIVER_CHANCE * (size - 1))
            when_count = size - 1 if has_waiver else size
            leans_by_slot = [(lean,)] + [_NARROWED_BY[lean]] * (when_count - 1)
            if has_waiver:
                leans_by_slot.append(_WAIVED_BY[lean])

            conditions = []
            for leans, sources in zip(leans_by_slot, self._draw.shuffled(sources_by_slot), strict=True):
                condition = self._pick(leans, sources)
                if condition and condition.name not in self._used_templates:
                    conditions.append(condition)
            # Every slot must be filled, each from a different template.
            if len({condition.name for condition in conditions}) == size:
                yield Rule(outcome, tuple(conditions[:when_count]), tuple(conditions[when_count:]), origin)

    def _pick(self, leans: Sequence[Lean], sources: Sequence[Source]) -> RuleCondition | None:
        """Draw a template with one of these leans and sources, and then one of its variants. None if there is none."""
        key = tuple(leans), tuple(sources)
        if key not in self._pick_cache:
            templates = []
            for lean in leans:
                templates += [variants for variants in self._templates_by_lean[lean] if variants[0].source in sources]
            self._pick_cache[key] = templates
        templates = self._pick_cache[key]
        if not templates:
            return None
        variants = self._draw.choice(templates)
        return self._draw.choice(variants)

    def _usable_templates(self) -> dict[Lean, list[_Variants]]:
        """Return, by lean, each template's variants that are neither too rare nor too common for a rule."""
        case_count = self._table.everything.bit_count()
        variants_by_name: dict[str, _Variants] = {}
        for condition, cases in self._table.cases_where.items():
            if not condition.lean.is_rival and _is_between(cases.bit_count() / case_count, _CONDITION_SHARE):
                variants_by_name.setdefault(condition.name, []).append(condition)

        own_names = {template.name for template in self._job.conditions}
        templates: dict[Lean, list[_Variants]] = {lean: [] for lean in Lean}
        for name, variants in variants_by_name.items():
            copies = _OWN_WEIGHT if name in own_names else 1
            templates[variants[0].lean] += [variants] * copies
        return templates

    def _reserve_templates(self, rule: Rule) -> None:
        self._used_templates.update(condition.name for condition in rule.conditions)

    def _covers(self, rule: Rule, shares: tuple[float, float]) -> bool:
        """Whether the share of the open cases that the rule fits is within those bounds."""
        return _is_between(self._share_of_open(rule.fitting(self._table)), shares)

    def _share_of_open(self, cases: int) -> float:
        return (cases & self._open).bit_count() / self._open.bit_count()


def _is_between(share: float, bounds: tuple[float, float]) -> bool:
    low, high = bounds
    return low < share < high
