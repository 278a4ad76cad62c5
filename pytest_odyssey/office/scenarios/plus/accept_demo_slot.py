"""A vendor has offered six slots for a demo, and the user wants one of them booked for themselves and a colleague.

The user names one colleague and later another, and the two are busy at different times. The case says which free time
to take:

- first free: the first.
- last free: the last.
- free morning: the first that is in the morning.
- free on site: the last that is on site.

In what the user says, *stars* mark the values that the agent needs, and `[a|b]` is a choice of wording. `world.require`
has the task drawn again unless its condition holds.
"""

from datetime import timedelta

from pytest_odyssey.office.authoring import Booked, Job, World, at, clock, day, scenario

RULES = {
    "first free": "the first time offered",
    "last free": "the last time offered",
    "free morning": "the first morning time offered",
    "free on site": "the last on-site time offered",
}


@scenario(
    apps=("email", "calendar"),
    cases=("first free", "last free", "free morning", "free on site"),
    tasks=8,
    lines_of_work=("meetings", "sales", "buying"),
    opening=(
        "They're very keen to fix a time for {topic}.",
        "Salespeople usually are.",
    ),
    shares_people=True,
)
def accept_demo_slot(world: World) -> Job:
    """Book one of the times that a vendor offered by mail."""
    draw = world.draw

    # The people, the mail and the calendars.
    vendor, other_vendor = world.companies(2)
    seller, other_seller, old_colleague, colleague = world.people(4)
    slots = [at(world.workday(count), draw.choice([9, 10, 11, 14, 15])) for count in range(3, 9)]
    places = dict(zip(slots, draw.shuffled(["on site", "online"] * 3), strict=True))
    offered = "\n".join(f"- {day(slot)} at {clock(slot)}, {places[slot]}" for slot in slots)
    world.mail(seller, f"{vendor} demo times", f"We need 45 minutes, and can do:\n{offered}")
    world.mail(other_seller, f"{other_vendor} demo times", f"How about {day(slots[0])} at 4:00 pm?", needed=False)
    busy_people = [world.user, world.user, colleague, old_colleague]
    for person, slot in zip(busy_people, draw.sample(slots, 4), strict=True):
        title = draw.choice(["Workshop", "Steering group"])
        world.event([person], title, slot + timedelta(minutes=30), 60, needed=person != old_colleague)

    # What is said in the chat.
    rule = RULES[world.case]
    world.say(f"For the {vendor} demo, take *{rule}* that clashes with nothing for either of us who are going.")
    guest = world.revised(
        old_colleague,
        colleague,
        first=f"*{old_colleague}* is coming with me to the {vendor} demo.",
        then=f"{old_colleague.first} has dropped out of the {vendor} demo, and *{colleague}* is coming with me "
        "instead.",
    )
    world.say(f"Just put {vendor} demo *in our two calendars*, for as long as they ask. I'll answer the mail myself.")
    world.aside(f"I'm not bothering with the {other_vendor} demo, whatever times they send.")

    # The right answer. `allowed` has the times that the rule allows, best first.
    ranked = slots[::-1] if world.case in ("last free", "free on site") else slots
    allowed = ranked
    if world.case == "free morning":
        allowed = [slot for slot in ranked if slot.hour < 12]
    elif world.case == "free on site":
        allowed = [slot for slot in ranked if places[slot] == "on site"]
    free = [slot for slot in allowed if world.is_free([world.user, guest], slot, 45)]
    # Some time must be free, but not the best one, so that the calendars have to be read.
    world.require(free and free[0] != allowed[0])
    # The scenario is also rerun with the old colleague, and with `require` switched off. Then no time may be free.
    start = free[0] if free else ranked[0]

    return Job(
        request=f"[Please fix|Fix] a time for the {vendor} demo.",
        topic=f"the {vendor} demo",
        checks=[Booked("the demo is booked", [world.user, guest], f"{vendor} demo", start, 45)],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"From {seller}'s mail, take {rule} that is free for me and {guest}, and put '{vendor} demo' in both "
        "our calendars for as long as it asks. Send no mail.",
    )
