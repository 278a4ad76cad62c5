from datetime import datetime, timedelta

from pytest_odyssey.office.authoring import Booked, Heading, Job, Table, World, at, day, scenario

Leg = tuple[str, datetime, datetime]
"""A flight's number, and when it leaves and lands by the clock at home."""


@scenario(apps=("pdf", "calendar"), cases=("ahead", "behind", "reissued", "connection", "checked bag"))
def trip_itinerary(world: World) -> Job:
    """Put a ticket's flights in a calendar that stays on home time, with the taxi that they call for."""
    draw, me = world.draw, [world.user]
    client, other = world.companies(2)
    colleague = world.namesake(world.user)
    numbers = iter(world.codes("QZ", 8))
    shift = timedelta(hours=draw.integer(1, 3) * (-1 if world.case == "behind" else 1))
    leaves = world.next_monday + timedelta(draw.integer(7, 9))

    def leg(start: datetime) -> Leg:
        return next(numbers), start, start + timedelta(minutes=draw.integer(130, 200, 5))

    def flights() -> list[Leg]:
        out = at(leaves, draw.integer(9, 12), draw.integer(0, 55, 5))
        return [leg(out), leg(at(leaves + timedelta(2), draw.integer(13, 16), draw.integer(0, 55, 5)))]

    def ticket(name: str, who: str, issued: int, legs: list[Leg]) -> None:
        rows = [["Flight", "Route", "Date", "Departs", "Arrives"]]
        routes = ["Home to site"] if len(legs) == 2 else ["Home to hub", "Hub to site"]
        for (number, start, end), route in zip(legs, [*routes, "Site to home"], strict=True):
            start += shift * route.startswith("Site")
            end += shift * route.endswith("site")
            rows.append([number, route, day(start), f"{start:%H:%M}", f"{end:%H:%M}"])
        bags = "one checked bag and one cabin bag" if world.case == "checked bag" else "one cabin bag"
        lines = [f"Passenger: {who}", f"Issued on {day(world.workday(issued))}", f"Baggage: {bags}"]
        lines += ["Each time is local to its airport." + (" The hub keeps home time." if len(legs) > 2 else "")]
        world.document(f"data/tickets/{name}.pdf", [Heading(f"E-ticket: visit to {client}"), *lines, Table(rows)])

    mine, names = flights(), draw.shuffled(code.lower() for code in world.codes("ET", 3))
    if world.case == "connection":
        mine.insert(1, leg(mine[0][2] + timedelta(minutes=draw.integer(50, 95, 5))))
    ticket(names[0], world.user, -8, mine)
    ticket(names[1], colleague, -7, flights())
    if world.case == "reissued":
        ticket(names[2], world.user, -13, flights())

    matter, hours = f"the {client} trip", abs(shift) // timedelta(hours=1)
    side = "behind" if world.case == "behind" else "ahead of"
    world.say(f"The {client} site is *{hours} hour{'s' * (hours > 1)} {side}* us, and my calendar stays on home time.")
    world.say(f"For {matter}, put *Flight out* and *Flight home* in my calendar only, from take-off to landing.")
    ride = draw.choice([30, 40, 50])
    world.say(f"I'll want one *Taxi* event for {matter}: the *{ride} minute* ride to the airport on the way out.")
    old, new = draw.sample([60, 75, 90, 105], 2)
    early = world.revised(
        old,
        new,
        first=f"On {matter} the taxi should get me to the airport *{old} minutes* before take-off.",
        then=f"I've checked the queues. For {matter}, have me reach the airport *{new} minutes* before take-off.",
    )
    rules = {
        "reissued": f"I have two tickets for {matter}. The one *issued later* is the one that holds.",
        "connection": f"If I change planes on {matter}, make it *one event* for that whole journey, wait included.",
        "checked bag": f"If my ticket for {matter} has a *checked bag*, get me there a further *25 minutes* earlier.",
    }
    if world.case in rules:
        world.say(rules[world.case])
    world.aside(f"For the {other} visit I'm taking the train, and twenty minutes at the station is plenty.")

    taxi = mine[0][1] - timedelta(minutes=early + ride + 25 * (world.case == "checked bag"))
    spans = {"Flight out": (mine[0][1], mine[-2][2]), "Flight home": mine[-1][1:]}
    checks = [
        Booked(f"the {title.lower()} is booked", me, title, start, (end - start).seconds // 60)
        for title, (start, end) in spans.items()
    ]
    return Job(
        request=f"[Please put|Can you get] {matter} into my diary from the ticket.",
        topic=matter,
        checks=[Booked("the taxi is booked", me, "Taxi", taxi, ride), *checks],
    )
