"""The user wants a client's fees worked out, project by project, from one week of the calendar.

Each entry is rounded up to whole blocks, whose length is revised in the chat. Internal meetings, travel and cancelled
meetings are free. Each case changes at most one rule:

- plain: no change.
- travel: travel is billed at half the rate.
- minimum: every billable entry counts as an hour at least.
- late cancellation: a meeting that was cancelled on the day is billed in full.
- evening: work from 6 pm is billed at one and a half times the rate.

In the chat, `*stars*` mark the values that the agent needs. Of `[a|b]`, one wording is drawn. `world.revised` has the
user say one value and later another, and returns the one in force. `world.aside` is a remark about another job, there
to mislead.
"""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from pytest_odyssey.office.authoring import Job, World, at, cents, day, scenario

WORK = ("workshop", "drafting", "site review", "client call", "analysis")
CANCELLATION_NOTES = {
    "cancelled early": "Cancelled by the client a week ahead.",
    "cancelled late": "Cancelled by the client on the day.",
}


@dataclass(frozen=True)
class ProjectSession:
    """A session is one entry for a project in the user's calendar."""

    project: str
    kind: str
    """One of `WORK`, a key of `CANCELLATION_NOTES`, "internal sync" or "travel"."""
    start: datetime
    minutes: int


@scenario(
    apps=("calendar", "excel"),
    cases=("plain", "travel", "minimum", "late cancellation", "evening"),
    lines_of_work=("money", "sales", "meetings", "travel"),
    opening=(
        "I haven't worked out {topic} yet, which means I haven't been paid.",
        "That's a good reason to get them right.",
    ),
)
def billable_hours(world: World) -> Job:
    """Turn a week of calendar entries into fees, project by project."""
    draw = world.draw

    # The billing workbook and the calendar. One of the four projects is another client's.
    client, other_client = world.companies(2)
    projects = world.projects(4)
    *client_projects, other_project = projects
    monday = world.next_monday - timedelta(21)  # the billed week is the week before last
    rates = {project: draw.integer(120, 240, 20) for project in projects}
    row_order = draw.shuffled(projects)
    rows = []
    for project in row_order:
        payer = other_client if project == other_project else client
        rows.append([project, payer, rates[project], None])
    header = ["Project", "Client", "Hourly rate", "Fee"]
    sheet = world.table("data/billing.xlsx", "Projects", header, rows, title="Work not yet billed")
    sessions = _fill_calendar(world, monday, client_projects, other_project)

    # What is said in the chat.
    matter = f"the {client} fees"
    world.say(f"I'm billing {client} for what my *calendar* shows in the week of Monday *{day(monday)}*.")
    old, new = draw.shuffled([15, 30])
    block_minutes = world.revised(
        old,
        new,
        first=f"For {client}, each entry is rounded up to a whole number of *{old} minute* blocks.",
        then=f"I had the wrong contract open. {client} entries each round up to *{new} minute* blocks.",
    )
    never_charged = "*internal* meetings" if world.case == "travel" else "*internal* meetings or *travel*"
    if world.case == "late cancellation":
        world.say(
            f"{client} pays in full for a meeting they cancel *on the day*, and nothing if they gave more notice."
        )
        world.say(f"We never charge {client} for {never_charged}.")
    else:
        world.say(f"We never charge {client} for {never_charged}, nor for anything that was *cancelled*.")
    rules = {
        "travel": f"Travel for {client} is rounded like other work, but billed at *half* the rate.",
        "minimum": f"However short a billable entry is, {client} pays for at least *one hour*.",
        "evening": f"Work for {client} that starts at *6 pm* or later is billed at *1.5* times the rate.",
    }
    if world.case in rules:
        world.say(rules[world.case])
    world.say(f"One fee per {client} project goes in the *billing workbook*. Leave other clients' rows empty.")
    world.aside(f"{other_client} is billed by the minute, travel and all, and only at the end of the quarter.")

    # The right answer, by row of the workbook.
    billed_minutes = dict.fromkeys(client_projects, 0.0)
    for session in sessions:
        minutes = math.ceil(session.minutes / block_minutes) * block_minutes
        if world.case == "minimum":
            minutes = max(minutes, 60)
        billed_minutes[session.project] += minutes * _rate_factor(session, world.case)
    fees = {}
    for project in client_projects:
        fees[row_order.index(project)] = cents(billed_minutes[project] * rates[project] / 60)

    return Job(
        request=f"[Please work out|Could you fill in] {matter}[| so I can invoice].",
        topic=matter,
        checks=[sheet.gets("each project has its fee", "Fee", fees)],
    )


def _fill_calendar(world: World, monday: date, projects: list[str], other_project: str) -> list[ProjectSession]:
    """Fill the user's calendar, and return the sessions that are for the client and in the billed week."""
    draw = world.draw
    kinds = [*WORK, *draw.sample(WORK, 3), "internal sync", "travel", "travel", *CANCELLATION_NOTES]
    slots = []
    for weekday in range(5):
        slots += [at(monday + timedelta(weekday), hour) for hour in (9, 12, 15)]
    starts = draw.sample(slots, len(kinds))
    sessions = []
    for index, kind in enumerate(kinds):
        project = projects[index % len(projects)]
        sessions.append(ProjectSession(project, kind, starts[index], draw.integer(25, 140, 5)))

    # Two sessions are in the evening, and one of them is far shorter than the hour of the "minimum" case.
    sessions.append(ProjectSession(projects[0], "client call", at(monday + timedelta(1), 18), draw.choice([10, 15])))
    sessions.append(ProjectSession(projects[1], "drafting", at(monday + timedelta(3), 19), draw.integer(40, 100, 5)))

    # These are for the other client, the Friday before and the Monday after.
    distractors = [
        ProjectSession(other_project, "workshop", at(monday + timedelta(2), 8), 50),
        ProjectSession(projects[0], "analysis", at(monday - timedelta(3), 10), 90),
        ProjectSession(projects[0], "analysis", at(monday + timedelta(7), 10), 90),
    ]
    for session in sessions + distractors:
        # A cancelled session looks like any workshop until its note is read.
        note = CANCELLATION_NOTES.get(session.kind, "")
        activity = "workshop" if note else session.kind
        world.event([world.user], f"{session.project} {activity}", session.start, session.minutes, description=note)
    return sessions


def _rate_factor(session: ProjectSession, case: str) -> float:
    """Return the multiple of the hourly rate at which the session is billed."""
    if session.kind in ("internal sync", "cancelled early"):
        return 0
    if session.kind == "travel":
        return 0.5 if case == "travel" else 0
    if session.kind == "cancelled late":
        return 1 if case == "late cancellation" else 0
    if case == "evening" and session.start.hour >= 18:
        return 1.5
    return 1
