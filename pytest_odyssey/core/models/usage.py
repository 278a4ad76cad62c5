"""Reading any provider's or framework's usage object as one `Usage`."""

import re

from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.result import Usage

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")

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


def usage_in(response: Json) -> Json | None:
    """The usage object of a response, which may itself be one. None if the server sent none."""
    metadata = response.get("response_metadata")
    if isinstance(metadata, dict) and "prompt_tokens" in (metadata.get("token_usage") or {}):
        return dict(metadata["token_usage"])  # LangChain's own figures leave out a cost that the provider states
    for name in ("usage", "usage_metadata", "usageMetadata"):
        if found := response.get(name):
            if not isinstance(found, dict):
                raise ValueError(f"`{name}` is not an object")
            return found
    names = {_snake_case(name) for name in response}
    return response if names & {*_INPUT, *_OUTPUT, "cost"} else None


def read_usage(stated: Json) -> Usage:
    """Raises ValueError for an object that names no count that we know, or whose count is no number."""
    figures = _flattened(stated)
    if not figures.keys() & {*_INPUT, *_OUTPUT, "cost"}:
        names = shorten(", ".join(stated), 200) or "nothing"
        raise ValueError(f"wanted a provider's usage object, or input_tokens, output_tokens and cost; got {names}")
    read, written = _count(figures, _INPUT), _count(figures, _OUTPUT)
    cached, cache_write = _count(figures, _CACHED), _count(figures, _CACHE_WRITE)
    reasoning, total = _count(figures, _REASONING), _count(figures, _TOTAL)
    # LangChain gives Anthropic's cache writes by their lifetime, and then 0 for their sum.
    brief_writes = _count(figures, ["input_token_details.ephemeral_5m_input_tokens"])
    cache_write = cache_write or brief_writes + _count(figures, _HOUR_CACHE_WRITE)
    if _leaves_the_cache_out(figures) or cached + cache_write > read:  # as from a gateway that only renames the fields
        read += cached + cache_write
    read += _count(figures, ["tool_use_prompt_token_count"])
    # Gemini and xAI bill thinking as output, but count it in the total alone.
    unlisted = max(total - read - written, 0) or _count(figures, ["thoughts_token_count"])
    return Usage(read, written + unlisted, _stated_cost(figures), cached, cache_write, reasoning or unlisted)


def hour_cache_writes(stated: Json) -> int:
    """How many of the cache-written tokens are kept for an hour, which Anthropic charges more for."""
    return _count(_flattened(stated), _HOUR_CACHE_WRITE)


def _leaves_the_cache_out(figures: Json) -> bool:
    """Anthropic and Bedrock do. A gateway that copies their fields beside `prompt_tokens` does not, nor does Codex."""
    their_names = {"cache_read_input_tokens", "cache_creation_input_tokens", "cache_write_input_tokens"}
    others_names = {"prompt_tokens", "cached_input_tokens", "input_tokens_details.cached_tokens"}
    return bool(figures.keys() & their_names) and not figures.keys() & others_names


def _stated_cost(figures: Json) -> float | None:
    cost = _amount(figures, "cost.total_cost" if "cost.total_cost" in figures else "cost")
    upstream = _amount(figures, "cost_details.upstream_inference_cost")
    # With the user's own key, OpenRouter's `cost` is only its fee. Otherwise that includes the upstream cost.
    if upstream and (figures.get("is_byok") or not cost):
        return (cost or 0.0) + upstream
    return cost


def _count(figures: Json, names: tuple[str, ...] | list[str]) -> int:
    for name in names:
        if amount := _amount(figures, name):
            return int(amount)
    return 0


def _amount(figures: Json, name: str) -> float | None:
    value = figures.get(name)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e15:
        raise ValueError(f"{name} must be a number from 0: got {shorten(repr(value), 60)}")
    return float(value)


def _flattened(stated: Json) -> Json:
    figures: Json = {}
    for name, value in stated.items():
        if isinstance(value, dict):
            for part, figure in value.items():
                figures[_snake_case(f"{name}.{part}")] = figure
        elif value is not None:
            figures[_snake_case(name)] = value
    return figures


def _snake_case(name: str) -> str:
    return _CAMEL_HUMP.sub("_", name).lower()
