"""Generates instances of Energy, in which an agent runs a power grid and must beat targets for stability and carbon.

Wind and sun swing widely every day or few, so that neither a fixed mix nor yesterday's weather is any guide. Once a
month there are three scarce days, whose budget cannot buy their demand, so that the grid collapses without its battery.

The targets are a little easier than what a good learner achieves: a policy that plays safe at first, and later knows
the cycles. A candidate instance, or draft, is rejected if any cheat (a policy that takes a shortcut) comes near them.

A task's trials share the cycles and the size of demand. Each begins at another point of the cycles and of the month,
and has its own noise, scarce days and targets.
"""

import math
from functools import partial
from typing import Annotated

from pydantic import Field

from pytest_odyssey.arena.energy.grid import DAYS_TO_COLLAPSE, scarce_days
from pytest_odyssey.arena.energy.instance import SPARE_STEPS, EnergyInstance
from pytest_odyssey.arena.energy.policies import Policies, simulate
from pytest_odyssey.arena.generator_contract import BadInstance, Draws, ProvedInstance
from pytest_odyssey.arena.schemas import MAX_STEPS, ArenaLevel, Share, Span
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json

# The plant is that of the original benchmark, OdysseyArena.
_CAPACITY = {"thermal": 600.0, "wind": 350.0, "solar": 250.0, "battery": 80.0}
_PRICES = {"thermal": 3.0, "wind": 5.0, "solar": 6.0, "battery": 0.1}
_INITIAL_SHARES_OF_DEMAND = {"thermal": 0.85, "wind": 0.2, "solar": 0.1, "battery": 0.0}

# The ranges from which the weather is drawn.
_GOOD_EFFICIENCY = (1.0, 1.25)
_POOR_EFFICIENCY = (0.15, 0.45)
_SPELL_DAYS = (1, 4)
_MIN_EFFICIENCY = 0.05
_THERMAL_DEVIATION = 0.005

# Demand follows a monthly wave around its mean. The swing and the deviation are shares of that mean.
_DAYS_IN_MONTH = 30
_MEAN_DEMAND = (320, 400)
_DEMAND_SWING = (0.25, 0.35)
_DEMAND_DEVIATION = 0.04

_BUDGET_PER_UNIT_OF_DEMAND = 4.2
_SCARCE_DAY_SHORTFALL = 8.0
"""How much of a scarce day's demand the budget cannot buy."""
_EARLIEST_SCARCE_DAY = 12
"""This leaves time to charge the battery."""

_ROUNDING_ALLOWANCE = 0.001
"""The targets are eased by this much, so that rounding them to three decimals cannot put them out of reach."""
_CHEAT_GAP = 0.01
"""How far a cheat must miss a target with the best of the settings tried, so that untried settings miss too."""


class EnergyLevel(ArenaLevel):
    """An Energy level sets the number of days, the cycles, and how quickly an agent must learn them."""

    days: Annotated[int, Field(strict=True, ge=2 * _DAYS_IN_MONTH, le=MAX_STEPS - SPARE_STEPS)] = 120
    periods: Span[Annotated[int, Field(strict=True, ge=4, le=200)]] = (15, 25)
    """The length of each cycle, in days."""
    noise: Annotated[Share, Field(le=0.05)] = 0.01
    """The standard deviation of a day's efficiency of wind or sun around its cycle."""
    cycles_to_learn: Annotated[float, Field(strict=True, ge=1, le=100)] = 1.5
    """The policy that sets the targets plays safe for this many periods of the longer cycle, and then knows both."""
    stability_slack: Share = 0.015
    carbon_slack: Share = 0.04
    """How much easier the two targets are than that policy's results."""


def draft(level: EnergyLevel, draws: Draws) -> ProvedInstance:
    """Draw a power system and set its targets. Raises BadInstance unless a pass needs the cycles and the battery."""
    written = _draw_system(level, draws)
    instance = EnergyInstance.model_validate(written)
    if not _collapses_without_battery(instance):
        raise BadInstance("it can do without the battery")

    # Set the targets by what a good learner achieves.
    longer_period = max(written["world"]["wind_period"], written["world"]["solar_period"])
    days_to_learn = round(level.cycles_to_learn * longer_period)
    grid, _ = simulate(instance, partial(Policies(instance).informed, days_to_learn))
    if grid.broken_days:
        raise BadInstance("a dispatcher who knows the cycles breaks a limit")
    written["target_stability"] = max(0.0, round(grid.stability - level.stability_slack - _ROUNDING_ALLOWANCE, 3))
    written["target_carbon"] = round(grid.carbon + level.carbon_slack + _ROUNDING_ALLOWANCE, 3)
    instance = EnergyInstance.model_validate(written)

    if cheat := Policies(instance).cheat_within(_CHEAT_GAP):
        raise BadInstance(f"cheat:{cheat} comes near passing it: lower the slacks or `cycles_to_learn`")
    return ProvedInstance(written, instance)


def _collapses_without_battery(instance: EnergyInstance) -> bool:
    scarce = set(scarce_days(instance))
    return any(scarce.issuperset(range(day, day + DAYS_TO_COLLAPSE)) for day in scarce)


