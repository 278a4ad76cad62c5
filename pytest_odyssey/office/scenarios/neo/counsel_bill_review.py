"""The user wants a law firm's bill cut down to the billing guidelines, line by line.

The guidelines cap each lawyer's rate and pay nothing for clerical work. Travel is paid at a share of the rate, which
is revised in the chat. The agent lists the cuts, approves the rest and drafts a letter. Each case adds a rule:

- long day: nobody is paid for more than eight hours in a day.
- two at a hearing: only the dearer of two lawyers at one hearing is paid.
- unapproved: a lawyer who is not in the guidelines gets the lowest rate there.
- old time: work from more than 90 days before the invoice is not paid.
- research: legal research is capped at six hours.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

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
DRAFTING = "Drafting the defence"
DISCLOSURE = "Reviewing disclosure"
WITNESS = "Preparing a witness"
SETTLEMENT = "Advising on settlement"
LEGAL = (DRAFTING, DISCLOSURE, WITNESS, SETTLEMENT)
CLERICAL = ("Photocopying and binding", "Booking meeting rooms", "Scanning and filing")
HEARING = "Attending the hearing"
UNLISTED_RATE = 290
"""What the firm bills for a lawyer who is not in the guidelines."""


@dataclass
class TimeEntry:
    """A time entry is one line of the bill."""

    when: date
    lawyer: Name
    work: str
    hours: float
    rate: int
    """The hourly rate that the firm billed, which may differ from the agreed one."""
    allowed_hours: float
    """The hours that the guidelines and the case's rule leave."""

    @property
    def amount(self) -> float:
        return self.hours * self.rate


@scenario(
    apps=("pdf", "word", "excel"),
    cases=("long day", "two at a hearing", "unapproved", "old time", "research"),
    lines_of_work=("legal", "money", "buying", "travel"),
    opening=(
        "I nearly fell off my chair when I opened {topic}. Lawyers!",
        "It sounds worth reading line by line.",
    ),
)
def counsel_bill_review(world: World) -> Job:
    """Cut a law firm's bill down to the guidelines, line by line, and tell the firm."""
    draw = world.draw

    # The firm, its lawyers and their agreed rates.
    firm, other_firm = world.companies(2)
    partner, associate, junior = world.people(3)
    rates = {
        partner: draw.integer(480, 560, 20),
        associate: draw.integer(300, 380, 20),
        junior: draw.integer(160, 220, 20),
    }

    # The files: the bill, this year's guidelines and last year's, and the ledger of bills.
    paid_invoice, invoice, other_invoice = world.codes("INV", 3)
    issued = world.workday(-8)
    old, new = 75, draw.choice([25, 50])  # the percentage at which travel is paid, before and after the revision
    drawn_entries = _draw_entries(world, rates, issued)
    entries = dict(zip(world.codes("TE", len(drawn_entries)), drawn_entries, strict=True))
    billed = cents(sum(entry.amount for entry in entries.values()))
    _add_bill(world, firm, invoice, issued, entries, billed)
    _add_guidelines(world, firm, 2025, rates, needed=True)
    _add_guidelines(world, firm, 2024, {lawyer: rate - 20 for lawyer, rate in rates.items()}, needed=False)
    paid = world.amount(6000, 12000)
    open_bill = [firm, invoice, billed, None]
    rows = [[firm, paid_invoice, paid, paid], open_bill, [other_firm, other_invoice, world.amount(3000, 9000), None]]
    ledger = world.table(LEDGER, "Bills", ["Firm", "Invoice", "Billed", "Approved"], rows, title="Outside counsel")

    # What is said in the chat.
    world.say(
        f"Check the open {firm} bill against this year's *billing guidelines*. What I tell you comes on top of them."
    )
    travel_percent = world.revised(
        old,
        new,
        first=f"We pay {firm} for travel time at *{old}%* of the lawyer's agreed rate.",
        then=f"I reread the {firm} engagement letter, and travel is paid at only *{new}%* of the agreed rate.",
    )
    rules = {
        "long day": f"Nobody at {firm} is paid for more than *8 hours* in a day. Take the excess off their last entry "
        "that day.",
        "two at a hearing": f"When two {firm} lawyers attend a hearing on the same day, we pay only for the one with "
        "the *higher rate*.",
        "unapproved": f"For anyone at {firm} who isn't in the guidelines, take the *lowest rate listed* there as the "
        "agreed rate.",
        "old time": f"We pay {firm} nothing for work done more than *90 days* before the invoice was issued.",
        "research": f"Legal research by {firm} is capped at *6 hours* a bill. Pay the earliest hours and cut the rest.",
    }
    world.say(rules[world.case])
    world.say(
        f"List the {firm} cuts on a new sheet *Deductions* in the legal spend workbook, columns *Entry* and "
        "*Deduction*: one row per entry cut, in positive dollars."
    )
    world.say(f"Whatever is left of the {firm} bill goes under *Approved* on the Bills sheet.")
    letter = f"data/legal/{firm.lower()}_letter.docx"
    world.say(
        f"Draft a letter to {firm} as *{letter}* with the lines *Invoice: NUMBER*, *Deducted: AMOUNT* and "
        "*Payable: AMOUNT*. I'll post it myself."
    )
    world.aside(f"{other_firm} work for a fixed fee, so their bill doesn't need going through. I'll approve it later.")

    # The right answer.
    cuts = {}
    for code, entry in entries.items():
        agreed_rate = rates.get(entry.lawyer, min(rates.values()))
        payable_rate: float = min(entry.rate, agreed_rate)
        if "Travel" in entry.work:
            payable_rate *= travel_percent / 100
        cut = cents(entry.amount - entry.allowed_hours * payable_rate)
        if cut:
            cuts[code] = cut
    deducted = cents(sum(cuts.values()))
    payable = cents(billed - deducted)

    # The checks.
    content = Content(
        {"Invoice": invoice, "Deducted": dollars(deducted), "Payable": dollars(payable)},
        misleading=["in full", "paid"],
        allowed_words="invoice bill billing review reviewed guidelines letter deduction against check completed llp "
        "draft approved payment",
    )
    return Job(
        request=f"[Please go through|Time to review] the bill from {firm} and finish it off as we said.",
        topic=f"the {firm} bill",
        checks=[
            Rows("the cuts are listed", LEDGER, "Deductions", ["Entry", "Deduction"], list(cuts.items())),
            ledger.gets("the rest is approved", "Approved", {rows.index(open_bill): payable}),
            Written("the letter is drafted", letter, content),
        ],
    )


