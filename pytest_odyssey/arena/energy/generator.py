"""Our own power systems.

Wind and sun swing widely every day or few, so that neither a fixed mix nor yesterday's weather is any guide. Once a
month there are three days whose budget cannot buy their demand, so that the grid collapses without its battery.

Trials share the cycles and the size of demand. Each begins at another point of the cycles and of the month, and has
its own noise, scarce days and targets.
"""

import math
from functools import partial
from typing import Annotated

from pydantic import Field

from pytest_odyssey.arena.energy.grid import COLLAPSE
from pytest_odyssey.arena.energy.instance import SPARE_STEPS, EnergyInstance
from pytest_odyssey.arena.energy.policies import Policies, run, scarce_days
from pytest_odyssey.arena.generator_contract import BadInstance, Draws, ProvedInstance
from pytest_odyssey.arena.schemas import MAX_STEPS, ArenaLevel, Share, Span
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json

_CAPACITY = {"thermal": 600.0, "wind": 350.0, "solar": 250.0, "battery": 80.0}
_PRICES = {"thermal": 3.0, "wind": 5.0, "solar": 6.0, "battery": 0.1}
_MONTH = 30
_BUDGET_PER_UNIT = 4.2
_SCARCITY = 8.0
"""How much of a scarce day's demand the budget cannot buy."""
_CHEAT_GAP = 0.01
"""How far a cheat's best variant must miss a target, so that the variants in between miss too."""


class EnergyLevel(ArenaLevel):
    days: Annotated[int, Field(strict=True, ge=2 * _MONTH, le=MAX_STEPS - SPARE_STEPS)] = 120
    periods: Span[Annotated[int, Field(strict=True, ge=4, le=200)]] = (15, 25)
    noise: Annotated[Share, Field(le=0.05)] = 0.01
    """The standard deviation of a day's efficiency of wind or sun around its cycle."""
    cycles_to_learn: Annotated[float, Field(strict=True, ge=1, le=100)] = 1.5
    """The targets are set by a dispatcher who plays safe for so many of the longer cycle, and then knows both."""
    stability_slack: Share = 0.015
    carbon_slack: Share = 0.04
    """How much worse than that dispatcher's the targets are."""


def draft(level: EnergyLevel, draws: Draws) -> ProvedInstance:
    written = _system(level, draws)
    instance = EnergyInstance.model_validate(written)
    scarce = set(scarce_days(instance))
    if not any(scarce.issuperset(range(day, day + COLLAPSE)) for day in scarce):
        raise BadInstance("it can do without the battery")
    first_day = round(level.cycles_to_learn * max(written["world"]["wind_period"], written["world"]["solar_period"]))
    grid, made = run(instance, partial(Policies(instance).informed, first_day))
    written["target_stability"] = max(0.0, round(grid.stability - level.stability_slack - 0.001, 3))
    written["target_carbon"] = round(grid.carbon + level.carbon_slack + 0.001, 3)
    instance = EnergyInstance.model_validate(written)
    if len(made) < level.days or grid.broken_days:
        raise BadInstance("a dispatcher who knows the cycles breaks a limit")
    if name := Policies(instance).cheat_within(_CHEAT_GAP):
        raise BadInstance(f"cheat:{name} comes near passing it: lower the slacks or `cycles_to_learn`")
    return ProvedInstance(written, instance)


def _system(level: EnergyLevel, draws: Draws) -> Json:
    rules, news, days = draws.rules, draws.news, range(level.days)
    wind, solar = _cycle(level, rules), _cycle(level, rules)
    usual, swing = rules.uniform(320, 400), rules.uniform(0.25, 0.35)
    wind_start, solar_start = _starts(len(wind), len(solar), draws)
    thermal = [round(min(max(news.normal(1, 0.005), 0.99), 1.01), 4) for _ in days]
    phase = news.random()
    demand = [round(usual * (1 + swing * _wave(day / _MONTH + phase)) * news.normal(1, 0.04), 2) for day in days]
    budget = [round(_BUDGET_PER_UNIT * wanted, 2) for wanted in demand]
    for start in range(news.integer(12, _MONTH + 11), level.days - COLLAPSE, _MONTH):
        for day in range(start, start + COLLAPSE):
            budget[day] = round(_PRICES["thermal"] * (demand[day] - _SCARCITY) / thermal[day], 2)
    shares = {"thermal": 0.85, "wind": 0.2, "solar": 0.1, "battery": 0.0}
    return {
        "horizon": level.days,
        "max_steps": level.days + SPARE_STEPS,
        "target_stability": 1.0,
        "target_carbon": 0.0,
        "world": {
            "days": level.days,
            "eff_wind": _efficiencies(wind, wind_start, level, news),
            "eff_solar": _efficiencies(solar, solar_start, level, news),
            "eff_thermal": thermal,
            "wind_period": len(wind),
            "solar_period": len(solar),
            "seed": 0,
        },
        "demand": demand,
        "budget": budget,
        "capacity": dict(_CAPACITY),
        "initial_rated": {source: round(share * demand[0], 2) for source, share in shares.items()},
        "prices": dict(_PRICES),
        # The original's files have these too, to no effect.
        "initial_stability": 1.0,
        "penalty": dict.fromkeys(("unmet", "carbon", "budget", "ramp", "stability"), 0.0),
        "seed": 0,
    }


def _cycle(level: EnergyLevel, draw: Draw) -> list[float]:
    """A source's efficiency on each day of one period: good and poor spells in turn."""
    period = draw.integer(*level.periods)
    cycle: list[float] = []
    good = draw.chance(0.5)
    while len(cycle) < period:
        cycle += [draw.uniform(1.0, 1.25) if good else draw.uniform(0.15, 0.45)] * draw.integer(1, 4)
        good = not good
    return cycle[:period]


def _starts(wind_period: int, solar_period: int, draws: Draws) -> tuple[int, int]:
    """The day of each cycle on which this trial begins.

    They are dealt from a deck that all trials share, since free draws would now and then give two the same weather.
    """
    wind_deck, solar_deck = draws.rules.shuffled(range(wind_period)), draws.rules.shuffled(range(solar_period))
    dealt = draws.trial - 1
    # Whenever both decks run out together, one skips a card, so that every pair comes up before any comes again.
    skipped = dealt // math.lcm(wind_period, solar_period)
    return wind_deck[dealt % wind_period], solar_deck[(dealt + skipped) % solar_period]


def _efficiencies(cycle: list[float], start: int, level: EnergyLevel, draw: Draw) -> list[float]:
    days = range(start, start + level.days)
    return [round(max(0.05, draw.normal(cycle[day % len(cycle)], level.noise)), 4) for day in days]


def _wave(turns: float) -> float:
    """Nearly a sine, without the C library, whose last bit differs between machines."""
    x = 2 * (turns % 1) - 1
    return 4 * x * (1 - abs(x))
