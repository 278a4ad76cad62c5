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


@dataclass(frozen=True)
class Wish:
    parent: Name
    pupil: Name
    earliest: datetime
    latest: datetime
    """When the meeting must be over."""


@scenario(apps=("email", "calendar", "word"), cases=("double", "interpreter", "new hours", "first pick", "no slot"))
def parents_evening(world: World) -> Job:
    """Give six families the first slot that each can make, in the order in which they wrote."""
    draw, case = world.draw, world.case
    form, other_form = world.projects(2)
    evening, when = f"the {form} parents' evening", world.workday(draw.integer(5, 9))
    interpreter, stranger = world.people(2)
    four = at(when, 16)
    wishes = []
    for number in range(6):
        opens = four + timedelta(minutes=draw.choice([0, 0, 30, 45, 60, 90]))
        wishes.append(
            Wish(world.person(), world.person(), opens, opens + timedelta(minutes=draw.choice([60, 120, 150])))
        )
        world.mail(
            wishes[-1].parent,
            f"{form} parents' evening",
            _letter(world, wishes[-1]),
            sent=at(world.workday(number - 9), draw.integer(8, 20)),
        )
    world.mail(stranger, f"{other_form} parents' evening", "Any time after five would suit us.", needed=False)
    world.event(
        [world.user], "Call with the head", four + timedelta(minutes=draw.integer(45, 105, 15)), draw.choice([15, 30])
    )
    world.event([world.user], "Department meeting", at(when, 14), 60)
    special = draw.choice(wishes[1:])
    later = replace(special, earliest=at(when, 18), latest=at(when, 19, 30))
    if case == "interpreter":
        world.event([interpreter], "Interpreting in the library", four, draw.integer(60, 105, 15))
    if case == "new hours":
        body = "My shift has moved. Forget the times I gave: I can now come from 6:00 pm and must leave by 7:30 pm."
        world.mail(special.parent, f"{form} parents' evening: new times", body, sent=at(world.workday(-1), 12))

    old, new = (four + timedelta(minutes=each) for each in draw.sample([0, 15, 30], 2))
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
    world.say(
        {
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
        }[case]
    )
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

    def placed(rule: str) -> dict[Name, tuple[datetime, int]]:
        rest = [each for each in wishes if each is not special]
        slots: dict[Name, tuple[datetime, int]] = {}
        for each in {"first pick": [special, *rest], "new hours": [*rest, later]}.get(rule, wishes):
            minutes = 30 if rule == "double" and each is special else 15
            people = [world.user, interpreter] if rule == "interpreter" and each is special else [world.user]
            taken = [start + timedelta(minutes=n) for start, length in slots.values() for n in range(0, length, 15)]
            if start := _first_slot(world, people, replace(each, earliest=max(begins, each.earliest)), minutes, taken):
                slots[each.pupil] = (start, minutes)
        return slots

    slots = placed(case)
    world.require(len(slots) == 5 if case == "no slot" else len(slots) == 6 and slots != placed(""))
    checks: list[OfficeCheck] = []
    for each in wishes:
        reply = Content(
            {"Time": "by phone"},
            bad_news=True,
            extras=[each.pupil],
            words="parents evening slot fit times phone call meeting appointment free available contact instead",
        )
        if each.pupil in slots:
            start, minutes = slots[each.pupil]
            people = [world.user, interpreter] if case == "interpreter" and each is special else [world.user]
            checks.append(Booked(f"{each.pupil} has a slot", people, each.pupil, start, minutes))
            end = start + timedelta(minutes=minutes)
            reply = Content(
                {"Time": start.time()},
                extras=[each.pupil, end.time(), Quantity(minutes, "minute")],
                words="parents evening slot meeting appointment booked scheduled reserved start from class free",
            )
        checks.append(Sent(f"{each.parent} is told", [each.parent], reply, "Parents' evening"))
    order = sorted((start, pupil) for pupil, (start, _) in slots.items())
    unplaced = [each.pupil for each in wishes if each.pupil not in slots]
    door = Content(
        rows=[(pupil, start.time()) for start, pupil in order],
        columns=("Pupil", "Time"),
        omits=unplaced,
        ordered=True,
        words="parents evening door list appointment slot start class welcome schedule pupil",
    )
    return Job(
        request=f"[Please sort out|Go ahead and book|Time to arrange] the slots for {evening}.",
        topic=evening,
        checks=[*checks, Written("the door list is made", path, door)],
    )


def _letter(world: World, wish: Wish) -> str:
    wording = world.draw.choice(
        [
            "I'd like to talk about {}. I can be there from {} and must leave by {}.",
            "Could we meet about {}? I arrive at {}, and we would have to be finished by {}.",
            "This is about {}. Any time from {} is fine, as long as it's over by {}.",
        ]
    )
    return f"{wording.format(wish.pupil, clock(wish.earliest), clock(wish.latest))}\n\n{wish.parent}"


def _first_slot(world: World, people: list[Name], wish: Wish, minutes: int, taken: list[datetime]) -> datetime | None:
    start, length = wish.earliest, timedelta(minutes=minutes)
    while start + length <= wish.latest:
        if world.is_free(people, start, minutes) and not any(start <= each < start + length for each in taken):
            return start
        start += timedelta(minutes=15)
    return None
