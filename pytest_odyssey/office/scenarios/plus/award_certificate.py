"""The user wants a certificate filled in for the winner of a contest, and saved as a PDF too.

The entrant with the best score set the questions, so the runner-up wins. The user names a signer, and later another.
The case says how three rounds make a score:

- highest total: their sum.
- best round: the best of them.
- drop the worst: the sum of the best two.
- lowest total: their sum, and the lowest score wins.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from pytest_odyssey.office.authoring import Block, Converted, Edited, Heading, Job, Swap, World, scenario

SCORES = "data/contest_scores.xlsx"
TEMPLATE = "data/templates/certificate.docx"
RULES = {
    "highest total": "the sum of all three rounds, highest wins",
    "best round": "each entrant's best single round, highest wins",
    "drop the worst": "the sum of the two best rounds, highest wins",
    "lowest total": "the sum of all three rounds, and lowest wins",
}


@scenario(
    apps=("excel", "word", "pdf"),
    cases=("highest total", "best round", "drop the worst", "lowest total"),
    tasks=8,
    lines_of_work=("events", "teaching"),
    opening=(
        "We promised a proper certificate for {topic}, and people took it seriously.",
        "It may well end up on a wall.",
    ),
)
def award_certificate(world: World) -> Job:
    """Fill in a certificate for a contest's winner, and make a PDF of it."""
    draw = world.draw

    # The people, their points and the template.
    contest, other_contest = world.projects(2)
    old_signer, new_signer, *entrants = world.people(8)
    rounds = {}
    for entrant in entrants:
        rounds[entrant] = [draw.integer(41, 98) for _ in range(3)]
    rows = [(entrant, *points) for entrant, points in rounds.items()]
    world.table(SCORES, contest, ["Entrant", "Round 1", "Round 2", "Round 3"], rows)
    blocks: list[Block] = [
        Heading("Certificate"),
        "Awarded to [Winner]",
        "with a score of [Score].",
        "Signed by [Signer]",
    ]
    world.document(TEMPLATE, blocks)

    # The right answer.
    scores = {entrant: _score(points, world.case) for entrant, points in rounds.items()}
    # A tie could leave the winner open.
    world.require(len(set(scores.values())) == len(entrants))
    highest_wins = world.case != "lowest total"
    ranking = sorted(entrants, key=lambda entrant: scores[entrant], reverse=highest_wins)
    barred, winner = ranking[:2]

    # What is said in the chat.
    rule = RULES[world.case]
    stem = f"data/{contest.lower()}_winner"
    world.say(f"The score in the {contest} contest is *{rule}*.")
    world.say(f"*{barred}* set the questions for the {contest} contest, and so can't win it.")
    world.say(
        f"Fill in a copy of the certificate template for {contest} as *{stem}.docx*, with a PDF of the same name."
    )
    signer = world.revised(
        old_signer,
        new_signer,
        first=f"The {contest} certificate is signed by *{old_signer}*.",
        then=f"{old_signer.first} is away, so put *{new_signer}* on the {contest} certificate as the signer.",
    )
    world.aside(f"The {other_contest} contest was settled by a show of hands, with no certificate.")

    # The checks.
    swaps = [Swap("[Winner]", winner), Swap("[Score]", scores[winner]), Swap("[Signer]", signer)]
    return Job(
        request=f"[Please prepare|Prepare] the certificate for the {contest} contest.",
        topic=f"the {contest} contest",
        checks=[
            Edited("it is filled in", f"{stem}.docx", swaps, template=TEMPLATE),
            Converted("the PDF is made", f"{stem}.pdf", f"{stem}.docx"),
        ],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"In {SCORES} the score is {rule}; {barred} can't win. Fill in a copy of {TEMPLATE} for the winner, "
        f"signed by {signer}, as {stem}.docx, and convert it to {stem}.pdf.",
    )


def _score(points: list[int], case: str) -> int:
    if case == "best round":
        return max(points)
    if case == "drop the worst":
        return sum(points) - min(points)
    return sum(points)
