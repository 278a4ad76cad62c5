from datetime import datetime, timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Job,
    Name,
    World,
    Written,
    at,
    scenario,
)

LIST = "data/reception_list.docx"


@scenario(apps=("calendar", "word"), cases=("by video", "own pass", "lab briefing", "doors open", "called off"))
def visitor_list(world: World) -> Job:
    """Tell reception when each outside guest is due, from the bookings of two rooms."""
    draw = world.draw
    occasion, other, *names = world.projects(4)
    room, lab = f"{names[0]} Room", f"{names[1]} Lab"
    host, *guests = world.people(8)
    stranger = world.namesake(guests[0])
    firms = dict(zip([*guests, stranger], world.companies(8), strict=True))
    when = world.next_monday + timedelta(draw.integer(0, 3))
    bookings = [
        (room, "Pricing talks", at(when, 9), guests[:2]),
        (lab, "Product trial", at(when, 10, draw.choice([15, 30])), [guests[2], guests[0]]),
        (room, "Contract review", at(when, 11, draw.choice([30, 45])), [guests[3], guests[4]]),
        (lab, "Sample testing", at(when, 13, draw.choice([0, 30])), [guests[5]]),
        (room, "Partner update", at(when, 15, draw.choice([0, 15])), [guests[6], guests[3]]),
    ]
    notes = {"by video": f" {guests[3].first} joins this one by video.", "called off": " Called off by the host."}
    for n, (place, title, start, people) in enumerate(bookings):
        listed = " and ".join(f"{who} ({firms[who]})" for who in people)
        note = notes.get(world.case, "") if n == 2 else ""
        world.event([place], title, start, 60, description=f"Host: {host}. Guests: {listed}.{note}")
    world.event([room], "Staff briefing", at(when, 13), 45, description=f"Host: {host}. Staff only.")
    world.event([room], "Audit", at(when + timedelta(1), 9), 60, description=f"Guests: {stranger} ({firms[stranger]}).")

    matter = f"the {occasion} partner day"
    world.say(f"The {occasion} partner day is on *<{when}>*.")
    world.say(f"Who's visiting on {matter} is all in the calendars of the *{room}* and the *{lab}*.")
    old, new = draw.sample([10, 15, 20, 25], 2)
    early = world.revised(
        old,
        new,
        first=f"Guests on {matter} are due at reception *{old} minutes* before their first meeting here.",
        then=f"Security rang about {matter}: guests are due *{new} minutes* before their first meeting here.",
    )
    world.say(
        f"Reception's list for {matter} goes in *{LIST}*: each guest's full name and when they're due, "
        "one line per guest. No other names or times."
    )
    rules = {
        "by video": f"Joining a meeting *by video* on {matter} isn't a visit, so it doesn't count for that guest.",
        "own pass": f"People from *{firms[guests[4]]}* have passes, so keep them off the list for {matter}.",
        "lab briefing": f"On {matter}, anyone whose first meeting is in the lab is due another *30 minutes* earlier.",
        "doors open": f"Reception opens at *8:55 am* on {matter}. Anyone due sooner is listed for then.",
        "called off": f"A meeting that was *called off* on {matter} brings nobody in, even if the room is blocked.",
    }
    world.say(rules[world.case])
    world.aside(f"For the {other} open evening reception only wants a headcount, an hour ahead.")

    skipped = {"by video": guests[3:4], "own pass": guests[4:5], "called off": guests[3:5]}.get(world.case, [])
    due: dict[Name, datetime] = {}
    for n, (place, _, start, people) in enumerate(bookings):
        arrival = start - timedelta(minutes=early + 30 * (world.case == "lab briefing" and place == lab))
        for who in people:
            if n != 2 or who not in skipped:
                due.setdefault(who, max(arrival, at(when, 8, 55)) if world.case == "doors open" else arrival)
    lines = [(who, start.time()) for who, start in due.items()]
    absent = [who for who in (*guests, stranger, host) if who not in due]
    content = Content(
        rows=lines,
        columns=("Guest", "Due"),
        omits=absent,
        words="guest visitor reception list partner arrival arrive arriving expect expected",
    )
    return Job(
        request=f"[Please make|Could you write] reception's list for {matter}.",
        topic=matter,
        checks=[Written("each guest is listed with their time", LIST, content)],
    )
