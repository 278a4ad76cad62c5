"""This module notices that a server cut a prompt without saying so, as Ollama does.

Ollama drops the oldest messages until the rest fit, and cuts into the last one if that is not enough. It then reports
the tokens that were left. So we work out the fewest tokens that the prompt can have, and compare. There are two ways:

- A prompt has at least as many tokens as words. This finds only a deep cut, since most have far more.
- A prompt that continues an earlier one has the tokens that the server counted for that, and those of the new words.

A false alarm would excuse an agent's real failure, so every doubt lowers the bound.
"""

import json
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.transcript import MESSAGE_FIELDS
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Usage

_SMALLEST_CONTEXT = 2000
"""No context holds fewer tokens. Counts that stay below this come from a mock, or leave out what was cached."""
_FEWEST_TOKENS_PER_WORD = 0.9
"""Every tokenizer gives at least a token for each word. The rest is a margin for words that we count wrongly."""
_TEMPLATE_TOKENS = 50
"""A chat template may write the last turn differently from the others, by up to this many tokens."""
_CACHE_BLOCK_TOKENS = 256
"""A cache holds whole blocks, so up to this many tokens at the end of a known prompt are read again."""
_FEWEST_CHARACTERS_PER_TOOL_TOKEN = 3
_CONVERSATIONS_FOLLOWED = 16
"""An agent may hold several conversations at once, as with subagents."""

_READ_BY_THE_MODEL = ("content", "text", "output", "description", "instructions", "system", "input", "messages")
"""The fields of a request whose text is part of the prompt."""
_MAY_BE_DROPPED = ("reasoning", "thinking", "reasoning.text")
"""Kinds of block that a server is free not to show the model again."""
_SIGNS_OF_REASONING = (
    *_MAY_BE_DROPPED,
    "reasoning_content",
    "reasoning_details",
    "thinking_blocks",
    "redacted_thinking",
    "thought",
    "thought_signature",
    "thoughtSignature",
)
_END_OF_THINKING = "</think>"
_SIGNS_OF_SERVER_TOOLS = (
    "web_search_options",
    "search_parameters",
    "plugins",
    "mcp_servers",
    "url_citation",
    "citations",
    "search_results",
    "executed_tools",
    "server_tool_use",
    "grounding_metadata",
    "tool_use_prompt_token_count",
)
_THE_MODELS_ROLES = ("assistant", "model", "response")


def silent_cut(call: ModelCall) -> str | None:
    """Check a call that is no part of a conversation."""
    return CutDetector().check(call)


@dataclass(frozen=True)
class _Prompt:
    """This is what we need to know of a request to compare it with a later one."""

    settings: str
    """All but the messages. If any of it changes, such as the tools or the model, counts cannot be compared."""
    text: str
    """Every value in the messages, in order. If the agent only added to them, the earlier text starts this one."""
    given_words: int
    """The words in the messages that the model did not write. A template may leave out the others."""
    ends_with_user: bool
    has_reasoning: bool
    most_tool_tokens: int
    """The most tokens that the definitions of the tools can take."""

    @classmethod
    def of(cls, call: ModelCall, request: Json) -> "_Prompt":
        settings = {name: value for name, value in request.items() if name not in MESSAGE_FIELDS}
        messages = []
        for field in MESSAGE_FIELDS:
            value = request.get(field) or []
            messages += value if isinstance(value, list) else [value]
        given = [message for message in messages if _role(message) not in _THE_MODELS_ROLES]
        text = "\n".join(_values_in(messages))
        return cls(
            # A gateway such as OpenRouter may send each call to another provider, with another template.
            settings=json.dumps([settings, call.model, call.server, call.response.get("provider")]),
            text=text,
            given_words=_count_words(given, "messages"),
            ends_with_user=bool(messages) and _role(messages[-1]) == "user",
            has_reasoning=_END_OF_THINKING in text or _mentions(messages, _SIGNS_OF_REASONING),
            most_tool_tokens=len(json.dumps(request.get("tools") or [])) // _FEWEST_CHARACTERS_PER_TOOL_TOKEN,
        )

    def continues(self, earlier: "_Prompt") -> bool:
        return self.settings == earlier.settings and self.text.startswith(earlier.text)


@dataclass(frozen=True)
class _Conversation:
    """This is a conversation as of its latest call."""

    prompt: _Prompt
    lasting_tokens: float
    """The tokens that every later prompt must have too. Reasoning is not among them, as a server may drop it."""
    highest_count: int
    """The most tokens that the server has counted in any of its prompts."""
    usage: Usage | None
    """That of the latest call, or None if the server may not have counted the whole prompt."""


