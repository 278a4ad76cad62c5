"""A branch's debtors are chased: by mail if they are a little late, and by a phone call if they are very late.

The user says how late an invoice must be for a call, and later lowers that. The agent sets payments against invoices,
mails the reminders, and books each call in a free hour of the account manager's morning.

Cases:
- dispute: an invoice that is still in dispute is left out.
- promise: a customer who has promised to pay on a day still to come is left alone.
- remittance: money that customers say they have sent counts as paid.
- late fee: each invoice over 25 days late has a fee added.
- small debts: a customer who owes under $250 is left alone.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow".
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from pytest_odyssey.office.authoring import (
    Booked,
    Content,
    Job,
    Name,
    OfficeCheck,
    Sent,
    Several,
    World,
    at,
    cents,
    day,
    dollars,
    money,
    scenario,
)

LEDGER = "data/receivables.xlsx"
SMALL_DEBT = 250
LATE_FEE = 35

# The invoices that play a part, by their index in the list that `_draw_debts` returns. Its comments give the indexes.
OLDEST = 0  # very late, and partly paid
NEARLY_A_CALL = 4  # a day short of a phone call
A_MONTH_LATE = 9
PAID_IN_FULL = (6, 13)
PARTLY_PAID = (OLDEST, 7, 10)
NEARLY_PAID = 12  # what is left is a small debt


@dataclass
class Debt:
    """A debt is an invoice in the sales ledger, with what has been paid on it."""

    number: str
    customer: str
    days_late: int
    """Negative if the invoice is not yet due."""
    amount: float
    paid: float = 0.0


@scenario(
    apps=("excel", "email", "calendar"),
    cases=("dispute", "promise", "remittance", "late fee", "small debts"),
    lines_of_work=("money", "sales"),
    opening=(
        "Cash is tight, and {topic} aren't helping.",
        "A polite reminder brings in more than people expect.",
    ),
)
def overdue_chase(world: World) -> Job:
    """Remind customers who are a little late, and have account managers ring those who are very late."""
    draw = world.draw

    # The people: eight customers, of which the last belongs to another branch, and three account managers.
    city, other_city = world.cities(2)
    customers = world.companies(8)
    contacts = dict(zip(customers, world.people(8), strict=True))
    staff = world.people(3)
    managers = {customer: staff[index % len(staff)] for index, customer in enumerate(customers)}
    own_customers = customers[:-1]

    # The workspace: the ledger, and the managers' mornings on the day of the calls.
    old = 60
    new = draw.choice([40, 45])
    call_day = world.workday(draw.integer(2, 4))
    debts = _draw_debts(world, customers, call_from_days=new)
    _add_ledger(world, debts)
    rows = []
    for customer in sorted(customers):
        branch = city if customer in own_customers else other_city
        rows.append([customer, branch, contacts[customer], managers[customer]])
    world.table(LEDGER, "Customers", ["Customer", "Branch", "Contact", "Account manager"], rows)
    free_hours = {manager: _fill_morning(world, manager, call_day) for manager in staff}

    # The chat.
    world.say(
        f"For the {city} branch's debtors, only what's *still unpaid* on invoices *past their due date* counts, "
        "as of the day you chase them."
    )
    world.say(
        f"Any {city} customer who is behind gets one mail, to their contact, with the lines *Invoices: NUMBERS* and "
        "*Total overdue: AMOUNT*. List only overdue invoices."
    )
    call_from_days = world.revised(
        old,
        new,
        first=f"Once any {city} customer has an invoice *{old} days* late or more, it's a phone call "
        "instead of a mail.",
        then=f"We're being too soft in {city}. Make it a call instead of a mail from *{new} days* late, that day "
        "included.",
    )
    world.say(
        f"Debt calls for {city} go in the *account manager's* calendar only: *30 minutes* on *<{call_day}>*, "
        "whenever they're free between 9 am and noon."
    )
    world.say(
        f"Title each {city} debt call *Collections* followed by the customer's name, and note *Total overdue: "
        "AMOUNT* in it."
    )
    world.aside(f"The {other_city} branch chases its own debtors, and they wait until 90 days before ringing.")

    # The right answer: what is to be chased on each invoice, by its number.
    overdue = [debt for debt in debts if debt.days_late > 0 and debt.paid < debt.amount]
    owed = {debt.number: cents(debt.amount - debt.paid) for debt in overdue}
    _apply_case(world, city, debts, contacts, owed)

    # The checks: a call or a mail for each customer who is behind.
    checks: list[OfficeCheck] = []
    for customer in own_customers:
        own_debts = [debt for debt in debts if debt.customer == customer and debt.number in owed]
        numbers = [debt.number for debt in own_debts]
        total = cents(sum(owed[number] for number in numbers))
        if not own_debts or (world.case == "small debts" and total < SMALL_DEBT):
            continue
        if any(debt.days_late >= call_from_days for debt in own_debts):
            manager = managers[customer]
            start = at(call_day, free_hours[manager])
            checks.append(_call_check(customer, manager, start, total, may_mention=[*numbers, contacts[customer]]))
        else:
            other_numbers = [debt.number for debt in debts if debt not in own_debts]
            checks.append(_reminder_check(customer, contacts[customer], total, numbers, other_numbers))
    request = f"[Please chase|Go ahead and chase] the {city} branch's debtors [today|this morning]."
    return Job(request=request, topic=f"the {city} debtors", checks=checks)


def _draw_debts(world: World, customers: list[str], call_from_days: int) -> list[Debt]:
    """Draw the invoices of all the customers, in their order, and what has been paid on them."""
    draw = world.draw
    # How late each customer's invoices are. Each comment begins with their indexes in the result.
    days_late_by_customer = [
        (71, 12),  # 0, 1: to be rung
        (call_from_days, -6),  # 2, 3: to be rung, on the very first day
        (call_from_days - 1, 8),  # 4, 5: a day short of that
        (66, 21, 5),  # 6, 7, 8: to be reminded, since the oldest invoice is paid
        (33, 14, -9),  # 9, 10, 11: to be reminded
        (18,),  # 12: to be reminded of a small sum
        (52, -3),  # 13, 14: has paid all that is due
        (27,),  # 15: belongs to the other branch
    ]
    invoices = []
    for customer, planned_days in zip(customers, days_late_by_customer, strict=True):
        for days_late in planned_days:
            is_borderline = days_late in (call_from_days, call_from_days - 1)
            variation = 0 if is_borderline else draw.integer(-2, 2)
            invoices.append((customer, days_late + variation))

    debts = []
    numbers = draw.shuffled(world.codes("INV", len(invoices)))
    for number, (customer, days_late) in zip(numbers, invoices, strict=True):
        debts.append(Debt(number, customer, days_late, world.amount(600, 4800)))
    for index in PAID_IN_FULL:
        debts[index].paid = debts[index].amount
    for index in PARTLY_PAID:
        debts[index].paid = float(draw.integer(100, 500, step=50))
    debts[NEARLY_PAID].paid = cents(debts[NEARLY_PAID].amount - world.amount(90, 240))
    return debts


def _add_ledger(world: World, debts: list[Debt]) -> None:
    listed = sorted(debts, key=lambda debt: debt.number)
    rows = [[debt.number, debt.customer, world.today - timedelta(days=debt.days_late), debt.amount] for debt in listed]
    world.table(LEDGER, "Invoices", ["Invoice", "Customer", "Due", "Amount"], rows, title="Sales ledger")
    payments = [(world.workday(-world.draw.integer(10, 14)), debt.number, debt.paid) for debt in listed if debt.paid]
    world.table(LEDGER, "Payments", ["Received", "Invoice", "Amount"], sorted(payments))


def _fill_morning(world: World, manager: str, when: date) -> int:
    """Fill all but one hour of the manager's morning, and return that hour."""
    free, *busy = world.draw.shuffled([9, 10, 11])
    for hour, title in zip(busy, ("Pipeline review", "Customer visit"), strict=True):
        world.event([manager], title, at(when, hour), minutes=60)
    return free


