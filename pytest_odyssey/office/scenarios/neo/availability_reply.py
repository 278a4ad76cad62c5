"""A client has offered seven times for a workshop, and the user wants to reply with the dates that work.

The user and an expert must both be free. The length of the workshop is revised in the chat. Each case adds at most
one rule:

- both free: no further rule.
- travel time: both need half an hour clear before and after.
- tentative: an event that is marked tentative gives way.
- stand-in: a deputy may take the expert's place.
- their clock: the offered times are two hours ahead of the calendars.

In the chat, `*stars*` mark the values that the agent needs. Of `[a|b]`, one wording is drawn. `world.revised` has the
user say one value and later another, and returns the one in force. `world.aside` is a remark about another job, there
to mislead.
"""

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

TENTATIVE = "Tentative: planning"


@scenario(
    apps=("calendar", "email"),
    cases=("both free", "travel time", "tentative", "stand-in", "their clock"),
    lines_of_work=("meetings", "sales", "travel", "teaching"),
    opening=(
        "We still owe an answer on {topic}, and it's getting embarrassing.",
        "Finding a time is the sort of thing I can take off you.",
    ),
    shares_people=True,
)
def availability_reply(world: World) -> Job:
    """Tell a client which of the times they offered will do, judged on more than one calendar."""
    draw = world.draw

    # The people, the client's mail and the calendars. `offers` are by our clock.
    client, other_client = world.companies(2)
    contact, expert, deputy = world.people(3)
    namesake = world.namesake(expert)  # has the expert's first name, so the wrong calendar is easy to pick
    days = [world.next_monday + timedelta(offset) for offset in (0, 1, 2, 3, 4, 7, 8)]  # seven working days
    offers = [at(when, draw.integer(10, 14), draw.choice([0, 30])) for when in days]
    time_difference = timedelta(hours=2 if world.case == "their clock" else 0)
    lines = [f"{day(start)} at {clock(start + time_difference)}" for start in offers]
    subject = f"Times for the {client} workshop"
    body = "\n".join(["We could start at any of these times:", *lines, "Which suit you?"])
    world.mail(contact, subject, body, sent=at(world.workday(-6), 11, 20))
    _fill_calendars(world, offers, expert, deputy, namesake)

    # What is said in the chat.
    matter = f"the {client} workshop"
    world.say(
        f"*{expert}* and I both have to be free for the whole of {matter}. Ending as the next thing starts is fine."
    )
    old, new = draw.shuffled([60, 90])
    travel_minutes = 0
    if world.case == "travel time":
        old, new = 120, 60
        travel_minutes = 30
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
    world.aside(f"{namesake} is running the {other_client} demo alone, and that needs only half an hour.")

    # The right answer.
    partners = [expert, deputy] if world.case == "stand-in" else [expert]
    workable = []
    for start in offers:
        leaves = start - timedelta(minutes=travel_minutes)
        returns = start + timedelta(minutes=minutes + travel_minutes)
        has_partner = any(_is_available(world, partner, leaves, returns) for partner in partners)
        if has_partner and _is_available(world, world.user, leaves, returns):
            workable.append(start)

    # The checks.
    dates = [start.date() for start in workable]
    times_as_offered = [(start + time_difference).time() for start in workable]
    content = Content(
        {"Available": Several(dates)},
        allowed_extras=[expert.first, expert.last, *times_as_offered],
        misleading=["booked", "confirmed", "away"],
        allowed_words="workshop available availability dates suit work free option offer suggest proposed times both "
        "attend still or",
    )
    return Job(
        request=f"[Please answer|Can you get back to] {client} about the workshop.",
        topic=matter,
        checks=[Sent("the client is told which dates work", [contact], content, f"Re: {subject}")],
    )


def _fill_calendars(world: World, offers: list[datetime], expert: str, deputy: str, namesake: str) -> None:
    """Surround each offered time with events that make it a different kind of fit or clash."""
    user = world.user
    clear, back_to_back, one_hour_free, user_busy, expert_busy, both_train, pencilled = world.draw.shuffled(offers)
    needs_deputy = world.case == "stand-in"
    world.event([user], "Team meeting", clear - timedelta(minutes=100), 60)
    world.event([user], "Budget call", back_to_back - timedelta(minutes=45), 45)
    world.event([expert], "Code review", one_hour_free + timedelta(minutes=60), 60)
    world.event([user], "Dentist", user_busy - timedelta(minutes=30), 45)
    world.event([expert], "Supplier visit", expert_busy + timedelta(minutes=30), 90)
    world.event([expert], "Training", both_train - timedelta(minutes=60), 180)
    world.event([deputy], "Training", both_train - timedelta(minutes=60), 180, needed=needs_deputy)
    world.event([deputy], "Interview", one_hour_free + timedelta(minutes=75), 45, needed=needs_deputy)
    world.event([namesake], "Stock count", clear, 120, needed=False)
    if world.case == "tentative":
        world.event([user], TENTATIVE, pencilled, 60)
    elif world.case == "travel time":
        world.event([expert], "Appraisal", pencilled - timedelta(minutes=75), 45)
        world.event([user], "Board prep", clear + timedelta(minutes=120), 60)


def _is_available(world: World, person: str, start: datetime, end: datetime) -> bool:
    """Return whether the person has nothing but tentative events between these times."""
    firm_events = [event for event in world.events[person] if event.summary != TENTATIVE]
    return not any(event.start < end and start < event.end for event in firm_events)
