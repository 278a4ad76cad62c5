"""The base of the office's checks."""

from dataclasses import dataclass

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.grading.check import Check
from pytest_odyssey.office.checks.changes import EndState
from pytest_odyssey.office.contents import Unreadable


@dataclass(frozen=True)
class OfficeCheck(Check[EndState]):
    """A check that fails, with the cause, if a file that it needs is missing or corrupt."""

    name: str

    def evaluate(self, environment: EndState) -> CheckResult:
        try:
            return super().evaluate(environment)
        except Unreadable as cause:
            return self.result([str(cause)])
