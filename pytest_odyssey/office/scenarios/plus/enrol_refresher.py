from pytest_odyssey.office.authoring import Booked, Heading, Job, Table, World, at, clock, day, money, scenario

RECORD = "data/forklift_licences.xlsx"


@scenario(apps=("excel", "pdf", "calendar"), cases=("cheapest", "soonest", "last in time", "shortest"), tasks=8)
def enrol_refresher(world: World) -> Job:
    """Book the driver whose licence ends next on a course from a brochure."""
    draw = world.draw
    city, other = world.cities(2)
    drivers, ends = world.people(6), [world.workday(count) for count in (18, 26, 40, 55, 70, 12)]
    rows = [(who, other if index == 5 else city, ends[index]) for index, who in enumerate(drivers)]
    world.table(RECORD, "Drivers", ["Driver", "Yard", "Licence ends"], draw.shuffled(rows))
    starts = [at(world.workday(count), draw.integer(8, 10)) for count in (5, 9, 13, 16, 23, 30)]
    fees, hours = draw.sample(range(140, 320, 10), 6), draw.sample(range(2, 8), 6)
    kinds = draw.shuffled(["Refresher"] * 4 + ["Beginner"] * 2)
    courses = list(zip(kinds, starts, hours, fees, strict=True))
    table = [(kind, day(start), clock(start), length, money(fee)) for kind, start, length, fee in courses]
    world.document(
        "data/forklift_courses.pdf",
        [Heading("Forklift courses"), Table([("Course", "Date", "Starts", "Hours", "Fee"), *table])],
    )
    rule = {"last in time": "latest"}.get(world.case, world.case)
    skip = world.revised(
        False,
        True,
        first=f"At the {city} yard, the driver to send on a course is the one whose *licence ends next*.",
        then=f"*{drivers[0]}* is retiring, so at the {city} yard take the licence that ends next after theirs.",
    )
    world.say(f"For the {city} driver, take the *{rule} refresher* in the brochure that falls before the licence ends.")
    world.say(
        f"Put the course in the {city} driver's calendar as *Forklift training*, for its full length. That's all."
    )
    world.aside(f"The {other} yard trains its own drivers in the car park.")
    fitting = [each for each in courses if each[0] == "Refresher" and each[1].date() < ends[skip]]
    world.require(len(fitting) > 2)
    keys = {"cheapest": [x[3] for x in fitting], "shortest": [x[2] for x in fitting]}.get(rule, [])
    _, start, length, _ = (fitting or courses)[keys.index(min(keys)) if keys else -(rule == "latest")]
    return Job(
        f"[Please sort out|Sort out] the course for the {city} yard.",
        f"the {city} yard",
        [Booked("the course is booked", [drivers[skip]], "Forklift training", start, 60 * length, exclusive=True)],
        f"In {RECORD}, find the {city} driver whose licence ends next, apart from {drivers[0]}. From "
        f"data/forklift_courses.pdf, "
        f"put the {rule} refresher before that date in their calendar as 'Forklift training', for its full length.",
    )
