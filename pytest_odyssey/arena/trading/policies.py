"""Traders who put all that they have into one stock a day: the one who knows the rules, and those who learn nothing."""

import math
import operator
from collections.abc import Callable, Iterator
from functools import partial

from pytest_odyssey.arena.trading.instance import FLOOR, TradingInstance
from pytest_odyssey.arena.trading.portfolio import MAX_SHARES, Portfolio
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json

Pick = Callable[[TradingInstance, int], int | None]
"""The stock to hold from this day to the next, or None for cash."""

_REPORTED_RUNS = range(1, 9)
"""Run 0 is the cheat, which a generated instance has been screened against."""


def informed(instance: TradingInstance, day: int) -> int | None:
    """It knows the rules, but not the noise."""
    ratios = [max(FLOOR, then) / now for now, then in zip(instance.prices(day), instance.foreseen(day), strict=True)]
    return ratios.index(max(ratios)) if max(ratios) > 1 else None


def _best_held(instance: TradingInstance, day: int) -> int:
    """With hindsight, so it stands for every way of buying once and holding."""
    ratios = list(map(operator.truediv, instance.prices(instance.budget), instance.prices(0)))
    return ratios.index(max(ratios))


def _trend(extreme: Callable[[list[float]], float], instance: TradingInstance, day: int) -> int:
    """The stock that rose most since the day before, or fell most."""
    moves = list(map(operator.truediv, instance.prices(day), instance.prices(max(0, day - 1))))
    return moves.index(extreme(moves))


def _good_news(instance: TradingInstance, day: int) -> int | None:
    """It takes every rise in the news for a rise in price, which does most for the cheapest stock."""
    prices = instance.prices(day)
    return prices.index(min(prices)) if math.fsum(instance.timeline[f"day_{day + 1}"].variable_changes) > 0 else None


def _at_random(run: int) -> Pick:
    draw = Draw("trading", "random", run)
    return lambda instance, day: draw.integer(0, len(instance.stocks) - 1)


def habits() -> dict[str, Pick]:
    trends = {"momentum": partial(_trend, max), "rebound": partial(_trend, min)}
    return {"hold": _best_held, **trends, "good-news": _good_news, "random": _at_random(0)}


def all_in(account: Portfolio, pick: Pick, days: int) -> Iterator[Json]:
    """Each day's action, once it has been made on the account."""
    for day in range(days):
        picked = pick(account.instance, day)
        stock = None if picked is None else account.instance.stocks[picked]
        sold = {name: min(held, MAX_SHARES) for name, held in account.positions.items() if held and name != stock}
        cash = account.cash + math.fsum(shares * account.prices[name] for name, shares in sold.items())
        shares = min(int(cash // account.prices[stock]), MAX_SHARES) if stock else 0
        action = {
            "sell": [{"stock": name, "shares": held} for name, held in sold.items()],
            "buy": [{"stock": stock, "shares": shares}] if shares else [],
        }
        account.trade(action)
        yield action


def profit_rates(instance: TradingInstance, pick: Pick, days: int) -> list[float]:
    """By day, from day 0."""
    account = Portfolio(instance)
    return [0.0, *(account.profit_rate for _ in all_in(account, pick, days))]


def final_profit_rate(instance: TradingInstance, pick: Pick) -> float:
    """The last of `profit_rates`, but for rounding. It writes no orders, and so is quick enough to screen drafts."""
    value = instance.initial_cash
    for day in range(instance.budget):
        stock = pick(instance, day)
        if stock is not None:
            today, tomorrow = instance.prices(day)[stock], instance.prices(day + 1)[stock]
            value += value // today * (tomorrow - today)
    return value / instance.initial_cash - 1


def random_profit_rates(instance: TradingInstance) -> list[float]:
    runs = [profit_rates(instance, _at_random(run), instance.budget) for run in _REPORTED_RUNS]
    return [math.fsum(rates) / len(rates) for rates in zip(*runs, strict=True)]


def passes(profit_rate: float, attainable: float) -> bool:
    """Where there is nothing to be gained, sitting still is no pass either."""
    return profit_rate > 0 and profit_rate >= pass_mark(attainable)


def pass_mark(attainable: float) -> float:
    """The profit rate with half the logarithmic growth of the attainable one."""
    return math.sqrt(1 + max(attainable, 0)) - 1
