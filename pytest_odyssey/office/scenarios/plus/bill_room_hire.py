from pytest_odyssey.office.authoring import Content, Job, Sent, World, at, cents, dollars, money, scenario

BOOK = "data/tenants.xlsx"


@scenario(
    apps=("calendar", "excel", "email"), cases=("by the hour", "started hours", "evenings", "first free"), tasks=8
)
def bill_room_hire(world: World) -> Job:
    """Charge a tenant for its use of a room."""
    draw = world.draw
    tenants, contacts = world.companies(3), world.people(3)
    room, index = f"{world.projects(1)[0]} Studio", draw.integer(0, 2)
    tenant, used = tenants[index], []
    for number, ago in enumerate(range(-16, -7)):
        who, hour = tenant if number % 2 == 0 else tenants[index - 1], draw.choice([9, 11, 14, 18, 19])
        minutes = draw.choice([60, 90, 120, 150])
        world.event([room], f"Hire: {who}", at(world.workday(ago), hour), minutes)
        used += [(hour, minutes / 60)] if who == tenant else []
    grid = world.table(
        BOOK, "Tenants", ["Tenant", "Contact", "Charge"], [(*x, None) for x in zip(tenants, contacts, strict=True)]
    )
    rule, hours = {
        "by the hour": ("exactly the time booked", sum(length for _, length in used)),
        "started hours": ("every started hour of each booking in full", sum(-(-length // 1) for _, length in used)),
        "evenings": (
            "the time booked, doubled for bookings from 6 pm",
            sum(x * (1 + (hour >= 18)) for hour, x in used),
        ),
        "first free": ("the time booked, except their first booking", sum(length for _, length in used[1:])),
    }[world.case]
    world.require(world.case == "by the hour" or hours != sum(length for _, length in used))
    old, new = draw.sample(range(22, 48, 2), 2)
    world.say(f"{tenant} hires the *{room}*, which has its own calendar. None of their bookings has been charged yet.")
    world.say(f"We charge {tenant} for *{rule}*.")
    rate = world.revised(
        old,
        new,
        first=f"{tenant}'s rate is *{money(old)}* an hour.",
        then=f"I found the signed agreement with {tenant}, and it says *{money(new)}* an hour. Go by that.",
    )
    world.say(
        f"{tenant}'s charge goes in the *tenants workbook*, and their contact gets the line *Charge: AMOUNT* by mail."
    )
    world.aside(f"{tenants[index - 1]} pays for the room in kind, by doing our printing.")
    charge = cents(hours * rate)
    content = Content({"Charge": dollars(charge)}, words="room hire studio bill invoice charge booking use rental")
    return Job(
        f"[Please bill|Bill] {tenant} for the room.",
        f"{tenant}'s room hire",
        [
            grid.gets("the charge is entered", "Charge", {index: charge}),
            Sent("they are told", [contacts[index]], content, "Room hire"),
        ],
        f"From the calendar of the {room}, charge {tenant} {money(rate)} an hour for {rule}. Enter it in {BOOK}, and "
        "mail their contact the line 'Charge: AMOUNT'.",
    )
