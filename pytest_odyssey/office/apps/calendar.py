import re
from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps.arguments import Number, Words
from pytest_odyssey.office.apps.results import counted, paged
from pytest_odyssey.office.formats import agenda_edit, ics
from pytest_odyssey.office.formats.agenda import YEAR, Agenda, Showing, zone_name
from pytest_odyssey.office.formats.ics import CalendarEvent
from pytest_odyssey.office.formats.ics_incremental import with_event
from pytest_odyssey.office.formats.reading import xml_safe
from pytest_odyssey.office.name_resolution import resolve
from pytest_odyssey.office.tool_context import ToolContext

_MOMENT = re.compile(r"([12]\d{3})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?(?P<zone>Z|\+00:00)?)?")


def _moment(text: Any) -> datetime:
    """With no zone, as in OfficeBench, unless it ends in Z."""
    if not (isinstance(text, str) and (found := _MOMENT.fullmatch(text.strip()))):
        raise ValueError("wanted YYYY-MM-DD HH:MM:SS")
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    return datetime(year, month, day, hour, minute, second, tzinfo=UTC if found["zone"] else None)


Moment = Annotated[datetime, BeforeValidator(_moment), WithJsonSchema({"type": "string"})]
Day = Annotated[date, BeforeValidator(lambda text: _moment(text).date()), WithJsonSchema({"type": "string"})]


@tool
def calendar_list_events(
    desk: ToolContext, username: str, date_from: Day | None = None, date_to: Day | None = None, page: Number = 1
) -> str:
    """List the events in the calendar of a person or a room, optionally between two YYYY-MM-DD dates, both included.
    With dates, a repeating event is listed on each of its days."""
    person, contents = resolve(username, desk.people), desk.contents
    heading = f"in the calendar of {person}" + ("" if person in desk.people else ", who is not known in this office")
    if person not in contents.calendars:
        return paged(f"0 events {heading}:", [], page)
    agenda, notes = contents.agenda(f"calendar/{person}.ics"), []
    first = datetime.combine(date_from, time()) if date_from else None
    if date_to:
        shown = agenda.between(first, datetime.combine(date_to, time.max))
    elif first:
        shown = agenda.between(first, first + YEAR)
        shown += [showing for showing in agenda.singles if showing.event.start > first + YEAR]
        notes += ["Repeating events are listed for a year. Give date_to for more."] if agenda.series else []
    else:
        shown = agenda.outline()
        notes += ["A repeating event is listed once. Give dates to see each of its days."] if agenda.series else []
    if contents.zone:
        heading += f", in the office's time zone ({zone_name(contents.zone)})"
    if to_dos := agenda.calendar.walk("VTODO"):
        notes.append(f"Its to-dos are not listed: {shorten('; '.join(str(one.get('summary')) for one in to_dos), 500)}")
    events = sorted((showing.event for showing in shown), key=lambda event: event.start)
    return paged("\n".join([f"{counted(len(events), 'event')} {heading}:", *notes]), list(map(str, events)), page)


@tool
def calendar_create_event(
    desk: ToolContext,
    user: str,
    summary: Words,
    time_start: Moment,
    time_end: Moment,
    description: Words = "",
    location: Words = "",
) -> str:
    """Add an event to one person's calendar. Times are YYYY-MM-DD HH:MM:SS."""
    person = resolve(user, known := desk.people)
    zone = time_start.tzinfo or time_end.tzinfo
    event = _checked(
        CalendarEvent(summary, time_start.replace(tzinfo=zone), time_end.replace(tzinfo=zone), description, location)
    )
    path = f"calendar/{person}.ics"
    contents = desk.contents
    content = contents.bytes(path) if path in contents.files else None
    desk.write({path: with_event(path, content, event, desk.now)})
    return f"Added to the calendar of {person}{'' if person in known else ', who is new to this office'}."


@tool
def calendar_update_event(
    desk: ToolContext,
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
    agenda, found = _found(desk, user, summary, time_start, whole_series)
    old, start = found.event, new_time_start or found.event.start
    end = new_time_end or (new_time_start and new_time_start + (old.end - old.start))
    title = old.summary if new_summary is None else new_summary
    begins, ends = agenda.local(start), agenda.local(end or old.end)
    _checked(CalendarEvent(title, begins, ends, new_description or "", new_location or ""))
    fields = {"summary": new_summary, "description": new_description, "location": new_location}
    if found.series and whole_series:
        if end:
            agenda_edit.set_series_times(agenda, found.series, found, begins, ends)
        agenda_edit.set_series_fields(found.series, **fields)
    else:
        component = agenda_edit.own_component(agenda, found)
        if end:
            agenda_edit.set_times(agenda, component, start, end)
        ics.set_fields(component, **fields)
    desk.write({agenda.path: ics.save(agenda.path, agenda.calendar)})
    return f"Changed {old.summary}{_extent(found, whole_series)}."


@tool
def calendar_delete_event(
    desk: ToolContext, user: str, summary: Words, time_start: Moment | None = None, whole_series: bool = False
) -> str:
    """Remove an event from one person's calendar, found by its summary and, if that repeats, its start. Of a
    repeating event, only the date at time_start is removed, unless whole_series is true."""
    agenda, found = _found(desk, user, summary, time_start, whole_series)
    if found.series and whole_series:
        agenda_edit.remove_series(agenda, found.series)
    else:
        agenda_edit.remove(agenda, found)
    desk.write({agenda.path: ics.save(agenda.path, agenda.calendar)})
    return f"Removed{_extent(found, whole_series)}: {found.event}"


def _extent(found: Showing, whole_series: bool) -> str:
    if found.series is None:
        return ""
    return " on all its dates" if whole_series else f" on {found.event.start.date()} alone"


def _checked(event: CalendarEvent) -> CalendarEvent:
    if not event.summary.strip():
        raise ActionError("An event needs a summary.")
    if event.end.replace(tzinfo=None) < event.start.replace(tzinfo=None):
        raise ActionError("An event cannot end before it starts.")
    xml_safe(event.summary + event.description + event.location)
    return event


def _found(
    desk: ToolContext, user: str, summary: str, start: datetime | None, whole_series: bool
) -> tuple[Agenda, Showing]:
    """The calendar, freshly parsed so that it can be changed, and the one event that is meant."""
    person, contents = resolve(user, desk.people), desk.contents
    path = f"calendar/{person}.ics"
    agenda = Agenda(path, contents.bytes(path), contents.zone)

    def is_named(showing: Showing) -> bool:
        return showing.event.summary.casefold().split() == summary.casefold().split()

    matches = named = list(filter(is_named, agenda.outline()))
    if start:
        moment = agenda.local(start)
        matches = [one for one in agenda.between(moment, moment) if is_named(one) and one.event.start == moment]
    elif whole_series:
        matches = [one for one in named if one.series and one.component is one.series.master] or named
    called = f"called {shorten(summary, 80)!r}"
    if any(showing.series for showing in named) and not (matches and (start or whole_series)):
        raise ActionError(
            f"The event {called} repeats. Give time_start as the start of one of its dates, which "
            "calendar_list_events shows for a span of days, or set whole_series."
        )
    if len({showing.event for showing in matches}) != 1:
        starts = ", ".join(showing.event.start.isoformat(" ") for showing in named[:20])
        hint = f"Give time_start as one of: {starts}." if named else "calendar_list_events shows the summaries."
        count = "several events" if matches else "no such event"
        raise ActionError(f"The calendar of {person} has {count} {called}. {hint}")
    return agenda, matches[0]
