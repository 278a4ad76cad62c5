"""Each owner of an action point is mailed what the latest committee meeting left them to do.

The minutes must be read to their end, where one point is reported as done. Points with no date get a default deadline,
which is revised in the chat.

Cases:
- handed over: one point changes hands before the meeting closes.
- absent owner: the point of someone who missed the meeting goes to a deputy.
- follows another: one point is due three working days after the point that it waits on.
- last date: no point may be due after an audit.
- on hold: a point that is waiting for money is not mentioned.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Block,
    Content,
    Heading,
    Job,
    Name,
    Sent,
    World,
    day,
    scenario,
    workdays_after,
)

CHORES = (
    "get two quotes for the roof",
    "redraft the volunteer rules",
    "renew the music licence",
    "price a new boiler",
    "survey the members",
    "update the fire plan",
)


@dataclass
class ActionPoint:
    """An action point is a chore that the minutes give to an owner."""

    ref: str
    chore: str
    owner: Name
    due: date | None = None
    """None where the minutes give no date, so that the default applies."""


@scenario(
    apps=("word", "email"),
    cases=("handed over", "absent owner", "follows another", "last date", "on hold"),
    lines_of_work=("meetings",),
    opening=(
        "I bet nobody remembers {topic}. They all nodded at the time.",
        "A nudge in writing tends to work.",
    ),
)
def minutes_followup(world: World) -> Job:
    """Tell each owner what a meeting left them to do, reading the minutes to their end."""
    draw = world.draw

    # The people and the six points, each named for the part that it plays.
    board, other_board = world.projects(2)
    first_owner, second_owner, third_owner, deputy = world.people(4)
    namesake = world.namesake(first_owner)  # a namesake shares only the first name
    meeting_day = world.workday(-6)
    refs = world.codes("AP", 6)
    chores = draw.shuffled(CHORES)
    early = ActionPoint(refs[0], chores[0], first_owner, due=world.workday(draw.integer(3, 6)))
    completed = ActionPoint(refs[1], chores[1], second_owner)
    undated = ActionPoint(refs[2], chores[2], third_owner)
    late = ActionPoint(refs[3], chores[3], namesake, due=world.workday(draw.integer(19, 24)))
    discussed = ActionPoint(refs[4], chores[4], first_owner)  # comes up again under "Other business"
    ordinary = ActionPoint(refs[5], chores[5], second_owner, due=world.workday(draw.integer(7, 9)))
    points = [early, completed, undated, late, discussed, ordinary]

    # The minutes, and those of the meeting before.
    lines = []
    for point in points:
        deadline = f" by {day(point.due)}" if point.due else ""
        if world.case == "follows another" and point is undated:
            deadline = f" once {early.ref} is finished"
        lines.append(f"{point.ref}: {point.owner} is to {point.chore}{deadline}.")
    closing = [
        f"Before the meeting closed, {second_owner.first} reported that {completed.ref} had just been completed."
    ]
    if world.case == "handed over":
        closing.append(
            f"It was agreed that {third_owner.first} takes {discussed.ref} over from {first_owner}, on the same terms."
        )
    elif world.case == "on hold":
        closing.append(
            f"The treasurer noted that {early.ref} has its money, but {discussed.ref} is still waiting for funds."
        )
    away = third_owner if world.case == "absent owner" else deputy
    present = ", ".join(who for who in (first_owner, second_owner, third_owner, namesake, deputy) if who != away)
    opening: list[Block] = [
        Heading(f"{board} committee, {day(meeting_day)}"),
        f"Present: {present}. Apologies: {away}.",
    ]
    world.document(f"data/minutes/{meeting_day}.docx", [*opening, *lines, Heading("Other business", 2), *closing])
    before = meeting_day - timedelta(weeks=4)
    earlier: list[Block] = [
        Heading(f"{board} committee, {day(before)}"),
        f"AP-1002: {third_owner} is to order new chairs.",
    ]
    world.document(f"data/minutes/{before}.docx", earlier, needed=False)

    # The chat.
    matter = f"the {board} action points"
    world.say(f"Only the *latest minutes* matter for {matter}, and only what was still open when that meeting ended.")
    world.say(
        f"Each owner of {matter} gets a mail listing theirs, a line each, with *reference* and *due date*. "
        "Mention no other points."
    )
    old, new = draw.sample([14, 21, 28], 2)
    default_days = world.revised(
        old,
        new,
        first=f"If one of {matter} has no date in the minutes, it's due *{old} calendar days* after the meeting.",
        then=f"New default for {matter}: undated ones are due *{new} calendar days* after the meeting.",
    )

    # The right answer. Each branch has the user state the case's rule, and then applies it.
    due = {point.ref: point.due or meeting_day + timedelta(days=default_days) for point in points}
    points.remove(completed)
    if world.case == "handed over":
        world.say(f"If one of {matter} *changed hands* in the meeting, only its new owner should hear of it.")
        discussed.owner = third_owner
    elif world.case == "absent owner":
        world.say(f"Any of {matter} given to someone who *missed the meeting* goes to *{deputy}* instead.")
        undated.owner = deputy
    elif world.case == "follows another":
        world.say(
            f"If one of {matter} waits on another, skip the default: it's due *three working days* after that one. "
            "Don't name the other."
        )
        due[undated.ref] = workdays_after(due[early.ref], 3)
    elif world.case == "last date":
        last = world.workday(16)
        world.say(f"The audit means none of {matter} may be due after *{day(last)}*. Pull later ones back to that day.")
        due = {ref: min(when, last) for ref, when in due.items()}
    else:  # "on hold"
        world.say(f"Say nothing to anyone about those of {matter} that are *waiting for money*.")
        points.remove(discussed)
    world.aside(f"The {other_board} working group gives people ten days by default, and I chase them by phone.")

    # The checks: one mail for each owner.
    points_by_owner = defaultdict(list)
    for point in points:
        points_by_owner[point.owner].append(point)
    checks = []
    for number, (owner, own_points) in enumerate(points_by_owner.items(), start=1):
        own_refs = [point.ref for point in own_points]
        own_chores = [point.chore for point in own_points]
        content = Content(
            rows=[(ref, due[ref]) for ref in own_refs],
            columns=("Reference", "Due"),
            omits=[ref for ref in refs if ref not in own_refs],
            allowed_extras=[meeting_day, *own_chores],
            allowed_words="action point open committee meeting minutes deadline complete finish assigned reminder "
            + " ".join(own_chores),
        )
        checks.append(Sent(f"owner {number} is told", [owner], content, subject=f"{board} actions"))
    return Job(request=f"[Please send out|Time to send out] {matter}.", topic=matter, checks=checks)
