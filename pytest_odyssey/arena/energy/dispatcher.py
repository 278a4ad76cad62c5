"""One day's commands, from a forecast. The learner and the cheats share this, and differ only in their forecasts."""

from dataclasses import dataclass

from pytest_odyssey.arena.energy.grid import BATTERY_PRICE, PlantSettings
from pytest_odyssey.arena.energy.instance import Three

_RECHARGE = 12.0
_TINY = 1e-3


@dataclass(frozen=True)
class Dispatcher:
    capacity: Three
    prices: Three
    battery: float

    def battery_command(self, demand: float, budget: float, charge: float, thermal_efficiency: float) -> float:
        """It keeps the battery full, for the days on which thermal power cannot meet demand."""
        affordable = (budget - BATTERY_PRICE * self.battery) / max(self.prices[0], _TINY)
        lack = demand - min(self.capacity[0], affordable) * thermal_efficiency
        return min(lack, charge) if lack > 0 else -min(_RECHARGE, self.battery - charge, -lack / 2)

    def mix(
        self, demand: float, budget: float, charge: float, forecast: Three, probes: Three = (0, 0, 0)
    ) -> PlantSettings:
        """As little thermal power as the budget allows, if no source does worse than its forecast.

        A source gets at least its probe where there is money for it, since an idle one shows nothing of its efficiency.
        """
        firm = max(forecast[0], _TINY)
        battery = self.battery_command(demand, budget, charge, firm)
        unmet = demand + 0.01 - battery
        spare = budget - 0.01 - BATTERY_PRICE * abs(battery) - self.prices[0] * unmet / firm
        efficiencies = firm, max(forecast[1], _TINY), max(forecast[2], _TINY)
        wind_is_cheaper = self.prices[1] / efficiencies[1] <= self.prices[2] / efficiencies[2]
        commands = [0.0, 0.0, 0.0]
        for limits in (probes, self.capacity):
            for source in (1, 2) if wind_is_cheaper else (2, 1):
                if not limits[source]:
                    continue
                efficiency = efficiencies[source]
                extra_cost = max(self.prices[source] - self.prices[0] * efficiency / firm, _TINY)
                room = min(limits[source], self.capacity[source]) - commands[source]
                more = max(0.0, min(room, unmet / efficiency, spare / extra_cost))
                commands[source] += more
                unmet -= more * efficiency
                spare -= more * extra_cost
        wind, solar = min(commands[1], self.capacity[1]), min(commands[2], self.capacity[2])
        return PlantSettings(min(max(unmet, 0) / firm, self.capacity[0]), wind, solar, battery)
