"""Calendars, one person to a file."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from pytest_odyssey.office.formats import plain_text
from pytest_odyssey.office.formats.reading import Unreadable, reading
from pytest_odyssey.office.limits import MAX_CALENDAR_BYTES


@dataclass(frozen=True)
class CalendarEvent:
    """Times are by the office's clock, whatever zone the file gives them in."""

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
        until = self.end.isoformat(" ", "minutes").removeprefix(f"{self.start.date()} ")
        weekday = "Mon Tue Wed Thu Fri Sat Sun"[self.start.weekday() * 4 :][:3]
        details = {"location": self.location, "description": self.description}
        notes = "".join(f" | {name}: {' '.join(text.split())}" for name, text in details.items() if text)
        notes += "".join(f" | {' '.join(remark.split())}" for remark in (*self.timing, *self.details))
        return f"{weekday} {self.start.isoformat(' ', 'minutes')} to {until} | {self.summary}{notes}"


def load(path: str, content: bytes | None) -> Any:
    """An `icalendar.Calendar`; a new one where there is no file."""
    import icalendar

    if content is None:
        calendar = icalendar.Calendar()
        calendar.add("version", "2.0")
        calendar.add("prodid", "-//pytest-odyssey//office//EN")
        return calendar
    with reading(path, "a calendar"):
        unfolded = re.sub(rb"\r?\n[ \t]", b"", _limited(content))  # some programs fold a line inside a character
        # As bytes: given one line of text, some versions look for a file of that name.
        calendar = icalendar.Calendar.from_ical((plain_text.decoded(unfolded) or "").encode())
        if calendar.name != "VCALENDAR":
            raise Unreadable("it does not start with BEGIN:VCALENDAR")
        return calendar


def save(path: str, calendar: Any) -> bytes:
    with reading(path, "a calendar"):
        return _limited(calendar.to_ical())


def add_event(calendar: Any, event: CalendarEvent, now: datetime) -> None:
    calendar.add_component(new_component(event, len(calendar.subcomponents), now))


def new_component(event: CalendarEvent, position: int, now: datetime) -> Any:
    """Return the event as an `icalendar.Event`. Its position in the calendar keeps its UID apart from a twin's."""
    import icalendar

    component = icalendar.Event()
    mark = hashlib.sha256(f"{event}{position}".encode()).hexdigest()[:24]
    component.add("uid", f"{mark}@example.com")
    component.add("dtstamp", now.replace(tzinfo=UTC))
    set_fields(component, summary=event.summary, dtstart=event.start, dtend=event.end)
    set_fields(component, description=event.description, location=event.location)
    return component


def set_fields(component: Any, **fields: str | date | None) -> None:
    """None leaves a field as it is, and empty text removes it."""
    for name, value in fields.items():
        if value is not None:
            component.pop(name, None)
        if value:
            component.add(
                name, str(value).replace("\r\n", "\n").replace("\r", "\n") if isinstance(value, str) else value
            )


def render(events: Iterable[CalendarEvent], now: datetime) -> bytes:
    calendar = load("", None)
    for event in events:
        add_event(calendar, event, now)
    return bytes(calendar.to_ical())


def _limited(content: bytes) -> bytes:
    if len(content) > MAX_CALENDAR_BYTES:
        raise Unreadable(f"a calendar holds at most {MAX_CALENDAR_BYTES:,} bytes")
    return content
