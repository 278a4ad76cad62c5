from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import combinations

from pytest_odyssey.office.authoring import (
    Content,
    Job,
    Name,
    OfficeCheck,
    Sent,
    World,
    at,
    day,
    scenario,
    workdays_after,
)

PLANNER = "Leave Planner"
ASKING = (
    "Could I have {} to {} off, both days included?",
    "I'd like to be away from {}. My last day off would be {}.",
    "Please put me down for leave from {} up to and including {}.",
)


@dataclass(frozen=True)
class LeaveRequest:
    who: Name
    first: date
    length: int

    @property
    def days(self) -> list[date]:
        return [workdays_after(self.first, offset) for offset in range(self.length)]


@scenario(apps=("email", "excel", "calendar"), cases=("amended", "closed day", "seniority", "key holders", "audit day"))
def leave_decisions(world: World) -> Job:
    """Decide five requests in turn, each approval using up cover that the next one needs."""
    draw, case = world.draw, world.case
    team, other_team = world.projects(2)
    matter, staff = f"the {team} leave requests", world.people(7)
    outsider, monday = world.namesake(staff[0]), world.next_monday + timedelta(14)
    spans = [
        LeaveRequest(who, workdays_after(monday, draw.integer(0, 8)), draw.integer(2, 5)) for who in [*staff, outsider]
    ]
    asked, granted = spans[:5], spans[5:]
    left = {who: draw.choice([3, 4, 5, 8, 11, 14]) for who in [*staff, outsider]}
    joined = dict(zip(left, draw.sample(range(2008, 2024), 8), strict=True))
    listed = draw.shuffled(left)
    rows = [[who, other_team if who == outsider else team, joined[who], left[who]] for who in listed]
    sheet = world.table(
        "data/hr/leave_balances.xlsx",
        "Balances",
        ["Name", "Team", "Joined", "Days left"],
        rows,
        title="Leave already in the planner has been taken off",
    )
    for each in granted:
        world.event(
            [PLANNER], f"{each.who} on leave", at(each.first, 9), (each.days[-1] - each.first).days * 1440 + 480
        )
    for number, each in enumerate(asked):
        body = draw.choice(ASKING).format(day(each.first), day(each.days[-1]))
        world.mail(
            each.who,
            "Leave request",
            f"{body}\n\n{each.who.first}",
            sent=at(world.workday(number - 9), draw.integer(8, 16)),
        )
    special = workdays_after(monday, draw.integer(2, 8))
    overlapping = [(one.who, other.who) for one, other in combinations(asked, 2) if set(one.days) & set(other.days)]
    world.require(overlapping)
    pair = draw.choice(overlapping)
    index = draw.integer(0, 3)
    amended = replace(asked[index], first=workdays_after(monday, draw.integer(0, 9)), length=draw.integer(2, 4))
    if case == "amended":
        body = (
            f"My plans have changed. Please make it {day(amended.first)} to {day(amended.days[-1])} inclusive instead."
        )
        world.mail(amended.who, "Leave request: new dates", body, sent=at(world.workday(-2), 11))

    order = "*longest-serving person first*" if case == "seniority" else "*in the order they came in*"
    world.say(f"Decide {matter} in my inbox one at a time, {order}. Each is granted whole or not at all.")
    old, new = draw.choice([(3, 2), (1, 2), (2, 3)])
    limit = world.revised(
        old,
        new,
        first=f"No more than *{old}* of the {team} team can be on leave on any one day.",
        then=f"I've rethought cover for the {team} team: the most we can have on leave on one day is *{new}*.",
    )
    world.say(
        f"Leave that {team} people already have is in the *{PLANNER}* calendar and counts against cover. Only HR "
        "writes in that calendar."
    )
    world.say(
        f"Nobody in {team} can take more working days than they have left. Take what you grant off *Days left* in the "
        "balances workbook."
    )
    world.say(
        {
            "amended": (
                f"If someone in {team} has sent new leave dates, use those, but they *keep their place* in the queue."
            ),
            "closed day": (
                f"The {team} office is shut on *{day(special)}*, so that day costs nobody any leave and needs no cover."
            ),
            "seniority": f"For {matter}, length of service goes by the *Joined* column, whoever wrote first.",
            "key holders": (
                f"*{pair[0]}* and *{pair[1]}* hold the {team} safe keys and can never be on leave on the same day."
            ),
            "audit day": f"The auditors visit {team} on *{day(special)}*. Grant no new leave that covers that day.",
        }[case]
    )
    world.say(
        f"Answer each of {matter} by mail, with the line *Decision: approved* or *Decision: declined*. Never use "
        "both words in one mail."
    )
    world.aside(f"The {other_team} team lets four people go at once, but their own manager decides that.")

    def decided(rule: str) -> dict[Name, int]:
        queue = [amended if rule == "amended" and each.who == amended.who else each for each in asked]
        away, costs = granted[:2], {}
        for each in sorted(queue, key=lambda each: joined[each.who] if rule == "seniority" else 0):
            days = [when for when in each.days if not (rule == "closed day" and when == special)]
            off = [[other.who for other in away if when in other.days] for when in days]
            is_barred = rule == "audit day" and special in days
            is_barred |= rule == "key holders" and each.who in pair and any(who in pair for some in off for who in some)
            if not is_barred and len(days) <= left[each.who] and max(map(len, off)) < limit:
                away.append(each)
                costs[each.who] = len(days)
        return costs

    costs = decided(case)
    world.require(2 <= len(costs) <= 4 and costs != decided(""))
    checks: list[OfficeCheck] = [
        sheet.gets(
            "the balances are brought down",
            "Days left",
            {listed.index(who): left[who] - cost for who, cost in costs.items()},
        )
    ]
    for leave in asked:
        word, other = ("approved", "declined") if leave.who in costs else ("declined", "approved")
        days = amended.days if case == "amended" and leave.who == amended.who else leave.days
        letter = Content(
            {"Decision": word},
            omits=[other],
            extras=[days[0], days[-1]],
            words="leave request requested decision time off holiday vacation annual break",
        )
        checks.append(Sent(f"{leave.who} has an answer", [leave.who], letter, "Your leave"))
    return Job(request=f"[Please deal with|Go ahead and decide|Work through] {matter}.", topic=matter, checks=checks)
