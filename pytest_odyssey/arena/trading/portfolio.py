"""Keeps a trader's cash and shares from day to day, and carries out the trader's orders."""

import math

from pytest_odyssey.arena.trading.instance import TradingInstance
from pytest_odyssey.core.plain_data import Json

MAX_SHARES = 10**15
"""The most shares in one order. Up to here, a float still counts every single share."""


class Portfolio:
    """A portfolio is what one trader holds on the present day, with that day's prices."""

    def __init__(self, instance: TradingInstance) -> None:
        self.instance = instance
        self.day = 0
        self.cash = instance.initial_cash
        self.positions = dict.fromkeys(instance.stocks, 0)
        """The number of shares held, by stock."""
        self.prices = self._todays_prices()

    @property
    def value(self) -> float:
        """The cash, plus the shares at today's prices."""
        return self.cash + math.fsum(shares * self.prices[stock] for stock, shares in self.positions.items())

    @property
    def profit_rate(self) -> float:
        """The profit so far as a share of the starting cash, so that 0.1 is a gain of 10%."""
        return self.value / self.instance.initial_cash - 1

    def trade(self, action: Json) -> tuple[list[str], list[str]]:
        """Make the action's sales and then its purchases, and go on to the next day.

        Returns two lists of sentences for the agent: about the orders that were filled, and about those skipped.
        """
        filled = []
        skipped = []

        # A sale of more than is held sells all that is held.
        for order in action["sell"]:
            stock = order["stock"]
            shares = min(order["shares"], self.positions[stock])
            self.cash += shares * self.prices[stock]
            self.positions[stock] -= shares
            if shares < order["shares"]:
                filled.append(f"Sold {shares} {stock}, all that you held.")
            elif shares:
                filled.append(f"Sold {shares} {stock}.")

        # A purchase beyond the cash is skipped whole.
        for order in action["buy"]:
            stock = order["stock"]
            shares = order["shares"]
            cost = shares * self.prices[stock]
            if cost > self.cash:
                skipped.append(f"Did not buy {shares} {stock}: they cost {cost:.2f}, and you had {self.cash:.2f}.")
            elif shares:
                self.cash -= cost
                self.positions[stock] += shares
                filled.append(f"Bought {shares} {stock}.")

        self.day += 1
        self.prices = self._todays_prices()
        return filled, skipped

    def _todays_prices(self) -> dict[str, float]:
        return dict(zip(self.instance.stocks, self.instance.prices(self.day), strict=True))
