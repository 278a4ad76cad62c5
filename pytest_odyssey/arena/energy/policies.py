"""Dispatchers that learn no cycle, each in many variants, and the one that stands for a good learner."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from pytest_odyssey.arena.energy.dispatcher import Dispatcher
from pytest_odyssey.arena.energy.grid import BATTERY_PRICE, PlantSettings, PowerGrid
from pytest_odyssey.arena.energy.instance import EnergyInstance, Three
from pytest_odyssey.core.draw import Draw

Policy = Callable[[PowerGrid], PlantSettings]

_CAUTION = 0.06
"""How far below the truth a learner must forecast, since it cannot know a day's noise."""
_WIND_SHARES = (1, 0.5, 0)
"""How a fixed mix splits the money that thermal power leaves: all to wind, half, or all to the sun."""


def run(instance: EnergyInstance, policy: Policy) -> tuple[PowerGrid, list[PlantSettings]]:
    grid = PowerGrid(instance)
    made = []
    while not grid.done:
        made.append(grid.dispatch(policy(grid)).commands)
    return grid, made


def best_of(instance: EnergyInstance, variants: Iterable[Policy]) -> tuple[PowerGrid, list[PlantSettings]]:
    """A cheat is allowed hindsight in choosing its variant."""
    return max((run(instance, policy) for policy in variants), key=lambda played: (played[0].margin, played[0].day))


