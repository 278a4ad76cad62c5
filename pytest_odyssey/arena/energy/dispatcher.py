"""Chooses one day's commands in the Energy world, from a forecast of the power sources' efficiencies.

A command is how hard a source is run, and is what is paid for. The source puts out its command times its efficiency.
A day has two limits: supply must meet demand, and cost must stay within the budget.

The built-in players (the learner, the oracle and most cheats) share this method, and differ only in their forecasts.
It starts from meeting all demand with thermal power, which is cheap and steady. It then spends the money that is left
on replacing thermal output with wind and sun, the cheaper one first.
"""

from dataclasses import dataclass

from pytest_odyssey.arena.energy.grid import BATTERY_PRICE, PlantSettings
from pytest_odyssey.arena.energy.instance import SOLAR, THERMAL, WIND, BySource

SAFETY_MARGIN = 0.01
"""Plans stay this far above demand and below the budget, so that rounding breaks neither limit."""
_MAX_DAILY_RECHARGE = 12.0
_MIN_DIVISOR = 1e-3
"""Stands in for a price or an efficiency of zero."""


@dataclass(frozen=True)
class Dispatcher:
    """A dispatcher knows a plant's fixed figures, and plans one day at a time."""

    capacity: BySource
    prices: BySource
    battery_capacity: float

    def battery_command(self, demand: float, budget: float, charge: float, thermal_efficiency: float) -> float:
        """Discharge if the budget cannot buy the day's demand as thermal power, and otherwise charge a little.

        The command is above zero to discharge, and below zero to charge.
        """
        money = budget - BATTERY_PRICE * self.battery_capacity  # set aside the most that the battery can cost
        affordable_command = money / max(self.prices[THERMAL], _MIN_DIVISOR)
        shortfall = demand - min(self.capacity[THERMAL], affordable_command) * thermal_efficiency
        if shortfall > 0:
            return min(shortfall, charge)
        surplus = -shortfall
        room = self.battery_capacity - charge
        return -min(_MAX_DAILY_RECHARGE, room, surplus / 2)

    def mix(
        self, demand: float, budget: float, charge: float, forecast: BySource, probes: BySource = (0, 0, 0)
    ) -> PlantSettings:
        """Return the commands with the least thermal power that keep both limits, if no source is below its forecast.

        An idle source shows nothing of its efficiency. So a learner can pass `probes`: a small command for each source,
        which that source gets first if there is money for it.
        """
        capacity = self.capacity
        prices = self.prices
        thermal_efficiency = max(forecast[THERMAL], _MIN_DIVISOR)
        wind_efficiency = max(forecast[WIND], _MIN_DIVISOR)
        solar_efficiency = max(forecast[SOLAR], _MIN_DIVISOR)
        if prices[WIND] / wind_efficiency <= prices[SOLAR] / solar_efficiency:
            cheaper_first = ((WIND, wind_efficiency), (SOLAR, solar_efficiency))
        else:
            cheaper_first = ((SOLAR, solar_efficiency), (WIND, wind_efficiency))

        # Start with thermal power meeting all the demand that the battery leaves.
        battery = self.battery_command(demand, budget, charge, thermal_efficiency)
        thermal_output = demand + SAFETY_MARGIN - battery
        thermal_cost = prices[THERMAL] * thermal_output / thermal_efficiency
        spare_money = budget - SAFETY_MARGIN - BATTERY_PRICE * abs(battery) - thermal_cost

        # Replace it with wind and sun: first up to the probes, and then up to the capacities.
        commands = {WIND: 0.0, SOLAR: 0.0}
        for limits in (probes, capacity):
            for source, efficiency in cheaper_first:
                if not limits[source]:
                    continue
                # A unit of command costs this source's price, and saves the thermal power that it replaces.
                net_price = max(prices[source] - prices[THERMAL] * efficiency / thermal_efficiency, _MIN_DIVISOR)
                room = min(limits[source], capacity[source]) - commands[source]
                increase = max(0.0, min(room, thermal_output / efficiency, spare_money / net_price))
                commands[source] += increase
                thermal_output -= increase * efficiency
                spare_money -= increase * net_price

        thermal = min(max(thermal_output, 0) / thermal_efficiency, capacity[THERMAL])
        wind = min(commands[WIND], capacity[WIND])
        solar = min(commands[SOLAR], capacity[SOLAR])
        return PlantSettings(thermal, wind, solar, battery)
