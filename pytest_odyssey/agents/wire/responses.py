"""This is the wire format of OpenAI's Responses API."""

import openai

from pytest_odyssey.agents.wire.format import CUT_OFF, FILTERED, ModelReply
from pytest_odyssey.agents.wire.settings import ModelSettings
from pytest_odyssey.core.models.faults import Trouble
from pytest_odyssey.core.plain_data import Json


class ResponsesFormat:
    """This `WireFormat` stores nothing on the server, so it sends the model's reasoning back with each request."""

    path = "/responses"

    def __init__(self) -> None:
        self._asks_for_reasoning = True

    def connect(self, url: str, key: str) -> openai.OpenAI:
        return openai.OpenAI(base_url=url, api_key=key, max_retries=0)

    def body(self, settings: ModelSettings, request: Json) -> Json:
        body: Json = {
            "model": settings.model,
            "temperature": settings.temperature,
            "max_output_tokens": settings.max_tokens,
            "store": False,
        }
        if self._asks_for_reasoning:
            body["include"] = ["reasoning.encrypted_content"]
        if settings.reasoning_effort:
            body["reasoning"] = {"effort": settings.reasoning_effort}
        if "tools" in request:
            body["tools"] = [{"type": "function", **tool["function"], "strict": False} for tool in request["tools"]]
        if "response_format" in request:
            body["text"] = {"format": {"type": "json_schema", **request["response_format"]["json_schema"]}}
        body["input"] = []
        for message in request["messages"]:
            body["input"] += _as_items(message)
        return body

    def read(self, response: Json) -> ModelReply:
        output = response["output"]
        calls = [_as_call(item) for item in output if item["type"] == "function_call"]
        messages = [item for item in output if item["type"] == "message"]
        if not calls:  # then the text is the final answer, which must not include the model's running commentary
            messages = [message for message in messages if message.get("phase") != "commentary"]
        parts = []
        for message in messages:
            parts += message["content"]

        refusal = " ".join(part["refusal"] for part in parts if part["type"] == "refusal")
        incomplete_details = response.get("incomplete_details") or {}
        if incomplete_details.get("reason") == "content_filter":
            refusal = FILTERED
        return ModelReply(
            text="\n".join(part["text"] for part in parts if part["type"] == "output_text").strip(),
            calls=calls,
            refusal=refusal or None,
            flaw=CUT_OFF if response.get("status") == "incomplete" else None,
            reasoning={"output": output},
        )

    def learn_from(self, refusal: Trouble) -> bool:
        # A model that does not reason may refuse to be asked for its reasoning.
        if self._asks_for_reasoning and "encrypted content is not supported" in refusal.words:
            self._asks_for_reasoning = False
            return True
        return False


def _as_call(item: Json) -> Json:
    return {"id": item.get("call_id"), "function": {"name": item["name"], "arguments": item.get("arguments")}}


def _as_items(message: Json) -> list[Json]:
    if message["role"] == "tool":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}]
    if message["role"] == "assistant":
        return _assistant_items(message)
    content = message["content"]
    if not isinstance(content, str):
        content = [_text_or_image_part(part) for part in content]
    return [{"role": message["role"], "content": content}]


def _assistant_items(message: Json) -> list[Json]:
    """Return the model's own items in their order, since each reasoning item belongs to the one that follows it."""
    calls = []
    for call in message.get("tool_calls", ()):
        calls.append({"type": "function_call", "call_id": call["id"], **call["function"]})

    if "output" not in message:  # its reasoning was dropped, or we wrote the message ourselves
        if not message["content"]:
            return calls
        text = {"type": "output_text", "text": message["content"], "annotations": []}
        return [{"type": "message", "role": "assistant", "content": [text]}, *calls]

    items = []
    for item in message["output"]:
        is_dropped_text = item["type"] == "message" and not message["content"]
        if item["type"] == "function_call":
            items.append(item | calls.pop(0))  # with the arguments as they were understood
        elif not is_dropped_text:
            items.append(item)
    return items


def _text_or_image_part(part: Json) -> Json:
    if part["type"] == "text":
        return {"type": "input_text", "text": part["text"]}
    return {"type": "input_image", "image_url": part["image_url"]["url"], "detail": "auto"}
