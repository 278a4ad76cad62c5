"""A colleague's question about one office's sales is answered from last year's figures.

The user names the wrong quarter, and later corrects it. The sales rep who would come first must be left out.

Cases, by what is asked:
- best: who sold the most.
- total: how much was sold in all.
- runner-up: who came second.
- most improved: who gained the most on the quarter before.

In what the user says, *stars* mark the values that the agent needs. `world.revised` has the user say one thing and
later another, and returns the value in force. `world.require` has the task drawn again unless its condition holds.
`atomic` is the whole job in one request, for a run without the chat.
"""

from pytest_odyssey.office.authoring import Answered, Content, Job, Name, World, dollars, scenario

SALES = "data/sales_by_rep.xlsx"
QUARTERS = ("Q1", "Q2", "Q3", "Q4")


@scenario(
    apps=("excel",),
    cases=("best", "total", "runner-up", "most improved"),
    tasks=7,
    lines_of_work=("sales", "money"),
    opening=(
        "I said I'd look into {topic}, as if I knew the figures by heart.",
        "That's what the records are for.",
    ),
)
def sales_question(world: World) -> Job:
    """Answer a colleague's question from last year's sales."""
    draw = world.draw
    asker, *reps = world.people(11)
    city, other_city = world.cities(2)
    own_reps = reps[:7]

    # The workbook.
    sold = {}
    rows = []
    for rep in reps:
        sold[rep] = [draw.integer(8000, 60000, step=50) for _ in QUARTERS]
        rows.append((rep, city if rep in own_reps else other_city, *sold[rep]))
    world.table(SALES, "Last year", ["Rep", "Office", *QUARTERS], draw.shuffled(rows), title="Sales in dollars")

    def score(rep: Name, quarter: int) -> int:
        """Return the figure that the question is about, for a quarter given by its index."""
        if world.case == "most improved":
            return sold[rep][quarter] - sold[rep][quarter - 1]
        return sold[rep][quarter]

    # The chat. It is never about Q1, which has no quarter before it.
    old, new = draw.sample([1, 2, 3], 2)
    left_out = max(own_reps, key=lambda rep: score(rep, new))
    question = {
        "best": "who sold the most, and how much",
        "total": "how much was sold altogether",
        "runner-up": "who came second in sales, and with how much",
        "most improved": "who gained the most dollars on the quarter before, and how many",
    }[world.case]
    world.say(f"What {asker.first} wants to know from last year's sales is *{question}*.")
    world.say(f"{asker.first}'s sales question is only about the *{city}* office.")
    quarter = world.revised(
        old,
        new,
        first=f"The quarter that {asker.first} is asking about is *{QUARTERS[old]}*.",
        then=f"{asker.first} mixed up the quarters, and meant *{QUARTERS[new]}*.",
    )
    world.say(f"Leave *{left_out}* out of it for {asker.first}; those sales were really the agency's.")
    form = "Amount: SUM" if world.case == "total" else "Rep: NAME, Amount: SUM"
    world.say(f"When I ask for {asker.first}'s answer, just tell me here, in the form *{form}*. Name no other rep.")
    world.aside(f"The {other_city} office only ever asks about Q1, for some reason.")

    # The right answer.
    scores = {rep: score(rep, quarter) for rep in own_reps if rep != left_out}
    ranked = sorted(scores, key=lambda rep: scores[rep], reverse=True)
    best, runner_up, *_ = ranked
    world.require(len(set(scores.values())) == len(scores))  # no two reps tie
    world.require(scores[best] > 0)  # the most improved rep really gained

    # The check.
    words = f"sales office quarter second third fourth highest increase {world.case} {question}"
    extras = [QUARTERS[quarter]]
    if world.case == "most improved":
        extras.append(QUARTERS[quarter - 1])
    if world.case == "total":
        content = Content({"Amount": dollars(sum(scores.values()))}, allowed_extras=extras, allowed_words=words)
    else:
        winner = runner_up if world.case == "runner-up" else best
        other_reps = [rep for rep in ranked if rep != winner]
        content = Content(
            {"Rep": winner, "Amount": dollars(scores[winner])},
            omits=other_reps,
            allowed_extras=extras,
            allowed_words=words,
        )

    return Job(
        request=f"What's the answer to {asker.first}'s sales question?",
        topic=f"{asker.first}'s question",
        checks=[Answered("the question is answered", content)],
        atomic=f"From {SALES}, for the {city} office in {QUARTERS[quarter]} and leaving out {left_out}, "
        f"tell me {question}. Use the form '{form}', and name no other rep.",
    )
