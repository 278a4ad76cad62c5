from pytest_odyssey.office.authoring import Answered, Content, Job, World, dollars, scenario

SALES = "data/sales_by_rep.xlsx"
QUARTERS = ("Q1", "Q2", "Q3", "Q4")


@scenario(apps=("excel",), cases=("best", "total", "runner-up", "most improved"), tasks=7)
def sales_question(world: World) -> Job:
    """Answer a colleague's question from last year's sales."""
    draw = world.draw
    asker, *reps = world.people(11)
    city, other = world.cities(2)
    rows = [
        (x, city if at < 7 else other, *(draw.integer(8000, 60000, 50) for _ in QUARTERS)) for at, x in enumerate(reps)
    ]
    sold = {row[0]: [int(str(each)) for each in row[2:]] for row in rows[:7]}
    world.table(SALES, "Last year", ["Rep", "Office", *QUARTERS], draw.shuffled(rows), title="Sales in dollars")
    old, new = draw.sample([1, 2, 3], 2)

    def score(rep: str, quarter: int) -> int:
        return sold[rep][quarter] - (sold[rep][quarter - 1] if world.case == "most improved" else 0)

    trainee = max(reps[:7], key=lambda rep: score(rep, new))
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
    world.say(f"Leave *{trainee}* out of it for {asker.first}; those sales were really the agency's.")
    form = "Amount: SUM" if world.case == "total" else "Rep: NAME, Amount: SUM"
    world.say(f"When I ask for {asker.first}'s answer, just tell me here, in the form *{form}*. Name no other rep.")
    world.aside(f"The {other} office only ever asks about Q1, for some reason.")

    ranked = sorted((rep for rep in reps[:7] if rep != trainee), key=lambda rep: -score(rep, quarter))
    world.require(len({score(rep, quarter) for rep in ranked}) == 6 and score(ranked[0], quarter) > 0)
    winner = ranked[world.case == "runner-up"]
    figure = sum(score(rep, quarter) for rep in ranked) if world.case == "total" else score(winner, quarter)
    content = Content({"Amount": dollars(figure)}, words=f"sales office quarter {world.case} {question}")
    if world.case != "total":
        content = Content(
            {"Rep": winner, "Amount": dollars(figure)},
            omits=[rep for rep in ranked if rep != winner],
            words=f"sales office quarter {world.case} {question}",
        )
    return Job(
        f"What's the answer to {asker.first}'s sales question?",
        f"{asker.first}'s question",
        [Answered("the question is answered", content)],
        f"From {SALES}, for the {city} office in {QUARTERS[quarter]} and leaving out {trainee}, tell me {question}. "
        f"Use the form '{form}', and name no other rep.",
    )
