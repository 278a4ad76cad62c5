"""Tests the calendar tools on repeating events, cancelled events and time zones."""

from datetime import datetime

import pytest

from pytest_odyssey.office.checks import Booked, Unbooked
from pytest_odyssey.office.checks.changes import changes
from pytest_odyssey.office.materials import CalendarEvent

PARIS = "TZID=Europe/Paris"
WEEKLY = f"""UID:1|SUMMARY:Stand-up|DTSTART;{PARIS}:20250106T090000|DTEND;{PARIS}:20250106T100000
RRULE:FREQ=WEEKLY;BYDAY=MO|EXDATE;{PARIS}:20250317T090000|ATTENDEE;CN=Bo:mailto:bo@example.com"""
MOVED = f"""UID:1|SUMMARY:Stand-up|RECURRENCE-ID;{PARIS}:20250324T090000
DTSTART;{PARIS}:20250325T140000|DTEND;{PARIS}:20250325T150000"""
CANCELLED = f"""UID:1|SUMMARY:Stand-up|RECURRENCE-ID:20250407T070000Z|STATUS:CANCELLED
DTSTART;{PARIS}:20250407T090000|DTEND;{PARIS}:20250407T100000"""
USUAL = ["03-10 09:00", "03-25 14:00", "03-31 09:00", "04-14 09:00"]


def add(office, *events, person="Alice", head=""):
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    text = f"BEGIN:VCALENDAR\nVERSION:2.0\n{head}{body}END:VCALENDAR\n"
    office.add_text(f"calendar/{person}.ics", text.replace("|", "\n"))


def listed(clerk, person="Alice"):
    text = clerk.does("calendar_list_events", username=person, date_from="2025-03-10", date_to="2025-04-14")
    return [line[9:20] for line in text.splitlines()[1:]]


@pytest.fixture
def stand_up(office, clerk):
    add(office, WEEKLY, MOVED, CANCELLED)
    return lambda action, **more: clerk.does(f"calendar_{action}_event", user="Alice", summary="Stand-up", **more)


def test_a_series_is_listed_on_its_dates_through_a_change_of_the_clocks(clerk, stand_up):
    assert listed(clerk) == USUAL


def test_without_dates_a_series_is_listed_once_with_its_exceptions(clerk, stand_up):
    assert clerk.does("calendar_list_events", username="Alice").splitlines()[2:] == [
        "Mon 2025-01-06 09:00 to 10:00 | Stand-up | repeats every week on MO, "
        "except 2025-03-17, 2025-03-24, 2025-04-07 | invited: Bo",
        "Tue 2025-03-25 14:00 to 15:00 | Stand-up | changed from its series",
    ]


@pytest.mark.parametrize("start", ["03-10 09:00", "03-25 14:00"])
def test_one_date_is_removed_and_is_the_only_change(office, clerk, stand_up, start):
    stand_up("delete", time_start=f"2025-{start}")
    assert listed(clerk) == [other for other in USUAL if other != start]
    assert [change.kind for change in changes(office)] == ["event removed"]


@pytest.mark.parametrize("start", ["03-10 09:00", "03-25 14:00"])
def test_one_date_is_moved_and_is_the_only_change(office, clerk, stand_up, start):
    stand_up("update", time_start=f"2025-{start}", new_time_start="2025-04-01 11:00")
    assert listed(clerk) == sorted(["04-01 11:00" if other == start else other for other in USUAL])
    assert [change.kind for change in changes(office)] == ["event added", "event removed"]


def test_a_change_years_ahead_in_a_series_with_no_end_is_seen(office, stand_up):
    gone = Unbooked("gone", ["Alice"], CalendarEvent("Stand-up", datetime(2031, 3, 10, 9), datetime(2031, 3, 10, 10)))
    assert not gone.evaluate(office).passed
    stand_up("delete", time_start="2031-03-10 09:00")
    assert gone.evaluate(office).passed
    assert [change.event.start for change in changes(office)] == [datetime(2031, 3, 10, 9)]


@pytest.mark.parametrize("more", [{}, {"time_start": "2025-03-17 09:00"}])
def test_a_series_is_not_removed_by_accident(clerk, stand_up, more):
    assert "whole_series" in clerk.is_refused("calendar_delete_event", user="Alice", summary="Stand-up", **more)


def test_a_whole_series_is_moved_with_its_exceptions_and_removed_with_them(office, clerk, stand_up):
    stand_up("update", whole_series=True, new_time_start="2025-01-06 09:30", new_location="Attic")
    assert listed(clerk) == [start.replace("09:00", "09:30") for start in USUAL]
    assert {event.location for event in office.events("Alice")} == {"Attic"}
    stand_up("delete", whole_series=True)
    assert b"VEVENT" not in office.contents.bytes("calendar/Alice.ics")


