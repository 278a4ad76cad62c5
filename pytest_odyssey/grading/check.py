"""This module defines `Check`, from which the checks of the office and the service desk derive."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from pytest_odyssey.core.check import CheckResult, Kind
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.spelling import AnyOf, shown
from pytest_odyssey.grading.mutation import Mutation

State = TypeVar("State")

_MAX_LINES = 6


class Check(ABC, Generic[State]):
    """A check is one thing that a task wants of the end state.

    Subclasses are frozen dataclasses, whose fields go into the task's digest (the hash of its content).
    """

    tag: ClassVar[str]
    """The name of this type of check in digests and in ids such as `sent-2`. Keep it when the class is renamed."""

    if TYPE_CHECKING:  # a subclass gives it as a field or as a property

        @property
        def name(self) -> str:
            """What a failure calls this check."""

    @property
    def kind(self) -> Kind:
        return "exact"

    @abstractmethod
    def problems(self, state: State) -> Iterator[str]:
        """Yield what is wrong. Each problem says where, what was wanted and what was found."""

    @abstractmethod
    def mutations(self, solved: State) -> Iterator[Mutation[State]]:
        """Yield altered copies of a right end state, on which `odyssey audit` tries the task's checks."""

    def unstated(self, state: State) -> Iterator[str]:
        """Yield whatever this check wants that the task never asks for. The audit reports it as unfair."""
        return iter(())

    def allows(self, change: Any, state: State) -> bool:
        """Whether this check calls for that change to the starting state, so that the change is not damage."""
        return False

    def unexplained(self, changes: Sequence[Any], state: State) -> list[Any]:
        """Return the changes that this check does not account for. Override it to allow only so many of a kind."""
        return [change for change in changes if not self.allows(change, state)]

    def evaluate(self, environment: State) -> CheckResult:
        return self.result(list(self.problems(environment)))

    def result(self, problems: Sequence[str]) -> CheckResult:
        """Return the verdict for these problems. It shows the first few of them."""
        lines = list(problems)
        if len(problems) > _MAX_LINES:
            lines = lines[: _MAX_LINES - 1]
            lines.append(f"and {len(problems) - len(lines)} more")
        return CheckResult(self.name, self.kind, passed=not problems, detail="\n".join(lines))


def quoted(value: object, limit: int = 80) -> str:
    """Return a wanted or an actual value as a failure shows it. Text is put on one line and cut to `limit`."""
    if isinstance(value, AnyOf):
        return quoted(value.options[0], limit)
    if value is None or value == "":
        return "nothing"
    if isinstance(value, str):
        beginning = value[: limit * 4]  # the text may be huge, and this much leaves room for runs of spaces
        on_one_line = " ".join(beginning.split())
        return f'"{shorten(on_one_line, limit)}"'
    return shown(value)
