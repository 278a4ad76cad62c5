"""Generates instances of Lights, in which all bulbs must be lit, and each flips only while its hidden condition holds.

The bulbs are put in a hidden order, and each one's condition names a few of the bulbs just before it. Conditions mostly
join with `and`, and mostly want other bulbs off. So lighting one bulb means undoing others, and an agent that only
tries what it has not tried stays stuck a few bulbs short.
"""

from itertools import cycle, islice
from typing import Annotated, NamedTuple

from pydantic import Field

from pytest_odyssey.arena.generator_contract import BadInstance, Draws, ProvedInstance
from pytest_odyssey.arena.lights.cheats import CHEATS, REFLEXES, play_cheat, walk
from pytest_odyssey.arena.lights.instance import MAX_BULBS, LightsInstance
from pytest_odyssey.arena.lights.oracle import shortest_solution
from pytest_odyssey.arena.lights.random_walk import random_walk_chances
from pytest_odyssey.arena.lights.state_sets import every_state, states_where_lit
from pytest_odyssey.arena.schemas import ArenaLevel, Share, Span, Steps
from pytest_odyssey.core.draw import Draw

_CHANCE_OF_NOT = 0.75
"""The chance that a condition wants a bulb off, and not on."""
_CHANCE_OF_AND = 0.8
"""The chance that a test is joined to a condition by `and`, and not by `or`."""
_SPARE_CANDIDATES = 1
"""A condition chooses its bulbs from those just before its own in the hidden order: `depth` and this many more."""


class LightsLevel(ArenaLevel):
    """A Lights level sets the size of the row, and how hard it must be to light by luck."""

    max_steps: Steps = 200
    bulbs: Span[Annotated[int, Field(strict=True, ge=2, le=MAX_BULBS)]] = (9, 10)
    depth: Annotated[int, Field(strict=True, ge=1, lt=MAX_BULBS)] = 3
    """The most bulbs that one condition names."""
    shortest: Span[Steps] = (10, 16)
    """The length of the shortest solution."""
    random_chance: Share = 0.01
    """The highest chance of success that a random walk may have."""
    reflex_runs: Annotated[int, Field(strict=True, ge=0, le=10_000)] = 48
    """How many runs of the policies that try untried moves must all fail."""


class _Condition(NamedTuple):
    """A condition carries its truth table beside its text, so that the many rejected instances need no parsing."""

    text: str
    table: int
    """The states of the row in which it holds, as the bits of an integer. `state_sets` explains how."""


def draft(level: LightsLevel, draws: Draws) -> ProvedInstance:
    """Draw a row of bulbs. Raises BadInstance unless it is solvable, and as hard as the level asks."""
    draw = draws.rules
    bulbs = draw.integer(*level.bulbs)
    hidden_order = draw.shuffled(range(bulbs))
    conditions = {}
    for position, bulb in enumerate(hidden_order):
        earliest = max(0, position - level.depth - _SPARE_CANDIDATES)
        conditions[bulb] = _draw_condition(hidden_order[earliest:position], bulbs, level.depth, draw)

    tables = tuple(conditions[bulb].table for bulb in range(bulbs))
    _screen(tables, level, draw)

    logic = {f"B{bulb}": condition.text for bulb, condition in conditions.items()}
    written = {"idx": 0, "level": bulbs, "custom_logic": logic, "max_steps": level.max_steps}
    return ProvedInstance(written, LightsInstance.model_validate(written))


def _screen(tables: tuple[int, ...], level: LightsLevel, draw: Draw) -> None:
    """Raise BadInstance unless the row is as hard as the level asks. The cheapest tests come first."""
    solution = shortest_solution(tables)
    min_length, max_length = level.shortest
    if not solution or not min_length <= len(solution) <= min(max_length, level.max_steps):
        raise BadInstance("its shortest solution is outside `shortest` or over `max_steps`")
    # Reflexes and cheats are policies that learn nothing. The reflexes are the stronger ones.
    for policy in islice(cycle(REFLEXES), level.reflex_runs):
        if walk(policy, tables, level.max_steps, draw).passed:
            raise BadInstance("trying untried moves passes it: raise `bulbs` or `shortest`, or lower `reflex_runs`")
    for name in CHEATS:
        if play_cheat(name, tables, level.max_steps).passed:
            raise BadInstance(f"cheat:{name} passes it")
    chance_by_last_step = random_walk_chances(tables, level.max_steps)[-1]
    if chance_by_last_step > level.random_chance:
        raise BadInstance("a random walk's chance is above `random_chance`")


def _draw_condition(candidates: list[int], bulbs: int, depth: int, draw: Draw) -> _Condition:
    """Draw a chain of tests on some of the candidate bulbs, such as "((not B3 and B1) or not B4)"."""
    if not candidates:
        return _Condition("True", every_state(bulbs))
    max_tests = min(depth, len(candidates))
    min_tests = min(2, max_tests)
    first_bulb, *other_bulbs = draw.sample(candidates, draw.integer(min_tests, max_tests))
    text, table = _draw_test(first_bulb, bulbs, draw)
    for bulb in other_bulbs:
        test = _draw_test(bulb, bulbs, draw)
        if draw.chance(_CHANCE_OF_AND):
            text = f"({text} and {test.text})"
            table &= test.table
        else:
            text = f"({text} or {test.text})"
            table |= test.table
    return _Condition(text, table)


def _draw_test(bulb: int, bulbs: int, draw: Draw) -> _Condition:
    """Draw the condition that this one bulb is off, or the condition that it is on."""
    lit = states_where_lit(bulbs)[bulb]
    if draw.chance(_CHANCE_OF_NOT):
        return _Condition(f"not B{bulb}", every_state(bulbs) ^ lit)
    return _Condition(f"B{bulb}", lit)