class CutDetector:
    """A detector is shown one episode's model calls in order."""

    def __init__(self) -> None:
        self._conversations: deque[_Conversation] = deque(maxlen=_CONVERSATIONS_FOLLOWED)

    def check(self, call: ModelCall) -> str | None:
        """Return a message for the user if the server counted too few tokens for the prompt, and otherwise None."""
        request = call.request
        if request is None or _agent_allows_a_cut(request):
            return None
        tokens = call.usage.input_tokens
        prompt = _Prompt.of(call, request)
        earlier = self._take_conversation_of(prompt)
        fewest_tokens = _fewest_tokens(prompt, earlier)
        highest_count = max(tokens, earlier.highest_count) if earlier else tokens

        if not tokens or _may_leave_the_cache_out(tokens, prompt, earlier):
            self._conversations.append(_Conversation(prompt, fewest_tokens, highest_count, None))
            return None
        if not _server_may_add_text(request, call.response):
            lasting_tokens = max(fewest_tokens, _lasting_tokens(tokens, prompt, earlier))
            self._conversations.append(_Conversation(prompt, lasting_tokens, highest_count, call.usage))

        words = _count_words(request)
        if tokens >= _SMALLEST_CONTEXT and tokens < _FEWEST_TOKENS_PER_WORD * words:
            return _message(f"it read {tokens:,} tokens of {words:,} words")
        if earlier and highest_count >= _SMALLEST_CONTEXT and tokens < fewest_tokens - _TEMPLATE_TOKENS:
            return _message(f"it read {tokens:,} tokens, where the conversation had at least {fewest_tokens:,.0f}")
        return None

    def _take_conversation_of(self, prompt: _Prompt) -> _Conversation | None:
        """Remove and return the conversation that the prompt continues. There is none if the agent trimmed it."""
        for conversation in reversed(self._conversations):
            if prompt.continues(conversation.prompt):
                self._conversations.remove(conversation)
                return conversation
        return None


def _message(evidence: str) -> str:
    return (
        f"the server cut the prompt without saying so: {evidence}. "
        "Give the model a longer context (for Ollama, set OLLAMA_CONTEXT_LENGTH), or send less"
    )


def _fewest_tokens(prompt: _Prompt, earlier: _Conversation | None) -> float:
    """Return the fewest tokens that the prompt can have, whatever the server says of it."""
    if earlier is None:
        return _FEWEST_TOKENS_PER_WORD * prompt.given_words
    fewest = earlier.lasting_tokens + _FEWEST_TOKENS_PER_WORD * (prompt.given_words - earlier.prompt.given_words)
    if earlier.prompt.ends_with_user and not prompt.ends_with_user:
        fewest -= prompt.most_tool_tokens  # Ollama's template for Llama 3.1 shows the tools only if the user spoke last
    return fewest


def _lasting_tokens(tokens: int, prompt: _Prompt, earlier: _Conversation | None) -> float:
    """Return how many of the tokens that the server counted are sure not to be reasoning."""
    if not prompt.has_reasoning:
        return tokens
    if earlier is None or earlier.usage is None:
        return 0
    growth = tokens - earlier.usage.input_tokens
    return earlier.lasting_tokens + growth - earlier.usage.output_tokens


def _may_leave_the_cache_out(tokens: int, prompt: _Prompt, earlier: _Conversation | None) -> bool:
    """Say whether the count could be that of the new messages alone. Some versions of Ollama count in that way."""
    if earlier is None:
        return False
    fewest = _FEWEST_TOKENS_PER_WORD * (prompt.given_words - earlier.prompt.given_words)
    new_text = prompt.text[len(earlier.prompt.text) :]
    most = len(new_text.encode(errors="replace")) + _CACHE_BLOCK_TOKENS  # a token is at least a byte
    return fewest <= tokens <= most


def _agent_allows_a_cut(request: Json) -> bool:
    return "context_management" in request or request.get("truncation") == "auto"


def _server_may_add_text(request: Json, response: Json) -> bool:
    """Say whether the count may include what the server's own tools found, which the next prompt will not have."""
    tools = request.get("tools")
    for tool in tools if isinstance(tools, list) else ():
        if isinstance(tool, dict) and tool.get("type") not in (None, "function", "custom"):
            return True
    return _mentions([request, response], _SIGNS_OF_SERVER_TOOLS)


def _role(message: object) -> object:
    """Return a message's role. Plain text is the user's."""
    return message.get("role") if isinstance(message, dict) else "user"


def _values_in(value: object) -> Iterator[str]:
    """Yield every text and number in the value, except in the marks for a cache, which agents move at each call."""
    if isinstance(value, list):
        for item in value:
            yield from _values_in(item)
    elif isinstance(value, dict):
        for name, item in value.items():
            if name != "cache_control":
                yield from _values_in(item)
    else:
        yield str(value)


def _mentions(value: object, names: Collection[str]) -> bool:
    """Say whether the value holds a block of one of these kinds, or a field of such a name that is not empty."""
    if isinstance(value, list):
        return any(_mentions(item, names) for item in value)
    if isinstance(value, dict):
        if _kind_of(value) in names:
            return True
        return any((name in names and item) or _mentions(item, names) for name, item in value.items())
    return False


def _kind_of(block: Json) -> object:
    return block.get("type", block.get("part_kind"))


def _count_words(value: object, field: str = "") -> int:
    """Count the words that the model is sure to be shown, in the value of a request's field."""
    if isinstance(value, str):
        _thinking, _, text = value.rpartition(_END_OF_THINKING)
        return len(text.split()) if field in _READ_BY_THE_MODEL else 0
    if isinstance(value, list):
        return sum(_count_words(item, field) for item in value)
    if isinstance(value, dict):
        if value.get("defer_loading") or _kind_of(value) in _MAY_BE_DROPPED:  # a deferred tool is not yet shown
            return 0
        return sum(_count_words(item, name) for name, item in value.items())
    return 0
