"""Our own rows of bulbs."""

from typing import Annotated

from pydantic import Field

from pytest_odyssey.arena.drafts import Draft, Draws, Rejected
from pytest_odyssey.arena.formats import Level, Share, Span, Steps
from pytest_odyssey.arena.lights.instance import MAX_BULBS, LightsInstance
from pytest_odyssey.arena.lights.policies import HABITS, by_habit, random_walk_chances, shortest_solution
from pytest_odyssey.core.draw import Draw


class LightsLevel(Level):
    max_steps: Steps = 200
    bulbs: Span[Annotated[int, Field(strict=True, ge=2, le=MAX_BULBS)]] = (9, 10)
    depth: Annotated[int, Field(strict=True, ge=1, lt=MAX_BULBS)] = 3
    """The most bulbs that one condition names."""
    shortest: Span[Steps] = (10, 16)
    """The length of the shortest solution."""
    random_chance: Share = 0.01
    """The most that a random walk's chance of success may be."""


def draft(level: LightsLevel, draws: Draws) -> Draft:
    draw = draws.rules
    names = draw.shuffled(f"B{bulb}" for bulb in range(draw.integer(*level.bulbs)))
    logic = {name: _condition(names[:place], level.depth, draw) for place, name in enumerate(names)}
    written = {"idx": 0, "level": len(names), "custom_logic": logic, "max_steps": level.max_steps}
    instance = LightsInstance.model_validate(written)
    solution = shortest_solution(instance)
    if not solution or not level.shortest[0] <= len(solution) <= min(level.shortest[1], level.max_steps):
        raise Rejected("its shortest solution is outside `shortest` or over `max_steps`")
    for name, habit in HABITS.items():
        if any(state == instance.all_on for _, state in by_habit(instance, habit)):
            raise Rejected(f"cheat:{name} passes it")
    if any(chance > level.random_chance for chance in random_walk_chances(instance)):
        raise Rejected("a random walk's chance is above `random_chance`")
    return Draft(written, instance)


def _condition(earlier: list[str], depth: int, draw: Draw) -> str:
    if not earlier:
        return "True"
    named = draw.sample(earlier, draw.integer(1, min(depth, len(earlier))))
    condition, *others = (f"not {name}" if draw.chance(0.5) else name for name in named)
    for other in others:
        condition = f"({condition} {draw.choice(('and', 'or'))} {other})"
    return condition
