"""In this workflow, one of two problems that say the same is closed as a duplicate of the other.

`@workflow` makes a task for each combination of the values listed in it. Its first argument is the skill tested, and
`longest` is the most steps that the scripted solution takes. Level 2 is given the goals of the `atoms`, which are the
job's parts. Level 3 gets the `ticket` instead, and must look up the protocol: an article of rules, whose `terms` are
drawn for each task.
"""

from pytest_odyssey.work.workflows import Workflow, World, chain, edit_record, mark_duplicate, search_list, workflow
from pytest_odyssey.work.workflows.families.set_up import SIZES, at_priority, by_size, some_complaints
from pytest_odyssey.work.workflows.protocols import shipped


@workflow("planning", longest=14, case=("equal", "unequal", "critical"), size=SIZES)
def duplicate_problems(world: World, case: str, size: str) -> Workflow:
    """The more urgent of the two stays open; the protocol breaks a tie. `case` is how their priorities compare."""
    protocol = shipped(world, "problem-clean-up")
    lower_number_wins_tie = protocol.terms["stays"] == "lower"
    tag = world.hashtag()
    draw = world.draw
    repeated, *others = some_complaints(world, by_size(size, small=3, medium=5, large=7))

    # These are the priorities of the pair, in the order of their numbers.
    shared_priority = draw.integer(2, 5)
    # Where they differ, the one that would win a tie is the less urgent, so that the tie-break alone gets it wrong.
    different_priorities = sorted(draw.sample(range(1, 6), 2), reverse=lower_number_wins_tie)
    priorities_by_case = {
        "equal": [shared_priority, shared_priority],
        "unequal": different_priorities,
        "critical": [1, 1],
    }
    priorities = priorities_by_case[case]

    pair = []
    for complaint in draw.shuffled([repeated, repeated, *others]):
        priority = priorities.pop(0) if complaint == repeated else draw.integer(1, 5)
        problem = world.invent(
            "problem",
            category=complaint.category,
            statement=f"{complaint.headline} {tag}",
            state="New",
            **at_priority(world, priority),
        )
        if complaint == repeated:
            pair.append(problem)

    # Sorting is stable, so at equal priority the one that is first stays open.
    if not lower_number_wins_tie:
        pair.reverse()
    original, duplicate = sorted(pair, key=lambda problem: problem["priority"])

    clean_up = []
    if case == "critical":
        clean_up.append(edit_record("problem", duplicate, description=protocol.terms["word"]))
    clean_up.append(mark_duplicate(duplicate, original))
    return Workflow(
        title="Clean up a duplicate problem",
        atoms=[
            search_list("problem", "statement", tag),
            chain(protocol.says("same", "keep", "critical", "mark"), clean_up),
        ],
        ticket=f"One of the problems tagged {tag} seems to have been entered twice.",
        protocol=protocol,
    )
