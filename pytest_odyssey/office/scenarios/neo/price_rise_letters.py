"""A price rise is announced by letter to the active customers on one plan.

The size of the rise is revised in the chat. For each customer, the agent fills in the template, mails it, and enters
the new fee.

Cases:
- fixed price: a customer whose price is fixed gets the rise on the day after the fix ends.
- loyalty: customers who joined before 2020 get half the rise.
- cap: nobody's fee rises by more than a set sum.
- newcomers: customers who joined in 2025 get no rise and no letter.
- round figures: each new fee is rounded down to a multiple of $5.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

import math
from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Absent,
    Content,
    Edited,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Sent,
    Swap,
    World,
    cents,
    day,
    dollars,
    money,
    scenario,
)

TEMPLATE = "data/templates/price_letter.docx"
LETTER = (
    Heading("A change to your monthly fee"),
    "Dear [Contact],",
    "Your monthly fee is now [Old fee]. It will become [New fee].",
    "The change takes effect on [Date].",
    "Thank you for staying with us.",
)


@dataclass
class Subscriber:
    """A subscriber is a customer who pays a monthly fee for a plan."""

    company: str
    contact: Name
    plan: str
    fee: int
    since: date
    status: str = "Active"
    fixed_until: date | None = None
    """The last day of a fixed price."""


@scenario(
    apps=("excel", "word", "email"),
    cases=("fixed price", "loyalty", "cap", "newcomers", "round figures"),
    lines_of_work=("sales", "money"),
    opening=(
        "I'm not looking forward to telling customers about {topic}.",
        "A plain, accurate letter is the kindest way.",
    ),
)
def price_rise_letters(world: World) -> Job:
    """Merge a price rise into a letter for each customer on one plan."""
    draw = world.draw
    plan, other_plan = world.projects(2)
    begins = (world.today + timedelta(days=75)).replace(day=1)  # the first of a month, some weeks ahead
    old = draw.integer(9, 12)
    new = draw.choice([6, 8])

    # The files: the list of subscriptions, the template, and an old template.
    customers = _draw_customers(world, plan, other_plan, begins)
    listed = sorted(customers, key=lambda customer: customer.company)
    header = [
        "Customer",
        "Contact",
        "Plan",
        "Status",
        "Customer since",
        "Last day of fixed price",
        "Monthly fee",
        "New fee",
    ]
    sheet = world.table(
        "data/subscriptions.xlsx", "Customers", header, [_row(customer) for customer in listed], title="Subscriptions"
    )
    world.document(TEMPLATE, LETTER)
    world.document("data/templates/price_letter_2023.docx", [*LETTER[:2], "Fees rise by 4% next year."], needed=False)

    # The chat. The cap is a little under the rise of the customer who pays most.
    highest_fee = max(customer.fee for customer in customers)
    cap = round(highest_fee * new / 100) - draw.integer(5, 12)
    percent = world.revised(
        old,
        new,
        first=f"Monthly fees on the {plan} plan are going up by *{old}%*.",
        then=f"The board thought the {plan} rise too steep and settled on *{new}%*.",
    )
    world.say(f"The {plan} rise starts on *{day(begins)}*, and it's only for customers whose status is *Active*.")
    rules = {
        "fixed price": (
            f"If any {plan} customer's price is still fixed when the rise starts, theirs takes effect "
            "*the day after* the fix ends."
        ),
        "loyalty": f"Anyone on {plan} who joined us *before 2020* gets only *half* the rise.",
        "cap": f"No {plan} customer should pay more than *{money(cap)}* a month extra, so stop there.",
        "newcomers": f"Spare the {plan} customers who joined *in 2025*: no rise and no letter.",
        "round figures": f"New {plan} fees should look tidy, so round each *down* to a multiple of *$5*.",
    }
    world.say(rules[world.case])
    world.say(
        f"Make the {plan} letters from *{TEMPLATE}*, with the contact's full name, and save each as "
        "*data/letters/CUSTOMER.docx*, company name in lower case."
    )
    world.say(
        f"Each {plan} letter goes to the customer's contact as a Word attachment. Put the line *New fee: AMOUNT* in "
        "the mail."
    )
    world.say(f"Fill in *New fee* in the subscriptions list for those hit by the {plan} rise, and nobody else.")
    world.aside(f"The {other_plan} plan may go up {old + 3}% later in the year, but nothing is decided.")

    # The right answer and its checks, customer by customer. Where `new_fees` stays None, the cell must stay blank.
    checks: list[OfficeCheck] = []
    new_fees: dict[int, float | None] = dict.fromkeys(range(len(listed)))
    for row, customer in enumerate(listed):
        if customer.plan != plan:
            continue
        path = f"data/letters/{customer.company.lower()}.docx"
        is_newcomer = customer.since.year == 2025  # there is one only in the case "newcomers"
        if customer.status != "Active" or is_newcomer:
            checks.append(Absent(f"{customer.company} has no letter", path))
            continue
        fee = _new_fee(world.case, customer, percent, cap)
        new_fees[row] = fee
        takes_effect = begins
        if customer.fixed_until:
            takes_effect = max(begins, customer.fixed_until + timedelta(days=1))
        checks += _letter_checks(customer, path, fee, takes_effect)
    checks.append(sheet.gets("the new fees are listed", "New fee", new_fees))
    return Job(
        request=f"[Please announce|We're ready to announce] the {plan} price rise.",
        topic=f"the {plan} price rise",
        checks=checks,
    )


def _draw_customers(world: World, plan: str, other_plan: str, begins: date) -> list[Subscriber]:
    """Draw ten customers: four who get a letter, two who are not active, and four on another plan.

    The "newcomers" case moves one of the last four onto the plan, as its newcomer.
    """
    draw = world.draw
    customers = []
    for company, contact in zip(world.companies(10), world.people(10), strict=True):
        since = date(draw.integer(2021, 2024), draw.integer(1, 12), draw.integer(1, 28))
        customers.append(Subscriber(company, contact, plan, draw.integer(240, 780, step=5), since))

    largest, loyal, nearly_loyal, nearly_new, cancelled, paused, *on_other_plan = customers
    largest.fee = draw.integer(900, 1400, step=5)
    loyal.since = date(2019, 12, draw.integer(2, 20))
    nearly_loyal.since = date(2020, 1, draw.integer(2, 20))
    cancelled.status = "Cancelled"
    paused.status = "Paused"
    for customer in on_other_plan:
        customer.plan = other_plan

    if world.case == "newcomers":
        nearly_new.since = date(2024, 12, 30)
        newcomer = on_other_plan[0]
        newcomer.plan = plan
        newcomer.since = date(2025, 1, draw.integer(2, 20))
    elif world.case == "fixed price":
        # One fix ends after the rise begins, one before, and one on that very day.
        largest.fixed_until = begins + timedelta(days=draw.integer(20, 90))
        loyal.fixed_until = begins - timedelta(days=draw.integer(5, 30))
        nearly_loyal.fixed_until = begins
    return customers


def _row(customer: Subscriber) -> list[object]:
    return [
        customer.company,
        customer.contact,
        customer.plan,
        customer.status,
        customer.since,
        customer.fixed_until,
        customer.fee,
        None,
    ]


def _new_fee(case: str, customer: Subscriber, percent: int, cap: int) -> float:
    rise = customer.fee * percent / 100
    if case == "loyalty" and customer.since.year < 2020:
        rise /= 2
    elif case == "cap":
        rise = min(rise, cap)
    fee = cents(customer.fee + rise)
    if case == "round figures":
        return 5.0 * math.floor(fee / 5)
    return fee


def _letter_checks(customer: Subscriber, path: str, fee: float, takes_effect: date) -> list[OfficeCheck]:
    swaps = [
        Swap("[Contact]", customer.contact.in_full),
        Swap("[Old fee]", customer.fee),
        Swap("[New fee]", fee),
        Swap("[Date]", takes_effect),
    ]
    note = Content(
        {"New fee": dollars(fee, "month")},
        allowed_extras=[takes_effect, customer.company],
        misleading=["lowering", "lower"],
        allowed_words="fee price pricing rise increase change monthly month plan subscription effective effect from "
        "letter explain",
    )
    return [
        Edited(f"{customer.company} has a letter", path, swaps, template=TEMPLATE),
        Sent(
            f"{customer.company} is sent it", [customer.contact], note, subject="Your monthly fee", attachments=[path]
        ),
    ]
