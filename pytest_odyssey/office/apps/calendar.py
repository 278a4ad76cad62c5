"""The calendar tools list, add, change and remove the events in one person's calendar.

An `Occurrence` is one date of an event. A single event has one, and a repeating event, or series, has many.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps.arguments import Number, Words
from pytest_odyssey.office.apps.results import counted, paged
from pytest_odyssey.office.contents import calendar_path
from pytest_odyssey.office.formats import agenda_edit, ics
from pytest_odyssey.office.formats.agenda import YEAR, Agenda, Occurrence, zone_name
from pytest_odyssey.office.formats.ics import CalendarEvent
from pytest_odyssey.office.formats.ics_incremental import with_event
from pytest_odyssey.office.formats.reading import xml_safe
from pytest_odyssey.office.name_resolution import resolve
from pytest_odyssey.office.tool_context import ToolContext

_TIME_PATTERN = re.compile(
    r"""
    (?P<year>[12]\d{3}) - (?P<month>\d\d?) - (?P<day>\d\d?)
    (?:                                 # The time may be left out,
        [ T] (?P<hour>\d\d?) : (?P<minute>\d\d)
        (?: : (?P<second>\d\d) )?       # and so may its seconds.
        (?P<utc> Z | \+00:00 )?
    )?
    """,
    re.VERBOSE,
)
_MAX_STARTS_SUGGESTED = 20
_MAX_TO_DO_CHARACTERS = 500


def _parse_time(text: Any) -> datetime:
    """Parse a time such as "2025-03-14 09:30:00". As in OfficeBench it has no time zone, unless it is marked as UTC."""
    match = _TIME_PATTERN.fullmatch(text.strip()) if isinstance(text, str) else None
    if match is None:
        raise ValueError("wanted YYYY-MM-DD HH:MM:SS")
    parts = match.groupdict(default="0")
    day = date(int(parts["year"]), int(parts["month"]), int(parts["day"]))
    time_of_day = time(int(parts["hour"]), int(parts["minute"]), int(parts["second"]))
    return datetime.combine(day, time_of_day, tzinfo=UTC if match["utc"] else None)


def _parse_date(text: Any) -> date:
    return _parse_time(text).date()


# The schema says only "string", because the "date-time" format of JSON Schema would demand a time zone.
Moment = Annotated[datetime, BeforeValidator(_parse_time), WithJsonSchema({"type": "string"})]
Day = Annotated[date, BeforeValidator(_parse_date), WithJsonSchema({"type": "string"})]


@tool
def calendar_list_events(
    context: ToolContext, username: str, date_from: Day | None = None, date_to: Day | None = None, page: Number = 1
) -> str:
    """List the events in the calendar of a person or a room, optionally between two YYYY-MM-DD dates, both included.
    With dates, a repeating event is listed on each of its days."""
    contents = context.contents
    person = resolve(username, context.people)
    where = f"in the calendar of {person}"
    if person not in context.people:
        where += ", who is not known in this office"
    if person not in contents.calendars:
        return paged(f"0 events {where}:", [], page)

    agenda = contents.agenda(calendar_path(person))
    events = [occurrence.event for occurrence in _occurrences_to_list(agenda, date_from, date_to)]
    events.sort(key=lambda event: event.start)
    if contents.zone:
        where += f", in the office's time zone ({zone_name(contents.zone)})"
    heading = [f"{counted(len(events), 'event')} {where}:", *_notes_on_listing(agenda, date_from, date_to)]
    return paged("\n".join(heading), [str(event) for event in events], page)


@tool
def calendar_create_event(
    context: ToolContext,
    user: str,
    summary: Words,
    time_start: Moment,
    time_end: Moment,
    description: Words = "",
    location: Words = "",
) -> str:
    """Add an event to one person's calendar. Times are YYYY-MM-DD HH:MM:SS."""
    known_people = context.people
    person = resolve(user, known_people)
    # If either time is marked as UTC, both are taken to be.
    zone = time_start.tzinfo or time_end.tzinfo
    start = time_start.replace(tzinfo=zone)
    end = time_end.replace(tzinfo=zone)
    event = CalendarEvent(summary, start, end, description, location)
    _check_event(event)

    path = calendar_path(person)
    contents = context.contents
    old_content = contents.bytes(path) if path in contents.files else None
    context.write({path: with_event(path, old_content, event, context.now)})
    if person in known_people:
        return f"Added to the calendar of {person}."
    return f"Added to the calendar of {person}, who is new to this office."


@tool
def calendar_update_event(
    context: ToolContext,
    user: str,
    summary: Words,
    time_start: Moment | None = None,
    new_summary: Words | None = None,
    new_time_start: Moment | None = None,
    new_time_end: Moment | None = None,
    new_description: Words | None = None,
    new_location: Words | None = None,
    whole_series: bool = False,
) -> str:
    """Change an event in one person's calendar, found by its summary and, if that repeats, its start.
    Given only a new start, it keeps its length. Of a repeating event, only the date at time_start changes,
    unless whole_series is true."""
    agenda, occurrence = _find_event(context, user, summary, time_start, whole_series=whole_series)
    old = occurrence.event
    times_change = new_time_start is not None or new_time_end is not None
    start = new_time_start or old.start
    if new_time_end:
        end = new_time_end
    elif new_time_start:
        end = new_time_start + (old.end - old.start)
    else:
        end = old.end
    local_start = agenda.local(start)
    local_end = agenda.local(end)
    title = old.summary if new_summary is None else new_summary
    _check_event(CalendarEvent(title, local_start, local_end, new_description or "", new_location or ""))

    fields = {"summary": new_summary, "description": new_description, "location": new_location}
    if occurrence.series and whole_series:
        if times_change:
            agenda_edit.set_series_times(agenda, occurrence.series, occurrence, local_start, local_end)
        agenda_edit.set_series_fields(occurrence.series, **fields)
    else:
        component = agenda_edit.own_component(agenda, occurrence)
        if times_change:
            agenda_edit.set_times(agenda, component, start, end)
        ics.set_fields(component, **fields)
    context.write({agenda.path: ics.save(agenda.path, agenda.calendar)})
    return f"Changed {old.summary}{_dates_affected(occurrence, whole_series=whole_series)}."


