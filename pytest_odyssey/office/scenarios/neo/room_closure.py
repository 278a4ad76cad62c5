"""The meetings in a room that the builders are closing are moved, each to the smallest free room that seats everyone.

The builders have sent two notices, and the later one counts. They also store their kit in another room, which cannot be
used. The user names that room, and later a different one. The agent moves the meetings between the rooms' calendars,
and mails each organiser.

Cases:
- video: a meeting with people dialling in needs a room with video.
- visitors: a meeting with visitors stays on the ground floor.
- spare seats: each meeting needs two seats more than it has people.
- reset time: a room must also be empty for 15 minutes before and after.
- no room: one meeting fits nowhere, and is held online.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from pytest_odyssey.office.authoring import (
    AnyOf,
    Booked,
    CalendarEvent,
    Content,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Pdf,
    Sent,
    Table,
    Unbooked,
    World,
    at,
    day,
    scenario,
    workdays_after,
)

MEETINGS = (
    "Budget review",
    "Design critique",
    "Sales briefing",
    "Safety committee",
    "Roadmap session",
    "Supplier pitch",
    "Hiring debrief",
)
MEETING_MINUTES = 60
DIAL_IN = " Others will dial in."
VISITORS = " Some of them are visitors."


@dataclass(frozen=True)
class MeetingRoom:
    """A room is a row of the room guide, and has a calendar of its own."""

    name: str
    seats: int
    floor: int
    has_video: bool

    @property
    def calendar(self) -> str:
        return f"{self.name} Room"


@dataclass(frozen=True)
class Meeting:
    """A meeting is an event in the calendar of the room that is closing."""

    event: CalendarEvent
    organiser: Name
    people: int
    need: str
    """How its description ends: with DIAL_IN, with VISITORS, or with nothing."""


@scenario(
    apps=("calendar", "pdf", "email"),
    cases=("video", "visitors", "spare seats", "reset time", "no room"),
    lines_of_work=("premises", "meetings"),
    opening=(
        "Have I mentioned {topic}? It's going to upset a lot of bookings.",
        "Not yet. Those meetings will need somewhere to go.",
    ),
)
def room_closure(world: World) -> Job:
    """Move the meetings out of a room for as long as the builders' latest notice says."""
    draw = world.draw
    case = world.case
    name, other_name, *names = world.projects(7)
    matter = f"the {name} Room closure"
    closed = f"{name} Room"
    builder = world.person()

    # The other five rooms, smallest first, and the guide that lists them.
    *small_names, hall_name = names
    small_rooms = []
    for room_name, seats in zip(small_names, (6, 8, 10, 14), strict=True):
        small_rooms.append(MeetingRoom(room_name, seats, floor=draw.integer(0, 2), has_video=draw.chance(0.5)))
    hall = MeetingRoom(hall_name, seats=20, floor=0, has_video=True)
    rooms = [*small_rooms, hall]
    _add_room_guide(world, [*rooms, MeetingRoom(name, seats=24, floor=0, has_video=True)])

    # The notices. The second extends the closure from Tuesday evening to noon on Wednesday.
    monday, tuesday, wednesday, thursday = (workdays_after(world.next_monday, 5 + offset) for offset in range(4))
    _mail_notice(world, builder, closed, monday, until=at(tuesday, 17), is_revision=False)
    _mail_notice(world, builder, closed, monday, until=at(wednesday, 12), is_revision=True)

    # The closed room's calendar: five meetings during the closure, and two after it.
    during = [at(monday, 9), at(monday, 14), at(tuesday, 10), at(tuesday, 15), at(wednesday, 10)]
    after = [at(wednesday, 12), at(thursday, 11)]
    crowded_start = None
    if case == "no room":
        # One meeting is too big for any room but the hall, which is taken.
        crowded_start = draw.choice(during)
        world.event([hall.calendar], "All hands", crowded_start + timedelta(minutes=30), minutes=60)
    meetings = []
    for title, start in zip(draw.shuffled(MEETINGS), during + after, strict=True):
        people = 16 if start == crowded_start else draw.integer(4, 12)
        meetings.append(_add_meeting(world, closed, title, start, people))
    displaced = meetings[: len(during)]

    # The other calendars. The small rooms are taken at or next to some of those times, and the hall well clear of them.
    for room in small_rooms:
        _add_bookings(world, room, near=draw.sample(during, 2), hours_off=[-1, 0, 0, 1])
    _add_bookings(world, hall, near=draw.sample(during, 1), hours_off=[-2, 3])

    # The chat.
    world.say(
        f"*{builder}* mails me the notices for {matter}. Move every meeting that falls within the *latest* one, and "
        "no others."
    )
    world.say(
        f"Meetings hit by {matter} keep their time and title, and go to the *smallest free room* in the guide that "
        "seats everyone."
    )
    old, new = draw.sample(small_names, 2)
    barred = world.revised(
        old,
        new,
        first=f"During {matter} the builders store their kit in the *{old}* Room, so don't use it.",
        then=f"The builders will keep their kit in the *{new}* Room during {matter}. The one I named before can be "
        "used after all.",
    )
    rules = {
        "video": f"When you rehouse meetings for {matter}, those with *people dialling in* need a room with video.",
        "visitors": f"Security says meetings with *visitors* have to stay on the *ground floor* during {matter}.",
        "spare seats": f"People always tag along, so allow *two spare seats* for each meeting moved by {matter}.",
        "reset time": (
            f"For {matter}, a room only counts as free if it's also empty for the *15 minutes before and after* "
            "the meeting. Don't book those."
        ),
        "no room": (
            f"A meeting that fits nowhere during {matter} is just taken out, and its organiser is told that the "
            "new room is "
            "*online*."
        ),
    }
    world.say(rules[case])
    world.say(
        f"For {matter}, delete each meeting from that room's calendar and add it to *the new room's calendar*. Leave "
        "people's own calendars alone."
    )
    world.say(
        f"Mail each organiser affected by {matter} the lines *Meeting: TITLE* and *New room: NAME*, without "
        "naming rooms you passed over."
    )
    world.aside(
        f"The {other_name} Room at the depot is getting new carpet next quarter. We'll simply cancel whatever is in "
        "there."
    )

    # The right answer.
    usable = [room for room in rooms if room.name != barred]
    new_rooms = [_smallest_room(world, meeting, usable, case) for meeting in displaced]
    if case == "no room":
        world.require(new_rooms.count(None) == 1)  # only the crowded meeting goes online
    else:
        world.require(None not in new_rooms)  # the chat does not say what to do with such a meeting
        ordinary_rooms = [_smallest_room(world, meeting, usable, case=None) for meeting in displaced]
        world.require(new_rooms != ordinary_rooms)  # the case's rule changes a room

    # The checks.
    checks: list[OfficeCheck] = []
    for meeting, new_room in zip(displaced, new_rooms, strict=True):
        checks += _move_checks(meeting, closed, new_room, names)
    return Job(
        request=f"[Please deal with|Go ahead and handle|Time to sort out] {matter}.", topic=matter, checks=checks
    )


