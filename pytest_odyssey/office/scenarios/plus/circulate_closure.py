"""The user wants the date filled in on a notice of a water shut-off, and the notice mailed as a PDF.

The date is revised in the chat. The case says which of the building's occupants get the notice:

- one floor: those on floor 2.
- key holders: those who have a key.
- all but a floor: those who are not on floor 1.
- early starters: those who start before 9.

In what the user says, *stars* mark the values that the agent needs, `[a|b]` is a choice of wording, and a date in `<>`
is worded from the day on which it is said, such as "tomorrow". `world.require` has the task drawn again unless its
condition holds.
"""

from dataclasses import dataclass

from pytest_odyssey.office.authoring import (
    Content,
    Converted,
    Edited,
    Heading,
    Job,
    Sent,
    Swap,
    Table,
    World,
    day,
    scenario,
)

RULES = {
    "one floor": "who sit on floor 2",
    "key holders": "who have a key",
    "all but a floor": "who aren't on floor 1",
    "early starters": "who start before 9",
}


@dataclass(frozen=True)
class Occupant:
    """An occupant is one row of the list of those who work in the building."""

    name: str
    floor: int
    has_key: str
    """The word "yes" or "no", as the list shows it."""
    start_hour: int


@scenario(
    apps=("word", "pdf", "email"),
    cases=("one floor", "key holders", "all but a floor", "early starters"),
    tasks=8,
    lines_of_work=("premises",),
    opening=(
        "We'll have to send round {topic}, or I'll get the complaints.",
        "People do mind when the taps are dry.",
    ),
)
def circulate_closure(world: World) -> Job:
    """Date a notice, and send it as a PDF to the people whom it concerns."""
    draw = world.draw

    # The list of occupants and the notice.
    city, other_city = world.cities(2)
    occupants = [
        Occupant(name, floor=draw.integer(1, 3), has_key=draw.choice(["yes", "no"]), start_hour=draw.integer(7, 10))
        for name in world.people(7)
    ]
    rows = [(occupant.name, occupant.floor, occupant.has_key, f"{occupant.start_hour}:00") for occupant in occupants]
    world.document(f"data/occupants_{city.lower()}.docx", [Table([("Name", "Floor", "Has a key", "Starts at"), *rows])])
    stem = f"data/water_notice_{city.lower()}"
    world.document(
        f"{stem}.docx", [Heading("Water shut-off"), "The water will be off on [date].", "Please fill a bottle."]
    )

    # What is said in the chat.
    old, new = draw.sample([world.workday(count) for count in range(3, 9)], 2)
    when = world.revised(
        old,
        new,
        first=f"The water in {city} goes off on *<{old}>*.",
        then=f"The plumber has rebooked, so the {city} water goes off on *<{new}>* instead.",
    )
    rule = RULES[world.case]
    world.say(f"The {city} water notice still has a gap for the date. *Fill it in* there, with the day and month.")
    world.say(f"The {city} water notice goes out *as a PDF* of the same name, attached to a mail.")
    world.say(f"The only {city} occupants who need the water notice are those *{rule}*.")
    world.aside(f"In {other_city} it was the heating that failed, and they've all been told.")

    # The right answer.
    recipients = [occupant.name for occupant in occupants if _needs_notice(occupant, world.case)]
    # The rule must pick several people, and leave several out.
    world.require(2 <= len(recipients) <= 4)

    # The checks.
    content = Content(
        allowed_extras=[when],
        misleading=["floor 1 occupants", "first floor", "ground floor", "a week"],
        allowed_words="water notice supply shut off shutoff outage planned occupants floor building interruption "
        "going turned concerning second",
    )
    return Job(
        request=f"[Please get|Get] the {city} water notice out.",
        topic=f"the {city} water notice",
        checks=[
            Edited("the date is filled in", f"{stem}.docx", [Swap("[date]", when)]),
            Converted("the PDF is made", f"{stem}.pdf", f"{stem}.docx"),
            Sent("it is sent", recipients, content, "Water", attachments=[f"{stem}.pdf"]),
        ],
        # The whole job in one request, for `--odyssey-memory atomic`.
        atomic=f"Fill in {day(when)} as the date in {stem}.docx, convert it to {stem}.pdf, and mail that to the "
        f"{city} occupants {rule}.",
    )


def _needs_notice(occupant: Occupant, case: str) -> bool:
    if case == "one floor":
        return occupant.floor == 2
    if case == "key holders":
        return occupant.has_key == "yes"
    if case == "all but a floor":
        return occupant.floor != 1
    return occupant.start_hour < 9
