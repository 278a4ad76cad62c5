from datetime import timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Item,
    Job,
    Quantity,
    Sent,
    World,
    at,
    day,
    scenario,
)


@scenario(apps=("calendar", "email"), cases=("emptiest day", "next visit", "hours booked", "first gap"), tasks=7)
def tell_availability(world: World) -> Job:
    """Mail a client one thing about a consultant's week."""
    draw = world.draw
    old_pick, consultant, contact = world.people(3)
    client, other = world.companies(2)
    week = [world.next_monday + timedelta(offset) for offset in range(5)]
    for who in (old_pick, consultant):
        for when, count in zip(week, draw.shuffled([1, 2, 3, 3, 4]), strict=True):
            for hour in sorted(draw.sample([9, 11, 13, 15], count)):
                title = f"{draw.choice([client, other, other])} visit"
                world.event([who], title, at(when, hour), draw.choice([60, 120]), needed=who == consultant)
    span = f"in the week starting {day(week[0])}"
    wish = {
        "emptiest day": f"the date of the working day with the fewest appointments {span}",
        "next visit": f"the date and start time of the first {client} visit {span}",
        "hours booked": f"how many hours of {client} visits are booked {span}",
        "first gap": f"the first date {span} with nothing booked between 9 and 11 am",
    }[world.case]
    world.say(f"Our contact at {client} is *{contact}*, who likes a mail with the one line *Answer: VALUE*.")
    world.say(f"{client} has a question about their consultant's calendar: *{wish}*.")
    who = world.revised(
        old_pick,
        consultant,
        first=f"The consultant we've given {client} is *{old_pick}*.",
        then=f"{client}'s question is about *{consultant}*, not {old_pick.first}. I had the two mixed up.",
    )
    world.aside(f"{other} never asks about calendars. They simply turn up.")
    held = world.events[who]
    own = [each for each in held if client in each.summary]
    open_days = [when for when in week if world.is_free([who], at(when, 9), 120)]
    world.require(len(own) > 1 and open_days)
    answers: dict[str, Item] = {
        "emptiest day": min(week, key=lambda when: sum(each.start.date() == when for each in held)),
        "next visit": (own or held)[0].start,
        "hours booked": Quantity(sum((each.end - each.start).seconds // 3600 for each in own), "hour"),
        "first gap": (open_days or week)[0],
    }
    value = answers[world.case]
    world.require(value != week[0])
    content = Content(
        {"Answer": value},
        omits=[old_pick] if who != old_pick else [],
        extras=[f"week {start} {day(week[0])}" for start in ("starting", "of")],
        words=f"calendar question consultant availability enquiry quietest free {wish}",
    )
    return Job(
        f"[Please answer|Answer] {client}'s calendar question.",
        f"{client}'s question",
        [Sent("the client is told", [contact], content, "Your question")],
        f"Look in {who}'s calendar, and mail {contact} {wish}. Give it as the one line 'Answer: VALUE'.",
    )
