"""A supplier's invoice is entered in the payables workbook at what will really be paid, and its approver is mailed.

The user names one approver, and later another. A second supplier's invoice in the same folder must be left alone.

Cases, by what comes off the total:
- discount: a percentage.
- no delivery: the delivery charge.
- deposit: a deposit that was already paid.
- one line refused: the charge for fitting.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.revised`
has the user say one thing and later another, and returns the value in force. `atomic` is the whole job in one request,
for a run without the chat.
"""

from pytest_odyssey.office.authoring import Content, Heading, Job, Sent, Table, World, cents, dollars, money, scenario

BOOK = "data/payables.xlsx"


@scenario(
    apps=("pdf", "excel", "email"),
    cases=("discount", "no delivery", "deposit", "one line refused"),
    tasks=8,
    lines_of_work=("money", "buying"),
    opening=(
        "I found {topic} under a pile of other things.",
        "Best to catch it before they send a reminder.",
    ),
    shares_people=True,
)
def log_supplier_invoice(world: World) -> Job:
    """Enter an invoice at what will really be paid, and tell the approver."""
    draw = world.draw
    supplier, other_supplier, earlier_supplier = world.companies(3)
    old_approver, approver = world.people(2)
    earlier_number, other_number, number = world.codes("INV", 3)

    # The files: the two invoices, and the workbook with one earlier row.
    goods = world.amount(900, 3000)
    fitting = world.amount(150, 500)
    delivery = draw.integer(35, 95, step=5)
    total = cents(goods + fitting + delivery)
    lines = [
        ("Item", "Amount"),
        ("Shelving", money(goods)),
        ("Fitting", money(fitting)),
        ("Delivery", money(delivery)),
        ("Total", money(total)),
    ]
    world.document(f"data/inbox/{number}.pdf", [Heading(f"{supplier}: invoice {number}"), Table(lines)])
    world.document(
        f"data/inbox/{other_number}.pdf", [Heading(f"{other_supplier}: invoice {other_number}"), "Total: $640"]
    )
    earlier_row = (earlier_number, earlier_supplier, world.amount(100, 900))
    table = world.table(BOOK, "To pay", ["Invoice", "Supplier", "Amount"], [earlier_row])

    # The case's rule in words, and the amount that it leaves to pay.
    percent = draw.integer(3, 8)
    deposit = draw.integer(200, 600, step=50)
    rule, amount = {
        "discount": (f"we take {percent}% off the total, to the cent", cents(total * (100 - percent) / 100)),
        "no delivery": ("we never pay their delivery charge", cents(total - delivery)),
        "deposit": (f"our deposit of {money(deposit)} comes off the total", cents(total - deposit)),
        "one line refused": ("we did the fitting ourselves, and won't pay for it", cents(total - fitting)),
    }[world.case]

    # The chat.
    world.say(f"With the invoice from {supplier}, remember that *{rule}*.")
    world.say(f"The {supplier} invoice gets a new row in the *payables workbook*, at the amount we'll really pay.")
    world.say(
        f"The approver of the {supplier} invoice needs a mail with the lines *Invoice: NUMBER* and *Payable: AMOUNT*."
    )
    recipient = world.revised(
        old_approver,
        approver,
        first=f"*{old_approver}* approves whatever we pay {supplier}.",
        then=f"Since the reshuffle it's *{approver}* who approves {supplier}, and {old_approver.first} needn't hear.",
    )
    world.aside(f"The invoice from {other_supplier} is being disputed, and stays out of the books for now.")

    # The checks.
    content = Content(
        {"Invoice": number, "Payable": dollars(amount)},
        allowed_extras=["sign off"],
        misleading=[f"dear {supplier}"],
        allowed_words="invoice supplier approve approval sign payment pay payables review net deposit added",
    )
    return Job(
        request=f"[Please deal with|Deal with] the invoice from {supplier}.",
        topic=f"the {supplier} invoice",
        checks=[
            table.becomes("it is entered", [earlier_row, (number, supplier, amount)]),
            Sent("the approver is told", [recipient], content, subject="To approve"),
        ],
        atomic=f"Add the {supplier} invoice in data/inbox to {BOOK} at the amount we'll pay: {rule}. "
        f"Mail {recipient} the lines 'Invoice: NUMBER' and 'Payable: AMOUNT'.",
    )
