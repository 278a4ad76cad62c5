"""The shortest way to light every bulb, and the chance of lighting them by luck.

Both take the bulbs' truth tables and not an instance, so that a draft can be judged before it is parsed.
"""

from collections.abc import Sequence
from functools import lru_cache

from pytest_odyssey.arena.lights.instance import as_flags, lit_in


def shortest_solution(tables: Sequence[int]) -> list[int] | None:
    """By breadth-first search. None if the bulbs cannot all be lit."""
    all_on = (1 << len(tables)) - 1
    moves = []
    for bulb, (table, lit) in enumerate(zip(tables, lit_in(len(tables)), strict=True)):
        moves.append((table & lit, table & ~lit, 1 << bulb))
    rounds, reached = [1], 1
    while not reached >> all_on:
        latest, onward = rounds[-1], 0
        for goes_off, comes_on, shift in moves:
            onward |= (latest & goes_off) >> shift | (latest & comes_on) << shift
        if not onward & ~reached:
            return None
        rounds.append(onward & ~reached)
        reached |= onward
    state, backwards = all_on, []
    for states in reversed(rounds[:-1]):
        bulb = next(bulb for bulb, table in enumerate(tables) if (states & table) >> (state ^ 1 << bulb) & 1)
        backwards.append(bulb)
        state ^= 1 << bulb
    return backwards[::-1]


@lru_cache(32)  # the generator asks, and then every trial's figures do
def random_walk_chances(tables: tuple[int, ...], steps: int) -> tuple[float, ...]:
    """The exact chance that toggling at random has lit every bulb, by step 0, 1 and so on to `steps`."""
    import numpy as np

    bulbs = len(tables)
    states = np.arange(1 << bulbs)
    flips = as_flags(tables, bulbs).astype(np.intp)
    following = states ^ flips << np.arange(bulbs)[:, None]
    following[:, -1] = states[-1]
    chance_from = (states == states[-1]).astype(float)
    chances = [0.0]
    for _ in range(steps):
        chance_from = chance_from.take(following).sum(axis=0) / bulbs
        chances.append(float(chance_from[0]))
    return tuple(chances)
