"""A market's file, and the prices that follow from it. No trade moves a price."""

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

FLOOR = 0.1
MAX_NAMES = 100

Names = Annotated[list[Name], Field(min_length=1, max_length=MAX_NAMES)]
Money = Annotated[float, Field(strict=True, ge=0.01, le=1e12)]

_FIGURE = re.compile(r"(?:^|\|)\s*([\w.-]+)[^|(]*\(([+-]?\d{1,15}(?:\.\d+)?)\)")


class MarketDay(InstancePart):
    variable_changes: list[Number]
    news_text: Annotated[str, Field(max_length=20_000)] | None = None


class TradingInstance(ArenaInstance):
    num_days: Steps
    stocks: Names
    variables: Names
    dependency_matrix: list[list[Number]]
    initial_prices: list[Money]
    initial_cash: Money = 10_000.0
    price_noise_scale: Amount = 0.0
    noise_seed: Annotated[int, Field(strict=True)] = 0
    """Not in the originals, whose noise is different in every run."""
    timeline: dict[str, MarketDay]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for field, names in (("stocks", self.stocks), ("variables", self.variables)):
            if (commonest := Counter(names).most_common(1)[0])[1] > 1:
                raise ValueError(f"{field}: {commonest[0]} is listed twice")
        require_length("initial_prices", self.initial_prices, len(self.stocks), "stock")
        require_length("dependency_matrix", self.dependency_matrix, len(self.stocks), "stock")
        for index, row in enumerate(self.dependency_matrix):
            require_length(f"dependency_matrix.{index}", row, len(self.variables), "variable")
        for key in (f"day_{day}" for day in range(1, self.num_days + 1)):
            if key not in self.timeline:
                raise ValueError(f"timeline.{key}: it is missing, and num_days is {self.num_days}")
            changes = self.timeline[key].variable_changes
            require_length(f"timeline.{key}.variable_changes", changes, len(self.variables), "variable")
        return self

    @property
    def budget(self) -> int:
        return min(self.max_steps or 120, self.num_days)

    def news(self, day: int) -> tuple[str, dict[str, float]]:
        """What is announced on this day, of the move that follows it: the text, and the figures in that text."""
        coming = self.timeline[f"day_{day + 1}"]
        text = coming.news_text or headline(self.variables, coming.variable_changes)
        return text, {name: float(figure) for name, figure in _FIGURE.findall(text) if name in self.variables}

    def prices(self, day: int) -> Sequence[float]:
        path, draw = self._path
        while len(path) <= day:
            moved = self.foreseen(len(path) - 1)
            if self.price_noise_scale and len(path) < self.num_days:
                moved = [price + draw.normal(0, self.price_noise_scale) for price in moved]
            path.append([max(FLOOR, price) for price in moved])
        return path[day]

    def foreseen(self, day: int) -> Sequence[float]:
        """The next day's prices, before noise and the floor. The last day moves none."""
        if day + 1 >= self.num_days:
            return self.prices(day)
        if day not in self._foreseen:
            changes = self.timeline[f"day_{day + 1}"].variable_changes
            self._foreseen[day] = [
                price + math.fsum(map(operator.mul, weights, changes))
                for price, weights in zip(self.prices(day), self.dependency_matrix, strict=True)
            ]
        return self._foreseen[day]

    @cached_property
    def _foreseen(self) -> dict[int, list[float]]:
        """By day, those worked out so far. Both the market and the trader who sets the pass mark need them."""
        return {}

    @cached_property
    def _path(self) -> tuple[list[list[float]], Draw]:
        """The prices of the days reached so far, and the source of the next day's noise."""
        return [self.initial_prices], Draw("trading", "noise", self.noise_seed, self.initial_prices)


def headline(factors: Sequence[str], changes: Sequence[float]) -> str:
    def verb(change: float) -> str:
        if abs(change) <= 0.01:
            return "flat"
        return ("up" if change > 0 else "down") + (" sharply" if abs(change) > 0.05 else " a little")

    return " | ".join(f"{name} {verb(change)} ({change:+.2f})" for name, change in zip(factors, changes, strict=True))
