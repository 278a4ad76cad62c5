"""A low and a high figure for what some episodes will take."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Range:
    low: float = 0.0
    high: float = 0.0

    def __add__(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high)

    def times(self, factor: float) -> "Range":
        return Range(self.low * factor, self.high * factor)


@dataclass(frozen=True)
class Estimate:
    episodes: int = 0
    input_tokens: Range = Range()
    output_tokens: Range = Range()
    cost: Range | None = Range()
    """None if the model's price is unknown."""
    seconds: Range = Range()
    """Of all the episodes, one after another."""

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.episodes + other.episodes,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cost + other.cost if self.cost and other.cost else None,
            self.seconds + other.seconds,
        )

    def scaled_to(self, episodes: int) -> "Estimate":
        factor = episodes / self.episodes
        tokens = self.input_tokens.times(factor), self.output_tokens.times(factor)
        return Estimate(episodes, *tokens, self.cost and self.cost.times(factor), self.seconds.times(factor))
