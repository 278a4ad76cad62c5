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


@scenario(
    apps=("word", "pdf", "email"), cases=("one floor", "key holders", "all but a floor", "early starters"), tasks=8
)
def circulate_closure(world: World) -> Job:
    """Date a notice, and send it as a PDF to the people whom it concerns."""
    draw = world.draw
    city, other = world.cities(2)
    rows = [
        (who, draw.integer(1, 3), draw.choice(["yes", "no"]), f"{draw.integer(7, 10)}:00") for who in world.people(7)
    ]
    world.document(f"data/occupants_{city.lower()}.docx", [Table([("Name", "Floor", "Has a key", "Starts at"), *rows])])
    stem = f"data/water_notice_{city.lower()}"
    world.document(
        f"{stem}.docx", [Heading("Water shut-off"), "The water will be off on [date].", "Please fill a bottle."]
    )
    rule, picked = {
        "one floor": ("who sit on floor 2", [row for row in rows if row[1] == 2]),
        "key holders": ("who have a key", [row for row in rows if row[2] == "yes"]),
        "all but a floor": ("who aren't on floor 1", [row for row in rows if row[1] != 1]),
        "early starters": ("who start before 9", [row for row in rows if row[3] in ("7:00", "8:00")]),
    }[world.case]
    world.require(2 <= len(picked) <= 4)
    days = draw.sample([world.workday(count) for count in range(3, 9)], 2)
    when = world.revised(
        *days,
        first=f"The water in {city} goes off on *<{days[0]}>*.",
        then=f"The plumber has rebooked, so the {city} water goes off on *<{days[1]}>* instead.",
    )
    world.say(f"The {city} water notice still has a gap for the date. *Fill it in* there, with the day and month.")
    world.say(f"The {city} water notice goes out *as a PDF* of the same name, attached to a mail.")
    world.say(f"The only {city} occupants who need the water notice are those *{rule}*.")
    world.aside(f"In {other} it was the heating that failed, and they've all been told.")
    content = Content(
        extras=[when],
        words="water notice supply shut off shutoff outage planned occupants floor building interruption "
        "going turned concerning",
    )
    return Job(
        f"[Please get|Get] the {city} water notice out.",
        f"the {city} water notice",
        [
            Edited("the date is filled in", f"{stem}.docx", [Swap("[date]", when)]),
            Converted("the PDF is made", f"{stem}.pdf", f"{stem}.docx"),
            Sent("it is sent", [row[0] for row in picked], content, "Water", attachments=[f"{stem}.pdf"]),
        ],
        f"Fill in {day(when)} as the date in {stem}.docx, convert it to {stem}.pdf, and mail that to the {city} "
        f"occupants {rule}.",
    )