@tool
def calendar_delete_event(
    context: ToolContext, user: str, summary: Words, time_start: Moment | None = None, whole_series: bool = False
) -> str:
    """Remove an event from one person's calendar, found by its summary and, if that repeats, its start. Of a
    repeating event, only the date at time_start is removed, unless whole_series is true."""
    agenda, occurrence = _find_event(context, user, summary, time_start, whole_series=whole_series)
    if occurrence.series and whole_series:
        agenda_edit.remove_series(agenda, occurrence.series)
    else:
        agenda_edit.remove(agenda, occurrence)
    context.write({agenda.path: ics.save(agenda.path, agenda.calendar)})
    return f"Removed{_dates_affected(occurrence, whole_series=whole_series)}: {occurrence.event}"


def _occurrences_to_list(agenda: Agenda, date_from: date | None, date_to: date | None) -> list[Occurrence]:
    """Return the occurrences within the dates. With no dates, each series is listed once and not on every day."""
    start = datetime.combine(date_from, time.min) if date_from else None
    if date_to:
        return agenda.between(start, datetime.combine(date_to, time.max))
    if start:
        # A series may never end, so it is followed for only a year. Single events are all listed.
        later_singles = [occurrence for occurrence in agenda.singles if occurrence.event.start > start + YEAR]
        return [*agenda.between(start, start + YEAR), *later_singles]
    return agenda.outline()


def _notes_on_listing(agenda: Agenda, date_from: date | None, date_to: date | None) -> list[str]:
    """Return sentences that tell the agent what the listing leaves out."""
    notes = []
    if agenda.series and not date_to:
        if date_from:
            notes.append("Repeating events are listed for a year. Give date_to for more.")
        else:
            notes.append("A repeating event is listed once. Give dates to see each of its days.")
    to_dos = [str(to_do.get("summary")) for to_do in agenda.calendar.walk("VTODO")]
    if to_dos:
        notes.append(f"Its to-dos are not listed: {shorten('; '.join(to_dos), _MAX_TO_DO_CHARACTERS)}")
    return notes


def _dates_affected(occurrence: Occurrence, *, whole_series: bool) -> str:
    """Return the words that say which dates of a series were changed, or "" for a single event."""
    if occurrence.series is None:
        return ""
    if whole_series:
        return " on all its dates"
    return f" on {occurrence.event.start.date()} alone"


def _check_event(event: CalendarEvent) -> None:
    if not event.summary.strip():
        raise ActionError("An event needs a summary.")
    if event.end.replace(tzinfo=None) < event.start.replace(tzinfo=None):
        raise ActionError("An event cannot end before it starts.")
    xml_safe(event.summary + event.description + event.location)  # refuses control characters


def _find_event(
    context: ToolContext, user: str, summary: str, start: datetime | None, *, whole_series: bool
) -> tuple[Agenda, Occurrence]:
    """Return a person's calendar and the one event in it that the agent means, or refuse with advice."""
    contents = context.contents
    person = resolve(user, context.people)
    path = calendar_path(person)
    # The caller will change it, so it cannot be the shared object that `contents.agenda` returns.
    agenda = Agenda(path, contents.bytes(path), contents.zone)

    same_summary = _with_summary(agenda.outline(), summary)
    if start:
        local_start = agenda.local(start)
        at_that_time = _with_summary(agenda.between(local_start, local_start), summary)
        matches = [occurrence for occurrence in at_that_time if occurrence.event.start == local_start]
    elif whole_series:
        matches = [occurrence for occurrence in same_summary if _stands_for_its_series(occurrence)] or same_summary
    else:
        matches = same_summary

    called = f"called {shorten(summary, 80)!r}"
    repeats = any(occurrence.series for occurrence in same_summary)
    says_which_dates = start is not None or whole_series
    if repeats and not (says_which_dates and matches):
        raise ActionError(
            f"The event {called} repeats. Give time_start as the start of one of its dates, which "
            "calendar_list_events shows for a span of days, or set whole_series."
        )
    # Exact duplicates count as one event, since it makes no difference which of them is taken.
    distinct_events = {occurrence.event for occurrence in matches}
    if len(distinct_events) != 1:
        problem = "several events" if matches else "no such event"
        raise ActionError(f"The calendar of {person} has {problem} {called}. {_advice_on_choosing(same_summary)}")
    return agenda, matches[0]


def _with_summary(occurrences: Iterable[Occurrence], summary: str) -> list[Occurrence]:
    """Return the occurrences that have this summary, ignoring case and spacing."""
    words = summary.casefold().split()
    return [occurrence for occurrence in occurrences if occurrence.event.summary.casefold().split() == words]


def _stands_for_its_series(occurrence: Occurrence) -> bool:
    """Return whether the occurrence is a regular date of a series, and not one that was changed by itself."""
    return occurrence.series is not None and occurrence.component is occurrence.series.master


def _advice_on_choosing(same_summary: Sequence[Occurrence]) -> str:
    if not same_summary:
        return "calendar_list_events shows the summaries."
    starts = [occurrence.event.start.isoformat(" ") for occurrence in same_summary[:_MAX_STARTS_SUGGESTED]]
    return f"Give time_start as one of: {', '.join(starts)}."