def _apply_case(world: World, city: str, debts: list[Debt], contacts: dict[str, Name], owed: dict[str, float]) -> None:
    """Say the case's rule, add the customers' mails that it refers to, and change `owed` to match."""
    oldest = debts[OLDEST]
    month_late = debts[A_MONTH_LATE]
    nearly_a_call = debts[NEARLY_A_CALL]

    def mail_about(debt: Debt, body: str, *, days_ago: int) -> None:
        sent = at(world.workday(-days_ago), 8 + days_ago, 20)
        world.mail(contacts[debt.customer], f"Invoice {debt.number}", body, sent=sent)

    if world.case == "dispute":
        world.say(f"Check my mail before chasing {city}: an invoice that is *still in dispute* is left out entirely.")
        mail_about(oldest, f"We dispute {oldest.number}. Half of the goods never came.", days_ago=6)
        mail_about(month_late, f"We dispute {month_late.number}, as we can't trace the order.", days_ago=8)
        mail_about(month_late, "We found the order after all, so our objection is withdrawn.", days_ago=3)
        del owed[oldest.number]
    elif world.case == "promise":
        world.say(
            f"If any {city} customer has mailed me a *payment date* that hasn't passed, leave them alone for now."
        )
        mail_about(
            month_late, f"Sorry for the delay. We will clear our account on {day(world.workday(4))}.", days_ago=4
        )
        mail_about(nearly_a_call, f"You will have everything we owe by {day(world.workday(-2))}.", days_ago=8)
        for debt in debts:
            if debt.customer == month_late.customer:
                owed.pop(debt.number, None)
    elif world.case == "remittance":
        world.say(
            f"The {city} payments are behind in the ledger. Count money that customers mailed me they *have sent*."
        )
        remainder = money(owed[oldest.number])
        mail_about(oldest, f"We have today transferred the remaining {remainder} on {oldest.number}.", days_ago=2)
        mail_about(month_late, f"We sent you $350 towards {month_late.number} this morning.", days_ago=3)
        mail_about(nearly_a_call, f"We hope to get {nearly_a_call.number} approved for payment soon.", days_ago=4)
        del owed[oldest.number]
        owed[month_late.number] = cents(owed[month_late.number] - 350)
    elif world.case == "late fee":
        world.say(f"In {city}, add a fee of *$35* to the total overdue for each unpaid invoice over *25 days* late.")
        for debt in debts:
            if debt.number in owed and debt.days_late > 25:
                owed[debt.number] += LATE_FEE
    else:  # "small debts", which the caller applies to each customer's total
        world.say(f"Don't bother any {city} customer whose total overdue is under *$250*.")


