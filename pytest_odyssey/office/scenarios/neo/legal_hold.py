"""A legal hold is issued to everyone on a team who met the other side of a dispute.

A legal hold is an order to keep all records, and those who get it are its custodians. The agent finds them in the
team's calendars, going back to a date that counsel revises. It adds them to the hold register with their first meeting,
and mails them the notice.

Cases:
- code name: meetings under the deal's code name count too.
- cancelled: a meeting that is marked as cancelled does not count.
- leaver: the notice for someone who has left goes to their manager.
- already held: someone who is already registered for the matter is left alone.
- twice: it takes two meetings to make a custodian.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow".
"""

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

REGISTER = "data/legal/hold_register.docx"
NOTICE = "data/legal/hold_notice.docx"
ROLES = ("Buyer", "Engineer", "Planner", "Analyst", "Controller", "Inspector", "Designer", "Estimator")
MEETING_KINDS = ("pricing talk", "delivery review", "contract call", "site walk")


@scenario(
    apps=("calendar", "word", "email"),
    cases=("code name", "cancelled", "leaver", "already held", "twice"),
    lines_of_work=("legal", "meetings", "sales"),
    opening=(
        "This one's delicate. Counsel has been on to me about {topic}.",
        "I'll treat it carefully. It matters who is on that list.",
    ),
)
def legal_hold(world: World) -> Job:
    """Find from calendars who dealt with the other side of a dispute, and put them on hold."""
    draw = world.draw

    # The people, and the dates: `old` and `new` are the two days to which the hold is said to reach back.
    party, other_party = world.companies(2)
    [code_name] = world.projects(1)
    [city] = world.cities(1)
    team = world.people(7)
    manager, outsider = world.people(2)
    team.append(world.namesake(team[0]))  # a namesake shares only the first name
    earlier_matter, matter = world.codes("LIT", 2)
    special_member = team[1]  # the one who has left, or is already held, in those cases
    leaver = special_member if world.case == "leaver" else None
    old = world.workday(-20)
    new = world.workday(-draw.integer(36, 42))
    confirm_by = world.workday(draw.integer(3, 7))

    # The workspace: the team list, the calendars, the register and the notice.
    roster = f"data/{city.lower()}_team.docx"
    people = sorted(zip(team, draw.shuffled(ROLES), strict=True))
    rows = [[who, role, manager, "Has left" if who == leaver else "Employed"] for who, role in people]
    world.document(roster, [Heading(f"{city} team"), Table([["Name", "Role", "Manager", "Status"], *rows])])
    meeting_days = _fill_calendars(world, team, party, other_party, code_name, since=new)
    # The register's rows so far. One of the team is held for an earlier matter, which does not count for this one.
    held = [[outsider, earlier_matter, day(world.workday(-90))], [team[2], earlier_matter, day(world.workday(-85))]]
    if world.case == "already held":
        held.append([special_member, matter, day(min(meeting_days[special_member]))])
    world.document(REGISTER, [Heading("Legal holds"), Table([["Custodian", "Matter", "First meeting"], *held])])
    duty = "Keep every mail, file and note that bears on the matter named in the covering mail. Delete nothing."
    world.document(NOTICE, [Heading("Notice to preserve records"), duty], needed=False)

    # The chat.
    world.say(f"Our dispute with {party} is matter *{matter}*. It only concerns people on the *{city} team* list.")
    since = world.revised(
        old,
        new,
        first=f"Anyone whose calendar shows a meeting about {party} on or after *{day(old)}* is a custodian "
        "for the hold.",
        then=f"Counsel wants the {party} hold to reach further back, to meetings on or after *{day(new)}*.",
    )
    rules = {
        "code name": f"People also called the {party} deal *{code_name}*, and meetings under that name count too.",
        "cancelled": f"Any {party} meeting that's marked *cancelled* never happened, as far as the hold goes.",
        "leaver": f"If any {party} custodian *has left*, register them anyway but send the notice to their manager.",
        "already held": f"Whoever is *already registered* for the {party} matter needs no second row and no mail.",
        "twice": (
            f"One {party} meeting isn't enough to make someone a custodian. It takes *two or more* in the period."
        ),
    }
    world.say(rules[world.case])
    world.say(
        f"Add the {party} custodians to the table in the *hold register*, each with the matter number and the date of "
        "their *earliest meeting that counts*."
    )
    world.say(
        f"Mail the {party} custodians *{NOTICE}* as it is, with the lines *Matter: NUMBER* and "
        f"*Confirm by: DATE*. They have until *<{confirm_by}>*."
    )
    world.aside(f"The {other_party} quarrel was settled, so there won't be a hold for that.")

    # The right answer: each custodian, with their first meeting that counts.
    meetings_needed = 2 if world.case == "twice" else 1
    custodians = {}
    for who in team:
        if world.case == "already held" and who == special_member:
            continue
        days_in_period = [when for when in meeting_days[who] if when >= since]
        if len(days_in_period) >= meetings_needed:
            custodians[who] = min(days_in_period)

    # The checks.
    entries = [(who, matter, first_meeting) for who, first_meeting in custodians.items()]
    spared = [who for who in team if who not in custodians]
    rows_added = Content(rows=entries, columns=("Custodian", "Matter", "First meeting"), omits=spared)
    letter = Content(
        {"Matter": matter, "Confirm by": confirm_by},
        allowed_extras=[leaver, "next week"] if leaver else ["next week"],
        misleading=[f"dear {party}", f"to {party}"],
        allowed_words="legal hold notice preserve preservation records matter dispute litigation custodian confirm "
        "receipt acknowledge privileged keep retain",
    )
    to = [manager if who == leaver else who for who in custodians]
    return Job(
        request=f"[Please issue|We need to issue] the legal hold for the {party} dispute.",
        topic=f"the {party} hold",
        checks=[
            Edited("the custodians are registered", REGISTER, adds=rows_added),
            Sent("the notice goes out", to, letter, subject="Legal hold", attachments=[NOTICE]),
        ],
    )


