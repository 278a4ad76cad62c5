"""The check that nothing was changed outside the task."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from pytest_odyssey.grading.check import Check, State


class Described(Protocol):
    """One difference between the starting state and the end state."""

    @property
    def detail(self) -> str:
        """What changed, as a failure says it."""


Change = TypeVar("Change", bound=Described)


@dataclass(frozen=True)
class DamageCheck(Check[State], Generic[State, Change]):
    """Any change that none of the task's other checks accounts for is damage. An environment lists the changes."""

    tag = "NoDamage"
    is_damage = True

    name: str = "nothing else was changed"
    checks: Sequence[Check[State]] = field(default=(), compare=False)

    @abstractmethod
    def changes(self, state: State) -> Iterable[Change]:
        """Every difference between the starting state and this one."""

    def damage(self, state: State) -> list[Change]:
        left = list(self.changes(state))
        for check in self.checks:
            left = check.unexplained(left, state)
        return left

    def problems(self, state: State) -> Iterator[str]:
        for change in self.damage(state):
            yield change.detail
