"""Generates markets for Trading, in which knowing the rules makes a profit and no cheat comes near a pass.

The rules are hidden weights, by which each day's news about some factors moves the prices. The oracle is a policy that
knows them, and a cheat is one that learns nothing.
"""

from typing import Annotated

from pydantic import Field

from pytest_odyssey.arena.generator_contract import BadInstance, Draws, ProvedInstance
from pytest_odyssey.arena.schemas import MAX_STEPS, Amount, ArenaLevel, Span
from pytest_odyssey.arena.trading import policies
from pytest_odyssey.arena.trading.instance import MAX_NAMES, PRICE_FLOOR, Money, TradingInstance, headline
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json

Count = Annotated[int, Field(strict=True, ge=1, le=MAX_NAMES)]

_MAX_WEIGHT = 1.8
"""The most that a price moves, up or down, for a change of 1 in one factor."""
_FACTOR_DEVIATION = 0.1
"""The standard deviation of a factor's daily change."""
_LOWEST_PRICE = 20 * PRICE_FLOOR
_CHEAT_PROFIT_FACTOR = 2
"""A cheat must fail even with this many times its profit, so that policies like it fail too."""


class TradingLevel(ArenaLevel):
    """A Trading level sets the size of the market, the number of days and the noise."""

    max_steps: Annotated[int, Field(strict=True, ge=1, lt=MAX_STEPS)] = 120
    stocks: Span[Count] = (6, 8)
    factors: Span[Count] = (4, 6)
    prices: Span[Money] = (10.0, 100.0)
    """The starting prices."""
    noise: Amount = 0.1
    """The standard deviation of the daily noise in each price. The news moves a price by about 0.23."""


def draft(level: TradingLevel, draws: Draws) -> ProvedInstance:
    """Draw a market. Raises BadInstance unless the oracle passes it and every cheat is far from passing."""
    written = _draw_market(level, draws)
    instance = TradingInstance.model_validate(written)

    for day in range(instance.num_days):
        if min(instance.prices(day)) < _LOWEST_PRICE:
            raise BadInstance("a price comes near the floor, where a day's swing dwarfs all others: raise `prices`")
    oracle_profit = policies.final_profit_rate(instance, policies.oracle_pick)
    if not policies.passes(oracle_profit, attainable=oracle_profit):
        raise BadInstance("knowing the rules makes no profit in it: lower `noise`")
    for name, pick in policies.cheats().items():
        cheat_profit = policies.final_profit_rate(instance, pick)
        if policies.passes(_CHEAT_PROFIT_FACTOR * cheat_profit, attainable=oracle_profit):
            raise BadInstance(f"cheat:{name} comes near passing it")
    return ProvedInstance(written, instance)


def _draw_market(level: TradingLevel, draws: Draws) -> Json:
    # All trials of a task share the stocks, their weights and their starting prices.
    rules = draws.rules  # the random stream that is the same in every trial
    stocks = [f"S{index}" for index in range(rules.integer(*level.stocks))]
    factors = [f"F{index}" for index in range(rules.integer(*level.factors))]
    weights = []
    for _ in stocks:
        weights.append([round(rules.uniform(-_MAX_WEIGHT, _MAX_WEIGHT), 3) for _ in factors])
    initial_prices = [round(rules.uniform(*level.prices), 2) for _ in stocks]

    # Each trial has its own noise and news. There is one day more than steps, since the last day moves no price.
    days = level.max_steps + 1
    noise_seed = draws.news.integer(0, 2**31)
    timeline = {f"day_{day}": _draw_news(factors, draws.news) for day in range(1, days + 1)}

    return {
        "num_days": days,
        "max_steps": level.max_steps,
        "stocks": stocks,
        "variables": factors,
        "dependency_matrix": weights,
        "initial_prices": initial_prices,
        "initial_variables": [0.0] * len(factors),
        "initial_cash": 50_000,
        "price_noise_scale": level.noise,
        "noise_seed": noise_seed,
        "timeline": timeline,
    }


def _draw_news(factors: list[str], draw: Draw) -> Json:
    # A headline shows two decimals, so the changes have no more. Adding 0.0 turns a -0.0 into 0.0.
    changes = [round(draw.normal(0, _FACTOR_DEVIATION), 2) + 0.0 for _ in factors]
    return {"variable_changes": changes, "news_text": headline(factors, changes)}
