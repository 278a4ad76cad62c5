"""Ways of toggling that learn no condition: the cheats, and the reflexes against which a draft is screened."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from pytest_odyssey.core.draw import Draw


class TogglePolicy(NamedTuple):
    """A rule for choosing the next bulb."""

    order: Literal["random", "up", "down", "shuffled"]
    """It picks at random, or goes round the bulbs in one of these orders."""
    unlit_first: bool = False
    avoids_repeats: bool = False
    """It makes no move twice in the same state, while there is another."""
    avoids_undoing: bool = False
    """It also counts the way back from a flip as tried."""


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
"""The strongest kinds of trying what has not been tried."""


class Walk(NamedTuple):
    toggled: list[int]
    passed: bool


def cheat(name: str, tables: Sequence[int], budget: int) -> Walk:
    """What `cheat:NAME` does. Its random stream is fixed, so that a generator can rule out this very run."""
    return walk(CHEATS[name], tables, budget, Draw("lights", "habit"))


def walk(habit: TogglePolicy, tables: Sequence[int], budget: int, draw: Draw) -> Walk:
    """Toggle by habit until all bulbs are on or the budget is spent.

    Drawing a task takes dozens of walks, so a set of bulbs is kept as the bits of a number, as a state is.
    """
    _, unlit_first, avoids_repeats, avoids_undoing = habit
    bulbs = len(tables)
    all_on = (1 << bulbs) - 1
    order = _order(habit, bulbs, draw)
    tried = [0] * (all_on + 1)
    toggled: list[int] = []
    state = place = 0
    for _ in range(budget):
        options = all_on ^ tried[state]
        if not options:
            options = all_on
        elif unlit_first and options & ~state:
            options &= ~state
        if order:
            while not options >> order[place % bulbs] & 1:
                place += 1
            bulb = order[place % bulbs]
            place += 1
        else:
            listed = _bulbs_in(options)
            bulb = listed[int(draw.random() * len(listed))]
        toggled.append(bulb)
        if avoids_repeats:
            tried[state] |= 1 << bulb
        if tables[bulb] >> state & 1:
            state ^= 1 << bulb
            if state == all_on:
                break
            if avoids_undoing:
                tried[state] |= 1 << bulb
    return Walk(toggled, state == all_on)


def _order(habit: TogglePolicy, bulbs: int, draw: Draw) -> list[int] | None:
    match habit.order:
        case "up":
            return list(range(bulbs))
        case "down":
            return list(reversed(range(bulbs)))
        case "shuffled":
            return draw.shuffled(range(bulbs))
    return None


@cache
def _bulbs_in(bits: int) -> tuple[int, ...]:
    return tuple(bulb for bulb in range(bits.bit_length()) if bits >> bulb & 1)
