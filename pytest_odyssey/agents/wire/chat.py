"""This is the wire format of chat completions, which OpenAI and nearly every other server speak."""

import openai

from pytest_odyssey.agents.wire.format import CUT_OFF, FILTERED, GARBLED, ModelReply
from pytest_odyssey.agents.wire.settings import ModelSettings
from pytest_odyssey.core.models.faults import Trouble
from pytest_odyssey.core.plain_data import Json

# Servers name the model's reasoning differently, and each wants it back under its own name.
_REASONING_FIELDS = (
    "reasoning_content",  # DeepSeek and llama.cpp
    "reasoning",  # vLLM and Ollama
    "reasoning_details",  # OpenRouter
    "thinking_blocks",  # LiteLLM
)


class ChatFormat:
    """This `WireFormat` passes a request on almost as it is, and learns two quirks of a server from its refusals."""

    path = "/chat/completions"

    def __init__(self) -> None:
        self._refuses_max_tokens = False
        self._needs_reasoning_content = False

    def connect(self, url: str, key: str) -> openai.OpenAI:
        return openai.OpenAI(base_url=url, api_key=key, max_retries=0)

    def body(self, settings: ModelSettings, request: Json) -> Json:
        body: Json = {
            "model": settings.model,
            "temperature": settings.temperature,
            "reasoning_effort": settings.reasoning_effort,
        }
        # OpenAI's reasoning models refuse the limit's old name, and Ollama ignores the new one.
        if settings.is_openais_own or self._refuses_max_tokens:
            body["max_completion_tokens"] = settings.max_tokens
        else:
            body["max_tokens"] = settings.max_tokens
        body |= request
        body["messages"] = [self._with_reasoning_content(message) for message in request["messages"]]
        return body

    def read(self, response: Json) -> ModelReply:
        choice = response["choices"][0]
        message = choice["message"]
        finish_reason = str(choice.get("finish_reason")).lower()
        text = _text_of(message)
        calls = [call for call in message.get("tool_calls") or () if isinstance(call["function"], dict)]
        refusal = message.get("refusal") or None
        if not refusal and finish_reason == "content_filter":
            refusal = FILTERED
        if message.get("reasoning_content") is not None:
            self._needs_reasoning_content = True
        return ModelReply(
            text=text,
            calls=calls,
            refusal=refusal,
            flaw=_flaw_of(finish_reason, calls),
            reasoning={name: message[name] for name in _REASONING_FIELDS if message.get(name)},
        )

    def learn_from(self, refusal: Trouble) -> bool:
        if "max_completion_tokens" in refusal.words and not self._refuses_max_tokens:
            self._refuses_max_tokens = True
            return True
        if "reasoning_content" in refusal.words and not self._needs_reasoning_content:
            self._needs_reasoning_content = True
            return True
        return False

    def _with_reasoning_content(self, message: Json) -> Json:
        """Add the field where DeepSeek wants it: on every message with calls, even if the model did not think."""
        if self._needs_reasoning_content and "tool_calls" in message:
            return {"reasoning_content": ""} | message
        return message


def _text_of(message: Json) -> str:
    """Return a message's text, without the thinking that some servers leave in front of it."""
    content = message.get("content") or ""
    text = content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
    _thinking, _, reply = text.rpartition("</think>")
    return reply.strip()


def _flaw_of(finish_reason: str, calls: list[Json]) -> str | None:
    if finish_reason in ("length", "model_length"):
        return CUT_OFF
    lost_its_calls = finish_reason in ("tool_calls", "function_call") and not calls
    if lost_its_calls or "malformed" in finish_reason:
        return GARBLED
    return None
