"""The user wants the top risk in a workshop's notes added to the register, and a talk booked with its owner.

The risk with the highest impact is in the register already. The hour of the talk is revised in the chat. The case says
what makes a risk the top one:

- product: its likelihood times its impact.
- likeliest: its likelihood.
- sum: its likelihood plus its impact.
- worst new: its impact, among those that are not yet registered.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from dataclasses import dataclass

from pytest_odyssey.office.authoring import Booked, Heading, Job, World, at, clock, day, scenario

RISKS = ("Late parts", "Staff turnover", "Flooded cellar", "Currency swing", "Licence lapse")
REGISTER = "data/risk_register.xlsx"
RULES = {
    "product": "the highest likelihood times impact",
    "likeliest": "the highest likelihood",
    "sum": "the highest likelihood plus impact",
    "worst new": "the highest impact, of those not yet in the register",
}


@dataclass(frozen=True)
class ProjectRisk:
    """A risk is one line of the workshop's notes. Its likelihood and impact run from 1 to 9."""

    title: str
    owner: str
    likelihood: int
    impact: int


@scenario(
    apps=("word", "excel", "calendar"),
    cases=("product", "likeliest", "sum", "worst new"),
    tasks=8,
    lines_of_work=("meetings", "legal"),
    opening=(
        "We had a long session on {topic}, and I don't want it to end as just notes.",
        "That is where most of them end.",
    ),
)
def follow_up_risk(world: World) -> Job:
    """Take the top risk from a workshop's notes into the register, and book its owner."""
    draw = world.draw

    # The notes and the register.
    project, other_project = world.projects(2)
    owners = world.people(5)
    likelihoods = draw.sample(range(1, 10), 5)
    impacts = draw.sample(range(1, 10), 5)
    risks = [ProjectRisk(title, owners[index], likelihoods[index], impacts[index]) for index, title in enumerate(RISKS)]
    lines = [
        f"{risk.title}: likelihood {risk.likelihood}, impact {risk.impact}. {risk.owner} will watch it."
        for risk in draw.shuffled(risks)
    ]
    notes = world.document(f"data/{project.lower()}_risk_notes.docx", [Heading(f"{project}: risks raised"), *lines])
    registered = max(risks, key=lambda risk: risk.impact)
    register = world.table(REGISTER, project, ["Risk", "Owner", "Impact"], [_register_row(registered)])

    # What is said in the chat.
    rule = RULES[world.case]
    when = world.workday(draw.integer(2, 6))
    old, new = (at(when, hour) for hour in draw.sample([9, 10, 11, 14, 15], 2))
    world.say(f"From the {project} risk notes we act on just one risk, the one with *{rule}*.")
    world.say(f"The {project} risk that we act on gets *a row in the register*, owned by whoever is watching it.")
    world.say(
        f"I want *30 minutes* with that {project} risk's owner on *<{when}>*, in both calendars, titled with the risk."
    )
    start = world.revised(
        old,
        new,
        first=f"Start the talk about the {project} risk at *{clock(old)}*.",
        then=f"Change the start of the {project} risk talk to *{clock(new)}*, same day.",
    )
    world.aside(f"On {other_project} every risk goes in the register, which is why nobody reads it.")

    # The right answer.
    candidates = list(risks)
    if world.case == "worst new":
        candidates.remove(registered)
    top, runner_up = sorted(candidates, key=lambda risk: _score(risk, world.case), reverse=True)[:2]
    # A tie would leave the top risk open.
    world.require(_score(top, world.case) > _score(runner_up, world.case))
    # The top risk must be new, or there would be no row to add.
    world.require(top != registered)

    return Job(
        request=f"[Please follow up|Follow up] on the {project} risk notes.",
        topic=f"the {project} risks",
        checks=[
            register.becomes("it is registered", [_register_row(registered), _register_row(top)]),
            Booked("the talk is booked", [world.user, top.owner], top.title, start, 30),
        ],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"From {notes}, add the risk with {rule} to {REGISTER}, owned by whoever watches it. Book 30 minutes "
        f"for them and me on {day(when)} at {clock(start)}, titled with the risk.",
    )


def _register_row(risk: ProjectRisk) -> tuple[str, str, int]:
    return risk.title, risk.owner, risk.impact


def _score(risk: ProjectRisk, case: str) -> int:
    if case == "product":
        return risk.likelihood * risk.impact
    if case == "likeliest":
        return risk.likelihood
    if case == "sum":
        return risk.likelihood + risk.impact
    return risk.impact
