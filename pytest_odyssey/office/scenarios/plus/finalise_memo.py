"""The user wants one line deleted from the right one of a memo's three versions, and that version saved as a PDF.

Each version has two stray lines, and the user first names one to delete and later the other. The case says which
version to use:

- approved version: the one that is marked as approved.
- latest dated: the one that was written last.
- by author: the one that a named person wrote.
- highest figure: the one that asks for the most money.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from pytest_odyssey.office.authoring import Converted, Edited, Heading, Job, World, day, money, scenario

NOTE = "Note to self: check the figures again."
REMARK = "Remark for finance: the phasing is still open."
STRAY_LINES = {"the note to self": NOTE, "the remark for finance": REMARK}
"""The lines that may have to go, by what the user calls them."""


@scenario(
    apps=("word", "pdf"),
    cases=("approved version", "latest dated", "by author", "highest figure"),
    tasks=7,
    lines_of_work=("money", "legal"),
    opening=(
        "I'd love to see the back of {topic}. It's been through so many hands.",
        "It sounds close to done.",
    ),
)
def finalise_memo(world: World) -> Job:
    """Pick the right version of a memo, take a line out, and make a PDF of it."""
    draw = world.draw

    # The three versions. A version is an index into each of these lists.
    project, other_project = world.projects(2)
    authors = world.people(3)
    budgets = draw.sample(range(12000, 48000, 500), 3)
    dates = [world.workday(-days_ago) for days_ago in draw.sample(range(6, 20), 3)]
    paths = [f"data/memos/{project.lower()}_{letter}.docx" for letter in "abc"]
    approved_version = draw.integer(0, 2)
    for version, path in enumerate(paths):
        status = "approved" if version == approved_version else "under discussion"
        byline = f"Written by {authors[version]} on {day(dates[version])}. Status: {status}."
        body = f"We ask for {money(budgets[version])} to finish the work."
        world.document(path, [Heading(f"Funding for {project}"), byline, NOTE, body, REMARK, "Thank you."])

    # The case's rule, and the version that it picks.
    unapproved_version = (approved_version - 1) % len(paths)
    rules = {
        "approved version": ("that is marked as approved", approved_version),
        "latest dated": ("that was written last", dates.index(max(dates))),
        "by author": (f"that {authors[unapproved_version]} wrote", unapproved_version),
        "highest figure": ("that asks for the most money", budgets.index(max(budgets))),
    }
    rule, version = rules[world.case]
    memo = paths[version]

    # What is said in the chat.
    target = f"data/{project.lower()}_funding.pdf"
    line_names = list(STRAY_LINES)
    old = draw.choice(line_names)
    [new] = [name for name in line_names if name != old]
    world.say(f"There are three versions of the {project} funding memo, and the one to use is the one *{rule}*.")
    line_name = world.revised(
        old,
        new,
        first=f"Delete *{old}* from the {project} memo we use, in the Word file itself.",
        then=f"I meant the other line in the {project} memo. Delete *{new}*, and leave {old} in.",
    )
    world.say(f"Once the {project} memo is clean, it's to be saved as a PDF too: *{target}*.")
    world.aside(f"The {other_project} memo went out as a Word file, and I got complaints for a week.")

    return Job(
        request=f"[Please finish off|Finish off] the {project} funding memo.",
        topic=f"the {project} memo",
        checks=[
            Edited("the line is gone", memo, drops=[STRAY_LINES[line_name]]),
            Converted("the PDF is made", target, memo),
        ],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"In data/memos, take the {project} memo {rule}. Delete {line_name} from it, and convert it to "
        f"{target}.",
    )
