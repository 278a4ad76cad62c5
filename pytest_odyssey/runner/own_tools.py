"""This module makes the tools that belong to no environment: a user's own functions, and `ask_user`."""

import functools
import inspect
import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from pytest_odyssey.core.errors import ActionError, OdysseyError, ToolClash
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.runner.deadline import within

ASK_USER = "ask_user"
CALL_SECONDS = 120.0
"""The deadline for one call of any tool."""

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
"""What every provider accepts as the name of a function."""


def own_tool(function: Callable[..., Any] | Tool) -> Tool:
    """Make a tool of a typed function that takes no environment. Raises OdysseyError if it cannot be one."""
    if isinstance(function, Tool):
        return function
    _check_signature(function)

    @functools.wraps(function)
    def call(environment: object, /, **arguments: Any) -> Observation:
        return _as_observation(function(**arguments))

    # `Tool` reads the signature, and skips the first parameter as the one that takes the environment.
    environment_parameter = inspect.Parameter("_environment", inspect.Parameter.POSITIONAL_ONLY)
    own_parameters = inspect.signature(function).parameters.values()
    call.__signature__ = inspect.Signature([environment_parameter, *own_parameters])  # type: ignore[attr-defined]

    tool = Tool(call)
    try:
        _ = tool.parameters  # build the schema now, so that a mistake shows where the tool is given
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise OdysseyError(f"the tool {tool.name} has an argument that JSON Schema cannot describe: {cause}") from None
    return tool


def ask_user_tool(user: Callable[[Any, str], object]) -> Tool:
    """Make the tool `ask_user`. `user` is called with the environment and the question, and returns the answer."""

    def ask_user(environment: object, question: str) -> Observation:
        """Ask the user one question, and get the answer. Ask only what you cannot find out for yourself."""
        if not question.strip():
            raise ActionError("The question is empty.")
        return _as_observation(user(environment, question), text_for_none="The user gives no answer.")

    tool = Tool(ask_user)
    tool.wants_main_thread = True
    return tool


def check_names(tools: Iterable[Tool]) -> None:
    """Raise OdysseyError if two tools have one name, since the agent could reach only one of them."""
    names = set()
    for tool in tools:
        if tool.name in names:
            raise ToolClash(f"two tools are called {tool.name}: rename one, or leave one out")
        names.add(tool.name)


def _check_signature(function: Callable[..., Any]) -> None:
    name = getattr(function, "__name__", "")
    if not inspect.isroutine(function) or not _NAME.fullmatch(name):
        wanted = "a function made with `def`, whose name is at most 64 ASCII letters, digits and underscores"
        raise OdysseyError(f"{name or repr(function)} cannot be a tool: wanted {wanted}")
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise OdysseyError(f"the tool {name} takes `{parameter}`, but an agent gives each argument by its name")
        if parameter.annotation is parameter.empty:
            example = f"{parameter.name}: str"
            raise OdysseyError(f"the tool {name} has no type annotation for {parameter.name}: write `{example}`")


def _as_observation(returned: Any, text_for_none: str = "Done.") -> Observation:
    """Turn whatever a user's function returned into an observation. A coroutine is run first."""
    if inspect.iscoroutine(returned):
        import asyncio

        # It runs on another thread, since an async test has a loop running on this one.
        returned = within(CALL_SECONDS, functools.partial(asyncio.run, returned))
    if isinstance(returned, Observation):
        return returned
    if returned is None:
        return Observation(text_for_none)
    if isinstance(returned, dict | list):
        returned = json.dumps(returned, default=str, ensure_ascii=False)
    return Observation(str(returned))
