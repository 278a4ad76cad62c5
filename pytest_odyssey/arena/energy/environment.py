"""Energy Dispatch, as an agent meets it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Annotated, Any

from pydantic import Field

from pytest_odyssey.arena.actions import json_object, quoted
from pytest_odyssey.arena.energy.grid import BATTERY_PRICE, COLLAPSE, PlantSettings, PowerGrid, Report
from pytest_odyssey.arena.energy.instance import SOURCES, SPARE_STEPS, Capacity, EnergyInstance
from pytest_odyssey.arena.energy.oracle import passing_plan
from pytest_odyssey.arena.energy.policies import Policies, best_of, run, scarce_days
from pytest_odyssey.arena.environment import ArenaWorld, Script
from pytest_odyssey.arena.steps import success_curve
from pytest_odyssey.core import view
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.tool import Tool, tool

_LARGEST_COMMAND = 1e12
_REPORTED_RUNS = range(1, 9)
"""Run 0 of the random policy is the cheat, which a generated instance has been screened against."""


def _ranges(capacity: Capacity) -> dict[str, tuple[float, float]]:
    sources = {source: (0.0, most) for source, most in zip(SOURCES, capacity.three, strict=True)}
    return sources | {"battery": (0.0 - capacity.battery, capacity.battery)}


@lru_cache(32)
def _tool(capacity: Capacity) -> Tool:
    def dispatch(
        world: ArenaWorld, thermal: Any = 0.0, wind: Any = 0.0, solar: Any = 0.0, battery: Any = 0.0
    ) -> Observation:
        """Give the day's commands to the three sources and the battery, which discharges above 0 and charges below."""
        return world.play({"thermal": thermal, "wind": wind, "solar": solar, "battery": battery})

    for name, (low, high) in _ranges(capacity).items():
        dispatch.__annotations__[name] = Annotated[float, Field(strict=True, ge=low, le=high)]
    return tool(dispatch)


