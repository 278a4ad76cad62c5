from datetime import timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Edited,
    Heading,
    Job,
    Quantity,
    Sent,
    World,
    day,
    dollars,
    money,
    scenario,
)

LOG = "data/goodwill_log.docx"


@scenario(apps=("pdf", "word", "email"), cases=("per day", "share", "capped", "postage too"), tasks=8)
def settle_late_parcel(world: World) -> Job:
    """Work out a goodwill payment from a delivery note, log it, and tell the customer."""
    draw = world.draw
    customer, earlier, other = world.people(3)
    [city] = world.cities(1)
    codes, late = world.codes("DN", 3), draw.integer(4, 9)
    goods, postage, promised = draw.integer(120, 480, 20), draw.integer(7, 19), world.workday(-draw.integer(14, 18))
    for code, who, place in ((codes[1], customer, city), (codes[2], other, world.cities(1)[0])):
        lines = [
            f"For {who}, {place}",
            f"Promised: {day(promised)}",
            f"Delivered: {day(promised + timedelta(late + (who == other)))}",
        ]
        lines += [f"Goods: {money(goods + 40 * (who == other))}", f"Postage: {money(postage)}"]
        world.document(f"data/delivery_notes/{code}.pdf", [Heading(f"Delivery note {code}"), *lines])
    world.document(LOG, [Heading("Goodwill payments"), f"{codes[0]}: {earlier}, $25"])
    old, new = draw.sample(range(3, 8), 2)
    phrase = {
        "per day": "${} for each calendar day it was late",
        "share": "{}5% of the value of the goods",
        "capped": "$20 for each calendar day late, but at most ${}5",
        "postage too": "the postage back, plus ${} for each calendar day late",
    }[world.case]
    figure = world.revised(
        old,
        new,
        first=f"For the late parcel to {city} we'll give *{phrase.format(old)}*.",
        then=f"I've reconsidered the late parcel to {city}. Give *{phrase.format(new)}*.",
    )
    world.say(f"Add a line on the {city} parcel to the *goodwill log*, with the delivery note's number and the amount.")
    world.say(
        f"The customer in {city} should get a mail about the late parcel, with the line *Goodwill payment: AMOUNT*."
    )
    world.aside(f"{other} had a late parcel as well, but doesn't want anything for it.")
    amount = {
        "per day": figure * late,
        "share": goods * (10 * figure + 5) // 100,
        "capped": min(20 * late, 10 * figure + 5),
        "postage too": postage + figure * late,
    }[world.case]
    entry = Content(
        rows=[(codes[1], dollars(amount))],
        omits=[codes[2]],
        extras=[customer, Quantity(late, "day")],
        words="late parcel goodwill payment delivery note",
    )
    letter = Content(
        {"Goodwill payment": dollars(amount)},
        extras=[codes[1], Quantity(late, "day")],
        words="late parcel package goodwill payment gesture amends delay delayed delivery arrived offer "
        "compensation wait note",
    )
    return Job(
        f"[Please make|Make] amends for the late parcel to {city}.",
        f"the {city} parcel",
        [Edited("it is logged", LOG, adds=entry), Sent("the customer is told", [customer], letter, "Your parcel")],
        f"For the delivery to {city} in data/delivery_notes, give {phrase.format(figure)}. Add a line to {LOG} with "
        "the note's number and the amount, and mail the customer the line 'Goodwill payment: AMOUNT'.",
    )
