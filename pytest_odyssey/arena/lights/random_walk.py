"""Computes the exact chance that an agent who toggles bulbs at random lights them all.

No walks are sampled. From any state, the chance of finishing within n + 1 steps is the mean, over the bulbs, of the
chance of finishing within n steps from the state that toggling the bulb leads to. That is worked out for all states at
once, a step at a time.
"""

from functools import lru_cache

from pytest_odyssey.arena.lights.state_sets import ALL_OFF, all_on, as_flags


@lru_cache(maxsize=32)  # the generator asks, and then every trial's metrics do
def random_walk_chances(tables: tuple[int, ...], steps: int) -> tuple[float, ...]:
    """Return the chance of having lit every bulb by step 0, 1 and so on to `steps`.

    A state is an integer whose bit k says whether bulb k is on. Bit s of `tables[k]` says whether bulb k's condition
    holds in state s, so that toggling it flips it.
    """
    import numpy as np

    bulbs = len(tables)
    goal = all_on(bulbs)
    states = np.arange(2**bulbs)

    # next_state[bulb, state] has that bulb's bit flipped if its condition holds, and is otherwise the same state.
    bulb_bits = (1 << np.arange(bulbs))[:, np.newaxis]
    next_state = np.where(as_flags(tables, bulbs), states ^ bulb_bits, states)
    next_state[:, goal] = goal  # the episode ends there

    chance_from_state = np.where(states == goal, 1.0, 0.0)
    chances = [0.0]
    for _ in range(steps):
        chance_from_state = chance_from_state.take(next_state).sum(axis=0) / bulbs
        chances.append(float(chance_from_state[ALL_OFF]))
    return tuple(chances)
