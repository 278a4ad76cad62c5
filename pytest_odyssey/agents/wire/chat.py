"""Chat completions, as OpenAI and nearly every other server speak it."""

import openai

from pytest_odyssey.agents.wire.format import CUT_OFF, FILTERED, GARBLED, ModelReply
from pytest_odyssey.agents.wire.settings import ModelSettings
from pytest_odyssey.core.models.faults import Trouble
from pytest_odyssey.core.plain_data import Json

_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")
"""Those of DeepSeek and llama.cpp; vLLM and Ollama; OpenRouter; LiteLLM. Each goes back under its own name."""


class Chat:
    path = "/chat/completions"

    def __init__(self) -> None:
        self._refuses_max_tokens = False
        self._needs_reasoning_content = False

    def connect(self, url: str, key: str) -> openai.OpenAI:
        return openai.OpenAI(base_url=url, api_key=key, max_retries=0)

    def body(self, settings: ModelSettings, request: Json) -> Json:
        # OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
        limit = "max_completion_tokens" if settings.is_openais_own or self._refuses_max_tokens else "max_tokens"
        named = {"temperature": settings.temperature, "reasoning_effort": settings.reasoning_effort}
        messages = [self._message(message) for message in request["messages"]]
        return {"model": settings.model, **named, limit: settings.max_tokens} | request | {"messages": messages}

    def read(self, response: Json) -> ModelReply:
        choice = response["choices"][0]
        message, reason = choice["message"], str(choice.get("finish_reason")).lower()
        content = message.get("content") or ""
        text = content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
        calls = [call for call in message.get("tool_calls") or () if isinstance(call["function"], dict)]
        flaw = None
        if reason in ("length", "model_length"):
            flaw = CUT_OFF
        elif "malformed" in reason or (reason in ("tool_calls", "function_call") and not calls):
            flaw = GARBLED
        self._needs_reasoning_content |= message.get("reasoning_content") is not None
        return ModelReply(
            text=text.rpartition("</think>")[2].strip(),
            calls=calls,
            refusal=message.get("refusal") or (FILTERED if reason == "content_filter" else None),
            flaw=flaw,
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

    def _message(self, message: Json) -> Json:
        """DeepSeek wants the field on every turn with calls, even on one for which the model did not think."""
        if self._needs_reasoning_content and "tool_calls" in message:
            return {"reasoning_content": ""} | message
        return message
