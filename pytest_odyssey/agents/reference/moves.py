"""This module reads what a model's reply asks for, whether by native tool calls or written out as text."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

from pytest_odyssey.agents.wire.format import ModelReply
from pytest_odyssey.agents.wording import read_arguments, unreadable_arguments
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.step import Call

# The start of a JSON object, up to its first key: {"tool"
_OBJECT_START = re.compile(r'\{\s*"(?P<first_key>\w+)"')
_MAX_OBJECTS = 200
# An action in tags, of which the closing one may be missing: <action>toggle 3</action>
_TAGGED_ACTION = re.compile(r"<action>(?P<action>.*?)(?:</action>|\Z)", re.IGNORECASE | re.DOTALL)

# The markup in which models write calls, and which a server with the right parser never hands on.
_CALL_MARKUP = re.compile(
    r"""
      </?(\w+:)?(tool_call|function_call|tool_use)s?>   # <tool_call>
    | <function[= ]                                     # <function=dial>
    | <(\w+:)?invoke\ name=                             # <invoke name="dial">
    | \[TOOL_(CALLS|REQUEST)\]                          # [TOOL_CALLS]
    | <[|｜](python_tag|tool[_▁]?call)                  # <|python_tag|>
    | \bto=functions\.                                  # to=functions.dial
    | ```tool_(code|call)                               # a fenced block of tool_code
    """,
    re.VERBOSE,
)
# A call without such markup. This counts only if it names one of the episode's tools.
_BARE_CALL = re.compile(
    r"""
    # JSON anywhere in the text: {"name": "dial", "arguments": ...
      "(name|tool)" \s*:\s* "(functions\.)?(?P<json_name>\w+)" \s* (,\s*"(arguments|parameters|args|input)" | \})
    # Code that is the whole text, perhaps in a fence or in a list: [dial(code="4711")]
    | \A (```\w*\s*)? \[? (functions\.|default_api\.)? (?P<code_name>\w+) \((?s:.*)\) \]? \s* (```)? \Z
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Move:
    """A move is what one reply asks for: tool calls, an action in words, or an end with an answer."""

    calls: list[Call] = field(default_factory=list)
    action: str | None = None
    """An action as text that the environment itself parses, such as a bulb's number."""
    answer: str | None = None
    complaint: str | None = None
    """Why the model should try again. If no retry is left, the calls are made as they are."""
    is_unparsed_call: bool = False
    """Whether the reply's text is a tool call that the server did not parse."""
    end: int | None = field(default=None, compare=False)
    """Where the move ends in the reply's text. The rest may be an invented result, so it is not shown again."""


def from_tool_calls(reply: ModelReply, tool_names: Collection[str]) -> Move:
    """Read a reply's native tool calls. A reply that has none is the answer."""
    if not reply.calls:
        return _without_calls(reply, tool_names)
    calls = []
    complaints = []
    for tool_call in reply.calls:
        name = str(tool_call["function"].get("name") or "unnamed")
        written = tool_call["function"].get("arguments")
        try:
            calls.append(Call(name, read_arguments(written)))
        except ValueError as error:
            calls.append(Call(name, unreadable_arguments(written)))
            complaints.append(f"{name}: {error}")
    if not complaints:
        return Move(calls)
    if reply.flaw:
        complaints.append(reply.flaw)
    return Move(calls, complaint=" ".join(complaints).strip())


def _without_calls(reply: ModelReply, tool_names: Collection[str]) -> Move:
    if reply.flaw:
        return Move(complaint=reply.flaw)
    if not reply.text:
        return Move(complaint="The reply was empty.")
    if _is_unparsed_call(reply.text, tool_names):
        return Move(complaint="The call was written as text, and not made as a tool call.", is_unparsed_call=True)
    return Move(answer=reply.text)


def _is_unparsed_call(text: str, tool_names: Collection[str]) -> bool:
    """Recognise the model's own notation for a call, which a server without the parser for it hands on as text."""
    if _CALL_MARKUP.search(text):
        return True
    names = [match["json_name"] or match["code_name"] for match in _BARE_CALL.finditer(text)]
    return any(name in tool_names for name in names)


def from_text(reply: ModelReply) -> Move:
    """Read the first JSON object that has a "tool" or an "answer". What follows may be a guess at the result."""
    decoder = json.JSONDecoder(strict=False)
    end = 0
    for match in islice(_OBJECT_START.finditer(reply.text), _MAX_OBJECTS):
        if match.start() < end:  # it is nested in the last object that was read
            continue
        try:
            fields, end = decoder.raw_decode(reply.text, match.start())
        except (ValueError, RecursionError) as error:
            if match["first_key"] in ("tool", "answer"):
                return Move(complaint=reply.flaw or f"The action is not JSON ({error}).")
            continue
        if "tool" in fields:
            return _call_move(fields, end)
        if "answer" in fields:
            return Move(answer=_answer_text(fields["answer"]))
    return Move(complaint=reply.flaw or "The reply holds no action.")


def _call_move(fields: Json, end: int) -> Move:
    name = str(fields.pop("tool"))
    written = fields.get("arguments", fields)  # some models write the arguments beside the tool's name
    try:
        return Move([Call(name, read_arguments(written))], end=end)
    except ValueError as error:
        return Move([Call(name, unreadable_arguments(written))], complaint=str(error), end=end)


def _answer_text(answer: object) -> str:
    if answer is None:
        return ""
    return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)


def from_tags(reply: ModelReply) -> Move:
    """Read what the first `<action>` holds, even if it is never closed, as OdysseyArena does."""
    match = _TAGGED_ACTION.search(reply.text)
    if match and match["action"].strip():
        return Move(action=match["action"].strip(), end=match.end())
    return Move(complaint=reply.flaw or "The reply holds no <action>.")


def as_text(call: Call) -> str:
    """Write a call as `from_text` reads it."""
    return json.dumps({"tool": call.tool, "arguments": call.arguments}, ensure_ascii=False)
