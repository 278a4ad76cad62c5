"""Several families of workflows use these functions and values to set up their records on the service desk."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from pytest_odyssey.core.resources import material
from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.chain import chain
from pytest_odyssey.work.atoms.charts import open_report
from pytest_odyssey.work.atoms.lists import search_list
from pytest_odyssey.work.data.query import Condition, Query, all_of
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.world import World

SIZES = ("small", "medium", "large")
CATEGORIES = ("Hardware", "Software", "Network", "Database")
LAPTOP = {"model_category": "Computer", "model": "Apple MacBook Pro 15"}


class Complaint(NamedTuple):
    """A complaint is what an incident or a problem is about."""

    category: str
    headline: str


def by_size(size: str, *, small: int, medium: int, large: int) -> int:
    """Return the number that is given for this one of the `SIZES`."""
    return {"small": small, "medium": medium, "large": large}[size]


def at_priority(world: World, priority: int) -> dict[str, str]:
    """Draw an impact and an urgency that give this priority. Each is 1 to 3, and priority is their sum less 1."""
    impact = world.draw.integer(max(1, priority - 2), min(3, priority))
    urgency = priority + 1 - impact
    levels = dict(enumerate(tables()["incident"].fields["impact"].choices, 1))
    return {"impact": levels[impact], "urgency": levels[urgency]}


def some_complaints(world: World, count: int, categories: Sequence[str] = CATEGORIES) -> list[Complaint]:
    """Draw complaints with different headlines. Some begin alike, so that each has to be read to its end."""
    words = material("work/records.yaml")
    troubles = []
    for category in categories:
        troubles += [(category, trouble) for trouble in words["troubles"][category]]
    few_troubles = world.draw.sample(troubles, min(len(troubles), count // 2 + 1))

    complaints = []
    for (category, trouble), circumstance in product(few_troubles, words["circumstances"]):
        complaints.append(Complaint(category, f"{trouble} {circumstance}"))
    return world.draw.sample(complaints, count)


def report_on(world: World, subject: str, table: str, has_tag: Condition, group_by: str) -> Atom:
    """Add a report on the records that have a tag, and return the job of finding and opening it."""
    tag = has_tag.value
    report = world.invent(
        "report",
        title=f"{subject} {tag}",
        type=world.draw.choice(("Bar", "Pie")),
        source=table,
        condition=str(Query(all_of([has_tag]))),
        group_by=group_by,
        series_by=None,
    )
    atoms = [search_list("report", "title", tag), open_report(world, report)]
    return chain(f'Open the report whose title contains "{tag}".', atoms)
