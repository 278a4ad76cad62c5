"""Defines what the oracles and the cheats are told about a task, and an ordinary agent is not.

Both are scripted agents that test the task's checks: an oracle must pass them, and a cheat must fail.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_odyssey.core.spelling import Name
from pytest_odyssey.office.checks import OfficeCheck
from pytest_odyssey.office.materials import Mail


@dataclass(frozen=True)
class AnswerKey:
    """An answer key holds a task's checks, the sources that the job needs, and names for a cheat's wrong answers."""

    user: str
    checks: Sequence[OfficeCheck]
    stale: Sequence[Sequence[OfficeCheck]] = ()
    """For each fact that the user revised, the checks that would apply if its old value still held."""
    files: Sequence[tuple[str, str | None]] = ()
    """The path of each file that the job needs, with the name of the sheet if it is a workbook."""
    mails: Sequence[Mail] = ()
    """The mails that the job needs, all of them in the user's mailbox."""
    calendars: Sequence[str] = ()
    """The people whose calendars the job needs."""
    cast: Sequence[Name] = ()
    """Everyone in the task."""
    names: Sequence[str] = ()
    """The task's other names, such as those of companies and cities."""
