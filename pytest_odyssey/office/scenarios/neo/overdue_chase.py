from dataclasses import dataclass
from datetime import date, timedelta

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


@dataclass
class Debt:
    number: str
    customer: str
    late: int
    amount: float
    paid: float = 0.0


@scenario(apps=("excel", "email", "calendar"), cases=("dispute", "promise", "remittance", "late fee", "small debts"))
def overdue_chase(world: World) -> Job:
    """Remind customers who are a little late, and have account managers ring those who are very late."""
    draw = world.draw
    city, other_city = world.cities(2)
    customers = world.companies(8)
    contacts = dict(zip(customers, world.people(8), strict=True))
    staff = world.people(3)
    managers = {customer: staff[index % 3] for index, customer in enumerate(customers)}
    old, new, call_day = 60, draw.choice([40, 45]), world.workday(draw.integer(2, 4))
    debts = _debts(world, customers, new)
    rows = [[x, other_city if x == customers[7] else city, contacts[x], managers[x]] for x in sorted(customers)]
    world.table(LEDGER, "Customers", ["Customer", "Branch", "Contact", "Account manager"], rows)
    free = {manager: _morning(world, manager, call_day) for manager in staff}

    world.say(
        f"For the {city} branch's debtors, only what's *still unpaid* on invoices *past their due date* counts, "
        "as of the day you chase them."
    )
    world.say(
        f"Any {city} customer who is behind gets one mail, to their contact, with the lines *Invoices: NUMBERS* and "
        "*Total overdue: AMOUNT*. List only overdue invoices."
    )
    limit = world.revised(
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
    owed = _in_force(world, city, debts, contacts)

    checks: list[OfficeCheck] = []
    for customer in customers[:7]:
        own = [each for each in debts if each.customer == customer and each.number in owed]
        total = cents(sum(owed[each.number] for each in own))
        if not own or (world.case == "small debts" and total < 250):
            continue
        numbers, due = [debt.number for debt in own], {"Total overdue": dollars(total)}
        if max(debt.late for debt in own) >= limit:
            who, notes = (
                managers[customer],
                Content(
                    due,
                    extras=[*numbers, contacts[customer]],
                    words="collections debt call ring phone chase contact account customer branch overdue invoice "
                    "including incl late fees",
                ),
            )
            title, start, window = (
                f"Collections {customer}",
                at(call_day, free[who]),
                (at(call_day, 9), at(call_day, 12)),
            )
            checks.append(
                Booked(f"{customer} is rung", [who], title, start, 30, notes=notes, windows=[window], exclusive=True)
            )
            continue
        others = [debt.number for debt in debts if debt not in own]
        content = Content(
            {"Invoices": Several(numbers), **due},
            omits=others,
            extras=[customer],
            words="overdue invoice account payment pay settle arrange remit past outstanding unpaid balance "
            "reminder records show remain branch prompt including incl late fees",
        )
        checks.append(Sent(f"{customer} is reminded", [contacts[customer]], content, "Overdue invoices"))
    request = f"[Please chase|Go ahead and chase] the {city} branch's debtors [today|this morning]."
    return Job(request, f"the {city} debtors", checks)


def _debts(world: World, customers: list[str], limit: int) -> list[Debt]:
    """By customer: two to ring, one a day short of that, three to remind, one who has paid, and another branch's."""
    draw = world.draw
    ages = [(71, 12), (limit, -6), (limit - 1, 8), (66, 21, 5), (33, 14, -9), (18,), (52, -3), (27,)]
    pairs = [(customer, late) for customer, lates in zip(customers, ages, strict=True) for late in lates]
    pairs = [(who, late if late in (limit, limit - 1) else late + draw.integer(-2, 2)) for who, late in pairs]
    numbers = draw.shuffled(world.codes("INV", len(pairs)))
    debts = [Debt(number, *pair, world.amount(600, 4800)) for number, pair in zip(numbers, pairs, strict=True)]
    for index in (6, 13):
        debts[index].paid = debts[index].amount
    for index in (0, 7, 10):
        debts[index].paid = float(draw.integer(100, 500, 50))
    debts[12].paid = cents(debts[12].amount - world.amount(90, 240))
    listed = sorted(debts, key=lambda each: each.number)
    rows = [[each.number, each.customer, world.today - timedelta(each.late), each.amount] for each in listed]
    world.table(LEDGER, "Invoices", ["Invoice", "Customer", "Due", "Amount"], rows, title="Sales ledger")
    payments = [(world.workday(-draw.integer(10, 14)), each.number, each.paid) for each in listed if each.paid]
    world.table(LEDGER, "Payments", ["Received", "Invoice", "Amount"], sorted(payments))
    return debts


def _morning(world: World, manager: str, when: date) -> int:
    """Fills all but one hour of it, and gives that hour."""
    free, *busy = world.draw.shuffled([9, 10, 11])
    for hour, title in zip(busy, ("Pipeline review", "Customer visit"), strict=True):
        world.event([manager], title, at(when, hour), 60)
    return free


def _in_force(world: World, city: str, debts: list[Debt], contacts: dict[str, Name]) -> dict[str, float]:
    """What is to be chased on each invoice, under the case's own rule."""
    owed = {each.number: cents(each.amount - each.paid) for each in debts if each.late > 0 and each.paid < each.amount}
    one, two = debts[0], debts[9]

    def writes(debt: Debt, body: str, ago: int) -> None:
        world.mail(contacts[debt.customer], f"Invoice {debt.number}", body, sent=at(world.workday(-ago), 8 + ago, 20))

    if world.case == "dispute":
        world.say(f"Check my mail before chasing {city}: an invoice that is *still in dispute* is left out entirely.")
        writes(one, f"We dispute {one.number}. Half of the goods never came.", 6)
        writes(two, f"We dispute {two.number}, as we can't trace the order.", 8)
        writes(two, "We found the order after all, so our objection is withdrawn.", 3)
        del owed[one.number]
    elif world.case == "promise":
        world.say(
            f"If any {city} customer has mailed me a *payment date* that hasn't passed, leave them alone for now."
        )
        writes(two, f"Sorry for the delay. We will clear our account on {day(world.workday(4))}.", 4)
        writes(debts[4], f"You will have everything we owe by {day(world.workday(-2))}.", 8)
        return {
            each.number: owed[each.number] for each in debts if each.number in owed and each.customer != two.customer
        }
    elif world.case == "remittance":
        world.say(
            f"The {city} payments are behind in the ledger. Count money that customers mailed me they *have sent*."
        )
        writes(one, f"We have today transferred the remaining {money(owed.pop(one.number))} on {one.number}.", 2)
        writes(two, f"We sent you $350 towards {two.number} this morning.", 3)
        writes(debts[4], f"We hope to get {debts[4].number} approved for payment soon.", 4)
        owed[two.number] = cents(owed[two.number] - 350)
    elif world.case == "late fee":
        world.say(f"In {city}, add a fee of *$35* to the total overdue for each unpaid invoice over *25 days* late.")
        return {each.number: owed[each.number] + 35 * (each.late > 25) for each in debts if each.number in owed}
    else:
        world.say(f"Don't bother any {city} customer whose total overdue is under *$250*.")
    return owed
