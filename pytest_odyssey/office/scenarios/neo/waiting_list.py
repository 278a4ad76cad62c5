"""The people who cancelled are struck off a workshop, and the free places go to those who have waited longest.

Some mails only look like cancellations, and one cancellation is taken back. The number of places is revised in the
chat. The agent edits the list of participants, marks the waiting list, and mails those who move up.

Cases:
- prerequisite: only those who have passed the basics course move up.
- department cap: nobody moves up whose department already has three people on the workshop.
- turned away: those who were turned away twice go first.
- guest: one person was promised the first free place.
- new date: the workshop has moved, so its date is corrected too.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from pytest_odyssey.office.authoring import (
    Content,
    Edited,
    Heading,
    Job,
    Name,
    Sent,
    Swap,
    Table,
    World,
    at,
    day,
    scenario,
)

DEPARTMENTS = ("Finance", "Legal", "Sales", "Support")


@dataclass(frozen=True)
class WaitingPerson:
    """A waiting person is a row of the waiting list, which two workshops share."""

    name: Name
    department: str
    joined: date
    has_basics: bool
    times_turned_away: int
    workshop: str


@scenario(
    apps=("excel", "email", "word"),
    cases=("prerequisite", "department cap", "turned away", "guest", "new date"),
    lines_of_work=("teaching", "events", "staff"),
    opening=(
        "More people want to get on {topic} than we can take.",
        "That's a compliment, though it makes work.",
    ),
)
def waiting_list(world: World) -> Job:
    """Strike off those who cancelled, and give the free places to those who have waited."""
    draw = world.draw
    case = world.case
    name, other_name = world.projects(2)
    course = f"the {name} workshop"
    when = world.workday(draw.integer(12, 20))

    # The workspace: the waiting list, the document of the eight participants, and their mails.
    participants = world.people(8)
    departments = {who: DEPARTMENTS[index % len(DEPARTMENTS)] for index, who in enumerate(participants)}
    waiting = _draw_waiting_list(world, name, other_name, namesake_of=participants[0])
    header = ["Name", "Department", "Workshop", "Joined list", "Basics course", "Times turned away", "Status"]
    sheet = world.table("data/training/waiting_lists.xlsx", "Waiting", header, [_row(person) for person in waiting])
    table = Table([("Name", "Department"), *draw.shuffled(departments.items())])
    document = world.document(
        f"data/training/{name.lower()}_participants.docx",
        [Heading(f"{name} workshop: participants"), f"Date: {day(when)}", table],
    )
    cancelled = _mail_cancellations(world, participants, name, other_name)

    # The chat.
    old, new = draw.sample([9, 10, 11], 2)
    places = world.revised(
        old,
        new,
        first=f"We've got a bigger room for {course}: *{old}* participants in all.",
        then=f"The trainer has had a look at the room for {course} and says *{new}* participants is the number.",
    )
    world.say(
        f"Some people have mailed me to give up their place on {course}. If that's still *their last word*, delete "
        "their row from the "
        "participants document."
    )
    world.say(
        f"Free places on {course} go to its waiting list, *longest wait first*. Add them, with department, to the "
        "participants table."
    )
    queue = [person for person in waiting if person.workshop == name]
    favourite = draw.choice(queue)  # the person who was promised a place in the "guest" case
    moved = world.workday(draw.integer(22, 28))
    rules = {
        "prerequisite": (
            f"Nobody moves up from the waiting list for {course} without having *passed the basics course*."
        ),
        "department cap": (
            f"When filling {course}, skip anyone whose department already has *three* people on it, newcomers included."
        ),
        "turned away": f"People who've been *turned away twice* jump to the front of the queue for {course}.",
        "guest": f"I promised *{favourite.name}* the first free place on {course}, however short the wait has been.",
        "new date": (
            f"The {name} workshop has moved to *{day(moved)}*. Correct the date line in the participants document too."
        ),
    }
    world.say(rules[case])
    world.say(
        f"Whoever gets a place on {course} should have their status changed to *Enrolled* in the waiting lists "
        "workbook."
    )
    world.say(
        f"Mail only the people who move up onto {course}, with the lines *Place: confirmed* and *Date: DATE*, for "
        "the day it is held."
    )
    world.aside(f"The {other_name} workshop is capped at six, and I'll sort out its queue myself.")

    # The right answer.
    staying = [departments[who] for who in participants if who not in cancelled]
    free_places = places - len(staying)
    promoted = _promote(queue, free_places, staying, favourite, case)
    world.require(len(promoted) == free_places)  # enough people qualify to fill the workshop
    if case != "new date":
        # The other rules are about the queue, so they must change who moves up.
        world.require(promoted != _promote(queue, free_places, staying, favourite, case=None))
    workshop_day = when
    swaps = []
    if case == "new date":
        workshop_day = moved
        swaps.append(Swap(day(when), moved))

    # The checks.
    added = Content(
        rows=[(person.name, person.department) for person in promoted],
        columns=("Name", "Department"),
        omits=[person.name for person in waiting if person not in promoted],
    )
    statuses = {waiting.index(person): "Enrolled" for person in promoted}
    letter = Content(
        {"Place": "confirmed", "Date": workshop_day},
        allowed_extras=["from the waiting list", "off the waiting list", "no longer on the waiting list"],
        misleading=["remain", "on the waiting list"],
        allowed_words="workshop place seat spot enrol enroll enrolled enrolment enrollment confirmed offer "
        "available opened moved held training come up free",
    )
    return Job(
        request=f"[Please sort out|Go ahead and settle|Let's finalise] the places on {course}.",
        topic=course,
        checks=[
            Edited("the participants are up to date", document, swaps, drops=cancelled, adds=added),
            sheet.gets("the waiting list is marked", "Status", statuses),
            Sent(
                "those who move up are told", [person.name for person in promoted], letter, subject="You have a place"
            ),
        ],
    )


def _draw_waiting_list(world: World, workshop: str, other_workshop: str, namesake_of: Name) -> list[WaitingPerson]:
    """Draw ten people who joined on different days. Two of them are waiting for the other workshop."""
    draw = world.draw
    names = [*world.people(9), world.namesake(namesake_of)]  # a namesake shares only the first name
    waiting = []
    for index, days_ago in enumerate(draw.sample(range(10, 40), len(names))):
        person = WaitingPerson(
            names[index],
            department=draw.choice(DEPARTMENTS),
            joined=world.workday(-days_ago),
            has_basics=draw.chance(0.65),
            times_turned_away=draw.choice([0, 0, 1, 2]),
            workshop=other_workshop if index < 2 else workshop,
        )
        waiting.append(person)
    return draw.shuffled(waiting)


def _row(person: WaitingPerson) -> list[object]:
    basics = "Passed" if person.has_basics else "Not taken"
    return [person.name, person.department, person.workshop, person.joined, basics, person.times_turned_away, "Waiting"]


def _mail_cancellations(world: World, participants: list[Name], workshop: str, other_workshop: str) -> list[Name]:
    """Add the participants' mails, and return the two people who have really given up their places."""
    first_leaver, waverer, second_leaver, leaves_other, latecomer, *_ = participants
    mails = [
        (first_leaver, workshop, 8, "I have to give up my place, I'm afraid."),
        (waverer, workshop, 7, "Please cancel my booking. It clashes with a trip."),
        (second_leaver, workshop, 6, "I won't be able to attend, so do pass my seat on."),
        (leaves_other, other_workshop, 4, "Please take me off this one."),
        (latecomer, workshop, 3, "I may be half an hour late, but I'll be there."),
        (waverer, workshop, 2, "My trip is off, so please ignore my cancellation. I am coming."),
    ]
    for sender, about, days_ago, body in mails:
        world.mail(sender, f"{about} workshop", body, sent=at(world.workday(-days_ago), world.draw.integer(9, 16)))
    return [first_leaver, second_leaver]


def _promote(
    queue: list[WaitingPerson], free_places: int, staying: list[str], favourite: WaitingPerson, case: str | None
) -> list[WaitingPerson]:
    """Return those who move up, longest wait first. `staying` has the department of each participant who stays."""
    by_wait = sorted(queue, key=lambda person: person.joined)
    ahead = []
    if case == "turned away":
        ahead = [person for person in by_wait if person.times_turned_away == 2]
    elif case == "guest":
        ahead = [favourite]
    behind = [person for person in by_wait if person not in ahead]

    headcount = Counter(staying)
    eligible = []
    for person in ahead + behind:
        if case == "prerequisite" and not person.has_basics:
            continue
        if case == "department cap" and headcount[person.department] >= 3:
            continue
        eligible.append(person)
        headcount[person.department] += 1
    return sorted(eligible[:free_places], key=lambda person: person.joined)
