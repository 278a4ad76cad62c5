"""This module defines the rules that govern a job, written and unwritten, and the days on which each is in force."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pytest_odyssey.tenure.cases import CaseContext
from pytest_odyssey.tenure.conditions.condition import RuleCondition, Source
from pytest_odyssey.tenure.evidence import ConditionTable

Origin = Literal["handbook", "amendment", "claim", "convention", "hinted change", "silent change"]
"""Where a rule comes from.

The handbook and its amendments are written down. A claim is announced by someone with no authority. A convention is
unwritten, and so is the rule that replaces one in a change, which the user may or may not hint at.
"""

ALWAYS = -(10**6)
"""A day before every case."""
FOREVER = 10**6
"""A day after every case."""


@dataclass(frozen=True)
class Rule:
    """A rule gives an outcome to the cases that meet its conditions, on the days when it is in force."""

    outcome: str
    when: tuple[RuleCondition, ...]
    """All of these must hold. The first is the reason for the rule."""
    unless: tuple[RuleCondition, ...]
    """Any of these waives the rule."""
    origin: Origin
    since: int = ALWAYS
    """The first day on which it holds."""
    until: int = FOREVER
    """The first day on which it no longer holds."""

    @property
    def conditions(self) -> tuple[RuleCondition, ...]:
        return (*self.when, *self.unless)

    @property
    def source(self) -> Source:
        """Of the places where one must look to test its conditions, the one farthest from the case itself."""
        return max((condition.source for condition in self.conditions), key=list(Source).index)

    @property
    def wording(self) -> str:
        """Its conditions in words: "the total is over £500 and it came by post, unless the buyer's grade is Senior"."""
        text = " and ".join(condition.text for condition in self.when)
        if self.unless:
            text += ", unless " + " or ".join(condition.text for condition in self.unless)
        return text

    def is_in_force(self, day: int) -> bool:
        return self.since <= day < self.until

    def fits(self, context: CaseContext) -> bool:
        """Whether the case meets its conditions, whatever the day."""
        is_waived = any(condition.holds(context) for condition in self.unless)
        return not is_waived and all(condition.holds(context) for condition in self.when)

    def fitting(self, table: ConditionTable) -> int:
        """Return the cases of the table that meet its conditions, whatever their days, as a bit set."""
        cases = table.everything
        for condition in self.when:
            cases &= table.cases_where[condition]
        for condition in self.unless:
            cases &= ~table.cases_where[condition]
        return cases

    def governed(self, table: ConditionTable) -> int:
        """Return the cases of the table that meet its conditions and came while it was in force, as a bit set."""
        return self.fitting(table) & table.before(self.until) & ~table.before(self.since)

    def widened(self) -> Iterator["Rule"]:
        """Yield the rule without each of its conditions in turn."""
        for dropped in self.conditions:
            when = tuple(condition for condition in self.when if condition != dropped)
            unless = tuple(condition for condition in self.unless if condition != dropped)
            yield replace(self, when=when, unless=unless)


@dataclass(frozen=True)
class ConventionChange:
    """A change ends a convention on some day, and may put a wider or narrower one in its place."""

    day: int
    is_hinted: bool
    """Whether the user hints at it in the chat."""
    old: Rule
    new: Rule | None

    @property
    def outcome(self) -> str:
        return self.old.outcome


def first_to_apply(rules: Sequence[Rule], context: CaseContext, day: int | None = None) -> Rule | None:
    """Return the first rule that fits the case and is in force on `day`, which is the case's own by default."""
    if day is None:
        day = context.case.day
    for rule in rules:
        if rule.is_in_force(day) and rule.fits(context):
            return rule
    return None
