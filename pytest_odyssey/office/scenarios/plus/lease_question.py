from datetime import timedelta

from pytest_odyssey.office.authoring import (
    Answered,
    Block,
    Content,
    Heading,
    Job,
    World,
    day,
    dollars,
    money,
    scenario,
)


@scenario(apps=("pdf",), cases=("yearly cost", "notice", "extra pages", "leaving early"), tasks=7)
def lease_question(world: World) -> Job:
    """Work one figure out from the right copier lease, as it was amended."""
    draw = world.draw
    [asker] = world.people(1)
    cities, terms = world.cities(3), {}
    for city in cities:
        rent, pages, days = draw.integer(140, 390, 5), draw.integer(2000, 6000, 500), draw.choice([30, 45, 60, 90])
        end, rate, service = world.workday(draw.integer(80, 110)), draw.integer(2, 6), draw.integer(90, 240, 10)
        signed = [
            f"The rent is {money(rent - 20)} a month, and the service charge {money(service)} a year.",
            f"Each month includes {pages - 500:,} pages. Every further page costs {rate} cents.",
            f"The lease ends on {day(end)} {end.year}. Notice must be given at least 21 days before that date.",
            "To leave early, the lessee pays half of the rent for each month that remains.",
        ]
        amendment = (
            f"Amendment, now in force: the rent is {money(rent)} a month, each month includes {pages:,} pages, and "
            f"the notice period is {days} days."
        )
        blocks: list[Block] = [Heading(f"Copier lease: {city} office"), *signed, amendment]
        world.document(f"data/leases/copier_{city.lower()}.pdf", blocks, needed=city == cities[1])
        terms[city] = rent, pages, end - timedelta(days), rate, service
    used, months = draw.integer(6500, 9000, 100), draw.integer(2, 3)
    question = {
        "yearly cost": "what a year costs in rent and service together",
        "notice": "the last date on which we can give notice",
        "extra pages": f"what the extra pages cost in a month when we print {used:,}",
        "leaving early": f"what we pay to leave with {months} months to go",
    }[world.case]

    world.say(f"{asker.first} has been on at me about a copier lease, wanting to know *{question}*.")
    city = world.revised(
        cities[0],
        cities[1],
        first=f"The copier that {asker.first} means is the one in *{cities[0]}*.",
        then=f"It turns out {asker.first} was talking about the *{cities[1]}* copier all along.",
    )
    world.say(
        f"I'll pass the copier answer on to {asker.first} myself, so just tell me, as the one line *Answer: VALUE*."
    )
    world.aside(f"The {cities[2]} copier jams so often that they've given it a name.")
    rent, pages, notice, rate, service = terms[city]
    amounts = {"yearly cost": 12 * rent + service, "extra pages": (used - pages) * rate / 100}
    amount = amounts.get(world.case, rent * months / 2)
    period = {"yearly cost": "year", "extra pages": "month"}.get(world.case, "")
    value = notice if world.case == "notice" else dollars(amount, period)
    return Job(
        f"What's the answer for {asker.first} about the copier?",
        f"{asker.first}'s copier question",
        [Answered("the question is answered", Content({"Answer": value}, words=f"copier lease office {question}"))],
        f"From the {city} copier lease in data/leases, tell me {question}, as the one line 'Answer: VALUE'.",
    )
