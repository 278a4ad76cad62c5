"""The base of the office's checks."""

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.check import Check, quoted
from pytest_odyssey.grading.text import Content
from pytest_odyssey.office.checks.changes import EndState
from pytest_odyssey.office.contents import Unreadable


@dataclass(frozen=True)
class OfficeCheck(Check[EndState]):
    """A check that fails, with the cause, if a file that it needs is missing or corrupt."""

    name: str

    @property
    def wanted_text(self) -> Content | None:
        """The text that it asks for, if any."""
        for value in vars(self).values():
            if isinstance(value, Content):
                return value
        return None

    def unstated(self, office: EndState) -> Iterator[str]:
        background = office.background
        for label in self.wanted_text.lines if self.wanted_text else ():
            if not mentions(background.told, label) and not mentions(background.documents(), label):
                yield f"a line labelled {quoted(label)}"

    def evaluate(self, environment: EndState) -> CheckResult:
        try:
            return super().evaluate(environment)
        except Unreadable as cause:
            return self.result([str(cause)])
