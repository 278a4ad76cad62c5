"""This module turns a BrowserGym action, such as `click('12')`, into calls of our tools.

The agent's own action set translates the action to Python code. That code is parsed here, and never run.
"""

import ast
import warnings
from collections.abc import Sequence
from typing import Any

from pytest_odyssey.core.episode import ToolSchema
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.step import Call

_MAX_CHARACTERS = 50_000


def read_calls(action: object, action_set: Any, tools: Sequence[ToolSchema]) -> list[Call]:
    """Return the calls in an action. Raises ActionError unless all of them can be read."""
    if not isinstance(action, str):
        raise ActionError(f"an action is a string, and this is of type {type(action).__name__}")
    if len(action) > _MAX_CHARACTERS:
        raise ActionError(f"an action can have at most {_MAX_CHARACTERS:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of escapes such as \d
            module = ast.parse(action_set.to_python_code(action))
    except Exception as error:  # like BrowserGym, show the agent whatever went wrong
        raise ActionError(shorten(f"{type(error).__name__}: {error}", 500).removesuffix(".")) from None

    statements = _after_last_definition(module.body)
    if not statements:
        raise ActionError("the action is empty")
    parameters_by_tool = {tool.name: list(tool.parameters["properties"]) for tool in tools}
    return [_read_call(statement, parameters_by_tool) for statement in statements]


def _after_last_definition(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Return the agent's own statements. The code first defines the action set's functions, and then calls them."""
    remaining: list[ast.stmt] = []
    for statement in statements:
        if isinstance(statement, ast.FunctionDef):
            remaining.clear()
        else:
            remaining.append(statement)
    return remaining


def _read_call(statement: ast.stmt, parameters_by_tool: dict[str, list[str]]) -> Call:
    match statement:
        case ast.Expr(ast.Call(ast.Name(tool), positional, keywords)):
            pass
        case _:
            raise ActionError(f"{shorten(ast.unparse(statement), 80)!r} is no call such as click('12'), and is not run")
    if tool not in parameters_by_tool:
        available = ", ".join(parameters_by_tool)
        raise ActionError(f"{shorten(tool, 60)} is not available here. The actions are: {available}")

    parameters = parameters_by_tool[tool]
    arguments = dict(zip(parameters, positional, strict=False))
    for keyword in keywords:
        arguments[str(keyword.arg)] = keyword.value
    if len(arguments) < len(positional) + len(keywords):  # one had no parameter left, or was given twice
        raise ActionError(f"there are too many arguments for {tool}({', '.join(parameters)})")
    try:
        return Call(tool, {name: ast.literal_eval(value) for name, value in arguments.items()})
    except (ValueError, TypeError):
        raise ActionError(f"the arguments of {tool} must be plain values, with text in quotes") from None
