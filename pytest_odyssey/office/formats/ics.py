"""This module reads and writes iCalendar files (RFC 5545), each of which holds one person's calendar."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from pytest_odyssey.office.formats import plain_text
from pytest_odyssey.office.formats.reading import Unreadable, reading
from pytest_odyssey.office.limits import MAX_CALENDAR_BYTES

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
"""These are spelled out because `strftime` would follow the machine's locale."""
_LINE_FOLD = re.compile(rb"\r?\n[ \t]")
"""The standard folds a long line by starting its next part with a space."""


@dataclass(frozen=True)
class CalendarEvent:
    """An event is one entry of a calendar. Its times are by the office's clock, whatever the file's zone."""

    summary: str
    start: datetime
    end: datetime
    description: str = ""
    location: str = ""
    is_busy: bool = field(default=True, compare=False, repr=False)
    """An event that is shown as free clashes with nothing."""
    details: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """What else a calendar program shows, such as who is invited."""
    timing: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """How it repeats, and its time in its own zone."""

    def __str__(self) -> str:
        start = f"{_WEEKDAYS[self.start.weekday()]} {self.start.isoformat(' ', 'minutes')}"
        end = self.end.isoformat(" ", "minutes").removeprefix(f"{self.start.date()} ")  # the same day is not repeated
        fields = [f"{start} to {end}", self.summary]
        if self.location:
            fields.append(f"location: {_one_line(self.location)}")
        if self.description:
            fields.append(f"description: {_one_line(self.description)}")
        fields += map(_one_line, [*self.timing, *self.details])
        return " | ".join(fields)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def load(path: str, content: bytes | None) -> Any:
    """Return a file as an `icalendar.Calendar`, or a new calendar if `content` is None."""
    import icalendar

    if content is None:
        calendar = icalendar.Calendar()
        calendar.add("version", "2.0")
        calendar.add("prodid", "-//pytest-odyssey//office//EN")
        return calendar
    with reading(path, "a calendar"):
        # Lines are unfolded before they are decoded, since some programs fold one inside a character.
        unfolded = _LINE_FOLD.sub(b"", _within_limit(content))
        # icalendar gets bytes: given one line of text, some of its versions look for a file of that name.
        calendar = icalendar.Calendar.from_ical((plain_text.decoded(unfolded) or "").encode())
        if calendar.name != "VCALENDAR":
            raise Unreadable("it does not start with BEGIN:VCALENDAR")
        return calendar


def save(path: str, calendar: Any) -> bytes:
    with reading(path, "a calendar"):
        return _within_limit(calendar.to_ical())


def add_event(calendar: Any, event: CalendarEvent, now: datetime) -> None:
    calendar.add_component(new_component(event, len(calendar.subcomponents), now))


def new_component(event: CalendarEvent, position: int, now: datetime) -> Any:
    """Return the event as an `icalendar.Event`. `position` gives two identical events different UIDs."""
    import icalendar

    component = icalendar.Event()
    digest = hashlib.sha256(f"{event}{position}".encode()).hexdigest()[:24]
    component.add("uid", f"{digest}@example.com")
    component.add("dtstamp", now.replace(tzinfo=UTC))
    set_fields(component, summary=event.summary, dtstart=event.start, dtend=event.end)
    set_fields(component, description=event.description, location=event.location)
    return component


def all_values(component: Any, name: str) -> list[Any]:
    """Return the values of a property that may occur any number of times. icalendar gives a list only for several."""
    values = component.get(name, [])
    return values if isinstance(values, list) else [values]


def set_fields(component: Any, **fields: str | date | None) -> None:
    """Set properties of an iCalendar component. None leaves one as it is, and empty text removes it."""
    for name, value in fields.items():
        if value is None:
            continue
        component.pop(name, None)
        if isinstance(value, str):
            value = str(value).replace("\r\n", "\n").replace("\r", "\n")  # the format has only one kind of line break
        if value:
            component.add(name, value)


def render(events: Iterable[CalendarEvent], now: datetime) -> bytes:
    """Return the file of a new calendar that holds these events."""
    calendar = load("", None)
    for event in events:
        add_event(calendar, event, now)
    return bytes(calendar.to_ical())


def _within_limit(content: bytes) -> bytes:
    if len(content) > MAX_CALENDAR_BYTES:
        raise Unreadable(f"a calendar holds at most {MAX_CALENDAR_BYTES:,} bytes")
    return content
