"""Reconstructs the state of the office after each step of an episode, by replaying the steps that wrote.

Nothing is recorded while the episode is played. So an episode that passes costs nothing extra, and a stored one can be
diagnosed too.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.step import Step
from pytest_odyssey.office.accesses import accesses, ran_command
from pytest_odyssey.office.apps import TOOLS
from pytest_odyssey.office.checks.changes import EndState
from pytest_odyssey.office.checks.mutant import Mutant
from pytest_odyssey.office.contents import Unreadable
from pytest_odyssey.office.tool_context import ToolContext

T = TypeVar("T")

_TOOLS_BY_NAME = {tool.name: tool for tool in TOOLS}


@dataclass(frozen=True)
class Transition(Generic[T]):
    """A transition is a step at which some value, such as a cell, changed. None means that it could not be read."""

    step: Step
    before: T | None
    after: T | None


class Timeline:
    """A timeline answers questions such as "which step last changed this cell?" about a finished episode.

    Each question is a function of a state. A state is a `Mutant`: a copy of the office on which checks can run.
    """

    def __init__(self, office: EndState, people: Sequence[str], steps: Sequence[Step]) -> None:
        self.steps = steps
        self.end = Mutant.of(office)
        """The state in which the episode really ended."""
        self._start = replace(self.end, contents=office.start)
        self._states_after_steps = list(self._replay(people))

    @property
    def replayed_end(self) -> Mutant:
        """The state in which the replay ended. It can differ from `end`, as when a shell command wrote files."""
        if not self._states_after_steps:
            return self._start
        _, state = self._states_after_steps[-1]
        return state

    def transitions(self, read: Callable[[Mutant], T]) -> Iterator[Transition[T]]:
        """Yield each step that changed the value which `read` returns."""
        before = _read_or_none(read, self._start)
        for step, state in self._states_after_steps:
            after = _read_or_none(read, state)
            if before != after:
                yield Transition(step, before, after)
            before = after

    def last_change(self, read: Callable[[Mutant], object]) -> int | None:
        """Return the number of the last step that changed the value which `read` returns, or None if no step did."""
        return max((transition.step.number for transition in self.transitions(read)), default=None)

    def since(self, condition: Callable[[Mutant], object]) -> int | None:
        """Return the number of the step since which the condition has been true without a break.

        Return None if it was true from the start, or is false at the end.
        """
        if not _read_or_none(condition, self.replayed_end):
            return None
        return self.last_change(lambda state: bool(_read_or_none(condition, state)))

    def _replay(self, people: Sequence[str]) -> Iterator[tuple[Step, Mutant]]:
        """Make the writing steps again in a scratch workspace, and yield each with the state that it left."""
        start = self.end.start
        context = ToolContext(self.end.user, start.now, people)
        with closing(context.workspace):
            context.workspace.reset(start.files, folders=[])
            context.start = start
            for step in self.steps:
                wrote = bool(_written_places(step))
                with suppress(ActionError):
                    if ran_command(step):
                        context.write(self._files_written_by_command(step))
                    elif wrote and step.call and step.call.tool in _TOOLS_BY_NAME:
                        tool = _TOOLS_BY_NAME[step.call.tool]
                        tool(context, step.call.arguments)
                if wrote:
                    yield step, replace(self.end, contents=context.contents)

    def _files_written_by_command(self, step: Step) -> dict[str, bytes | None]:
        """Infer what a shell command wrote, since a command is never run again.

        If no other step wrote a file, then the command left it as it is at the end. Other files stay unknown.
        """
        start_files = self.end.start.files
        end_files = self.end.contents.files

        # A command's observation names only the first few files that it wrote. Files that no step names are credited to
        # the command that names the most, or in a tie to the last of those.
        commands = [other for other in self.steps if ran_command(other)]
        busiest_command = max(reversed(commands), key=lambda command: len(accesses(command)))
        paths = {*start_files, *end_files} if step is busiest_command else _written_places(step)

        for other in self.steps:
            if other is not step:
                paths -= _written_places(other)
        return {path: end_files.get(path) for path in paths if start_files.get(path) != end_files.get(path)}


def _written_places(step: Step) -> set[str]:
    return {access.place for access in accesses(step) if access.writes}


def _read_or_none(read: Callable[[Mutant], T], state: Mutant) -> T | None:
    try:
        return read(state)
    except Unreadable:
        return None
