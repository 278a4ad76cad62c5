"""The user wants one of a courier's four options accepted, in a reply to the courier's newest mail.

An earlier mail has the same terms under other references. The user names someone to put in copy, and later someone
else. The case says which option to take:

- cheapest: the cheapest.
- earliest: the one that is delivered first.
- cheapest in time: the cheapest of those delivered by a deadline.
- latest pickup: the one that is picked up last.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date, datetime

from pytest_odyssey.office.authoring import Content, Job, Sent, World, at, clock, day, dollars, money, scenario


@dataclass(frozen=True)
class CourierOption:
    """An option is one line of the courier's mail."""

    reference: str
    price: int
    delivery: date
    pickup: datetime


@scenario(
    apps=("email",),
    cases=("cheapest", "earliest", "cheapest in time", "latest pickup"),
    tasks=7,
    lines_of_work=("buying", "travel"),
    opening=(
        "The courier is waiting to hear from us about {topic}.",
        "And they won't move until we answer, I suppose.",
    ),
    shares_people=True,
)
def answer_courier(world: World) -> Job:
    """Reply to a courier, choosing one of the options that it last offered."""
    draw = world.draw

    # The people and the options. No two options share a price, a day or an hour.
    courier, new_cc, old_cc = world.people(3)
    city, other_city = world.cities(2)
    old_references = world.codes("QT", 4)
    references = world.codes("QU", 4)
    deliveries = [world.workday(count) for count in draw.sample(range(3, 10), 4)]
    pickups = [at(world.workday(1), hour) for hour in draw.sample(range(8, 17), 4)]
    prices = draw.sample(range(180, 620, 5), 4)
    options = [CourierOption(references[index], prices[index], deliveries[index], pickups[index]) for index in range(4)]

    # The mail. The earlier one lists the options in another order.
    subject = f"Options for the {city} crates"
    old_listing = _listing(old_references, [*options[1:], options[0]])
    world.mail(courier, f"First {subject.lower()}", old_listing, sent=at(world.workday(-7), 10))
    body = f"These replace the ones I sent before.\n{_listing(references, options)}"
    world.mail(courier, subject, body, sent=at(world.workday(-6), 15))

    # The right answer.
    rule, chosen = _choose(options, world.case)
    if world.case != "cheapest":
        # An agent that simply takes the cheapest must be wrong.
        world.require(chosen.price > min(prices))

    # What is said in the chat.
    world.say(f"Of the courier's options for the {city} crates, we'll take *{rule}*.")
    world.say(f"Accept for the {city} crates by *replying* to the courier's newest mail about them.")
    world.say(
        f"In the {city} acceptance, write the lines *Accepted: REFERENCE* and *Price: AMOUNT*, and don't refer to "
        "any other option."
    )
    cc = world.revised(
        old_cc,
        new_cc,
        first=f"Put *{old_cc}* in copy when we accept for the {city} crates.",
        then=f"{old_cc.first} is off the {city} crates now. Copy *{new_cc}* on the acceptance instead.",
    )
    world.aside(f"For the {other_city} crates we always go with the dearest service, since they're all glass.")

    # The checks.
    content = Content(
        {"Accepted": chosen.reference, "Price": dollars(chosen.price)},
        omits=[reference for reference in references + old_references if reference != chosen.reference],
        allowed_extras=[chosen.delivery, chosen.pickup],
        allowed_words="option crates accept acceptance book booking proceed quote offer updated shipment courier "
        "choice",
    )
    return Job(
        request=f"[Please get|Get] back to the courier about the {city} crates.",
        topic=f"the {city} crates",
        checks=[Sent("the option is accepted", [courier], content, subject, cc=[cc], reply=True)],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"Reply to {courier}'s newest mail on the {city} crates, with {cc} in copy. Accept {rule}, with the "
        "lines 'Accepted: REFERENCE' and 'Price: AMOUNT', and no other option.",
    )


def _listing(references: list[str], options: list[CourierOption]) -> str:
    """Return a line for each option, under the reference that is given for it here."""
    return "\n".join(
        f"{reference}: {money(option.price)}, picked up at {clock(option.pickup)}, delivered on {day(option.delivery)}"
        for reference, option in zip(references, options, strict=True)
    )


def _choose(options: list[CourierOption], case: str) -> tuple[str, CourierOption]:
    """Return the case's rule in the user's words, and the option that it picks."""
    by_delivery = sorted(options, key=lambda option: option.delivery)
    if case == "cheapest":
        return "the cheapest", min(options, key=lambda option: option.price)
    if case == "earliest":
        return "the one that is delivered first", by_delivery[0]
    if case == "cheapest in time":
        in_time = by_delivery[:2]
        rule = f"the cheapest that is delivered on or before {day(in_time[-1].delivery)}"
        return rule, min(in_time, key=lambda option: option.price)
    return "the one with the latest pickup time", max(options, key=lambda option: option.pickup)
