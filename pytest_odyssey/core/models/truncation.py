"""Noticing that a server cut a prompt without saying so, as Ollama does."""

from pytest_odyssey.core.models.call import ModelCall

_SMALLEST_CONTEXT = 2000
"""No server cuts a prompt to fewer tokens. A smaller count is a stand-in's, or leaves out what was cached."""
_READ_BY_THE_MODEL = ("content", "text", "output", "description", "instructions", "system", "input", "messages")
_MAY_BE_DROPPED = ("reasoning", "thinking", "reasoning.text")
"""Kinds of block that a server is free not to show the model again."""


def silent_cut(call: ModelCall) -> str | None:
    """Says so if the server counted fewer tokens than the prompt has words, which no tokenizer does."""
    counted = call.usage.input_tokens
    if counted < _SMALLEST_CONTEXT or call.request is None:
        return None
    if "context_management" in call.request or call.request.get("truncation") == "auto":
        return None  # the agent asked for it
    words = _words_in(call.request)
    if counted >= 0.9 * words:
        return None
    return (
        f"the server cut the prompt without saying so: it read {counted:,} tokens of {words:,} words. "
        "Give the model a longer context (for Ollama, set OLLAMA_CONTEXT_LENGTH), or send less"
    )


def _words_in(value: object, field: str = "") -> int:
    if isinstance(value, str):
        return len(value.split()) if field in _READ_BY_THE_MODEL else 0
    if isinstance(value, list):
        return sum(_words_in(item, field) for item in value)
    if isinstance(value, dict):
        if value.get("defer_loading") or value.get("type", value.get("part_kind")) in _MAY_BE_DROPPED:
            return 0
        return sum(_words_in(item, name) for name, item in value.items())
    return 0
