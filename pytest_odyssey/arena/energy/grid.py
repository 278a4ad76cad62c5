"""Simulates the power system of Energy from day to day.

A command is how hard a source is run. A day has two limits: supply must meet demand, and cost must stay within the
budget. The whole run has two targets, for stability and for carbon.

The sums here add their terms in the same order as the original benchmark, OdysseyArena, so that rounding never decides
a limit or a target differently.
"""

import math
from typing import NamedTuple

from pytest_odyssey.arena.energy.instance import BySource, EnergyInstance

BATTERY_PRICE = 0.1
"""The cost of a unit that flows into or out of the battery."""
DAYS_TO_COLLAPSE = 3
"""The grid collapses after this many days in a row on which supply fell short or the cost went over the budget."""

# A day's stability is 1, less these penalties.
MAX_RAMP_PENALTY = 0.5
_BROKEN_LIMIT_PENALTY = 0.5

_MIN_SUPPLY = 1e-6
"""Keeps carbon, which is a share of the supply, defined when nothing runs."""


class PlantSettings(NamedTuple):
    """The plant's settings are one day's commands to the three sources and the battery."""

    thermal: float
    wind: float
    solar: float
    battery: float
    """Above zero to discharge, below zero to charge."""


class DayReport(NamedTuple):
    """A day's report tells what came of that day's commands."""

    commands: PlantSettings
    output: BySource
    flow: float
    """What the battery really gave, or took if this is below zero."""
    supply: float
    cost: float
    short: bool
    """Whether the supply fell short of demand."""
    over: bool
    """Whether the cost went over the budget."""


class PowerGrid:
    """A power grid is the state of one run through an instance's days."""

    def __init__(self, instance: EnergyInstance) -> None:
        self.instance = instance
        self.day = 0
        self.charge = 0.0
        self.broken_days = 0
        """The number of days on which a limit was broken."""
        self.broken_streak = 0
        """The number of such days in a row, up to the last."""
        self.last_report: DayReport | None = None
        self.full_ramp = math.fsum((*instance.capacity.by_source, instance.capacity.battery))
        """The ramp, or total change in the commands from one day to the next, that gets the highest penalty."""
        self._commands = PlantSettings(*instance.initial_rated.by_source, battery=0.0)
        self._total_thermal = 0.0
        self._total_supply = 0.0
        self._total_stability = 0.0

    @property
    def stability(self) -> float:
        """The mean stability of the days so far."""
        return self._total_stability / self.day if self.day else 1.0

    @property
    def best_stability(self) -> float:
        """What stability would be at the end, if every day to come were perfect."""
        return (self._total_stability + self.instance.horizon - self.day) / self.instance.horizon

    @property
    def carbon(self) -> float:
        """Thermal power's share of all the supply so far."""
        return self._total_thermal / self._total_supply if self.day else 0.0

    @property
    def collapsed(self) -> bool:
        return self.broken_streak >= DAYS_TO_COLLAPSE

    @property
    def done(self) -> bool:
        return self.broken_streak >= DAYS_TO_COLLAPSE or self.day >= self.instance.horizon

    @property
    def margin(self) -> float:
        """By how much the nearer of the two targets is beaten. The episode is passed if this is above zero."""
        if self.collapsed or not self.done:
            return -math.inf
        return min(self.stability - self.instance.target_stability, self.instance.target_carbon - self.carbon)

    def dispatch(self, commands: PlantSettings) -> DayReport:
        """Run the plant for one day. The commands must be within the capacities."""
        instance = self.instance
        day = self.day
        thermal, wind, solar, battery = commands

        # What the plant supplies. The battery gives no more than it holds, and takes no more than it has room for.
        thermal_efficiency, wind_efficiency, solar_efficiency = instance.efficiencies(day)
        thermal_output = thermal * thermal_efficiency
        wind_output = wind * wind_efficiency
        solar_output = solar * solar_efficiency
        if battery >= 0:
            flow = min(battery, self.charge)
        else:
            room = instance.capacity.battery - self.charge
            flow = -min(-battery, room)
        supply = max(_MIN_SUPPLY, thermal_output + wind_output + solar_output + flow)

        # Whether it keeps to the day's two limits.
        prices = instance.prices
        cost = thermal * prices.thermal + wind * prices.wind + solar * prices.solar + BATTERY_PRICE * abs(flow)
        short = supply < instance.demand[day]
        over = cost > instance.budget[day]
        limits_broken = (short, over).count(True)

        # How stable the day was.
        old_thermal, old_wind, old_solar, old_battery = self._commands
        ramp = abs(thermal - old_thermal) + abs(wind - old_wind) + abs(solar - old_solar) + abs(battery - old_battery)
        ramp_penalty = MAX_RAMP_PENALTY * min(1.0, ramp / self.full_ramp)
        self._total_stability += max(0.0, 1 - ramp_penalty - _BROKEN_LIMIT_PENALTY * limits_broken)

        self._total_thermal += thermal_output
        self._total_supply += supply
        self._commands = commands
        self.charge -= flow
        if limits_broken:
            self.broken_days += 1
            self.broken_streak += 1
        else:
            self.broken_streak = 0
        self.day += 1
        output = (thermal_output, wind_output, solar_output)
        self.last_report = DayReport(commands, output, flow, supply, cost, short, over)
        return self.last_report


def scarce_days(instance: EnergyInstance) -> list[int]:
    """Return the days that need the battery, because their budget cannot buy their demand from the three sources."""
    return [day for day in range(instance.horizon) if _affordable_supply(instance, day) < instance.demand[day]]


def _affordable_supply(instance: EnergyInstance, day: int) -> float:
    """Return the most that the day's budget can buy, by spending it on the cheapest output first."""
    offers = zip(instance.efficiencies(day), instance.prices.by_source, instance.capacity.by_source, strict=True)
    supply = 0.0
    money = instance.budget[day]
    for efficiency, price, capacity in sorted(offers, key=_price_of_output):
        command = min(capacity, money / price) if price else capacity
        supply += command * efficiency
        money -= command * price
    return supply


def _price_of_output(offer: tuple[float, float, float]) -> float:
    efficiency, price, _ = offer
    return price / (efficiency or 1e-12)  # a source that puts out nothing comes last
