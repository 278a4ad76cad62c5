"""In a task file: the user's scripted answers, and the checks on the agent's calls."""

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
    about: Phrases = []
    """It answers a question that mentions any of these. With none, it answers any question."""
    say: Words


class _OnCalls(Part):
    name: Words | None = None
    """What a failure calls it."""


class CalledEntry(_OnCalls):
    """The tool was called with these arguments, and did not refuse."""

    type: Literal["called"]
    tool: Words
    arguments: dict[str, Any] = {}
    """Those that matter. The call may have others."""
    times: int = pydantic.Field(1, ge=1, le=100)
    other_calls: bool = False
    """The tool may also be called more often or with other arguments, as suits one that only looks something up."""

    def build(self) -> CheckProtocol:
        pattern = calls.Pattern(self.tool, self.arguments)
        times = None if self.other_calls and self.times == 1 else self.times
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
    """Tools that it may call only after that."""

    def build(self) -> CheckProtocol:
        return calls.Asked(self.name or "asked the user", tuple(self.about), tuple(self.before))


OnCalls = CalledEntry | NotCalledEntry | AskedEntry


def build_checks(given: Sequence[OnCalls]) -> list[CheckProtocol]:
    checks = [check.build() for check in given]
    wanted = [check for check in given if isinstance(check, CalledEntry)]
    free = {check.tool for check in wanted if check.other_calls}
    if guarded := [calls.Pattern(check.tool, check.arguments) for check in wanted if check.tool not in free]:
        checks.append(calls.NoOtherCalls(tuple(guarded)))
    return checks


def answer(script: Sequence[ScriptedAnswer], environment: object, question: str) -> str:
    """The first answer that fits the question."""
    return next((line.say for line in script if calls.is_about(question, line.about)), _NO_ANSWER)


def meet_and_then(given: Sequence[OnCalls], policy: AgentFunction, episode: Episode) -> str | None:
    """An oracle's part: ask every wanted question, make every wanted call, and then do the rest."""
    for check in given:
        if isinstance(check, AskedEntry):
            episode.call(ASK_USER, question=f"What about {check.about[0] if check.about else 'this'}?")
    for check in given:
        if isinstance(check, CalledEntry):
            for _ in range(check.times):
                episode.call(check.tool, **check.arguments)
    return policy(episode)
