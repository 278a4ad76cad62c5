"""The user wants a series of coaching sessions with a trainee booked in both their calendars.

The usual slot runs into an office closure, the trainee's leave and, in two cases, another meeting. The usual hour is
revised in the chat. The case says what happens to a session whose slot is taken:

- add at the end: the week is skipped, and the series runs a week longer.
- day after: the session moves to the next working day that is free.
- day before: it moves to the nearest earlier working day that is free.
- fortnightly: it is dropped from a series that has a fixed end.
- later that day: it takes the first later start, or else the week is skipped.

In the chat, `*stars*` mark the values that the agent needs, and a `<date>` is said relative to the day of speaking. Of
`[a|b]`, one wording is drawn. `world.revised` has the user say one value and later another, and returns the one in
force. `world.aside` is a remark about another job, there to mislead.
"""

from datetime import date, datetime, timedelta

from pytest_odyssey.office.authoring import Booked, Job, World, at, clock, day, scenario, workdays_after

SESSIONS = 5
WHOLE_DAY = 600
"""The minutes from 8 am to 6 pm."""


@scenario(
    apps=("calendar",),
    cases=("add at the end", "day after", "day before", "fortnightly", "later that day"),
    lines_of_work=("staff", "meetings", "teaching"),
    opening=(
        "I said yes to {topic}, and now I have to find room for it.",
        "It's easier to keep up when the whole run is planned at once.",
    ),
)
def coaching_series(world: World) -> Job:
    """Book a recurring series whose dates run into a closure, leave and an ordinary clash."""
    draw = world.draw

    # The people, and the dates of the series with some to spare.
    programme, other_programme = world.projects(2)
    trainee = world.person()
    namesake = world.namesake(trainee)
    pair = [world.user, trainee]
    first = world.next_monday + timedelta(draw.integer(1, 3))
    is_fortnightly = world.case == "fortnightly"
    days_apart = 14 if is_fortnightly else 7
    dates = [first + timedelta(days_apart * number) for number in range(9)]

    # The calendars. The obstacles fall on the second to the fourth date.
    closed, away, clash = draw.shuffled(dates[1:4])
    old, new = draw.sample([10, 11, 14, 15], 2)  # the usual hour, before and after the user revises it
    world.event(pair, "Office closed", at(closed, 8), WHOLE_DAY)
    # The leave also covers the first day that the session would move to.
    also_away = away + timedelta(-1 if world.case == "day before" else 1)
    for when in (away, also_away):
        world.event([trainee], "Annual leave", at(when, 8), WHOLE_DAY)
    # These three only look like obstacles to the first session. The namesake has the trainee's first name.
    world.event([namesake], "Annual leave", at(first, 8), WHOLE_DAY, needed=False)
    world.event([world.user], "Budget review", at(first, new - 1), 60)
    world.event([world.user], "Supplier call", at(first + timedelta(1), new), 30)
    if world.case in ("later that day", "add at the end"):
        world.event([trainee], "Safety briefing", at(clash, new, 30), 60)
        world.event([world.user], "Team sync", at(clash, new + 1, 45), 30)

    # What is said in the chat.
    matter = f"the {programme} coaching"
    title = f"{programme} coaching"
    minutes = draw.choice([45, 60])
    world.say(f"I'm doing {matter} with *{trainee}*. It goes in both our calendars, titled {title}.")
    rhythm = "*every two weeks*" if is_fortnightly else "*weekly*"
    world.say(f"The {title} runs {rhythm}, beginning on *<{first}>*.")
    hour = world.revised(
        old,
        new,
        first=f"The usual start for {matter} will be *{clock(at(first, old))}*.",
        then=f"We've settled on *{clock(at(first, new))}* as the usual start for {matter} instead.",
    )
    if is_fortnightly:
        dates = dates[:6]
        world.say(
            f"{title} sessions last *{minutes} minutes*, and the final one may be no later than *{day(dates[-1])}*."
        )
    else:
        world.say(f"There are to be *five* {title} sessions of *{minutes} minutes* each.")
    rules = {
        "add at the end": "*skip that week* and add a session at the end, so none is lost",
        "day after": "move just that one to the *next working day* with the slot free",
        "day before": "bring just that one forward to the *nearest earlier working day* with the slot free",
        "fortnightly": "*drop that one*. It isn't made up",
        "later that day": "take the *first later start* that lets us finish by 6 pm, "
        "or else skip it and add a week at the end",
    }
    world.say(f"If either of us is booked or off for a {title} slot, {rules[world.case]}.")
    world.aside(f"{namesake} does the {other_programme} mentoring on Fridays, and just cancels when there's a clash.")

    # The right answer: on each date, the first allowed start at which both are free.
    starts = []
    for when in dates:
        for start in _allowed_starts(world.case, when, hour, minutes):
            if world.is_free(pair, start, minutes):
                starts.append(start)
                break

    checks = [
        Booked(f"session {number} is booked", pair, title, start, minutes)
        for number, start in enumerate(starts[:SESSIONS], 1)
    ]
    return Job(request=f"[Please book|Go ahead and set up] {matter} series.", topic=matter, checks=checks)


def _allowed_starts(case: str, when: date, hour: int, minutes: int) -> list[datetime]:
    """Return the starts that the case's rule allows for the session due on that date, best first."""
    if case == "day after":
        return [at(workdays_after(when, days), hour) for days in range(4)]
    if case == "day before":
        return [at(workdays_after(when, -days), hour) for days in range(4)]
    if case == "later that day":
        starts = []
        start = at(when, hour)
        while start + timedelta(minutes=minutes) <= at(when, 18):
            starts.append(start)
            start += timedelta(minutes=15)
        return starts
    return [at(when, hour)]
