"""This module has the conditions on the date, and on who is on leave.

A condition is a test that a rule makes of a case, such as an invoice. `@condition` takes its wording, where one must
look to test it (`Source`), and which way it argues (`Lean`). Each job fills in blanks such as {requester} with its own
words, and {0} is the function's second argument. Each function's docstring is the reason that an office would have for
caring. `condition.py` has the details.
"""

from calendar import THURSDAY, TUESDAY
from datetime import timedelta

from pytest_odyssey.tenure.cases import CaseContext
from pytest_odyssey.tenure.conditions.condition import Lean, Source, among, condition

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


@condition("it came in on a {0}", Source.CALENDAR, Lean.SCOPE, values=among(*_WEEKDAYS))
def weekday(context: CaseContext, name: str) -> bool:
    """The week has its rhythm of runs and meetings."""
    return _WEEKDAYS[context.date.weekday()] == name


@condition("it came in on a Thursday or a Friday", Source.CALENDAR, Lean.HASTE)
def late_in_week(context: CaseContext) -> bool:
    """It would otherwise lie over the weekend."""
    return context.date.weekday() >= THURSDAY


@condition("it came in on a Monday or a Tuesday", Source.CALENDAR, Lean.COMFORT)
def early_in_week(context: CaseContext) -> bool:
    """There is the rest of the week to put it right."""
    return context.date.weekday() <= TUESDAY


@condition("it came in during the last seven days of a month", Source.CALENDAR, Lean.RIVAL)
def month_end(context: CaseContext) -> bool:
    """A reader may suspect the close of the month, but a job sees too few of them to tell."""
    return (context.date + timedelta(7)).month != context.date.month


@condition("the {requester}'s manager is on leave that day", Source.CALENDAR, Lean.CAUTION)
def manager_away(context: CaseContext) -> bool:
    """Nobody is there to vouch for it."""
    return context.manager.is_away(context.date)


@condition("the {party}'s {owner} is on leave that day", Source.CALENDAR, Lean.CAUTION)
def owner_away(context: CaseContext) -> bool:
    """The one who would notice a mistake is away."""
    return context.owner.is_away(context.date)


@condition("the {requester} is on leave that day", Source.CALENDAR, Lean.CAUTION)
def requester_away(context: CaseContext) -> bool:
    """They cannot be asked about it."""
    return context.requester.is_away(context.date)


@condition("the {requester} starts leave 1 to {0} days later", Source.CALENDAR, Lean.HASTE, recent=True)
def requester_leaving(context: CaseContext, days: int) -> bool:
    """It should be settled before they go."""
    return any(0 < context.days_until(leave.first) <= days for leave in context.requester.leave)


@condition("the {requester}'s last day of leave was 1 to {0} days earlier", Source.CALENDAR, Lean.HASTE, recent=True)
def requester_back(context: CaseContext, days: int) -> bool:
    """They have a backlog to clear."""
    return any(0 < context.days_since(leave.last) <= days for leave in context.requester.leave)


@condition("the {party}'s {owner} starts leave 1 to {0} days later", Source.CALENDAR, Lean.HASTE, recent=True)
def owner_leaving(context: CaseContext, days: int) -> bool:
    """Questions can still be put to them now."""
    return any(0 < context.days_until(leave.first) <= days for leave in context.owner.leave)


@condition("the {requester}'s manager was on leave on the {dated}", Source.CALENDAR, Lean.CAUTION)
def manager_was_away(context: CaseContext) -> bool:
    """It was done while nobody was watching."""
    return context.manager.is_away(context.case.dated)


@condition("the {requester} was on leave on the {dated}", Source.CALENDAR, Lean.CAUTION)
def requester_was_away(context: CaseContext) -> bool:
    """Somebody else may have used their name."""
    return context.requester.is_away(context.case.dated)
