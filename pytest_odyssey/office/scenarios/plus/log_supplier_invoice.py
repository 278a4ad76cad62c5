from pytest_odyssey.office.authoring import Content, Heading, Job, Sent, Table, World, cents, dollars, money, scenario

BOOK = "data/payables.xlsx"


@scenario(apps=("pdf", "excel", "email"), cases=("discount", "no delivery", "deposit", "one line refused"), tasks=8)
def log_supplier_invoice(world: World) -> Job:
    """Enter an invoice at what will really be paid, and tell the approver."""
    draw = world.draw
    supplier, other, third = world.companies(3)
    old_approver, approver = world.people(2)
    codes = world.codes("INV", 3)
    goods, fitting, delivery = world.amount(900, 3000), world.amount(150, 500), draw.integer(35, 95, 5)
    total = cents(goods + fitting + delivery)
    lines = [("Item", "Amount"), ("Shelving", money(goods)), ("Fitting", money(fitting)), ("Delivery", money(delivery))]
    world.document(
        f"data/inbox/{codes[2]}.pdf",
        [Heading(f"{supplier}: invoice {codes[2]}"), Table([*lines, ("Total", money(total))])],
    )
    world.document(f"data/inbox/{codes[1]}.pdf", [Heading(f"{other}: invoice {codes[1]}"), "Total: $640"])
    earlier = [(codes[0], third, world.amount(100, 900))]
    grid = world.table(BOOK, "To pay", ["Invoice", "Supplier", "Amount"], earlier)
    percent, deposit = draw.integer(3, 8), draw.integer(200, 600, 50)
    rule, amount = {
        "discount": (f"we take {percent}% off the total, to the cent", cents(total * (100 - percent) / 100)),
        "no delivery": ("we never pay their delivery charge", cents(total - delivery)),
        "deposit": (f"our deposit of {money(deposit)} comes off the total", cents(total - deposit)),
        "one line refused": ("we did the fitting ourselves, and won't pay for it", cents(total - fitting)),
    }[world.case]
    world.say(f"With the invoice from {supplier}, remember that *{rule}*.")
    world.say(f"The {supplier} invoice gets a new row in the *payables workbook*, at the amount we'll really pay.")
    world.say(
        f"The approver of the {supplier} invoice needs a mail with the lines *Invoice: NUMBER* and *Payable: AMOUNT*."
    )
    to = world.revised(
        old_approver,
        approver,
        first=f"*{old_approver}* approves whatever we pay {supplier}.",
        then=f"Since the reshuffle it's *{approver}* who approves {supplier}, and {old_approver.first} needn't hear.",
    )
    world.aside(f"The invoice from {other} is being disputed, and stays out of the books for now.")
    content = Content(
        {"Invoice": codes[2], "Payable": dollars(amount)},
        words="invoice supplier approve approval sign off payment pay payables review",
    )
    return Job(
        f"[Please deal with|Deal with] the invoice from {supplier}.",
        f"the {supplier} invoice",
        [
            grid.becomes("it is entered", [*earlier, (codes[2], supplier, amount)]),
            Sent("the approver is told", [to], content, "To approve"),
        ],
        f"Add the {supplier} invoice in data/inbox to {BOOK} at the amount we'll pay: {rule}. Mail {to} the lines "
        "'Invoice: NUMBER' and 'Payable: AMOUNT'.",
    )
