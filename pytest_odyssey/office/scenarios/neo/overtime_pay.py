"""A depot crew's overtime pay is worked out from one week of timesheets.

The timesheets also have lines from the week before, lines that were resubmitted, and a namesake from another depot. The
multiple of the hourly rate that overtime earns is revised in the chat.

Cases:
- daily: overtime is whatever goes past 8 hours on a weekday.
- weekly: overtime is whatever goes past 42 hours in the week.
- saturday double: as "daily", and every Saturday hour is paid double.
- unpaid break: as "daily", after half an hour is taken off each long day.
- hours cap: as "daily", but at most 5 hours are paid.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from datetime import timedelta

from pytest_odyssey.office.authoring import Job, World, cents, day, money, scenario

BOOK = "data/timesheets.xlsx"
DAILY_HOURS = 8
WEEKLY_HOURS = 42
LONG_DAY_HOURS = 9
CAP_HOURS = 5


@scenario(
    apps=("excel",),
    cases=("daily", "weekly", "saturday double", "unpaid break", "hours cap"),
    lines_of_work=("staff", "money"),
    opening=(
        "I need {topic} worked out, and the crew will check it with a calculator.",
        "So would I. Let's be exact.",
    ),
)
def overtime_pay(world: World) -> Job:
    """Work out a crew's overtime from a week of timesheets, some of which were resubmitted."""
    draw = world.draw

    # The people, and the hours that each was on site each day, to the half hour.
    site, other_site = world.cities(2)
    crew = world.people(4)
    outsider = world.namesake(crew[0])  # a namesake shares only the first name
    monday = world.next_monday - timedelta(weeks=3)
    weekdays = [monday + timedelta(days=offset) for offset in range(5)]
    saturday = monday + timedelta(days=5)
    rates = {who: draw.integer(18, 34) for who in (*crew, outsider)}
    hours = {}
    for when in weekdays:
        for who in rates:
            hours[who, when] = draw.integer(13, 22) / 2
    if world.case == "saturday double":
        for who in draw.sample(crew, 2):
            hours[who, saturday] = draw.integer(6, 11) / 2

    # The workbook. Its timesheet opens with two lines of the Friday before, and ends with two resubmitted ones.
    friday_before = monday - timedelta(days=3)
    rows: list[list[object]] = [[friday_before, who, draw.integer(18, 22) / 2, None] for who in crew[:2]]
    rows += [[when, who, worked, None] for (who, when), worked in hours.items()]
    for who in draw.sample(crew, 2):
        when = draw.choice(weekdays)
        hours[who, when] += draw.choice([1, 1.5])
        rows.append([when, who, hours[who, when], "Resubmitted: replaces the earlier line for this day"])
    staff = draw.shuffled(rates)
    listed = [[who, other_site if who == outsider else site, rates[who], None] for who in staff]
    pay = world.table(BOOK, "Staff", ["Name", "Depot", "Hourly rate", "Overtime pay"], listed, title="Depot payroll")
    world.table(BOOK, "Hours", ["Date", "Name", "Hours on site", "Note"], rows)

    # The chat.
    matter = f"the {site} overtime"
    world.say(f"The {site} overtime run covers only the week that began on Monday *{day(monday)}*.")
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

    # The right answer.
    overtime = {who: _overtime_hours([hours[who, when] for when in weekdays], world.case) for who in crew}
    world.require(min(overtime.values()) > 0)  # everyone has some, so that a blank and a zero cannot be confused
    if world.case == "hours cap":
        world.require(min(overtime.values()) < CAP_HOURS < max(overtime.values()))  # the cap hits some, but not all
        overtime = {who: min(worked, CAP_HOURS) for who, worked in overtime.items()}
    pay_by_row = {}
    for who in crew:
        paid_hours = overtime[who] * factor + 2 * hours.get((who, saturday), 0)
        pay_by_row[staff.index(who)] = cents(rates[who] * paid_hours)

    return Job(
        request=f"[Can you work out|Could you do] {matter} [now|for payroll]?",
        topic=matter,
        checks=[pay.gets("the overtime pay is entered", "Overtime pay", pay_by_row)],
    )


def _overtime_hours(daily_hours: list[float], case: str) -> float:
    """Return the overtime in one person's hours from Monday to Friday."""
    if case == "weekly":
        return max(0, sum(daily_hours) - WEEKLY_HOURS)
    overtime = 0.0
    for worked in daily_hours:
        if case == "unpaid break" and worked >= LONG_DAY_HOURS:
            worked -= 0.5
        overtime += max(0, worked - DAILY_HOURS)
    return overtime
