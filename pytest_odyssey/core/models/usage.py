"""This module reads the usage object of any provider or framework as a `Usage`."""

import re

from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.result import MAX_USAGE, Usage

_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")  # between the two words of inputTokens

# Each figure's names, with a dot for nesting. The first that is present and not 0 counts.
_INPUT = ("prompt_tokens", "input_tokens", "prompt_token_count", "prompt_eval_count")
_OUTPUT = ("completion_tokens", "output_tokens", "candidates_token_count", "eval_count")
_TOTAL = ("total_tokens", "total_token_count")
_CACHED = (
    "cached_tokens",
    "prompt_tokens_details.cached_tokens",  # chat completions
    "input_tokens_details.cached_tokens",  # Responses
    "cache_read_input_tokens",  # Anthropic, Bedrock
    "cached_content_token_count",  # Gemini
    "prompt_cache_hit_tokens",  # DeepSeek
    "cached_input_tokens",  # Codex
    "cache_read_tokens",  # Pydantic AI
    "input_token_details.cache_read",  # LangChain
    "input_token_details.priority_cache_read",
    "input_token_details.flex_cache_read",
    "input_token_details.cache_read_tokens",  # Vercel's AI SDK
)
_CACHE_WRITE = (
    "cache_write_tokens",
    "prompt_tokens_details.cache_write_tokens",
    "input_tokens_details.cache_write_tokens",
    "cache_creation_input_tokens",
    "cache_write_input_tokens",
    "input_token_details.cache_creation",
    "input_token_details.cache_write_tokens",
)
_HOUR_CACHE_WRITE = (
    "cache_creation.ephemeral_1h_input_tokens",
    "input_token_details.ephemeral_1h_input_tokens",
    "cache_write_1h_tokens",
)
_REASONING = (
    "reasoning_tokens",
    "completion_tokens_details.reasoning_tokens",
    "output_tokens_details.reasoning_tokens",
    "output_tokens_details.thinking_tokens",
    "thoughts_token_count",
    "reasoning_output_tokens",
    "output_reasoning_tokens",
    "output_token_details.reasoning",
    "output_token_details.reasoning_tokens",
    "details.reasoning_tokens",
)
_SIGNS_OF_USAGE = {*_INPUT, *_OUTPUT, "cost"}
"""An object with one of these names is a usage object."""


def usage_in(response: Json) -> Json | None:
    """Find the usage object of a response, which may itself be one. Return None if the server sent none."""
    # LangChain's own usage object has no cost. So prefer the provider's, which LangChain keeps beside it.
    metadata = response.get("response_metadata")
    if isinstance(metadata, dict) and "prompt_tokens" in (metadata.get("token_usage") or {}):
        return dict(metadata["token_usage"])

    for name in ("usage", "usage_metadata", "usageMetadata"):
        if usage := response.get(name):
            if not isinstance(usage, dict):
                raise ValueError(f"`{name}` is not an object")
            return usage

    if any(_snake_case(name) in _SIGNS_OF_USAGE for name in response):
        return response
    return None


def read_usage(stated: Json) -> Usage:
    """Read a usage object. Raises ValueError if it names no count that we know, or if a count is not a number."""
    figures = _flattened(stated)
    if not figures.keys() & _SIGNS_OF_USAGE:
        names = shorten(", ".join(stated), 200) or "nothing"
        raise ValueError(f"wanted a provider's usage object, or input_tokens, output_tokens and cost; got {names}")
    input_tokens = _count(figures, _INPUT)
    output_tokens = _count(figures, _OUTPUT)
    cached_tokens = _count(figures, _CACHED)
    cache_write_tokens = _cache_writes(figures)

    # Our count of input includes the cache's tokens, and a provider's may not. We tell by its field names, or by an
    # input count that is smaller than the cached count, as from a gateway that only renames the fields.
    cache_tokens = cached_tokens + cache_write_tokens
    if _leaves_the_cache_out(figures) or cache_tokens > input_tokens:
        input_tokens += cache_tokens
    input_tokens += _count(figures, ["tool_use_prompt_token_count"])  # Gemini counts these apart

    # Gemini and xAI bill thinking as output, but count it in the total alone.
    thinking_tokens = _count(figures, _TOTAL) - input_tokens - output_tokens
    if thinking_tokens <= 0:
        thinking_tokens = _count(figures, ["thoughts_token_count"])

    return Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens + thinking_tokens,
        cost=_stated_cost(figures),
        cached_tokens=cached_tokens,
        cache_write_tokens=cache_write_tokens,
        reasoning_tokens=_count(figures, _REASONING) or thinking_tokens,
    )


def _cache_writes(figures: Json) -> int:
    if total := _count(figures, _CACHE_WRITE):
        return total
    # LangChain gives Anthropic's cache writes by their lifetime, and then 0 for their sum.
    five_minute_writes = _count(figures, ["input_token_details.ephemeral_5m_input_tokens"])
    return five_minute_writes + _count(figures, _HOUR_CACHE_WRITE)


def hour_cache_writes(stated: Json) -> int:
    """Count the cache-written tokens that are kept for an hour, which Anthropic charges more for."""
    return _count(_flattened(stated), _HOUR_CACHE_WRITE)


def _leaves_the_cache_out(figures: Json) -> bool:
    """Say whether the count of input leaves out the cache's tokens, as Anthropic's and Bedrock's do.

    A gateway that copies their fields beside `prompt_tokens` includes those tokens, and so does Codex.
    """
    anthropic_names = {"cache_read_input_tokens", "cache_creation_input_tokens", "cache_write_input_tokens"}
    other_names = {"prompt_tokens", "cached_input_tokens", "input_tokens_details.cached_tokens"}
    return bool(figures.keys() & anthropic_names) and not figures.keys() & other_names


def _stated_cost(figures: Json) -> float | None:
    cost = _amount(figures, "cost.total_cost" if "cost.total_cost" in figures else "cost")
    upstream = _amount(figures, "cost_details.upstream_inference_cost")
    # With the user's own key, OpenRouter's `cost` is only its fee. Otherwise that includes the upstream cost.
    if upstream and (figures.get("is_byok") or not cost):
        return (cost or 0.0) + upstream
    return cost


def _count(figures: Json, names: tuple[str, ...] | list[str]) -> int:
    """Return the first of these figures that is present and not 0, or else 0."""
    for name in names:
        if amount := _amount(figures, name):
            return int(amount)
    return 0


def _amount(figures: Json, name: str) -> float | None:
    value = figures.get(name)
    if value is None:
        return None
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not (is_number and 0 <= value < MAX_USAGE):
        raise ValueError(f"{name} must be a number from 0: got {shorten(repr(value), 60)}")
    return float(value)


def _flattened(stated: Json) -> Json:
    """Return the figures by their names in snake case, with those of a nested object as `outer.inner`."""
    figures: Json = {}
    for name, value in stated.items():
        if isinstance(value, dict):
            for part, figure in value.items():
                figures[_snake_case(f"{name}.{part}")] = figure
        elif value is not None:
            figures[_snake_case(name)] = value
    return figures


def _snake_case(name: str) -> str:
    return _WORD_BOUNDARY.sub("_", name).lower()