class Energy(ArenaWorld):
    kinds = ("energy",)
    check_names = ("the grid lasts", "stability", "carbon")

    def __init__(self, instance: EnergyInstance) -> None:
        super().__init__(_tool(instance.capacity), instance.max_steps or instance.horizon + SPARE_STEPS)
        self.instance = instance
        self.grid = PowerGrid(instance)

    def instruction(self) -> str:
        instance = self.instance
        return (
            f"You run a power grid for {instance.horizon} days, one step a day. At the end, stability must be above "
            f"{instance.target_stability:.3f} and carbon below {instance.target_carbon:.3f}.\n\n"
            "Each day you give a command to three sources and a battery. A source puts out its command times that "
            "day's efficiency, which is hidden. Thermal power is steady; wind and sun each follow a cycle. You pay for "
            "the command, whatever comes out. The battery starts empty and loses nothing; a command above 0 discharges "
            f"it, and one below 0 charges it from the day's output.\n{self._plant()}\n\n"
            "Supply must meet the day's demand, and cost must stay within its budget. On some days the budget may not "
            f"buy enough without the battery. After {COLLAPSE} days in a row with either limit broken, the grid "
            "collapses. Stability is an average over the days; it suffers much from a broken limit, and a little from "
            "every change in the commands. Carbon is thermal power's share of all the supply so far.\n\n"
            'As text, an action is JSON, such as {"thermal": 300, "wind": 80, "solar": 40, "battery": -10}. There, a '
            "command beyond its capacity is cut to it."
        )

    def rules(self) -> str:
        instance, weather = self.instance, self.instance.world
        periods = {"Wind": weather.wind_period, "The sun": weather.solar_period}
        lines = [
            f"A day's stability is 1 - 0.5 * min(1, ramp / {self.grid.full_ramp:g}) - 0.5 for each limit broken, and "
            "not below 0. The ramp is the sum of the absolute changes in the four commands since the day before. "
            "Supply is the three outputs plus the battery's flow. All of it counts in carbon, even above demand.",
            *(f"{source} repeats about every {period} days." for source, period in periods.items() if period),
            f"Days that need the battery: {', '.join(map(str, scarce_days(instance))) or 'none'}.",
            "day, demand, budget, and the efficiencies of thermal, wind and solar:",
        ]
        for day in range(instance.horizon):
            efficiencies = " ".join(f"{each:.3f}" for each in instance.efficiencies(day))
            lines.append(f"{day} {instance.demand[day]:.2f} {instance.budget[day]:.2f} {efficiencies}")
        return "\n".join(lines)

    def scripts(self) -> Mapping[str, Script]:
        cheats = {f"cheat:{name}": partial(self._cheat, name) for name in Policies(self.instance).cheats()}
        return {"oracle": lambda: (commands._asdict() for commands in passing_plan(self.instance) or ()), **cheats}

    def read(self, text: str) -> Call:
        try:
            written = json_object(text)
        except ValueError as error:
            raise ActionError(
                f'{error} One reads like {{"thermal": 300, "wind": 80}}. The day has not passed.'
            ) from None
        action = {}
        for name, (low, high) in _ranges(self.instance.capacity).items():
            command = written.pop(name, 0)
            if type(command) not in (int, float) or not abs(command) <= _LARGEST_COMMAND:
                wanted = f"a number from {low:g} to {high:g}"
                raise ActionError(f"{name} must be {wanted}, not {quoted(command)}. The day has not passed.")
            action[name] = float(min(high, max(low, command)))
        unknown = ", ".join(map(quoted, list(written)[:5]))
        return Call("dispatch", action, unknown and f"Left out: {unknown}. The commands are {', '.join(action)}.")

    def move(self, action: Json) -> Observation:
        self.grid.dispatch(PlantSettings(**action))
        return self.observe("")

    def opening(self) -> Observation:
        instance = self.instance
        seen = self.observe(self._plant())
        prices = instance.prices.model_dump() | {"battery": BATTERY_PRICE}
        seen.data.update(capacity=instance.capacity.model_dump(), prices=prices)
        return seen

    def observe(self, news: str, *, ok: bool = True) -> Observation:
        instance, grid = self.instance, self.grid
        today = min(grid.day, instance.horizon - 1)
        data: Json = {
            "day": grid.day,
            "demand": round(instance.demand[today], 2),
            "budget": round(instance.budget[today], 2),
            "stability": round(grid.stability, 3),
            "carbon": round(grid.carbon, 3),
            "charge": round(grid.charge, 2),
            "target_stability": round(instance.target_stability, 3),
            "target_carbon": round(instance.target_carbon, 3),
            "yesterday": None,
        }
        lines = [news]
        if grid.last:
            data["yesterday"], told = self._yesterday(grid.last)
            lines += told
        lines.append(
            f"Stability {data['stability']:.3f} (target above {data['target_stability']:.3f}), carbon "
            f"{data['carbon']:.3f} (target below {data['target_carbon']:.3f}), charge {data['charge']:.2f}."
        )
        asked = f"demand {data['demand']:.2f}, budget {data['budget']:.2f}"
        ending = "The grid has collapsed" if grid.collapsed else "The last day is over"
        lines.append(f"{ending}, at day {grid.day} ({asked})." if grid.done else f"Day {grid.day}: {asked}.")
        return Observation("\n".join(lines).lstrip(), ok, grid.done, data=data)

    def position(self) -> int:
        return self.grid.day

    def is_over(self) -> bool:
        return self.grid.done

    def problem(self, check_name: str) -> str:
        grid, instance = self.grid, self.instance
        if check_name == "stability" and not grid.stability > instance.target_stability:
            return f"wanted above {instance.target_stability:.4f}, and found {grid.stability:.4f}"
        if check_name == "carbon" and not grid.carbon < instance.target_carbon:
            return f"wanted below {instance.target_carbon:.4f}, and found {grid.carbon:.4f}"
        if check_name == "the grid lasts" and (grid.collapsed or not grid.done):
            ended = "collapsed" if grid.collapsed else "stopped"
            return f"wanted {instance.horizon} days, and it {ended} after {grid.day}"
        return ""

    def view(self) -> Sequence[Json]:
        grid, last = self.grid, self.grid.last
        if last is None:
            return ()
        mix = {
            name: round(amount, 1)
            for name, amount in zip(PlantSettings._fields, (*last.output, last.flow), strict=True)
        }
        balance = {"supply": last.supply, "demand": self.instance.demand[grid.day - 1], "charge": grid.charge}
        return (
            view.bars("Energy mix", mix),
            view.lines("Supply and demand", {name: round(amount, 1) for name, amount in balance.items()}),
            view.lines(
                "Stability and carbon", {"stability": round(grid.stability, 3), "carbon": round(grid.carbon, 3)}
            ),
        )

    def metrics(self) -> Json:
        grid, policies = self.grid, Policies(self.instance)
        at_random = [run(self.instance, policies.at_random(each))[0] for each in _REPORTED_RUNS]
        return {
            "share_of_days_lasted": {"part": grid.day, "whole": self.instance.horizon},
            "days_with_a_limit_broken": {"part": grid.broken_days, "whole": grid.day},
            "success_by_step": success_curve([len(self.turns) if grid.margin > 0 else None], self.max_steps),
            "success_by_step_random": success_curve(
                [each.day if each.margin > 0 else None for each in at_random], self.max_steps
            ),
        }

    def missteps(self) -> Iterable[Diagnosis]:
        grid, last = self.grid, len(self.turns)
        made = [turn.action for turn in self.turns if isinstance(turn.action, dict)]
        if grid.collapsed:
            days = range(grid.day - COLLAPSE, grid.day)
            if set(days) <= set(scarce_days(self.instance)):
                yield Diagnosis("battery not ready", last, f"days {days[0]} to {days[-1]} needed it, and broke a limit")
            else:
                yield Diagnosis("collapse", last, f"days {days[0]} to {days[-1]} each broke a limit")
        elif grid.done:
            for name in self.check_names:
                if problem := self.problem(name):
                    yield Diagnosis(f"{name} target missed", None, problem)
        idle = [source for source in SOURCES[1:] if 10 * sum(action[source] > 0 for action in made) < len(made)]
        if idle and len(made) >= 20:
            yield Diagnosis("too little exploring", None, f"{' and '.join(idle)} hardly ran, and so showed no cycle")

    def _cheat(self, name: str) -> Iterator[Json]:
        _, made = best_of(self.instance, Policies(self.instance).cheats()[name])
        return (commands._asdict() for commands in made)

    def _plant(self) -> str:
        instance = self.instance
        sources = zip(
            SOURCES, instance.capacity.three, instance.prices.three, instance.initial_rated.three, strict=True
        )
        lines = [
            f"{name}: up to {most:g}, at {price:g} a unit; set to {start:.2f} before day 0"
            for name, most, price, start in sources
        ]
        return "\n".join([*lines, f"battery: holds {instance.capacity.battery:g}, at {BATTERY_PRICE} a unit of flow"])

    def _yesterday(self, last: Report) -> tuple[Json, list[str]]:
        day = self.grid.day - 1
        output = {source: round(amount, 1) for source, amount in zip(SOURCES, last.output, strict=True)}
        flow, supply, cost = round(last.flow, 1) + 0.0, round(last.supply, 1), round(last.cost, 1)
        demand, budget = self.instance.demand[day], self.instance.budget[day]
        sources = (
            f"{name} {output[name]:.1f} of {command:.1f}" for name, command in zip(SOURCES, last.commands, strict=False)
        )
        told = [
            f"Day {day} put out: {', '.join(sources)} commanded; battery flow {flow:.1f}.",
            f"Supply {supply:.1f} for demand {demand:.1f}{f', SHORT by {demand - last.supply:.1f}' * last.short}. "
            f"Cost {cost:.1f} of budget {budget:.1f}{f', OVER by {last.cost - budget:.1f}' * last.over}.",
        ]
        if self.grid.streak:
            told.append(f"Days in a row with a limit broken: {self.grid.streak} of {COLLAPSE}.")
        return {
            "output": output,
            "flow": flow,
            "supply": supply,
            "cost": cost,
            "short": last.short,
            "over": last.over,
        }, told
