"""The office after each step that wrote, worked out by making those steps again.

Nothing is kept while an episode is played, so one that passes pays nothing, and a stored one can be diagnosed too.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeVar

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.step import Step
from pytest_odyssey.office.accesses import accesses, ran_command
from pytest_odyssey.office.apps import TOOLS
from pytest_odyssey.office.checks.changes import EndState
from pytest_odyssey.office.checks.mutant import Mutant
from pytest_odyssey.office.contents import Unreadable
from pytest_odyssey.office.tool_context import ToolContext

T = TypeVar("T")

_TOOLS = {tool.name: tool for tool in TOOLS}


class Moment(NamedTuple):
    step: Step | None
    """None for the start."""
    state: Mutant


class Timeline:
    def __init__(self, office: EndState, people: Sequence[str], steps: Sequence[Step]) -> None:
        self.end = Mutant.of(office)
        self.steps = steps
        self.moments = [Moment(None, replace(self.end, contents=office.start)), *self._replay(people)]

    def changes(self, read: Callable[[Mutant], T]) -> Iterator[tuple[Step, T | None, T | None]]:
        """Each step that changed what `read` gives, with that before and after. What cannot be read is None."""
        values = [_or_none(read, moment.state) for moment in self.moments]
        for moment, (before, after) in zip(self.moments[1:], pairwise(values), strict=True):
            if moment.step and before != after:
                yield moment.step, before, after

    def last_change(self, read: Callable[[Mutant], object]) -> int | None:
        return max((step.number for step, _, _ in self.changes(read)), default=None)

    def since(self, holds: Callable[[Mutant], object]) -> int | None:
        """The step from which this has been true without a break. None if it always was, or is not at the end."""
        if not _or_none(holds, self.moments[-1].state):
            return None
        return self.last_change(lambda state: bool(_or_none(holds, state)))

    def _replay(self, people: Sequence[str]) -> Iterator[Moment]:
        start = self.end.start
        desk = ToolContext(self.end.user, start.now, people)
        with closing(desk.workspace):
            desk.workspace.reset(start.files, [])
            desk.start = start
            for step in self.steps:
                written = {touch.place for touch in accesses(step) if touch.writes}
                with suppress(ActionError):
                    if ran_command(step):
                        self._stand_in_for_command(desk, step, written)
                    elif written and step.call and step.call.tool in _TOOLS:
                        _TOOLS[step.call.tool](desk, step.call.arguments)
                if written:
                    yield Moment(step, replace(self.end, contents=desk.contents))

    def _stand_in_for_command(self, desk: ToolContext, step: Step, named: set[str]) -> None:
        """A command is not run again. A file that no other step wrote is known all the same: it is as at the end."""
        others = [other for other in self.steps if other is not step]
        shared = {touch.place for other in others for touch in accesses(other) if touch.writes}
        start, end = self.end.start.files, self.end.contents.files
        # A command's result names only its first few files, so those that no step names go to the one that wrote most.
        busiest = max(filter(ran_command, reversed(self.steps)), key=lambda other: len(accesses(other)))
        paths = {*start, *end} if step is busiest else named
        desk.write({path: end.get(path) for path in paths - shared if start.get(path) != end.get(path)})


def _or_none(read: Callable[[Mutant], T], state: Mutant) -> T | None:
    try:
        return read(state)
    except Unreadable:
        return None
