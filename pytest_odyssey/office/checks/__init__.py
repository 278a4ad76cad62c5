"""This package holds the checks that a task can make on an office's files, mail and calendars.

Each check says what is wrong with an end state, which changes to the starting state it accounts for, and how the audit
can spoil a right end state. To add a kind of check, subclass `CustomCheck`.
"""

from pytest_odyssey.office.checks.calendar import Booked, Unbooked
from pytest_odyssey.office.checks.cells import Cells
from pytest_odyssey.office.checks.check import CustomCheck, OfficeCheck
from pytest_odyssey.office.checks.damage import NoOfficeDamage
from pytest_odyssey.office.checks.documents import Answered, Converted, Written
from pytest_odyssey.office.checks.edits import Edited, Swap
from pytest_odyssey.office.checks.files import Absent, Copied, Moved
from pytest_odyssey.office.checks.mail import Sent
from pytest_odyssey.office.checks.tables import Rows

__all__ = [
    "Absent",
    "Answered",
    "Booked",
    "Cells",
    "Converted",
    "Copied",
    "CustomCheck",
    "Edited",
    "Moved",
    "NoOfficeDamage",
    "OfficeCheck",
    "Rows",
    "Sent",
    "Swap",
    "Unbooked",
    "Written",
]
