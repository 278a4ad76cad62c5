"""Our own markets."""

from typing import Annotated

from pydantic import Field

from pytest_odyssey.arena.generator_contract import BadInstance, Draws, ProvedInstance
from pytest_odyssey.arena.schemas import MAX_STEPS, Amount, ArenaLevel, Span
from pytest_odyssey.arena.trading import policies
from pytest_odyssey.arena.trading.instance import FLOOR, MAX_NAMES, Money, TradingInstance, headline
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json

Count = Annotated[int, Field(strict=True, ge=1, le=MAX_NAMES)]

_HEAD_ROOM = 2
"""How many times its profit a policy that learns nothing must be short of a pass, so that its kin fail too."""


class TradingLevel(ArenaLevel):
    max_steps: Annotated[int, Field(strict=True, ge=1, lt=MAX_STEPS)] = 120
    stocks: Span[Count] = (6, 8)
    factors: Span[Count] = (4, 6)
    prices: Span[Money] = (10.0, 100.0)
    noise: Amount = 0.1
    """The standard deviation of the daily noise in each price. The news moves a price by about 0.23."""


def draft(level: TradingLevel, draws: Draws) -> ProvedInstance:
    """Trials share the stocks, their starting prices and their weights, and differ in every day's news and noise."""
    rules, news = draws.rules, draws.news
    stocks = [f"S{index}" for index in range(rules.integer(*level.stocks))]
    factors = [f"F{index}" for index in range(rules.integer(*level.factors))]
    days = level.max_steps + 1  # the last day moves no price
    written = {
        "num_days": days,
        "max_steps": level.max_steps,
        "stocks": stocks,
        "variables": factors,
        "dependency_matrix": [[round(rules.uniform(-1.8, 1.8), 3) for _ in factors] for _ in stocks],
        "initial_prices": [round(rules.uniform(*level.prices), 2) for _ in stocks],
        "initial_variables": [0.0] * len(factors),
        "initial_cash": 50_000,
        "price_noise_scale": level.noise,
        "noise_seed": news.integer(0, 2**31),
        "timeline": {f"day_{day}": _day(factors, news) for day in range(1, days + 1)},
    }
    instance = TradingInstance.model_validate(written)
    if any(min(instance.prices(day)) < 20 * FLOOR for day in range(days)):
        raise BadInstance("a price comes near the floor, where a day's swing dwarfs all others: raise `prices`")
    attainable = policies.final_profit_rate(instance, policies.informed)
    if not policies.passes(attainable, attainable):
        raise BadInstance("knowing the rules makes no profit in it: lower `noise`")
    for name, habit in policies.habits().items():
        if policies.passes(_HEAD_ROOM * policies.final_profit_rate(instance, habit), attainable):
            raise BadInstance(f"cheat:{name} comes near passing it")
    return ProvedInstance(written, instance)


def _day(factors: list[str], draw: Draw) -> Json:
    changes = [round(draw.normal(0, 0.1), 2) + 0.0 for _ in factors]  # as exact as the news, and never minus zero
    return {"variable_changes": changes, "news_text": headline(factors, changes)}
