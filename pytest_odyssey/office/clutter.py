"""What makes a workspace look lived in: files, mail and events that have nothing to do with the job."""

from pytest_odyssey.core.resources import material
from pytest_odyssey.office.authoring.world import World
from pytest_odyssey.office.materials import Heading
from pytest_odyssey.people.blanks import Blanks
from pytest_odyssey.people.clock import at
from pytest_odyssey.people.names import NameSupply


def add_clutter(world: World, *, events: bool) -> None:
    """Leave out `events` where the job reads or writes calendars, since they would change who is free."""
    draw, bank = world.draw.fork("clutter"), material("office/clutter.yaml")
    strangers = NameSupply(draw, world.names)
    for each in draw.sample(bank["files"], draw.integer(3, 4)):
        blanks, path = Blanks(draw, strangers, world.today), f"data/{each['path']}"
        if path in world.files:
            continue
        lines = [line.format_map(blanks) for line in each["lines"]]
        if path.endswith(".xlsx"):
            rows = [[int(cell) if cell.isdecimal() else cell for cell in line.split(" | ")] for line in lines]
            world.sheet(path, "Sheet1", rows, needed=False)
        elif path.endswith(".txt"):
            world.text(path, "\n".join(lines) + "\n", needed=False)
        else:
            world.document(path, [Heading(lines[0]), *lines[1:]], needed=False)
    for subject, body in draw.sample(bank["mails"], draw.integer(2, 4)):
        blanks = Blanks(draw, strangers, world.today)
        world.mail(blanks["person"], subject, f"{body}\n\n{{first}}".format_map(blanks), needed=False)
    for title in draw.sample(bank["events"], 3) if events else ():
        start = at(world.workday(draw.integer(-4, 8)), draw.integer(9, 16))
        world.event([world.user], title, start, 30, needed=False)
