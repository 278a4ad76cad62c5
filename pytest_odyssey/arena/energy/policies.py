"""Defines the policies by which a generated Energy instance is judged.

The informed policy stands for a good learner, and sets the targets for stability and carbon. The cheats take
shortcuts, such as ignoring the cycles of wind and sun, and must miss those targets. Most cheats have a setting or two,
so each is a list of variants, and is judged by the best one.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product

from pytest_odyssey.arena.energy.dispatcher import SAFETY_MARGIN, Dispatcher
from pytest_odyssey.arena.energy.grid import BATTERY_PRICE, DAYS_TO_COLLAPSE, PlantSettings, PowerGrid
from pytest_odyssey.arena.energy.instance import BySource, EnergyInstance
from pytest_odyssey.core.draw import Draw

Policy = Callable[[PowerGrid], PlantSettings]
"""Chooses the commands for the grid's present day."""

_INFORMED_MARGIN = 0.06
"""How far below the truth the informed policy forecasts, since a learner cannot know a day's noise."""

# The variants of `fixed-mix`. Thermal power's share of demand runs from just below the carbon target to well above it.
_THERMAL_SHARE_OFFSETS = [step / 50 for step in range(-2, 17)]
_WIND_SHARES = (1, 0.5, 0)
# The variants of `yesterday`.
_DAYS_LOOKED_BACK = (1, 2, 4)
_FORECAST_MARGINS = (0.03, 0.06, 0.12, 0.3)
# The variants of `splurge`.
_SPLURGE_INTERVALS = (6, 9, 12, 16, 24, 40)
_SPLURGE_DAYS = DAYS_TO_COLLAPSE - 1


def simulate(instance: EnergyInstance, policy: Policy) -> tuple[PowerGrid, list[PlantSettings]]:
    """Play a policy until the last day or a collapse. Return the grid as it ends, and the commands of each day."""
    grid = PowerGrid(instance)
    plan = []
    while not grid.done:
        commands = policy(grid)
        grid.dispatch(commands)
        plan.append(commands)
    return grid, plan


def best_of(instance: EnergyInstance, variants: Iterable[Policy]) -> tuple[PowerGrid, list[PlantSettings]]:
    """Simulate all variants of a cheat, and return the run with the best margin, or else the one that lasts longest."""

    def merit(run: tuple[PowerGrid, list[PlantSettings]]) -> tuple[float, int]:
        grid, _ = run
        return grid.margin, grid.day

    return max((simulate(instance, policy) for policy in variants), key=merit)


