from datetime import date, timedelta

from pytest_odyssey.office.authoring import Booked, Job, World, at, clock, day, scenario, workdays_after


@scenario(apps=("calendar",), cases=("add at the end", "day after", "day before", "fortnightly", "later that day"))
def coaching_series(world: World) -> Job:
    """Book a recurring series whose dates run into a closure, leave and an ordinary clash."""
    draw = world.draw
    programme, other = world.projects(2)
    trainee = world.person()
    namesake = world.namesake(trainee)
    pair = [world.user, trainee]
    first = world.next_monday + timedelta(draw.integer(1, 3))
    step = 14 if world.case == "fortnightly" else 7
    dates = [first + timedelta(step * number) for number in range(9)]
    closed, away, clash = draw.shuffled(dates[1:4])
    old, new = draw.sample([10, 11, 14, 15], 2)
    world.event(pair, "Office closed", at(closed, 8), 600)
    days_off = [away, away + timedelta(-1 if world.case == "day before" else 1)]
    for when in days_off:
        world.event([trainee], "Annual leave", at(when, 8), 600)
    world.event([namesake], "Annual leave", at(first, 8), 600, needed=False)
    world.event([world.user], "Budget review", at(first, new - 1), 60)
    world.event([world.user], "Supplier call", at(first + timedelta(1), new), 30)
    if world.case in ("later that day", "add at the end"):
        world.event([trainee], "Safety briefing", at(clash, new, 30), 60)
        world.event([world.user], "Team sync", at(clash, new + 1, 45), 30)

    matter, title = f"the {programme} coaching", f"{programme} coaching"
    minutes = draw.choice([45, 60])
    world.say(f"I'm doing {matter} with *{trainee}*. It goes in both our calendars, titled {title}.")
    rhythm = "*every two weeks*" if step == 14 else "*weekly*"
    world.say(f"The {title} runs {rhythm}, beginning on *<{first}>*.")
    hour = world.revised(
        old,
        new,
        first=f"The usual start for {matter} will be *{clock(at(first, old))}*.",
        then=f"We've settled on *{clock(at(first, new))}* as the usual start for {matter} instead.",
    )
    if world.case == "fortnightly":
        world.say(
            f"{title} sessions last *{minutes} minutes*, and the final one may be no later than *{day(dates[5])}*."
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
    world.aside(f"{namesake} does the {other} mentoring on Fridays, and just cancels when there's a clash.")

    def options(when: date) -> list[tuple[date, int]]:
        if world.case == "later that day":
            return [(when, minute) for minute in range(hour * 60, 18 * 60 - minutes + 1, 15)]
        shift = {"day after": 1, "day before": -1}.get(world.case, 0)
        return [(workdays_after(when, shift * count), hour * 60) for count in range(4)]

    starts = []
    for when in dates[:6] if step == 14 else dates:
        slots = (at(on, *divmod(minute, 60)) for on, minute in options(when))
        starts += [slot for slot in slots if world.is_free(pair, slot, minutes)][:1]
    return Job(
        request=f"[Please book|Go ahead and set up] {matter} series.",
        topic=matter,
        checks=[Booked(f"session {n} is booked", pair, title, start, minutes) for n, start in enumerate(starts[:5], 1)],
    )
