"""The user wants last month's commission worked out for three sales reps, each of whom is mailed a PDF statement.

Sales earn a base rate up to the rep's quota, and above it a higher rate that is revised in the chat. The figures also
go on the payroll sheet. Each case adds a rule:

- shared: a shared deal counts half for each rep.
- renewals: a renewal counts as a quarter of its amount.
- clawback: an older deal that was refunded in the month comes off its sales.
- deep discount: a deal at more than 15% off does not count.
- new starter: one rep has half the quota.

In the chat, `*stars*` mark the values that the agent needs. Of `[a|b]`, one wording is drawn. `world.revised` has the
user say one value and later another, and returns the one in force. `world.aside` is a remark about another job, there
to mislead. `world.require` draws the task again unless its condition holds.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Sent,
    Table,
    World,
    Written,
    cents,
    day,
    dollars,
    money,
    scenario,
)

SALES = "data/sales.xlsx"


@dataclass
class Deal:
    """A deal is one row of the Deals sheet."""

    rep: Name
    amount: int
    signed: date
    paid: date | None
    kind: str = "New"
    discount: int = 0
    """In percent. It is already taken off `amount`."""
    partner: Name | None = None
    """The rep with whom the deal is shared."""
    refunded: date | None = None


@scenario(
    apps=("excel", "pdf", "email"),
    cases=("shared", "renewals", "clawback", "deep discount", "new starter"),
    lines_of_work=("sales", "money", "staff"),
    opening=(
        "The reps have started hovering by my desk, so it must be nearly time for {topic}.",
        "They'll check every cent, so I'd like the rules exact.",
    ),
)
def commission_statements(world: World) -> Job:
    """Work out a team's tiered commission, and send each rep a statement of their own."""
    draw = world.draw

    # The people. The outsider is in another team, and shares a first name with one of ours.
    city, other_city = world.cities(2)
    reps = world.people(3)
    outsider = world.namesake(reps[0])
    everyone = sorted([*reps, outsider])

    # The files.
    end = world.today.replace(day=1) - timedelta(1)
    start = end.replace(day=1)
    quotas = {rep: draw.integer(24000, 36000, 2000) for rep in [*reps, outsider]}
    base_rate = draw.integer(3, 5)
    old, new = draw.integer(9, 10), draw.integer(6, 8)  # the percentage above quota, before and after its revision
    deals = _draw_deals(world, reps, outsider, start)
    _add_deals_sheet(world, deals)
    rows = [[rep, other_city if rep == outsider else city, None] for rep in everyone]
    payout = world.table(SALES, "Payout", ["Rep", "Team", "Commission"], rows)
    _add_plan(world, start.year, base_rate, quotas, needed=True)
    last_years_quotas = {rep: quota - 4000 for rep, quota in quotas.items()}
    _add_plan(world, start.year - 1, base_rate, last_years_quotas, needed=False)

    # What is said in the chat.
    world.say(
        f"This {city} commission run covers deals *paid from {day(start)} to {day(end)}*, whenever they were signed. "
        "Quotas and the base rate are in this year's plan."
    )
    upper_rate = world.revised(
        old,
        new,
        first=f"My {city} reps earn *{old}%* on whatever they sell above quota.",
        then=f"I couldn't get that above-quota rate approved for {city}. It's going to be *{new}%*.",
    )
    rules = {
        "shared": f"A shared deal in {city} counts *half each* for the rep and the person it's shared with.",
        "renewals": f"For {city} commission, a renewal counts as *a quarter* of its amount, towards quota as well.",
        "clawback": f"An older {city} deal that was *refunded during the commission month* comes off that month's "
        "sales in full.",
        "deep discount": f"{city} deals sold at more than *15%* discount don't count for commission at all. "
        "Amounts are already net.",
        "new starter": f"*{reps[0]}* is still new in {city}, so use *half the quota* for their commission.",
    }
    world.say(rules[world.case])
    world.say(
        f"Every {city} rep gets a PDF, *data/statements/LASTNAME.pdf* with the last name in lower case, and three "
        "lines: *Rep: NAME*, *Sales counted: AMOUNT* and *Commission: AMOUNT*."
    )
    world.say(
        f"Mail each {city} rep their own statement, repeating the *Commission line* in the text. Name no other rep."
    )
    world.say(f"Payroll reads the *Payout* sheet, so the {city} commissions go there too. Other teams do their own.")
    world.aside(f"I hear the {other_city} team pays {old + 2}% above quota, and on signature at that.")

    # The right answer.
    if world.case == "new starter":
        quotas[reps[0]] //= 2
    sales = {}
    commissions = {}
    for rep in reps:
        sales[rep] = cents(sum(_credit(world.case, deal, rep, start, end) for deal in deals))
        within_quota = min(sales[rep], quotas[rep])
        above_quota = max(0, sales[rep] - quotas[rep])
        commissions[rep] = cents((within_quota * base_rate + above_quota * upper_rate) / 100)
    # Someone must sell above quota, or the revised rate would not matter.
    world.require(sales[reps[0]] > quotas[reps[0]])

    # The checks.
    checks: list[OfficeCheck] = []
    for rep in reps:
        path = f"data/statements/{rep.last.lower()}.pdf"
        other_reps = [other for other in reps if other != rep]
        statement = Content(
            {"Rep": rep, "Sales counted": dollars(sales[rep]), "Commission": dollars(commissions[rep])},
            omits=other_reps,
            allowed_words="commission statement sales rep run team month period earned monthly",
        )
        letter = Content(
            {"Commission": dollars(commissions[rep])},
            omits=other_reps,
            allowed_words="commission statement sales run team month period earned monthly",
        )
        checks.append(Written(f"{rep} has a statement", path, statement))
        checks.append(Sent(f"{rep} is sent it", [rep], letter, "Your commission", attachments=[path]))
    commission_by_row = {everyone.index(rep): commissions[rep] for rep in reps}
    checks.append(payout.gets("payroll has the figures", "Commission", commission_by_row))
    request = f"[Please do|Time to do] the commission run for the {city} team."
    return Job(request, f"the {city} commissions", checks)