def _draw_system(level: EnergyLevel, draws: Draws) -> Json:
    """Draw an instance as it would stand in a file, but with placeholders for its targets."""
    # What all trials share.
    wind_cycle = _draw_cycle(level, draws.rules)
    solar_cycle = _draw_cycle(level, draws.rules)
    mean_demand = draws.rules.uniform(*_MEAN_DEMAND)
    demand_swing = draws.rules.uniform(*_DEMAND_SWING)

    # What each trial has for itself. `draws.news` is the trial's own random stream.
    wind_start, solar_start = _starting_days(len(wind_cycle), len(solar_cycle), draws)
    thermal = [_draw_thermal_efficiency(draws.news) for _ in range(level.days)]
    demand = _draw_demand(level.days, mean_demand, demand_swing, draws.news)
    budget = _draw_budget(demand, thermal, draws.news)
    wind = _draw_efficiencies(wind_cycle, wind_start, level, draws.news)
    solar = _draw_efficiencies(solar_cycle, solar_start, level, draws.news)

    return {
        "horizon": level.days,
        "max_steps": level.days + SPARE_STEPS,
        "target_stability": 1.0,
        "target_carbon": 0.0,
        "world": {
            "days": level.days,
            "eff_wind": wind,
            "eff_solar": solar,
            "eff_thermal": thermal,
            "wind_period": len(wind_cycle),
            "solar_period": len(solar_cycle),
            "seed": 0,
        },
        "demand": demand,
        "budget": budget,
        "capacity": dict(_CAPACITY),
        "initial_rated": {source: round(share * demand[0], 2) for source, share in _INITIAL_SHARES_OF_DEMAND.items()},
        "prices": dict(_PRICES),
        # The original's files have these too, to no effect.
        "initial_stability": 1.0,
        "penalty": dict.fromkeys(("unmet", "carbon", "budget", "ramp", "stability"), 0.0),
        "seed": 0,
    }


def _draw_cycle(level: EnergyLevel, draw: Draw) -> list[float]:
    """Draw a source's efficiency on each day of one period, as good and poor spells in turn."""
    period = draw.integer(*level.periods)
    cycle: list[float] = []
    is_good_spell = draw.chance(0.5)
    while len(cycle) < period:
        lowest, highest = _GOOD_EFFICIENCY if is_good_spell else _POOR_EFFICIENCY
        efficiency = draw.uniform(lowest, highest)
        cycle += [efficiency] * draw.integer(*_SPELL_DAYS)
        is_good_spell = not is_good_spell
    return cycle[:period]


def _starting_days(wind_period: int, solar_period: int, draws: Draws) -> tuple[int, int]:
    """Return the day of each cycle on which this trial begins.

    Free draws would now and then give two trials the same weather. So each cycle's days are shuffled once for the whole
    task, and the trials take them in turn.
    """
    wind_days = draws.rules.shuffled(range(wind_period))
    solar_days = draws.rules.shuffled(range(solar_period))
    earlier_trials = draws.trial - 1
    # Whenever both lists run out together, the sun's skips one, so that every pair comes up before any comes again.
    skips = earlier_trials // math.lcm(wind_period, solar_period)
    return wind_days[earlier_trials % wind_period], solar_days[(earlier_trials + skips) % solar_period]


def _draw_thermal_efficiency(draw: Draw) -> float:
    """Draw an efficiency within 1% of 1."""
    efficiency = draw.normal(1, _THERMAL_DEVIATION)
    return round(min(max(efficiency, 0.99), 1.01), 4)


def _draw_efficiencies(cycle: list[float], start: int, level: EnergyLevel, draw: Draw) -> list[float]:
    """Repeat the cycle over all the days, beginning on its day `start`, and add noise."""
    efficiencies = []
    for day in range(start, start + level.days):
        efficiency = draw.normal(cycle[day % len(cycle)], level.noise)
        efficiencies.append(round(max(_MIN_EFFICIENCY, efficiency), 4))
    return efficiencies


def _draw_demand(days: int, mean: float, swing: float, draw: Draw) -> list[float]:
    phase = draw.random()
    demand = []
    for day in range(days):
        expected = mean * (1 + swing * _wave(day / _DAYS_IN_MONTH + phase))
        demand.append(round(expected * draw.normal(1, _DEMAND_DEVIATION), 2))
    return demand


def _draw_budget(demand: list[float], thermal_efficiency: list[float], draw: Draw) -> list[float]:
    """Give each day a budget in proportion to its demand, but for a run of scarce days once a month."""
    budget = [round(_BUDGET_PER_UNIT_OF_DEMAND * amount, 2) for amount in demand]
    first_start = draw.integer(_EARLIEST_SCARCE_DAY, _EARLIEST_SCARCE_DAY + _DAYS_IN_MONTH - 1)
    for start in range(first_start, len(demand) - DAYS_TO_COLLAPSE, _DAYS_IN_MONTH):
        for day in range(start, start + DAYS_TO_COLLAPSE):
            affordable_supply = demand[day] - _SCARCE_DAY_SHORTFALL
            budget[day] = round(_PRICES["thermal"] * affordable_supply / thermal_efficiency[day], 2)
    return budget


def _wave(periods: float) -> float:
    """Return a wave between -1 and 1 that is made of parabolas.

    It stands in for `math.sin`, whose last bit differs between machines and would change a task's digest.
    """
    position = 2 * (periods % 1) - 1  # from -1 to 1 in the course of a period
    return 4 * position * (1 - abs(position))
