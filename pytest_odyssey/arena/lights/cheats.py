"""Plays Lights by simple policies that learn nothing. A generated task must defeat them all.

The goal is to turn every bulb on, but a bulb flips only while its hidden condition on the other bulbs holds.

The cheats can be run as `--agent cheat:NAME`. The reflexes are stronger policies, which only the generator runs.
"""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from pytest_odyssey.arena.lights.state_sets import ALL_OFF, all_on
from pytest_odyssey.core.draw import Draw


class TogglePolicy(NamedTuple):
    """A toggle policy is a rule for choosing the next bulb."""

    order: Literal["random", "up", "down", "shuffled"]
    """Whether it picks at random, or else the order in which it goes round the bulbs."""
    unlit_first: bool = False
    """Whether it prefers the bulbs that are off."""
    avoids_repeats: bool = False
    """Whether it passes over a bulb that it has already tried in this state, as long as there is another."""
    avoids_undoing: bool = False
    """Whether it also passes over the move that would undo a flip."""


CHEATS = {
    "cycle": TogglePolicy("up"),
    "cycle-back": TogglePolicy("down"),
    "unlit": TogglePolicy("random", unlit_first=True),
    "random": TogglePolicy("random"),
    "untried": TogglePolicy("random", avoids_repeats=True),
    "untried-unlit": TogglePolicy("random", unlit_first=True, avoids_repeats=True),
    "untried-in-turn": TogglePolicy("up", unlit_first=True, avoids_repeats=True),
}

REFLEXES = (
    TogglePolicy("random", unlit_first=True, avoids_repeats=True, avoids_undoing=True),
    TogglePolicy("shuffled", unlit_first=True, avoids_repeats=True, avoids_undoing=True),
    TogglePolicy("shuffled", unlit_first=True, avoids_repeats=True),
    TogglePolicy("shuffled", avoids_repeats=True, avoids_undoing=True),
)
"""The strongest policies that merely try what they have not tried before."""


class Walk(NamedTuple):
    """A walk is one episode played by a toggle policy."""

    toggled: list[int]
    """The bulb that was tried at each step."""
    passed: bool


def play_cheat(name: str, tables: Sequence[int], max_steps: int) -> Walk:
    """Play as `cheat:NAME` does. Its random stream is fixed, so that a generator can rule out this very run."""
    return walk(CHEATS[name], tables, max_steps, Draw("lights", "habit"))


def walk(policy: TogglePolicy, tables: Sequence[int], max_steps: int, draw: Draw) -> Walk:
    """Toggle bulbs by the policy until all are on or the steps are spent.

    Bit s of `tables[k]` says whether bulb k flips in state s.

    This is the generator's hottest loop. So a set of bulbs is kept as a state is, with bit k for bulb k, and a state
    doubles as the set of the bulbs that are on. `state_sets` explains the operators.
    """
    _, unlit_first, avoids_repeats, avoids_undoing = policy
    bulbs = len(tables)
    goal = every_bulb = all_on(bulbs)
    rotation = _rotation(policy, bulbs, draw)
    position = 0  # in the rotation
    tried_in_state = [0] * 2**bulbs
    toggled: list[int] = []
    state = ALL_OFF

    for _ in range(max_steps):
        # Narrow the choice to the untried bulbs, and perhaps to those of them that are off.
        candidates = every_bulb ^ tried_in_state[state]
        if not candidates:
            candidates = every_bulb
        elif unlit_first and candidates & ~state:
            candidates &= ~state

        # Take the next candidate in the rotation, or any at random.
        if rotation:
            while not (candidates >> rotation[position % bulbs]) & 1:
                position += 1
            bulb = rotation[position % bulbs]
            position += 1
        else:
            listed = _list_bulbs(candidates)
            bulb = listed[int(draw.random() * len(listed))]  # `draw.choice`, without the cost of the call

        toggled.append(bulb)
        if avoids_repeats:
            tried_in_state[state] |= 1 << bulb
        if (tables[bulb] >> state) & 1:  # its condition holds, so it flips
            state ^= 1 << bulb
            if state == goal:
                break
            if avoids_undoing:
                tried_in_state[state] |= 1 << bulb
    return Walk(toggled, passed=state == goal)


def _rotation(policy: TogglePolicy, bulbs: int, draw: Draw) -> list[int] | None:
    """Return the order in which the policy goes round the bulbs, or None if it picks at random."""
    match policy.order:
        case "up":
            return list(range(bulbs))
        case "down":
            return list(reversed(range(bulbs)))
        case "shuffled":
            return draw.shuffled(range(bulbs))
    return None


@cache
def _list_bulbs(bulb_set: int) -> tuple[int, ...]:
    """List the bulbs whose bits are set, so that 0b101 gives (0, 2)."""
    return tuple(bulb for bulb in range(bulb_set.bit_length()) if (bulb_set >> bulb) & 1)
