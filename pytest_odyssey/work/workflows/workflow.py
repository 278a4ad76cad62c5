"""A workflow, and the family of tasks that a function makes of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.workflows.protocols import Protocol


@dataclass(frozen=True)
class Workflow:
    title: str
    """The first line at level 2, and the ticket's short description at level 3."""
    atoms: Sequence[Atom]
    """Their goals are the numbered steps of level 2."""
    ticket: str
    """What level 3 is told: the facts of this case, and none of the protocol's rules."""
    protocol: Protocol | None = None


@dataclass(frozen=True)
class WorkflowFamily:
    name: str
    skill: str
    make: Callable[..., Workflow]
    axes: Mapping[str, Sequence[object]]
    longest: int
    named: str

    @property
    def variants(self) -> Iterator[dict[str, object]]:
        return (dict(zip(self.axes, values, strict=True)) for values in product(*self.axes.values()))


def workflow(
    skill: str, *, longest: int = 0, named: str = "", **axes: Sequence[object]
) -> Callable[[Callable[..., Workflow]], WorkflowFamily]:
    """Makes a task for each combination of the `axes`, which the function gets as keywords, after the world.

    `longest` is the most steps that the oracle takes at level 2 in any of them. It gives them all one budget, which
    then tells nothing of the case at hand. Families that are `named` alike cannot be told apart by their tasks' ids.
    """

    def declare(make: Callable[..., Workflow]) -> WorkflowFamily:
        name = make.__name__.replace("_", "-")
        return WorkflowFamily(name, skill, make, axes, longest, named or name)

    return declare
