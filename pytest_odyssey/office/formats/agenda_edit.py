"""This module changes and removes a single event, one date of a series, or a whole series.

iCalendar stores a series as one master event with a rule, and an override for each date that was changed. The module
`agenda` says more.
"""

import hashlib
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.formats import ics
from pytest_odyssey.office.formats.agenda import Agenda, Occurrence, Series


def remove(agenda: Agenda, occurrence: Occurrence) -> None:
    """Remove an event, or just this date if it belongs to a series."""
    if occurrence.series is None:
        _drop(agenda, [occurrence.component])
        return
    _drop(agenda, _overrides_of(agenda, occurrence.series, occurrence))
    occurrence.series.master.add("exdate", occurrence.component.decoded("recurrence-id"))


def remove_series(agenda: Agenda, series: Series) -> None:
    _drop(agenda, [series.master, *series.overrides])


def own_component(agenda: Agenda, occurrence: Occurrence) -> Any:
    """Return the component to change for this occurrence alone. A date of a series gets an override if need be."""
    series = occurrence.series
    if series is None:
        return occurrence.component
    if overrides := _overrides_of(agenda, series, occurrence):  # of several, the latest revision counts
        return max(overrides, key=lambda override: int(override.get("sequence", 0)))

    if "uid" not in series.master:  # the UID is what ties an override to its master
        digest = hashlib.sha256(series.master.to_ical()).hexdigest()[:24]
        series.master.add("uid", f"{digest}@example.com")
    override = series.master.copy()
    override.subcomponents = list(series.master.subcomponents)  # its alarms, which `copy` leaves out
    for name in ("rrule", "rdate", "exdate", "exrule", "duration"):
        override.pop(name, None)
    ics.set_fields(
        override, dtstart=occurrence.component.decoded("dtstart"), dtend=occurrence.component.decoded("dtend")
    )
    override.add("recurrence-id", occurrence.component.decoded("recurrence-id"))
    agenda.calendar.add_component(override)
    return override


def set_times(agenda: Agenda, component: Any, start: datetime, end: datetime) -> None:
    """Set an event's times. Those with no zone are by the office's clock, and the event then keeps its own zone."""
    old_start = component.decoded("dtstart")
    zone = start.tzinfo or end.tzinfo or getattr(old_start, "tzinfo", None)
    was_all_day = not isinstance(old_start, datetime)
    covers_whole_days = start.time() == end.time() == time() and start != end

    def stored(moment: datetime) -> date:
        if was_all_day and covers_whole_days:
            return moment.date()
        if zone is None:
            return moment
        return moment.replace(tzinfo=moment.tzinfo or agenda.zone).astimezone(zone)

    component.pop("duration", None)  # the standard allows either this or an end
    ics.set_fields(component, dtstart=stored(start), dtend=stored(end))


def set_series_times(agenda: Agenda, series: Series, occurrence: Occurrence, start: datetime, end: datetime) -> None:
    """Move every date of a series as one occurrence moves to these times."""
    master = series.master
    shift = start - occurrence.event.start
    old_start = master.decoded("dtstart")

    # The rules name days, so the day must stay the same, both by the series' own clock and by the office's.
    keeps_own_day = isinstance(old_start, datetime) and (old_start + shift).date() == old_start.date()
    keeps_office_day = start.date() == occurrence.event.start.date()
    if not (keeps_own_day and keeps_office_day):
        raise ActionError("A whole series can only move within its day. Move its dates one by one.")
    if any("BYHOUR" in rule or "BYMINUTE" in rule for rule in series.rules) or "rdate" in master:
        raise ActionError("This series names its own times, so it cannot move as a whole. Move its dates one by one.")

    master.pop("duration", None)
    new_start = old_start + shift
    ics.set_fields(master, dtstart=new_start, dtend=new_start + (end - start))
    _shift_exceptions(series, shift)
    for rule in series.rules:
        if "UNTIL" in rule:
            rule["UNTIL"] = [_shifted_until(rule["UNTIL"][0], old_start, shift)]


def _shift_exceptions(series: Series, shift: timedelta) -> None:
    """Keep removed and changed dates tied to a series that moves. Each names its date by the series' time of day."""

    def shifted(moment: date) -> date:
        return moment + shift if isinstance(moment, datetime) else moment

    removed_dates = ics.all_values(series.master, "exdate")
    series.master.pop("exdate", None)
    for removed in removed_dates:
        series.master.add("exdate", [shifted(moment.dt) for moment in removed.dts])
    for override in series.overrides:
        override["recurrence-id"].dt = shifted(override.decoded("recurrence-id"))


def set_series_fields(series: Series, **fields: str | None) -> None:
    """Set the text of a whole series. A date that was given a title or a place of its own keeps it."""
    for override in series.overrides:
        inherited = {name: text for name, text in fields.items() if override.get(name) == series.master.get(name)}
        ics.set_fields(override, **inherited)
    ics.set_fields(series.master, **fields)


def _shifted_until(until: date, start: datetime, shift: timedelta) -> date:
    """Return an end for a series that lets in the same last date, once its time of day has moved."""
    if not isinstance(until, datetime):
        return until
    if start.tzinfo and until.tzinfo:  # the shift is by the series' own clock, which may change for the summer
        until = until.astimezone(start.tzinfo)
    until += shift
    return until.astimezone(UTC) if until.tzinfo else until


def _overrides_of(agenda: Agenda, series: Series, occurrence: Occurrence) -> list[Any]:
    """Return the components that change or cancel this date of the series."""
    if any("RANGE" in override["recurrence-id"].params for override in series.overrides):
        raise ActionError("This series changes from one date onward (RANGE), so its dates cannot be changed singly.")
    moment = agenda.local(occurrence.component.decoded("recurrence-id"))
    return [override for override in series.overrides if agenda.local(override.decoded("recurrence-id")) == moment]


def _drop(agenda: Agenda, components: list[Any]) -> None:
    gone = set(map(id, components))  # by identity, since an exact copy of an event compares equal to it
    for parent in agenda.calendar.walk():
        parent.subcomponents = [component for component in parent.subcomponents if id(component) not in gone]
