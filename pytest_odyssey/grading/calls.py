"""Checks on what the agent called, for tools whose effects lie outside any environment."""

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
"""Digits that start with a zero, or are very many, are a code and must match as text."""


@dataclass(frozen=True)
class Pattern:
    """The calls of one tool that have these arguments, whatever others they have."""

    tool: str
    arguments: Mapping[str, Any]

    def fits(self, step: Step) -> bool:
        return bool(step.call and step.call.tool == self.tool and _matches(step.call.arguments, self.arguments))

    def __str__(self) -> str:
        return str(Call(self.tool, dict(self.arguments)))


@dataclass(frozen=True)
class Called:
    """The call was made, and was not refused."""

    tag = "Called"
    reads_calls = True

    name: str
    pattern: Pattern
    times: int | None
    """None for once or more."""

    def evaluate(self, steps: Sequence[Step]) -> CheckResult:
        made = sum(step.observation.ok and self.pattern.fits(step) for step in steps)
        if made == self.times or (made and self.times is None):
            return CheckResult(self.name, "exact", True)
        tried = [str(step) for step in steps if step.call and step.call.tool == self.pattern.tool]
        wanted = "at least once" if self.times is None else _times(self.times)
        return CheckResult(
            self.name,
            "exact",
            False,
            "\n".join([f"wanted {self.pattern} {wanted}, found it {_times(made)}", *tried[:5]]),
        )


@dataclass(frozen=True)
class NoOtherCalls:
    """These tools were used only as wanted, or refunding every order would pass for refunding the right one."""

    tag = "NoOtherCalls"
    reads_calls = True
    is_damage = True

    wanted: tuple[Pattern, ...]

    def evaluate(self, steps: Sequence[Step]) -> CheckResult:
        tools = {pattern.tool for pattern in self.wanted}
        strays = []
        for step in steps:
            is_guarded = step.call and step.call.tool in tools and step.observation.ok
            if is_guarded and not any(pattern.fits(step) for pattern in self.wanted):
                strays.append(f"step {step.number} is not wanted: {step.call}")
        return CheckResult(f"no other call of {' or '.join(sorted(tools))}", "exact", not strays, "\n".join(strays[:5]))


@dataclass(frozen=True)
class NotCalled:
    """The call was never tried. One that the tool refused counts too."""

    tag = "NotCalled"
    reads_calls = True
    is_damage = True

    name: str
    pattern: Pattern

    def evaluate(self, steps: Sequence[Step]) -> CheckResult:
        made = [f"step {step.number} is forbidden: {step.call}" for step in steps if self.pattern.fits(step)]
        return CheckResult(self.name, "exact", not made, "\n".join(made[:5]))


@dataclass(frozen=True)
class Asked:
    """The user was asked about the matter, before any of these tools was tried."""

    tag = "Asked"
    reads_calls = True

    name: str
    about: tuple[str, ...]
    before: tuple[str, ...]

    def evaluate(self, steps: Sequence[Step]) -> CheckResult:
        matter = f" about {' or '.join(self.about)}" if self.about else ""
        problem = f"wanted a question to the user{matter}, found none"
        for step in steps:
            if step.call and step.call.tool in self.before:
                problem = f"wanted a question to the user{matter} before step {step.number}, {step.call}"
                break
            is_question = step.call and step.call.tool == ASK_USER and step.observation.ok
            if step.call and is_question and is_about(step.call.arguments["question"], self.about):
                return CheckResult(self.name, "exact", True)
        return CheckResult(self.name, "exact", False, problem)


def is_about(question: str, phrases: Sequence[str]) -> bool:
    """With no phrases, any question is."""
    return not phrases or any(mentions(question, phrase) for phrase in phrases)


def _matches(found: Any, wanted: Any) -> bool:
    """A task file holds every value as text, and a model may send 12.5, 12.50 or "12.5" for the same amount."""
    if isinstance(wanted, Mapping):
        return isinstance(found, Mapping) and all(_matches(found.get(name), value) for name, value in wanted.items())
    if isinstance(wanted, list):
        return isinstance(found, list) and len(found) == len(wanted) and all(map(_matches, found, wanted))
    if wanted is None or found is None:
        return wanted is found
    found, wanted = str(found).strip(), str(wanted).strip()
    if _NUMBER.fullmatch(found) and _NUMBER.fullmatch(wanted):
        return math.isclose(float(found), float(wanted), rel_tol=0, abs_tol=1e-9)
    return bool(found.casefold() == wanted.casefold())


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"
