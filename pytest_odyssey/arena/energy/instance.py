"""A power system's file."""

from typing import Self

from pydantic import model_validator

from pytest_odyssey.arena.schemas import Amount, ArenaInstance, InstancePart, Number, Share, Steps, require_length

SOURCES = ("thermal", "wind", "solar")
SPARE_STEPS = 10
"""Beyond one a day, so that a reply that cannot be read does not put the horizon out of reach."""

Three = tuple[float, float, float]
"""A figure for each of the sources."""


class Weather(InstancePart):
    eff_thermal: list[Amount]
    eff_wind: list[Amount]
    eff_solar: list[Amount]
    wind_period: Steps | None = None
    solar_period: Steps | None = None


class PerSource(InstancePart):
    thermal: Amount
    wind: Amount
    solar: Amount

    @property
    def three(self) -> Three:
        return self.thermal, self.wind, self.solar


class Capacity(PerSource):
    battery: Amount


class EnergyInstance(ArenaInstance):
    horizon: Steps
    target_stability: Share
    target_carbon: Number
    demand: list[Amount]
    budget: list[Amount]
    world: Weather
    capacity: Capacity
    prices: PerSource
    initial_rated: PerSource

    @model_validator(mode="after")
    def _covers_the_horizon(self) -> Self:
        daily = {f"world.eff_{source}": getattr(self.world, f"eff_{source}") for source in SOURCES}
        for field, values in {"demand": self.demand, "budget": self.budget, **daily}.items():
            require_length(field, values, self.horizon, "day of the horizon", or_more=True)
        if not any(self.capacity.three):
            raise ValueError("capacity: some source must have more than 0")
        return self

    def efficiencies(self, day: int) -> Three:
        return self.world.eff_thermal[day], self.world.eff_wind[day], self.world.eff_solar[day]
