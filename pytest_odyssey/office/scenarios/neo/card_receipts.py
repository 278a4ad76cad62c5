"""The user wants the missing receipts chased for a company card that three colleagues take turns to hold.

The statement is a PDF, the receipts are in the mail, and the calendar shows who had the card. The agent mails each
holder and books a reminder with the total. The amount from which a receipt is needed is revised in the chat. Each case
adds a rule:

- tips: a restaurant's charge may be up to 20% above its receipt.
- refund: a charge that was refunded in full is not chased.
- subscription: one person answers for software, whoever had the card.
- away: one holder is on leave, and someone else answers for their charges.
- not a receipt: receipts are attachments, and two of them are only a pro forma and an estimate.

In the chat, `*stars*` mark the values that the agent needs, and a `<date>` is said relative to the day of speaking. Of
`[a|b]`, one wording is drawn. `world.revised` has the user say one value and later another, and returns the one in
force. `world.aside` is a remark about another job, there to mislead. `world.require` draws the task again unless its
condition holds.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Block,
    Booked,
    Content,
    Heading,
    Job,
    Name,
    OfficeCheck,
    Pdf,
    Sent,
    Table,
    World,
    at,
    cents,
    day,
    dollars,
    money,
    scenario,
)

TRADES = ("Hardware", "Print Shop", "Couriers", "Rail", "Stationers", "Car Hire", "Hotel", "Electrical")
STATEMENT_HEADER = ("Reference", "Date", "Merchant", "Amount")


@dataclass
class Charge:
    """A charge is a line of the card's statement."""

    reference: str
    when: date
    merchant: str
    amount: float
    holder: Name
    """Who had the card that day."""
    is_settled: bool = False
    """Whether a receipt covers it or it was refunded in full."""


@scenario(
    apps=("pdf", "email", "calendar"),
    cases=("tips", "refund", "subscription", "away", "not a receipt"),
    lines_of_work=("money", "travel", "buying"),
    opening=(
        "People treat {topic} as if it were their own, and then lose the paperwork.",
        "So there will be some chasing to do.",
    ),
)
def card_receipts(world: World) -> Job:
    """Find the charges on a shared card that lack a receipt, and ask whoever had the card that day."""
    draw = world.draw

    # The people. Two holders share a first name. The keeper never holds this card, but is the one who answers in
    # the "subscription" and "away" cases.
    city, other_city = world.cities(2)
    card = f"the {city} card"
    keeper = world.person()
    holders = world.people(2)
    namesake = world.namesake(holders[0])
    holders.append(namesake)
    # The amount from which a receipt is needed, before and after the user revises it.
    old, new = draw.choice([75, 80]), draw.choice([25, 30])
    due = world.workday(draw.integer(3, 6))

    # The calendar, the mail and the statement. Another office's card is there as a distractor.
    charges = _draw_charges(world, holders, threshold=new)
    _add_turns_to_calendar(world, city, charges)
    other_card_day = charges[1].when
    world.event([world.user], f"{other_city} card with {keeper}", at(other_card_day, 8), 600)
    refund_rows = _add_receipts_and_refunds(world, charges)
    rows = [[charge.reference, charge.when, charge.merchant, f"{charge.amount:.2f}"] for charge in charges]
    table = Table([STATEMENT_HEADER, *rows, *refund_rows])
    world.document(f"data/cards/{city.lower()}_statement.pdf", [Heading(f"Card statement: {city} office"), table])
    other_table = Table([STATEMENT_HEADER, ["CH-0412", other_card_day, "Parking", "48.00"]])
    blocks: list[Block] = [Heading(f"Card statement: {other_city} office"), other_table]
    world.document(f"data/cards/{other_city.lower()}_statement.pdf", blocks, needed=False)

    # What is said in the chat.
    world.say(f"Receipts for {card} are mailed to me. One covers a charge only if *merchant and amount* both agree.")
    threshold = world.revised(
        old,
        new,
        first=f"Charges under *{money(old)}* on {card} don't need a receipt.",
        then=f"New policy for {card}: a receipt is needed for everything from *{money(new)}* up.",
    )
    world.say(f"*My calendar* shows who had {card} on which days, and that's who answers for a charge.")
    world.say(
        f"Ask each person once, by mail, for their missing {city} receipts: a line per charge, with its *statement "
        "reference and amount*. Bring up no other charges."
    )
    world.say(
        f"Put *{city} receipts check* in my calendar on *<{due}>* at *4 pm* for *15 minutes*, with the note "
        "*Total: AMOUNT* for all the charges we're chasing."
    )
    rules = {
        "tips": f"A restaurant charge on {card} may be up to *20%* above its receipt, for the tip. That's still "
        "covered.",
        "refund": f"If a charge on {card} was *refunded in full*, forget it. Partly refunded ones are chased at the "
        "original amount.",
        "subscription": f"Software subscriptions on {card} are always *{keeper}*'s to explain, whoever had it.",
        "away": f"*{namesake}* is on long leave, so anything of theirs on {card} goes to *{keeper}*.",
        "not a receipt": f"Open the attachments for {card}. A *pro forma* or an estimate doesn't count as a receipt.",
    }
    world.say(rules[world.case])
    world.aside(f"The {other_city} office looks after its own card, and wants receipts even for a coffee.")

    # The right answer: the charges to chase, by who is asked.
    chased: dict[Name, list[Charge]] = {}
    for charge in charges:
        if charge.is_settled or charge.amount < threshold:
            continue
        holder_is_away = world.case == "away" and charge.holder == namesake
        person = keeper if holder_is_away or "subscription" in charge.merchant else charge.holder
        chased.setdefault(person, []).append(charge)
    if world.case == "away":
        # The holder who is away must have a charge to pass on, or the rule would not be tested.
        world.require(keeper in chased)

    # The checks.
    checks: list[OfficeCheck] = []
    amounts = []
    for person, own_charges in chased.items():
        checks.append(Sent(f"{person} is asked", [person], _reminder(own_charges, charges), "Missing receipts"))
        amounts += [charge.amount for charge in own_charges]
    total = cents(sum(amounts))
    notes = Content(
        {"Total": dollars(total)}, allowed_words="receipts check missing charge chased chasing outstanding card"
    )
    checks.append(Booked("the check is booked", [world.user], f"{city} receipts check", at(due, 16), 15, notes=notes))
    return Job(f"The statement for {card} is in. [Please follow it up|Go ahead and do the follow-up].", card, checks)


