"""Six families each get the first slot that they can make at a parents' evening, in the order in which they wrote.

The time from which the teacher is free is revised in the chat. The agent books the meetings, mails each parent their
time, and writes a list for the door.

Cases:
- double: one meeting takes 30 minutes.
- interpreter: one meeting needs an interpreter, who must be free too.
- new hours: one family sends new times, and goes to the back of the queue.
- first pick: one family is placed before all the others.
- no slot: one family fits nowhere, and is offered a phone call.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pytest_odyssey.office.authoring import (
    Booked,
    Content,
    Job,
    Name,
    OfficeCheck,
    Quantity,
    Sent,
    World,
    Written,
    at,
    clock,
    scenario,
)

WORDINGS = (
    "I'd like to talk about {}. I can be there from {} and must leave by {}.",
    "Could we meet about {}? I arrive at {}, and we would have to be finished by {}.",
    "This is about {}. Any time from {} is fine, as long as it's over by {}.",
)


@dataclass(frozen=True)
class Wish:
    """A wish is the span of time in which a parent can come."""

    parent: Name
    pupil: Name
    earliest: datetime
    latest: datetime
    """When the meeting must be over."""


@dataclass(frozen=True)
class ParentMeeting:
    """A meeting is the slot that one family is given."""

    people: list[Name]
    """Those who have it in their calendars."""
    start: datetime
    minutes: int

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=self.minutes)


@scenario(
    apps=("email", "calendar", "word"),
    cases=("double", "interpreter", "new hours", "first pick", "no slot"),
    lines_of_work=("teaching", "events", "meetings"),
    opening=(
        "The families have started writing in about {topic}.",
        "And all wanting the same slot, I imagine.",
    ),
)
def parents_evening(world: World) -> Job:
    """Give six families the first slot that each can make, in the order in which they wrote."""
    draw = world.draw
    case = world.case
    form, other_form = world.projects(2)  # the names of two school classes
    evening = f"the {form} parents' evening"
    when = world.workday(draw.integer(5, 9))
    interpreter, stranger = world.people(2)
    four_pm = at(when, 16)

    # The workspace: the parents' mails, and the teacher's calendar. The case's rule is about the `special` family.
    wishes = [_mail_wish(world, form, four_pm, days_ago) for days_ago in (9, 8, 7, 6, 5, 4)]
    world.mail(stranger, f"{other_form} parents' evening", "Any time after five would suit us.", needed=False)
    call_start = four_pm + timedelta(minutes=draw.integer(45, 105, step=15))
    world.event([world.user], "Call with the head", call_start, minutes=draw.choice([15, 30]))
    world.event([world.user], "Department meeting", at(when, 14), minutes=60)
    special = draw.choice(wishes[1:])
    later = replace(special, earliest=at(when, 18), latest=at(when, 19, 30))  # its wish in the "new hours" case
    if case == "interpreter":
        world.event([interpreter], "Interpreting in the library", four_pm, draw.integer(60, 105, step=15))
    if case == "new hours":
        body = "My shift has moved. Forget the times I gave: I can now come from 6:00 pm and must leave by 7:30 pm."
        world.mail(special.parent, f"{form} parents' evening: new times", body, sent=at(world.workday(-1), 12))

    # The chat.
    old, new = (four_pm + timedelta(minutes=minutes) for minutes in draw.sample([0, 15, 30], 2))
    world.say(f"The {form} parents' evening is on *<{when}>*. Meetings last *15 minutes* and start on a quarter hour.")
    begins = world.revised(
        old,
        new,
        first=f"My first meeting at {evening} can start at *{clock(old)}*.",
        then=f"Bus duty has been reshuffled, so I'm available for {evening} from *{clock(new)}*.",
    )
    world.say(
        f"For {evening}, take families *in the order they first wrote*, and give each the earliest slot that fits "
        "their times and my calendar."
    )
    rules = {
        "double": (
            f"There's a lot to discuss about *{special.pupil}*, so make that meeting *30 minutes* at {evening}."
        ),
        "interpreter": (
            f"*{interpreter}* interprets for *{special.pupil}*'s family at {evening}, so must be free too and "
            "gets that meeting in their calendar as well."
        ),
        "new hours": f"A family that sends new times for {evening} goes to the *back of the queue*.",
        "first pick": f"One exception for {evening}: place *{special.pupil}*'s family *before all the others*.",
        "no slot": (
            f"If no slot at {evening} fits a family, leave them off the calendar and the list, and mail them the "
            "line *Time: by phone*."
        ),
    }
    world.say(rules[case])
    world.say(f"Meetings at {evening} go in *my calendar*, each titled with the pupil's full name.")
    world.say(
        f"Mail each parent who gets a slot at {evening} their own start, as the line *Time: START*, and nobody else's."
    )
    path = f"data/teaching/{form.lower()}_door_list.docx"
    world.say(
        f"I need a list for the door at {evening}, in *{path}*: a line per pupil with just the start time, earliest "
        "first."
    )
    world.aside(f"The {other_form} class has its evening a week later, with ten-minute slots. The office books those.")

    # The right answer.
    def place_families(case: str | None) -> dict[Name, ParentMeeting]:
        """Return the meeting of each pupil whose family gets one."""
        rest = [wish for wish in wishes if wish is not special]
        queue = wishes
        if case == "first pick":
            queue = [special, *rest]
        elif case == "new hours":
            queue = [*rest, later]
        meetings: dict[Name, ParentMeeting] = {}
        for wish in queue:
            minutes = 30 if case == "double" and wish is special else 15
            people = [world.user, interpreter] if case == "interpreter" and wish is special else [world.user]
            earliest = ParentMeeting(people, max(begins, wish.earliest), minutes)
            if meeting := _first_free(world, earliest, wish.latest, taken=list(meetings.values())):
                meetings[wish.pupil] = meeting
        return meetings

    meetings = place_families(case)
    unplaced = [wish.pupil for wish in wishes if wish.pupil not in meetings]
    if case == "no slot":
        world.require(len(unplaced) == 1)  # the rule applies, to one family
    else:
        world.require(not unplaced)  # the chat does not say what to do with such a family
        world.require(_times(meetings) != _times(place_families(case=None)))  # the case's rule changes a slot

    # The checks.
    checks: list[OfficeCheck] = []
    for wish in wishes:
        checks += _family_checks(wish, meetings.get(wish.pupil))
    in_order = sorted(meetings, key=lambda pupil: meetings[pupil].start)
    door = Content(
        rows=[(pupil, meetings[pupil].start.time()) for pupil in in_order],
        columns=("Pupil", "Time"),
        omits=unplaced,
        ordered=True,
        allowed_words="parents evening door list appointment slot start class welcome schedule pupil teacher see",
    )
    return Job(
        request=f"[Please sort out|Go ahead and book|Time to arrange] the slots for {evening}.",
        topic=evening,
        checks=[*checks, Written("the door list is made", path, door)],
    )


def _mail_wish(world: World, form: str, four_pm: datetime, days_ago: int) -> Wish:
    """Draw a family with its times, and put the parent's mail in the inbox."""
    draw = world.draw
    earliest = four_pm + timedelta(minutes=draw.choice([0, 0, 30, 45, 60, 90]))
    parent, pupil = world.people(2)
    latest = earliest + timedelta(minutes=draw.choice([60, 120, 150]))
    body = draw.choice(WORDINGS).format(pupil, clock(earliest), clock(latest))
    sent = at(world.workday(-days_ago), draw.integer(8, 20))
    world.mail(parent, f"{form} parents' evening", f"{body}\n\n{parent}", sent=sent)
    return Wish(parent, pupil, earliest, latest)


