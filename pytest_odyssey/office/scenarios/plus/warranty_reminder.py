from datetime import time, timedelta

from pytest_odyssey.office.authoring import (
    Booked,
    Content,
    Heading,
    Job,
    Sent,
    World,
    at,
    day,
    money,
    scenario,
)

MACHINES = ("plotter", "dishwasher", "franking machine", "server rack")


@scenario(apps=("pdf", "calendar", "email"), cases=("ends first", "ends last", "dearest", "from one seller"), tasks=8)
def warranty_reminder(world: World) -> Job:
    """Book a check before one warranty runs out, and tell the technician."""
    draw = world.draw
    city, other = world.cities(2)
    [technician] = world.people(1)
    sellers, prices = world.companies(4), draw.sample(range(600, 5000, 50), 4)
    ends, serials = (
        [world.workday(count) for count in draw.sample(range(20, 60), 4)],
        draw.shuffled(world.codes("SN", 4)),
    )
    for index, machine in enumerate(MACHINES):
        lines = [f"Sold by {sellers[index]} for {money(prices[index])}.", f"Serial number: {serials[index]}"]
        lines.append(f"Covered until {day(ends[index])} {ends[index].year}.")
        world.document(
            f"data/warranties/{city.lower()}_{machine.replace(' ', '_')}.pdf", [Heading(f"Warranty: {machine}"), *lines]
        )
    rule, index = {
        "ends first": ("whose cover ends first", ends.index(min(ends))),
        "ends last": ("whose cover ends last", ends.index(max(ends))),
        "dearest": ("that cost the most", prices.index(max(prices))),
        "from one seller": (f"that came from {sellers[prices[0] % 3]}", prices[0] % 3),
    }[world.case]
    old, new = draw.sample([1, 2, 3], 2)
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
    world.aside(f"Everything in {other} is leased, so warranties there aren't our worry.")
    start = at(ends[index] - timedelta(7 * weeks), 10)
    rivals = [each for each in serials if each != serials[index]]
    content = Content(
        {"Serial": serials[index], "Date": start.date()},
        omits=[*rivals, *(machine for machine in MACHINES if machine != MACHINES[index])],
        extras=[start.time(), time(11), MACHINES[index]],
        words="warranty check machine service inspection inspect carry booked scheduled calendar under",
    )
    return Job(
        f"[Please arrange|Arrange] the {city} warranty check.",
        f"the {city} warranty check",
        [
            Booked("it is booked", [technician], "Machine check", start, 60),
            Sent("the technician is told", [technician], content, "A check"),
        ],
        f"In data/warranties, find the machine {rule}. Book 'Machine check' for {technician}, an hour at 10 am, "
        f"{7 * weeks} days before its last day of cover. Mail them the lines 'Serial: NUMBER' and "
        "'Date: DATE' for the check, and no other serial.",
    )
