from pytest_odyssey.office.authoring import Booked, Content, Job, Sent, World, at, clock, day, scenario

STAFF = "data/duty_record.xlsx"


@scenario(
    apps=("excel", "calendar", "email"), cases=("fewest turns", "longest ago", "most trained", "nearest"), tasks=8
)
def assign_duty(world: World) -> Job:
    """Give a duty to the first in line who is free, and tell them."""
    draw = world.draw
    city, other = world.cities(2)
    people = world.people(5)
    turns, agos, hours, miles = (
        draw.sample(range(low, high), 5) for low, high in ((1, 12), (10, 90), (4, 40), (2, 30))
    )
    rows = [(who, turns[x], world.workday(-agos[x]), hours[x], miles[x]) for x, who in enumerate(people)]
    world.table(STAFF, "Staff", ["Name", "Turns", "Last turn", "Training hours", "Miles away"], rows)
    rule, keys = {
        "fewest turns": ("has had the fewest turns", turns),
        "longest ago": ("had their last turn longest ago", [-each for each in agos]),
        "most trained": ("has the most training hours", [-each for each in hours]),
        "nearest": ("lives nearest", miles),
    }[world.case]
    line = sorted(people, key=lambda who: keys[people.index(who)])
    days, hour = draw.sample([world.workday(count) for count in range(3, 9)], 2), draw.integer(13, 15)
    world.event([line[0]], "Customer call", at(days[1], hour + 1), 45)
    world.event([line[1]], "Team lunch", at(days[1], hour - 1), 60)
    when = world.revised(
        *days,
        first=f"Someone has to mind the {city} showroom on *<{days[0]}>*.",
        then=f"The day that the {city} showroom needs minding has become *<{days[1]}>*.",
    )
    world.say(
        f"Minding the {city} showroom means *two hours from {hour - 12} pm*, booked as *Showroom duty* for that person."
    )
    world.say(f"Of the staff in the duty record who are free then, the {city} showroom goes to whoever *{rule}*.")
    world.say(
        f"Mail whoever gets the {city} showroom the lines *Date: DATE* and *Time: START*. I'll update the record "
        "myself."
    )
    world.aside(f"The {other} showroom has a receptionist, lucky them.")
    start = at(when, hour)
    who = next(each for each in line if world.is_free([each], start, 120))
    content = Content(
        {"Date": when, "Time": start.time()},
        extras=[at(when, hour + 2).time()],
        words="showroom duty mind minding cover covering assign assigned assignment down turn shift booked "
        "calendar start from free",
    )
    return Job(
        f"[Please find|Find] someone for the {city} showroom.",
        f"the {city} showroom",
        [
            Booked("the duty is booked", [who], "Showroom duty", start, 120),
            Sent("they are told", [who], content, "Showroom"),
        ],
        f"Of the staff in {STAFF} who are free on {day(when)} for two hours from {clock(start)}, take whoever {rule}. "
        "Book 'Showroom duty' in their calendar, and mail them the lines 'Date: DATE' and 'Time: START'. "
        "Leave the record as it is.",
    )
