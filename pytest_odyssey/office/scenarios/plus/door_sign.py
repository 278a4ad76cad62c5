"""The user wants a door sign made from a template for one of a hall's bookings, and saved as a PDF too.

The hall has four bookings on each of two days, and the day is revised in the chat. The case says which booking the
sign is for:

- first: the first of the day.
- last: the last.
- longest: the longest.
- with guests: the one whose note mentions outside guests.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow".
"""

from dataclasses import dataclass
from datetime import date

from pytest_odyssey.office.authoring import (
    CalendarEvent,
    Converted,
    Edited,
    Heading,
    Job,
    Swap,
    World,
    at,
    day,
    scenario,
)

TEMPLATE = "data/templates/door_sign.docx"
MEETINGS = ("Sales training", "Tax briefing", "Design jam", "Choir practice", "First aid course")


@dataclass(frozen=True)
class HallBooking:
    """A booking is an event in the hall's calendar, with the facts that its note gives."""

    event: CalendarEvent
    host: str
    has_guests: bool


@scenario(
    apps=("calendar", "word", "pdf"),
    cases=("first", "last", "longest", "with guests"),
    tasks=8,
    lines_of_work=("premises", "events", "meetings"),
    opening=(
        "People keep walking into the wrong meeting, hence {topic}.",
        "A sheet of paper on the door does wonders.",
    ),
)
def door_sign(world: World) -> Job:
    """Make a door sign for one of a room's bookings."""
    draw = world.draw

    # The hall's calendar and the template.
    room, other_room = (f"{name} Hall" for name in world.projects(2))
    old, new = draw.sample([world.workday(count) for count in range(2, 8)], 2)
    bookings = {when: _fill_day(world, room, when) for when in (old, new)}
    world.document(TEMPLATE, [Heading("[Meeting]"), "Starts at [Time]", "Your host is [Host]"])

    # What is said in the chat.
    which = "the booking with outside guests" if world.case == "with guests" else f"the {world.case} booking"
    stem = f"data/{draw.choice(['sign', 'on_the_door', 'hall_notice'])}"
    when = world.revised(
        old,
        new,
        first=f"The day that {room} needs a door sign is *<{old}>*.",
        then=f"I was looking at the wrong page. {room} needs its sign on *<{new}>*.",
    )
    world.say(f"The sign for {room} is for *{which}* of that day in the hall's own calendar.")
    world.say(f"For {room}, fill in a copy of the door sign template as *{stem}.docx*, and make *{stem}.pdf* from it.")
    world.aside(f"{other_room} has a screen by the door, so it never needs paper.")

    # The right answer and its checks.
    booking = _pick(bookings[when], world.case)
    swaps = [
        Swap("[Meeting]", booking.event.summary),
        Swap("[Time]", booking.event.start.time()),
        Swap("[Host]", booking.host),
    ]
    return Job(
        request=f"[Please make|Make] the sign for {room}.",
        topic=f"the {room} sign",
        checks=[
            Edited("it is filled in", f"{stem}.docx", swaps, template=TEMPLATE),
            Converted("the PDF is made", f"{stem}.pdf", f"{stem}.docx"),
        ],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"For {which} on {day(when)} in the calendar of {room}, fill in a copy of {TEMPLATE} as {stem}.docx, "
        f"and convert it to {stem}.pdf.",
    )


def _fill_day(world: World, room: str, when: date) -> list[HallBooking]:
    """Give the room four bookings of different lengths, one with guests, and return them in time order."""
    draw = world.draw
    hours = [9, 11, 13, 15]
    hosts = world.people(4)
    lengths = draw.sample([30, 45, 60, 75, 90], 4)
    hour_with_guests = draw.choice(hours)
    titles = draw.sample(MEETINGS, 4)
    bookings = []
    for hour, host, minutes, title in zip(hours, hosts, lengths, titles, strict=True):
        has_guests = hour == hour_with_guests
        audience = "Outside guests" if has_guests else "Staff only"
        start = at(when, hour, draw.choice([0, 15]))
        event = world.event([room], title, start, minutes, description=f"Host: {host}. {audience}.")
        bookings.append(HallBooking(event, host, has_guests))
    return bookings


def _pick(bookings: list[HallBooking], case: str) -> HallBooking:
    if case == "first":
        return bookings[0]
    if case == "last":
        return bookings[-1]
    if case == "longest":
        return max(bookings, key=lambda booking: booking.event.end - booking.event.start)
    [with_guests] = [booking for booking in bookings if booking.has_guests]
    return with_guests
