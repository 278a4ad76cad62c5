"""This module notices that a server cut a prompt without saying so, as Ollama does."""

from pytest_odyssey.core.models.call import ModelCall

_SMALLEST_CONTEXT = 2000
"""No server cuts a prompt to fewer tokens. A smaller count comes from a mock, or leaves out what was cached."""
_FEWEST_TOKENS_PER_WORD = 0.9
"""Every tokenizer gives at least a token for each word. The rest is a margin for words that we count wrongly."""
_READ_BY_THE_MODEL = ("content", "text", "output", "description", "instructions", "system", "input", "messages")
"""The fields of a request whose text is part of the prompt."""
_MAY_BE_DROPPED = ("reasoning", "thinking", "reasoning.text")
"""Kinds of block that a server is free not to show the model again."""


def silent_cut(call: ModelCall) -> str | None:
    """Return a message for the user if the server counted too few tokens for the prompt, and otherwise None."""
    tokens = call.usage.input_tokens
    if tokens < _SMALLEST_CONTEXT or call.request is None:
        return None
    agent_allowed_it = "context_management" in call.request or call.request.get("truncation") == "auto"
    if agent_allowed_it:
        return None
    words = _count_words(call.request)
    if tokens >= _FEWEST_TOKENS_PER_WORD * words:
        return None
    return (
        f"the server cut the prompt without saying so: it read {tokens:,} tokens of {words:,} words. "
        "Give the model a longer context (for Ollama, set OLLAMA_CONTEXT_LENGTH), or send less"
    )


def _count_words(value: object, field: str = "") -> int:
    """Count the words that the model is sure to be shown, in the value of a request's field."""
    if isinstance(value, str):
        return len(value.split()) if field in _READ_BY_THE_MODEL else 0
    if isinstance(value, list):
        return sum(_count_words(item, field) for item in value)
    if isinstance(value, dict):
        block_kind = value.get("type", value.get("part_kind"))
        if value.get("defer_loading") or block_kind in _MAY_BE_DROPPED:  # a deferred tool is not yet shown
            return 0
        return sum(_count_words(item, name) for name, item in value.items())
    return 0
