"""What a model call cost."""

from dataclasses import replace

from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Price, Usage


def priced(call: ModelCall, price: Price | None) -> Usage:
    """The call's usage, at the cost that its provider stated, or else at `price`, or else at the known price."""
    usage = call.usage.priced(price)
    if usage.is_unpriced:
        return replace(usage, cost=known_cost(call))
    return usage


def known_cost(call: ModelCall) -> float | None:
    """In US dollars, from the table that ships inside `genai-prices`. Nothing is fetched."""
    names = [name for name in (call.model, (call.request or {}).get("model")) if isinstance(name, str)]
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
    # The host's own price comes first, and then the maker's. The table cannot tell the maker from the name of an
    # embedding model of OpenAI's, or from a name in Bedrock's form.
    sellers: list[Json] = [{"provider_api_url": call.server}, {}, {"provider_id": "openai"}, {"provider_id": "aws"}]
    for seller in sellers:
        for name in names:
            try:
                found = genai_prices.calc_price(tokens, name, price_context=context, **seller)
            except (LookupError, ValueError):
                continue
            return float(found.total_price)
    return None


def known_price(model: str, server: str | None = None) -> Price | None:
    """The model's four prices for a prompt of ordinary length, read off what a small call of each kind would cost."""
    size = 1000
    kinds = (
        Usage(input_tokens=size),
        Usage(output_tokens=size),
        Usage(input_tokens=size, cached_tokens=size),
        Usage(input_tokens=size, cache_write_tokens=size),
    )
    prices = []
    for usage in kinds:
        cost = known_cost(ModelCall(usage, {}, model=model, server=server))
        if cost is None:
            return None
        prices.append(cost * 1e6 / size)
    return tuple(prices)
