"""Implements the environment of Energy Dispatch: what an agent is told, what it can do, and how it is graded."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Annotated, Any

from pydantic import Field

from pytest_odyssey.arena.actions import json_object, quoted
from pytest_odyssey.arena.diagnoses import MIN_STEPS_TO_JUDGE_EXPLORING
from pytest_odyssey.arena.energy.grid import (
    BATTERY_PRICE,
    DAYS_TO_COLLAPSE,
    DayReport,
    PlantSettings,
    PowerGrid,
    scarce_days,
)
from pytest_odyssey.arena.energy.instance import RENEWABLES, SOURCES, SPARE_STEPS, Capacity, EnergyInstance
from pytest_odyssey.arena.energy.oracle import passing_plan
from pytest_odyssey.arena.energy.policies import Policies, best_of, simulate
from pytest_odyssey.arena.environment import ArenaWorld, Script
from pytest_odyssey.arena.metrics import success_curve
from pytest_odyssey.core import view
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.tool import Tool, tool

_LARGEST_COMMAND = 1e12
_MAX_UNKNOWN_KEYS_SHOWN = 5
_REPORTED_RUNS = range(1, 9)
"""The numbers of the random policy's runs that the metrics show. Run 0 is left out: instances are made to defeat it."""


def _command_ranges(capacity: Capacity) -> dict[str, tuple[float, float]]:
    """Return the lowest and the highest value of each command."""
    return {
        "thermal": (0.0, capacity.thermal),
        "wind": (0.0, capacity.wind),
        "solar": (0.0, capacity.solar),
        "battery": (0.0 - capacity.battery, capacity.battery),  # a bare minus would give -0.0 for a capacity of 0
    }


@lru_cache(maxsize=32)
def _dispatch_tool(capacity: Capacity) -> Tool:
    """Make the tool, whose schema holds this plant's capacities."""

    def dispatch(
        world: ArenaWorld, thermal: Any = 0.0, wind: Any = 0.0, solar: Any = 0.0, battery: Any = 0.0
    ) -> Observation:
        """Give the day's commands to the three sources and the battery, which discharges above 0 and charges below."""
        return world.play({"thermal": thermal, "wind": wind, "solar": solar, "battery": battery})

    for name, (low, high) in _command_ranges(capacity).items():
        dispatch.__annotations__[name] = Annotated[float, Field(strict=True, ge=low, le=high)]
    return tool(dispatch)