def _first_free(
    world: World, meeting: ParentMeeting, latest: datetime, taken: list[ParentMeeting]
) -> ParentMeeting | None:
    """Put the meeting off by quarter hours until it clashes with nothing. Return None if it would end too late."""
    while meeting.end <= latest:
        clashes = any(other.start < meeting.end and meeting.start < other.end for other in taken)
        if not clashes and world.is_free(meeting.people, meeting.start, meeting.minutes):
            return meeting
        meeting = replace(meeting, start=meeting.start + timedelta(minutes=15))
    return None


def _times(meetings: dict[Name, ParentMeeting]) -> dict[Name, tuple[datetime, datetime]]:
    return {pupil: (meeting.start, meeting.end) for pupil, meeting in meetings.items()}


def _family_checks(wish: Wish, meeting: ParentMeeting | None) -> list[OfficeCheck]:
    """Return the checks that a family's meeting, if it has one, is booked, and that the parent is told."""
    checks: list[OfficeCheck] = []
    if meeting:
        checks.append(
            Booked(f"{wish.pupil} has a slot", meeting.people, wish.pupil.in_full, meeting.start, meeting.minutes)
        )
        reply = Content(
            {"Time": meeting.start.time()},
            allowed_extras=[wish.pupil, meeting.end.time(), Quantity(meeting.minutes, "minute")],
            allowed_words="parents evening slot meeting appointment booked scheduled reserved start from class free "
            "teacher see",
        )
    else:
        reply = Content(
            {"Time": "by phone"},
            bad_news=True,
            allowed_extras=[wish.pupil],
            allowed_words="parents evening slot fit times phone call meeting appointment free available contact "
            "instead teacher see",
        )
    checks.append(Sent(f"{wish.parent} is told", [wish.parent], reply, subject="Parents' evening"))
    return checks
