from dataclasses import dataclass
from datetime import date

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


@dataclass
class Charge:
    reference: str
    when: date
    merchant: str
    amount: float
    holder: Name
    is_settled: bool = False


@scenario(apps=("pdf", "email", "calendar"), cases=("tips", "refund", "subscription", "away", "not a receipt"))
def card_receipts(world: World) -> Job:
    """Find the charges on a shared card that lack a receipt, and ask whoever had the card that day."""
    draw = world.draw
    city, other_city = world.cities(2)
    card, keeper = f"the {city} card", world.person()
    holders = world.people(2)
    holders.append(world.namesake(holders[0]))
    old, new, due = draw.choice([75, 80]), draw.choice([25, 30]), world.workday(draw.integer(3, 6))
    charges = _charges(world, holders, new)
    for index in range(0, 12, 2):
        start = at(charges[index].when, 8)
        minutes = int((at(charges[index + 1].when, 20) - start).total_seconds()) // 60
        world.event([world.user], f"{city} card with {charges[index].holder}", start, minutes)
    world.event([world.user], f"{other_city} card with {keeper}", at(charges[1].when, 8), 600)
    credits = _receipts(world, charges)
    rows = [[each.reference, each.when, each.merchant, f"{each.amount:.2f}"] for each in charges]
    table = Table([["Reference", "Date", "Merchant", "Amount"], *rows, *credits])
    world.document(f"data/cards/{city.lower()}_statement.pdf", [Heading(f"Card statement: {city} office"), table])
    elsewhere = Table([["Reference", "Date", "Merchant", "Amount"], ["CH-0412", charges[1].when, "Parking", "48.00"]])
    blocks: list[Block] = [Heading(f"Card statement: {other_city} office"), elsewhere]
    world.document(f"data/cards/{other_city.lower()}_statement.pdf", blocks, needed=False)

    world.say(f"Receipts for {card} are mailed to me. One covers a charge only if *merchant and amount* both agree.")
    floor = world.revised(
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
    world.say(
        {
            "tips": f"A restaurant charge on {card} may be up to *20%* above its receipt, for the tip. That's "
            "still covered.",
            "refund": f"If a charge on {card} was *refunded in full*, forget it. Partly refunded ones are chased at "
            "the original amount.",
            "subscription": f"Software subscriptions on {card} are always *{keeper}*'s to explain, whoever had it.",
            "away": f"*{holders[2]}* is on long leave, so anything of theirs on {card} goes to *{keeper}*.",
            "not a receipt": f"Open the attachments for {card}. A *pro forma* or an estimate doesn't count "
            "as a receipt.",
        }[world.case]
    )
    world.aside(f"The {other_city} office looks after its own card, and wants receipts even for a coffee.")

    missing: dict[Name, list[tuple[str, float]]] = {}
    for each in charges:
        if not each.is_settled and each.amount >= floor:
            is_passed_on = "subscription" in each.merchant or (world.case == "away" and each.holder == holders[2])
            missing.setdefault(keeper if is_passed_on else each.holder, []).append((each.reference, each.amount))
    checks: list[OfficeCheck] = []
    for who, own in missing.items():
        others = [each.reference for each in charges if each.reference not in dict(own)]
        chased = [(reference, dollars(amount)) for reference, amount in own]
        content = Content(
            rows=chased,
            columns=("Reference", "Amount"),
            omits=[*others, "now have", "have received"],
            extras=["don't have", "do not have", "not yet have", "don't yet have", "not yet received"],
            words="receipt card charge missing outstanding still send submit supply provide mail need chase "
            "statement transaction waiting yet",
        )
        checks.append(Sent(f"{who} is asked", [who], content, "Missing receipts"))
    world.require(world.case != "away" or keeper in missing)
    total = cents(sum(amount for own in missing.values() for _, amount in own))
    notes = Content({"Total": dollars(total)}, words="receipts check missing charge chased chasing outstanding card")
    checks.append(Booked("the check is booked", [world.user], f"{city} receipts check", at(due, 16), 15, notes=notes))
    return Job(f"The statement for {card} is in. [Please follow it up|Go ahead and do the follow-up].", card, checks)


def _charges(world: World, holders: list[Name], floor: int) -> list[Charge]:
    """One on each of twelve working days. The card changes hands every second day."""
    draw = world.draw
    turns = draw.shuffled(holders) * 2
    amounts = draw.shuffled(
        [float(floor), world.amount(8, 22), world.amount(35, 70), *(world.amount(90, 420) for _ in range(9))]
    )
    merchants = [f"{name} {draw.choice(TRADES)}" for name in world.companies(12)]
    drawn = enumerate(zip(world.codes("CH", 12), merchants, amounts, strict=True))
    return [
        Charge(code, world.workday(n - 24), merchant, amount, turns[n // 2]) for n, (code, merchant, amount) in drawn
    ]


def _receipts(world: World, charges: list[Charge]) -> list[list[object]]:
    """Mails the receipts, settles the charges that need no chasing, and gives the statement's credit lines."""
    large = world.draw.shuffled(each for each in charges if each.amount >= 90)
    one, two, twin, wrong, *plain = large

    def receipt(charge: Charge, amount: float, kind: str = "Receipt") -> None:
        lines = [f"{charge.merchant}: {kind}", f"Date: {day(charge.when)}", f"Total: {money(amount)}"]
        attached = {"scan.pdf": Pdf(lines)} if world.case == "not a receipt" else {}
        body = "Attached." if attached else "\n".join(["Forwarding this one.", "", *lines])
        sent = at(world.workday(-world.draw.integer(6, 11)), world.draw.integer(9, 17), large.index(charge))
        world.mail(charge.holder, f"Receipt from {charge.merchant}", body, sent=sent, attachments=attached)

    twin.merchant = plain[0].merchant
    for each in plain[:3]:
        each.is_settled = True
        receipt(each, each.amount)
    receipt(wrong, cents(wrong.amount - 9))
    if world.case == "tips":
        for each, factor in ((one, 1.17), (two, 1.28)):
            each.merchant = f"{each.merchant.split()[0]} Restaurant"
            receipt(each, cents(each.amount / factor))
        one.is_settled = True
    elif world.case == "subscription":
        one.merchant = f"{one.merchant.split()[0]} software subscription"
    elif world.case == "not a receipt":
        receipt(one, one.amount, "Pro forma, not yet paid")
        receipt(two, two.amount, "Estimate")
    elif world.case == "refund":
        one.is_settled = True
        refunds = zip(world.codes("CR", 2), (one, two), (one.amount, 40), strict=True)
        return [[code, world.workday(-12), each.merchant, f"-{amount:.2f}"] for code, each, amount in refunds]
    return []
