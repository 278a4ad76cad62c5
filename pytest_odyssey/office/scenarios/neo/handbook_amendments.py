"""The user wants the staff handbook edited to carry the motions that the staff council passed, and nothing else.

Each motion changes the number of days in one clause. One clause is frozen whatever the vote, and which one is revised
in the chat. Each case changes or adds a rule:

- amended twice: two clauses were voted on again, and the latest motion that passed is in force.
- two thirds: a motion needs two thirds of the votes.
- quorum: a vote with fewer than eight votes cast is void.
- clause struck: the clause about faxing is deleted too.
- new contact: grievances go to someone else, though the old name must stay in another sentence.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from dataclasses import dataclass
from datetime import date

from pytest_odyssey.office.authoring import Block, Edited, Heading, Job, Swap, Table, World, day, scenario

HANDBOOK = "data/staff_handbook.docx"
CLAUSES = (
    ("Expense claims are due within {} days of the spending.", 30),
    ("Staff give {} days of notice before leaving.", 30),
    ("Up to {} days of leave carry over to the next year.", 5),
    ("A doctor's note is needed after {} days of sickness.", 5),
    ("Staff may work abroad for {} days a year.", 20),
    ("Study leave is limited to {} days a year.", 10),
)
"""Clauses 1 to 6: the wording of each, and the number of days that it has before any amendment."""
FAX = "Signed forms must also be faxed to head office."


@dataclass(frozen=True, order=True)
class CouncilMotion:
    """A motion proposes a new number of days for a clause."""

    voted_on: date
    clause: int
    """The clause's number, from 1."""
    days: int
    ayes: int
    noes: int


@scenario(
    apps=("word",),
    cases=("amended twice", "two thirds", "quorum", "clause struck", "new contact"),
    lines_of_work=("staff", "legal", "meetings", "premises"),
    opening=(
        "Someone quoted {topic} at me today, and it's out of date.",
        "That's awkward when people rely on it.",
    ),
)
def handbook_amendments(world: World) -> Job:
    """Carry into a handbook those amendments that really passed, and touch nothing else."""
    draw = world.draw

    # The handbook, and an old edition as a distractor.
    branch, other_branch = world.cities(2)
    contact, successor = world.people(2)
    grievance_clause = f"Clause 8. Grievances go to {contact}."
    blocks: list[Block] = [Heading(f"Staff handbook, {branch} office")]
    for number, (wording, days) in enumerate(CLAUSES, 1):
        blocks.append(f"Clause {number}. {wording.format(days)}")
    blocks += [f"Clause 7. {FAX}", grievance_clause, f"This handbook was first compiled by {contact}."]
    world.document(HANDBOOK, blocks)
    world.document("data/archive/staff_handbook_2021.docx", blocks[:5], needed=False)

    # The council's votes. The "amended twice" case adds two later motions, of which only the first passes.
    motions = _draw_motions(world)
    clear_win, two_thirds, narrow_win, _tie, landslide, _thin_turnout = motions
    if world.case == "amended twice":
        motions.append(CouncilMotion(world.workday(-7), clear_win.clause, clear_win.days + 3, ayes=6, noes=2))
        motions.append(CouncilMotion(world.workday(-6), two_thirds.clause, two_thirds.days + 4, ayes=3, noes=6))
    rows = [
        [motion.voted_on, motion.clause, motion.days, motion.ayes, motion.noes] for motion in draw.shuffled(motions)
    ]
    table = Table([["Voted on", "Clause", "Proposed days", "For", "Against"], *rows])
    world.document("data/council_votes.docx", [Heading(f"Staff council, {branch}: votes on the handbook"), table])

    # What is said in the chat. Both clauses that the user calls frozen had a motion that passes under the case's rule.
    matter = f"the {branch} handbook"
    world.say(f"The changes for {matter} are the motions that passed in the *staff council's* record of votes.")
    needs = "at least *two thirds* of the votes cast" if world.case == "two thirds" else "*more for than against*"
    world.say(f"A motion on {matter} needs {needs} to pass.")
    world.say(f"Edit {matter} *in place* and keep its sentences as they are: swap values only, and add no notes.")
    old = landslide.clause
    if world.case == "quorum":
        new = two_thirds.clause
    elif world.case == "two thirds":
        new = clear_win.clause
    else:
        new = narrow_win.clause
    frozen_clause = world.revised(
        old,
        new,
        first=f"Legal has frozen *clause {old}* of {matter}, so it stays as it is however the vote went.",
        then=f"Legal quoted the wrong number for {matter}. The only frozen one is *clause {new}*.",
    )
    world.aside(
        f"The {other_branch} handbook gets a full rewrite after {day(world.workday(25))}, so clause 3 can wait there."
    )

    # The case's own rule, with any edit that it asks for.
    swaps = []
    drops = []
    if world.case == "amended twice":
        world.say(f"If one clause of {matter} came up twice, the *latest motion that passed* is the one in force.")
    elif world.case == "quorum":
        world.say(f"Any vote on {matter} with fewer than *8 votes* cast was short of a quorum and is void.")
    elif world.case == "clause struck":
        world.say(f"Delete the clause about *faxing* from {matter} too, and don't renumber the rest.")
        drops.append(FAX)
    elif world.case == "new contact":
        world.say(
            f"Grievances now go to *{successor}*. Put the full name in that clause of {matter} while you're in it."
        )
        swaps.append(Swap(contact, successor.in_full, within=grievance_clause))

    # The right answer. The motions are taken by date, so that a later one replaces an earlier one.
    new_days = {}
    for motion in sorted(motions):
        if _passes(motion, world.case) and motion.clause != frozen_clause:
            new_days[motion.clause] = motion.days
    for clause, days in new_days.items():
        wording, old_days = CLAUSES[clause - 1]
        swaps.append(Swap(str(old_days), days, within=wording.format(old_days)))

    return Job(
        request=f"[Please bring|Time to bring] {matter} up to date.",
        topic=matter,
        checks=[Edited("the handbook has the changes that passed", HANDBOOK, swaps, drops)],
    )


def _draw_motions(world: World) -> list[CouncilMotion]:
    """Return one motion for each clause. The clauses are in random order, and the votes in a fixed one."""
    draw = world.draw
    clauses = draw.shuffled(range(1, len(CLAUSES) + 1))
    dates = [world.workday(-days_ago) for days_ago in draw.sample(range(8, 18), len(CLAUSES))]
    # For and against: a clear win, exactly two thirds, a narrow win, a tie, a landslide and a thin turnout.
    votes = [(7, 1), (6, 3), (5, 4), (4, 4), (8, 1), (4, 1)]
    motions = []
    for clause, voted_on, (ayes, noes) in zip(clauses, dates, votes, strict=True):
        _, old_days = CLAUSES[clause - 1]
        motions.append(CouncilMotion(voted_on, clause, old_days + draw.integer(2, 6), ayes, noes))
    return motions


def _passes(motion: CouncilMotion, case: str) -> bool:
    if case == "quorum" and motion.ayes + motion.noes < 8:
        return False
    if case == "two thirds":
        return motion.ayes >= 2 * motion.noes
    return motion.ayes > motion.noes
