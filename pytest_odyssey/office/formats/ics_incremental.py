"""This module reads and extends a calendar file without parsing again the events that it has met before.

In an episode of many days a calendar keeps growing, and parsing all of it would make each booking slower than the last.
So each event is parsed alone and cached by its bytes. That works only for a file laid out exactly as `ics.save` writes
it. Any other file is parsed whole, and the results are the same either way.
"""

import re
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

from pytest_odyssey.office.formats import ics
from pytest_odyssey.office.formats.ics import CalendarEvent
from pytest_odyssey.office.formats.reading import Unreadable
from pytest_odyssey.office.limits import MAX_CALENDAR_BYTES

_EVENT = re.compile(rb"BEGIN:VEVENT\r\n.*?\r\nEND:VEVENT\r\n", re.DOTALL)
_FOOTER = b"END:VCALENDAR\r\n"


def load_read_only(path: str, content: bytes) -> Any:
    """Return what `ics.load` does. Its components may be shared with other calendars, so change none of them."""
    components = _components(content)
    if components is None:
        return ics.load(path, content)
    calendar = ics.load(path, None)
    calendar.subcomponents = components
    return calendar


def with_event(path: str, content: bytes | None, event: CalendarEvent, now: datetime) -> bytes:
    """Return the calendar file with the event added. `content` is None if there is no file yet."""
    if content is not None and (components := _components(content)) is not None:
        addition: bytes = ics.new_component(event, len(components), now).to_ical()
        if len(content) + len(addition) <= MAX_CALENDAR_BYTES:
            return content.removesuffix(_FOOTER) + addition + _FOOTER
    calendar = ics.load(path, content)
    ics.add_event(calendar, event, now)
    return ics.save(path, calendar)


def _components(content: bytes) -> list[Any] | None:
    """Return the parsed events, or None unless the file holds only events, each exactly as we would save it."""
    # An event that names a time zone cannot be parsed alone, since the zone may be defined elsewhere.
    if not content.startswith(_header()) or b"TZID" in content or len(content) > MAX_CALENDAR_BYTES:
        return None
    components = []
    position = len(_header())
    while match := _EVENT.match(content, position):
        component = _parse_event(match[0])
        if component is None:
            return None
        components.append(component)
        position = match.end()
    return components if content[position:] == _FOOTER else None


@lru_cache(maxsize=2048)
def _parse_event(lines: bytes) -> Any:
    """Return the event as an `icalendar.Event`, or None if saving it would not give the same lines."""
    content = _header() + lines + _FOOTER
    try:
        calendar = ics.load("", content)
        return calendar.subcomponents[0] if ics.save("", calendar) == content else None
    except Unreadable:
        return None


@cache
def _header() -> bytes:
    """Return the lines with which a calendar of ours begins."""
    return ics.save("", ics.load("", None)).removesuffix(_FOOTER)
