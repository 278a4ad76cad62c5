"""These functions work out what a model call cost."""

from dataclasses import replace

from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Price, Usage


def priced(call: ModelCall, price: Price | None) -> Usage:
    """Return the call's usage, at the cost that its provider stated, or else at `price`, or else at the known price."""
    usage = call.usage.priced(price)
    if usage.is_unpriced:
        return replace(usage, cost=known_cost(call))
    return usage


def known_cost(call: ModelCall) -> float | None:
    """Return the call's cost in US dollars, or None if the model is unknown.

    The prices come from the table that ships inside `genai-prices`. Nothing is fetched.
    """
    requested_model = call.request.get("model") if call.request else None
    names = [name for name in (call.model, requested_model) if isinstance(name, str)]
    if not names:
        return None
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=call.usage.input_tokens,
        output_tokens=call.usage.output_tokens,
        cache_read_tokens=call.usage.cached_tokens,
        cache_write_tokens=call.usage.cache_write_tokens,
        cache_write_1h_tokens=call.hour_cache_writes,
    )
    tier = call.response.get("service_tier")
    context = {"service_tier": tier} if isinstance(tier, str) else None
    sellers: list[Json] = [
        {"provider_api_url": call.server},  # the host's own price comes first
        {},  # then the maker's, which the table tells from the model's name
        {"provider_id": "openai"},  # it cannot tell the maker of OpenAI's embedding models,
        {"provider_id": "aws"},  # or of a name in Bedrock's form
    ]
    for seller in sellers:
        for name in names:
            try:
                calculation = genai_prices.calc_price(tokens, name, price_context=context, **seller)
            except (LookupError, ValueError):
                continue
            return float(calculation.total_price)
    return None


def known_price(model: str, server: str | None = None) -> Price | None:
    """Return the model's prices per million input, output, cached and cache-written tokens, or None if it is unknown.

    They are read off what a small call with each kind of token would cost, so they are not those of very long prompts.
    """
    size = 1000
    small_calls = (
        Usage(input_tokens=size),
        Usage(output_tokens=size),
        Usage(input_tokens=size, cached_tokens=size),
        Usage(input_tokens=size, cache_write_tokens=size),
    )
    prices = []
    for usage in small_calls:
        cost = known_cost(ModelCall(usage, {}, model=model, server=server))
        if cost is None:
            return None
        prices.append(cost * 1e6 / size)
    return tuple(prices)
