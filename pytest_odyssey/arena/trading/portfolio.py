"""A trader's cash and shares, from day to day."""

import math

from pytest_odyssey.arena.trading.instance import TradingInstance
from pytest_odyssey.core.plain_data import Json

MAX_SHARES = 10**15
"""In one order. A float still counts every share of it."""


class Portfolio:
    def __init__(self, instance: TradingInstance) -> None:
        self.instance = instance
        self.day = 0
        self.cash = instance.initial_cash
        self.positions = dict.fromkeys(instance.stocks, 0)
        self.prices = dict(zip(instance.stocks, instance.prices(0), strict=True))

    @property
    def value(self) -> float:
        return self.cash + math.fsum(shares * self.prices[stock] for stock, shares in self.positions.items())

    @property
    def profit_rate(self) -> float:
        return self.value / self.instance.initial_cash - 1

    def trade(self, action: Json) -> tuple[list[str], list[str]]:
        """Sell, buy, and go on to the next day. Gives the orders that were filled, and those that were not."""
        filled, skipped = [], []
        for order in action["sell"]:
            stock = order["stock"]
            shares = min(order["shares"], self.positions[stock])
            self.cash += shares * self.prices[stock]
            self.positions[stock] -= shares
            if order["shares"]:
                filled.append(f"Sold {shares} {stock}{', all that you held' * (shares < order['shares'])}.")
        for order in action["buy"]:
            stock, shares = order["stock"], order["shares"]
            cost = shares * self.prices[stock]
            if cost > self.cash:
                skipped.append(f"Did not buy {shares} {stock}: they cost {cost:.2f}, and you had {self.cash:.2f}.")
            elif shares:
                self.cash -= cost
                self.positions[stock] += shares
                filled.append(f"Bought {shares} {stock}.")
        self.day += 1
        self.prices = dict(zip(self.instance.stocks, self.instance.prices(self.day), strict=True))
        return filled, skipped
