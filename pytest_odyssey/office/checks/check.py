"""This module defines the classes from which the office's checks derive."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.check import Check, quoted
from pytest_odyssey.grading.text import Content
from pytest_odyssey.office.checks.changes import EndState
from pytest_odyssey.office.contents import Contents, Unreadable


@dataclass(frozen=True)
class OfficeCheck(Check[EndState]):
    """An office check judges an office's end state. If a file that it needs is missing or corrupt, it fails."""

    name: str

    @property
    def wanted_text(self) -> Content | None:
        """The first of its fields that is a `Content`, which describes a text that the agent must write."""
        for value in vars(self).values():
            if isinstance(value, Content):
                return value
        return None

    def unstated(self, office: EndState) -> Iterator[str]:
        """Yield the wanted labels, such as "Total", that neither the user nor any document tells the agent of."""
        if self.wanted_text is None:
            return
        background = office.background
        for label in self.wanted_text.lines:
            if not mentions(background.told, label) and not mentions(background.documents(), label):
                yield f"a line labelled {quoted(label)}"

    def evaluate(self, environment: EndState) -> CheckResult:
        try:
            return super().evaluate(environment)
        except Unreadable as cause:
            return self.result([str(cause)])


@dataclass(frozen=True)
class CustomCheck(OfficeCheck):
    """A custom check brings its own solution, so that a new kind of check can be written in one file.

    Subclass it as a frozen dataclass, beside the scenario that needs it or in a module of this package. Give it a
    `tag`, and write `problems`, `solve` and `mutations` (see `Mutant`). Write `allows` too if the solution changes or
    removes a file, sends mail or touches a calendar, since that otherwise counts as damage.
    """

    @abstractmethod
    def solve(self, episode: Episode, start: Contents, text: str) -> None:
        """Meet this check through `episode.call`, in an office that started as `start`.

        If one of the check's fields is a `Content`, `text` is what to write for it. The built-in agents that call this
        supply it: an oracle, which must pass, words it rightly, and a cheat, which must fail, spoils it.
        """
