"""The user wants a timed agenda for a steering meeting, which has more proposals than it has time for.

Proposals are taken by votes, and one that does not fit in the time left is skipped. The length of the meeting is
revised in the chat. Each case adds at most one rule:

- skip and go on: no further rule.
- slot limit: no item gets more than 25 minutes.
- absent owner: one presenter, who shares a first name with another, cannot come.
- fixed opener: a proposal with few votes opens the meeting.
- changeover: five minutes are left between items.

In the chat, `*stars*` mark the values that the agent needs. Of `[a|b]`, one wording is drawn. `world.revised` has the
user say one value and later another, and returns the one in force. `world.aside` is a remark about another job, there
to mislead. `world.require` draws the task again unless its condition holds.
"""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Heading,
    Job,
    Name,
    Table,
    World,
    Written,
    at,
    clock,
    scenario,
)

AGENDA = "data/agenda.docx"
TITLES = (
    "Hiring freeze",
    "Warehouse lease",
    "Pricing review",
    "Data breach drill",
    "Brand refresh",
    "Pension provider",
    "Fleet renewal",
    "Export licence",
    "Canteen tender",
)


@dataclass(frozen=True)
class AgendaItem:
    """An item is a proposal for the agenda. Its owner presents it, and asks for some minutes of the meeting."""

    title: str
    owner: Name
    minutes: int
    votes: int


@scenario(
    apps=("word",),
    cases=("skip and go on", "slot limit", "absent owner", "fixed opener", "changeover"),
    lines_of_work=("meetings", "events"),
    opening=(
        "I've been landed with {topic}, and everybody thinks their own proposal is the urgent one.",
        "Then a rule will save you some arguments.",
    ),
)
def agenda_fit(world: World) -> Job:
    """Fill a meeting with the best-supported proposals that fit, and time them."""
    draw = world.draw

    # The files and people: eight proposals, most votes first. The third and the fourth have equal votes.
    project, other_project = world.projects(2)
    owners = world.people(7)
    owners.append(world.namesake(owners[1]))
    votes = sorted(draw.sample(range(3, 30), 8), reverse=True)
    votes[3] = votes[2]
    titles = draw.sample(TITLES, 8)
    items = [AgendaItem(titles[rank], owners[rank], draw.integer(10, 40, 5), votes[rank]) for rank in range(8)]
    tie_winner, tie_loser = items[2], items[3]
    # The shorter proposal wins a tie, so only then is `items` in the order that the user asks for.
    world.require(tie_winner.minutes < tie_loser.minutes)
    rows = [[item.title, item.owner, item.minutes, item.votes] for item in draw.shuffled(items)]
    table = Table([["Proposal", "Presenter", "Minutes asked", "Votes"], *rows])
    world.document("data/agenda_proposals.docx", [Heading(f"{project} steering meeting: proposals"), table])

    # What is said in the chat.
    matter = f"the {project} agenda"
    start = at(world.workday(4), draw.choice([9, 10, 14]), draw.choice([0, 30]))
    old, new = draw.sample([90, 105, 120], 2)
    world.say(f"The first item on {matter} starts at *{clock(start)}* sharp.")
    length = world.revised(
        old,
        new,
        first=f"We have *{old} minutes* in all for the {project} steering meeting, and not one more.",
        then=f"The room booking changed: the {project} steering meeting now gets *{new} minutes* in all.",
    )
    world.say(f"Order {matter} by *votes*, most first. On equal votes the *shorter* proposal goes first.")
    world.say(f"If a proposal won't fit in the time left on {matter}, *skip it* and keep trying the ones after it.")
    world.say(
        f"Write {matter} to *{AGENDA}*: a line per item, with just its title and start time. Don't mention what was "
        "left off."
    )
    world.aside(f"For the {other_project} review we go round the table alphabetically, 15 minutes each.")

    # The case's own rule, which changes the queue of proposals or the gap between them.
    queue = list(items)
    gap = 0
    if world.case == "slot limit":
        world.say(f"Nothing on {matter} gets more than *25 minutes*. Once they're in order, trim longer ones to that.")
        queue = [replace(item, minutes=min(item.minutes, 25)) for item in items]
        # The limit must trim one of the first two items, so that it moves the start of later ones.
        world.require(queue[:2] != items[:2])
    elif world.case == "absent owner":
        world.say(f"*{owners[1]}* can't make the {project} steering meeting, so that proposal is off.")
        del queue[1]
    elif world.case == "fixed opener":
        opener = queue.pop(6)  # the one with the second fewest votes
        world.say(f"The chair wants *{opener.title}* to open {matter}, however few votes it got.")
        queue.insert(0, opener)
    elif world.case == "changeover":
        world.say(f"Leave *5 minutes* between items on {matter}, though not after the last. No need to list the gaps.")
        gap = 5

    # The right answer.
    starts = _start_times(queue, start, length, gap)
    # An agent that stops at the first proposal that does not fit must get a different agenda.
    world.require(list(starts) != [item.title for item in queue[: len(starts)]])
    # The rule for equal votes must show on the agenda.
    world.require(tie_winner.title in starts)

    # The checks.
    content = Content(
        rows=list(starts.items()),
        columns=("Title", "Start"),
        omits=[title for title in titles if title not in starts],
        ordered=True,
        allowed_extras=[start.time()],
        misleading=["skipped", "leave off", "didn't fit"],
        allowed_words="agenda steering meeting running order start begin take taken discuss cover proposal "
        "topic slot schedule",
    )
    return Job(
        request=f"[Could you draw up|Please put together] {matter} from the proposals.",
        topic=matter,
        checks=[Written("the agenda has the right items at the right times", AGENDA, content)],
    )


def _start_times(queue: list[AgendaItem], start: datetime, length: int, gap: int) -> dict[str, time]:
    """Return when each item starts, by title, skipping those that do not fit in `length` minutes."""
    starts = {}
    minutes_used = 0
    for item in queue:
        if minutes_used + item.minutes <= length:
            starts[item.title] = (start + timedelta(minutes=minutes_used)).time()
            minutes_used += item.minutes + gap
    return starts
