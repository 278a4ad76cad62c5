from pytest_odyssey.office.authoring import Job, OfficeCheck, Unbooked, World, at, day, scenario

TITLES = ("Design review", "Hiring sync", "Budget check", "Roadmap talk", "Vendor demo", "Team huddle", "Coaching")


@scenario(apps=("calendar",), cases=("afternoon", "in person", "all but the short", "with one person"), tasks=8)
def clear_day_off(world: World) -> Job:
    """Clear part of a colleague's day."""
    draw = world.draw
    colleague, partner, other = world.people(3)
    namesake = world.namesake(colleague)
    [city] = world.cities(1)
    days = draw.sample([world.workday(count) for count in range(3, 9)], 2)
    titles = draw.sample(TITLES, 6)
    for when in days:
        lengths, places = draw.shuffled([20, 30, 30, 45, 60, 60]), draw.shuffled(["Online", "Main office"] * 3)
        guests = draw.shuffled([partner, other] * 3)
        for index, hour in enumerate([9, 10, 12, 13, 14, 16]):
            title, note = titles[index], f"With {guests[index]}"
            world.event([colleague], title, at(when, hour), lengths[index], location=places[index], description=note)
        world.event([namesake], titles[3], at(when, 13), 60, needed=False)
    rule = {
        "afternoon": "that starts at noon or later",
        "in person": "that isn't online",
        "all but the short": "that is longer than half an hour",
        "with one person": f"that is with {partner}",
    }[world.case]
    when = world.revised(
        *days,
        first=f"The {city} site visit is on *<{days[0]}>*.",
        then=f"They've moved the {city} site visit to *<{days[1]}>*.",
    )
    held = [each for each in world.events[colleague] if each.start.date() == when]
    picked = {
        "afternoon": [each for each in held if each.start.hour >= 12],
        "in person": [each for each in held if each.location != "Online"],
        "all but the short": [each for each in held if (each.end - each.start).seconds > 1800],
        "with one person": [each for each in held if partner in each.description],
    }[world.case]
    spared = draw.choice([each.summary for each in world.events[colleague][6:] if each.start.hour >= 13])
    world.require(any(each.summary == spared for each in picked))
    world.say(f"It's *{colleague}* who is going on the {city} site visit.")
    world.say(f"On the day of the {city} site visit, delete from the visitor's calendar every meeting *{rule}*.")
    world.say(f"Whoever goes to {city} will dial in to *{spared}* from there, so that one stays regardless.")
    world.say(f"For the {city} site visit, *only delete*: add nothing, mail nobody, and touch no other calendar.")
    world.aside(f"{namesake} has a dentist's appointment soon, and will sort out their own calendar.")
    gone = [each for each in picked if each.summary != spared]
    checks: list[OfficeCheck] = [Unbooked(f"{each.summary} is off", [colleague], each) for each in gone]
    return Job(
        f"[Please make|Make] room for the {city} site visit.",
        f"the {city} site visit",
        checks,
        f"From {colleague}'s calendar on {day(when)}, delete every meeting {rule}, except {spared}.",
    )
