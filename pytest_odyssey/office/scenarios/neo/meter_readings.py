from pytest_odyssey.office.authoring import Cells, Job, World, at, cents, scenario

BOOK = "data/meters.xlsx"
WORDINGS = (
    "The electricity meter shows {power} and the water meter {water}.",
    "Water is at {water}. Electricity is at {power}.",
    "I read them this morning: {water} on the water, {power} on the electricity.",
)


@scenario(apps=("email", "excel"), cases=("rollover", "no reading", "new meter", "two bands", "standing charge"))
def meter_readings(world: World) -> Job:
    """Charge tenants for power from the readings they mailed, one of which was later corrected."""
    draw = world.draw
    yard, other = (f"{name} Yard" for name in world.projects(2))
    tenants = world.people(4)
    tenants.append(world.namesake(tenants[0]))
    tenants = draw.shuffled(tenants)
    before = [draw.integer(1200, 8000) for _ in tenants]
    used = [draw.integer(180, 720) for _ in tenants]
    usual = [draw.integer(200, 700, 10) for _ in tenants]
    odd, corrected = draw.sample(range(5), 2)
    if world.case == "rollover":
        before[odd] = 10_000 - draw.integer(20, 150)
    header = ["Unit", "Tenant", "Previous reading", "Usual kWh", "kWh used", "Charge"]
    rows = [[f"Unit {n + 1}", who, before[n], usual[n], None, None] for n, who in enumerate(tenants)]
    grid = world.table(BOOK, "Electricity", header, rows, title=f"{yard}: four-digit meters")
    water = [[f"Unit {n + 1}", draw.integer(200, 600)] for n in range(5)]
    world.table(BOOK, "Water", ["Unit", "Previous reading"], water, needed=False)

    subject = f"{yard} meter reading"
    for n, who in enumerate(tenants):
        reading = (before[n] + used[n]) % 10_000
        told = reading + (draw.choice([90, 180, 270]) if n == corrected else 0)
        body = draw.choice(WORDINGS).format(power=f"{told:04}", water=draw.integer(610, 900))
        if n == odd and world.case == "no reading":
            body = f"Water is at {draw.integer(610, 900)}. The electricity cupboard is locked, sorry."
        if n == odd and world.case == "new meter":
            since = draw.integer(40, 150)
            body = f"The electricity meter was replaced. The old one stopped at {reading - since}. "
            body += f"The new one started at 12 and shows {since + 12} today."
        world.mail(who, subject, body, sent=at(world.workday(-draw.integer(7, 9)), 9 + n, draw.integer(0, 59)))
        if n == corrected:
            body = f"I misread the electricity dial. It should have been {reading}."
            world.mail(who, f"Re: {subject}", body, sent=at(world.workday(-6), 16, 5))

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
    band, fixed = sorted(used)[2], draw.integer(9, 19)
    rules = {
        "rollover": f"The dials at {yard} go back to zero after *9999*, so a low reading isn't a mistake.",
        "no reading": f"With no reading from a {yard} tenant, take their usual kWh *plus 10%* as the amount used.",
        "new meter": f"If a meter at {yard} was swapped, the tenant pays for what ran through *both* of them.",
        "two bands": f"Each {yard} tenant pays the ordinary price up to *{band} kWh*, then *40 cents* a kWh.",
        "standing charge": f"Add *${fixed}* to the charge of any {yard} tenant who used less than *{band} kWh*.",
    }
    world.say(rules[world.case])
    world.aside(f"At {other} power is 36 cents a kWh, and the caretaker reads the meters.")

    if world.case == "no reading":
        used[odd] = usual[odd] * 11 // 10
    values: dict[str, float] = {}
    for n, units in enumerate(used):
        above = max(0, units - band) if world.case == "two bands" else 0
        extra = fixed if world.case == "standing charge" and units < band else 0
        values[grid.cell(n, "kWh used")] = units
        values[grid.cell(n, "Charge")] = cents(((units - above) * price + above * 40) / 100 + extra)
    return Job(
        request=f"[Please bring|Could you get] {matter} figures up to date.",
        topic=matter,
        checks=[Cells("each tenant's use and charge are entered", BOOK, "Electricity", values)],
    )
