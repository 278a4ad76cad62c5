"""The user wants some of a colleague's meetings deleted, to make room for a site visit.

One meeting that the rule would delete has to stay. The day is revised in the chat, and both days have meetings of the
same titles. The case says which meetings go:

- afternoon: those that start at noon or later.
- in person: those that are not online.
- all but the short: those longer than half an hour.
- with one person: those with a named partner.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from datetime import date, timedelta

from pytest_odyssey.office.authoring import CalendarEvent, Job, Unbooked, World, at, day, scenario

TITLES = ("Design review", "Hiring sync", "Budget check", "Roadmap talk", "Vendor demo", "Team huddle", "Coaching")


@scenario(
    apps=("calendar",),
    cases=("afternoon", "in person", "all but the short", "with one person"),
    tasks=8,
    lines_of_work=("travel", "meetings", "premises", "staff"),
    opening=(
        "There's a diary in the way of {topic}.",
        "Something will have to give, then.",
    ),
)
def clear_day_off(world: World) -> Job:
    """Clear part of a colleague's day."""
    draw = world.draw

    # The people and the calendars. The namesake has a meeting of the same title and time as one of the colleague's.
    colleague, partner, other_partner = world.people(3)
    namesake = world.namesake(colleague)  # a namesake shares only the first name
    [city] = world.cities(1)
    old, new = draw.sample([world.workday(count) for count in range(3, 9)], 2)
    titles = dict(zip((9, 10, 12, 13, 14, 16), draw.sample(TITLES, 6), strict=True))
    meetings = {}
    for when in (old, new):
        meetings[when] = _fill_day(world, colleague, when, titles, [partner, other_partner])
        world.event([namesake], titles[13], at(when, 13), 60, needed=False)

    # What is said in the chat.
    rules = {
        "afternoon": "that starts at noon or later",
        "in person": "that isn't online",
        "all but the short": "that is longer than half an hour",
        "with one person": f"that is with {partner}",
    }
    rule = rules[world.case]
    when = world.revised(
        old,
        new,
        first=f"The {city} site visit is on *<{old}>*.",
        then=f"They've moved the {city} site visit to *<{new}>*.",
    )
    spared = draw.choice([title for hour, title in titles.items() if hour >= 13])
    world.say(f"It's *{colleague}* who is going on the {city} site visit.")
    world.say(f"On the day of the {city} site visit, delete from the visitor's calendar every meeting *{rule}*.")
    world.say(f"Whoever goes to {city} will dial in to *{spared}* from there, so that one stays regardless.")
    world.say(f"For the {city} site visit, *only delete*: add nothing, mail nobody, and touch no other calendar.")
    world.aside(f"{namesake} has a dentist's appointment soon, and will sort out their own calendar.")

    # The right answer.
    matching = [meeting for meeting in meetings[when] if _matches_rule(meeting, world.case, partner)]
    # The rule must cover the spared meeting, or sparing it would be no exception.
    world.require(any(meeting.summary == spared for meeting in matching))
    deleted = [meeting for meeting in matching if meeting.summary != spared]

    return Job(
        request=f"[Please make|Make] room for the {city} site visit.",
        topic=f"the {city} site visit",
        checks=[Unbooked(f"{meeting.summary} is off", [colleague], meeting) for meeting in deleted],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"From {colleague}'s calendar on {day(when)}, delete every meeting {rule}, except {spared}.",
    )


def _fill_day(
    world: World, colleague: str, when: date, titles: dict[int, str], partners: list[str]
) -> list[CalendarEvent]:
    """Give the colleague six meetings on that day, and return them. `titles` has the title for each hour."""
    draw = world.draw
    lengths = draw.shuffled([20, 30, 30, 45, 60, 60])
    places = draw.shuffled(["Online", "Main office"] * 3)
    guests = draw.shuffled(partners * 3)
    meetings = []
    for hour, minutes, place, guest in zip(titles, lengths, places, guests, strict=True):
        note = f"With {guest}"
        meetings.append(
            world.event([colleague], titles[hour], at(when, hour), minutes, location=place, description=note)
        )
    return meetings


def _matches_rule(meeting: CalendarEvent, case: str, partner: str) -> bool:
    if case == "afternoon":
        return meeting.start.hour >= 12
    if case == "in person":
        return meeting.location != "Online"
    if case == "all but the short":
        return meeting.end - meeting.start > timedelta(minutes=30)
    return partner in meeting.description
