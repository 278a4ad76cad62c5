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
    rep: Name
    amount: int
    signed: date
    paid: date | None
    kind: str = "New"
    discount: int = 0
    partner: Name | None = None
    refunded: date | None = None


@scenario(apps=("excel", "pdf", "email"), cases=("shared", "renewals", "clawback", "deep discount", "new starter"))
def commission_statements(world: World) -> Job:
    """Work out a team's tiered commission, and send each rep a statement of their own."""
    draw = world.draw
    city, other_city = world.cities(2)
    reps = world.people(3)
    outsider = world.namesake(reps[0])
    end = world.today.replace(day=1) - timedelta(1)
    start = end.replace(day=1)
    quotas = {rep: draw.integer(24000, 36000, 2000) for rep in [*reps, outsider]}
    base, old, new = draw.integer(3, 5), draw.integer(9, 10), draw.integer(6, 8)
    deals = _deals(world, reps, outsider, start)
    everyone = sorted(quotas)
    rows = [[rep, other_city if rep == outsider else city, None] for rep in everyone]
    payout = world.table(SALES, "Payout", ["Rep", "Team", "Commission"], rows)
    for year, cut in ((start.year, 0), (start.year - 1, 4000)):
        table = Table([["Rep", "Monthly quota"], *([rep, money(quotas[rep] - cut)] for rep in everyone)])
        rate = (
            f"Commission is {base}% of a month's sales up to the quota. Team leads set the rate on the part above it."
        )
        world.document(f"data/commission_plan_{year}.pdf", [Heading(f"Sales plan {year}"), rate, table], needed=not cut)

    world.say(
        f"This {city} commission run covers deals *paid from {day(start)} to {day(end)}*, whenever they were signed. "
        "Quotas and the base rate are in this year's plan."
    )
    upper = world.revised(
        old,
        new,
        first=f"My {city} reps earn *{old}%* on whatever they sell above quota.",
        then=f"I couldn't get that above-quota rate approved for {city}. It's going to be *{new}%*.",
    )
    world.say(
        {
            "shared": f"A shared deal in {city} counts *half each* for the rep and the person it's shared with.",
            "renewals": f"For {city} commission, a renewal counts as *a quarter* of its amount, towards quota as well.",
            "clawback": f"An older {city} deal that was *refunded during the commission month* comes off that month's "
            "sales in full.",
            "deep discount": f"{city} deals sold at more than *15%* discount don't count for commission at all. "
            "Amounts are already net.",
            "new starter": f"*{reps[0]}* is still new in {city}, so use *half the quota* for their commission.",
        }[world.case]
    )
    world.say(
        f"Every {city} rep gets a PDF, *data/statements/LASTNAME.pdf* with the last name in lower case, and three "
        "lines: "
        "*Rep: NAME*, *Sales counted: AMOUNT* and *Commission: AMOUNT*."
    )
    world.say(
        f"Mail each {city} rep their own statement, repeating the *Commission line* in the text. Name no other rep."
    )
    world.say(f"Payroll reads the *Payout* sheet, so the {city} commissions go there too. Other teams do their own.")
    world.aside(f"I hear the {other_city} team pays {old + 2}% above quota, and on signature at that.")

    checks: list[OfficeCheck] = []
    earned = {}
    for rep in reps:
        sales = cents(sum(_credit(world.case, each, rep, start, end) for each in deals))
        quota = quotas[rep] / (2 if world.case == "new starter" and rep == reps[0] else 1)
        world.require(sales > quota or rep != reps[0])
        pay = earned[rep] = cents((min(sales, quota) * base + max(0, sales - quota) * upper) / 100)
        path, others = f"data/statements/{rep.last.lower()}.pdf", [each for each in reps if each != rep]
        statement = Content(
            {"Rep": rep, "Sales counted": dollars(sales), "Commission": dollars(pay)},
            omits=others,
            words="commission statement sales rep run team month period earned",
        )
        letter = Content(
            {"Commission": dollars(pay)}, omits=others, words="commission statement sales run team month period earned"
        )
        checks.append(Written(f"{rep} has a statement", path, statement))
        checks.append(Sent(f"{rep} is sent it", [rep], letter, "Your commission", attachments=[path]))
    checks.append(payout.gets("payroll has the figures", "Commission", {everyone.index(x): earned[x] for x in reps}))
    request = f"[Please do|Time to do] the commission run for the {city} team."
    return Job(request, f"the {city} commissions", checks)


def _deals(world: World, reps: list[Name], outsider: Name, start: date) -> list[Deal]:
    draw, deals = world.draw, []
    for rep in [*reps, outsider]:
        for offset in (draw.integer(0, 8), draw.integer(9, 18), draw.integer(19, 27), -draw.integer(1, 12), None):
            paid = None if offset is None else start + timedelta(offset)
            signed = (paid or start + timedelta(40)) - timedelta(draw.integer(15, 35))
            deals.append(Deal(rep, draw.integer(7000, 17000, 100), signed, paid, discount=draw.choice([0, 5, 10])))
    if world.case == "shared":
        deals[1].partner, deals[6].partner, deals[16].partner = reps[1], outsider, reps[2]
    elif world.case == "renewals":
        deals[0].kind = deals[7].kind = deals[13].kind = "Renewal"
    elif world.case == "clawback":
        deals[8].refunded = start + timedelta(draw.integer(3, 20))
        deals[13].paid, deals[13].signed = start - timedelta(20), start - timedelta(42)
        deals[13].refunded = start - timedelta(2)
    elif world.case == "deep discount":
        deals[2].discount, deals[5].discount, deals[11].discount = 15, 18, 20
    header = ["Deal", "Rep", "Signed", "Paid", "Net amount", "Type", "Discount %", "Shared with", "Refunded"]
    numbered = zip(world.codes("DL", len(deals)), sorted(deals, key=lambda each: each.signed), strict=True)
    rows = [
        [code, x.rep, x.signed, x.paid, x.amount, x.kind, x.discount, x.partner, x.refunded] for code, x in numbered
    ]
    world.table(SALES, "Deals", header, rows)
    return deals


def _credit(case: str, deal: Deal, rep: Name, start: date, end: date) -> float:
    if rep not in (deal.rep, deal.partner) or (case == "deep discount" and deal.discount > 15):
        return 0
    if deal.refunded and start <= deal.refunded <= end:
        return -deal.amount
    if deal.paid is None or not start <= deal.paid <= end:
        return 0
    return deal.amount / (2 if deal.partner else 4 if deal.kind == "Renewal" else 1)
