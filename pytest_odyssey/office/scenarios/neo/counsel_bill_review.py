from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Block,
    Content,
    Heading,
    Job,
    Name,
    Rows,
    Table,
    World,
    Written,
    cents,
    day,
    dollars,
    money,
    scenario,
)

LEDGER = "data/legal_spend.xlsx"
LEGAL = ("Drafting the defence", "Reviewing disclosure", "Preparing a witness", "Advising on settlement")
CLERICAL = ("Photocopying and binding", "Booking meeting rooms", "Scanning and filing")


@dataclass
class TimeEntry:
    when: date
    who: Name
    work: str
    hours: float
    rate: int
    allowed: float
    """The hours that the guidelines and the case's rule leave."""


@scenario(apps=("pdf", "word", "excel"), cases=("long day", "two at a hearing", "unapproved", "old time", "research"))
def counsel_bill_review(world: World) -> Job:
    """Cut a law firm's bill down to the guidelines, line by line, and tell the firm."""
    draw = world.draw
    firm, other_firm = world.companies(2)
    lawyers = world.people(3)
    rates = dict(
        zip(lawyers, (draw.integer(480, 560, 20), draw.integer(300, 380, 20), draw.integer(160, 220, 20)), strict=True)
    )
    earlier, number, third = world.codes("INV", 3)
    issued, name = world.workday(-8), firm.lower()
    old, new = 75, draw.choice([25, 50])
    entries, rule = _entries(world, rates, issued, firm)
    codes = world.codes("TE", len(entries))
    billed = cents(sum(each.hours * each.rate for each in entries))
    lines = [
        [code, x.when, x.who, x.work, x.hours, x.rate, f"{x.hours * x.rate:.2f}"]
        for code, x in zip(codes, entries, strict=True)
    ]
    table = Table([["Entry", "Date", "Lawyer", "Work", "Hours", "Rate", "Amount"], *lines])
    head: list[Block] = [Heading(f"{firm} LLP: invoice {number}"), f"Issued on {day(issued)} {issued.year}"]
    world.document(f"data/legal/{name}_{number}.pdf", [*head, table, f"Total: {money(billed)}"])
    _guidelines(world, firm, rates)
    paid = world.amount(6000, 12000)
    rows = [
        [firm, earlier, paid, paid],
        [firm, number, billed, None],
        [other_firm, third, world.amount(3000, 9000), None],
    ]
    ledger = world.table(LEDGER, "Bills", ["Firm", "Invoice", "Billed", "Approved"], rows, title="Outside counsel")

    world.say(
        f"Check the open {firm} bill against this year's *billing guidelines*. What I tell you comes on top of them."
    )
    share = world.revised(
        old,
        new,
        first=f"We pay {firm} for travel time at *{old}%* of the lawyer's agreed rate.",
        then=f"I reread the {firm} engagement letter, and travel is paid at only *{new}%* of the agreed rate.",
    )
    world.say(rule)
    world.say(
        f"List the {firm} cuts on a new sheet *Deductions* in the legal spend workbook, columns *Entry* and "
        "*Deduction*: "
        "one row per entry cut, in positive dollars."
    )
    world.say(f"Whatever is left of the {firm} bill goes under *Approved* on the Bills sheet.")
    letter = f"data/legal/{name}_letter.docx"
    world.say(
        f"Draft a letter to {firm} as *{letter}* with the lines *Invoice: NUMBER*, *Deducted: AMOUNT* and *Payable: "
        "AMOUNT*. "
        "I'll post it myself."
    )
    world.aside(f"{other_firm} work for a fixed fee, so their bill doesn't need going through. I'll approve it later.")

    cuts = []
    for code, each in zip(codes, entries, strict=True):
        rate = min(each.rate, rates.get(each.who, rates[lawyers[2]])) * (share / 100 if "Travel" in each.work else 1)
        if cut := cents(each.hours * each.rate - each.allowed * rate):
            cuts.append((code, cut))
    deducted = cents(sum(cut for _, cut in cuts))
    payable = cents(billed - deducted)
    content = Content(
        {"Invoice": number, "Deducted": dollars(deducted), "Payable": dollars(payable)},
        words="invoice bill billing review reviewed guidelines letter deduction against check completed llp draft",
    )
    return Job(
        request=f"[Please go through|Time to review] the bill from {firm} and finish it off as we said.",
        topic=f"the {firm} bill",
        checks=[
            Rows("the cuts are listed", LEDGER, "Deductions", ["Entry", "Deduction"], cuts),
            ledger.gets("the rest is approved", "Approved", {1: payable}),
            Written("the letter is drafted", letter, content),
        ],
    )


