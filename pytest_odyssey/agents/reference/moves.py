"""What a reply asks for, whether through native tool calls or written out as text."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import islice

from pytest_odyssey.agents.wire.format import ModelReply
from pytest_odyssey.agents.wording import read_arguments, unreadable
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.step import Call

_OBJECT = re.compile(r'\{\s*"(\w+)"')
_MAX_OBJECTS = 200
_TAGGED = re.compile(r"<action>(.*?)(?:</action>|\Z)", re.IGNORECASE | re.DOTALL)
_CALL_MARKUP = re.compile(
    r"</?([\w]+:)?(tool_call|function_call|tool_use)s?>|<function[= ]|<(\w+:)?invoke name=|\[TOOL_(CALLS|REQUEST)\]"
    r"|<[|｜](python_tag|tool[_▁]?call)|\bto=functions\.|```tool_(code|call)"
)
_NAMED_CALL = re.compile(
    r""""(name|tool)"\s*:\s*"(functions\.)?(?P<json>\w+)"\s*(,\s*"(arguments|parameters|args|input)"|\})"""
    r"|\A(```\w*\s*)?\[?(functions\.|default_api\.)?(?P<code>\w+)\((?s:.*)\)\]?\s*(```)?\Z"
)

UNPARSED = "The call was written as text, and not made as a tool call."


@dataclass(frozen=True)
class ParsedReply:
    calls: list[Call] = field(default_factory=list)
    action: str | None = None
    """In place of calls, an action in the world's own words."""
    answer: str | None = None
    complaint: str | None = None
    """Why the model should try again. If it may not, the calls are made as they are."""
    end: int | None = field(default=None, compare=False)
    """Where in the text the action ends. The rest is not shown to the model again, lest it take it for fact."""


def from_tool_calls(reply: ModelReply, tools: Collection[str]) -> ParsedReply:
    if not reply.calls:
        if not reply.flaw and _is_an_unparsed_call(reply.text, tools):
            return ParsedReply(complaint=UNPARSED)
        complaint = reply.flaw or (None if reply.text else "The reply was empty.")
        return ParsedReply(complaint=complaint) if complaint else ParsedReply(answer=reply.text)
    calls, complaints = [], []
    for function in (each["function"] for each in reply.calls):
        name, written = str(function.get("name") or "unnamed"), function.get("arguments")
        try:
            calls.append(Call(name, read_arguments(written)))
        except ValueError as error:
            calls.append(Call(name, unreadable(written)))
            complaints.append(f"{name}: {error}")
    return ParsedReply(calls, complaint=" ".join([*complaints, reply.flaw or ""]).strip() if complaints else None)


def _is_an_unparsed_call(text: str, tools: Collection[str]) -> bool:
    """A server without the parser for its model hands on the model's own notation for a call as text."""
    if _CALL_MARKUP.search(text):
        return True
    named = [found["json"] or found["code"] for found in _NAMED_CALL.finditer(text)]
    return any(name in tools for name in named)


def from_text(reply: ModelReply) -> ParsedReply:
    """The first object that is an action. What follows it may be the model's guess at the result."""
    decoder, passed = json.JSONDecoder(strict=False), 0
    for start in islice(_OBJECT.finditer(reply.text), _MAX_OBJECTS):
        if start.start() < passed:
            continue
        try:
            found, passed = decoder.raw_decode(reply.text, start.start())
        except (ValueError, RecursionError) as error:
            if start[1] in ("tool", "answer"):
                return ParsedReply(complaint=reply.flaw or f"The action is not JSON ({error}).")
            continue
        if "tool" in found:
            return replace(_called(found), end=passed)
        if "answer" in found:
            answer = "" if found["answer"] is None else found["answer"]
            return ParsedReply(answer=answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False))
    return ParsedReply(complaint=reply.flaw or "The reply holds no action.")


def from_tags(reply: ModelReply) -> ParsedReply:
    """As in OdysseyArena: what the first <action> holds, even if it is never closed."""
    found = _TAGGED.search(reply.text)
    if found and found[1].strip():
        return ParsedReply(action=found[1].strip(), end=found.end())
    return ParsedReply(complaint=reply.flaw or "The reply holds no <action>.")


def as_text(call: Call) -> str:
    return json.dumps({"tool": call.tool, "arguments": call.arguments}, ensure_ascii=False)


def _called(action: Json) -> ParsedReply:
    name = str(action.pop("tool"))
    try:
        return ParsedReply([Call(name, read_arguments(action.get("arguments", action)))])
    except ValueError as error:
        return ParsedReply([Call(name, unreadable(action["arguments"]))], complaint=str(error))
