"""Reading an action written as in BrowserGym, such as `fill('12', 'text')`. It is parsed, and never run."""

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
_STRING = r'''"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\'|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+\''''
_ARGUMENTS = re.compile(rf"""\((?:{_STRING}|[^()'"]|\((?:{_STRING}|[^()'"])*+\))*+\)""", re.DOTALL)


def parse_action(text: str, tools: Sequence[Tool]) -> Call:
    """Text around the call is skipped, and so are comment lines. The same call written twice counts once."""
    if len(text) > MAX_CHARACTERS:
        raise ActionError(f"An action can have at most {MAX_CHARACTERS:,} characters.")
    by_name = {each.name: each for each in tools}
    calls: list[Call] = []
    complaint, read_to = None, 0
    for start in islice(re.finditer(rf"(?<![\w.])({'|'.join(by_name)}) *(?=\()", text), _MAX_CANDIDATES):
        line = text[max(text.rfind("\n", 0, start.start()) + 1, read_to) : start.start()]
        if start.start() < read_to or line.lstrip().startswith("#"):
            continue
        try:
            call, read_to = _call(by_name[start[1]], text, start.end())
        except ActionError as unread:
            complaint = complaint or unread
            continue
        if call not in calls:
            calls.append(call)
    if len(calls) > 1:
        raise ActionError(f"A step is one action, and this has {len(calls)}. Nothing was done.")
    if not calls:
        found = f"There is no action in {shorten(text, 80)!r}."
        raise complaint or ActionError(f"{found} Write one call, such as click('12'). There are: {', '.join(by_name)}.")
    return calls[0]


def _call(tool: Tool, text: str, start: int) -> tuple[Call, int]:
    """The call whose arguments open at `start`, and where it ends."""
    names = list(inspect.signature(tool.function).parameters)[1:]
    usage = f"Write it as {tool.name}({', '.join(names)}), with plain values and text in quotes."
    if not (written := _ARGUMENTS.match(text, start)):
        raise ActionError(f"{tool.name}: a bracket or a quote is not closed. {usage}")
    try:
        with ignoring_warnings():  # of escapes such as \d
            node = ast.parse(f"call{written[0]}", mode="eval").body
        assert isinstance(node, ast.Call)
        positional = [plain(ast.literal_eval(each)) for each in node.args]
        named = {str(each.arg): plain(ast.literal_eval(each.value)) for each in node.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ActionError(f"{tool.name}: the arguments cannot be read. {usage}") from None
    if len(positional) > len(names) or named.keys() & names[: len(positional)]:
        raise ActionError(f"{tool.name}: there are too many arguments. {usage}")
    return Call(tool.name, dict(zip(names, positional, strict=False)) | named), written.end()
