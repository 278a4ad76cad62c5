"""This module defines the check that nothing was changed outside the task. Each environment subclasses it."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from pytest_odyssey.grading.check import Check, State


class Described(Protocol):
    """A change is one difference between the starting state and the end state. It must be able to describe itself."""

    @property
    def detail(self) -> str:
        """What changed, as a failure says it."""


Change = TypeVar("Change", bound=Described)


@dataclass(frozen=True)
class DamageCheck(Check[State], Generic[State, Change]):
    """A damage check fails on any change that none of the task's other checks accounts for."""

    tag = "NoDamage"  # the name of this type of check in ids and digests
    is_damage = True  # its failure fails the task, however many other checks hold

    name: str = "nothing else was changed"
    checks: Sequence[Check[State]] = field(default=(), compare=False)
    """The task's other checks."""

    @abstractmethod
    def changes(self, state: State) -> Iterable[Change]:
        """Return every difference between the starting state and this one."""

    def damage(self, state: State) -> list[Change]:
        """Return the changes that no other check accounts for."""
        unexplained = list(self.changes(state))
        for check in self.checks:
            unexplained = check.unexplained(unexplained, state)
        return unexplained

    def problems(self, state: State) -> Iterator[str]:
        for change in self.damage(state):
            yield change.detail
