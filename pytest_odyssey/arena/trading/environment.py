"""AI Trading, as an agent meets it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, create_model

from pytest_odyssey.arena.actions import json_object, quoted, whole_number
from pytest_odyssey.arena.environment import ArenaWorld, Script
from pytest_odyssey.arena.steps import curve
from pytest_odyssey.arena.trading import policies
from pytest_odyssey.arena.trading.instance import FLOOR, MAX_NAMES, TradingInstance
from pytest_odyssey.arena.trading.portfolio import MAX_SHARES, Portfolio
from pytest_odyssey.core import view
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.tool import Tool, tool

_MOST_COMPLAINTS = 5


@lru_cache(32)
def _tool(stocks: tuple[str, ...]) -> Tool:
    fields: dict[str, Any] = {"stock": (Literal[stocks], ...), "shares": (whole_number(0, MAX_SHARES), ...)}
    order = create_model("Order", __config__=ConfigDict(extra="forbid"), **fields)
    orders = Annotated[list[order], Field(max_length=MAX_NAMES)]  # type: ignore[valid-type]

    @tool
    def trade(world: ArenaWorld, sell: orders = [], buy: orders = []) -> Observation:  # noqa: B006
        """Make the day's sales and then its purchases, at today's prices, and go on to the next day."""
        return world.play({"sell": list(map(dict, sell)), "buy": list(map(dict, buy))})

    return trade


class Trading(ArenaWorld):
    kinds = ("trading",)
    check_names = ("profit",)

    def __init__(self, instance: TradingInstance) -> None:
        super().__init__(_tool(tuple(instance.stocks)), instance.budget)
        self.instance = instance
        self.account = Portfolio(instance)
        self._rates = [0.0]
        """The profit rate by day."""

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
        for stock, row in zip(instance.stocks, instance.dependency_matrix, strict=True):
            terms = (f"{weight:+.3f}*{name}" for weight, name in zip(row, instance.variables, strict=True))
            lines.append(f"{stock}: {' '.join(terms)}")
        if instance.price_noise_scale:
            lines.append(f"Each price then gets noise with a standard deviation of {instance.price_noise_scale:g}.")
        if instance.num_days <= self.max_steps:
            lines.append("No price changes after the last day's orders.")
        return "\n".join([*lines, f"No price falls below {FLOOR}."])

    def scripts(self) -> Mapping[str, Script]:
        cheats = {f"cheat:{name}": partial(self._by_habit, name) for name in policies.habits()}
        return {"oracle": partial(self._all_in, policies.informed), **cheats}

    def read(self, text: str) -> Call:
        try:
            written = json_object(text or "{}")
        except ValueError as error:
            return Call("trade", {}, f"{error} The day passed with no trade.")
        faults = [f'{quoted(key)} is neither "sell" nor "buy"' for key in written if key not in ("sell", "buy")]
        action = {side: list(self._orders(side, written.get(side, {}), faults)) for side in ("sell", "buy")}
        return Call("trade", action, f"Left out: {'; '.join(faults[:_MOST_COMPLAINTS])}." if faults else "")

    def move(self, action: Json) -> Observation:
        filled, skipped = self.account.trade(action)
        self._rates.append(self.account.profit_rate)
        return self.observe(" ".join(filled + skipped) or "No trade.", ok=not skipped)

    def observe(self, news: str, *, ok: bool = True) -> Observation:
        account = self.account
        closed = account.day >= self.instance.num_days
        headline, changes = ("none; the market has closed", {}) if closed else self.instance.news(account.day)
        data: Json = {
            "day": account.day,
            "cash": round(account.cash, 2),
            "value": round(account.value, 2),
            "prices": {stock: round(price, 2) for stock, price in account.prices.items()},
            "positions": dict(account.positions),
            "news": changes,
        }
        lines = [
            news,
            f"Day {account.day}. Cash {data['cash']:.2f}, total value {data['value']:.2f}.",
            *(
                f"{stock}: price {price:.2f}, held {account.positions[stock]}"
                for stock, price in data["prices"].items()
            ),
            f"News: {headline}",
        ]
        return Observation("\n".join(lines).lstrip(), ok, closed, data=data)

    def position(self) -> int:
        return self.account.day

    def is_over(self) -> bool:
        return self.account.day >= self.max_steps

    def problem(self, check_name: str) -> str:
        rate, attainable = self.account.profit_rate, self._attainable()
        if policies.passes(rate, attainable):
            return ""
        mark = policies.pass_mark(attainable)
        return f"wanted at least {mark:+.2%}, and found {rate:+.2%}; knowing the rules makes {attainable:+.2%}"

    def view(self) -> Sequence[Json]:
        account = self.account
        holdings = {stock: round(held * account.prices[stock], 2) for stock, held in account.positions.items() if held}
        return (
            view.lines("Prices", {stock: round(price, 2) for stock, price in account.prices.items()}),
            view.lines("Total value", {"value": round(account.value, 2)}),
            view.bars("Holdings", {"in cash": round(account.cash, 2)} | holdings),
        )

    def metrics(self) -> Json:
        by_step, day = [0.0], 0
        for turn in self.turns:
            day += turn.moved
            by_step.append(self._rates[day])
        return {
            "profit_rate": self.account.profit_rate,
            "share_of_attainable_profit": {"part": self.account.profit_rate, "whole": self._attainable()},
            "profit_by_step": curve(by_step),
            "profit_by_step_random": curve(policies.random_profit_rates(self.instance)),
        }

    def missteps(self) -> Iterable[Diagnosis]:
        skipped = [step for step, turn in enumerate(self.turns, 1) if turn.moved and not turn.ok]
        if 10 * len(skipped) > len(self.turns):
            yield Diagnosis("purchases beyond its cash", skipped[0], f"an order was skipped on {len(skipped)} days")
        bought = {
            order["stock"] for turn in self.turns if isinstance(turn.action, dict) for order in turn.action["buy"]
        }
        stocks = len(self.instance.stocks)
        if self.account.day >= 2 * stocks > 4 * len(bought):
            yield Diagnosis("too little exploring", None, f"it bid for {len(bought)} of {stocks} stocks")

    def _attainable(self) -> float:
        """Over the task's days, or over more if a larger budget let the agent trade for longer."""
        return policies.profit_rates(self.instance, policies.informed, max(self.max_steps, self.account.day))[-1]

    def _all_in(self, pick: policies.Pick) -> Iterator[Json]:
        return policies.all_in(Portfolio(self.instance), pick, self.instance.num_days)

    def _by_habit(self, name: str) -> Iterator[Json]:
        return self._all_in(policies.habits()[name])

    def _orders(self, side: str, written: object, faults: list[str]) -> Iterator[Json]:
        if not isinstance(written, dict):
            faults.append(f'"{side}" must map stocks to numbers of shares, and is {quoted(written)}')
            return
        for stock, quantity in written.items():
            shares = _shares(quantity)
            if stock not in self.account.positions:
                faults.append(f"there is no stock {quoted(stock)}")
            elif shares is None or (shares > MAX_SHARES and side == "buy"):
                faults.append(f"{side} {stock} needs from 0 to {MAX_SHARES:.0e} shares, not {quoted(quantity)}")
            else:
                yield {"stock": stock, "shares": min(shares, MAX_SHARES)}


def _shares(quantity: Any) -> int | None:
    """As the original reads a quantity, so that 2.9 is 2 and "3" is 3, but never below zero."""
    try:
        return None if isinstance(quantity, bool) or float(quantity) < 0 else int(quantity)
    except (TypeError, ValueError, OverflowError):
        return None
