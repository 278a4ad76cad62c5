from datetime import date, timedelta

from pytest_odyssey.office.authoring import Booked, Job, Name, World, at, clock, day, scenario

BOOK = "data/standby.xlsx"


@scenario(apps=("excel", "calendar"), cases=("rest night", "certificate", "senior friday", "once only", "eve of leave"))
def standby_rota(world: World) -> Job:
    """Deal out a week's standby shifts fairly, among those who may take each."""
    draw = world.draw
    plant, other = world.cities(2)
    crew = world.people(6)
    crew.append(world.namesake(crew[0]))
    week = [world.next_monday + timedelta(offset) for offset in range(5)]
    done = {who: draw.integer(3, 7) for who in crew}
    joined = dict(zip(crew, draw.sample(range(2009, 2024), 7), strict=True))
    seniors = draw.sample(crew, 3)
    certified = {who: draw.choice([week[0], week[2], *[week[4] + timedelta(90)] * 2]) for who in crew}
    firsts = {who: draw.choice(week[:4]) for who in draw.sample(crew, 4)}
    leave = {who: (first, first + timedelta(draw.integer(0, 1))) for who, first in firsts.items()}
    rows = [[x, "Senior" if x in seniors else "Junior", joined[x], done[x], certified[x]] for x in crew]
    header = ["Name", "Grade", "Year joined", "Shifts so far", "First aid valid through"]
    width = 5 if world.case == "certificate" else 4
    world.table(BOOK, "Crew", header[:width], [row[:width] for row in rows], title=f"{plant} plant: standby crew")
    world.table(BOOK, "Leave", ["Name", "First day off", "Last day off"], [[x, *span] for x, span in leave.items()])

    matter = f"the {plant} standby rota"
    world.say(f"The {plant} standby rota needs one person each evening from *{day(week[0])}* to *{day(week[4])}*.")
    world.say(
        f"Fill {matter} in date order: of those not on leave, pick whoever has the *fewest shifts*, "
        "counting the ones you've just given out."
    )
    ties = {1: "*joined earliest*", -1: "*joined most recently*"}
    old, new = draw.shuffled(ties)
    sign = world.revised(
        old,
        new,
        first=f"A tie on {matter} goes to the one who {ties[old]}.",
        then=f"The crew objected to my tie-break for {matter}. Give the shift to whoever {ties[new]}.",
    )
    hour = draw.choice([17, 18, 19])
    world.say(
        f"A {plant} shift is an event called *On call* in that person's calendar, *{clock(at(week[0], hour))}* "
        f"to *{clock(at(week[0], hour + 4))}*. Leave the workbook as it is."
    )
    rules = {
        "rest night": f"Nobody on {matter} may do *two evenings running*.",
        "certificate": f"To take a shift on {matter} you need *first aid* that's still valid on the day.",
        "senior friday": f"Thursday and Friday on {matter} can only go to a *senior*.",
        "once only": f"No one gets more than *one shift* on {matter} in that week.",
        "eve of leave": f"On {matter}, people are also spared the *evening before* their leave starts.",
    }
    world.say(rules[world.case])
    world.aside(f"At {other} the standby just rotates alphabetically, and juniors do the weekends.")

    def may(who: Name, when: date, taken: list[Name], case: str) -> bool:
        first, last = leave.get(who, (date.max, date.max))
        barred = {
            "rest night": who in taken[-1:],
            "certificate": certified[who] < when,
            "senior friday": when.weekday() >= 3 and who not in seniors,
            "once only": who in taken,
            "eve of leave": when + timedelta(1) == first,
        }
        return not first <= when <= last and not barred.get(case)

    def rota(case: str) -> list[Name]:
        taken: list[Name] = []
        for when in week:
            able = [who for who in crew if may(who, when, taken, case)]
            world.require(able)
            taken.append(min(able or crew, key=lambda who: (done[who] + taken.count(who), sign * joined[who])))
        return taken

    chosen = rota(world.case)
    world.require(chosen != rota(""))
    shifts = zip(chosen, week, strict=True)
    return Job(
        request=f"[Please draw up|Go ahead and book] {matter}.",
        topic=matter,
        checks=[Booked(f"{day(when)} is covered", [who], "On call", at(when, hour), 240) for who, when in shifts],
    )
