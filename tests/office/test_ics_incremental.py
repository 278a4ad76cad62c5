from datetime import datetime

import pytest

from pytest_odyssey.office.formats import ics
from pytest_odyssey.office.formats.ics_incremental import load_read_only, with_event
from pytest_odyssey.office.formats.reading import Unreadable

NOW = datetime(2025, 3, 3, 9)
PATH = "calendar/Bob.ics"


def event(summary):
    return ics.CalendarEvent(summary, datetime(2025, 3, 4, 9), datetime(2025, 3, 4, 10), description=summary)


OURS = ics.render([event("One"), event("Two")], NOW)


@pytest.mark.parametrize(
    "content",
    [
        None,
        OURS,
        ics.render([event("a; b, \\n é" * 30), event("x\r\nEND:VEVENT\r\n")], NOW),
        OURS.replace(b"\r\n", b"\n"),
        OURS.replace(b"SUMMARY:Two", b"summary:Two"),
        OURS.replace(b"END:VCALENDAR", b"BEGIN:VTODO\r\nSUMMARY:Later\r\nEND:VTODO\r\nEND:VCALENDAR"),
    ],
    ids=["no file", "ours", "odd text", "other line ends", "lower case", "a to-do"],
)
def test_reading_and_appending_give_what_parsing_the_whole_file_does(content):
    calendar = ics.load(PATH, content)
    if content is not None:
        assert load_read_only(PATH, content).to_ical() == calendar.to_ical()
    ics.add_event(calendar, event("New"), NOW)
    assert with_event(PATH, content, event("New"), NOW) == ics.save(PATH, calendar)


def test_a_calendar_that_is_cut_short_is_refused():
    with pytest.raises(Unreadable, match="Bob"):
        with_event(PATH, OURS[:-30], event("New"), NOW)


def test_a_booking_parses_only_the_event_before_it(monkeypatch):
    content = with_event(PATH, OURS, event("Met only in this test"), NOW)
    load, parsed_events = ics.load, []

    def counting_load(path, content):
        parsed_events.append(content.count(b"BEGIN:VEVENT"))
        return load(path, content)

    monkeypatch.setattr(ics, "load", counting_load)
    with_event(PATH, content, event("Four"), NOW)
    assert parsed_events == [1]
