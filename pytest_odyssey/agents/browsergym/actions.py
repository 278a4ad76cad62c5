"""From an agent's action string to calls of our tools. Its own action set reads the string; no code is run."""

import ast
import warnings
from collections.abc import Sequence
from typing import Any

from pytest_odyssey.core.episode import ToolSchema
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.step import Call

MAX_CHARACTERS = 50_000


def read_calls(action: object, action_set: Any, tools: Sequence[ToolSchema]) -> list[Call]:
    """Raises ActionError unless all of them can be read."""
    if not isinstance(action, str):
        raise ActionError(f"an action is a string, and this is of type {type(action).__name__}")
    if len(action) > MAX_CHARACTERS:
        raise ActionError(f"an action can have at most {MAX_CHARACTERS:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes such as \d
            statements = ast.parse(action_set.to_python_code(action)).body
    except Exception as error:  # BrowserGym too hands any of them back to the agent
        raise ActionError(shorten(f"{type(error).__name__}: {error}", 500).removesuffix(".")) from None
    # The code defines the set's functions, and then calls them.
    start = max((at + 1 for at, each in enumerate(statements) if isinstance(each, ast.FunctionDef)), default=0)
    if not statements[start:]:
        raise ActionError("the action is empty")
    parameters = {tool.name: list(tool.parameters["properties"]) for tool in tools}
    return [_call(statement, parameters) for statement in statements[start:]]


def _call(statement: ast.stmt, parameters: dict[str, list[str]]) -> Call:
    match statement:
        case ast.Expr(ast.Call(ast.Name(name), positional, named)) if name in parameters:
            names = parameters[name]
        case ast.Expr(ast.Call(ast.Name(name))):
            raise ActionError(f"{shorten(name, 60)} is not available here. The actions are: {', '.join(parameters)}")
        case _:
            raise ActionError(f"{shorten(ast.unparse(statement), 80)!r} is no call such as click('12'), and is not run")
    given = [*zip(names, positional, strict=False), *((str(each.arg), each.value) for each in named)]
    if len(dict(given)) < len(positional) + len(named):
        raise ActionError(f"there are too many arguments for {name}({', '.join(names)})")
    try:
        return Call(name, {key: ast.literal_eval(value) for key, value in given})
    except (ValueError, TypeError):
        raise ActionError(f"the arguments of {name} must be plain values, with text in quotes") from None
