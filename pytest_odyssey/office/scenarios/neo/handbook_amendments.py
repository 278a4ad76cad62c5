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
FAX = "Signed forms must also be faxed to head office."


@scenario(apps=("word",), cases=("amended twice", "two thirds", "quorum", "clause struck", "new contact"))
def handbook_amendments(world: World) -> Job:
    """Carry into a handbook those amendments that really passed, and touch nothing else."""
    draw = world.draw
    branch, other = world.cities(2)
    contact, successor = world.people(2)
    lines = [f"Clause {at}. {text.format(days)}" for at, (text, days) in enumerate(CLAUSES, 1)]
    duties = [f"Clause 8. Grievances go to {contact}.", f"This handbook was first compiled by {contact}."]
    blocks: list[Block] = [Heading(f"Staff handbook, {branch} office"), *lines, f"Clause 7. {FAX}", *duties]
    world.document(HANDBOOK, blocks)
    world.document("data/archive/staff_handbook_2021.docx", blocks[:5], needed=False)

    order = draw.shuffled(range(6))
    votes = [(7, 1), (6, 3), (5, 4), (4, 4), (8, 1), (4, 1)]
    dates = [world.workday(-count) for count in draw.sample(range(8, 18), 6)]
    motions = [
        (dates[at], clause, CLAUSES[clause][1] + draw.integer(2, 6), *votes[at]) for at, clause in enumerate(order)
    ]
    if world.case == "amended twice":
        motions += [(world.workday(-7), order[0], motions[0][2] + 3, 6, 2)]
        motions += [(world.workday(-6), order[1], motions[1][2] + 4, 3, 6)]
    rows = [[when, clause + 1, days, ayes, noes] for when, clause, days, ayes, noes in draw.shuffled(motions)]
    table = Table([["Voted on", "Clause", "Proposed days", "For", "Against"], *rows])
    world.document("data/council_votes.docx", [Heading(f"Staff council, {branch}: votes on the handbook"), table])

    matter = f"the {branch} handbook"
    world.say(f"The changes for {matter} are the motions that passed in the *staff council's* record of votes.")
    needs = "at least *two thirds* of the votes cast" if world.case == "two thirds" else "*more for than against*"
    world.say(f"A motion on {matter} needs {needs} to pass.")
    world.say(f"Edit {matter} *in place* and keep its sentences as they are: swap values only, and add no notes.")
    old, new = order[4], order[1 if world.case == "quorum" else 2 if world.case != "two thirds" else 0]
    held = world.revised(
        old,
        new,
        first=f"Legal has frozen *clause {old + 1}* of {matter}, so it stays as it is however the vote went.",
        then=f"Legal quoted the wrong number for {matter}. The only frozen one is *clause {new + 1}*.",
    )
    world.aside(f"The {other} handbook gets a full rewrite after {day(world.workday(25))}, so clause 3 can wait there.")
    swaps, drops = [], []
    if world.case == "amended twice":
        world.say(f"If one clause of {matter} came up twice, the *latest motion that passed* is the one in force.")
    if world.case == "quorum":
        world.say(f"Any vote on {matter} with fewer than *8 votes* cast was short of a quorum and is void.")
    if world.case == "clause struck":
        world.say(f"Delete the clause about *faxing* from {matter} too, and don't renumber the rest.")
        drops.append(FAX)
    if world.case == "new contact":
        world.say(
            f"Grievances now go to *{successor}*. Put the full name in that clause of {matter} while you're in it."
        )
        swaps.append(Swap(contact, successor, duties[0]))

    passed = {}
    for _, clause, days, ayes, noes in sorted(motions):
        carried = ayes >= 2 * noes if world.case == "two thirds" else ayes > noes
        if carried and clause != held and (world.case != "quorum" or ayes + noes >= 8):
            passed[clause] = days
    swaps += [Swap(str(CLAUSES[at][1]), days, CLAUSES[at][0].format(CLAUSES[at][1])) for at, days in passed.items()]
    return Job(
        request=f"[Please bring|Time to bring] {matter} up to date.",
        topic=matter,
        checks=[Edited("the handbook has the changes that passed", HANDBOOK, swaps, drops)],
    )
