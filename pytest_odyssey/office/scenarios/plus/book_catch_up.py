"""The user wants a catch-up booked with a colleague, at a time that depends on both their calendars.

Someone else has the colleague's first name. The day is revised in the chat. The case says when on that day to meet:

- earliest: at the first time from 9 am when both are free.
- latest: at the last time that ends by 5 pm.
- any afternoon: at any free time between noon and 5 pm.
- after an event: straight after the user's first appointment.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from datetime import date, datetime, timedelta

from pytest_odyssey.office.authoring import Booked, Job, Name, World, at, day, scenario

BUSY = ("Planning", "Supplier call", "Training", "One-to-one", "Focus time", "Site visit")
RULES = {
    "earliest": "at the earliest time from 9 am at which we're both free",
    "latest": "as late as we're both free, ending by 5 pm",
    "any afternoon": "at any time between noon and 5 pm when we're both free",
    "after an event": "straight after my first appointment of that day",
}


@scenario(
    apps=("calendar",),
    cases=("earliest", "latest", "any afternoon", "after an event"),
    tasks=7,
    lines_of_work=("meetings",),
    opening=(
        "We keep saying that we must have {topic}, and then not having it.",
        "It's more likely to happen once it's booked.",
    ),
    shares_people=True,
)
def book_catch_up(world: World) -> Job:
    """Book a meeting for two, at a time that their calendars decide."""
    draw = world.draw

    # The people and the calendars. The guest is busy in the first and the last hour of both days.
    guest, bystander = world.people(2)
    namesake = world.namesake(guest)
    project, other_project = world.projects(2)
    old, new = draw.sample([world.workday(count) for count in range(2, 8)], 2)
    both = [world.user, guest]
    minutes = draw.choice([30, 45, 60])
    for when in (old, new):
        hours = [9, 16, *draw.sample(range(10, 16), 3)]
        busy_people = [guest, guest, world.user, guest, world.user]
        for hour, person, title in zip(hours, busy_people, draw.sample(BUSY, 5), strict=True):
            world.event([person], title, at(when, hour), 60)
        world.event([namesake], "Away day", at(when, 9), 240, needed=False)

    # What is said in the chat.
    when = world.revised(
        old,
        new,
        first=f"The {project} catch-up should be on *<{old}>*.",
        then=f"That day won't work for the {project} catch-up. Let's do it on *<{new}>*.",
    )
    rule = RULES[world.case]
    world.say(f"The {project} catch-up is just me and *{guest}*, and goes in both our calendars.")
    world.say(f"Allow *{minutes} minutes* for the {project} catch-up, and title it exactly that: {project} catch-up.")
    world.say(f"On whichever day the {project} catch-up lands, put it *{rule}*.")
    world.aside(f"{bystander} does the {other_project} catch-up with {namesake}, always over lunch.")

    # The right answer.
    free_starts = _free_starts(world, both, when, minutes)
    windows = []
    if world.case == "earliest":
        start = free_starts[0]
    elif world.case == "latest":
        start = free_starts[-1]
    elif world.case == "any afternoon":
        # The check accepts any free time in the window. `start` is the one that the reference solution books.
        windows.append((at(when, 12), at(when, 17)))
        start = free_starts[-1]
        # The afternoon must have a free time.
        world.require(start.hour >= 12)
    else:  # "after an event"
        start = min(event.end for event in world.events[world.user] if event.start.date() == when)
        # The user names this time without a condition, so it must be free.
        world.require(world.is_free(both, start, minutes))

    return Job(
        request=f"[Please book|Book] the {project} catch-up.",
        topic=f"the {project} catch-up",
        checks=[Booked("the catch-up is booked", both, f"{project} catch-up", start, minutes, windows=windows)],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"Put '{project} catch-up' in my calendar and {guest}'s, for {minutes} minutes on {day(when)}, {rule}.",
    )


def _free_starts(world: World, people: list[Name], when: date, minutes: int) -> list[datetime]:
    """Return each quarter of an hour at which a meeting of these people fits between 9 am and 5 pm."""
    starts = []
    start = at(when, 9)
    while start + timedelta(minutes=minutes) <= at(when, 17):
        if world.is_free(people, start, minutes):
            starts.append(start)
        start += timedelta(minutes=15)
    return starts
