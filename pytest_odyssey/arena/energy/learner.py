"""Plays Energy from observations alone, by finding the cycles of wind and sun.

Each day it gives each power source a command, and the source puts out that command times a hidden efficiency.

At first it plays safe: thermal power meets demand, and wind and sun get small commands, called probes, whose outputs
show their efficiencies. For every possible period, it compares each day's efficiency with that of one period before.
Once a period fits, it forecasts a day from the earlier days at the same point of the cycle. `dispatcher` turns the
forecasts into commands.
"""

import math
from collections import Counter, defaultdict
from statistics import fmean

from pytest_odyssey.arena.energy.dispatcher import Dispatcher
from pytest_odyssey.arena.energy.instance import RENEWABLES
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.episode import Episode

_PROBE = 5.0
"""Outputs are shown to one decimal, so this command shows an efficiency to within 0.01."""
_DEMAND_MARGIN = 0.1
"""It aims this far above demand, since the figures that it is shown are rounded."""

# It expects thermal power to be a little less efficient than the lowest that it has measured.
_INITIAL_THERMAL_FORECAST = 0.985
_THERMAL_MARGIN = 0.003
_MIN_COMMAND_TO_MEASURE_THERMAL = 10 * _PROBE

# A period fits once enough days could be compared, and their root-mean-square difference is small.
_LONGEST_PERIOD = 200
_MIN_COMPARISONS = 6
_MAX_ERROR = 0.06

# A forecast is the mean over the last few cycles, less a fixed margin and some multiples of the period's error.
_CYCLES_AVERAGED = 8
_FORECAST_MARGIN = 0.015
_ERRORS_OF_MARGIN = 2.5

# With no cycle yet, it counts on a share of the worst day so far, once it has seen enough days.
_SHARE_OF_WORST_DAY = 0.8
_DAYS_BEFORE_TRUSTING_WORST = 10


def learn(episode: Episode, draw: Draw) -> None:
    """Play the episode to its end. This learner makes no random choice, and so leaves `draw` unused."""
    today = episode.observation.data
    capacity = today["capacity"]
    prices = today["prices"]
    dispatcher = Dispatcher(
        capacity=(capacity["thermal"], capacity["wind"], capacity["solar"]),
        prices=(prices["thermal"], prices["wind"], prices["solar"]),
        battery_capacity=capacity["battery"],
    )
    finders = {source: _CycleFinder() for source in RENEWABLES}
    thermal_forecast = _INITIAL_THERMAL_FORECAST

    while not episode.observation.done:
        day = today["day"]
        wind_forecast, wind_probe = finders["wind"].forecast_and_probe(day)
        solar_forecast, solar_probe = finders["solar"].forecast_and_probe(day)
        commands = dispatcher.mix(
            demand=today["demand"] + _DEMAND_MARGIN,
            budget=today["budget"],
            charge=min(today["charge"], dispatcher.battery_capacity),
            forecast=(thermal_forecast, wind_forecast, solar_forecast),
            probes=(0.0, wind_probe, solar_probe),
        )._asdict()
        today = episode.call("dispatch", **commands).data

        # Measure each source whose command was large enough for its rounded output to tell.
        output = today["yesterday"]["output"]
        if commands["thermal"] > _MIN_COMMAND_TO_MEASURE_THERMAL:
            thermal_forecast = min(thermal_forecast, output["thermal"] / commands["thermal"] - _THERMAL_MARGIN)
        for source, finder in finders.items():
            if commands[source] > 0.99 * _PROBE:  # a probe may come out a hair short
                finder.add_day(day, output[source] / commands[source])


class _CycleFinder:
    """A cycle finder keeps the efficiencies that one source has shown, and looks for their period."""

    def __init__(self) -> None:
        self._efficiency_by_day: dict[int, float] = {}
        self._comparisons: Counter[int] = Counter()
        """For each period, how many days could be compared with the day one period before."""
        self._squared_differences: dict[int, float] = defaultdict(float)
        """For each period, the sum over those comparisons."""

    def add_day(self, day: int, efficiency: float) -> None:
        for period in range(2, min(day, _LONGEST_PERIOD) + 1):
            earlier = self._efficiency_by_day.get(day - period)
            if earlier is not None:
                self._comparisons[period] += 1
                self._squared_differences[period] += (efficiency - earlier) ** 2
        self._efficiency_by_day[day] = efficiency

    def forecast_and_probe(self, day: int) -> tuple[float, float]:
        """Return an efficiency that the source is unlikely to fall below, and the probe that it needs, if any."""
        forecast = self._forecast_from_cycle(day)
        if forecast is not None:
            return forecast, 0.0
        if len(self._efficiency_by_day) > _DAYS_BEFORE_TRUSTING_WORST:
            return _SHARE_OF_WORST_DAY * min(self._efficiency_by_day.values()), _PROBE
        return 0.0, _PROBE

    def _forecast_from_cycle(self, day: int) -> float | None:
        """Return a cautious forecast. There is none while no period fits, or this point of the cycle is unseen."""
        errors = self._errors_of_fitting_periods()
        if not errors:
            return None
        # A multiple of the true period fits as well, so take the shortest that is not much worse than the best.
        tolerated_error = 2 * min(errors.values()) + 0.01
        period = min(period for period, error in errors.items() if error <= tolerated_error)

        in_phase = range(day % period, day, period)[-_CYCLES_AVERAGED:]
        measured = [self._efficiency_by_day[earlier] for earlier in in_phase if earlier in self._efficiency_by_day]
        if not measured:
            return None
        return fmean(measured) - _FORECAST_MARGIN - _ERRORS_OF_MARGIN * errors[period]

    def _errors_of_fitting_periods(self) -> dict[int, float]:
        errors = {}
        for period, count in self._comparisons.items():
            mean_square = self._squared_differences[period] / count
            if count >= _MIN_COMPARISONS and mean_square < _MAX_ERROR**2:
                errors[period] = math.sqrt(mean_square)
        return errors
