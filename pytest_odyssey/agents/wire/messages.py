"""This is the wire format of Anthropic's Messages API, with prompt caching."""

import json

import anthropic

from pytest_odyssey.agents.wire.format import CUT_OFF, GARBLED, ModelReply
from pytest_odyssey.agents.wire.settings import ModelSettings
from pytest_odyssey.core.models.faults import Trouble
from pytest_odyssey.core.plain_data import Json

_DEFAULT_MAX_TOKENS = 16_384
"""The API has no default of its own. Thinking counts towards the limit."""
_CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
_FLAWS_BY_STOP_REASON = {
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": CUT_OFF,
    "pause_turn": "The reply was not finished.",
    "schema_enforcement_failed": GARBLED,
}


class MessagesFormat:
    """This `WireFormat` writes each message as a list of blocks, and marks where the server is to cache the prompt."""

    path = "/v1/messages"

    def connect(self, url: str, key: str) -> anthropic.Anthropic:
        return anthropic.Anthropic(base_url=url, api_key=key, max_retries=0)

    def body(self, settings: ModelSettings, request: Json) -> Json:
        # `response_format` is left out, since the API refuses many schemas. So the prompt must state the schema.
        body: Json = {
            "model": settings.model,
            "temperature": settings.temperature,
            "max_tokens": settings.max_tokens or _DEFAULT_MAX_TOKENS,
        }
        if settings.reasoning_effort:
            body["thinking"] = {"type": "adaptive"}
            body["output_config"] = {"effort": settings.reasoning_effort}
        if "tools" in request:
            body["tools"] = [_as_tool(tool["function"]) for tool in request["tools"]]

        messages: list[Json] = []
        for message in request["messages"]:
            if message["role"] == "system":
                body["system"] = [{"type": "text", "text": message["content"], **_CACHE_MARK}]
                continue
            role = "assistant" if message["role"] == "assistant" else "user"
            if messages and messages[-1]["role"] == role:  # the results of one reply's calls go in one message
                messages[-1]["content"] += _as_blocks(message)
            else:
                messages.append({"role": role, "content": _as_blocks(message)})

        # A lone question is not asked again, and writing to the cache costs extra.
        if "tools" in request or len(messages) > 1:
            _mark_for_caching(messages)
        body["messages"] = messages
        return body

    def read(self, response: Json) -> ModelReply:
        blocks = response["content"]
        stop_reason = response.get("stop_reason")
        calls = [_as_call(block) for block in blocks if block["type"] == "tool_use"]
        text = "\n".join(block["text"] for block in blocks if block["type"] == "text").strip()

        flaw = _FLAWS_BY_STOP_REASON.get(str(stop_reason))
        if stop_reason == "tool_use" and not calls:
            flaw = GARBLED
        if flaw and calls and blocks[-1]["type"] == "tool_use":
            # A call that was cut off still has a well-formed input. Break its JSON, so that the call is not made.
            calls[-1]["function"]["arguments"] = json.dumps(blocks[-1]["input"]).removesuffix("}")

        refusal = None
        if stop_reason == "refusal":
            refusal = text or "it gave no reason"
        return ModelReply(text, calls, refusal, flaw, reasoning={"blocks": blocks})

    def learn_from(self, refusal: Trouble) -> bool:
        return False


def _as_tool(function: Json) -> Json:
    return {"name": function["name"], "description": function["description"], "input_schema": function["parameters"]}


def _as_call(block: Json) -> Json:
    return {"id": block.get("id"), "function": {"name": block["name"], "arguments": block["input"]}}


def _as_blocks(message: Json) -> list[Json]:
    content = message["content"]
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": content}]
    if message["role"] == "assistant":
        return _assistant_blocks(message)
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [_text_or_image_block(part) for part in content]


def _assistant_blocks(message: Json) -> list[Json]:
    """Return the model's own blocks in their order, since its thinking is signed and must come back as it was."""
    tool_uses = []
    for call in message.get("tool_calls", ()):
        function = call["function"]
        arguments = json.loads(function["arguments"])
        tool_uses.append({"type": "tool_use", "id": call["id"], "name": function["name"], "input": arguments})

    if "blocks" not in message:  # its reasoning was dropped, or we wrote the message ourselves
        if message["content"]:
            return [{"type": "text", "text": message["content"]}, *tool_uses]
        return tool_uses

    blocks = []
    for block in message["blocks"]:
        if block["type"] == "tool_use":
            blocks.append(tool_uses.pop(0))  # with the arguments as they were understood
        elif block["type"] == "text":
            if message["content"] and block["text"].strip():  # the server refuses blank text
                blocks.append(block)
        else:
            blocks.append(block)
    return blocks


def _text_or_image_block(part: Json) -> Json:
    if part["type"] == "text":
        return part
    _header, _, data = part["image_url"]["url"].partition(",")
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


def _mark_for_caching(messages: list[Json]) -> None:
    """Set three cache marks. With the system prompt's, those are the four that a request may have."""
    # The first message holds the task, and stays when later ones are dropped to fit the context.
    _mark_message(messages[0])
    # The last three messages are the end of the previous request, the model's reply, and the end of this request.
    # Mark both ends. After a reply of many calls, the server would not look back far enough to find the earlier one.
    for message in messages[-3::2]:
        _mark_message(message)


def _mark_message(message: Json) -> None:
    """Mark the message's last block that will be sent again. An image is sent only once, and so is its caption."""
    blocks = message["content"]
    block_types = [block["type"] for block in blocks]
    last = len(blocks) - 1
    if "image" in block_types:
        caption = block_types.index("image") - 1
        last = max(caption - 1, 0)  # in the first message, the text before the image is the task and does stay
    blocks[last] = blocks[last] | _CACHE_MARK