def _entries(world: World, rates: dict[Name, int], issued: date, firm: str) -> tuple[list[TimeEntry], str]:
    """The bill's lines by date, and the user's rule for the case."""
    draw, (partner, associate, junior) = world.draw, rates
    days = draw.shuffled(world.workday(-ago) for ago in range(10, 32))

    def entry(
        who: Name, work: str, hours: float = 0, *, cut: float = 0, over: int = 0, when: date | None = None
    ) -> TimeEntry:
        hours = hours or draw.integer(3, 11) / 2
        return TimeEntry(when or days.pop(), who, work, hours, rates.get(who, 290) + over, hours - cut)

    entries = [entry(who, draw.choice(LEGAL)) for who in (partner, associate, junior, associate)]
    entries += [entry(partner, LEGAL[3], over=40), entry(junior, LEGAL[1], over=-20)]
    entries += [entry(associate, "Travel to court", over=20), entry(partner, "Travel to the client")]
    entries += [
        entry(junior, work, hours, cut=hours) for work, hours in zip(draw.sample(CLERICAL, 2), (1.5, 2.5), strict=True)
    ]
    shared, extra = days.pop(), draw.integer(2, 5) / 2
    if world.case == "long day":
        entries += [
            entry(associate, LEGAL[0], 5.5, when=shared),
            entry(associate, LEGAL[2], 2.5 + extra, cut=extra, when=shared),
        ]
        entries += [entry(partner, LEGAL[2], 8, when=shared)]
        rule = (
            f"Nobody at {firm} is paid for more than *8 hours* in a day. Take the excess off their last entry that day."
        )
    elif world.case == "two at a hearing":
        entries += [entry(junior, "Attending the hearing", 3 + extra, cut=3 + extra, when=shared)]
        entries += [
            entry(associate, "Attending the hearing", 3 + extra, when=shared),
            entry(junior, "Attending the hearing"),
        ]
        rule = (
            f"When two {firm} lawyers attend a hearing on the same day, we pay only for the one with the *higher rate*."
        )
    elif world.case == "unapproved":
        newcomer = world.namesake(associate)
        entries += [entry(newcomer, LEGAL[1]), entry(newcomer, "Travel to court")]
        rule = (
            f"For anyone at {firm} who isn't in the guidelines, take the *lowest rate listed* there as the agreed rate."
        )
    elif world.case == "old time":
        entries += [entry(associate, LEGAL[0], 3, cut=3, when=issued - timedelta(draw.choice([91, 98])))]
        entries += [entry(partner, LEGAL[1], when=issued - timedelta(84))]
        rule = f"We pay {firm} nothing for work done more than *90 days* before the invoice was issued."
    else:
        research = zip(sorted(days[:3]), (junior, associate, junior), (4, 2 + extra, 3), (0, extra, 3), strict=True)
        entries += [entry(who, "Legal research", hours, cut=cut, when=when) for when, who, hours, cut in research]
        rule = f"Legal research by {firm} is capped at *6 hours* a bill. Pay the earliest hours and cut the rest."
    return sorted(entries, key=lambda each: each.when), rule


def _guidelines(world: World, firm: str, rates: dict[Name, int]) -> None:
    for year, less in ((2025, 0), (2024, 20)):
        blocks: list[Block] = [
            Heading(f"Billing guidelines {year}: {firm}"),
            "1. Time is paid at the agreed hourly rate below, or at the rate billed if that is lower.",
            Table([["Lawyer", "Agreed rate"], *([who, money(rate - less)] for who, rate in rates.items())]),
            "2. Clerical work, such as copying, scanning, filing and booking rooms, is not paid.",
            f"3. These terms apply to every invoice issued in {year}, whenever the work was done.",
        ]
        world.document(f"data/legal/{firm.lower()}_guidelines_{year}.docx", blocks, needed=not less)
