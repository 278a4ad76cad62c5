"""Each provider's way of stating one and the same usage, and what it costs."""

import pytest

from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.ledger import Ledger
from pytest_odyssey.core.models.prices import priced
from pytest_odyssey.core.result import Usage
from pytest_odyssey.core.secrets import Secrets

SAME = {
    "chat": {
        "prompt_tokens": 1000,
        "completion_tokens": 50,
        "prompt_tokens_details": {"cached_tokens": 900},
        "completion_tokens_details": {"reasoning_tokens": 30},
    },
    "responses": {
        "input_tokens": 1000,
        "output_tokens": 50,
        "input_tokens_details": {"cached_tokens": 900},
        "output_tokens_details": {"reasoning_tokens": 30},
    },
    "anthropic": {
        "input_tokens": 100,
        "cache_read_input_tokens": 900,
        "cache_creation_input_tokens": None,
        "output_tokens": 50,
        "output_tokens_details": {"thinking_tokens": 30},
    },
    "litellm": {"prompt_tokens": 1000, "cache_read_input_tokens": 900, "completion_tokens": 50, "reasoning_tokens": 30},
    "gemini": {
        "promptTokenCount": 1000,
        "cachedContentTokenCount": 900,
        "candidatesTokenCount": 20,
        "thoughtsTokenCount": 30,
        "totalTokenCount": 1050,
    },
    "thinking in the total": {
        "prompt_tokens": 1000,
        "cached_tokens": 900,
        "completion_tokens": 20,
        "total_tokens": 1050,
    },
    "deepseek": {
        "prompt_tokens": 1000,
        "prompt_cache_hit_tokens": 900,
        "completion_tokens": 50,
        "reasoning_tokens": 30,
    },
    "renamed": {"prompt_tokens": 100, "cached_tokens": 900, "completion_tokens": 50, "reasoning_tokens": 30},
    "codex": {"input_tokens": 1000, "cached_input_tokens": 900, "output_tokens": 50, "reasoning_output_tokens": 30},
    "vercel": {"inputTokens": 1000, "cachedInputTokens": 900, "outputTokens": 50, "reasoningTokens": 30},
    "ours": vars(Usage(1000, 50, None, 900, 0, 30)),
}


def call(model="m", server=None, **usage):
    return ModelCall.of({"model": model, "usage": usage}, server=server)


@pytest.mark.parametrize("form", SAME)
def test_input_includes_the_cache_and_output_the_reasoning(form):
    for response in (SAME[form], {"usage": SAME[form]}):
        assert ModelCall.of(response).usage == Usage(1000, 50, None, 900, 0, 30)


def test_bedrock_counts_its_cache_apart():
    usage = call(inputTokens=10, cacheReadInputTokens=900, cacheWriteInputTokens=90, outputTokens=5, totalTokens=1005)
    assert usage.usage == Usage(1000, 5, None, 900, 90)


@pytest.mark.parametrize(
    ("stated", "cost"),
    [
        ({"cost": 0.3, "cost_details": {"upstream_inference_cost": 0.3}}, 0.3),
        ({"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.3}}, 0.31),
        ({"cost": 0}, 0),
        ({"cost": {"total_cost": 0.2}}, 0.2),
    ],
)
def test_a_stated_cost_wins_over_any_price(stated, cost):
    assert priced(call("gpt-6-sol", prompt_tokens=9, **stated), (1, 1)).cost == pytest.approx(cost)


@pytest.mark.parametrize(
    "usage",
    [{"tokens": 5}, {"input_tokens": "5"}, {"input_tokens": -1}, {"cost": float("nan")}, {"output_tokens": True}],
)
def test_usage_that_cannot_be_read_is_refused(usage):
    with pytest.raises(ValueError, match=r"wanted|must be a number"):
        call(**usage)


@pytest.mark.parametrize(("price", "cost"), [((2, 10), 2.5), ((2, 10, 0.2), 1.24), ((2, 10, 0.2, 2.5), 1.34)])
def test_a_given_price_overrides_the_known_one_and_the_cache_costs_as_input_unless_it_says(price, cost):
    used = call("claude-haiku-4-5", **vars(Usage(1_000_000, 50_000, None, 700_000, 200_000)))
    assert priced(used, price).cost == pytest.approx(cost)


def test_known_prices_follow_the_host_the_caches_lifetime_and_the_prompts_length():
    for_an_hour = {"cache_creation_input_tokens": 1000, "cache_creation": {"ephemeral_1h_input_tokens": 1000}}
    assert priced(call("claude-haiku-4-5-20251001", input_tokens=0, **for_an_hour), None).cost == 0.002
    short, long = (priced(call("gpt-6-sol", input_tokens=size), None).cost / size for size in (1000, 300_000))
    assert long == pytest.approx(2 * short)
    assert priced(call("openai/gpt-oss-20b", "https://api.groq.com/openai/v1", input_tokens=9), None).cost > 0
    assert priced(call("us.anthropic.claude-haiku-4-5-20251001-v1:0", input_tokens=9), None).cost > 0
    assert priced(call("my-own-model", input_tokens=9), None).cost is None


def test_one_call_of_unknown_cost_makes_the_episodes_unknown_and_an_agents_own_bill_is_not_added_twice():
    ledger = Ledger(Secrets())
    ledger.add_call(call("gpt-6-sol", input_tokens=1000), 0, 0)
    assert ledger.usage.cost == 0.002
    ledger.add_call(call(input_tokens=1), 0, 0)
    assert ledger.usage == Usage(1001, 0, None)
    ledger.add_usage(Usage(cost=0.5))
    assert ledger.usage == Usage(1001, 0, 0.5)
