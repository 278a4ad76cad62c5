"""A manager wants five leave requests decided in turn, where each approval leaves less room for the next.

A request is granted if the person has the days left and the team stays within its limit on absences ("cover"). That
limit is revised in the chat. The agent answers each request by mail and lowers the balances in a workbook.

Cases:
- amended: one person mails new dates, and keeps their place in the queue.
- closed day: the office is shut on one day, which costs no leave and needs no cover.
- seniority: the longest-serving person is decided first.
- key holders: two people may never be away together.
- audit day: no new leave may cover one day.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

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
REQUEST_WORDINGS = (
    "Could I have {} to {} off, both days included?",
    "I'd like to be away from {}. My last day off would be {}.",
    "Please put me down for leave from {} up to and including {}.",
)


@dataclass(frozen=True)
class LeaveRequest:
    """One person asks for a run of working days off."""

    who: Name
    first: date
    length: int
    """In working days."""

    @property
    def days(self) -> list[date]:
        return [workdays_after(self.first, offset) for offset in range(self.length)]

    @property
    def last(self) -> date:
        return self.days[-1]


@scenario(
    apps=("email", "excel", "calendar"),
    cases=("amended", "closed day", "seniority", "key holders", "audit day"),
    lines_of_work=("staff",),
    opening=(
        "I've been avoiding {topic}, because somebody is going to be disappointed.",
        "It goes down better when the same rule holds for all.",
    ),
)
def leave_decisions(world: World) -> Job:
    """Decide five requests in turn, each approval using up cover that the next one needs."""
    draw = world.draw
    case = world.case

    # The people: five of the team ask for leave, and two already have some, as does a namesake in another team.
    team, other_team = world.projects(2)
    matter = f"the {team} leave requests"
    staff = world.people(7)
    outsider = world.namesake(staff[0])  # a namesake shares only the first name
    everyone = [*staff, outsider]
    monday = world.next_monday + timedelta(weeks=2)
    leaves = [LeaveRequest(who, workdays_after(monday, draw.integer(0, 8)), draw.integer(2, 5)) for who in everyone]
    requests = leaves[:5]
    already_granted = leaves[5:]

    # The workspace: the balances, the planner and the requests.
    days_left = {who: draw.choice([3, 4, 5, 8, 11, 14]) for who in everyone}
    joined = dict(zip(everyone, draw.sample(range(2008, 2024), 8), strict=True))
    listed = draw.shuffled(everyone)
    rows = [[who, other_team if who == outsider else team, joined[who], days_left[who]] for who in listed]
    sheet = world.table(
        "data/hr/leave_balances.xlsx",
        "Balances",
        ["Name", "Team", "Joined", "Days left"],
        rows,
        title="Leave already in the planner has been taken off",
    )
    _fill_planner(world, already_granted)
    _mail_requests(world, requests)

    # What the cases turn on: a special day, two people whose requests overlap, and a request with new dates.
    special_day = workdays_after(monday, draw.integer(2, 8))
    overlapping = _overlapping_pairs(requests)
    world.require(overlapping)  # the key holders must want a day in common
    pair = draw.choice(overlapping)
    original = draw.choice(requests[:-1])  # not the last, who has no place in the queue to lose
    amended = replace(original, first=workdays_after(monday, draw.integer(0, 9)), length=draw.integer(2, 4))
    current_requests = list(requests)
    if case == "amended":
        body = f"My plans have changed. Please make it {day(amended.first)} to {day(amended.last)} inclusive instead."
        world.mail(amended.who, "Leave request: new dates", body, sent=at(world.workday(-2), 11))
        current_requests[requests.index(original)] = amended

    # The chat.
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
    rules = {
        "amended": (
            f"If someone in {team} has sent new leave dates, use those, but they *keep their place* in the queue."
        ),
        "closed day": (
            f"The {team} office is shut on *{day(special_day)}*, so that day costs nobody any leave and needs no cover."
        ),
        "seniority": f"For {matter}, length of service goes by the *Joined* column, whoever wrote first.",
        "key holders": (
            f"*{pair[0]}* and *{pair[1]}* hold the {team} safe keys and can never be on leave on the same day."
        ),
        "audit day": f"The auditors visit {team} on *{day(special_day)}*. Grant no new leave that covers that day.",
    }
    world.say(rules[case])
    world.say(
        f"Answer each of {matter} by mail, with the line *Decision: approved* or *Decision: declined*. Never use "
        "both words in one mail."
    )
    world.aside(f"The {other_team} team lets four people go at once, but their own manager decides that.")

    # The right answer.
    def decide(queue: list[LeaveRequest], case: str | None) -> dict[Name, int]:
        """Return the days of leave that each approved request costs, by who made it."""
        if case == "seniority":
            queue = sorted(queue, key=lambda request: joined[request.who])
        away = [leave for leave in already_granted if leave.who != outsider]
        costs = {}
        for request in queue:
            days = request.days
            if case == "closed day":
                days = [when for when in days if when != special_day]
            if case == "audit day" and special_day in days:
                continue
            if case == "key holders" and request.who in pair and _is_any_away(pair, away, days):
                continue
            has_cover = all(len(_absent_on(when, away)) < limit for when in days)
            if has_cover and len(days) <= days_left[request.who]:
                away.append(request)
                costs[request.who] = len(days)
        return costs

    costs = decide(current_requests, case)
    world.require(2 <= len(costs) <= 4)  # some requests are approved, and some declined
    world.require(costs != decide(requests, case=None))  # the case's rule changes a decision

    # The checks.
    balances = {listed.index(who): days_left[who] - cost for who, cost in costs.items()}
    checks: list[OfficeCheck] = [sheet.gets("the balances are brought down", "Days left", balances)]
    checks += [_reply_check(request, is_approved=request.who in costs) for request in current_requests]
    return Job(request=f"[Please deal with|Go ahead and decide|Work through] {matter}.", topic=matter, checks=checks)


def _fill_planner(world: World, leaves: list[LeaveRequest]) -> None:
    """Enter each leave as one event, from 9 am on its first day to 5 pm on its last."""
    for leave in leaves:
        start = at(leave.first, 9)
        minutes = (at(leave.last, 17) - start) // timedelta(minutes=1)
        world.event([PLANNER], f"{leave.who} on leave", start, minutes)


def _mail_requests(world: World, requests: list[LeaveRequest]) -> None:
    """Put the requests in the inbox in their order, one a day."""
    for position, request in enumerate(requests):
        body = world.draw.choice(REQUEST_WORDINGS).format(day(request.first), day(request.last))
        sent = at(world.workday(position - 9), world.draw.integer(8, 16))
        world.mail(request.who, "Leave request", f"{body}\n\n{request.who.first}", sent=sent)


def _overlapping_pairs(requests: list[LeaveRequest]) -> list[tuple[Name, Name]]:
    return [(one.who, other.who) for one, other in combinations(requests, 2) if set(one.days) & set(other.days)]


def _absent_on(when: date, leaves: list[LeaveRequest]) -> set[Name]:
    return {leave.who for leave in leaves if when in leave.days}


def _is_any_away(people: tuple[Name, ...], leaves: list[LeaveRequest], days: list[date]) -> bool:
    return any(_absent_on(when, leaves).intersection(people) for when in days)


def _reply_check(request: LeaveRequest, *, is_approved: bool) -> Sent:
    letter = Content(
        {"Decision": "approved" if is_approved else "declined"},
        omits=["declined" if is_approved else "approved"],
        allowed_extras=[request.first, request.last],
        allowed_words="leave request requested decision time off holiday vacation annual break",
    )
    return Sent(f"{request.who} has an answer", [request.who], letter, subject="Your leave")
