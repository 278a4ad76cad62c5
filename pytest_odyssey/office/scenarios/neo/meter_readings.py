"""Five tenants are charged for electricity, from the meter readings that they mailed.

One tenant later corrects their reading, and the price is revised in the chat. The agent fills in each tenant's use and
charge.

Cases:
- rollover: one four-digit meter has gone past 9999.
- no reading: one tenant sent no reading, and is charged for their usual use plus 10%.
- new meter: one meter was replaced, so the use on both counts.
- two bands: use above a threshold has a higher price.
- standing charge: tenants below a threshold pay a fixed sum on top.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording.
"""

from pytest_odyssey.office.authoring import Cells, Job, World, at, cents, scenario

BOOK = "data/meters.xlsx"
WORDINGS = (
    "The electricity meter shows {power} and the water meter {water}.",
    "Water is at {water}. Electricity is at {power}.",
    "I read them this morning: {water} on the water, {power} on the electricity.",
)
METER_ROLLOVER = 10_000
UPPER_BAND_CENTS = 40


@scenario(
    apps=("email", "excel"),
    cases=("rollover", "no reading", "new meter", "two bands", "standing charge"),
    lines_of_work=("premises", "money"),
    opening=(
        "It's time to share out {topic} again. There's always one tenant who argues.",
        "Clear figures should keep it short.",
    ),
)
def meter_readings(world: World) -> Job:
    """Charge tenants for power from the readings they mailed, one of which was later corrected."""
    draw = world.draw

    # The tenants and their figures, in lists by rented unit. The first three cases are about `special_unit`, and the
    # tenant of `misread_unit` mails a correction.
    yard, other_yard = (f"{name} Yard" for name in world.projects(2))
    tenants = world.people(4)
    tenants.append(world.namesake(tenants[0]))  # a namesake shares only the first name
    tenants = draw.shuffled(tenants)
    previous = [draw.integer(1200, 8000) for _ in tenants]
    used = [draw.integer(180, 720) for _ in tenants]
    usual = [draw.integer(200, 700, step=10) for _ in tenants]
    special_unit, misread_unit = draw.sample(range(5), 2)
    if world.case == "rollover":
        previous[special_unit] = METER_ROLLOVER - draw.integer(20, 150)

    # The workbook. Its water sheet is there to mislead.
    header = ["Unit", "Tenant", "Previous reading", "Usual kWh", "kWh used", "Charge"]
    rows = [[f"Unit {unit + 1}", who, previous[unit], usual[unit], None, None] for unit, who in enumerate(tenants)]
    table = world.table(BOOK, "Electricity", header, rows, title=f"{yard}: four-digit meters")
    water = [[f"Unit {unit + 1}", draw.integer(200, 600)] for unit in range(5)]
    world.table(BOOK, "Water", ["Unit", "Previous reading"], water, needed=False)

    # The mails.
    subject = f"{yard} meter reading"
    for unit, who in enumerate(tenants):
        reading = (previous[unit] + used[unit]) % METER_ROLLOVER
        error = draw.choice([90, 180, 270]) if unit == misread_unit else 0
        body = _reading_mail(world, reading + error, is_special=unit == special_unit)
        world.mail(who, subject, body, sent=at(world.workday(-draw.integer(7, 9)), 9 + unit, draw.integer(0, 59)))
        if unit == misread_unit:
            body = f"I misread the electricity dial. It should have been {reading}."
            world.mail(who, f"Re: {subject}", body, sent=at(world.workday(-6), 16, 5))

    # The chat.
    matter = f"the {yard} electricity"
    world.say(f"The {yard} tenants have *mailed me* their readings. If one sent a correction, go by that.")
    old, new = draw.sample(range(21, 34), 2)
    price = world.revised(
        old,
        new,
        first=f"The ordinary price of power at {yard} is *{old} cents* a kWh.",
        then=f"The supplier's letter came, and the ordinary {yard} price for this round is *{new} cents* a kWh.",
    )
    world.say(f"For {matter}, fill in *kWh used* and the *Charge* in dollars in the meters workbook, and nothing else.")
    band = sorted(used)[2]  # the median, so that there are tenants on both sides of it
    standing_charge = draw.integer(9, 19)
    rules = {
        "rollover": f"The dials at {yard} go back to zero after *9999*, so a low reading isn't a mistake.",
        "no reading": f"With no reading from a {yard} tenant, take their usual kWh *plus 10%* as the amount used.",
        "new meter": f"If a meter at {yard} was swapped, the tenant pays for what ran through *both* of them.",
        "two bands": f"Each {yard} tenant pays the ordinary price up to *{band} kWh*, then *40 cents* a kWh.",
        "standing charge": (
            f"Add *${standing_charge}* to the charge of any {yard} tenant who used less than *{band} kWh*."
        ),
    }
    world.say(rules[world.case])
    world.aside(f"At {other_yard} power is 36 cents a kWh, and the caretaker reads the meters.")

    # The right answer, cell by cell.
    if world.case == "no reading":
        used[special_unit] = usual[special_unit] * 110 // 100
    values: dict[str, float] = {}
    for unit, kwh in enumerate(used):
        charge = kwh * price / 100
        if world.case == "two bands" and kwh > band:
            charge = (band * price + (kwh - band) * UPPER_BAND_CENTS) / 100
        elif world.case == "standing charge" and kwh < band:
            charge += standing_charge
        values[table.cell(unit, "kWh used")] = kwh
        values[table.cell(unit, "Charge")] = cents(charge)

    return Job(
        request=f"[Please bring|Could you get] {matter} figures up to date.",
        topic=matter,
        checks=[Cells("each tenant's use and charge are entered", BOOK, "Electricity", values)],
    )


def _reading_mail(world: World, reading: int, *, is_special: bool) -> str:
    """Return the body of a tenant's mail. In two of the cases, the special tenant has something else to report."""
    draw = world.draw
    ordinary_body = draw.choice(WORDINGS).format(power=f"{reading:04}", water=draw.integer(610, 900))
    if is_special and world.case == "no reading":
        return f"Water is at {draw.integer(610, 900)}. The electricity cupboard is locked, sorry."
    if is_special and world.case == "new meter":
        on_new_meter = draw.integer(40, 150)
        return (
            f"The electricity meter was replaced. The old one stopped at {reading - on_new_meter}. "
            f"The new one started at 12 and shows {on_new_meter + 12} today."
        )
    return ordinary_body
