"""Changing and removing a single event, one date of a series, or a whole series."""

import hashlib
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.formats import ics
from pytest_odyssey.office.formats.agenda import Agenda, Series, Showing


def remove(agenda: Agenda, showing: Showing) -> None:
    """The event, or just this date if it belongs to a series."""
    if showing.series is None:
        _drop(agenda, [showing.component])
        return
    _drop(agenda, _overrides_of(agenda, showing.series, showing))
    showing.series.master.add("exdate", showing.component.decoded("recurrence-id"))


def remove_series(agenda: Agenda, series: Series) -> None:
    _drop(agenda, [series.master, *series.overrides])


def own_component(agenda: Agenda, showing: Showing) -> Any:
    """The component to change for this event alone. A date of a series is given one if it has none."""
    series = showing.series
    if series is None:
        return showing.component
    if overrides := _overrides_of(agenda, series, showing):
        return max(overrides, key=lambda override: int(override.get("sequence", 0)))
    if "uid" not in series.master:  # it is what ties the two together
        series.master.add("uid", f"{hashlib.sha256(series.master.to_ical()).hexdigest()[:24]}@example.com")
    override = series.master.copy()
    override.subcomponents = list(series.master.subcomponents)
    for name in ("rrule", "rdate", "exdate", "exrule", "duration"):
        override.pop(name, None)
    ics.set_fields(override, **{name: showing.component.decoded(name) for name in ("dtstart", "dtend")})
    override.add("recurrence-id", showing.component.decoded("recurrence-id"))
    agenda.calendar.add_component(override)
    return override


def set_times(agenda: Agenda, component: Any, start: datetime, end: datetime) -> None:
    """Times with no zone are by the office's clock. The event keeps its own zone, or stays an all-day one."""
    old = component.decoded("dtstart")
    zone = start.tzinfo or end.tzinfo or getattr(old, "tzinfo", None)

    def stored(moment: datetime) -> date:
        if not isinstance(old, datetime) and start.time() == end.time() == time() and start != end:
            return moment.date()
        return moment.replace(tzinfo=moment.tzinfo or agenda.zone).astimezone(zone) if zone else moment

    component.pop("duration", None)
    ics.set_fields(component, dtstart=stored(start), dtend=stored(end))


def set_series_times(agenda: Agenda, series: Series, shown: Showing, start: datetime, end: datetime) -> None:
    """Every date moves as `shown` does. Its exceptions are named by their time of day, and so move too."""
    master, shift = series.master, start - shown.event.start
    old = master.decoded("dtstart")
    if not isinstance(old, datetime) or (old + shift).date() != old.date() or start.date() != shown.event.start.date():
        raise ActionError("A whole series can only move within its day. Move its dates one by one.")
    if any(name in rule for rule in series.rules for name in ("BYHOUR", "BYMINUTE")) or "rdate" in master:
        raise ActionError("This series names its own times, so it cannot move as a whole. Move its dates one by one.")

    def shifted(moment: date) -> date:
        return moment + shift if isinstance(moment, datetime) else moment

    master.pop("duration", None)
    ics.set_fields(master, dtstart=old + shift, dtend=old + shift + (end - start))
    removed = master.pop("exdate", [])
    for listed in removed if isinstance(removed, list) else [removed]:
        master.add("exdate", [shifted(moment.dt) for moment in listed.dts])
    for override in series.overrides:
        override["recurrence-id"].dt = shifted(override.decoded("recurrence-id"))
    for rule in series.rules:
        if "UNTIL" in rule:
            rule["UNTIL"] = [_until(rule["UNTIL"][0], old, shift)]


def set_series_fields(series: Series, **fields: str | None) -> None:
    """A date that was given a title or a place of its own keeps it."""
    for override in series.overrides:
        inherited = {name: text for name, text in fields.items() if override.get(name) == series.master.get(name)}
        ics.set_fields(override, **inherited)
    ics.set_fields(series.master, **fields)


def _until(until: date, start: datetime, shift: timedelta) -> date:
    """An end of the series that lets in the same last date, once its time of day has moved."""
    if not isinstance(until, datetime):
        return until
    moved = (until.astimezone(start.tzinfo) if start.tzinfo and until.tzinfo else until) + shift
    return moved.astimezone(UTC) if moved.tzinfo else moved


def _overrides_of(agenda: Agenda, series: Series, showing: Showing) -> list[Any]:
    if any("RANGE" in override["recurrence-id"].params for override in series.overrides):
        raise ActionError("This series changes from one date onward (RANGE), so its dates cannot be changed singly.")
    moment = agenda.local(showing.component.decoded("recurrence-id"))
    return [override for override in series.overrides if agenda.local(override.decoded("recurrence-id")) == moment]


def _drop(agenda: Agenda, components: list[Any]) -> None:
    gone = set(map(id, components))
    for parent in agenda.calendar.walk():
        parent.subcomponents = [component for component in parent.subcomponents if id(component) not in gone]
