"""Implements the environment of AI Trading: what an agent is told, what it can do, and how it is graded.

The oracle is a trader who knows the hidden rules. The cheats are simple strategies that learn nothing, and must fail.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, create_model

from pytest_odyssey.arena.actions import json_object, quoted, whole_number
from pytest_odyssey.arena.environment import ArenaWorld, Script
from pytest_odyssey.arena.metrics import curve
from pytest_odyssey.arena.trading import policies
from pytest_odyssey.arena.trading.instance import MAX_NAMES, PRICE_FLOOR, TradingInstance
from pytest_odyssey.arena.trading.portfolio import MAX_SHARES, Portfolio
from pytest_odyssey.core import view
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.tool import Tool, tool

_SIDES = ("sell", "buy")
_MAX_FAULTS_SHOWN = 5


@lru_cache(maxsize=32)
def _trade_tool(stocks: tuple[str, ...]) -> Tool:
    """Make the tool, whose schema allows only the stocks that this market has."""
    fields: dict[str, Any] = {"stock": (Literal[stocks], ...), "shares": (whole_number(0, MAX_SHARES), ...)}
    Order = create_model("Order", __config__=ConfigDict(extra="forbid"), **fields)
    Orders = Annotated[list[Order], Field(max_length=MAX_NAMES)]  # type: ignore[valid-type]

    @tool
    def trade(world: ArenaWorld, sell: Orders = [], buy: Orders = []) -> Observation:  # noqa: B006 (never changed)
        """Make the day's sales and then its purchases, at today's prices, and go on to the next day."""
        return world.play({"sell": [dict(order) for order in sell], "buy": [dict(order) for order in buy]})

    return trade


class Trading(ArenaWorld):
    """Trading is a market in which each step is a day. The agent passes by making enough of the oracle's profit."""

    kinds = ("trading",)
    check_names = ("profit",)

    def __init__(self, instance: TradingInstance) -> None:
        super().__init__(_trade_tool(tuple(instance.stocks)), instance.budget)
        self.instance = instance
        self.portfolio = Portfolio(instance)
        self._profit_rate_by_day = [0.0]

    def instruction(self) -> str:
        instance = self.instance
        example = f'{{"sell": {{"{instance.stocks[0]}": 10}}, "buy": {{"{instance.stocks[-1]}": 25}}}}'
        return (
            f"You trade {len(instance.stocks)} stocks for {self.max_steps} days, starting with "
            f"{instance.initial_cash:.2f} in cash. Make your total value, cash and shares, as large as you can.\n\n"
            f"Each day's news tells how {len(instance.variables)} factors will change overnight. Prices answer to "
            "these changes by hidden rules, which stay the same throughout. Each step is one day: you sell, then buy, "
            "whole shares at the day's prices, with no fees, no debt and no short sales. A purchase that costs more "
            "than your cash is skipped whole; prices are shown rounded, so leave a little over. To hold, make no "
            "order.\n\n"
            "You pass if your value grows by at least the square root of the factor by which it would for a trader "
            f"who knew the rules.\n\nAs text, an action is JSON, such as {example}."
        )

    def rules(self) -> str:
        instance = self.instance
        lines = ["Overnight each price changes as follows, where a factor's name stands for its change in the news."]
        for stock, weights in zip(instance.stocks, instance.dependency_matrix, strict=True):
            terms = [f"{weight:+.3f}*{factor}" for weight, factor in zip(weights, instance.variables, strict=True)]
            lines.append(f"{stock}: {' '.join(terms)}")
        if instance.price_noise_scale:
            lines.append(f"Each price then gets noise with a standard deviation of {instance.price_noise_scale:g}.")
        if instance.num_days <= self.max_steps:
            lines.append("No price changes after the last day's orders.")
        lines.append(f"No price falls below {PRICE_FLOOR}.")
        return "\n".join(lines)

    def scripts(self) -> Mapping[str, Script]:
        cheats = {f"cheat:{name}": partial(self._cheat_actions, name) for name in policies.cheats()}
        return {"oracle": partial(self._all_in_actions, policies.oracle_pick), **cheats}

    def parse_action(self, text: str) -> Call:
        """Read text such as {"buy": {"S0": 5}}. Any text makes a day pass, and what cannot be used is left out."""
        try:
            written = json_object(text or "{}")
        except ValueError as error:
            return Call("trade", {}, f"{error} The day passed with no trade.")
        faults = [f'{quoted(key)} is neither "sell" nor "buy"' for key in written if key not in _SIDES]
        action = {}
        for side in _SIDES:
            action[side], side_faults = self._parse_orders(side, written.get(side, {}))
            faults += side_faults
        if not faults:
            return Call("trade", action)
        return Call("trade", action, f"Left out: {'; '.join(faults[:_MAX_FAULTS_SHOWN])}.")

    def _parse_orders(self, side: str, quantities: object) -> tuple[list[Json], list[str]]:
        """Return the usable orders of one side, and what is wrong with each of the others."""
        if not isinstance(quantities, dict):
            return [], [f'"{side}" must map stocks to numbers of shares, and is {quoted(quantities)}']
        orders = []
        faults = []
        for stock, quantity in quantities.items():
            shares = _parse_shares(quantity)
            if stock not in self.portfolio.positions:
                faults.append(f"there is no stock {quoted(stock)}")
            elif shares is None or (shares > MAX_SHARES and side == "buy"):
                faults.append(f"{side} {stock} needs from 0 to {MAX_SHARES:.0e} shares, not {quoted(quantity)}")
            else:
                orders.append({"stock": stock, "shares": min(shares, MAX_SHARES)})
        return orders, faults

    def apply(self, action: Json) -> Observation:
        filled, skipped = self.portfolio.trade(action)
        self._profit_rate_by_day.append(self.portfolio.profit_rate)
        return self.observe(" ".join(filled + skipped) or "No trade.", ok=not skipped)

    def observe(self, message: str, *, ok: bool = True) -> Observation:
        portfolio = self.portfolio
        has_closed = portfolio.day >= self.instance.num_days
        if has_closed:
            headline = "none; the market has closed"
            changes: dict[str, float] = {}
        else:
            headline, changes = self.instance.news(portfolio.day)
        data: Json = {
            "day": portfolio.day,
            "cash": round(portfolio.cash, 2),
            "value": round(portfolio.value, 2),
            "prices": {stock: round(price, 2) for stock, price in portfolio.prices.items()},
            "positions": dict(portfolio.positions),
            "news": changes,
        }
        lines = [message, f"Day {portfolio.day}. Cash {data['cash']:.2f}, total value {data['value']:.2f}."]
        for stock, price in data["prices"].items():
            lines.append(f"{stock}: price {price:.2f}, held {portfolio.positions[stock]}")
        lines.append(f"News: {headline}")
        return Observation("\n".join(lines).lstrip(), ok, done=has_closed, data=data)

    def state_key(self) -> int:
        return self.portfolio.day  # every valid action begins a new day, so the day tells the states apart

    def is_over(self) -> bool:
        return self.portfolio.day >= self.max_steps

    def check_failure(self, check_name: str) -> str:
        rate = self.portfolio.profit_rate
        attainable = self._attainable_profit_rate()
        if policies.passes(rate, attainable):
            return ""
        mark = policies.pass_mark(attainable)
        return f"wanted at least {mark:+.2%}, and found {rate:+.2%}; knowing the rules makes {attainable:+.2%}"

    def view(self) -> Sequence[Json]:
        portfolio = self.portfolio
        holdings = {"in cash": round(portfolio.cash, 2)}
        for stock, held in portfolio.positions.items():
            if held:
                holdings[stock] = round(held * portfolio.prices[stock], 2)
        return (
            view.lines("Prices", {stock: round(price, 2) for stock, price in portfolio.prices.items()}),
            view.lines("Total value", {"value": round(portfolio.value, 2)}),
            view.bars("Holdings", holdings),
        )

    def metrics(self) -> Json:
        # A refused call costs a step and no day, so steps and days can drift apart.
        profit_rate_by_step = [0.0]
        day = 0
        for step in self.steps:
            if step.changed_state:
                day += 1
            profit_rate_by_step.append(self._profit_rate_by_day[day])
        return {
            "profit_rate": self.portfolio.profit_rate,
            "share_of_attainable_profit": {"part": self.portfolio.profit_rate, "whole": self._attainable_profit_rate()},
            "profit_by_step": curve(profit_rate_by_step),
            "profit_by_step_random": curve(policies.random_profit_rates(self.instance)),
        }

    def own_diagnoses(self) -> Iterable[Diagnosis]:
        # A step that began a new day and was not ok had a purchase skipped.
        skipped = [number for number, step in enumerate(self.steps, start=1) if step.changed_state and not step.ok]
        if len(skipped) > len(self.steps) / 10:
            yield Diagnosis("purchases beyond its cash", skipped[0], f"an order was skipped on {len(skipped)} days")

        bid_for: set[str] = set()
        for action in self.valid_actions():
            bid_for.update(order["stock"] for order in action["buy"])
        stock_count = len(self.instance.stocks)
        had_time_to_try_all = self.portfolio.day >= 2 * stock_count
        if had_time_to_try_all and len(bid_for) < stock_count / 2:
            yield Diagnosis("too little exploring", None, f"it bid for {len(bid_for)} of {stock_count} stocks")

    def _attainable_profit_rate(self) -> float:
        """Return the oracle's profit rate over the task's days, or over more if the agent got to trade for longer."""
        days = max(self.max_steps, self.portfolio.day)
        return policies.profit_rates(self.instance, policies.oracle_pick, days)[-1]

    def _cheat_actions(self, name: str) -> Iterator[Json]:
        return self._all_in_actions(policies.cheats()[name])

    def _all_in_actions(self, pick: policies.Pick) -> Iterator[Json]:
        return policies.trade_all_in(Portfolio(self.instance), pick, self.instance.num_days)


def _parse_shares(quantity: Any) -> int | None:
    """Read a quantity as OdysseyArena does: 2.9 is 2 and "3" is 3. Return None if it is no number, or negative."""
    if isinstance(quantity, bool):
        return None
    try:
        if float(quantity) < 0:
            return None
        return int(quantity)
    except (TypeError, ValueError, OverflowError):
        return None
