"""Implements the environment of Turn On Lights: what an agent is told, what it can do, and how it is graded."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial

from pytest_odyssey.arena.actions import quoted, whole_number
from pytest_odyssey.arena.environment import ArenaWorld, Script
from pytest_odyssey.arena.lights.cheats import CHEATS, play_cheat
from pytest_odyssey.arena.lights.instance import LightsInstance
from pytest_odyssey.arena.lights.oracle import shortest_solution
from pytest_odyssey.arena.lights.random_walk import random_walk_chances
from pytest_odyssey.arena.lights.state_sets import ALL_OFF, all_on
from pytest_odyssey.arena.metrics import curve, search_metrics
from pytest_odyssey.core import view
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.tool import Tool, tool

_MAX_RANDOM_WALK_MOVES = 10**9
"""Limits the work, to a few seconds, of computing a random player's chance of success by each step.

A move is one bulb in one state at one step. The curve of those chances ends early if it would take more.
"""


@cache
def _toggle_tool(bulbs: int) -> Tool:
    """Make the tool, whose schema allows only the bulbs that this row has."""

    @tool
    def toggle(world: ArenaWorld, bulb: whole_number(0, bulbs - 1)) -> Observation:  # type: ignore[valid-type]
        """Try to flip the bulb with this number, from off to on or from on to off."""
        return world.play({"bulb": bulb})

    return toggle


class Lights(ArenaWorld):
    """Lights is a row of bulbs that are all off at first. The agent passes by turning them all on."""

    kinds = ("lights",)
    check_names = ("all bulbs are on",)

    def __init__(self, instance: LightsInstance) -> None:
        super().__init__(_toggle_tool(instance.level), instance.budget)
        self.instance = instance
        self.bulb_count = instance.level  # the file format calls the number of bulbs `level`
        self.state = ALL_OFF
        """Bit k says whether bulb k is on."""

    @property
    def bulbs(self) -> list[bool]:
        """For each bulb, whether it is on."""
        return [bool((self.state >> bulb) & 1) for bulb in range(self.bulb_count)]

    def instruction(self) -> str:
        return (
            f"There are {self.bulb_count} bulbs, numbered from 0, and all are off. Turn them all on.\n\n"
            "Each step tries to flip one bulb. It flips, on or off, only if a hidden condition on the bulbs holds at "
            "that moment; otherwise nothing changes. Each bulb has its own condition, which stays the same throughout. "
            "You may have to turn a bulb off again to get on.\n\n"
            "As text, an action is a bulb's number, such as 0."
        )

    def rules(self) -> str:
        lines = ["Each bulb flips only while its condition holds, in which Bk means that bulb k is on."]
        for bulb in range(self.bulb_count):
            name = f"B{bulb}"
            lines.append(f"{name}: {self.instance.custom_logic[name]}")
        return "\n".join(lines)

    def scripts(self) -> Mapping[str, Script]:
        cheats = {f"cheat:{name}": partial(self._cheat_actions, name) for name in CHEATS}
        return {"oracle": self._oracle_actions, **cheats}

    def parse_action(self, text: str) -> Call:
        try:
            bulb = int(text)
        except ValueError:
            bulb = None
        if bulb is None or not 0 <= bulb < self.bulb_count:
            raise ActionError(f"An action is a bulb's number, from 0 to {self.bulb_count - 1}, not {quoted(text)}.")
        return Call("toggle", {"bulb": bulb})

    def apply(self, action: Json) -> Observation:
        bulb = action["bulb"]
        state_before = self.state
        self.state = self.instance.after(state_before, bulb)
        on_or_off = "on" if (self.state >> bulb) & 1 else "off"
        if self.state == state_before:
            return self.observe(f"Bulb {bulb} did not flip, and is still {on_or_off}.", ok=False)
        message = f"Bulb {bulb} is now {on_or_off}."
        if self.is_over():
            message += " All bulbs are on."
        return self.observe(message)

    def observe(self, message: str, *, ok: bool = True) -> Observation:
        bulbs = self.bulbs
        row = " ".join(f"{bulb}:{'on' if lit else 'off'}" for bulb, lit in enumerate(bulbs))
        text = f"{message}\nBulbs: {row}".lstrip()
        return Observation(text, ok, done=self.is_over(), data={"bulbs": bulbs})

    def state_key(self) -> int:
        return self.state

    def is_over(self) -> bool:
        return self.state == all_on(self.bulb_count)

    def check_failure(self, check_name: str) -> str:
        unlit = [str(bulb) for bulb, lit in enumerate(self.bulbs) if not lit]
        if not unlit:
            return ""
        return f"wanted all {self.bulb_count} on, and found these off: {', '.join(unlit)}"

    def view(self) -> Sequence[Json]:
        return (view.lamps("Bulbs", self.bulbs),)

    def metrics(self) -> Json:
        solution = shortest_solution(self.instance.tables) or []
        metrics = search_metrics(self.steps, self.is_over(), len(solution), self.max_steps)

        # Each step of the random walk's curve weighs every bulb in every state.
        moves_per_step = self.bulb_count * 2**self.bulb_count
        last_affordable_step = _MAX_RANDOM_WALK_MOVES // moves_per_step - 1
        chances = random_walk_chances(self.instance.tables, min(self.max_steps, last_affordable_step))
        metrics["success_by_step_random"] = curve(chances)
        return metrics

    def own_diagnoses(self) -> Iterable[Diagnosis]:
        tried = {action["bulb"] for action in self.valid_actions()}
        untried = [str(bulb) for bulb in range(self.bulb_count) if bulb not in tried]
        had_time_to_try_all = len(self.steps) >= 2 * self.bulb_count
        if untried and had_time_to_try_all:
            yield Diagnosis("too little exploring", None, f"bulbs never tried: {', '.join(untried)}")

    def _oracle_actions(self) -> list[Json]:
        solution = shortest_solution(self.instance.tables) or []
        return [{"bulb": bulb} for bulb in solution]

    def _cheat_actions(self, name: str) -> list[Json]:
        walk = play_cheat(name, self.instance.tables, self.max_steps)
        return [{"bulb": bulb} for bulb in walk.toggled]
