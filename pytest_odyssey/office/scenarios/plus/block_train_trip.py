from datetime import datetime, timedelta

from pytest_odyssey.office.authoring import Block, Booked, Heading, Job, World, at, day, scenario


@scenario(apps=("pdf", "calendar"), cases=("outward", "return", "longer leg", "both legs"), tasks=7)
def block_train_trip(world: World) -> Job:
    """Block a journey in a calendar, from the ticket."""
    draw = world.draw
    city, other = world.cities(2)
    [traveller] = world.people(1)
    legs: list[tuple[datetime, int]] = []
    for place, ahead in ((other, 4), (city, 9)):
        lengths = draw.sample(range(95, 260, 5), 2)
        legs = [
            (at(world.workday(ahead + 2 * x), draw.integer(8, 16), draw.integer(0, 55, 5)), lengths[x]) for x in (0, 1)
        ]
        lines = [
            f"{name}: {day(start)}, departs {start:%H:%M}, arrives {start + timedelta(minutes=length):%H:%M}"
            for name, (start, length) in zip(("Outward", "Return"), legs, strict=True)
        ]
        blocks: list[Block] = [Heading(f"Rail ticket to {place}"), f"Passenger: {traveller}", *lines]
        world.document(f"data/tickets/{place.lower()}.pdf", blocks, needed=place == city)
    which, picked = {
        "outward": ("only the outward journey", legs[:1]),
        "return": ("only the return journey", legs[1:]),
        "longer leg": ("only the longer of the two journeys", [max(legs, key=lambda leg: leg[1])]),
        "both legs": ("both journeys, as one event each", legs),
    }[world.case]
    old, new = draw.sample([20, 30, 45, 60], 2)
    world.say(f"From the {city} rail ticket, I need *{which}* blocked out.")
    world.say(f"The {city} train goes in the *passenger's calendar* and nobody else's, under the title *In transit*.")
    margin = world.revised(
        old,
        new,
        first=f"A block for the {city} train starts *{old} minutes* before departure, and ends on arrival.",
        then=f"Make the head start for the {city} train *{new} minutes*. The end stays at arrival.",
    )
    world.aside(f"The {other} trip may yet be cancelled, so keep it out of the calendar.")
    checks = [
        Booked(
            f"the journey on {day(start)} is blocked",
            [traveller],
            "In transit",
            start - timedelta(minutes=margin),
            length + margin,
            exclusive=True,
        )
        for start, length in picked
    ]
    return Job(
        f"[Please block out|Block out] the {city} train.",
        f"the {city} train",
        checks,
        f"From the {city} ticket in data/tickets, put {which} in the passenger's calendar as 'In transit', from "
        f"{margin} minutes before departure until arrival.",
    )
