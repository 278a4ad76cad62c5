"""This module checks which tools the agent called. It serves tools whose effects lie outside any environment.

A check's `tag` names its type. `reads_calls` gets it the agent's steps in place of the environment, and `is_damage`
marks it as guarding against harm, so that its failure always fails the task.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.runner.own_tools import ASK_USER

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
"""A plain number. Digits that start with a zero, or are very many, are a code and must match as text."""
_MAX_STEPS_SHOWN = 5


@dataclass(frozen=True)
class Pattern:
    """A pattern describes the calls of one tool that have these arguments, whatever others they have."""

    tool: str
    arguments: Mapping[str, Any]

    def fits(self, step: Step) -> bool:
        if step.call is None or step.call.tool != self.tool:
            return False
        return _matches(step.call.arguments, self.arguments)

    def __str__(self) -> str:
        return str(Call(self.tool, dict(self.arguments)))


@dataclass(frozen=True)
class Called:
    """This check wants a call to have been made, and not refused by the tool."""

    tag = "Called"
    reads_calls = True

    name: str
    pattern: Pattern
    times: int | None
    """How many such calls are wanted, or None for at least one."""

    def evaluate(self, steps: Sequence[Step]) -> CheckResult:
        count = len([step for step in steps if step.observation.ok and self.pattern.fits(step)])
        if self.times is None:
            passed = count > 0
            wanted = "at least once"
        else:
            passed = count == self.times
            wanted = _times(self.times)
        if passed:
            return CheckResult(self.name, "exact", passed=True)
        problem = f"wanted {self.pattern} {wanted}, found it {_times(count)}"
        attempts = [str(step) for step in steps if step.call and step.call.tool == self.pattern.tool]
        return CheckResult(self.name, "exact", passed=False, detail="\n".join([problem, *attempts[:_MAX_STEPS_SHOWN]]))


@dataclass(frozen=True)
class NoOtherCalls:
    """This check wants the tools of these patterns to have been used in no other way.

    Without it, refunding every order would pass for refunding the right one.
    """

    tag = "NoOtherCalls"
    reads_calls = True
    is_damage = True

    wanted: tuple[Pattern, ...]

    def evaluate(self, steps: Sequence[Step]) -> CheckResult:
        tools = {pattern.tool for pattern in self.wanted}
        problems = []
        for step in steps:
            is_guarded = step.call and step.call.tool in tools and step.observation.ok
            if is_guarded and not any(pattern.fits(step) for pattern in self.wanted):
                problems.append(f"step {step.number} is not wanted: {step.call}")
        return _result(f"no other call of {' or '.join(sorted(tools))}", problems)


@dataclass(frozen=True)
class NotCalled:
    """This check wants a call never to have been tried. It fails even if the tool refused the call."""

    tag = "NotCalled"
    reads_calls = True
    is_damage = True

    name: str
    pattern: Pattern

    def evaluate(self, steps: Sequence[Step]) -> CheckResult:
        problems = [f"step {step.number} is forbidden: {step.call}" for step in steps if self.pattern.fits(step)]
        return _result(self.name, problems)


@dataclass(frozen=True)
class Asked:
    """This check wants the agent to have asked the user a question."""

    tag = "Asked"
    reads_calls = True

    name: str
    about: tuple[str, ...]
    """The question must mention one of these phrases, if there are any."""
    before: tuple[str, ...]
    """The tools that the agent may not try until it has asked."""

    def evaluate(self, steps: Sequence[Step]) -> CheckResult:
        wanted = "wanted a question to the user"
        if self.about:
            wanted += f" about {' or '.join(self.about)}"
        for step in steps:
            call = step.call
            if call is None:
                continue
            if call.tool in self.before:
                return _result(self.name, [f"{wanted} before step {step.number}, {call}"])
            if call.tool == ASK_USER and step.observation.ok and is_about(call.arguments["question"], self.about):
                return _result(self.name, [])
        return _result(self.name, [f"{wanted}, found none"])


def is_about(question: str, phrases: Sequence[str]) -> bool:
    """Whether the question mentions any of the phrases. If there are none, every question counts."""
    return not phrases or any(mentions(question, phrase) for phrase in phrases)


def _result(name: str, problems: Sequence[str]) -> CheckResult:
    return CheckResult(name, "exact", passed=not problems, detail="\n".join(problems[:_MAX_STEPS_SHOWN]))


def _matches(actual: Any, wanted: Any) -> bool:
    """Whether an argument has the wanted value. A mapping may have further keys.

    Scalars are compared loosely, since a task file holds every value as text, and a model may send 12.5, 12.50 or
    "12.5" for the same amount.
    """
    if isinstance(wanted, Mapping):
        return isinstance(actual, Mapping) and all(_matches(actual.get(name), value) for name, value in wanted.items())
    if isinstance(wanted, list):
        return isinstance(actual, list) and len(actual) == len(wanted) and all(map(_matches, actual, wanted))
    if wanted is None or actual is None:
        return wanted is actual
    actual_text = str(actual).strip()
    wanted_text = str(wanted).strip()
    if _NUMBER.fullmatch(actual_text) and _NUMBER.fullmatch(wanted_text):
        return math.isclose(float(actual_text), float(wanted_text), rel_tol=0, abs_tol=1e-9)
    return actual_text.casefold() == wanted_text.casefold()


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"