class Energy(ArenaWorld):
    """Energy is a power grid that is run a day at a time. The agent passes by lasting, and beating two targets."""

    kinds = ("energy",)
    check_names = ("the grid lasts", "stability", "carbon")

    def __init__(self, instance: EnergyInstance) -> None:
        max_steps = instance.max_steps or (instance.horizon + SPARE_STEPS)
        super().__init__(_dispatch_tool(instance.capacity), max_steps)
        self.instance = instance
        self.grid = PowerGrid(instance)

    # What the agent is told beforehand.

    def instruction(self) -> str:
        instance = self.instance
        return (
            f"You run a power grid for {instance.horizon} days, one step a day. At the end, stability must be above "
            f"{instance.target_stability:.3f} and carbon below {instance.target_carbon:.3f}.\n\n"
            "Each day you give a command to three sources and a battery. A source puts out its command times that "
            "day's efficiency, which is hidden. Thermal power is steady; wind and sun each follow a cycle. You pay for "
            "the command, whatever comes out. The battery starts empty and loses nothing; a command above 0 discharges "
            f"it, and one below 0 charges it from the day's output.\n{self._describe_plant()}\n\n"
            "Supply must meet the day's demand, and cost must stay within its budget. On some days the budget may not "
            f"buy enough without the battery. After {DAYS_TO_COLLAPSE} days in a row with either limit broken, the "
            "grid collapses. Stability is an average over the days; it suffers much from a broken limit, and a little "
            "from every change in the commands. Carbon is thermal power's share of all the supply so far.\n\n"
            'As text, an action is JSON, such as {"thermal": 300, "wind": 80, "solar": 40, "battery": -10}. There, a '
            "command beyond its capacity is cut to it."
        )

    def rules(self) -> str:
        instance = self.instance
        lines = [
            f"A day's stability is 1 - 0.5 * min(1, ramp / {self.grid.full_ramp:g}) - 0.5 for each limit broken, and "
            "not below 0. The ramp is the sum of the absolute changes in the four commands since the day before. "
            "Supply is the three outputs plus the battery's flow. All of it counts in carbon, even above demand."
        ]
        if instance.world.wind_period:
            lines.append(f"Wind repeats about every {instance.world.wind_period} days.")
        if instance.world.solar_period:
            lines.append(f"The sun repeats about every {instance.world.solar_period} days.")
        scarce = ", ".join(str(day) for day in scarce_days(instance))
        lines.append(f"Days that need the battery: {scarce or 'none'}.")
        lines.append("day, demand, budget, and the efficiencies of thermal, wind and solar:")
        for day in range(instance.horizon):
            efficiencies = " ".join(f"{efficiency:.3f}" for efficiency in instance.efficiencies(day))
            lines.append(f"{day} {instance.demand[day]:.2f} {instance.budget[day]:.2f} {efficiencies}")
        return "\n".join(lines)

    def opening(self) -> Observation:
        observation = self.observe(self._describe_plant())
        observation.data["capacity"] = self.instance.capacity.model_dump()
        observation.data["prices"] = self.instance.prices.model_dump() | {"battery": BATTERY_PRICE}
        return observation

    def _describe_plant(self) -> str:
        instance = self.instance
        lines = []
        for index, source in enumerate(SOURCES):
            capacity = instance.capacity.by_source[index]
            price = instance.prices.by_source[index]
            initial = instance.initial_rated.by_source[index]
            lines.append(f"{source}: up to {capacity:g}, at {price:g} a unit; set to {initial:.2f} before day 0")
        lines.append(f"battery: holds {instance.capacity.battery:g}, at {BATTERY_PRICE} a unit of flow")
        return "\n".join(lines)

    # A step.

    def parse_action(self, text: str) -> Call:
        """Read text such as {"thermal": 300}. A missing command is 0, and one out of range is cut to its range."""
        try:
            written = json_object(text)
        except ValueError as error:
            example = '{"thermal": 300, "wind": 80}'
            raise ActionError(f"{error} One reads like {example}. The day has not passed.") from None
        action = {}
        for name, (low, high) in _command_ranges(self.instance.capacity).items():
            command = written.get(name, 0)
            if not _is_usable_number(command):
                wanted = f"a number from {low:g} to {high:g}"
                raise ActionError(f"{name} must be {wanted}, not {quoted(command)}. The day has not passed.")
            action[name] = float(min(high, max(low, command)))
        unknown_keys = [key for key in written if key not in action]
        if not unknown_keys:
            return Call("dispatch", action)
        left_out = ", ".join(quoted(key) for key in unknown_keys[:_MAX_UNKNOWN_KEYS_SHOWN])
        return Call("dispatch", action, f"Left out: {left_out}. The commands are {', '.join(action)}.")

    def apply(self, action: Json) -> Observation:
        self.grid.dispatch(PlantSettings(**action))
        return self.observe("")

    def observe(self, message: str, *, ok: bool = True) -> Observation:
        instance = self.instance
        grid = self.grid
        today = min(grid.day, instance.horizon - 1)  # after the last day, its demand and budget stay on show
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
        lines = [message]
        if grid.last_report:
            data["yesterday"] = _rounded(grid.last_report)
            lines += self._describe_yesterday(grid.last_report, data["yesterday"])
        lines.append(
            f"Stability {data['stability']:.3f} (target above {data['target_stability']:.3f}), carbon "
            f"{data['carbon']:.3f} (target below {data['target_carbon']:.3f}), charge {data['charge']:.2f}."
        )
        limits = f"demand {data['demand']:.2f}, budget {data['budget']:.2f}"
        if grid.collapsed:
            lines.append(f"The grid has collapsed, at day {grid.day} ({limits}).")
        elif grid.done:
            lines.append(f"The last day is over, at day {grid.day} ({limits}).")
        else:
            lines.append(f"Day {grid.day}: {limits}.")
        return Observation("\n".join(lines).lstrip(), ok, done=grid.done, data=data)

    def _describe_yesterday(self, report: DayReport, rounded: Json) -> list[str]:
        day = self.grid.day - 1
        demand = self.instance.demand[day]
        budget = self.instance.budget[day]
        commands = report.commands._asdict()
        outputs = ", ".join(f"{source} {rounded['output'][source]:.1f} of {commands[source]:.1f}" for source in SOURCES)
        supply = f"Supply {rounded['supply']:.1f} for demand {demand:.1f}"
        if report.short:
            supply += f", SHORT by {demand - report.supply:.1f}"
        cost = f"Cost {rounded['cost']:.1f} of budget {budget:.1f}"
        if report.over:
            cost += f", OVER by {report.cost - budget:.1f}"
        lines = [f"Day {day} put out: {outputs} commanded; battery flow {rounded['flow']:.1f}.", f"{supply}. {cost}."]
        if self.grid.broken_streak:
            lines.append(f"Days in a row with a limit broken: {self.grid.broken_streak} of {DAYS_TO_COLLAPSE}.")
        return lines

    def state_key(self) -> int:
        return self.grid.day  # every valid action begins a new day, so the day tells the states apart

    def is_over(self) -> bool:
        return self.grid.done

    def view(self) -> Sequence[Json]:
        grid = self.grid
        report = grid.last_report
        if report is None:
            return ()
        mix = dict(zip(SOURCES, report.output, strict=True)) | {"battery": report.flow}
        balance = {"supply": report.supply, "demand": self.instance.demand[grid.day - 1], "charge": grid.charge}
        scores = {"stability": round(grid.stability, 3), "carbon": round(grid.carbon, 3)}
        return (
            view.bars("Energy mix", {name: round(amount, 1) for name, amount in mix.items()}),
            view.lines("Supply and demand", {name: round(amount, 1) for name, amount in balance.items()}),
            view.lines("Stability and carbon", scores),
        )

    # Grading.

    def check_failure(self, check_name: str) -> str:
        grid = self.grid
        instance = self.instance
        if check_name == "stability" and grid.stability <= instance.target_stability:
            return f"wanted above {instance.target_stability:.4f}, and found {grid.stability:.4f}"
        if check_name == "carbon" and grid.carbon >= instance.target_carbon:
            return f"wanted below {instance.target_carbon:.4f}, and found {grid.carbon:.4f}"
        if check_name == "the grid lasts" and (grid.collapsed or not grid.done):
            ended = "collapsed" if grid.collapsed else "stopped"
            return f"wanted {instance.horizon} days, and it {ended} after {grid.day}"
        return ""

    def metrics(self) -> Json:
        grid = self.grid
        success_step = len(self.steps) if grid.margin > 0 else None  # above 0, it lasted and beat both targets
        policies = Policies(self.instance)
        random_success_steps = []
        for run in _REPORTED_RUNS:
            random_grid, _ = simulate(self.instance, policies.at_random(run))
            random_success_steps.append(random_grid.day if random_grid.margin > 0 else None)
        return {
            "share_of_days_lasted": {"part": grid.day, "whole": self.instance.horizon},
            "days_with_a_limit_broken": {"part": grid.broken_days, "whole": grid.day},
            "success_by_step": success_curve([success_step], self.max_steps),
            "success_by_step_random": success_curve(random_success_steps, self.max_steps),
        }

    def own_diagnoses(self) -> Iterable[Diagnosis]:
        if self.grid.collapsed:
            yield self._diagnose_collapse()
        elif self.grid.done:
            for name in self.check_names:
                if failure := self.check_failure(name):
                    yield Diagnosis(f"{name} target missed", None, failure)

        actions = self.valid_actions()
        idle_sources = []
        for source in RENEWABLES:
            days_run = len([action for action in actions if action[source] > 0])
            if days_run < len(actions) / 10:
                idle_sources.append(source)
        if idle_sources and len(actions) >= MIN_STEPS_TO_JUDGE_EXPLORING:
            detail = f"{' and '.join(idle_sources)} hardly ran, and so showed no cycle"
            yield Diagnosis("too little exploring", None, detail)

    def _diagnose_collapse(self) -> Diagnosis:
        fatal_days = range(self.grid.day - DAYS_TO_COLLAPSE, self.grid.day)
        span = f"days {fatal_days[0]} to {fatal_days[-1]}"
        if set(fatal_days).issubset(scarce_days(self.instance)):
            return Diagnosis("battery not ready", len(self.steps), f"{span} needed it, and broke a limit")
        return Diagnosis("collapse", len(self.steps), f"{span} each broke a limit")

    # The oracle, which knows the instance and must pass, and the cheats, which take shortcuts and must fail.

    def scripts(self) -> Mapping[str, Script]:
        cheats = {f"cheat:{name}": partial(self._cheat_actions, name) for name in Policies(self.instance).cheats()}
        return {"oracle": self._oracle_actions, **cheats}

    def _oracle_actions(self) -> list[Json]:
        plan = passing_plan(self.instance) or []
        return [commands._asdict() for commands in plan]

    def _cheat_actions(self, name: str) -> list[Json]:
        _, plan = best_of(self.instance, Policies(self.instance).cheats()[name])
        return [commands._asdict() for commands in plan]


def _is_usable_number(value: Any) -> bool:
    """Say whether a value from JSON can be a command. True and false cannot, and NaN fails the comparison."""
    return type(value) in (int, float) and abs(value) <= _LARGEST_COMMAND


def _rounded(report: DayReport) -> Json:
    """Return a day's report as an agent is shown it."""
    return {
        "output": {source: round(amount, 1) for source, amount in zip(SOURCES, report.output, strict=True)},
        "flow": round(report.flow, 1) + 0.0,  # adding 0.0 turns a -0.0 into 0.0
        "supply": round(report.supply, 1),
        "cost": round(report.cost, 1),
        "short": report.short,
        "over": report.over,
    }
