"""What a job can ask of an office. Each check also says which changes it accounts for; any other is damage."""

from pytest_odyssey.office.checks.calendar import Booked, Unbooked
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.damage import NoOfficeDamage
from pytest_odyssey.office.checks.documents import Answered, Converted, Edited, Swap, Written
from pytest_odyssey.office.checks.files import Absent, Copied, Moved
from pytest_odyssey.office.checks.mail import Sent
from pytest_odyssey.office.checks.sheets import Cells, Rows

__all__ = [
    "Absent",
    "Answered",
    "Booked",
    "Cells",
    "Converted",
    "Copied",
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
