"""In this workflow, the least urgent problem of the busiest person is handed to the idlest.

`@workflow` makes a task for each combination of the values listed in it. Its first argument is the skill tested, and
`longest` is the most steps that the scripted solution takes. Level 2 is given the goals of the `atoms`, which are the
job's parts. Level 3 gets the `ticket` instead, and must look up the protocol: an article of rules, whose `terms` are
drawn for each task. `missed_by` adds a mistake that must fail.
"""

from pytest_odyssey.work.workflows import Condition, Workflow, World, edit_record, search_list, workflow
from pytest_odyssey.work.workflows.families.set_up import SIZES, at_priority, by_size, report_on, some_complaints
from pytest_odyssey.work.workflows.protocols import shipped


@workflow("planning", longest=17, size=SIZES)
def workload_balancing(world: World, size: str) -> Workflow:
    protocol = shipped(world, "workload-balancing")
    tag = world.hashtag()
    draw = world.draw
    team_size = by_size(size, small=2, medium=5, large=8) + draw.integer(0, 1)
    busiest, idlest, *others = world.colleagues(team_size)
    most = draw.integer(4, 5)
    fewest = draw.integer(1, 2)
    least_urgent = draw.integer(3, 5)

    # Each problem is planned as its assignee and its priority. Two of the busiest person's are tied as the least
    # urgent, so that the protocol's tie-break decides.
    planned = [(busiest, least_urgent), (busiest, least_urgent)]
    planned += [(busiest, draw.integer(1, least_urgent - 1)) for _ in range(most - 2)]
    loads = [(idlest, fewest)] + [(person, draw.integer(fewest + 1, most - 1)) for person in others]
    for person, count in loads:
        planned += [(person, draw.integer(1, 5)) for _ in range(count)]

    tied = []
    planned = draw.shuffled(planned)
    for (person, priority), complaint in zip(planned, some_complaints(world, len(planned)), strict=True):
        problem = world.invent(
            "problem",
            category=complaint.category,
            statement=f"{complaint.headline} {tag}",
            state="Assess",
            assigned_to=person["id"],
            **at_priority(world, priority),
        )
        if person == busiest and priority == least_urgent:
            tied.append(problem)
    if protocol.terms["moves"] == "highest":  # they were created in the order of their numbers
        tied.reverse()
    right_problem, wrong_problem = tied

    has_tag = Condition("statement", "contains", tag)
    open_report = report_on(world, "Problems by assignee", "problem", has_tag, group_by="assigned_to")
    search = search_list("problem", "assigned_to", busiest["name"])
    hand_over = edit_record("problem", right_problem, assigned_to=idlest["name"])
    mistake = edit_record("problem", wrong_problem, assigned_to=idlest["name"])
    return Workflow(
        title="Balance the problem workload",
        atoms=[
            open_report.saying(f"{open_report.goal} {protocol.says('who')}"),
            search.saying(f'Find the problems of the busiest person whose statement contains "{tag}".'),
            hand_over.missed_by(mistake).saying(protocol.says("which", "move")),
        ],
        ticket=f"The problems tagged {tag} are shared out unevenly.",
        protocol=protocol,
    )
