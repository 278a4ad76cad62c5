"""The user wants the venue and one other detail of an invitation corrected in place.

The venue is named twice. The other detail changes twice in the chat, and the invitation has a look-alike of it that
must stay. The case says which detail it is:

- date: the day of the event, and not the day to reply by.
- host: the host, and not the person to reply to.
- start time: when the talks start, and not when the doors open.
- members' fee: the fee, and not the equal price of the guide.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from datetime import time

from pytest_odyssey.office.authoring import Edited, Heading, Job, Swap, World, at, clock, day, money, scenario


@scenario(
    apps=("word",),
    cases=("date", "host", "start time", "members' fee"),
    tasks=7,
    lines_of_work=("events",),
    opening=(
        "The invitation for {topic} is wrong, and luckily it hasn't gone out.",
        "That's the best time to find out.",
    ),
)
def amend_invitation(world: World) -> Job:
    """Correct two details of an invitation, and not their look-alikes."""
    draw = world.draw

    # The invitation, and another event's as a distractor.
    event, other_event = world.projects(2)
    host, contact, stand_in, final_host = world.people(4)
    hall, new_hall = (f"{name} Hall" for name in world.companies(2))
    when = world.workday(draw.integer(20, 30))
    reply_by = world.workday(12)
    # One date must not be part of the other, as "3 May" is of "13 May", or a swap would change both.
    world.require(day(when) not in day(reply_by))
    fee = draw.integer(30, 60, 5)
    start = at(when, 17, draw.choice([0, 30]))
    path = f"data/{event.lower()}_open_evening.docx"
    opening_line = f"You are invited to {hall} on {day(when)}, where {host} will be your host."
    paragraphs = [
        opening_line,
        f"Doors open at 4:15 pm and the talks start at {clock(start)}.",
        f"Members pay {money(fee)}. The printed guide, which is optional, also costs {money(fee)}.",
        f"Please reply to {contact} by {day(reply_by)}.",
        f"Parking is behind {hall}.",
    ]
    world.document(path, [Heading(f"{event} open evening"), *paragraphs])
    other_path = f"data/{other_event.lower()}_open_evening.docx"
    world.document(other_path, [Heading(f"{other_event} open evening"), opening_line], needed=False)

    # The detail's two new values, as the user says them, each with the edit that it calls for.
    if world.case == "date":
        detail = "date"
        edits = {day(new_day): Swap(day(when), new_day) for new_day in (world.workday(33), world.workday(36))}
    elif world.case == "host":
        detail = "host"
        edits = {str(new_host): Swap(host, new_host) for new_host in (stand_in, final_host)}
    elif world.case == "start time":
        detail = "start of the talks"
        edits = {clock(new_time): Swap(clock(start), new_time) for new_time in (time(18, 15), time(18, 45))}
    else:
        detail = "members' fee"
        sentence = f"Members pay {money(fee)}"
        edits = {money(new_fee): Swap(money(fee), new_fee, within=sentence) for new_fee in (fee + 5, fee + 15)}

    # What is said in the chat.
    world.say(f"We lost the venue for the {event} open evening. It will be in *{new_hall}*, which has its own parking.")
    old, new = edits  # the dictionary's two keys
    value = world.revised(
        old,
        new,
        first=f"The {detail} for the {event} open evening is changing to *{old}*.",
        then=f"The {detail} for the {event} open evening has changed yet again: *{new}*, and that's final.",
    )
    world.say(f"The {event} invitation's wording is approved, so swap the details *in the same file* and add nothing.")
    world.aside(f"The {other_event} open evening stays in {hall}, thankfully.")

    return Job(
        request=f"[Please bring|Bring] the {event} invitation up to date.",
        topic=f"the {event} open evening",
        checks=[Edited("the details are changed", path, [Swap(hall, new_hall), edits[value]])],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"In {path}, change the venue to {new_hall} throughout, and the {detail} to {value}. Add nothing.",
    )
