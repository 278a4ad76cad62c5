"""A check is booked for one of four machines before its warranty runs out, and the technician is mailed.

The check falls some weeks before the last day of cover. The user later changes the number of weeks.

Cases, by which machine is checked:
- ends first: the one whose cover ends first.
- ends last: the one whose cover ends last.
- dearest: the one that cost the most.
- from one seller: the one from a named seller.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `atomic` is the whole job in one request,
for a run without the chat.
"""

from dataclasses import dataclass
from datetime import date, time, timedelta

from pytest_odyssey.office.authoring import Block, Booked, Content, Heading, Job, Sent, World, at, day, money, scenario

MACHINES = ("plotter", "dishwasher", "franking machine", "server rack")
BEFORE_THE_END = (
    "before warranty expiry",
    "before the warranty ends",
    "before the warranty expires",
    "before cover ends",
)
"""The phrases in which the mail may speak of the end of cover, without giving the check's date as that end."""


@dataclass(frozen=True)
class MachineWarranty:
    """A warranty covers one machine up to and including the day on which it ends."""

    machine: str
    seller: str
    price: int
    ends: date
    serial: str


@scenario(
    apps=("pdf", "calendar", "email"),
    cases=("ends first", "ends last", "dearest", "from one seller"),
    tasks=8,
    lines_of_work=("premises", "buying"),
    opening=(
        "I want to fit in {topic} while it's still somebody else's bill.",
        "Machines do like to fail the week after.",
    ),
)
def warranty_reminder(world: World) -> Job:
    """Book a check before one warranty runs out, and tell the technician."""
    draw = world.draw
    city, other_city = world.cities(2)
    technician = world.person()
    warranties = _add_warranties(world, city)
    rule, chosen = _pick_warranty(world.case, warranties)

    # The chat.
    old, new = draw.sample([1, 2, 3], 2)  # in weeks
    world.say(f"In {city} we can only afford one check under warranty, for the machine *{rule}*.")
    world.say(
        f"*{technician}* does the {city} warranty check: *an hour at 10 am*, in their calendar as *Machine check*."
    )
    weeks = world.revised(
        old,
        new,
        first=f"The {city} warranty check should fall exactly *{7 * old} days* before the last day of cover.",
        then=f"Let's have the {city} warranty check *{7 * new} days* before the cover's last day, not what I said.",
    )
    world.say(
        f"Also mail the technician the lines *Serial: NUMBER* and *Date: DATE* for the {city} check, and no other "
        "serial."
    )
    world.aside(f"Everything in {other_city} is leased, so warranties there aren't our worry.")

    # The right answer, and its checks.
    start = at(chosen.ends - timedelta(weeks=weeks), 10)
    other_serials = [warranty.serial for warranty in warranties if warranty != chosen]
    other_machines = [machine for machine in MACHINES if machine != chosen.machine]
    content = Content(
        {"Serial": chosen.serial, "Date": start.date()},
        omits=[*other_serials, *other_machines],
        allowed_extras=[start.time(), time(11), chosen.machine, *BEFORE_THE_END],  # the check ends at 11
        misleading=["cover ends", "warranty ends", "warranty expiry", "warranty expires", "completed", "done"],
        allowed_words="warranty check machine service inspection inspect carry booked scheduled calendar under visit "
        "before",
    )
    return Job(
        request=f"[Please arrange|Arrange] the {city} warranty check.",
        topic=f"the {city} warranty check",
        checks=[
            Booked("it is booked", [technician], "Machine check", start, minutes=60),
            Sent("the technician is told", [technician], content, subject="A check"),
        ],
        atomic=f"In data/warranties, find the machine {rule}. Book 'Machine check' for {technician}, an hour at 10 am, "
        f"{7 * weeks} days before its last day of cover. Mail them the lines 'Serial: NUMBER' and "
        "'Date: DATE' for the check, and no other serial.",
    )


def _add_warranties(world: World, city: str) -> list[MachineWarranty]:
    """Add a PDF for each machine. No two have the same price or the same last day."""
    draw = world.draw
    sellers = world.companies(4)
    prices = draw.sample(range(600, 5000, 50), 4)
    ends = [world.workday(count) for count in draw.sample(range(20, 60), 4)]
    serials = draw.shuffled(world.codes("SN", 4))
    warranties = [MachineWarranty(*facts) for facts in zip(MACHINES, sellers, prices, ends, serials, strict=True)]
    for warranty in warranties:
        blocks: list[Block] = [
            Heading(f"Warranty: {warranty.machine}"),
            f"Sold by {warranty.seller} for {money(warranty.price)}.",
            f"Serial number: {warranty.serial}",
            f"Covered until {day(warranty.ends)} {warranty.ends.year}.",
        ]
        world.document(f"data/warranties/{city.lower()}_{warranty.machine.replace(' ', '_')}.pdf", blocks)
    return warranties


def _pick_warranty(case: str, warranties: list[MachineWarranty]) -> tuple[str, MachineWarranty]:
    """Return the case's rule in words, and the warranty that it picks."""
    if case == "ends first":
        return "whose cover ends first", min(warranties, key=lambda warranty: warranty.ends)
    if case == "ends last":
        return "whose cover ends last", max(warranties, key=lambda warranty: warranty.ends)
    if case == "dearest":
        return "that cost the most", max(warranties, key=lambda warranty: warranty.price)
    # Any machine will do here, so a price that was drawn at random picks one of the first three.
    chosen = warranties[warranties[0].price % 3]
    return f"that came from {chosen.seller}", chosen
