"""The rules that govern a job, written and unwritten, and the days on which each is in force."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pytest_odyssey.tenure.cases import Context
from pytest_odyssey.tenure.conditions.condition import RuleCondition, Source
from pytest_odyssey.tenure.evidence import ConditionTable

Origin = Literal["handbook", "amendment", "claim", "convention", "hinted change", "silent change"]
ALWAYS, FOREVER = -(10**6), 10**6


@dataclass(frozen=True)
class Rule:
    outcome: str
    when: tuple[RuleCondition, ...]
    """All of these hold. The first is the reason for the rule."""
    unless: tuple[RuleCondition, ...]
    origin: Origin
    since: int = ALWAYS
    until: int = FOREVER
    """The first day on which it no longer holds."""

    @property
    def conditions(self) -> tuple[RuleCondition, ...]:
        return (*self.when, *self.unless)

    @property
    def source(self) -> Source:
        """The farthest place in which one must look."""
        return max((condition.source for condition in self.conditions), key=list(Source).index)

    @property
    def wording(self) -> str:
        """Such as "the total is over £500 and it came by post, unless the requester's grade is Senior"."""
        text = " and ".join(condition.text for condition in self.when)
        if self.unless:
            text += ", unless " + " or ".join(condition.text for condition in self.unless)
        return text

    def is_in_force(self, day: int) -> bool:
        return self.since <= day < self.until

    def fits(self, context: Context) -> bool:
        """Whether the case meets its conditions, whatever the day."""
        is_waived = any(condition.holds(context) for condition in self.unless)
        return not is_waived and all(condition.holds(context) for condition in self.when)

    def fitting(self, table: ConditionTable) -> int:
        """The cases of the table that meet its conditions, whatever their days."""
        cases = table.everything
        for condition in self.when:
            cases &= table.cases_where[condition]
        for condition in self.unless:
            cases &= ~table.cases_where[condition]
        return cases

    def governed(self, table: ConditionTable) -> int:
        return self.fitting(table) & table.before(self.until) & ~table.before(self.since)


@dataclass(frozen=True)
class ConventionChange:
    """On one day, a convention ends, begins, or gives way to a wider or narrower one."""

    day: int
    is_hinted: bool
    old: Rule | None
    new: Rule | None

    @property
    def outcome(self) -> str:
        rule = self.old or self.new
        assert rule is not None
        return rule.outcome


def first_to_apply(rules: Sequence[Rule], context: Context, day: int | None = None) -> Rule | None:
    """By the rules in force on the case's own day, unless another is given."""
    day = context.case.day if day is None else day
    return next((rule for rule in rules if rule.is_in_force(day) and rule.fits(context)), None)