def test_a_series_that_moves_later_keeps_its_last_date(office, clerk):
    add(office, WEEKLY.replace("BYDAY=MO", "UNTIL=20250331T070000Z"))
    move = {"time_start": "2025-03-10 09:00", "new_time_start": "2025-03-10 16:00", "whole_series": True}
    clerk.does("calendar_update_event", user="Alice", summary="Stand-up", **move)
    assert listed(clerk) == ["03-10 16:00", "03-24 16:00", "03-31 16:00"]


def test_an_all_day_series_without_an_id_can_be_changed(office, clerk):
    add(office, "SUMMARY:Payday|DTSTART;VALUE=DATE:20250131|RRULE:FREQ=MONTHLY;BYMONTHDAY=-1;COUNT=4")
    payday = {"user": "Alice", "summary": "Payday"}
    clerk.does("calendar_update_event", **payday, time_start="2025-03-31", new_time_start="2025-03-28")
    clerk.does("calendar_delete_event", **payday, time_start="2025-02-28")
    found = [(f"{event.start:%m-%d}", event.details) for event in office.events("Alice")]
    assert found == [(day, ("all day",)) for day in ("01-31", "03-28", "04-30")]


def test_every_calendar_is_shown_and_changed_by_the_users_clock(office, clerk):
    add(office, head="X-WR-TIMEZONE:Europe/Paris\n")
    call = "SUMMARY:Call|DTSTART;TZID=Eastern Standard Time:20250317T090000|DURATION:PT1H"
    add(office, call, "SUMMARY:Sync|DTSTART:20250318T233000Z", person="Adam")
    assert listed(clerk, "Adam") == ["03-17 14:00", "03-19 00:30"]
    assert "(Europe/Paris)" in clerk.does("calendar_list_events", username="Adam")
    move = {"time_start": "2025-03-17 14:00", "new_time_start": "2025-03-17 16:00"}
    clerk.does("calendar_update_event", user="Adam", summary="Call", **move)
    assert b"DTSTART;TZID=America/New_York:20250317T110000" in office.contents.bytes("calendar/Adam.ics")


@pytest.mark.parametrize("rule", ["", "|RRULE:FREQ=YEARLY"])
def test_a_zone_that_nobody_knows_is_named(office, clerk, rule):
    add(office, f"SUMMARY:Call|DTSTART;TZID=Moon:20250317T090000{rule}")
    assert "unknown time zone Moon" in clerk.does("calendar_list_events", username="Alice", date_from="2025-03-17")


@pytest.mark.parametrize(
    ("other", "day", "clashes"),
    [
        (WEEKLY, "2025-03-31", True),
        (WEEKLY, "2029-01-01", True),
        (WEEKLY, "2025-03-17", False),
        (f"{WEEKLY}|STATUS:CANCELLED", "2025-03-31", False),
        (f"{WEEKLY}|TRANSP:TRANSPARENT", "2025-03-31", False),
    ],
)
def test_a_booking_on_top_of_a_repeating_meeting_is_a_clash(office, clerk, other, day, clashes):
    add(office, other)
    start, end = datetime.fromisoformat(f"{day} 09:30"), datetime.fromisoformat(f"{day} 10:00")
    clerk.does("calendar_create_event", user="Alice", summary="Review", time_start=str(start), time_end=str(end))
    result = Booked("booked", ["Alice"], "Review", start, 30, windows=[(start, end)]).evaluate(office)
    assert (result.passed, "wanted no clash" in result.detail) == (not clashes, clashes)


def test_a_series_that_ends_on_a_day_takes_place_on_it(office, clerk):
    add(office, WEEKLY.replace("BYDAY=MO", "UNTIL=20250324"))
    assert listed(clerk) == ["03-10 09:00", "03-24 09:00"]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("FREQ=HOURLY;BYMINUTE=0,10,20,30,40,50", "limit of 200,000"),
        ("FREQ=OFTEN", "an RRULE that cannot be read"),
        ("FREQ=SECONDLY", "more often than hourly"),
        ("FREQ=DAILY;INTERVAL=0", "more often than hourly"),
        ("FREQ=DAILY|EXRULE:FREQ=WEEKLY", "EXRULE"),
    ],
)
def test_a_series_that_cannot_be_followed_is_refused(office, clerk, rule, reason):
    add(office, f"SUMMARY:Tick|DTSTART:20200101T000000|RRULE:{rule}")
    assert reason in clerk.is_refused("calendar_list_events", username="Alice", date_from="2025-03-10")
