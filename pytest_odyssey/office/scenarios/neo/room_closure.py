from dataclasses import dataclass
from datetime import datetime, timedelta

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


@dataclass(frozen=True)
class MeetingRoom:
    name: str
    seats: int
    floor: int
    has_video: bool

    @property
    def calendar(self) -> str:
        return f"{self.name} Room"


@dataclass(frozen=True)
class Meeting:
    event: CalendarEvent
    organiser: Name
    people: int
    need: str


@scenario(apps=("calendar", "pdf", "email"), cases=("video", "visitors", "spare seats", "reset time", "no room"))
def room_closure(world: World) -> Job:
    """Move the meetings out of a room for as long as the builders' latest notice says."""
    draw, case = world.draw, world.case
    name, other_name, *names = world.projects(7)
    matter, closed, builder = f"the {name} Room closure", f"{name} Room", world.person()
    rooms = [
        MeetingRoom(each, seats, draw.integer(0, 2), draw.chance(0.5))
        for each, seats in zip(names, [6, 8, 10, 14], strict=False)
    ]
    rooms.append(MeetingRoom(names[4], 20, 0, has_video=True))
    table = [
        (each.calendar, each.seats, each.floor or "Ground", "Yes" if each.has_video else "No")
        for each in draw.shuffled([*rooms, MeetingRoom(name, 24, 0, has_video=True)])
    ]
    world.document(
        "data/facilities/room_guide.pdf",
        [
            Heading("Meeting rooms"),
            Table([("Room", "Seats", "Floor", "Video"), *table]),
            "Each room has a calendar under its name.",
        ],
    )
    days = [workdays_after(world.next_monday, 5 + n) for n in range(4)]
    for ago, until, subject in ((8, at(days[1], 17), "works notice"), (3, at(days[2], 12), "works notice, revised")):
        span = f"The {closed} will be closed from 8:00 on {day(days[0])} until {until:%H:%M} on {day(until.date())}."
        notice = {"works_notice.pdf": Pdf([Heading("Notice of works"), span])}
        world.mail(
            builder,
            f"{closed}: {subject}",
            "Please see the attached notice.",
            sent=at(world.workday(-ago), 10),
            attachments=notice,
            needed=ago == 3,
        )
    starts = [
        at(days[0], 9),
        at(days[0], 14),
        at(days[1], 10),
        at(days[1], 15),
        at(days[2], 10),
        at(days[2], 12),
        at(days[3], 11),
    ]
    crowded = draw.choice(starts[:5]) if case == "no room" else None
    if crowded:
        world.event([rooms[-1].calendar], "All hands", crowded + timedelta(minutes=30), 60)
    meetings = [
        _meeting(world, closed, title, start, 16 if start == crowded else draw.integer(4, 12))
        for title, start in zip(draw.shuffled(MEETINGS), starts, strict=True)
    ]
    for room in rooms:
        for start in draw.sample(starts[:5], 1 if room is rooms[-1] else 2):
            shift = draw.choice([-2, 3] if room is rooms[-1] else [-1, 0, 0, 1])
            world.event(
                [room.calendar],
                draw.choice(["Training", "Interview", "Team call"]),
                at(start.date(), start.hour + shift),
                60,
            )

    world.say(
        f"*{builder}* mails me the notices for {matter}. Move every meeting that falls within the *latest* one, and "
        "no others."
    )
    world.say(
        f"Meetings hit by {matter} keep their time and title, and go to the *smallest free room* in the guide that "
        "seats everyone."
    )
    old, new = draw.sample(names[:4], 2)
    barred = world.revised(
        old,
        new,
        first=f"During {matter} the builders store their kit in the *{old}* Room, so don't use it.",
        then=f"The builders will keep their kit in the *{new}* Room during {matter}. The one I named before can be "
        "used after all.",
    )
    world.say(
        {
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
        }[case]
    )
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

    usable = [each for each in rooms if each.name != barred]
    homes = [_home(world, each, usable, case) for each in meetings[:5]]
    world.require(
        homes.count(None) == 1
        if case == "no room"
        else None not in homes and homes != [_home(world, each, usable, "") for each in meetings[:5]]
    )
    checks: list[OfficeCheck] = []
    for each, home in zip(meetings, homes, strict=False):
        title = each.event.summary
        checks.append(Unbooked(f"{title} is out of the closed room", [closed], each.event))
        times = (each.event.start.date(), each.event.start.time(), each.event.end.time())
        letter = Content(
            {"Meeting": title, "New room": "online"},
            omits=names,
            bad_news=True,
            extras=times,
            words="meeting room closure closed closing hold held online move moved change booking free available works",
        )
        if home:
            checks.append(Booked(f"{title} has a room", [home.calendar], title, each.event.start, 60, exclusive=True))
            passed_over = [room for room in names if room != home.name]
            new_room = AnyOf((home.calendar, home.name))
            letter = Content(
                {"Meeting": title, "New room": new_room},
                omits=passed_over,
                extras=times,
                words="meeting room closure closed closing works building move moved relocate relocated relocation "
                "change booking rebooked venue location take place held same home",
            )
        checks.append(Sent(f"{each.organiser} is told", [each.organiser], letter, "Your meeting room"))
    return Job(
        request=f"[Please deal with|Go ahead and handle|Time to sort out] {matter}.", topic=matter, checks=checks
    )


def _meeting(world: World, room: str, title: str, start: datetime, people: int) -> Meeting:
    organiser = world.person()
    need = world.draw.choice(["", " Others will dial in.", " Some of them are visitors."])
    event = world.event(
        [room], title, start, 60, description=f"Organiser: {organiser}. {people} people in the room.{need}"
    )
    return Meeting(event, organiser, people, need)


def _home(world: World, meeting: Meeting, rooms: list[MeetingRoom], rule: str) -> MeetingRoom | None:
    margin = 15 * (rule == "reset time")
    for room in rooms:
        is_unfit = {
            "video": "dial" in meeting.need and not room.has_video,
            "visitors": "visitors" in meeting.need and room.floor > 0,
        }.get(rule, False)
        is_free = world.is_free([room.calendar], meeting.event.start - timedelta(minutes=margin), 60 + 2 * margin)
        if is_free and not is_unfit and room.seats >= meeting.people + 2 * (rule == "spare seats"):
            return room
    return None
