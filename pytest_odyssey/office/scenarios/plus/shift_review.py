"""One of three weekly reviews with the same title is changed, in the calendars of all three people who have it.

The user replaces the change that they first asked for with another of the same kind.

Cases:
- later that day: the review starts later.
- working days on: it moves to a later day.
- longer: it ends later.
- another room: it moves to another room.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `atomic` is the whole job in one request,
for a run without the chat.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pytest_odyssey.office.authoring import Booked, CalendarEvent, Job, World, at, day, scenario, workdays_after


@dataclass(frozen=True)
class ReviewChange:
    """A change is what the user asks for, in words, with the start, length and room that result."""

    wording: str
    start: datetime
    minutes: int
    room: str


@scenario(
    apps=("calendar",),
    cases=("later that day", "working days on", "longer", "another room"),
    tasks=8,
    lines_of_work=("meetings",),
    opening=(
        "I'm going to have to meddle with {topic}.",
        "I'll take care that nothing else gets disturbed.",
    ),
    shares_people=True,
)
def shift_review(world: World) -> Job:
    """Change one of several meetings of the same name, for all who have it."""
    draw = world.draw
    client, other_client = world.companies(2)
    chair, colleague, outsider = world.people(3)
    usual_room, *other_rooms = (f"{name} Room" for name in world.projects(3))

    # The calendars: the three reviews, and one for another client.
    title = f"{client} review"
    first_day = world.workday(draw.integer(2, 4))
    people = [world.user, chair, colleague]
    events = {}
    for week, ordinal in enumerate(("first", "second", "last")):
        start = at(first_day + timedelta(weeks=week), draw.integer(9, 13), draw.choice([0, 30]))
        events[ordinal] = world.event(people, title, start, minutes=60, location=usual_room)
    world.event(
        [world.user, outsider],
        f"{other_client} review",
        at(first_day, 8),
        minutes=45,
        location=usual_room,
        needed=False,
    )
    ordinal = draw.choice(list(events))
    event = events[ordinal]

    # The chat.
    old_size, new_size = draw.sample([1, 2, 3], 2)
    old = _change(world.case, event, old_size, other_rooms[0])
    new = _change(world.case, event, new_size, other_rooms[1])
    world.say(f"Of the three {client} reviews that are coming up, it's only the *{ordinal}* that has to change.")
    change = world.revised(
        old,
        new,
        first=f"The {client} review that we're changing should *{old.wording}*.",
        then=f"Don't do what I said for that {client} review. Compared with the calendar, it should *{new.wording}*.",
    )
    world.say(f"*{chair}* and *{colleague}* have the {client} reviews in their calendars too, so keep theirs in step.")
    world.say(f"Whatever I don't mention about the {client} review *stays as it is*, and no mails, please.")
    world.aside(f"{outsider} wants the {other_client} review an hour later, but I haven't agreed to that.")

    # The check.
    changed = Booked("the review is changed", people, title, change.start, change.minutes, change.room, replaces=event)
    return Job(
        request=f"[Please make|Make] that change to the {client} review.",
        topic=f"the {client} review",
        checks=[changed],
        atomic=f"The {title} on {day(event.start)} should {change.wording}. Change it in my calendar, {chair}'s and "
        f"{colleague}'s, and leave all else as it is.",
    )


def _change(case: str, event: CalendarEvent, size: int, other_room: str) -> ReviewChange:
    """Return the case's change to the hour-long event. `size`, from 1 to 3, scales a delay or an extension."""
    if case == "later that day":
        delay = 30 + 30 * size
        return ReviewChange(f"start {delay} minutes later", event.start + timedelta(minutes=delay), 60, event.location)
    if case == "working days on":
        days = size + 1
        start = at(workdays_after(event.start.date(), days), event.start.hour, event.start.minute)
        return ReviewChange(f"be {days} working days later", start, 60, event.location)
    if case == "longer":
        extra = 15 * size
        return ReviewChange(f"run {extra} minutes longer", event.start, 60 + extra, event.location)
    return ReviewChange(f"be in the {other_room}", event.start, 60, other_room)
