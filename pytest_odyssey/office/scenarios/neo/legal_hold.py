from datetime import date

from pytest_odyssey.office.authoring import (
    Content,
    Edited,
    Heading,
    Job,
    Name,
    Sent,
    Table,
    World,
    at,
    day,
    scenario,
    workdays_after,
)

REGISTER, NOTICE = "data/legal/hold_register.docx", "data/legal/hold_notice.docx"
ROLES = ("Buyer", "Engineer", "Planner", "Analyst", "Controller", "Inspector", "Designer", "Estimator")
TALKS = ("pricing talk", "delivery review", "contract call", "site walk")


@scenario(apps=("calendar", "word", "email"), cases=("code name", "cancelled", "leaver", "already held", "twice"))
def legal_hold(world: World) -> Job:
    """Find from calendars who dealt with the other side of a dispute, and put them on hold."""
    draw = world.draw
    party, other = world.companies(2)
    [code_name], [city] = world.projects(1), world.cities(1)
    team, [manager, outsider] = world.people(7), world.people(2)
    team.append(world.namesake(team[0]))
    earlier_matter, matter = world.codes("LIT", 2)
    old, new, confirm = world.workday(-20), world.workday(-draw.integer(36, 42)), world.workday(draw.integer(3, 7))
    roster = f"data/{city.lower()}_team.docx"
    has_left = team[1] if world.case == "leaver" else None
    people = sorted(zip(team, draw.shuffled(ROLES), strict=True))
    rows = [[who, role, manager, "Has left" if who == has_left else "Employed"] for who, role in people]
    world.document(roster, [Heading(f"{city} team"), Table([["Name", "Role", "Manager", "Status"], *rows])])
    held = [[outsider, earlier_matter, day(world.workday(-90))], [team[2], earlier_matter, day(world.workday(-85))]]
    meetings = _meetings(world, team, party, other, code_name, new)
    if world.case == "already held":
        held.append([team[1], matter, day(min(meetings[team[1]]))])
    world.document(REGISTER, [Heading("Legal holds"), Table([["Custodian", "Matter", "First meeting"], *held])])
    duty = "Keep every mail, file and note that bears on the matter named in the covering mail. Delete nothing."
    world.document(NOTICE, [Heading("Notice to preserve records"), duty], needed=False)

    world.say(f"Our dispute with {party} is matter *{matter}*. It only concerns people on the *{city} team* list.")
    since = world.revised(
        old,
        new,
        first=f"Anyone whose calendar shows a meeting about {party} on or after *{day(old)}* is a custodian "
        "for the hold.",
        then=f"Counsel wants the {party} hold to reach further back, to meetings on or after *{day(new)}*.",
    )
    world.say(
        {
            "code name": f"People also called the {party} deal *{code_name}*, and meetings under that name count too.",
            "cancelled": f"Any {party} meeting that's marked *cancelled* never happened, as far as the hold goes.",
            "leaver": f"If any {party} custodian *has left*, register them anyway but send the notice to "
            "their manager.",
            "already held": f"Whoever is *already registered* for the {party} matter needs no second row and no mail.",
            "twice": f"One {party} meeting isn't enough to make someone a custodian. It takes *two or more* "
            "in the period.",
        }[world.case]
    )
    world.say(
        f"Add the {party} custodians to the table in the *hold register*, each with the matter number and the date of "
        "their *earliest meeting that counts*."
    )
    world.say(
        f"Mail the {party} custodians *{NOTICE}* as it is, with the lines *Matter: NUMBER* and "
        f"*Confirm by: DATE*. They have until *<{confirm}>*."
    )
    world.aside(f"The {other} quarrel was settled, so there won't be a hold for that.")

    counted = {who: [when for when in meetings[who] if when >= since] for who in team}
    custodians = [who for who in team if len(counted[who]) >= (2 if world.case == "twice" else 1)]
    custodians = [who for who in custodians if world.case != "already held" or who != team[1]]
    entries = [(who, matter, min(counted[who])) for who in custodians]
    spared = [who for who in team if who not in custodians]
    rows_added = Content(rows=entries, columns=("Custodian", "Matter", "First meeting"), omits=spared)
    letter = Content(
        {"Matter": matter, "Confirm by": confirm},
        extras=[has_left] if has_left else [],
        words="legal hold notice preserve preservation records matter dispute litigation custodian confirm "
        "receipt acknowledge privileged",
    )
    to = [manager if who == has_left else who for who in custodians]
    return Job(
        request=f"[Please issue|We need to issue] the legal hold for the {party} dispute.",
        topic=f"the {party} hold",
        checks=[
            Edited("the custodians are registered", REGISTER, adds=rows_added),
            Sent("the notice goes out", to, letter, "Legal hold", attachments=[NOTICE]),
        ],
    )


def _meetings(
    world: World, team: list[Name], party: str, other: str, code_name: str, since: date
) -> dict[Name, list[date]]:
    """Fills the calendars, and gives the days of each person's meetings on the matter."""
    draw = world.draw
    before, middle = workdays_after(since, -1), workdays_after(since, draw.integer(3, 9))
    late, last = world.workday(-draw.integer(14, 18)), world.workday(-draw.integer(7, 11))
    held = [(before, (0, 5), party), (since, (2, 3), party), (middle, (1, 2), party), (late, (0, 1, 4), party)]
    held.append((last, (0, 3), party))
    if world.case == "code name":
        held.append((workdays_after(since, 2), (4, 6), code_name))
    days: dict[Name, list[date]] = {who: [] for who in team}
    for when, attending, name in held:
        people = [team[index] for index in attending]
        world.event(people, f"{name} {draw.choice(TALKS)}", at(when, draw.integer(9, 11)), 60)
        for who in people:
            days[who].append(when)
    if world.case == "cancelled":
        world.event(
            [team[4], team[6]], f"Cancelled: {party} {draw.choice(TALKS)}", at(workdays_after(since, 2), 10), 60
        )
    world.event(team[4:], f"{other} {draw.choice(TALKS)}", at(middle, 14), 60)
    for who in team:
        title = draw.choice(["Appraisal", "Safety briefing", "Forecast", "One to one"])
        world.event([who], title, at(world.workday(-draw.integer(6, 40)), 16), 30)
    return days
