from datetime import datetime, timedelta

from pytest_odyssey.office.authoring import (
    Content,
    Job,
    Sent,
    Several,
    World,
    at,
    clock,
    day,
    scenario,
)


@scenario(apps=("calendar", "email"), cases=("both free", "travel time", "tentative", "stand-in", "their clock"))
def availability_reply(world: World) -> Job:
    """Tell a client which of the times they offered will do, judged on more than one calendar."""
    draw, me = world.draw, world.user
    client, other = world.companies(2)
    contact, expert, deputy = world.people(3)
    namesake = world.namesake(expert)
    days = [world.next_monday + timedelta(offset) for offset in (0, 1, 2, 3, 4, 7, 8)]
    offers = [at(when, draw.integer(10, 14), draw.choice([0, 30])) for when in days]
    shift = timedelta(hours=2 if world.case == "their clock" else 0)
    lines = [f"{day(start)} at {clock(start + shift)}" for start in offers]
    subject = f"Times for the {client} workshop"
    body = "\n".join(["We could start at any of these times:", *lines, "Which suit you?"])
    world.mail(contact, subject, body, sent=at(world.workday(-6), 11, 20))

    clear, tight, between, mine, theirs, both, pencilled = draw.shuffled(offers)
    world.event([me], "Team meeting", clear - timedelta(minutes=100), 60)
    world.event([me], "Budget call", tight - timedelta(minutes=45), 45)
    world.event([expert], "Code review", between + timedelta(minutes=60), 60)
    world.event([me], "Dentist", mine - timedelta(minutes=30), 45)
    world.event([expert], "Supplier visit", theirs + timedelta(minutes=30), 90)
    world.event([expert], "Training", both - timedelta(minutes=60), 180)
    world.event([deputy], "Training", both - timedelta(minutes=60), 180, needed=world.case == "stand-in")
    world.event([deputy], "Interview", between + timedelta(minutes=75), 45, needed=world.case == "stand-in")
    world.event([namesake], "Stock count", clear, 120, needed=False)
    soft = [world.event([me], "Tentative: planning", pencilled, 60)] if world.case == "tentative" else []
    if world.case == "travel time":
        world.event([expert], "Appraisal", pencilled - timedelta(minutes=75), 45)

    matter = f"the {client} workshop"
    world.say(
        f"*{expert}* and I both have to be free for the whole of {matter}. Ending as the next thing starts is fine."
    )
    old, new = draw.shuffled([60, 90])
    old, new = (120, 60) if world.case == "travel time" else (old, new)
    margin = 30 if world.case == "travel time" else 0
    minutes = world.revised(
        old,
        new,
        first=f"Allow *{old} minutes* for {matter}.",
        then=f"We've redone the outline, and {matter} will take *{new} minutes*.",
    )
    world.say(
        f"*{contact}* offered times for {matter}. Mail back one line, *Available: DATES*, with every date that works "
        "and no others."
    )
    world.say(f"*Don't book* anything for {matter} yet. They'll pick one first.")
    rules = {
        "travel time": f"The {client} workshop is across town, so we each need *30 minutes* clear before and after it.",
        "tentative": f"Anything marked *tentative* in a calendar can give way to {matter}.",
        "stand-in": f"If {expert} is busy, *{deputy}* can do {matter} with me instead. I have to be there either way.",
        "their clock": f"{client} write their times by their own clock, which is *two hours ahead* of our calendars.",
    }
    if world.case in rules:
        world.say(rules[world.case])
    world.aside(f"{namesake} is running the {other} demo alone, and that needs only half an hour.")
    if margin:
        world.event([me], "Board prep", clear + timedelta(minutes=120), 60)

    def is_free(who: str, start: datetime) -> bool:
        opens, closes = start - timedelta(minutes=margin), start + timedelta(minutes=minutes + margin)
        return not any(x.start < closes and opens < x.end for x in world.events[who] if x not in soft)

    partners = [expert, deputy] if world.case == "stand-in" else [expert]
    good = [x for x in offers if is_free(me, x) and any(is_free(who, x) for who in partners)]
    dates = [start.date() for start in good]
    content = Content(
        {"Available": Several(dates)},
        omits=[when for when in days if when not in dates],
        extras=[expert.first, expert.last, *((start + shift).time() for start in good)],
        words="workshop available availability dates suit work free option offer suggest proposed times "
        "both attend still",
    )
    return Job(
        request=f"[Please answer|Can you get back to] {client} about the workshop.",
        topic=matter,
        checks=[Sent("the client is told which dates work", [contact], content, f"Re: {subject}")],
    )
