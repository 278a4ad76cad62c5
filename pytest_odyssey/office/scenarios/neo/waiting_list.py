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
class Hopeful:
    name: Name
    department: str
    joined: date
    has_basics: bool
    turned_away: int
    course: str


@scenario(apps=("excel", "email", "word"), cases=("prerequisite", "department cap", "turned away", "guest", "new date"))
def waiting_list(world: World) -> Job:
    """Strike off those who cancelled, and give the free places to those who have waited."""
    draw, case = world.draw, world.case
    name, other_name = world.projects(2)
    course, when = f"the {name} workshop", world.workday(draw.integer(12, 20))
    seated = [(who, DEPARTMENTS[n % 4]) for n, who in enumerate(world.people(8))]
    names = [*world.people(9), world.namesake(seated[0][0])]
    queue = [
        Hopeful(
            who,
            draw.choice(DEPARTMENTS),
            world.workday(-ago),
            draw.chance(0.65),
            draw.choice([0, 0, 1, 2]),
            other_name if n < 2 else name,
        )
        for n, (who, ago) in enumerate(zip(names, draw.sample(range(10, 40), 10), strict=True))
    ]
    queue = draw.shuffled(queue)
    header = ["Name", "Department", "Workshop", "Joined list", "Basics course", "Times turned away", "Status"]
    rows = [
        [
            each.name,
            each.department,
            each.course,
            each.joined,
            "Passed" if each.has_basics else "Not taken",
            each.turned_away,
            "Waiting",
        ]
        for each in queue
    ]
    sheet = world.table("data/training/waiting_lists.xlsx", "Waiting", header, rows)
    roll = world.document(
        f"data/training/{name.lower()}_participants.docx",
        [
            Heading(f"{name} workshop: participants"),
            f"Date: {day(when)}",
            Table([("Name", "Department"), *draw.shuffled(seated)]),
        ],
    )
    mails = [
        (0, name, 8, "I have to give up my place, I'm afraid."),
        (1, name, 7, "Please cancel my booking. It clashes with a trip."),
        (2, name, 6, "I won't be able to attend, so do pass my seat on."),
        (3, other_name, 4, "Please take me off this one."),
        (4, name, 3, "I may be half an hour late, but I'll be there."),
        (1, name, 2, "My trip is off, so please ignore my cancellation. I am coming."),
    ]
    for number, which, ago, body in mails:
        world.mail(seated[number][0], f"{which} workshop", body, sent=at(world.workday(-ago), draw.integer(9, 16)))
    gone = [seated[0][0], seated[2][0]]
    staying = [department for who, department in seated if who not in gone]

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
    favourite = draw.choice([each for each in queue if each.course == name])
    moved = world.workday(draw.integer(22, 28))
    world.say(
        {
            "prerequisite": (
                f"Nobody moves up from the waiting list for {course} without having *passed the basics course*."
            ),
            "department cap": (
                f"When filling {course}, skip anyone whose department already has *three* people on it, newcomers "
                "included."
            ),
            "turned away": f"People who've been *turned away twice* jump to the front of the queue for {course}.",
            "guest": (
                f"I promised *{favourite.name}* the first free place on {course}, however short the wait has been."
            ),
            "new date": (
                f"The {name} workshop has moved to *{day(moved)}*. Correct the date line in the participants document "
                "too."
            ),
        }[case]
    )
    world.say(
        f"Whoever gets a place on {course} should have their status changed to *Enrolled* in the waiting lists "
        "workbook."
    )
    world.say(
        f"Mail only the people who move up onto {course}, with the lines *Place: confirmed* and *Date: DATE*, for "
        "the day it is held."
    )
    world.aside(f"The {other_name} workshop is capped at six, and I'll sort out its queue myself.")

    def promoted(rule: str) -> list[Hopeful]:
        ahead = {"turned away": [each for each in queue if each.turned_away == 2], "guest": [favourite]}.get(rule, [])
        chosen: list[Hopeful] = []
        for each in sorted(queue, key=lambda each: (each not in ahead, each.joined)):
            is_full = [*staying, *(one.department for one in chosen)].count(each.department) >= 3
            if each.course == name and not {"prerequisite": not each.has_basics, "department cap": is_full}.get(rule):
                chosen.append(each)
        return sorted(chosen[: places - len(staying)], key=lambda each: each.joined)

    lucky = promoted(case)
    world.require(len(lucky) == places - len(staying) and (case == "new date" or lucky != promoted("")))
    pairs = [(each.name, each.department) for each in lucky]
    added = Content(rows=pairs, columns=("Name", "Department"), omits=[x.name for x in queue if x not in lucky])
    swaps = [Swap(day(when), moved)] if case == "new date" else []
    held = moved if swaps else when
    letter = Content(
        {"Place": "confirmed", "Date": held},
        extras=["from the waiting list", "off the waiting list", "no longer on the waiting list"],
        words="workshop place seat spot enrol enroll enrolled enrolment enrollment confirmed offer "
        "available opened moved held training come up free",
    )
    return Job(
        request=f"[Please sort out|Go ahead and settle|Let's finalise] the places on {course}.",
        topic=course,
        checks=[
            Edited("the participants are up to date", roll, swaps, gone, added),
            sheet.gets("the waiting list is marked", "Status", {queue.index(each): "Enrolled" for each in lucky}),
            Sent("those who move up are told", [each.name for each in lucky], letter, "You have a place"),
        ],
    )
