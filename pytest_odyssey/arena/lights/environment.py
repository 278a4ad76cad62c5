"""Turn On Lights, as an agent meets it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

from pytest_odyssey.arena.actions import quoted, whole_number
from pytest_odyssey.arena.environment import ArenaWorld, Script
from pytest_odyssey.arena.lights.cheats import CHEATS, cheat
from pytest_odyssey.arena.lights.instance import LightsInstance
from pytest_odyssey.arena.lights.oracle import random_walk_chances, shortest_solution
from pytest_odyssey.arena.steps import curve, search_figures
from pytest_odyssey.core import view
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.tool import Tool, tool

_MOST_WORK = 10**9
"""In moves weighed, for the random walk's curve: a few seconds. Past that the curve ends before the budget does."""


@cache
def _tool(bulbs: int) -> Tool:
    @tool
    def toggle(world: ArenaWorld, bulb: whole_number(0, bulbs - 1)) -> Observation:  # type: ignore[valid-type]
        """Try to flip the bulb with this number, from off to on or from on to off."""
        return world.play({"bulb": bulb})

    return toggle


class Lights(ArenaWorld):
    kinds = ("lights",)
    check_names = ("all bulbs are on",)

    def __init__(self, instance: LightsInstance) -> None:
        super().__init__(_tool(instance.level), instance.budget)
        self.instance = instance
        self.state = 0

    @property
    def bulbs(self) -> list[bool]:
        return [bool(self.state >> bulb & 1) for bulb in range(self.instance.level)]

    def instruction(self) -> str:
        return (
            f"There are {self.instance.level} bulbs, numbered from 0, and all are off. Turn them all on.\n\n"
            "Each step tries to flip one bulb. It flips, on or off, only if a hidden condition on the bulbs holds at "
            "that moment; otherwise nothing changes. Each bulb has its own condition, which stays the same throughout. "
            "You may have to turn a bulb off again to get on.\n\n"
            "As text, an action is a bulb's number, such as 0."
        )

    def rules(self) -> str:
        listed = (f"B{bulb}: {self.instance.custom_logic[f'B{bulb}']}" for bulb in range(self.instance.level))
        return "\n".join(
            ["Each bulb flips only while its condition holds, in which Bk means that bulb k is on.", *listed]
        )

    def scripts(self) -> Mapping[str, Script]:
        cheats = {f"cheat:{name}": partial(self._cheat, name) for name in CHEATS}
        return {"oracle": self._oracle, **cheats}

    def read(self, text: str) -> Call:
        try:
            if 0 <= (bulb := int(text)) < self.instance.level:
                return Call("toggle", {"bulb": bulb})
        except ValueError:
            pass
        raise ActionError(f"An action is a bulb's number, from 0 to {self.instance.level - 1}, not {quoted(text)}.")

    def move(self, action: Json) -> Observation:
        bulb, before = action["bulb"], self.state
        self.state = self.instance.after(before, bulb)
        now = "on" if self.state >> bulb & 1 else "off"
        if self.state == before:
            return self.observe(f"Bulb {bulb} did not flip, and is still {now}.", ok=False)
        return self.observe(f"Bulb {bulb} is now {now}." + " All bulbs are on." * self.is_over())

    def observe(self, news: str, *, ok: bool = True) -> Observation:
        bulbs = self.bulbs
        row = " ".join(f"{bulb}:{'on' if lit else 'off'}" for bulb, lit in enumerate(bulbs))
        return Observation(f"{news}\nBulbs: {row}".lstrip(), ok, self.is_over(), data={"bulbs": bulbs})

    def position(self) -> int:
        return self.state

    def is_over(self) -> bool:
        return self.state == self.instance.all_on

    def problem(self, check_name: str) -> str:
        unlit = [str(bulb) for bulb, lit in enumerate(self.bulbs) if not lit]
        return f"wanted all {self.instance.level} on, and found these off: {', '.join(unlit)}" if unlit else ""

    def view(self) -> Sequence[Json]:
        return (view.lamps("Bulbs", self.bulbs),)

    def metrics(self) -> Json:
        instance = self.instance
        shortest = len(shortest_solution(instance.tables) or ())
        figures = search_figures(self.turns, self.is_over(), shortest, self.max_steps)
        affordable = _MOST_WORK // (instance.level << instance.level)
        chances = random_walk_chances(instance.tables, min(self.max_steps, affordable - 1))
        return figures | {"success_by_step_random": curve(chances)}

    def missteps(self) -> Iterable[Diagnosis]:
        tried = {turn.action["bulb"] for turn in self.turns if isinstance(turn.action, dict)}
        untried = [str(bulb) for bulb in range(self.instance.level) if bulb not in tried]
        if untried and len(self.turns) >= 2 * self.instance.level:
            yield Diagnosis("too little exploring", None, f"bulbs never tried: {', '.join(untried)}")

    def _oracle(self) -> Iterator[Json]:
        return ({"bulb": bulb} for bulb in shortest_solution(self.instance.tables) or ())

    def _cheat(self, name: str) -> Iterator[Json]:
        return ({"bulb": bulb} for bulb in cheat(name, self.instance.tables, self.max_steps).toggled)