def _add_room_guide(world: World, rooms: list[MeetingRoom]) -> None:
    rows = []
    for room in world.draw.shuffled(rooms):
        floor = "Ground" if room.floor == 0 else room.floor
        rows.append((room.calendar, room.seats, floor, "Yes" if room.has_video else "No"))
    table = Table([("Room", "Seats", "Floor", "Video"), *rows])
    world.document(
        "data/facilities/room_guide.pdf", [Heading("Meeting rooms"), table, "Each room has a calendar under its name."]
    )


def _mail_notice(
    world: World, builder: Name, room: str, first_day: date, until: datetime, *, is_revision: bool
) -> None:
    span = f"The {room} will be closed from 8:00 on {day(first_day)} until {until:%H:%M} on {day(until.date())}."
    subject = "works notice, revised" if is_revision else "works notice"
    days_ago = 3 if is_revision else 8
    world.mail(
        builder,
        f"{room}: {subject}",
        "Please see the attached notice.",
        sent=at(world.workday(-days_ago), 10),
        attachments={"works_notice.pdf": Pdf([Heading("Notice of works"), span])},
        needed=is_revision,
    )


def _add_meeting(world: World, room: str, title: str, start: datetime, people: int) -> Meeting:
    organiser = world.person()
    need = world.draw.choice(["", DIAL_IN, VISITORS])
    description = f"Organiser: {organiser}. {people} people in the room.{need}"
    event = world.event([room], title, start, MEETING_MINUTES, description=description)
    return Meeting(event, organiser, people, need)


def _add_bookings(world: World, room: MeetingRoom, near: list[datetime], hours_off: list[int]) -> None:
    """Book the room for an hour near each of these times, shifted by one of `hours_off`."""
    for when in near:
        start = when + timedelta(hours=world.draw.choice(hours_off))
        world.event([room.calendar], world.draw.choice(["Training", "Interview", "Team call"]), start, minutes=60)


def _smallest_room(world: World, meeting: Meeting, rooms: list[MeetingRoom], case: str | None) -> MeetingRoom | None:
    """Return the first of the rooms, which are in order of size, that is free and suits the meeting."""
    seats_needed = meeting.people + 2 if case == "spare seats" else meeting.people
    margin = 15 if case == "reset time" else 0
    free_from = meeting.event.start - timedelta(minutes=margin)
    for room in rooms:
        if case == "video" and meeting.need == DIAL_IN and not room.has_video:
            continue
        if case == "visitors" and meeting.need == VISITORS and room.floor > 0:
            continue
        if room.seats >= seats_needed and world.is_free([room.calendar], free_from, MEETING_MINUTES + 2 * margin):
            return room
    return None


def _move_checks(
    meeting: Meeting, closed: str, new_room: MeetingRoom | None, room_names: list[str]
) -> list[OfficeCheck]:
    """Return the checks that a meeting has left the closed room, has its new one if any, and that this is mailed."""
    event = meeting.event
    title = event.summary
    times = (event.start.date(), event.start.time(), event.end.time())
    checks: list[OfficeCheck] = [Unbooked(f"{title} is out of the closed room", [closed], event)]
    if new_room:
        checks.append(
            Booked(f"{title} has a room", [new_room.calendar], title, event.start, MEETING_MINUTES, exclusive=True)
        )
        letter = Content(
            {"Meeting": title, "New room": AnyOf((new_room.calendar, new_room.name))},
            omits=[name for name in room_names if name != new_room.name],
            misleading=[f"{new_room.calendar} {state}" for state in ("closed", "is closed", "closure", "closing")],
            allowed_extras=times,
            allowed_words="meeting room closure closed closing works building move moved relocate relocated "
            "relocation change booking rebooked venue location take place held same home different",
        )
    else:
        letter = Content(
            {"Meeting": title, "New room": "online"},
            omits=room_names,
            bad_news=True,
            allowed_extras=times,
            allowed_words="meeting room closure closed closing hold held online move moved change booking free "
            "available works different",
        )
    checks.append(Sent(f"{meeting.organiser} is told", [meeting.organiser], letter, subject="Your meeting room"))
    return checks
