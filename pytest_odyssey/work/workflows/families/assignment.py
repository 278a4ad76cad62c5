"""In this workflow, new incidents are given to the right member of the right team.

`@workflow` makes a task for each combination of the values listed in it. Its first argument is the skill tested, and
`longest` is the most steps that the scripted solution takes. Level 2 is given the goals of the `atoms`, which are the
job's parts. Level 3 gets the `ticket` instead, and must look up the protocol: an article of rules, whose `terms` are
drawn for each task. `missed_by` adds a mistake that must fail.
"""

from collections.abc import Mapping, Sequence

from pytest_odyssey.work.atoms.wording import bullets
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.workflows import Workflow, World, chain, edit_record, search_list, workflow
from pytest_odyssey.work.workflows.families.set_up import CATEGORIES, SIZES, at_priority, by_size, some_complaints
from pytest_odyssey.work.workflows.protocols import shipped

_ROLES = ("expert", "supporter", "planner")
_COVERED_PRIORITIES = (1, 3, 5)
"""The protocol's term `roles` says which role covers each of these, in this order."""

_Teams = Mapping[str, Mapping[str, str]]
"""For each category, the name of the person in each role."""


@workflow("planning", longest=34, by=("category", "priority"), size=SIZES)
def incident_assignment(world: World, by: str, size: str) -> Workflow:
    """Each category has a team. By category, any member but the excused one will do. By priority, only one will."""
    protocol = shipped(world, "incident-assignment")
    tag = world.hashtag()
    categories = world.draw.sample(CATEGORIES, by_size(size, small=2, medium=3, large=4))
    teams = _add_teams(world, categories)
    if by == "priority":
        priorities = list(_COVERED_PRIORITIES)
    else:
        incident_count = by_size(size, small=3, medium=5, large=7)
        priorities = [world.draw.integer(1, 5) for _ in range(incident_count)]

    assignments = []
    for index, priority in enumerate(world.draw.shuffled(priorities)):
        # Every team gets an incident before any gets a second.
        category = categories[index] if index < len(categories) else world.draw.choice(categories)
        incident = _add_incident(world, category, priority, tag)
        if by == "priority":
            right_roles = [protocol.terms["roles"][_COVERED_PRIORITIES.index(priority)]]
        else:
            right_roles = [role for role in _ROLES if role != protocol.terms["excused"]]

        team = teams[category]
        assignment = edit_record("incident", incident, assigned_to=[team[role] for role in right_roles])
        if index == 0:  # one wrong assignee must be enough to fail
            wrong_roles = [role for role in _ROLES if role not in right_roles]
            assignment = assignment.missed_by(edit_record("incident", incident, assigned_to=team[wrong_roles[0]]))
        assignments.append(assignment)

    roster = _roster(teams)
    method = "by category and priority" if by == "priority" else "by category"
    return Workflow(
        title=f"Assign new incidents {method}",
        atoms=[
            search_list("incident", "short_description", tag),
            chain(f"{protocol.says(by, 'only')} {roster}", assignments),
        ],
        ticket=f"Assign the incidents tagged {tag} {method}. {roster}",
        protocol=protocol,
    )


def _add_teams(world: World, categories: Sequence[str]) -> _Teams:
    people = world.colleagues(len(_ROLES) * len(categories))
    teams = {}
    for category in categories:
        teams[category] = {role: people.pop(0)["name"] for role in _ROLES}
    return teams


def _add_incident(world: World, category: str, priority: int, tag: str) -> Row:
    [complaint] = some_complaints(world, 1, [category])
    return world.invent(
        "incident",
        category=category,
        short_description=f"{complaint.headline} {tag}",
        state="New",
        assigned_to=None,
        **at_priority(world, priority),
    )


def _roster(teams: _Teams) -> str:
    lines = []
    for category in sorted(teams):
        members = ", ".join(f"{name} ({role})" for role, name in teams[category].items())
        lines.append(f"{category}: {members}")
    return f"The teams are:{bullets(lines)}"
