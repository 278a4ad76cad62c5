"""Tests the calendar tools on single events. `test_series.py` covers repeating ones."""

from datetime import datetime

import pytest

PATH = "calendar/Bob.ics"


def at(day, hour):
    return f"2025-03-{day} {hour:02}:00:00"


def add_foreign(office, *lines):
    event = ["BEGIN:VEVENT", "SUMMARY:Trip", "ATTENDEE:mailto:ann@example.com", *lines, "END:VEVENT"]
    office.add_text(PATH, "\r\n".join(["BEGIN:VCALENDAR", *event, "END:VCALENDAR", ""]))


@pytest.fixture
def calendar(office, clerk):
    for day in (11, 10):
        office.add_event("Bob", "Stand-up", at(day, 9), at(day, 10), location="Room 1")
    return lambda action, **arguments: clerk.does(f"calendar_{action}_event", user="bob", **arguments)


@pytest.mark.parametrize(
    ("start", "stored"),
    [
        ("2025-03-12 09:00:00", "20250312T090000"),
        ("2025-3-12 9:00", "20250312T090000"),
        ("2025-03-12T09:00:00Z", "20250312T090000Z"),
    ],
)
def test_a_time_has_a_zone_only_if_one_was_given(office, clerk, start, stored):
    clerk.does(
        "calendar_create_event", user="Bob", summary='Tom\'s "1:1", again', time_start=start, time_end=at(12, 10)
    )
    assert f"DTSTART:{stored}\r\n".encode() in office.contents.bytes(PATH)
    assert list(map(str, office.events("Bob"))) == ['Wed 2025-03-12 09:00 to 10:00 | Tom\'s "1:1", again']


@pytest.mark.parametrize("end", ["tomorrow", "2025-02-30 10:00:00", "2025-03-12 10:00:00+02:00", at(12, 8), 1741770000])
def test_a_wrong_time_is_refused(clerk, end):
    clerk.is_refused("calendar_create_event", user="Bob", summary="x", time_start=at(12, 9), time_end=end)


def test_events_are_listed_in_order_and_by_day(calendar, clerk):
    assert clerk.does("calendar_list_events", username="Bob").splitlines()[1:] == [
        "Mon 2025-03-10 09:00 to 10:00 | Stand-up | location: Room 1",
        "Tue 2025-03-11 09:00 to 10:00 | Stand-up | location: Room 1",
    ]
    assert "Mon" not in clerk.does("calendar_list_events", username="Bob", date_from="2025-03-11")
    assert "Tue" not in clerk.does("calendar_list_events", username="Bob", date_to="2025-03-10")


def test_an_all_day_event_is_on_its_day_alone(office, clerk):
    add_foreign(office, "DTSTART;VALUE=DATE:20250310")
    assert "Trip" in clerk.does("calendar_list_events", username="Bob", date_from="2025-03-10")
    assert "Trip" not in clerk.does("calendar_list_events", username="Bob", date_from="2025-03-11")
    assert office.events("Bob")[0].end == datetime(2025, 3, 11)


def test_a_moved_event_keeps_its_length(office, calendar):
    calendar("update", summary="stand-up", time_start=at(10, 9), new_time_start=at(12, 14), new_location="")
    calendar("update", summary="Stand-up", time_start=at(11, 9), new_summary="Review", new_description="Bring it")
    assert list(map(str, office.events("Bob"))) == [
        "Tue 2025-03-11 09:00 to 10:00 | Review | location: Room 1 | description: Bring it",
        "Wed 2025-03-12 14:00 to 15:00 | Stand-up",
    ]


def test_a_changed_event_keeps_its_zone_and_its_other_fields(office, clerk):
    add_foreign(office, "DTSTART;TZID=Europe/Paris:20250310T090000", "DURATION:PT1H")
    clerk.does("calendar_update_event", user="Bob", summary="Trip", new_time_end=at(10, 12))
    text = office.contents.bytes(PATH).decode()
    assert "DTEND;TZID=Europe/Paris:20250310T120000" in text
    assert ("ATTENDEE" in text, "DURATION" in text) == (True, False)


def test_one_of_several_events_is_removed_by_its_start(office, calendar, clerk):
    assert f"{at(10, 9)}, {at(11, 9)}" in clerk.is_refused("calendar_delete_event", user="Bob", summary="Stand-up")
    calendar("delete", summary="Stand-up", time_start=at(10, 9))
    assert [event.start.day for event in office.events("Bob")] == [11]
    calendar("delete", summary="Stand-up")
    assert office.events("Bob") == []
