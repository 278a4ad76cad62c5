"""The flights on the user's ticket go into a calendar that stays on home time, with a taxi to the airport.

The ticket gives local times, and a colleague with the same first name has a ticket for the same trip. The user says how
early to reach the airport, and later changes that.

Cases:
- ahead: the clocks at the client's site are ahead of those at home, as in every case but "behind".
- behind: they are behind.
- reissued: the user has two tickets, and the later one holds.
- connection: the way out has two flights, which make one event.
- checked bag: the ticket has a checked bag, so the taxi comes 25 minutes earlier.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pytest_odyssey.office.authoring import Block, Booked, Heading, Job, Table, World, at, day, scenario


@dataclass(frozen=True)
class Flight:
    """A flight is one leg of a ticket. Its times are by the clock at home."""

    number: str
    origin: str
    destination: str
    departs: datetime
    arrives: datetime


@scenario(
    apps=("pdf", "calendar"),
    cases=("ahead", "behind", "reissued", "connection", "checked bag"),
    lines_of_work=("travel", "meetings"),
    opening=(
        "I've got the ticket for {topic}, but none of it is in my diary.",
        "That's how flights get missed.",
    ),
)
def trip_itinerary(world: World) -> Job:
    """Put a ticket's flights in a calendar that stays on home time, with the taxi that they call for."""
    draw = world.draw
    client, other_client = world.companies(2)
    colleague = world.namesake(world.user)
    flight_numbers = world.codes("QZ", 8)
    hours = draw.integer(1, 3)
    time_difference = timedelta(hours=-hours if world.case == "behind" else hours)
    first_day = world.next_monday + timedelta(days=draw.integer(7, 9))

    def draw_flight(origin: str, destination: str, departs: datetime) -> Flight:
        arrives = departs + timedelta(minutes=draw.integer(130, 200, step=5))
        return Flight(flight_numbers.pop(0), origin, destination, departs, arrives)

    def draw_round_trip() -> list[Flight]:
        departs = at(first_day, draw.integer(9, 12), draw.integer(0, 55, step=5))
        outward = draw_flight("home", "site", departs)
        returns = at(first_day + timedelta(days=2), draw.integer(13, 16), draw.integer(0, 55, step=5))
        return [outward, draw_flight("site", "home", returns)]

    def add_ticket(code: str, passenger: str, flights: list[Flight], *, days_ago: int) -> None:
        bags = "one checked bag and one cabin bag" if world.case == "checked bag" else "one cabin bag"
        note = "Each time is local to its airport."
        if any(flight.destination == "hub" for flight in flights):
            note += " The hub keeps home time."
        rows = [_ticket_row(flight, time_difference) for flight in flights]
        blocks: list[Block] = [
            Heading(f"E-ticket: visit to {client}"),
            f"Passenger: {passenger}",
            f"Issued on {day(world.workday(-days_ago))}",
            f"Baggage: {bags}",
            note,
            Table([["Flight", "Route", "Date", "Departs", "Arrives"], *rows]),
        ]
        world.document(f"data/tickets/{code.lower()}.pdf", blocks)

    # The tickets: the user's, the namesake's, and in one case the user's earlier one.
    direct, homeward = draw_round_trip()
    own_code, colleague_code, earlier_code = draw.shuffled(world.codes("ET", 3))
    way_out = [direct]
    if world.case == "connection":
        to_hub = replace(direct, destination="hub")
        wait = timedelta(minutes=draw.integer(50, 95, step=5))
        way_out = [to_hub, draw_flight("hub", "site", to_hub.arrives + wait)]
    add_ticket(own_code, world.user, [*way_out, homeward], days_ago=8)
    add_ticket(colleague_code, colleague, draw_round_trip(), days_ago=7)
    if world.case == "reissued":
        add_ticket(earlier_code, world.user, draw_round_trip(), days_ago=13)

    # The chat.
    matter = f"the {client} trip"
    difference = "1 hour" if hours == 1 else f"{hours} hours"
    side = "behind" if world.case == "behind" else "ahead of"
    world.say(f"The {client} site is *{difference} {side}* us, and my calendar stays on home time.")
    world.say(f"For {matter}, put *Flight out* and *Flight home* in my calendar only, from take-off to landing.")
    ride_minutes = draw.choice([30, 40, 50])
    world.say(
        f"I'll want one *Taxi* event for {matter}: the *{ride_minutes} minute* ride to the airport on the way out."
    )
    old, new = draw.sample([60, 75, 90, 105], 2)
    minutes_early = world.revised(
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
    world.aside(f"For the {other_client} visit I'm taking the train, and twenty minutes at the station is plenty.")

    # The right answer.
    take_off = way_out[0].departs
    at_airport = take_off - timedelta(minutes=minutes_early)
    if world.case == "checked bag":
        at_airport -= timedelta(minutes=25)
    events = [
        ("Taxi", at_airport - timedelta(minutes=ride_minutes), at_airport),
        ("Flight out", take_off, way_out[-1].arrives),
        ("Flight home", homeward.departs, homeward.arrives),
    ]

    # The checks.
    checks = []
    for title, start, end in events:
        minutes = (end - start) // timedelta(minutes=1)
        checks.append(Booked(f"the {title.lower()} is booked", [world.user], title, start, minutes))
    return Job(request=f"[Please put|Can you get] {matter} into my diary from the ticket.", topic=matter, checks=checks)


def _ticket_row(flight: Flight, time_difference: timedelta) -> list[str]:
    """Return the flight as a ticket shows it, with the site's times by the site's clock."""
    departs = flight.departs + time_difference if flight.origin == "site" else flight.departs
    arrives = flight.arrives + time_difference if flight.destination == "site" else flight.arrives
    route = f"{flight.origin.capitalize()} to {flight.destination}"
    return [flight.number, route, day(departs), f"{departs:%H:%M}", f"{arrives:%H:%M}"]