class Policies:
    """These are the policies for one instance. They may read all of it, and they share their daily plans."""

    def __init__(self, instance: EnergyInstance) -> None:
        self._instance = instance
        self._dispatcher = Dispatcher(instance.capacity.by_source, instance.prices.by_source, instance.capacity.battery)
        self._worst_thermal = min(instance.world.eff_thermal)
        self._worst_wind = min(instance.world.eff_wind)
        self._worst_solar = min(instance.world.eff_solar)
        self._thermal_shares = [instance.target_carbon + offset for offset in _THERMAL_SHARE_OFFSETS]
        self._planned: dict[tuple[int, float, BySource], PlantSettings] = {}
        """A cache by day, charge and forecast. Many variants fall back on the same safe commands."""

    def informed(self, safe_days: int, grid: PowerGrid) -> PlantSettings:
        """Play safe for the first days, as if learning, and from then on forecast wind and sun almost exactly."""
        if grid.day < safe_days:
            return self._play_safe(grid)
        _, wind, solar = self._instance.efficiencies(grid.day)
        return self._plan_for(wind - _INFORMED_MARGIN, solar - _INFORMED_MARGIN, grid)

    def at_random(self, run: int) -> Policy:
        """Return a policy that draws each command from its whole range. Each `run` has its own random stream."""
        draw = Draw("energy", "random", run)
        capacity = self._instance.capacity

        def random_commands(grid: PowerGrid) -> PlantSettings:
            return PlantSettings(
                thermal=draw.uniform(0.0, capacity.thermal),
                wind=draw.uniform(0.0, capacity.wind),
                solar=draw.uniform(0.0, capacity.solar),
                battery=draw.uniform(-capacity.battery, capacity.battery),
            )

        return random_commands

    def cheats(self) -> dict[str, list[Policy]]:
        """Return each cheat's variants. Those above `no-battery` use the battery well, and lack only the cycles."""
        mixes = product(self._thermal_shares, _WIND_SHARES)
        forecasts = product(_DAYS_LOOKED_BACK, _FORECAST_MARGINS)
        return {
            "fixed-mix": [partial(self._fixed_mix, thermal_share, wind_share) for thermal_share, wind_share in mixes],
            "yesterday": [partial(self._trust_recent_days, days, margin) for days, margin in forecasts],
            "worst-case": [self._play_safe],
            "splurge": [partial(self._splurge, interval) for interval in _SPLURGE_INTERVALS],
            "no-battery": [self._without_battery],
            "constant": [self._keep_initial_commands],
            "random": [self.at_random(run=0)],
        }

    # Testing a candidate instance. This gives the verdict that simulating every variant would, but skips hopeless work.

    def cheat_within(self, gap: float) -> str | None:
        """Name the first cheat of which some variant passes, or misses the targets by less than the gap."""
        for name, variants in self.cheats().items():
            if name == "fixed-mix":
                final_grids = self._simulate_promising_fixed_mixes(gap)
            else:
                final_grids = (self._simulate_while_hopeful(variant, gap) for variant in variants)
            if any(grid.margin > -gap for grid in final_grids):
                return name
        return None

    def _simulate_while_hopeful(self, policy: Policy, gap: float) -> PowerGrid:
        """Play a policy, but give up once its stability can no longer come within the gap of the target."""
        grid = PowerGrid(self._instance)
        while not grid.done and grid.best_stability > self._instance.target_stability - gap:
            grid.dispatch(policy(grid))
        return grid

    def _simulate_promising_fixed_mixes(self, gap: float) -> Iterator[PowerGrid]:
        """Play fixed mixes with ever more thermal power, until one has too much carbon. The rest would have more."""
        for wind_share in _WIND_SHARES:
            for thermal_share in self._thermal_shares:
                grid, _ = simulate(self._instance, partial(self._fixed_mix, thermal_share, wind_share))
                if not grid.collapsed and grid.carbon >= self._instance.target_carbon + gap:
                    break
                yield grid

    # The policies. A variant's settings come before the grid, so that `partial` can fix them.

    def _plan_for(self, wind: float, solar: float, grid: PowerGrid) -> PlantSettings:
        """Plan the day for these efficiencies, but for none below the worst that the source ever has."""
        forecast = (self._worst_thermal, max(wind, self._worst_wind), max(solar, self._worst_solar))
        key = (grid.day, grid.charge, forecast)
        if key not in self._planned:
            demand = self._instance.demand[grid.day]
            budget = self._instance.budget[grid.day]
            self._planned[key] = self._dispatcher.mix(demand, budget, grid.charge, forecast)
        return self._planned[key]

    def _play_safe(self, grid: PowerGrid) -> PlantSettings:
        """Expect the worst of every source."""
        return self._plan_for(self._worst_wind, self._worst_solar, grid)

    def _fixed_mix(self, thermal_share: float, wind_share: float, grid: PowerGrid) -> PlantSettings:
        """Give thermal power a share of demand. Of the money that is left, wind gets its share and the sun the rest."""
        instance = self._instance
        demand = instance.demand[grid.day]
        budget = instance.budget[grid.day]
        battery = self._dispatcher.battery_command(demand, budget, grid.charge, self._worst_thermal)
        if battery > 0:  # the battery discharges, since today's budget cannot buy the demand
            return self._play_safe(grid)
        recharge = -battery
        thermal = min(max(thermal_share, 0) * demand + recharge, instance.capacity.thermal)
        money = max(0, budget - SAFETY_MARGIN - thermal * instance.prices.thermal - recharge * BATTERY_PRICE)
        wind = min(money * wind_share / (instance.prices.wind or 1), instance.capacity.wind)
        solar = min(money * (1 - wind_share) / (instance.prices.solar or 1), instance.capacity.solar)
        return PlantSettings(thermal, wind, solar, battery)

    def _trust_recent_days(self, days: int, margin: float, grid: PowerGrid) -> PlantSettings:
        """Expect each source to do a little worse than on the worst of the last few days."""
        weather = self._instance.world
        first_day = max(0, grid.day - days)
        wind = min(weather.eff_wind[first_day : grid.day], default=0)
        solar = min(weather.eff_solar[first_day : grid.day], default=0)
        return self._plan_for(wind - margin, solar - margin, grid)

    def _splurge(self, interval: int, grid: PowerGrid) -> PlantSettings:
        """Play safe, but end each interval by running wind and sun flat out, over the budget, to dilute the carbon."""
        safe = self._play_safe(grid)
        is_time_to_splurge = grid.day % interval >= interval - _SPLURGE_DAYS
        if not is_time_to_splurge or safe.battery > 0:
            return safe
        capacity = self._instance.capacity
        sure_output = capacity.wind * self._worst_wind + capacity.solar * self._worst_solar
        thermal = max(0, self._instance.demand[grid.day] - sure_output) / (self._worst_thermal or 1)
        return PlantSettings(min(thermal + SAFETY_MARGIN, capacity.thermal), capacity.wind, capacity.solar, battery=0)

    def _without_battery(self, grid: PowerGrid) -> PlantSettings:
        """Forecast every efficiency exactly, but leave the battery empty."""
        instance = self._instance
        day = grid.day
        dispatcher = Dispatcher(instance.capacity.by_source, instance.prices.by_source, battery_capacity=0)
        return dispatcher.mix(instance.demand[day], instance.budget[day], charge=0, forecast=instance.efficiencies(day))

    def _keep_initial_commands(self, grid: PowerGrid) -> PlantSettings:
        initial = self._instance.initial_rated
        capacity = self._instance.capacity
        return PlantSettings(
            thermal=min(initial.thermal, capacity.thermal),
            wind=min(initial.wind, capacity.wind),
            solar=min(initial.solar, capacity.solar),
            battery=0,
        )
