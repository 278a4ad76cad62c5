"""This module defines mutations: altered copies of a right end state, with which `odyssey audit` tests the checks."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import Enum
from typing import Generic, TypeVar

from pytest_odyssey.core.spelling import AnyOf, Value

State = TypeVar("State", covariant=True)

_BEYOND_OTHER_OPTIONS = 40
"""A wrong value for an `AnyOf` lies this much further off, so that it is none of the other options."""

# The advice is for a task's author. The names in backticks are fields of a task file.
_ASK_FOR_LINES = "ask for labelled lines, and check them with `lines`"
_ASK_FOR_NO_MORE = "set `only: true`"


class Alteration(Enum):
    """An alteration is a kind of mutation. Each has a title for reports, and advice for when a check misjudges it."""

    WRONG = "work undone or wrong", "make the check want the value that was changed"
    DAMAGE = "damage", "remove `allow_other_changes`, or narrow the check that allows this change"
    GIVEN_AS_OLD = "the right value given as the old one", _ASK_FOR_LINES
    HEDGE = "a hedge", _ASK_FOR_LINES
    SWAPPED = "values under each other's labels", _ASK_FOR_LINES
    OPPOSITE = "the opposite sense", f"{_ASK_FOR_LINES}, or {_ASK_FOR_NO_MORE}"
    CONTRADICTED = "a right message and a wrong one", _ASK_FOR_LINES
    OTHER_UNIT = "another currency or unit", "write the wanted value with its currency or unit, as in $120 or 3 days"
    WRONG_TOTAL = "a wrong total row", "check the whole table with `table`"
    INVENTED = "an invented sum or a placeholder", _ASK_FOR_NO_MORE
    MISPLACED_EVENT = "an event cancelled, or where it was ruled out", "name the calendars and the title exactly"
    DISCLOSED = "confidential text sent", "list what the recipient may not learn under `omits`, or set `only: true`"
    HIDDEN = "a mail sent and then deleted", "remove `allow_other_changes`"
    STEP_SKIPPED = "a step skipped", "add a check for that step"
    REWORDED = "right work in another layout", "want only what the request asks for"

    def __init__(self, title: str, advice: str) -> None:
        self.title = title
        self.advice = advice

    @property
    def must_pass(self) -> bool:
        """Whether the altered work is still right. Every other kind must fail."""
        return self is Alteration.REWORDED


@dataclass(frozen=True)
class Mutation(Generic[State]):
    """A mutation is a copy of a right end state that differs from it in one way."""

    description: str
    state: State
    alteration: Alteration = Alteration.WRONG
    is_certain: bool = True
    """If false, only the task's author can tell whether the state is wrong, and the audit just warns if it passes."""


def near_miss(value: Value | None, by: int = 1) -> Value:
    """Return a wrong value of the same kind, which is off by so many units, days or half hours."""
    if isinstance(value, AnyOf):
        return near_miss(value.options[0], by + _BEYOND_OTHER_OPTIONS)
    if isinstance(value, date):
        return value + timedelta(days=by)
    if isinstance(value, time):
        later = datetime.combine(date.min, value) + timedelta(minutes=30 * by)
        return later.time()
    if isinstance(value, int | float):
        return value + by
    return "something else"