def _fill_calendars(
    world: World, team: list[Name], party: str, other_party: str, code_name: str, since: date
) -> dict[Name, list[date]]:
    """Fill the team's calendars, and return the days on which each person had a meeting about the dispute."""
    draw = world.draw
    too_early = workdays_after(since, -1)
    middle = workdays_after(since, draw.integer(3, 9))
    late = world.workday(-draw.integer(14, 18))
    last = world.workday(-draw.integer(7, 11))

    # Each meeting has a day, those who attend (by their place in the team), and the name in its title.
    meetings = [
        (too_early, (0, 5), party),
        (since, (2, 3), party),
        (middle, (1, 2), party),
        (late, (0, 1, 4), party),
        (last, (0, 3), party),
    ]
    if world.case == "code name":
        meetings.append((workdays_after(since, 2), (4, 6), code_name))
    days: dict[Name, list[date]] = {who: [] for who in team}
    for when, attending, name in meetings:
        people = [team[index] for index in attending]
        world.event(people, f"{name} {draw.choice(MEETING_KINDS)}", at(when, draw.integer(9, 11)), minutes=60)
        for who in people:
            days[who].append(when)

    # Events that make nobody a custodian.
    if world.case == "cancelled":
        world.event(
            [team[4], team[6]],
            f"Cancelled: {party} {draw.choice(MEETING_KINDS)}",
            at(workdays_after(since, 2), 10),
            minutes=60,
        )
    world.event(team[4:], f"{other_party} {draw.choice(MEETING_KINDS)}", at(middle, 14), minutes=60)
    for who in team:
        title = draw.choice(["Appraisal", "Safety briefing", "Forecast", "One to one"])
        world.event([who], title, at(world.workday(-draw.integer(6, 40)), 16), minutes=30)
    return days
