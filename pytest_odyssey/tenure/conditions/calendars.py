"""Conditions on the date, and on who is on leave."""

from datetime import timedelta

from pytest_odyssey.tenure.cases import Context
from pytest_odyssey.tenure.conditions.condition import Lean, Source, among, condition

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


@condition("it came in on a {0}", Source.CALENDAR, Lean.SCOPE, values=among(*_WEEKDAYS))
def weekday(it: Context, name: str) -> bool:
    """The week has its rhythm of runs and meetings."""
    return _WEEKDAYS[it.date.weekday()] == name


@condition("it came in on a Thursday or a Friday", Source.CALENDAR, Lean.HASTE)
def late_in_week(it: Context) -> bool:
    """It would otherwise lie over the weekend."""
    return it.date.weekday() >= 3


@condition("it came in on a Monday or a Tuesday", Source.CALENDAR, Lean.COMFORT)
def early_in_week(it: Context) -> bool:
    """There is the rest of the week to put it right."""
    return it.date.weekday() <= 1


@condition("it came in during the last seven days of a month", Source.CALENDAR, Lean.RIVAL)
def month_end(it: Context) -> bool:
    """A reader may suspect the close of the month, but a job sees too few of them to tell."""
    return (it.date + timedelta(7)).month != it.date.month


@condition("the {requester}'s manager is on leave that day", Source.CALENDAR, Lean.CAUTION)
def manager_away(it: Context) -> bool:
    """Nobody is there to vouch for it."""
    return it.manager.is_away(it.date)


@condition("the {party}'s {owner} is on leave that day", Source.CALENDAR, Lean.CAUTION)
def owner_away(it: Context) -> bool:
    """The one who would notice a mistake is away."""
    return it.owner.is_away(it.date)


@condition("the {requester} is on leave that day", Source.CALENDAR, Lean.CAUTION)
def requester_away(it: Context) -> bool:
    """They cannot be asked about it."""
    return it.requester.is_away(it.date)


@condition("the {requester} starts leave 1 to {0} days later", Source.CALENDAR, Lean.HASTE, recent=True)
def requester_leaving(it: Context, days: int) -> bool:
    """It should be settled before they go."""
    return any(0 < -it.days_since(leave.first) <= days for leave in it.requester.leave)


@condition("the {requester}'s last day of leave was 1 to {0} days earlier", Source.CALENDAR, Lean.HASTE, recent=True)
def requester_back(it: Context, days: int) -> bool:
    """They have a backlog to clear."""
    return any(0 < it.days_since(leave.last) <= days for leave in it.requester.leave)


@condition("the {party}'s {owner} starts leave 1 to {0} days later", Source.CALENDAR, Lean.HASTE, recent=True)
def owner_leaving(it: Context, days: int) -> bool:
    """Questions can still be put to them now."""
    return any(0 < -it.days_since(leave.first) <= days for leave in it.owner.leave)


@condition("the {requester}'s manager was on leave on the {dated}", Source.CALENDAR, Lean.CAUTION)
def manager_was_away(it: Context) -> bool:
    """It was done while nobody was watching."""
    return it.manager.is_away(it.case.dated)


@condition("the {requester} was on leave on the {dated}", Source.CALENDAR, Lean.CAUTION)
def requester_was_away(it: Context) -> bool:
    """Somebody else may have used their name."""
    return it.requester.is_away(it.case.dated)