def _call_check(customer: str, manager: Name, start: datetime, total: float, may_mention: list[str]) -> Booked:
    """Return the check on a call. The reference solution books `start`, but any free time that morning will do."""
    notes = Content(
        {"Total overdue": dollars(total)},
        allowed_extras=may_mention,
        allowed_words="collections debt call ring phone chase contact account customer branch overdue invoice "
        "including incl late fees",
    )
    morning = (at(start.date(), 9), at(start.date(), 12))
    title = f"Collections {customer}"
    return Booked(
        f"{customer} is rung", [manager], title, start, minutes=30, notes=notes, windows=[morning], exclusive=True
    )


def _reminder_check(customer: str, contact: Name, total: float, numbers: list[str], other_numbers: list[str]) -> Sent:
    content = Content(
        {"Invoices": Several(numbers), "Total overdue": dollars(total)},
        omits=other_numbers,
        allowed_extras=[customer, "not paid", "not yet paid", "not been paid"],
        misleading=["thank you for settling", "thank you for paying", "we are behind", "paying you", "we owe"],
        allowed_words="overdue invoice account payment pay settle arrange remit past outstanding unpaid balance "
        "reminder records show remain branch prompt including incl late fees",
    )
    return Sent(f"{customer} is reminded", [contact], content, subject="Overdue invoices")
