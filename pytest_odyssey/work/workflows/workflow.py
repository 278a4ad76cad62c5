"""This module defines a workflow, and the decorator that turns a function into a family of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.workflows.protocols import Protocol


@dataclass(frozen=True)
class Workflow:
    """A workflow is one case of a job of several parts. Level 2 sets it as steps, and level 3 as a ticket."""

    title: str
    """The first line at level 2, and the ticket's short description at level 3."""
    atoms: Sequence[Atom]
    """The parts of the job, each with its own checks. Their goals are the numbered steps of level 2."""
    ticket: str
    """What level 3 is told: the facts of this case, and none of the protocol's rules."""
    protocol: Protocol | None = None
    """The article that has the rules at level 3."""


@dataclass(frozen=True)
class WorkflowFamily:
    """A family is a function that makes workflows, with the arguments of its `@workflow` decorator."""

    name: str
    skill: str
    make: Callable[..., Workflow]
    axes: Mapping[str, Sequence[object]]
    """The values that each keyword of `make` can take."""
    longest: int
    named: str
    """What the names of its tasks begin with."""

    @property
    def variants(self) -> Iterator[dict[str, object]]:
        """Every combination of one value from each axis, as keywords for `make`."""
        for values in product(*self.axes.values()):
            yield dict(zip(self.axes, values, strict=True))


def workflow(
    skill: str, *, longest: int = 0, named: str = "", **axes: Sequence[object]
) -> Callable[[Callable[..., Workflow]], WorkflowFamily]:
    """Make a task for each combination of the `axes`. The function gets the world, and then those as keywords.

    `skill` is what the tasks test, such as "planning". `longest` is the most steps that the scripted solution takes at
    level 2 in any of them. It gives them all one step budget, so that the budget tells nothing of the case at hand.
    Families that are `named` alike share their tasks' names, so that an id does not tell which one a task belongs to.
    """

    def declare(make: Callable[..., Workflow]) -> WorkflowFamily:
        name = make.__name__.replace("_", "-")
        return WorkflowFamily(name, skill, make, axes, longest, named or name)

    return declare
