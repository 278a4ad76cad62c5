"""This package holds the checks that a task can make on an office's files, mail and calendars.

Each check has three methods. `problems` says what is wrong with an end state. `allows` says which changes to the
starting state the check asked for, so that they do not count as damage. `mutations` alters a right end state, so that
the audit can test the check itself. To add a kind of check, subclass `CustomCheck`.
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
