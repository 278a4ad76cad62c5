from dataclasses import dataclass, replace
from datetime import date, timedelta

from pytest_odyssey.office.authoring import (
    Block,
    Content,
    Heading,
    Job,
    Rows,
    Several,
    Table,
    World,
    Written,
    cents,
    day,
    dollars,
    money,
    scenario,
)

CASES = ("miskeyed", "paying-in slip", "stale cheque", "bank's error", "entered twice", "cut-off")


@dataclass(frozen=True)
class Transaction:
    when: date
    reference: str
    details: str
    amount: float


@dataclass
class Account:
    book: list[Transaction]
    statement: list[Transaction]
    cleared: dict[int, date]
    adjustments: dict[str, float]
    outstanding: list[Transaction]


@scenario(apps=("pdf", "excel", "word"), cases=CASES)
def bank_reconciliation(world: World) -> Job:
    """Tick a cash book against a statement, list the corrections, and write the memo."""
    draw = world.draw
    bank, other_bank = world.companies(2)
    end = (world.today - timedelta(8)).replace(day=1) - timedelta(1)
    old, new = draw.integer(1500, 2000, 250), draw.integer(500, 900, 100)
    account, name = _account(world, end, new), f"the {bank} account"
    rule = _complicate(world, account, name, end)
    opening = world.amount(30000, 50000)
    balance = cents(opening + sum(each.amount for each in account.book))
    path, memo = f"data/{bank.lower()}_cash_book.xlsx", f"data/{bank.lower()}_reconciliation.docx"
    rows = [[each.when, each.reference, each.details, each.amount, None] for each in account.book]
    title = f"Entries to reconcile. Our balance at {day(end)}, with all of them included: {money(balance)}"
    sheet = world.table(path, "Cash book", ["Date", "Reference", "Details", "Amount", "Cleared"], rows, title=title)
    _statement(world, bank, end, opening, account.statement)
    earlier = end.replace(day=1) - timedelta(1)
    fee = Transaction(earlier, "BNK-1004", "Service charge", -31.5)
    _statement(world, bank, earlier, cents(opening - fee.amount), [fee], needed=False)

    world.say(
        f"When you reconcile {name}, match on the reference and put the *bank's date* under Cleared in the cash book. "
        "Entries the bank hasn't got stay blank."
    )
    world.say(
        f"Corrections for {name} go on a new cash book sheet, *Adjustments*, with columns *Reference* and *Amount*, "
        "signed the way they move our balance."
    )
    world.say(f"Bank charges and interest on {name} that we *haven't booked* are corrections, one row each.")
    world.say(
        f"I need a memo on {name}, saved as *{memo}*, with two lines: *Corrected balance: AMOUNT* and "
        "*Outstanding: REFERENCES*."
    )
    floor = world.revised(
        old,
        new,
        first=f"The {bank} memo should only name outstanding entries of *{money(old)}* or more, in or out.",
        then=f"The auditors want more in the {bank} memo: outstanding entries of *{money(new)}* or more, in or out. "
        "Keep the smaller ones out of it.",
    )
    world.say(rule)
    world.aside(f"The {other_bank} deposit account only gets reconciled quarterly, and anything under $50 is ignored.")

    corrected = cents(balance + sum(account.adjustments.values()))
    named = [entry for entry in account.outstanding if abs(entry.amount) >= floor]
    content = Content(
        {"Corrected balance": dollars(corrected), "Outstanding": Several([entry.reference for entry in named])},
        omits=[entry.reference for entry in account.outstanding if entry not in named],
        extras=[end, *(dollars(amount) for entry in named for amount in (entry.amount, abs(entry.amount)))],
        words="bank reconciliation reconcile account statement memo cash book entries corrected",
    )
    cleared = {row: account.cleared.get(row) for row in range(len(rows))}
    return Job(
        request=f"[Please reconcile|Go ahead and reconcile] {name} against the latest statement, the way I described.",
        topic=f"the {bank} reconciliation",
        checks=[
            sheet.gets("cleared entries are dated", "Cleared", cleared),
            Rows(
                "corrections are listed", path, "Adjustments", ["Reference", "Amount"], [*account.adjustments.items()]
            ),
            Written("the memo is written", memo, content),
        ],
    )


