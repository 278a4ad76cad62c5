"""The user wants last month's cash book reconciled with the bank's statement.

The agent dates the entries that cleared, lists the corrections on a new sheet, and writes a memo with the corrected
balance and the larger outstanding entries. What counts as large is revised in the chat. Each case adds a complication:

- miskeyed: two amounts in the cash book differ from the bank's.
- paying-in slip: the statement shows two receipts as one credit.
- stale cheque: a cheque is too old to be cashed, and another is nearly so.
- bank's error: the statement has a charge that the bank will reverse.
- entered twice: the cash book repeats an entry.
- cut-off: the statement runs past the end of the month.

In the chat, `*stars*` mark the values that the agent needs. Of `[a|b]`, one wording is drawn. `world.revised` has the
user say one value and later another, and returns the one in force. `world.aside` is a remark about another job, there
to mislead.
"""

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
    """A transaction is a line of the cash book or of the statement. Money that goes out is negative."""

    when: date
    reference: str
    details: str
    amount: float


@dataclass
class Account:
    """An account holds the two records to be compared, and what a right reconciliation finds in them."""

    book: list[Transaction]
    statement: list[Transaction]
    cleared: dict[int, date]
    """The bank's date for each entry that cleared, by its index in `book`."""
    adjustments: dict[str, float]
    """The corrections to our balance, by reference."""
    outstanding: list[Transaction]
    """The entries of `book` that the bank has not got yet."""


@scenario(
    apps=("pdf", "excel", "word"),
    cases=CASES,
    lines_of_work=("money",),
    opening=(
        "I had a go at {topic} myself and gave up. The two sides just won't agree.",
        "They rarely do at first. It's usually a handful of entries.",
    ),
)
def bank_reconciliation(world: World) -> Job:
    """Tick a cash book against a statement, list the corrections, and write the memo."""
    draw = world.draw

    # The account, for the last month that ended more than a week ago.
    bank, other_bank = world.companies(2)
    name = f"the {bank} account"
    month_end = _end_of_previous_month(world.today - timedelta(8))
    # The amount from which the memo names an outstanding entry, before and after the user revises it.
    old = draw.integer(1500, 2000, 250)
    new = draw.integer(500, 900, 100)
    account = _draw_account(world, month_end, memo_threshold=new)
    case_rule = _add_complication(world, account, name, month_end)
    opening_balance = world.amount(30000, 50000)
    balance = cents(opening_balance + sum(entry.amount for entry in account.book))

    # The files: the cash book, the statement, and the statement before it as a distractor.
    path = f"data/{bank.lower()}_cash_book.xlsx"
    memo = f"data/{bank.lower()}_reconciliation.docx"
    rows = [[entry.when, entry.reference, entry.details, entry.amount, None] for entry in account.book]
    title = f"Entries to reconcile. Our balance at {day(month_end)}, with all of them included: {money(balance)}"
    sheet = world.table(path, "Cash book", ["Date", "Reference", "Details", "Amount", "Cleared"], rows, title=title)
    _add_statement(world, bank, month_end, opening_balance, account.statement)
    earlier_end = _end_of_previous_month(month_end)
    fee = Transaction(earlier_end, "BNK-1004", "Service charge", -31.5)
    _add_statement(world, bank, earlier_end, cents(opening_balance - fee.amount), [fee], needed=False)

    # What is said in the chat.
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
    memo_threshold = world.revised(
        old,
        new,
        first=f"The {bank} memo should only name outstanding entries of *{money(old)}* or more, in or out.",
        then=f"The auditors want more in the {bank} memo: outstanding entries of *{money(new)}* or more, in or out. "
        "Keep the smaller ones out of it.",
    )
    world.say(case_rule)
    world.aside(f"The {other_bank} deposit account only gets reconciled quarterly, and anything under $50 is ignored.")

    # The right answer.
    cleared = {row: account.cleared.get(row) for row in range(len(rows))}
    adjustments = list(account.adjustments.items())
    corrected_balance = cents(balance + sum(account.adjustments.values()))
    large = [entry for entry in account.outstanding if abs(entry.amount) >= memo_threshold]

    # The checks. The memo may give the amount of an outstanding entry, with or without its sign.
    amounts = []
    for entry in large:
        amounts += [dollars(entry.amount), dollars(abs(entry.amount))]
    content = Content(
        {"Corrected balance": dollars(corrected_balance), "Outstanding": Several([entry.reference for entry in large])},
        omits=[entry.reference for entry in account.outstanding if entry not in large],
        allowed_extras=[month_end, *amounts],
        misleading=["smaller", "under"],
        allowed_words="bank reconciliation reconcile account statement memo cash book entries corrected",
    )
    return Job(
        request=f"[Please reconcile|Go ahead and reconcile] {name} against the latest statement, the way I described.",
        topic=f"the {bank} reconciliation",
        checks=[
            sheet.gets("cleared entries are dated", "Cleared", cleared),
            Rows("corrections are listed", path, "Adjustments", ["Reference", "Amount"], adjustments),
            Written("the memo is written", memo, content),
        ],
    )


