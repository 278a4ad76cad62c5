"""The user wants reminders in their calendar for some of a project's deliverables.

The user says how many working days ahead a reminder comes, and later changes that. The case says which of the
unfinished deliverables get one:

- mine: those that the user owns.
- high priority: those of high priority.
- not started: those that nobody has started.
- first two: the two that are due next.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date

from pytest_odyssey.office.authoring import Booked, Job, World, at, scenario, workdays_after

PLAN = "data/deliverables.xlsx"
DELIVERABLES = ("Wireframes", "Test plan", "Style guide", "Cost model", "Risk log", "User manual", "Demo script")


@dataclass(frozen=True)
class Deliverable:
    """A deliverable is one row of the project's plan."""

    title: str
    owner: str
    due: date
    priority: str
    status: str


@scenario(
    apps=("excel", "calendar"),
    cases=("mine", "high priority", "not started", "first two"),
    tasks=8,
    lines_of_work=("meetings",),
    opening=(
        "I almost missed a deadline last week, so I want {topic}.",
        "Almost is the right moment to start.",
    ),
)
def diary_deadlines(world: World) -> Job:
    """Put reminders for some deadlines in the user's calendar."""
    draw = world.draw

    # The plan, with another project's sheet as a distractor.
    project, other_project = world.projects(2)
    owners = [world.user, *world.people(2)]
    due_dates = [world.workday(count) for count in draw.sample(range(6, 30), len(DELIVERABLES))]
    deliverables = []
    for title, due in zip(DELIVERABLES, due_dates, strict=True):
        owner = draw.choice(owners)
        priority = draw.choice(["High", "Low"])
        status = draw.choice(["Not started", "Under way", "Done"])
        deliverables.append(Deliverable(title, owner, due, priority, status))
    rows = [(item.title, item.owner, item.due, item.priority, item.status) for item in deliverables]
    world.table(PLAN, project, ["Deliverable", "Owner", "Due", "Priority", "Status"], rows)
    other_rows = [(DELIVERABLES[0], world.user, world.workday(9))]
    world.table(PLAN, other_project, ["Deliverable", "Owner", "Due"], other_rows, needed=False)

    # The right answer.
    pending = [item for item in deliverables if item.status != "Done"]
    # Something must be done already, so that the status has to be read.
    world.require(len(pending) < len(deliverables))
    rule, picked = _pick(pending, world.case, world.user)
    # The rule must pick several deliverables, and leave several out.
    world.require(2 <= len(picked) <= 4)

    # What is said in the chat.
    hour = draw.integer(8, 11)
    old, new = draw.sample([2, 3, 4], 2)
    world.say(f"On {project}, I want reminders only for the deliverables *{rule}*.")
    world.say(
        f"A {project} reminder goes in my own calendar at *{hour} am* for *15 minutes*, titled with the deliverable."
    )
    ahead = world.revised(
        old,
        new,
        first=f"Set each {project} reminder *{old} working days* before the thing is due.",
        then=f"Make that *{new} working days* ahead for the {project} reminders. I know how I work.",
    )
    world.aside(f"Nobody needs reminding on {other_project}. Its lead rings round every Monday.")

    # The checks.
    checks = []
    for item in picked:
        start = at(workdays_after(item.due, -ahead), hour)
        checks.append(Booked(f"{item.title} has a reminder", [world.user], item.title, start, 15))
    return Job(
        request=f"[Please set up|Set up] my {project} reminders.",
        topic=f"the {project} reminders",
        checks=checks,
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"For the deliverables in the {project} sheet of {PLAN} {rule}, put a 15-minute event in my calendar "
        f"at {hour} am, {ahead} working days before each is due, titled with the deliverable.",
    )


def _pick(pending: list[Deliverable], case: str, user: str) -> tuple[str, list[Deliverable]]:
    """Return the case's rule in the user's words, and the deliverables that it picks."""
    if case == "mine":
        return "that I own and that aren't done", [item for item in pending if item.owner == user]
    if case == "high priority":
        return "of high priority that aren't done", [item for item in pending if item.priority == "High"]
    if case == "not started":
        return "that nobody has started", [item for item in pending if item.status == "Not started"]
    by_due_date = sorted(pending, key=lambda item: item.due)
    return "that are the next two due, of those not done", by_due_date[:2]
