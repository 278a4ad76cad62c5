"""Defines an estimate: a low and a high figure for what some episodes will take."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Range:
    """This bounds a quantity that is not known exactly."""

    low: float = 0.0
    high: float = 0.0

    def __add__(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high)

    def times(self, factor: float) -> "Range":
        return Range(self.low * factor, self.high * factor)


@dataclass(frozen=True)
class Estimate:
    """This holds the totals that so many episodes are expected to take."""

    episodes: int = 0
    input_tokens: Range = Range()
    output_tokens: Range = Range()
    cost: Range | None = Range()
    """None if the model's price is unknown."""
    seconds: Range = Range()
    """The time if the episodes are played one after another."""

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            episodes=self.episodes + other.episodes,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost=self.cost + other.cost if self.cost and other.cost else None,
            seconds=self.seconds + other.seconds,
        )

    def scaled_to(self, episodes: int) -> "Estimate":
        """Return the estimate for another number of episodes of the same kind."""
        factor = episodes / self.episodes
        return Estimate(
            episodes=episodes,
            input_tokens=self.input_tokens.times(factor),
            output_tokens=self.output_tokens.times(factor),
            cost=self.cost.times(factor) if self.cost else None,
            seconds=self.seconds.times(factor),
        )
