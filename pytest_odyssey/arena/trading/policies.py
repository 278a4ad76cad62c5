"""Defines Trading's oracle and its cheats, and the pass mark that the oracle sets.

All of them put everything that they have into one stock a day, and differ only in how they pick it. The oracle knows
the hidden weights by which news moves prices, and picks the best expected return. The cheats learn nothing.
"""

import math
import operator
from collections.abc import Callable, Iterator

from pytest_odyssey.arena.trading.instance import PRICE_FLOOR, TradingInstance
from pytest_odyssey.arena.trading.portfolio import MAX_SHARES, Portfolio
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json

Pick = Callable[[TradingInstance, int], int | None]
"""Given a market and a day, returns the index of the stock to hold overnight, or None to hold cash."""

_REPORTED_RUNS = range(1, 9)
"""The numbers of the random policy's runs that the metrics average. Run 0 is left out: markets must defeat it."""


def oracle_pick(instance: TradingInstance, day: int) -> int | None:
    """Pick the stock with the best expected return, if any is expected to rise. The oracle does not know the noise."""
    today = instance.prices(day)
    tomorrow = instance.expected_next_prices(day)
    ratios = [max(PRICE_FLOOR, expected) / price for price, expected in zip(today, tomorrow, strict=True)]
    best_ratio = max(ratios)
    return ratios.index(best_ratio) if best_ratio > 1 else None


def cheats() -> dict[str, Pick]:
    """Return the cheats by name. Each call gives the random one a fresh stream."""
    return {
        "hold": _best_in_hindsight,
        "momentum": _biggest_rise,
        "rebound": _biggest_fall,
        "good-news": _cheapest_on_good_news,
        "random": _random_pick(run=0),
    }


def _best_in_hindsight(instance: TradingInstance, day: int) -> int:
    """Pick the stock that gains most over the whole episode. This stands for every way of buying once and holding."""
    ratios = _price_ratios(instance, 0, instance.budget)
    return ratios.index(max(ratios))


def _biggest_rise(instance: TradingInstance, day: int) -> int:
    ratios = _price_ratios(instance, max(0, day - 1), day)
    return ratios.index(max(ratios))


def _biggest_fall(instance: TradingInstance, day: int) -> int:
    ratios = _price_ratios(instance, max(0, day - 1), day)
    return ratios.index(min(ratios))


def _price_ratios(instance: TradingInstance, from_day: int, to_day: int) -> list[float]:
    """Return, for each stock, the factor by which its price grew between the two days."""
    return list(map(operator.truediv, instance.prices(to_day), instance.prices(from_day)))


def _cheapest_on_good_news(instance: TradingInstance, day: int) -> int | None:
    """If the factors rise on balance, expect all prices to rise alike, and so pick the cheapest stock."""
    if math.fsum(instance.market_day(day).variable_changes) <= 0:
        return None
    prices = instance.prices(day)
    return prices.index(min(prices))


def _random_pick(run: int) -> Pick:
    draw = Draw("trading", "random", run)

    def pick(instance: TradingInstance, day: int) -> int:
        return draw.integer(0, len(instance.stocks) - 1)

    return pick


def trade_all_in(portfolio: Portfolio, pick: Pick, days: int) -> Iterator[Json]:
    """Move the whole portfolio into the picked stock each day, and yield each day's action once it has been made."""
    for day in range(days):
        index = pick(portfolio.instance, day)
        picked = None if index is None else portfolio.instance.stocks[index]
        sales = {}
        for stock, held in portfolio.positions.items():
            if held and stock != picked:
                sales[stock] = min(held, MAX_SHARES)

        action: Json = {"sell": [{"stock": stock, "shares": shares} for stock, shares in sales.items()], "buy": []}
        if picked:
            cash = portfolio.cash + math.fsum(shares * portfolio.prices[stock] for stock, shares in sales.items())
            affordable = min(int(cash // portfolio.prices[picked]), MAX_SHARES)
            if affordable:
                action["buy"].append({"stock": picked, "shares": affordable})
        portfolio.trade(action)
        yield action


def profit_rates(instance: TradingInstance, pick: Pick, days: int) -> list[float]:
    """Return a policy's profit rate on each day, from day 0."""
    portfolio = Portfolio(instance)
    rates = [0.0]
    for _ in trade_all_in(portfolio, pick, days):
        rates.append(portfolio.profit_rate)
    return rates


def final_profit_rate(instance: TradingInstance, pick: Pick) -> float:
    """Return the last of `profit_rates`, apart from rounding. It makes no orders, so that generating is quick."""
    value = instance.initial_cash
    for day in range(instance.budget):
        stock = pick(instance, day)
        if stock is not None:
            today = instance.prices(day)[stock]
            tomorrow = instance.prices(day + 1)[stock]
            shares = value // today
            value += shares * (tomorrow - today)
    return value / instance.initial_cash - 1


def random_profit_rates(instance: TradingInstance) -> list[float]:
    """Return the random policy's profit rate on each day, as the mean of several runs."""
    runs = [profit_rates(instance, _random_pick(run), instance.budget) for run in _REPORTED_RUNS]
    return [math.fsum(rates_of_day) / len(runs) for rates_of_day in zip(*runs, strict=True)]


def passes(profit_rate: float, attainable: float) -> bool:
    """Say whether a profit rate passes, given the oracle's. Making no profit fails even where none is attainable."""
    return profit_rate > 0 and profit_rate >= pass_mark(attainable)


def pass_mark(attainable: float) -> float:
    """Return the profit rate with half the logarithmic growth of the attainable one: +100% where that is +300%."""
    return math.sqrt(1 + max(attainable, 0)) - 1
