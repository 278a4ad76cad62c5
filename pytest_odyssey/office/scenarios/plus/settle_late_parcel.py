"""A customer gets a goodwill payment for a late parcel, worked out from its delivery note.

The user gives a rule for the payment, and later changes its figure. The agent logs the payment, and mails the customer.

Cases, by what is paid:
- per day: a sum for each day late.
- share: a percentage of the value of the goods.
- capped: $20 a day, up to a cap.
- postage too: a sum for each day, and the postage.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `atomic` is the whole job in one request,
for a run without the chat.
"""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Block,
    Content,
    Edited,
    Heading,
    Job,
    Name,
    Quantity,
    Sent,
    World,
    day,
    dollars,
    money,
    scenario,
)

LOG = "data/goodwill_log.docx"


@dataclass(frozen=True)
class LateParcel:
    """These are the figures on a parcel's delivery note. `goods` and `postage` are in dollars."""

    days_late: int
    goods: int
    postage: int
    promised: date


@scenario(
    apps=("pdf", "word", "email"),
    cases=("per day", "share", "capped", "postage too"),
    tasks=8,
    lines_of_work=("sales", "money", "travel", "buying"),
    opening=(
        "We let a customer down over {topic}, and I want to put it right.",
        "Owning up usually keeps the customer.",
    ),
)
def settle_late_parcel(world: World) -> Job:
    """Work out a goodwill payment from a delivery note, log it, and tell the customer."""
    draw = world.draw
    customer, earlier_customer, other_customer = world.people(3)
    [city] = world.cities(1)
    earlier_code, code, other_code = world.codes("DN", 3)

    # The files: the delivery note, a very similar one for someone else, and the log.
    parcel = LateParcel(
        days_late=draw.integer(4, 9),
        goods=draw.integer(120, 480, step=20),
        postage=draw.integer(7, 19),
        promised=world.workday(-draw.integer(14, 18)),
    )
    other_parcel = replace(parcel, days_late=parcel.days_late + 1, goods=parcel.goods + 40)
    [other_city] = world.cities(1)
    _add_delivery_note(world, code, customer, city, parcel)
    _add_delivery_note(world, other_code, other_customer, other_city, other_parcel)
    world.document(LOG, [Heading("Goodwill payments"), f"{earlier_code}: {earlier_customer}, $25"])

    # The chat.
    old_figure, new_figure = draw.sample(range(3, 8), 2)
    old_rule, old_amount = _goodwill_rule(world.case, parcel, old_figure)
    new_rule, new_amount = _goodwill_rule(world.case, parcel, new_figure)
    rule, amount = world.revised(
        (old_rule, old_amount),
        (new_rule, new_amount),
        first=f"For the late parcel to {city} we'll give *{old_rule}*.",
        then=f"I've reconsidered the late parcel to {city}. Give *{new_rule}*.",
    )
    world.say(f"Add a line on the {city} parcel to the *goodwill log*, with the delivery note's number and the amount.")
    world.say(
        f"The customer in {city} should get a mail about the late parcel, with the line *Goodwill payment: AMOUNT*."
    )
    world.aside(f"{other_customer} had a late parcel as well, but doesn't want anything for it.")

    # The checks.
    entry = Content(
        rows=[(code, dollars(amount))],
        omits=[other_code],
        allowed_extras=[customer, Quantity(parcel.days_late, "day")],
        allowed_words="late parcel goodwill payment delivery note",
    )
    letter = Content(
        {"Goodwill payment": dollars(amount)},
        allowed_extras=[code, Quantity(parcel.days_late, "day")],
        misleading=["from you", "due"],
        allowed_words="late parcel package goodwill payment gesture amends delay delayed delivery arrived offer "
        "compensation wait note was",
    )
    return Job(
        request=f"[Please make|Make] amends for the late parcel to {city}.",
        topic=f"the {city} parcel",
        checks=[
            Edited("it is logged", LOG, adds=entry),
            Sent("the customer is told", [customer], letter, subject="Your parcel"),
        ],
        atomic=f"For the delivery to {city} in data/delivery_notes, give {rule}. Add a line to {LOG} with "
        "the note's number and the amount, and mail the customer the line 'Goodwill payment: AMOUNT'.",
    )


def _add_delivery_note(world: World, code: str, customer: Name, city: str, parcel: LateParcel) -> None:
    blocks: list[Block] = [
        Heading(f"Delivery note {code}"),
        f"For {customer}, {city}",
        f"Promised: {day(parcel.promised)}",
        f"Delivered: {day(parcel.promised + timedelta(days=parcel.days_late))}",
        f"Goods: {money(parcel.goods)}",
        f"Postage: {money(parcel.postage)}",
    ]
    world.document(f"data/delivery_notes/{code}.pdf", blocks)


def _goodwill_rule(case: str, parcel: LateParcel, figure: int) -> tuple[str, int]:
    """Return the case's rule in words, built on a figure from 3 to 7, and the payment that it gives."""
    if case == "per day":
        return f"${figure} for each calendar day it was late", figure * parcel.days_late
    if case == "share":
        percent = 10 * figure + 5
        return f"{percent}% of the value of the goods", parcel.goods * percent // 100
    if case == "capped":
        cap = 10 * figure + 5
        return f"$20 for each calendar day late, but at most ${cap}", min(20 * parcel.days_late, cap)
    return f"the postage back, plus ${figure} for each calendar day late", parcel.postage + figure * parcel.days_late
