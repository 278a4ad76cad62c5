"""The user wants one finding about a charity appeal written in a note for the trustees.

The workbook mixes the gifts to two appeals. The user first says that pledges count, and later that they do not. The
case says what the finding is:

- total: the total given.
- top donor: who gave the most, and how much.
- repeat donors: who gave more than once.
- with matching: the total once a sponsor has matched each gift, up to a cap.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from pytest_odyssey.office.authoring import Content, Job, Name, Several, World, Written, dollars, money, scenario

GIFTS = "data/donations.xlsx"
NOTE_WORDS = (
    "appeal trustees note board gifts giving given donation donor raised received result matching matched sponsor "
    "including largest biggest"
)
"""The words that the note's title and lead-in may use."""


@scenario(
    apps=("excel", "word"),
    cases=("total", "top donor", "repeat donors", "with matching"),
    tasks=8,
    lines_of_work=("money", "events"),
    opening=(
        "The trustees are asking how {topic} went.",
        "I expect they'd like it short.",
    ),
)
def donation_summary(world: World) -> Job:
    """Write down one finding about an appeal."""
    draw = world.draw

    # The gifts. Every fourth is to the other appeal, and every fifth is only pledged.
    appeal, other_appeal = world.projects(2)
    donors = world.people(6)
    gifts = []
    for index in range(18):
        given_to = other_appeal if index % 4 == 0 else appeal
        status = "Pledged" if index % 5 == 1 else "Received"
        gifts.append((draw.choice(donors), given_to, draw.integer(20, 480, 5), status))
    world.table(GIFTS, "Gifts", ["Donor", "Appeal", "Amount", "Status"], draw.shuffled(gifts), title="All gifts")

    # What is said in the chat.
    cap = draw.integer(150, 250, 50)
    findings_and_forms = {
        "total": ("the total given", "Total: AMOUNT"),
        "top donor": ("who gave the most in all, and how much", "Top donor: NAME, Given: AMOUNT"),
        "repeat donors": ("the name of everyone who gave more than once", "Repeat donors: NAMES"),
        "with matching": (
            f"the total once our sponsor has matched each gift, up to {money(cap)} a gift",
            "Total: AMOUNT",
        ),
    }
    finding, form = findings_and_forms[world.case]
    path = f"data/{draw.choice(['trustees_note', 'appeal_result', 'for_the_board'])}.docx"
    world.say(f"All that the trustees want to know about the {appeal} appeal is *{finding}*.")
    world.say(f"Write the {appeal} appeal's note as *{path}*, in the form *{form}*. Name no donor it doesn't call for.")
    pledges_count = world.revised(
        old=True,
        new=False,
        first=f"For the {appeal} appeal, *pledges count* just like money that has come in.",
        then=f"The treasurer overruled me on the {appeal} appeal: count *only what was received*.",
    )
    world.aside(f"The {other_appeal} appeal runs until winter, so it's too soon to report on that.")

    # The right answer.
    amounts_by_donor: dict[Name, list[int]] = {donor: [] for donor in donors}
    total = 0
    for donor, given_to, amount, status in gifts:
        if given_to == appeal and (pledges_count or status == "Received"):
            amounts_by_donor[donor].append(amount)
            total += amount
            if world.case == "with matching":
                total += min(amount, cap)
    given = {donor: sum(amounts) for donor, amounts in amounts_by_donor.items()}
    top_donor, runner_up = sorted(donors, key=lambda donor: given[donor], reverse=True)[:2]
    # A tie would leave the top donor open.
    world.require(given[top_donor] > given[runner_up])
    repeat_donors = [donor for donor in donors if len(amounts_by_donor[donor]) > 1]
    # Several donors must have given again, and several not.
    world.require(2 <= len(repeat_donors) <= 4)

    # The checks.
    if world.case == "top donor":
        others = [donor for donor in donors if donor != top_donor]
        content = Content(
            {"Top donor": top_donor, "Given": dollars(given[top_donor])}, omits=others, allowed_words=NOTE_WORDS
        )
    elif world.case == "repeat donors":
        others = [donor for donor in donors if donor not in repeat_donors]
        content = Content({"Repeat donors": Several(repeat_donors)}, omits=others, allowed_words=NOTE_WORDS)
    else:
        content = Content({"Total": dollars(total)}, allowed_words=NOTE_WORDS)
    return Job(
        request=f"[Please write|Write] the trustees' note on the {appeal} appeal.",
        topic=f"the {appeal} appeal",
        checks=[Written("the note is written", path, content)],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"From the received gifts to the {appeal} appeal in {GIFTS}, write {path}, giving {finding}, in the "
        f"form '{form}'. Name no donor that it doesn't call for.",
    )
