"""The user wants one figure from a utility bill entered in the right cell of a table of sites and utilities.

Only the chat says which site is meant. The user names one utility there, and later another. The case says what the
figure is:

- before tax: the charges before tax and arrears.
- units used: the difference between two meter readings.
- our share: a percentage of the total due.
- without arrears: the total due less the arrears.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from dataclasses import dataclass

from pytest_odyssey.office.authoring import Heading, Job, World, cents, money, scenario

BOOK = "data/utilities.xlsx"
UTILITIES = ("Power", "Gas", "Water")


@dataclass(frozen=True)
class UtilityBill:
    """A bill has the figures for one utility at one site."""

    units: int
    charges: float
    tax: float
    total: float
    """The charges, the tax and any arrears."""


@scenario(
    apps=("pdf", "excel"),
    cases=("before tax", "units used", "our share", "without arrears"),
    tasks=7,
    lines_of_work=("premises", "money", "buying"),
    opening=(
        "There's a little heap of bills for {topic}.",
        "They do pile up quietly.",
    ),
)
def enter_utility_bill(world: World) -> Job:
    """Enter one figure from a bill in the right cell."""
    draw = world.draw

    # The empty table.
    cities = world.cities(3)
    [tenant] = world.companies(1)
    rows = [[city, None, None, None] for city in cities]
    sheet = world.table(BOOK, "This quarter", ["Site", *UTILITIES], rows, title="Utilities")
    row = draw.integer(0, 2)
    site, other_site = cities[row], cities[row - 1]

    # The bills: two of our site, and one of another as a distractor.
    old, new = draw.sample(UTILITIES, 2)
    percent = draw.integer(55, 80, 5)
    bills = {old: _add_bill(world, site, old, needed=False), new: _add_bill(world, site, new, needed=True)}
    _add_bill(world, other_site, new, needed=False)

    # What is said in the chat.
    descriptions = {
        "before tax": "the charges before tax and arrears",
        "units used": "the units used, not the money",
        "our share": f"our {percent}% share of the total due, to the cent",
        "without arrears": "the total due less any arrears",
    }
    description = descriptions[world.case]
    world.say(f"The building that we share with {tenant} is our *{site}* site.")
    world.say(f"For the building we share with {tenant}, what goes in the utilities workbook is *{description}*.")
    utility = world.revised(
        old,
        new,
        first=f"Of the bills for the {tenant} building, enter only the *{old.lower()}* one. The rest are disputed.",
        then=f"I had it backwards about the {tenant} building: enter only the *{new.lower()}* bill, no other.",
    )
    world.aside(f"In {other_site} the caretaker enters the bills, so we leave those be.")

    # The right answer.
    bill = bills[utility]
    figures = {
        "before tax": bill.charges,
        "units used": bill.units,
        "our share": cents(bill.total * percent / 100),
        "without arrears": cents(bill.charges + bill.tax),
    }

    return Job(
        request=f"[Please enter|Enter] the bill for the building we share with {tenant}.",
        topic=f"the {tenant} building",
        checks=[sheet.gets("the figure is entered", utility, {row: figures[world.case]})],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"From the {site} {utility.lower()} bill in data/bills, enter {description} in its cell of {BOOK}.",
    )


def _add_bill(world: World, city: str, utility: str, *, needed: bool) -> UtilityBill:
    """Add a bill as a PDF, and return its figures."""
    draw = world.draw
    previous_reading = draw.integer(10000, 60000)
    units = draw.integer(700, 2900)
    cents_per_unit = draw.integer(14, 31)
    charges = cents(units * cents_per_unit / 100)
    arrears = world.amount(20, 90)
    tax = cents(charges / 10)
    total = cents(charges + tax + arrears)
    lines = [
        f"Previous reading: {previous_reading}",
        f"Present reading: {previous_reading + units}",
        f"Charges: {money(charges)}",
        f"Tax: {money(tax)}",
        f"Arrears brought forward: {money(arrears)}",
        f"Total due: {money(total)}",
    ]
    path = f"data/bills/{city.lower()}_{utility.lower()}.pdf"
    world.document(path, [Heading(f"{utility} bill, {city}"), *lines], needed=needed)
    return UtilityBill(units, charges, tax, total)
