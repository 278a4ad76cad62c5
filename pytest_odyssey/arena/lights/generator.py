"""Our own rows of bulbs.

Conditions mostly join with `and`, want other bulbs off, and name bulbs that are near in the hidden order. So lighting
one bulb means undoing others, and an agent that only tries what it has not tried stays stuck a few bulbs short.
"""

from itertools import cycle, islice
from typing import Annotated, NamedTuple

from pydantic import Field

from pytest_odyssey.arena.generator_contract import BadInstance, Draws, ProvedInstance
from pytest_odyssey.arena.lights.cheats import CHEATS, REFLEXES, cheat, walk
from pytest_odyssey.arena.lights.instance import MAX_BULBS, LightsInstance, every_state, lit_in
from pytest_odyssey.arena.lights.oracle import random_walk_chances, shortest_solution
from pytest_odyssey.arena.schemas import ArenaLevel, Share, Span, Steps
from pytest_odyssey.core.draw import Draw

_NEGATED = 0.75
"""The chance that a condition wants a bulb off."""
_JOINED_BY_AND = 0.8
_REACH = 1
"""A condition chooses among the last `depth` bulbs before its own, and so many more."""


class LightsLevel(ArenaLevel):
    max_steps: Steps = 200
    bulbs: Span[Annotated[int, Field(strict=True, ge=2, le=MAX_BULBS)]] = (9, 10)
    depth: Annotated[int, Field(strict=True, ge=1, lt=MAX_BULBS)] = 3
    """The most bulbs that one condition names."""
    shortest: Span[Steps] = (10, 16)
    """The length of the shortest solution."""
    random_chance: Share = 0.01
    """The most that a random walk's chance of success may be."""
    reflex_runs: Annotated[int, Field(strict=True, ge=0, le=10_000)] = 48
    """How many runs of trying what has not been tried must all fail, each with a random stream of its own."""


class _Condition(NamedTuple):
    """Most drafts are rejected, so the truth table is built beside the text, which is parsed only in the end."""

    text: str
    table: int


def draft(level: LightsLevel, draws: Draws) -> ProvedInstance:
    draw = draws.rules
    bulbs = draw.integer(*level.bulbs)
    order = draw.shuffled(range(bulbs))
    conditions = {}
    for place, bulb in enumerate(order):
        near = order[max(0, place - level.depth - _REACH) : place]
        conditions[bulb] = _condition(near, bulbs, level.depth, draw)
    _screen(tuple(conditions[bulb].table for bulb in range(bulbs)), level, draw)
    logic = {f"B{bulb}": condition.text for bulb, condition in conditions.items()}
    written = {"idx": 0, "level": bulbs, "custom_logic": logic, "max_steps": level.max_steps}
    return ProvedInstance(written, LightsInstance.model_validate(written))


def _screen(tables: tuple[int, ...], level: LightsLevel, draw: Draw) -> None:
    """Raise BadInstance unless the row is as hard as the level asks. The cheapest tests come first."""
    solution = shortest_solution(tables)
    if not solution or not level.shortest[0] <= len(solution) <= min(level.shortest[1], level.max_steps):
        raise BadInstance("its shortest solution is outside `shortest` or over `max_steps`")
    for habit in islice(cycle(REFLEXES), level.reflex_runs):
        if walk(habit, tables, level.max_steps, draw).passed:
            raise BadInstance("trying untried moves passes it: raise `bulbs` or `shortest`, or lower `reflex_runs`")
    for name in CHEATS:
        if cheat(name, tables, level.max_steps).passed:
            raise BadInstance(f"cheat:{name} passes it")
    if random_walk_chances(tables, level.max_steps)[-1] > level.random_chance:
        raise BadInstance("a random walk's chance is above `random_chance`")


def _condition(near: list[int], bulbs: int, depth: int, draw: Draw) -> _Condition:
    """A chain of tests on some of the near bulbs: at least two, where there are two and `depth` allows."""
    if not near:
        return _Condition("True", every_state(bulbs))
    most = min(depth, len(near))
    first, *others = draw.sample(near, draw.integer(min(2, most), most))
    text, table = _test(first, bulbs, draw)
    for other in others:
        test = _test(other, bulbs, draw)
        if draw.chance(_JOINED_BY_AND):
            text, table = f"({text} and {test.text})", table & test.table
        else:
            text, table = f"({text} or {test.text})", table | test.table
    return _Condition(text, table)


def _test(bulb: int, bulbs: int, draw: Draw) -> _Condition:
    lit = lit_in(bulbs)[bulb]
    if draw.chance(_NEGATED):
        return _Condition(f"not B{bulb}", every_state(bulbs) ^ lit)
    return _Condition(f"B{bulb}", lit)