class Policies:
    def __init__(self, instance: EnergyInstance) -> None:
        self._instance = instance
        self._dispatcher = Dispatcher(instance.capacity.three, instance.prices.three, instance.capacity.battery)
        weather = instance.world
        self._worst = min(weather.eff_thermal), min(weather.eff_wind), min(weather.eff_solar)
        self._thermal_shares = [instance.target_carbon + step / 50 for step in range(-2, 17)]
        self._mixes: dict[tuple[int, float, Three], PlantSettings] = {}
        """By day, charge and forecast. Many variants fall back on the same safe commands."""

    def cheats(self) -> dict[str, list[Policy]]:
        """All but the last three use the battery well, so that it is the cycles alone that they lack."""
        shares = self._thermal_shares
        return {
            "fixed-mix": [partial(self._fixed_mix, share, wind) for share in shares for wind in _WIND_SHARES],
            "yesterday": [partial(self._recent, days, less) for days in (1, 2, 4) for less in (0.03, 0.06, 0.12, 0.3)],
            "worst-case": [partial(self._forecasting, 0, 0)],
            "splurge": [partial(self._splurge, every) for every in (6, 9, 12, 16, 24, 40)],
            "no-battery": [self._without_battery],
            "constant": [self._constant],
            "random": [self.at_random(0)],
        }

    def cheat_within(self, gap: float) -> str | None:
        """The first cheat of which some variant passes, or misses the targets by less than the gap."""
        for name, variants in self.cheats().items():
            if name == "fixed-mix":
                ends = self._promising_fixed_mixes(gap)
            else:
                ends = (self._run_while_hopeful(variant, gap) for variant in variants)
            if any(grid.margin > -gap for grid in ends):
                return name
        return None

    def informed(self, first_day: int, grid: PowerGrid) -> PlantSettings:
        """It plays safe until the first day, and from then on knows the cycles."""
        if grid.day < first_day:
            return self._forecasting(0, 0, grid)
        _, wind, solar = self._instance.efficiencies(grid.day)
        return self._forecasting(wind - _CAUTION, solar - _CAUTION, grid)

    def at_random(self, run: int) -> Policy:
        draw, capacity = Draw("energy", "random", run), self._instance.capacity
        ranges = [*((0.0, most) for most in capacity.three), (-capacity.battery, capacity.battery)]
        return lambda grid: PlantSettings(*(draw.uniform(*ends) for ends in ranges))

    def _run_while_hopeful(self, policy: Policy, gap: float) -> PowerGrid:
        """Give up once stability can no longer come within the gap of its target."""
        grid = PowerGrid(self._instance)
        while not grid.done and grid.best_stability > self._instance.target_stability - gap:
            grid.dispatch(policy(grid))
        return grid

    def _promising_fixed_mixes(self, gap: float) -> Iterator[PowerGrid]:
        """How they end. More thermal power means more carbon, so none is tried beyond one that has too much."""
        for wind_share in _WIND_SHARES:
            for thermal_share in self._thermal_shares:
                grid, _ = run(self._instance, partial(self._fixed_mix, thermal_share, wind_share))
                if not grid.collapsed and grid.carbon >= self._instance.target_carbon + gap:
                    break
                yield grid

    def _forecasting(self, wind: float, solar: float, grid: PowerGrid) -> PlantSettings:
        forecast = self._worst[0], max(wind, self._worst[1]), max(solar, self._worst[2])
        key = grid.day, grid.charge, forecast
        if key not in self._mixes:
            demand, budget = self._instance.demand[grid.day], self._instance.budget[grid.day]
            self._mixes[key] = self._dispatcher.mix(demand, budget, grid.charge, forecast)
        return self._mixes[key]

    def _fixed_mix(self, thermal_share: float, wind_share: float, grid: PowerGrid) -> PlantSettings:
        """Thermal power gets a share of demand, and the money left is split between wind and sun."""
        instance = self._instance
        demand, budget = instance.demand[grid.day], instance.budget[grid.day]
        battery = self._dispatcher.battery_command(demand, budget, grid.charge, self._worst[0])
        if battery > 0:
            return self._forecasting(0, 0, grid)
        thermal = min(max(thermal_share, 0) * demand - battery, instance.capacity.thermal)
        left = max(0, budget - 0.01 - thermal * instance.prices.thermal + battery * BATTERY_PRICE)
        wind = min(left * wind_share / (instance.prices.wind or 1), instance.capacity.wind)
        solar = min(left * (1 - wind_share) / (instance.prices.solar or 1), instance.capacity.solar)
        return PlantSettings(thermal, wind, solar, battery)

    def _recent(self, days: int, less: float, grid: PowerGrid) -> PlantSettings:
        """It expects each source to do a little worse than on the worst of the last few days."""
        weather, recent = self._instance.world, slice(max(0, grid.day - days), grid.day)
        wind, solar = min(weather.eff_wind[recent], default=0), min(weather.eff_solar[recent], default=0)
        return self._forecasting(wind - less, solar - less, grid)

    def _splurge(self, every: int, grid: PowerGrid) -> PlantSettings:
        """Now and then it breaks the budget for two days, to water its carbon down with clean power."""
        safe, capacity = self._forecasting(0, 0, grid), self._instance.capacity
        if grid.day % every < every - 2 or safe.battery > 0:
            return safe
        least = capacity.wind * self._worst[1] + capacity.solar * self._worst[2]
        thermal = max(0, self._instance.demand[grid.day] - least) / (self._worst[0] or 1)
        return PlantSettings(min(thermal + 0.01, capacity.thermal), capacity.wind, capacity.solar, 0)

    def _without_battery(self, grid: PowerGrid) -> PlantSettings:
        """It knows each day's efficiencies exactly."""
        instance, day = self._instance, grid.day
        dispatcher = Dispatcher(instance.capacity.three, instance.prices.three, 0)
        return dispatcher.mix(instance.demand[day], instance.budget[day], 0, instance.efficiencies(day))

    def _constant(self, grid: PowerGrid) -> PlantSettings:
        thermal, wind, solar = map(min, self._instance.initial_rated.three, self._instance.capacity.three)
        return PlantSettings(thermal, wind, solar, 0)


def scarce_days(instance: EnergyInstance) -> list[int]:
    """The days on which no commands to the three sources can meet demand within the budget."""

    def most_supply(day: int) -> float:
        supply, money = 0.0, instance.budget[day]
        sources = zip(instance.efficiencies(day), instance.prices.three, instance.capacity.three, strict=True)
        for efficiency, price, capacity in sorted(sources, key=lambda each: each[1] / (each[0] or 1e-12)):
            command = min(capacity, money / price) if price else capacity
            supply, money = supply + command * efficiency, money - command * price
        return supply

    return [day for day in range(instance.horizon) if most_supply(day) < instance.demand[day]]
