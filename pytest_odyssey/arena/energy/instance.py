"""Reads an instance of Energy, which describes a power plant and the weather, demand and budget of every day.

The file format is that of OdysseyArena, "the original". A command is how hard the agent runs a source on one day.
"""

from typing import Self

from pydantic import model_validator

from pytest_odyssey.arena.schemas import Amount, ArenaInstance, InstancePart, Number, Share, Steps, require_length

SOURCES = ("thermal", "wind", "solar")
RENEWABLES = ("wind", "solar")
SPARE_STEPS = 10
"""The steps that an agent gets beyond one a day, so that an unreadable reply does not put the last day out of reach."""

BySource = tuple[float, float, float]
"""A figure for each of `SOURCES`. It is a plain tuple because a generator makes many thousands for each instance."""
THERMAL, WIND, SOLAR = range(3)
"""The indexes into a `BySource`."""


class Weather(InstancePart):
    """The weather gives each source's efficiency on each day: what it puts out for a command of 1."""

    eff_thermal: list[Amount]
    eff_wind: list[Amount]
    eff_solar: list[Amount]
    wind_period: Steps | None = None
    solar_period: Steps | None = None
    """The lengths of the two cycles, in days. They are stated in the rules, and have no other effect."""


class PerSource(InstancePart):
    """This is an object in the file that has one amount for each source."""

    thermal: Amount
    wind: Amount
    solar: Amount

    @property
    def by_source(self) -> BySource:
        return self.thermal, self.wind, self.solar


class Capacity(PerSource):
    """The capacity gives the highest command that each source takes, and the most that the battery holds."""

    battery: Amount


class EnergyInstance(ArenaInstance):
    """An Energy instance describes a power system and all its days, under the original's field names."""

    horizon: Steps
    """The number of days."""
    target_stability: Share
    target_carbon: Number
    """To pass, an agent must end with stability above the one target, and carbon below the other."""
    demand: list[Amount]
    budget: list[Amount]
    """The most money that may be spent on each day."""
    world: Weather
    capacity: Capacity
    prices: PerSource
    """What a unit of command costs, whatever the source puts out for it."""
    initial_rated: PerSource
    """The commands in force before the first day."""

    @model_validator(mode="after")
    def _covers_the_horizon(self) -> Self:
        daily_fields = {
            "demand": self.demand,
            "budget": self.budget,
            "world.eff_thermal": self.world.eff_thermal,
            "world.eff_wind": self.world.eff_wind,
            "world.eff_solar": self.world.eff_solar,
        }
        for field, values in daily_fields.items():
            require_length(field, values, self.horizon, per="day of the horizon", or_more=True)
        if not any(self.capacity.by_source):
            raise ValueError("capacity: some source must have more than 0")
        return self

    def efficiencies(self, day: int) -> BySource:
        return self.world.eff_thermal[day], self.world.eff_wind[day], self.world.eff_solar[day]
