"""A hand-written test states its task by calling `agent.solve`. This module turns each such call into a `Spec`.

A `Spec` is the full description of a task, and each call is one turn of it. A `Stage` is an environment that the test
fills with data, and that can turn the test's request into a `Spec`.
"""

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
"""The step budget in an environment that has none of its own."""


class HandWrittenTask:
    """This is the task of one hand-written test: its environments, and what its turns so far have asked."""

    def __init__(self, environments: Any) -> None:
        """Take one environment, or a list of several. Raises OdysseyError if they cannot be joined."""
        self._parts = _as_list(environments)
        self._stages = [part for part in self._parts if isinstance(part, Stage)]
        self._last_request = ""
        self._last_spec: Spec | None = None
        self.environment = _as_one_environment(self._parts)

    def is_set_in(self, environments: Any) -> bool:
        """Say whether these are the very environments that the task began with, in any order."""
        return {id(part) for part in _as_list(environments)} == {id(part) for part in self._parts}

    def turn(
        self,
        request: str,
        history: tuple[Session, ...],
        max_steps: int | None,
        tools: Sequence[Callable[..., Any]],
        user: Callable[[str], object] | None,
        earlier: Attempt | None,
    ) -> Spec:
        """Return the specification of the next turn. `earlier` is the attempt that played the turns before, if any.

        The budget, the tools and the user of earlier turns stay, unless they are given anew.
        """
        if user is not None and not callable(user):
            raise OdysseyError('user takes a function of the question, as in user=lambda question: "Dana Roy"')
        if not isinstance(tools, list | tuple):
            raise OdysseyError("tools takes a list of functions, as in tools=[refund]")
        new_tools = [_as_tool(function) for function in tools]
        check_names(new_tools)

        if self._last_spec and earlier:
            spec = replace(self._last_spec, instruction=self._instruction(request))
            history = (*spec.history, earlier.last_exchange(self._last_request), *history)
        else:
            spec = self._first_spec(request)

        # A new tool replaces an earlier one of the same name.
        tools_by_name = {tool.name: tool for tool in (*spec.tools, *new_tools)}
        budget = max_steps or spec.max_steps
        spec = replace(spec, history=history, max_steps=budget, tools=tuple(tools_by_name.values()))
        if user:
            spec = replace(spec, user=lambda _environment, question: user(question))

        self._last_spec = spec
        self._last_request = request
        return spec

    def _first_spec(self, request: str) -> Spec:
        stage_specs = [stage.pose(request) for stage in self._stages]
        if len(self._parts) == 1 and stage_specs:
            return stage_specs[0]
        return Spec(
            instruction=self._instruction(request),
            world=[spec.world for spec in stage_specs],
            checks=(),
            max_steps=max((spec.max_steps for spec in stage_specs), default=MAX_STEPS),
            boot=lambda: self.environment,
        )

    def _instruction(self, request: str) -> str:
        """Have the first stage word the request, after the other stages have introduced themselves."""
        if not self._stages:
            return request
        first, *others = self._stages
        paragraphs = [stage.introduction() for stage in others]
        paragraphs.append(first.instruction(request))
        return "\n\n".join(paragraphs)


def _as_list(environments: Any) -> list[Any]:
    parts = list(environments) if isinstance(environments, list | tuple) else [environments]
    if not parts:
        raise OdysseyError("agent.solve needs an environment, such as the office fixture")
    return parts


def _as_one_environment(parts: Sequence[Any]) -> Any:
    if len(parts) == 1:
        with_defaults(parts[0])  # this raises if it is not an environment
        return parts[0]
    joined = Joined(_name_parts(parts))
    joined.share_people_and_clock()
    return joined


def _name_parts(parts: Sequence[object]) -> dict[str, object]:
    """Name each part after its class. A further part of the same class also gets its position, as in `office-2`."""
    named: dict[str, object] = {}
    for position, part in enumerate(parts, start=1):
        name = type(part).__name__.lower()
        if name in named:
            name = f"{name}-{position}"
        named[name] = part
    return named


def _as_tool(function: Callable[..., Any] | Tool) -> Tool:
    """Make a test's function a tool that runs on the test's own thread. A `Tool` stays as it is."""
    if isinstance(function, Tool):
        return function
    tool = own_tool(function)
    tool.wants_main_thread = True
    return tool
