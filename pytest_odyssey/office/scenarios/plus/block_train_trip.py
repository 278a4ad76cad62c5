"""The user wants a train journey blocked in the passenger's calendar, with the times from the ticket.

The same passenger has a ticket to another city too. The user says how long before departure the block starts, and later
changes that. The case says what to block:

- outward: the outward journey.
- return: the return journey.
- longer leg: the longer of the two.
- both legs: both, as one event each.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pytest_odyssey.office.authoring import Block, Booked, Heading, Job, World, at, day, scenario


@dataclass(frozen=True)
class TrainJourney:
    """A journey is one leg of a return ticket."""

    departs: datetime
    minutes: int


@scenario(
    apps=("pdf", "calendar"),
    cases=("outward", "return", "longer leg", "both legs"),
    tasks=7,
    lines_of_work=("travel", "meetings"),
    opening=(
        "I don't want anyone booking meetings over {topic}.",
        "They will, unless the calendar stops them.",
    ),
)
def block_train_trip(world: World) -> Job:
    """Block a journey in a calendar, from the ticket."""
    draw = world.draw

    # The passenger and the tickets.
    city, other_city = world.cities(2)
    traveller = world.person()
    _add_ticket(world, traveller, other_city, days_ahead=4, needed=False)
    outward, homeward = _add_ticket(world, traveller, city, days_ahead=9, needed=True)

    # The case's rule, and the journeys that it picks.
    longer = max(outward, homeward, key=lambda journey: journey.minutes)
    rules = {
        "outward": ("only the outward journey", [outward]),
        "return": ("only the return journey", [homeward]),
        "longer leg": ("only the longer of the two journeys", [longer]),
        "both legs": ("both journeys, as one event each", [outward, homeward]),
    }
    which, journeys = rules[world.case]

    # What is said in the chat.
    old, new = draw.sample([20, 30, 45, 60], 2)
    world.say(f"From the {city} rail ticket, I need *{which}* blocked out.")
    world.say(f"The {city} train goes in the *passenger's calendar* and nobody else's, under the title *In transit*.")
    margin = world.revised(
        old,
        new,
        first=f"A block for the {city} train starts *{old} minutes* before departure, and ends on arrival.",
        then=f"Make the head start for the {city} train *{new} minutes*. The end stays at arrival.",
    )
    world.aside(f"The {other_city} trip may yet be cancelled, so keep it out of the calendar.")

    # The checks.
    checks = []
    for journey in journeys:
        name = f"the journey on {day(journey.departs)} is blocked"
        start = journey.departs - timedelta(minutes=margin)
        checks.append(Booked(name, [traveller], "In transit", start, margin + journey.minutes, exclusive=True))
    return Job(
        request=f"[Please block out|Block out] the {city} train.",
        topic=f"the {city} train",
        checks=checks,
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"From the {city} ticket in data/tickets, put {which} in the passenger's calendar as 'In transit', "
        f"from {margin} minutes before departure until arrival.",
    )


def _add_ticket(world: World, traveller: str, city: str, *, days_ahead: int, needed: bool) -> list[TrainJourney]:
    """Add a ticket, and return its outward journey and the journey back, which is two working days later."""
    draw = world.draw
    days = (world.workday(days_ahead), world.workday(days_ahead + 2))
    lengths = draw.sample(range(95, 260, 5), 2)
    blocks: list[Block] = [Heading(f"Rail ticket to {city}"), f"Passenger: {traveller}"]
    journeys = []
    for leg, when, minutes in zip(("Outward", "Return"), days, lengths, strict=True):
        departs = at(when, draw.integer(8, 16), draw.integer(0, 55, 5))
        arrives = departs + timedelta(minutes=minutes)
        blocks.append(f"{leg}: {day(departs)}, departs {departs:%H:%M}, arrives {arrives:%H:%M}")
        journeys.append(TrainJourney(departs, minutes))
    world.document(f"data/tickets/{city.lower()}.pdf", blocks, needed=needed)
    return journeys