def _draw_entries(world: World, rates: dict[Name, int], issued: date) -> list[TimeEntry]:
    """Return the lines of the bill, by date."""
    draw = world.draw
    partner, associate, junior = rates
    unused_days = draw.shuffled(world.workday(-days_ago) for days_ago in range(10, 32))

    def entry(
        lawyer: Name,
        work: str,
        hours: float | None = None,
        *,
        cut: float = 0,
        markup: int = 0,
        when: date | None = None,
    ) -> TimeEntry:
        """Return an entry billed at `markup` above the agreed rate, of which `cut` hours are not to be paid."""
        if hours is None:
            hours = draw.integer(3, 11) / 2
        billed_rate = rates.get(lawyer, UNLISTED_RATE) + markup
        return TimeEntry(when or unused_days.pop(), lawyer, work, hours, billed_rate, allowed_hours=hours - cut)

    # Every bill has sound entries, entries at the wrong rate, travel and clerical work.
    entries = [entry(lawyer, draw.choice(LEGAL)) for lawyer in (partner, associate, junior, associate)]
    entries += [
        entry(partner, SETTLEMENT, markup=40),
        entry(junior, DISCLOSURE, markup=-20),
        entry(associate, "Travel to court", markup=20),
        entry(partner, "Travel to the client"),
    ]
    for work, hours in zip(draw.sample(CLERICAL, 2), (1.5, 2.5), strict=True):
        entries.append(entry(junior, work, hours, cut=hours))

    # Each case adds entries that its rule cuts, and most add a similar entry that it does not cut.
    same_day = unused_days.pop()
    extra_hours = draw.integer(2, 5) / 2
    if world.case == "long day":
        entries += [
            entry(associate, DRAFTING, 5.5, when=same_day),
            entry(associate, WITNESS, 2.5 + extra_hours, cut=extra_hours, when=same_day),
            entry(partner, WITNESS, 8, when=same_day),
        ]
    elif world.case == "two at a hearing":
        hearing_hours = 3 + extra_hours
        entries += [
            entry(junior, HEARING, hearing_hours, cut=hearing_hours, when=same_day),
            entry(associate, HEARING, hearing_hours, when=same_day),
            entry(junior, HEARING),
        ]
    elif world.case == "unapproved":
        newcomer = world.namesake(associate)  # a namesake shares only the first name
        entries += [entry(newcomer, DISCLOSURE), entry(newcomer, "Travel to court")]
    elif world.case == "old time":
        entries += [
            entry(associate, DRAFTING, 3, cut=3, when=issued - timedelta(draw.choice([91, 98]))),
            entry(partner, DISCLOSURE, when=issued - timedelta(84)),
        ]
    elif world.case == "research":
        first_day, second_day, third_day = sorted(unused_days[:3])
        entries += [
            entry(junior, "Legal research", 4, when=first_day),
            entry(associate, "Legal research", 2 + extra_hours, cut=extra_hours, when=second_day),
            entry(junior, "Legal research", 3, cut=3, when=third_day),
        ]
    return sorted(entries, key=lambda line: line.when)


def _add_bill(world: World, firm: str, invoice: str, issued: date, entries: dict[str, TimeEntry], total: float) -> None:
    rows = [
        [code, entry.when, entry.lawyer, entry.work, entry.hours, entry.rate, f"{entry.amount:.2f}"]
        for code, entry in entries.items()
    ]
    blocks: list[Block] = [
        Heading(f"{firm} LLP: invoice {invoice}"),
        f"Issued on {day(issued)} {issued.year}",
        Table([["Entry", "Date", "Lawyer", "Work", "Hours", "Rate", "Amount"], *rows]),
        f"Total: {money(total)}",
    ]
    world.document(f"data/legal/{firm.lower()}_{invoice}.pdf", blocks)


def _add_guidelines(world: World, firm: str, year: int, rates: dict[Name, int], *, needed: bool) -> None:
    rows = [[lawyer, money(rate)] for lawyer, rate in rates.items()]
    blocks: list[Block] = [
        Heading(f"Billing guidelines {year}: {firm}"),
        "1. Time is paid at the agreed hourly rate below, or at the rate billed if that is lower.",
        Table([["Lawyer", "Agreed rate"], *rows]),
        "2. Clerical work, such as copying, scanning, filing and booking rooms, is not paid.",
        f"3. These terms apply to every invoice issued in {year}, whenever the work was done.",
    ]
    world.document(f"data/legal/{firm.lower()}_guidelines_{year}.docx", blocks, needed=needed)
