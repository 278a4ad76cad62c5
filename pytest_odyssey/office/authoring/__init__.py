"""Exports everything that a scenario needs, so that its module can import from this one place.

A scenario is a function, decorated with `@scenario`, that fills a `World` and returns a `Job`. The rest are checks for
the job, the values that those checks expect, the contents of files, and ways to word dates and sums in the chat.
"""

from pytest_odyssey.core.spelling import AnyOf, Name, Value
from pytest_odyssey.grading.text import Content, Item, Quantity, Several, dollars, spelled
from pytest_odyssey.office.authoring.scenario import Job, scenario
from pytest_odyssey.office.authoring.world import PlacedTable, World, cents
from pytest_odyssey.office.checks import (
    Absent,
    Answered,
    Booked,
    Cells,
    Converted,
    Copied,
    Edited,
    Moved,
    OfficeCheck,
    Rows,
    Sent,
    Swap,
    Unbooked,
    Written,
)
from pytest_odyssey.office.materials import Block, CalendarEvent, Document, Heading, Pdf, Sheet, Table, Text, Workbook
from pytest_odyssey.people.clock import at, clock, day, workdays_after
from pytest_odyssey.people.money import money

__all__ = [
    "Absent",
    "Answered",
    "AnyOf",
    "Block",
    "Booked",
    "CalendarEvent",
    "Cells",
    "Content",
    "Converted",
    "Copied",
    "Document",
    "Edited",
    "Heading",
    "Item",
    "Job",
    "Moved",
    "Name",
    "OfficeCheck",
    "Pdf",
    "PlacedTable",
    "Quantity",
    "Rows",
    "Sent",
    "Several",
    "Sheet",
    "Swap",
    "Table",
    "Text",
    "Unbooked",
    "Value",
    "Workbook",
    "World",
    "Written",
    "at",
    "cents",
    "clock",
    "day",
    "dollars",
    "money",
    "scenario",
    "spelled",
    "workdays_after",
]
