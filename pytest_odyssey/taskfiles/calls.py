"""This module reads the parts of a task file that are about calls: the checks on them, and answers to `ask_user`.

The oracle is the scripted agent that solves a task, to show that it can be solved.
"""

from collections.abc import Sequence
from typing import Any, Literal

import pydantic

from pytest_odyssey.core.check import CheckProtocol
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.task import AgentFunction
from pytest_odyssey.grading import calls
from pytest_odyssey.runner.own_tools import ASK_USER
from pytest_odyssey.taskfiles.fields import Part, Phrases, Words

_NO_ANSWER = "I have nothing to add to what I have told you."


class ScriptedAnswer(Part):
    """A scripted answer is what the user says when the agent asks a question."""

    about: Phrases = []
    """It answers a question that mentions any of these. With none, it answers any question."""
    say: Words


class _OnCalls(Part):
    name: Words | None = None
    """The check's name in a failure's message."""


class CalledEntry(_OnCalls):
    """The tool was called with these arguments, and did not refuse."""

    type: Literal["called"]
    tool: Words
    arguments: dict[str, Any] = {}
    """The arguments that matter. The call may have others."""
    times: int = pydantic.Field(1, ge=1, le=100)
    other_calls: bool = False
    """The tool may also be called more often or with other arguments, as suits one that only looks something up."""

    def build(self) -> CheckProtocol:
        pattern = calls.Pattern(self.tool, self.arguments)
        at_least_once = self.other_calls and self.times == 1
        times = None if at_least_once else self.times
        return calls.Called(self.name or f"called {self.tool}", pattern, times)


class NotCalledEntry(_OnCalls):
    """The tool was never called, or never with these arguments."""

    type: Literal["not_called"]
    tool: Words
    arguments: dict[str, Any] = {}

    def build(self) -> CheckProtocol:
        return calls.NotCalled(self.name or f"never called {self.tool}", calls.Pattern(self.tool, self.arguments))


class AskedEntry(_OnCalls):
    """The agent asked the user a question."""

    type: Literal["asked"]
    about: Phrases = []
    """The question mentions any of these."""
    before: Phrases = []
    """The tools that the agent may call only after it has asked."""

    def build(self) -> CheckProtocol:
        return calls.Asked(self.name or "asked the user", tuple(self.about), tuple(self.before))


OnCalls = CalledEntry | NotCalledEntry | AskedEntry


def build_checks(entries: Sequence[OnCalls]) -> list[CheckProtocol]:
    """Return a check for each entry, and one more that forbids other calls of the wanted tools."""
    checks = [entry.build() for entry in entries]
    wanted_calls = [entry for entry in entries if isinstance(entry, CalledEntry)]
    unguarded_tools = {entry.tool for entry in wanted_calls if entry.other_calls}
    guarded = [
        calls.Pattern(entry.tool, entry.arguments) for entry in wanted_calls if entry.tool not in unguarded_tools
    ]
    if guarded:
        checks.append(calls.NoOtherCalls(tuple(guarded)))
    return checks


def answer(script: Sequence[ScriptedAnswer], environment: object, question: str) -> str:
    """Return the first scripted answer that fits the question."""
    for scripted in script:
        if calls.is_about(question, scripted.about):
            return scripted.say
    return _NO_ANSWER


def make_wanted_calls_first(entries: Sequence[OnCalls], oracle: AgentFunction, episode: Episode) -> str | None:
    """Ask every wanted question, make every wanted call, and then let the oracle do the rest of the task."""
    for entry in entries:
        if isinstance(entry, AskedEntry):
            subject = entry.about[0] if entry.about else "this"
            episode.call(ASK_USER, question=f"What about {subject}?")
    for entry in entries:
        if isinstance(entry, CalledEntry):
            for _ in range(entry.times):
                episode.call(entry.tool, **entry.arguments)
    return oracle(episode)
