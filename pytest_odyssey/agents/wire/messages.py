"""Anthropic's Messages API, with prompt caching."""

import json

import anthropic

from pytest_odyssey.agents.wire.format import CUT_OFF, GARBLED, ModelReply
from pytest_odyssey.agents.wire.settings import ModelSettings
from pytest_odyssey.core.models.faults import Trouble
from pytest_odyssey.core.plain_data import Json

_MAX_TOKENS = 16_384
"""The API has no default. Thinking counts towards it."""
_CACHED = {"cache_control": {"type": "ephemeral"}}
_FLAWS = {
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": CUT_OFF,
    "pause_turn": "The reply was not finished.",
    "schema_enforcement_failed": GARBLED,
}


class Messages:
    path = "/v1/messages"

    def connect(self, url: str, key: str) -> anthropic.Anthropic:
        return anthropic.Anthropic(base_url=url, api_key=key, max_retries=0)

    def body(self, settings: ModelSettings, request: Json) -> Json:
        """`response_format` is left out, since the API takes too few schemas. The prompt has to give it too."""
        body: Json = {
            "model": settings.model,
            "temperature": settings.temperature,
            "max_tokens": settings.max_tokens or _MAX_TOKENS,
        }
        if settings.reasoning_effort:
            body |= {"thinking": {"type": "adaptive"}, "output_config": {"effort": settings.reasoning_effort}}
        if "tools" in request:
            body["tools"] = [_tool(tool["function"]) for tool in request["tools"]]
        messages: list[Json] = []
        for message in request["messages"]:
            role = "assistant" if message["role"] == "assistant" else "user"
            if message["role"] == "system":
                body["system"] = [{"type": "text", "text": message["content"], **_CACHED}]
            elif messages and messages[-1]["role"] == role:  # the results of one reply's calls go in one message
                messages[-1]["content"] += _blocks(message)
            else:
                messages.append({"role": role, "content": _blocks(message)})
        if "tools" in request or len(messages) > 1:  # a lone question is not asked again, and a write costs extra
            _mark_for_caching(messages)
        return body | {"messages": messages}

    def read(self, response: Json) -> ModelReply:
        blocks, reason = response["content"], response.get("stop_reason")
        calls = [_as_call(block) for block in blocks if block["type"] == "tool_use"]
        text = "\n".join(block["text"] for block in blocks if block["type"] == "text").strip()
        flaw = GARBLED if reason == "tool_use" and not calls else _FLAWS.get(str(reason))
        if flaw and calls and blocks[-1]["type"] == "tool_use":
            # A call that was cut off still has an object for its input, which lacks the end.
            calls[-1]["function"]["arguments"] = json.dumps(blocks[-1]["input"])[:-1]
        refusal = (text or "it gave no reason") if reason == "refusal" else None
        return ModelReply(text, calls, refusal, flaw, reasoning={"blocks": blocks})

    def learn_from(self, refusal: Trouble) -> bool:
        return False


def _tool(function: Json) -> Json:
    return {"name": function["name"], "description": function["description"], "input_schema": function["parameters"]}


def _as_call(block: Json) -> Json:
    return {"id": block.get("id"), "function": {"name": block["name"], "arguments": block["input"]}}


def _blocks(message: Json) -> list[Json]:
    content = message["content"]
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": content}]
    if message["role"] == "assistant":
        return _said(message)
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(map(_part, content))


def _said(message: Json) -> list[Json]:
    """The model's own blocks in their order: its thinking is signed, and must come back as it was."""
    calls = []
    for call in message.get("tool_calls", ()):
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        calls.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
    if "blocks" not in message:
        return [{"type": "text", "text": message["content"]}, *calls] if message["content"] else calls
    blocks = []
    for block in message["blocks"]:
        if block["type"] == "tool_use":
            blocks.append(calls.pop(0))
        elif block["type"] != "text" or (message["content"] and block["text"].strip()):  # blank text is refused
            blocks.append(block)
    return blocks


def _part(part: Json) -> Json:
    if part["type"] == "text":
        return part
    data = part["image_url"]["url"].partition(",")[2]
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


def _mark_for_caching(messages: list[Json]) -> None:
    """With the system prompt's, these are the four marks that a request may have.

    The task outlasts any trimming. The results before the last reply are where the last request ended, which the server
    would not find by itself behind a reply of many calls. An image is not marked, since it is sent only once.
    """
    for message in (messages[0], *messages[-3::2]):
        blocks = message["content"]
        kinds = [block["type"] for block in blocks]
        last = len(blocks) - 1
        if "image" in kinds:  # it follows a line of text that goes with it, or else the task
            last = max(kinds.index("image") - 2, 0)
        blocks[last] = blocks[last] | _CACHED
