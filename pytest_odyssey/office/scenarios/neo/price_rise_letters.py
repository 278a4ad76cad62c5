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
    company: str
    contact: Name
    plan: str
    fee: int
    since: date
    status: str = "Active"
    fixed: date | None = None


@scenario(apps=("excel", "word", "email"), cases=("fixed price", "loyalty", "cap", "newcomers", "round figures"))
def price_rise_letters(world: World) -> Job:
    """Merge a price rise into a letter for each customer on one plan."""
    draw = world.draw
    plan, other_plan = world.projects(2)
    begins = (world.today + timedelta(75)).replace(day=1)
    old, new = draw.integer(9, 12), draw.choice([6, 8])
    customers = _customers(world, plan, other_plan, begins)
    listed = sorted(customers, key=lambda each: each.company)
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
    rows = [[x.company, x.contact, x.plan, x.status, x.since, x.fixed, x.fee, None] for x in listed]
    sheet = world.table("data/subscriptions.xlsx", "Customers", header, rows, title="Subscriptions")
    world.document(TEMPLATE, LETTER)
    world.document("data/templates/price_letter_2023.docx", [*LETTER[:2], "Fees rise by 4% next year."], needed=False)
    cap = round(customers[0].fee * new / 100) - draw.integer(5, 12)

    percent = world.revised(
        old,
        new,
        first=f"Monthly fees on the {plan} plan are going up by *{old}%*.",
        then=f"The board thought the {plan} rise too steep and settled on *{new}%*.",
    )
    world.say(f"The {plan} rise starts on *{day(begins)}*, and it's only for customers whose status is *Active*.")
    world.say(
        {
            "fixed price": f"If any {plan} customer's price is still fixed when the rise starts, theirs takes effect "
            "*the day after* the fix ends.",
            "loyalty": f"Anyone on {plan} who joined us *before 2020* gets only *half* the rise.",
            "cap": f"No {plan} customer should pay more than *{money(cap)}* a month extra, so stop there.",
            "newcomers": f"Spare the {plan} customers who joined *in 2025*: no rise and no letter.",
            "round figures": f"New {plan} fees should look tidy, so round each *down* to a multiple of *$5*.",
        }[world.case]
    )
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

    checks: list[OfficeCheck] = []
    fees = {}
    for row, each in enumerate(listed):
        path = f"data/letters/{each.company.lower()}.docx"
        if each.plan != plan or each.status != "Active" or each.since.year == 2025:
            checks += [Absent(f"{each.company} has no letter", path)] if each.plan == plan else []
            continue
        fee = fees[row] = _new_fee(world.case, each, percent, cap)
        when = max(begins, each.fixed + timedelta(1)) if each.fixed else begins
        swaps = [Swap("[Contact]", each.contact), Swap("[Old fee]", each.fee), Swap("[New fee]", fee)]
        note = Content(
            {"New fee": dollars(fee, "month")},
            extras=[when, each.company],
            words="fee price pricing rise increase change monthly month plan subscription effective effect from"
            " letter explain",
        )
        checks += [
            Edited(f"{each.company} has a letter", path, [*swaps, Swap("[Date]", when)], template=TEMPLATE),
            Sent(f"{each.company} is sent it", [each.contact], note, "Your monthly fee", attachments=[path]),
        ]
    checks.append(sheet.gets("the new fees are listed", "New fee", {row: fees.get(row) for row in range(len(rows))}))
    return Job(f"[Please announce|We're ready to announce] the {plan} price rise.", f"the {plan} price rise", checks)


def _customers(world: World, plan: str, other_plan: str, begins: date) -> list[Subscriber]:
    """The first four get a letter."""
    draw, customers = world.draw, []
    for company, contact in zip(world.companies(10), world.people(10), strict=True):
        since = date(draw.integer(2021, 2024), draw.integer(1, 12), draw.integer(1, 28))
        customers.append(Subscriber(company, contact, plan, draw.integer(240, 780, 5), since))
    customers[0].fee = draw.integer(900, 1400, 5)
    customers[1].since, customers[2].since = date(2019, 12, draw.integer(2, 20)), date(2020, 1, draw.integer(2, 20))
    customers[4].status, customers[5].status = "Cancelled", "Paused"
    for each in customers[6:]:
        each.plan = other_plan
    if world.case == "newcomers":
        customers[3].since = date(2024, 12, 30)
        customers[6].plan, customers[6].since = plan, date(2025, 1, draw.integer(2, 20))
    if world.case == "fixed price":
        for each, days in zip(customers, (draw.integer(20, 90), -draw.integer(5, 30), 0), strict=False):
            each.fixed = begins + timedelta(days)
    return customers


def _new_fee(case: str, customer: Subscriber, percent: int, cap: int) -> float:
    rise = customer.fee * percent / (200 if case == "loyalty" and customer.since.year < 2020 else 100)
    fee = cents(customer.fee + (min(rise, cap) if case == "cap" else rise))
    return 5.0 * math.floor(fee / 5) if case == "round figures" else fee
