"""`Draw` makes random choices that come out the same on every machine and Python version."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Draw:
    """A draw is a stream of random choices, seeded by its labels.

    It is built on `Random(text).random()` alone, the one stream that Python promises to keep stable.
    """

    def __init__(self, *labels: object) -> None:
        self._label = "/".join(map(str, labels))
        self.random = random.Random(self._label).random

    def fork(self, *labels: object) -> "Draw":
        """Return a separate stream, which no choice made from this one can shift."""
        return Draw(self._label, *labels)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def integer(self, low: int, high: int, step: int = 1) -> int:
        """Return one of low, low + step, ..., up to and including high."""
        choices = (high - low) // step + 1
        return low + step * int(self.random() * choices)

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self.random()

    def normal(self, mean: float, deviation: float) -> float:
        """Return a nearly normal value.

        Twelve uniform values add up to one with mean 6 and deviation 1. An exact method would need a logarithm, whose
        last bit depends on the C library.
        """
        total = 0.0
        for _ in range(12):  # not sum(), which rounds differently from Python 3.12 on
            total += self.random()
        return mean + deviation * (total - 6)

    def choice(self, options: Sequence[T]) -> T:
        return options[int(self.random() * len(options))]

    def sample(self, options: Sequence[T], count: int) -> list[T]:
        """Return `count` of the options in random order, taking none twice."""
        if count > len(options):
            raise ValueError(f"cannot draw {count} of {len(options)} options")
        pool = list(options)
        for index in range(count):
            other = index + int(self.random() * (len(pool) - index))
            pool[index], pool[other] = pool[other], pool[index]
        return pool[:count]

    def shuffled(self, options: Iterable[T]) -> list[T]:
        pool = list(options)
        return self.sample(pool, len(pool))
