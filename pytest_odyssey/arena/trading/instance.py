"""Reads an instance of Trading, and works out the prices that follow from it.

Each night, a stock's price moves by the sum of the factors' changes times that stock's weights, plus noise. No trade
moves a price, so all prices are fixed by the instance. Days count from 0 in the code, and from "day_1" in a file.

The file format is that of OdysseyArena, "the original". It calls the factors `variables`.
"""

import math
import operator
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, model_validator

from pytest_odyssey.arena.schemas import Amount, ArenaInstance, InstancePart, Name, Number, Steps, require_length
from pytest_odyssey.core.draw import Draw

PRICE_FLOOR = 0.1
MAX_NAMES = 100
"""The most stocks, and the most factors, that a market may have."""
_DEFAULT_MAX_STEPS = 120
_FLAT_CHANGE = 0.01
_SHARP_CHANGE = 0.05

Names = Annotated[list[Name], Field(min_length=1, max_length=MAX_NAMES)]
Money = Annotated[float, Field(strict=True, ge=0.01, le=1e12)]

# Matches one item of a headline such as "F0 up a little (+0.03) | F1 flat (-0.01)".
_HEADLINE_ITEM = re.compile(
    r"""
    (?:^|\|) \s*                          # the start of the headline, or the bar between items
    ([\w.-]+)                             # the factor's name
    [^|(]*                                # any words
    \( ([+-]?\d{1,15}(?:\.\d+)?) \)       # its change, in brackets
    """,
    re.VERBOSE,
)


class MarketDay(InstancePart):
    """A market day holds the news of one day."""

    variable_changes: list[Number]
    """How much each factor changes in the night that follows."""
    news_text: Annotated[str, Field(max_length=20_000)] | None = None
    """The headline. If there is none, one is made from the changes."""


class TradingInstance(ArenaInstance):
    """A Trading instance describes a market and all its days, under the original's field names."""

    num_days: Steps
    stocks: Names
    variables: Names
    """The names of the factors."""
    dependency_matrix: list[list[Number]]
    """The hidden weights, with a row for each stock and a column for each factor."""
    initial_prices: list[Money]
    initial_cash: Money = 10_000.0
    price_noise_scale: Amount = 0.0
    """The standard deviation of the daily noise in each price."""
    noise_seed: Annotated[int, Field(strict=True)] = 0
    """Fixes the noise. This field is ours: in the original, the noise differs in every run."""
    timeline: dict[str, MarketDay]
    """The news, under "day_1", "day_2" and so on."""

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        for field, names in (("stocks", self.stocks), ("variables", self.variables)):
            [(commonest_name, count)] = Counter(names).most_common(1)
            if count > 1:
                raise ValueError(f"{field}: {commonest_name} is listed twice")
        require_length("initial_prices", self.initial_prices, len(self.stocks), per="stock")
        require_length("dependency_matrix", self.dependency_matrix, len(self.stocks), per="stock")
        for index, row in enumerate(self.dependency_matrix):
            require_length(f"dependency_matrix.{index}", row, len(self.variables), per="variable")
        for number in range(1, self.num_days + 1):
            key = f"day_{number}"
            if key not in self.timeline:
                raise ValueError(f"timeline.{key}: it is missing, and num_days is {self.num_days}")
            changes = self.timeline[key].variable_changes
            require_length(f"timeline.{key}.variable_changes", changes, len(self.variables), per="variable")
        return self

    @property
    def budget(self) -> int:
        """The number of steps that an agent gets."""
        return min(self.max_steps or _DEFAULT_MAX_STEPS, self.num_days)

    def market_day(self, day: int) -> MarketDay:
        """Return the entry of the timeline for this day, counting from 0."""
        return self.timeline[f"day_{day + 1}"]

    def news(self, day: int) -> tuple[str, dict[str, float]]:
        """Return this day's headline, and the factors' changes as the headline gives them, which may be rounded."""
        market_day = self.market_day(day)
        text = market_day.news_text or headline(self.variables, market_day.variable_changes)
        changes = {name: float(change) for name, change in _HEADLINE_ITEM.findall(text) if name in self.variables}
        return text, changes

    def prices(self, day: int) -> Sequence[float]:
        """Return each stock's price on this day."""
        prices_by_day = self._prices_by_day
        while len(prices_by_day) <= day:
            new_day = len(prices_by_day)
            new_prices = self.expected_next_prices(new_day - 1)
            if self.price_noise_scale and new_day < self.num_days:
                noise = self._noise
                new_prices = [price + noise.normal(0, self.price_noise_scale) for price in new_prices]
            prices_by_day.append([max(PRICE_FLOOR, price) for price in new_prices])
        return prices_by_day[day]

    def expected_next_prices(self, day: int) -> Sequence[float]:
        """Return the prices of the day after this one, before noise and the floor. The last day moves no price."""
        if day + 1 >= self.num_days:
            return self.prices(day)
        if day not in self._expected_by_day:
            changes = self.market_day(day).variable_changes
            self._expected_by_day[day] = [
                price + math.fsum(map(operator.mul, weights, changes))
                for price, weights in zip(self.prices(day), self.dependency_matrix, strict=True)
            ]
        return self._expected_by_day[day]

    # Prices are worked out when first asked for, and kept. The model is frozen, so cached properties hold them.

    @cached_property
    def _prices_by_day(self) -> list[list[float]]:
        return [self.initial_prices]

    @cached_property
    def _expected_by_day(self) -> dict[int, list[float]]:
        return {}

    @cached_property
    def _noise(self) -> Draw:
        return Draw("trading", "noise", self.noise_seed, self.initial_prices)


def headline(factors: Sequence[str], changes: Sequence[float]) -> str:
    """Word a day's news, as in "F0 up a little (+0.03) | F1 flat (-0.01)"."""
    items = [f"{name} {_describe(change)} ({change:+.2f})" for name, change in zip(factors, changes, strict=True)]
    return " | ".join(items)


def _describe(change: float) -> str:
    if abs(change) <= _FLAT_CHANGE:
        return "flat"
    direction = "up" if change > 0 else "down"
    degree = "sharply" if abs(change) > _SHARP_CHANGE else "a little"
    return f"{direction} {degree}"
