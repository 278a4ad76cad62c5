from datetime import timedelta

from pytest_odyssey.office.authoring import Job, World, cents, day, money, scenario

BOOK = "data/timesheets.xlsx"


@scenario(apps=("excel",), cases=("daily", "weekly", "saturday double", "unpaid break", "hours cap"))
def overtime_pay(world: World) -> Job:
    """Work out a crew's overtime from a week of timesheets, some of which were resubmitted."""
    draw = world.draw
    site, other_site = world.cities(2)
    crew = world.people(4)
    outsider = world.namesake(crew[0])
    days = [world.next_monday - timedelta(21 - offset) for offset in range(6)]
    rates = {who: draw.integer(18, 34) for who in (*crew, outsider)}
    hours = {(who, when): draw.integer(13, 22) / 2 for when in days[:5] for who in rates}
    if world.case == "saturday double":
        hours |= {(who, days[5]): draw.integer(6, 11) / 2 for who in draw.sample(crew, 2)}
    rows: list[list[object]] = [[when, who, worked, None] for (who, when), worked in hours.items()]
    rows[:0] = [[days[4] - timedelta(7), who, draw.integer(18, 22) / 2, None] for who in crew[:2]]
    for who in draw.sample(crew, 2):
        when = draw.choice(days[:5])
        hours[who, when] += draw.choice([1, 1.5])
        rows.append([when, who, hours[who, when], "Resubmitted: replaces the earlier line for this day"])
    staff = draw.shuffled(rates)
    listed = [[who, other_site if who == outsider else site, rates[who], None] for who in staff]
    pay = world.table(BOOK, "Staff", ["Name", "Depot", "Hourly rate", "Overtime pay"], listed, title="Depot payroll")
    world.table(BOOK, "Hours", ["Date", "Name", "Hours on site", "Note"], rows)

    matter = f"the {site} overtime"
    world.say(f"The {site} overtime run covers only the week that began on Monday *{day(days[0])}*.")
    old, new = draw.sample([1.25, 1.5, 1.75], 2)
    factor = world.revised(
        old,
        new,
        first=f"An overtime hour at {site} [earns|is paid at] *{old}* times the hourly rate.",
        then=f"The union deal is signed, so an overtime hour at {site} earns *{new}* times the hourly rate after all.",
    )
    if world.case == "weekly":
        world.say(f"At {site}, overtime is whatever goes past *42 hours* in the week. Long single days don't matter.")
    else:
        world.say(f"At {site}, overtime is whatever goes past *8 hours* on a weekday. Short days don't offset it.")
    if world.case == "saturday double":
        world.say(f"Whatever the weekday multiple is, every Saturday hour at {site} is overtime at *double* the rate.")
    if world.case == "unpaid break":
        world.say(f"Before counting {site} overtime, take a *30 minute* break off any day of 9 hours or more on site.")
    if world.case == "hours cap":
        world.say(f"Nobody at {site} is paid for more than *5 overtime hours* in a week. The rest is time off.")
    world.say(
        f"Put each person's {site} overtime pay, to the cent, on the *Staff sheet* of the timesheets workbook. "
        "Other depots stay blank."
    )
    world.aside(f"{other_site} pays a flat {money(draw.integer(30, 45))} an hour for overtime, from next year.")

    def extra(who: str) -> float:
        week = [worked for (name, when), worked in hours.items() if name == who and when != days[5]]
        if world.case == "weekly":
            return max(0, sum(week) - 42)
        pause = 0.5 if world.case == "unpaid break" else 0
        return sum(max(0, worked - (pause if worked >= 9 else 0) - 8) for worked in week)

    world.require(all(extra(who) for who in crew))
    limit = 5 if world.case == "hours cap" else 99
    world.require(limit == 99 or min(map(extra, crew)) < limit < max(map(extra, crew)))
    due = {
        staff.index(who): cents(rates[who] * (min(extra(who), limit) * factor + 2 * hours.get((who, days[5]), 0)))
        for who in crew
    }
    return Job(
        request=f"[Can you work out|Could you do] {matter} [now|for payroll]?",
        topic=matter,
        checks=[pay.gets("the overtime pay is entered", "Overtime pay", due)],
    )