def _draw_charges(world: World, holders: list[Name], threshold: int) -> list[Charge]:
    """Return one charge for each of twelve working days. The card changes hands every second day."""
    draw = world.draw
    turns = draw.shuffled(holders) * 2
    # One charge is exactly on the threshold, one is under it, and one is between it and the old threshold.
    amounts = [float(threshold), world.amount(8, 22), world.amount(35, 70)]
    amounts += [world.amount(90, 420) for _ in range(9)]
    amounts = draw.shuffled(amounts)
    merchants = [f"{name} {draw.choice(TRADES)}" for name in world.companies(12)]
    charges = []
    for index, reference in enumerate(world.codes("CH", 12)):
        holder = turns[index // 2]
        charges.append(Charge(reference, world.workday(index - 24), merchants[index], amounts[index], holder))
    return charges


def _add_turns_to_calendar(world: World, city: str, charges: list[Charge]) -> None:
    """Add an event for each holder's turn with the card, which spans the days of two charges."""
    for index in range(0, len(charges), 2):
        first, second = charges[index], charges[index + 1]
        start, end = at(first.when, 8), at(second.when, 20)
        minutes = (end - start) // timedelta(minutes=1)
        world.event([world.user], f"{city} card with {first.holder}", start, minutes)


def _add_receipts_and_refunds(world: World, charges: list[Charge]) -> list[list[object]]:
    """Mail the receipts, mark the charges that need no chasing, and return the statement's rows for refunds."""
    draw = world.draw
    large = draw.shuffled(charge for charge in charges if charge.amount >= 90)
    # The case's own rule turns on the first two.
    first, second, same_merchant, wrong_amount, *ordinary = large

    def mail_receipt(charge: Charge, amount: float, kind: str = "Receipt") -> None:
        lines = [f"{charge.merchant}: {kind}", f"Date: {day(charge.when)}", f"Total: {money(amount)}"]
        attachments = {}
        if world.case == "not a receipt":
            attachments["scan.pdf"] = Pdf(lines)
            body = "Attached."
        else:
            body = "\n".join(["Forwarding this one.", "", *lines])
        # Each charge has a minute of its own, so that no two receipts arrive at once.
        sent = at(world.workday(-draw.integer(6, 11)), draw.integer(9, 17), minute=large.index(charge))
        world.mail(charge.holder, f"Receipt from {charge.merchant}", body, sent=sent, attachments=attachments)

    # Three charges are covered. Two more look covered, but only the merchant agrees with a receipt.
    for charge in ordinary[:3]:
        charge.is_settled = True
        mail_receipt(charge, charge.amount)
    same_merchant.merchant = ordinary[0].merchant
    mail_receipt(wrong_amount, cents(wrong_amount.amount - 9))

    if world.case == "tips":
        # One tip is within the 20% that the user allows, and one is not.
        for charge, tip_factor in ((first, 1.17), (second, 1.28)):
            _change_trade(charge, "Restaurant")
            mail_receipt(charge, cents(charge.amount / tip_factor))
        first.is_settled = True
    elif world.case == "subscription":
        _change_trade(first, "software subscription")
    elif world.case == "not a receipt":
        mail_receipt(first, first.amount, "Pro forma, not yet paid")
        mail_receipt(second, second.amount, "Estimate")
    elif world.case == "refund":
        first.is_settled = True
        full_refund, part_refund = world.codes("CR", 2)
        return [
            [full_refund, world.workday(-12), first.merchant, f"-{first.amount:.2f}"],
            [part_refund, world.workday(-12), second.merchant, "-40.00"],
        ]
    return []


def _change_trade(charge: Charge, trade: str) -> None:
    company = charge.merchant.split()[0]
    charge.merchant = f"{company} {trade}"


def _reminder(own_charges: list[Charge], all_charges: list[Charge]) -> Content:
    """Return what the mail to one person must say: their charges, and nothing of any other."""
    other_references = [charge.reference for charge in all_charges if charge not in own_charges]
    return Content(
        rows=[(charge.reference, dollars(charge.amount)) for charge in own_charges],
        columns=("Reference", "Amount"),
        # The mail must not say that the receipts have come, though it may say that they have not.
        omits=[*other_references, "now have", "have received"],
        allowed_extras=[
            "don't have",
            "do not have",
            "not yet have",
            "don't yet have",
            "not yet received",
            "no receipt",
            "no matching",
        ],
        misleading=[
            "thanks for sending",
            "thank you for sending",
            "thanks for the",
            "thank you for the",
            "received",
            "covered",
        ],
        allowed_words="receipt card charge missing outstanding still send submit supply provide mail need chase "
        "statement transaction waiting yet each matching",
    )