def _end_of_previous_month(when: date) -> date:
    return when.replace(day=1) - timedelta(1)


def _draw_account(world: World, month_end: date, memo_threshold: int) -> Account:
    """Return an account whose first ten entries clear and whose last four are outstanding."""
    draw = world.draw
    amounts = [world.amount(200, 2900) * sign for sign in (-1, 1, 1, -1, -1, 1, -1, -1, 1, -1)]
    # One outstanding cheque has the amount of one that clears, so matching on amounts goes wrong.
    repeated_amount = -world.amount(2100, 2900)
    amounts[7] = repeated_amount
    # Of the other three, one is exactly on the memo's threshold, one is between it and the old one, and one is below.
    amounts += draw.shuffled([repeated_amount, -float(memo_threshold), world.amount(950, 1400), -world.amount(90, 480)])

    references = world.codes("TX", 14)
    parties = world.companies(14)
    book = []
    for row, amount in enumerate(amounts):
        details = f"Cheque to {parties[row]}" if amount < 0 else f"Receipt from {parties[row]}"
        book.append(Transaction(month_end - timedelta(27 - 2 * row), references[row], details, amount))
    cleared = {row: book[row].when + timedelta(draw.integer(1, 5)) for row in range(10)}

    charge_reference, interest_reference = world.codes("BNK", 2)
    unbooked = [
        Transaction(month_end - timedelta(2), charge_reference, "Service charge", -world.amount(18, 60)),
        Transaction(month_end, interest_reference, "Interest", world.amount(5, 17)),
    ]
    statement = [replace(book[row], when=when) for row, when in cleared.items()]
    adjustments = {line.reference: line.amount for line in unbooked}
    return Account(book, statement + unbooked, cleared, adjustments, outstanding=book[10:])


def _add_complication(world: World, account: Account, name: str, month_end: date) -> str:
    """Work the case's complication into the account, and return the user's rule for it."""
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
        # Rows 1 and 2 are both receipts.
        [slip] = world.codes("SLIP", 1)
        total = cents(book[1].amount + book[2].amount)
        statement[1:3] = [Transaction(account.cleared[2], slip, "Counter credit", total)]
        account.cleared[1] = account.cleared[2]
        return (
            f"Two receipts for {name} were paid in *on one slip*. Find them by the sum; both cleared on the "
            "slip's date."
        )

    if world.case == "stale cheque":
        stale = Transaction(month_end - timedelta(215), "TX-0871", "Cheque to a locksmith", -world.amount(120, 450))
        slow = Transaction(month_end - timedelta(150), "TX-0934", "Cheque to a printer", -world.amount(1000, 1400))
        # The two go at the top of the cash book, and push the other rows down.
        account.book = [stale, slow, *book]
        account.cleared = {row + 2: when for row, when in account.cleared.items()}
        account.adjustments[stale.reference] = -stale.amount
        account.outstanding.append(slow)
        return (
            f"Cheques on {name} uncashed for over *180 days* at month end are void, not outstanding. Add them "
            "back as corrections."
        )

    if world.case == "bank's error":
        amount = -world.amount(70, 140)
        statement.append(Transaction(month_end - timedelta(9), "BNK-0412", "Safe custody charge", amount))
        return (
            f"The *safe custody charge* on {name} is the bank's mistake and they'll reverse it, so don't "
            "correct for it."
        )

    if world.case == "entered twice":
        repeated = book[6]
        book.append(replace(repeated, when=month_end))
        account.adjustments[repeated.reference] = -repeated.amount
        return (
            f"Something was *entered twice* for {name}. The later row neither clears nor counts as outstanding: "
            "leave it there and reverse it as a correction."
        )

    # The "cut-off" case: two outstanding entries clear, and a fee is charged, just after the month has ended.
    statement += [replace(entry, when=month_end + timedelta(2)) for entry in account.outstanding[:2]]
    statement.append(Transaction(month_end + timedelta(3), "BNK-9120", "Transfer fee", -world.amount(10, 30)))
    return f"We reconcile {name} as at *{day(month_end)}*. Act as if later lines on the statement weren't there."


def _add_statement(
    world: World, bank: str, month_end: date, opening: float, lines: list[Transaction], *, needed: bool = True
) -> None:
    by_date = sorted(lines, key=lambda line: line.when)
    rows = [[line.when, line.reference, line.details, f"{line.amount:.2f}"] for line in by_date]
    closing = cents(opening + sum(line.amount for line in lines))
    blocks: list[Block] = [
        Heading(f"{bank} Bank: statement"),
        f"Opening balance: {money(opening)}",
        Table([["Date", "Reference", "Details", "Amount"], *rows]),
        f"Closing balance: {money(closing)}",
    ]
    world.document(f"data/statements/{bank.lower()}_{month_end:%Y-%m}.pdf", blocks, needed=needed)
