"""The task of a hand-written test: its environments, its turns, and the tools that it brings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from pytest_odyssey.core.environment import Stage, with_defaults
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.history import Session
from pytest_odyssey.core.task import Spec
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runner.joined import Joined
from pytest_odyssey.runner.own_tools import check_names, own_tool

MAX_STEPS = 50
"""For an environment that has no budget of its own."""


class HandWrittenTask:
    def __init__(self, environments: Any) -> None:
        """From one environment, or a list of several. Raises OdysseyError if they cannot be joined."""
        self._parts = _listed(environments)
        self._stages = [part for part in self._parts if isinstance(part, Stage)]
        self._request = ""
        self._spec: Spec | None = None
        self.environment: Any
        if len(self._parts) == 1:
            self.environment = self._parts[0]
            with_defaults(self.environment)  # which refuses what is no environment
        else:
            self.environment = Joined(_named(self._parts))
            self.environment.share_people_and_clock()

    def is_set_in(self, environments: Any) -> bool:
        return set(map(id, _listed(environments))) == set(map(id, self._parts))

    def turn(
        self,
        request: str,
        history: tuple[Session, ...],
        max_steps: int | None,
        tools: Sequence[Callable[..., Any]],
        user: Callable[[str], object] | None,
        earlier: Attempt | None,
    ) -> Spec:
        """The specification of the next turn. What earlier turns had stays, unless it is given anew."""
        if user is not None and not callable(user):
            raise OdysseyError('user takes a function of the question, as in user=lambda question: "Dana Roy"')
        if not isinstance(tools, list | tuple):
            raise OdysseyError("tools takes a list of functions, as in tools=[refund]")
        given = [_on_main_thread(function) for function in tools]
        check_names(given)
        if self._spec and earlier:
            spec = replace(self._spec, instruction=self._instruction(request))
            history = (*spec.history, earlier.last_exchange(self._request), *history)
        else:
            spec = self._pose(request)
        by_name = {tool.name: tool for tool in (*spec.tools, *given)}
        spec = replace(spec, history=history, max_steps=max_steps or spec.max_steps, tools=tuple(by_name.values()))
        if user:
            spec = replace(spec, user=lambda _environment, question: user(question))
        self._spec, self._request = spec, request
        return spec

    def _pose(self, request: str) -> Spec:
        posed = [stage.pose(request) for stage in self._stages]
        if len(self._parts) == 1 and posed:
            return posed[0]
        budget = max((spec.max_steps for spec in posed), default=MAX_STEPS)
        return Spec(self._instruction(request), [spec.world for spec in posed], (), budget, lambda: self.environment)

    def _instruction(self, request: str) -> str:
        """The first environment that can word the request does, after the others have introduced themselves."""
        if not self._stages:
            return request
        first, *others = self._stages
        return "\n\n".join([*(other.introduction() for other in others), first.instruction(request)])


def _listed(environments: Any) -> list[Any]:
    parts = list(environments) if isinstance(environments, list | tuple) else [environments]
    if not parts:
        raise OdysseyError("agent.solve needs an environment, such as the office fixture")
    return parts


def _named(parts: Sequence[object]) -> dict[str, object]:
    named: dict[str, object] = {}
    for number, part in enumerate(parts, 1):
        name = type(part).__name__.lower()
        named[f"{name}-{number}" if name in named else name] = part
    return named


def _on_main_thread(function: Callable[..., Any] | Tool) -> Tool:
    made = own_tool(function)
    if made is not function:
        made.wants_main_thread = True
    return made
