"""Adds files, mail and events that have nothing to do with the job, so that a task's workspace looks lived in.

The texts come from `fixtures/office/clutter.yaml`. `Blanks` fills their blanks, such as {person}, with random values.
Everything is added with `needed=False`, which says that the job can be done without reading it.
"""

from collections.abc import Sequence

from pytest_odyssey.core.resources import material
from pytest_odyssey.office.authoring.world import World
from pytest_odyssey.office.materials import Heading
from pytest_odyssey.people.blanks import Blanks
from pytest_odyssey.people.clock import at
from pytest_odyssey.people.names import NameSupply


def add_clutter(world: World, *, events: bool) -> None:
    """Add a few files and mails, and with `events`, a few events in the user's calendar.

    A job that involves calendars should get no events, because they would change who is free when.
    """
    templates = material("office/clutter.yaml")
    draw = world.draw.fork("clutter")
    names = NameSupply(draw, taken=world.names)

    for template in draw.sample(templates["files"], draw.integer(3, 4)):
        path = f"data/{template['path']}"
        if path not in world.files:
            blanks = Blanks(draw, names, world.today)
            _add_file(world, path, [line.format_map(blanks) for line in template["lines"]])

    for subject, body in draw.sample(templates["mails"], draw.integer(2, 4)):
        blanks = Blanks(draw, names, world.today)
        sender = blanks["person"]
        # {first} is the sender's first name.
        signed_body = body + "\n\n{first}"
        world.mail(sender, subject, signed_body.format_map(blanks), needed=False)

    if events:
        for title in draw.sample(templates["events"], 3):
            start = at(world.workday(draw.integer(-4, 8)), hour=draw.integer(9, 16))
            world.event([world.user], title, start, minutes=30, needed=False)


def _add_file(world: World, path: str, lines: Sequence[str]) -> None:
    if path.endswith(".xlsx"):
        world.sheet(path, "Sheet1", [_cells(line) for line in lines], needed=False)
    elif path.endswith(".txt"):
        world.text(path, "\n".join(lines) + "\n", needed=False)
    else:
        title, *paragraphs = lines
        world.document(path, [Heading(title), *paragraphs], needed=False)


def _cells(line: str) -> list[int | str]:
    """Split a line such as "Pens | 12" into the cells of a row."""
    return [int(cell) if cell.isdecimal() else cell for cell in line.split(" | ")]