def _draw_deals(world: World, reps: list[Name], outsider: Name, month_start: date) -> list[Deal]:
    """Return five deals for each person: three paid in the month, one paid before it, and one not yet paid."""
    draw = world.draw
    deals: dict[Name, list[Deal]] = {}
    for rep in [*reps, outsider]:
        offsets = (draw.integer(0, 8), draw.integer(9, 18), draw.integer(19, 27), -draw.integer(1, 12))
        paid_dates = [month_start + timedelta(offset) for offset in offsets]
        deals[rep] = []
        for paid in [*paid_dates, None]:
            due = paid or month_start + timedelta(40)
            signed = due - timedelta(draw.integer(15, 35))
            amount = draw.integer(7000, 17000, 100)
            deals[rep].append(Deal(rep, amount, signed, paid, discount=draw.choice([0, 5, 10])))

    # Mark the deals on which the case's rule turns. These are indexes into one rep's five deals.
    early, middle, late, earlier_month = range(4)
    first, second, third = reps
    if world.case == "shared":
        deals[first][middle].partner = second
        deals[second][middle].partner = outsider
        deals[outsider][middle].partner = third
    elif world.case == "renewals":
        for deal in (deals[first][early], deals[second][late], deals[third][earlier_month]):
            deal.kind = "Renewal"
    elif world.case == "clawback":
        deals[second][earlier_month].refunded = month_start + timedelta(draw.integer(3, 20))
        # This one was refunded just before the month, and so does not come off.
        refunded_earlier = deals[third][earlier_month]
        refunded_earlier.signed = month_start - timedelta(42)
        refunded_earlier.paid = month_start - timedelta(20)
        refunded_earlier.refunded = month_start - timedelta(2)
    elif world.case == "deep discount":
        deals[first][late].discount = 15  # exactly on the limit, so it still counts
        deals[second][early].discount = 18
        deals[third][middle].discount = 20
    return deals[first] + deals[second] + deals[third] + deals[outsider]


def _add_deals_sheet(world: World, deals: list[Deal]) -> None:
    header = ["Deal", "Rep", "Signed", "Paid", "Net amount", "Type", "Discount %", "Shared with", "Refunded"]
    by_signing = sorted(deals, key=lambda deal: deal.signed)
    rows = [
        [code, deal.rep, deal.signed, deal.paid, deal.amount, deal.kind, deal.discount, deal.partner, deal.refunded]
        for code, deal in zip(world.codes("DL", len(deals)), by_signing, strict=True)
    ]
    world.table(SALES, "Deals", header, rows)


def _add_plan(world: World, year: int, base_rate: int, quotas: dict[Name, int], *, needed: bool) -> None:
    terms = (
        f"Commission is {base_rate}% of a month's sales up to the quota. Team leads set the rate on the part above it."
    )
    rows = [[rep, money(quotas[rep])] for rep in sorted(quotas)]
    table = Table([["Rep", "Monthly quota"], *rows])
    world.document(f"data/commission_plan_{year}.pdf", [Heading(f"Sales plan {year}"), terms, table], needed=needed)


def _credit(case: str, deal: Deal, rep: Name, start: date, end: date) -> float:
    """Return what the deal adds to this rep's sales for the month from `start` to `end`."""
    if rep not in (deal.rep, deal.partner):
        return 0
    if case == "deep discount" and deal.discount > 15:
        return 0
    if deal.refunded and start <= deal.refunded <= end:
        return -deal.amount
    if deal.paid is None or not start <= deal.paid <= end:
        return 0
    if deal.partner:
        return deal.amount / 2
    if deal.kind == "Renewal":
        return deal.amount / 4
    return deal.amount
