"""This module reads an action written as in BrowserGym, such as `fill('12', 'text')`. It never runs the text."""

import ast
import inspect
import re
from collections.abc import Sequence
from itertools import islice

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import plain, shorten
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.thread_warnings import ignoring_warnings
from pytest_odyssey.core.tool import Tool

MAX_CHARACTERS = 50_000
_MAX_CANDIDATES = 200
"""How many tool names in one text are tried as the start of a call. Each try may scan the rest of the text."""

# A Python string literal, in any of the four kinds of quotes.
_STRING = "|".join(
    [
        r'"""(?:\\.|[^\\])*?"""',
        r"'''(?:\\.|[^\\])*?'''",
        r'"(?:\\.|[^"\\\n])*+"',
        r"'(?:\\.|[^'\\\n])*+'",
    ]
)
_STRING_OR_CHARACTER = rf"""{_STRING}|[^()'"]"""
_TUPLE = rf"\((?:{_STRING_OR_CHARACTER})*+\)"
# A call's brackets with all that is between them, such as ('3', options=('a',)). Brackets in a string do not count.
_ARGUMENTS = re.compile(rf"\((?:{_STRING_OR_CHARACTER}|{_TUPLE})*+\)", re.DOTALL)


def parse_action(text: str, tools: Sequence[Tool]) -> Call:
    """Return the one call in the text, or raise ActionError.

    Prose around the call is skipped, and so are comment lines. The same call written twice counts once.
    """
    if len(text) > MAX_CHARACTERS:
        raise ActionError(f"An action can have at most {MAX_CHARACTERS:,} characters.")
    tools_by_name = {tool.name: tool for tool in tools}
    # A tool's name before a bracket: `click(`, but not `page.click(` or `myclick(`.
    call_start = re.compile(rf"(?<![\w.])(?P<name>{'|'.join(tools_by_name)}) *(?=\()")

    calls: list[Call] = []
    errors: list[ActionError] = []
    end_of_last_call = 0
    for match in islice(call_start.finditer(text), _MAX_CANDIDATES):
        if match.start() < end_of_last_call:  # it is among the arguments of that call
            continue
        if _ends_in_comment(text[end_of_last_call : match.start()]):
            continue
        try:
            call, end_of_last_call = _read_call(tools_by_name[match["name"]], text, match.end())
        except ActionError as error:
            errors.append(error)
            continue
        if call not in calls:
            calls.append(call)

    if len(calls) > 1:
        raise ActionError(f"A step is one action, and this has {len(calls)}. Nothing was done.")
    if calls:
        return calls[0]
    if errors:
        raise errors[0]
    raise ActionError(
        f"There is no action in {shorten(text, 80)!r}. "
        f"Write one call, such as click('12'). There are: {', '.join(tools_by_name)}."
    )


def parameters_of(tool: Tool) -> list[inspect.Parameter]:
    """Return the parameters that an agent gives, which are all but the environment."""
    _environment, *parameters = inspect.signature(tool.function).parameters.values()
    return parameters


def _ends_in_comment(text: str) -> bool:
    _, _, last_line = text.rpartition("\n")
    return last_line.lstrip().startswith("#")


def _read_call(tool: Tool, text: str, start: int) -> tuple[Call, int]:
    """Return the call whose opening bracket is at `start`, and the index at which it ends."""
    names = [parameter.name for parameter in parameters_of(tool)]
    usage = f"Write it as {tool.name}({', '.join(names)}), with plain values and text in quotes."
    arguments = _ARGUMENTS.match(text, start)
    if arguments is None:
        raise ActionError(f"{tool.name}: a bracket or a quote is not closed. {usage}")
    try:
        with ignoring_warnings():  # Python warns of escapes such as \d
            node = ast.parse(f"call{arguments[0]}", mode="eval").body
        assert isinstance(node, ast.Call)
        positional = [plain(ast.literal_eval(argument)) for argument in node.args]
        by_keyword = {str(keyword.arg): plain(ast.literal_eval(keyword.value)) for keyword in node.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ActionError(f"{tool.name}: the arguments cannot be read. {usage}") from None

    by_position = dict(zip(names, positional, strict=False))
    given_twice = by_position.keys() & by_keyword.keys()
    if len(positional) > len(names) or given_twice:
        raise ActionError(f"{tool.name}: there are too many arguments. {usage}")
    return Call(tool.name, by_position | by_keyword), arguments.end()