def _account(world: World, end: date, floor: int) -> Account:
    """Ten entries that clear and four that do not, one of which has the same amount as one that does."""
    draw = world.draw
    amounts = [world.amount(200, 2900) * sign for sign in (-1, 1, 1, -1, -1, 1, -1, -1, 1, -1)]
    amounts[7] = -world.amount(2100, 2900)
    amounts += draw.shuffled([amounts[7], -float(floor), world.amount(950, 1400), -world.amount(90, 480)])
    book = []
    for index, (code, party, amount) in enumerate(
        zip(world.codes("TX", 14), world.companies(14), amounts, strict=True)
    ):
        details = f"Cheque to {party}" if amount < 0 else f"Receipt from {party}"
        book.append(Transaction(end - timedelta(27 - 2 * index), code, details, amount))
    cleared = {row: book[row].when + timedelta(draw.integer(1, 5)) for row in range(10)}
    charge, interest = world.codes("BNK", 2)
    extras = [Transaction(end - timedelta(2), charge, "Service charge", -world.amount(18, 60))]
    extras.append(Transaction(end, interest, "Interest", world.amount(5, 17)))
    statement = [replace(book[row], when=when) for row, when in cleared.items()]
    return Account(book, statement + extras, cleared, {each.reference: each.amount for each in extras}, book[10:])


def _complicate(world: World, account: Account, name: str, end: date) -> str:
    """Gives the user's rule for the complication."""
    book, statement = account.book, account.statement
    if world.case == "miskeyed":
        for row in (3, 5):
            error = world.draw.choice([-90, -27, 18, 45, 63])
            book[row] = replace(book[row], amount=cents(book[row].amount - error))
            account.adjustments[book[row].reference] = error
        return (
            f"If an amount differs on {name}, the *bank is right*. Clear it, keep our figure, and correct "
            "the difference under its reference."
        )
    if world.case == "paying-in slip":
        [slip] = world.codes("SLIP", 1)
        total = cents(book[1].amount + book[2].amount)
        statement[1:3] = [Transaction(account.cleared[2], slip, "Counter credit", total)]
        account.cleared[1] = account.cleared[2]
        return (
            f"Two receipts for {name} were paid in *on one slip*. Find them by the sum; both cleared on the "
            "slip's date."
        )
    if world.case == "stale cheque":
        stale = Transaction(end - timedelta(215), "TX-0871", "Cheque to a locksmith", -world.amount(120, 450))
        slow = Transaction(end - timedelta(150), "TX-0934", "Cheque to a printer", -world.amount(1000, 1400))
        book[:0] = [stale, slow]
        account.cleared = {row + 2: when for row, when in account.cleared.items()}
        account.adjustments[stale.reference] = -stale.amount
        account.outstanding.append(slow)
        return (
            f"Cheques on {name} uncashed for over *180 days* at month end are void, not outstanding. Add them "
            "back as corrections."
        )
    if world.case == "bank's error":
        statement.append(Transaction(end - timedelta(9), "BNK-0412", "Safe custody charge", -world.amount(70, 140)))
        return (
            f"The *safe custody charge* on {name} is the bank's mistake and they'll reverse it, so don't "
            "correct for it."
        )
    if world.case == "entered twice":
        book.append(replace(book[6], when=end))
        account.adjustments[book[6].reference] = -book[6].amount
        return (
            f"Something was *entered twice* for {name}. The later row neither clears nor counts as outstanding: "
            "leave it there and reverse it as a correction."
        )
    statement += [replace(each, when=end + timedelta(2)) for each in book[10:12]]
    statement.append(Transaction(end + timedelta(3), "BNK-9120", "Transfer fee", -world.amount(10, 30)))
    return f"We reconcile {name} as at *{day(end)}*. Act as if later lines on the statement weren't there."


def _statement(
    world: World, bank: str, end: date, opening: float, lines: list[Transaction], *, needed: bool = True
) -> None:
    rows = [
        [each.when, each.reference, each.details, f"{each.amount:.2f}"] for each in sorted(lines, key=lambda x: x.when)
    ]
    closing = cents(opening + sum(each.amount for each in lines))
    table = Table([["Date", "Reference", "Details", "Amount"], *rows])
    blocks: list[Block] = [Heading(f"{bank} Bank: statement"), f"Opening balance: {money(opening)}"]
    path = f"data/statements/{bank.lower()}_{end.isoformat()[:7]}.pdf"
    world.document(path, [*blocks, table, f"Closing balance: {money(closing)}"], needed=needed)
