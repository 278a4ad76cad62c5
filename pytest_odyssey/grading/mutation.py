"""Altered copies of a right end state, with which `odyssey audit` tests the checks themselves."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import Enum
from typing import Generic, TypeVar

from pytest_odyssey.core.spelling import AnyOf, Value

State = TypeVar("State", covariant=True)

_ASK_FOR_LINES = "ask for labelled lines, and check them with `lines`"
_ASK_FOR_NO_MORE = "set `only: true`"


class Alteration(Enum):
    """The kinds of mutation. Each has its name in a report, and advice for a check that misjudges it."""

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
        return self is Alteration.REWORDED


@dataclass(frozen=True)
class Mutation(Generic[State]):
    """A copy of the oracle's end state that differs from it in one way."""

    description: str
    state: State
    alteration: Alteration = Alteration.WRONG
    is_certain: bool = True
    """Otherwise only the task's author can tell whether it is wrong, and the audit warns if it passes."""


def near_miss(value: Value | None, by: int = 1) -> Value:
    """A wrong value of the same kind."""
    if isinstance(value, AnyOf):
        return near_miss(value.options[0], by + 40)  # far enough to be none of the other options
    if isinstance(value, date):
        return value + timedelta(by)
    if isinstance(value, time):
        return (datetime.combine(date.min, value) + timedelta(minutes=30 * by)).time()
    return value + by if isinstance(value, int | float) else "something else"
