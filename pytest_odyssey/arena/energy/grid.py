"""The power system, from day to day."""

import math
from typing import NamedTuple

from pytest_odyssey.arena.energy.instance import EnergyInstance, Three

BATTERY_PRICE = 0.1
COLLAPSE = 3
"""So many days in a row with a limit broken end the episode."""


class PlantSettings(NamedTuple):
    thermal: float
    wind: float
    solar: float
    battery: float
    """Above zero to discharge, below to charge."""


class Report(NamedTuple):
    commands: PlantSettings
    output: Three
    flow: float
    supply: float
    cost: float
    short: bool
    over: bool


class PowerGrid:
    def __init__(self, instance: EnergyInstance) -> None:
        self.instance = instance
        self.day = 0
        self.charge = 0.0
        self.streak = 0
        self.broken_days = 0
        self.last: Report | None = None
        self.full_ramp = math.fsum((*instance.capacity.three, instance.capacity.battery))
        self._commands = PlantSettings(*instance.initial_rated.three, 0.0)
        self._thermal = self._supply = self._stability = 0.0

    @property
    def stability(self) -> float:
        return self._stability / self.day if self.day else 1.0

    @property
    def best_stability(self) -> float:
        """What stability would be at the horizon, if every day to come were perfect."""
        return (self._stability + self.instance.horizon - self.day) / self.instance.horizon

    @property
    def carbon(self) -> float:
        return self._thermal / self._supply if self.day else 0.0

    @property
    def collapsed(self) -> bool:
        return self.streak >= COLLAPSE

    @property
    def done(self) -> bool:
        return self.streak >= COLLAPSE or self.day >= self.instance.horizon

    @property
    def margin(self) -> float:
        """By how much the nearer target is beaten. The episode is passed if this is above zero."""
        if self.collapsed or not self.done:
            return -math.inf
        return min(self.stability - self.instance.target_stability, self.instance.target_carbon - self.carbon)

    def dispatch(self, commands: PlantSettings) -> Report:
        """The commands must be within the capacities."""
        instance, day, before = self.instance, self.day, self._commands
        thermal, wind, solar, battery = commands
        efficiency, prices = instance.efficiencies(day), instance.prices
        output = thermal * efficiency[0], wind * efficiency[1], solar * efficiency[2]
        flow = min(battery, self.charge) if battery >= 0 else -min(-battery, instance.capacity.battery - self.charge)
        supply = max(1e-6, output[0] + output[1] + output[2] + flow)
        cost = thermal * prices.thermal + wind * prices.wind + solar * prices.solar + BATTERY_PRICE * abs(flow)
        short, over = supply < instance.demand[day], cost > instance.budget[day]
        ramp = abs(thermal - before[0]) + abs(wind - before[1]) + abs(solar - before[2]) + abs(battery - before[3])
        self._stability += max(0.0, 1 - 0.5 * min(1.0, ramp / self.full_ramp) - 0.5 * (short + over))
        self._thermal += output[0]
        self._supply += supply
        self._commands = commands
        self.charge -= flow
        self.streak = self.streak + 1 if short or over else 0
        self.broken_days += short or over
        self.day += 1
        self.last = Report(commands, output, flow, supply, cost, short, over)
        return self.last
