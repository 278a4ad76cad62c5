"""Represents states of the bulbs, and whole sets of states, as the bits of integers.

Generating one task means searching thousands of candidate instances. That is affordable because of two encodings.

A *state* is an integer whose bit k says whether bulb k is on. With three bulbs, state 5 = 0b101 has bulbs 0 and 2 on.

    (state >> k) & 1     is bulb k on?
    state ^ (1 << k)     the state with bulb k flipped

A *set of states* is a long integer whose bit s says whether state s is in the set. With two bulbs there are four
states, and the set 0b1010 holds states 1 and 3: those in which bulb 0 is on. One operation then handles every state.

    1 << s               the set that holds only state s
    (states >> s) & 1    is state s in the set?
    a & b, a | b         intersection and union
    a & ~b               difference
    every_state(n) ^ a   complement

A condition's *truth table* is the set of states in which it holds.
"""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

ALL_OFF = 0
"""The state in which every episode begins."""


def all_on(bulbs: int) -> int:
    """Return the state in which every bulb is on. It is the highest state."""
    return (1 << bulbs) - 1


@cache
def every_state(bulbs: int) -> int:
    """Return the set of all states of this many bulbs."""
    state_count = 1 << bulbs
    return (1 << state_count) - 1


@cache
def states_where_lit(bulbs: int) -> tuple[int, ...]:
    """Return, for each bulb, the set of states in which it is on."""
    state_count = 2**bulbs
    sets = []
    for bulb in range(bulbs):
        # Counting down through the states, bulb k is on for 2**k of them, then off for as many, and so on.
        # With three bulbs that gives 0b10101010, 0b11001100 and 0b11110000.
        on_then_off = "1" * 2**bulb + "0" * 2**bulb
        digits = on_then_off * (state_count // len(on_then_off))
        sets.append(int(digits, base=2))
    return tuple(sets)


def as_flags(sets: Sequence[int], bulbs: int) -> "NDArray[np.uint8]":
    """Unpack sets of states into a matrix, in which `matrix[i, s]` is 1 if state s is in set i, and otherwise 0."""
    import numpy as np

    state_count = 2**bulbs
    bytes_per_set = state_count // 8 + 1
    packed = b"".join(states.to_bytes(bytes_per_set, "little") for states in sets)
    rows = np.frombuffer(packed, np.uint8).reshape(len(sets), bytes_per_set)
    return np.unpackbits(rows, axis=1, count=state_count, bitorder="little")
