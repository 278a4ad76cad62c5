"""Finds the best commands for all days of an Energy instance at once, by linear programming.

A command is how hard a source is run. Each day has two limits, demand and the budget, and the whole run has two
targets, stability and carbon. The programme has these variables for each day, none of them negative:

- the commands to the three sources
- the battery's charge at the end of the day. Its flow is the fall in that charge since the day before.
- the size of that flow, which is what the battery is paid for
- four ramps: the size of each command's change since the day before

A size is an absolute value, which is not linear. So it is a variable of its own that must be at least the value and at
least its negative. One last variable is the margin by which both targets are beaten, and that is what is maximised.

Constraints are written for all days at once. A variable is then a vector over the days, and its coefficient is a matrix
with a column for each day.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from pytest_odyssey.arena.energy.grid import BATTERY_PRICE, MAX_RAMP_PENALTY, PlantSettings, PowerGrid
from pytest_odyssey.arena.energy.instance import SOURCES, EnergyInstance

_RAMPS = ("thermal ramp", "wind ramp", "solar ramp", "battery ramp")
_DAILY_VARIABLES = (*SOURCES, "charge", "flow size", *_RAMPS)
_VARIABLES = (*_DAILY_VARIABLES, "margin")


class _AtMost(NamedTuple):
    """This constraint says that the sum of `coefficient @ variable` over its terms is at most the limit, row by row."""

    terms: dict[str, Any]
    """The matrix of coefficients for each variable that takes part."""
    limit: Any


class DispatchProgramme:
    """A dispatch programme states one instance as a linear programme, and solves it."""

    def __init__(self, instance: EnergyInstance, reserve: float) -> None:
        """Each day, the plan is to stay `reserve` above demand and as far below the budget."""
        self._instance = instance
        self._reserve = reserve
        self._days = days = instance.horizon
        self._demand = np.array(instance.demand[:days])
        efficiency_rows = np.array([instance.efficiencies(day) for day in range(days)]).T
        self._efficiency = dict(zip(SOURCES, efficiency_rows, strict=True))

        # Applied to a daily variable, these matrices give: itself, its rise since the day before, and its total.
        self._each_day = sparse.identity(days, format="csr")
        self._rise = self._each_day - sparse.eye(days, k=-1)
        self._total = np.ones((1, days))
        # Applied to the charge, this gives the battery's flow.
        self._flow = -self._rise

    def solve(self) -> list[PlantSettings] | None:
        """Return the commands with the highest margin, or None if no commands keep every limit."""
        constraints = [self._demand_is_met(), self._budget_is_kept()]
        constraints.extend(self._flow_size_is_absolute())
        constraints.extend([self._stability_beats_target(), self._carbon_beats_target()])
        constraints.extend(self._ramps_are_absolute())

        blocks = []
        for terms, _ in constraints:
            blocks.append([sparse.coo_matrix(terms[name]) if name in terms else None for name in _VARIABLES])
        # linprog minimises, so the margin gets a cost of -1 and all else none.
        costs = [0] * (len(_DAILY_VARIABLES) * self._days) + [-1]
        limits = np.concatenate([constraint.limit for constraint in constraints])
        solution = linprog(costs, A_ub=sparse.bmat(blocks), b_ub=limits, bounds=self._bounds())
        if not solution.success:
            return None
        return self._read_commands(solution.x)

    def _demand_is_met(self) -> _AtMost:
        """Supply must be at least demand, which is written as: minus supply is at most minus demand."""
        terms = {source: -sparse.diags(self._efficiency[source]) for source in SOURCES}
        terms["charge"] = -self._flow
        return _AtMost(terms, -self._demand - self._reserve)

    def _budget_is_kept(self) -> _AtMost:
        prices = self._instance.prices.model_dump()
        terms = {source: prices[source] * self._each_day for source in SOURCES}
        terms["flow size"] = BATTERY_PRICE * self._each_day
        return _AtMost(terms, np.array(self._instance.budget[: self._days]) - self._reserve)

    def _flow_size_is_absolute(self) -> Iterator[_AtMost]:
        for sign in (1, -1):
            yield _AtMost({"charge": sign * self._flow, "flow size": -self._each_day}, np.zeros(self._days))

    def _stability_beats_target(self) -> _AtMost:
        """With no limit broken, stability is 1 less the mean penalty for the ramps."""
        penalty_per_unit = MAX_RAMP_PENALTY / PowerGrid(self._instance).full_ramp / self._days
        terms: dict[str, Any] = dict.fromkeys(_RAMPS, penalty_per_unit * self._total)
        terms["margin"] = [[1.0]]
        return _AtMost(terms, [1 - self._instance.target_stability])

    def _carbon_beats_target(self) -> _AtMost:
        """Carbon is a ratio, so it is multiplied out: thermal output - target * supply + margin * demand <= 0.

        Total demand stands in for total supply in the last term, which keeps the constraint linear.
        """
        target = self._instance.target_carbon
        terms = {
            "thermal": [(1 - target) * self._efficiency["thermal"]],
            "wind": [-target * self._efficiency["wind"]],
            "solar": [-target * self._efficiency["solar"]],
            "charge": (-target * self._total) @ self._flow,
            "margin": [[self._demand.sum()]],
        }
        return _AtMost(terms, [0.0])

    def _ramps_are_absolute(self) -> Iterator[_AtMost]:
        initial = self._instance.initial_rated
        # For each command: the variable that it comes from, the matrix that gives it, and its value before day 0.
        commands = [
            ("thermal", self._each_day, initial.thermal),
            ("wind", self._each_day, initial.wind),
            ("solar", self._each_day, initial.solar),
            ("charge", self._flow, 0.0),
        ]
        for ramp, (variable, to_command, initial_command) in zip(_RAMPS, commands, strict=True):
            for sign in (1, -1):
                # `_rise` counts day 0's change from zero, so the limit makes up for the command in force before.
                limit = np.zeros(self._days)
                limit[0] = sign * initial_command
                yield _AtMost({variable: (sign * self._rise) @ to_command, ramp: -self._each_day}, limit)

    def _bounds(self) -> list[tuple[float | None, float | None]]:
        """Return the lowest and the highest value of every variable, in which None is no bound."""
        capacity = self._instance.capacity
        highest = {"thermal": capacity.thermal, "wind": capacity.wind, "solar": capacity.solar}
        highest["charge"] = capacity.battery
        bounds: list[tuple[float | None, float | None]] = []
        for name in _DAILY_VARIABLES:
            bounds += [(0, highest.get(name))] * self._days
        bounds.append((None, 1))  # the margin is below zero if a target is out of reach
        return bounds

    def _read_commands(self, values: Any) -> list[PlantSettings]:
        """Turn the solver's values into commands. They are clipped, since it may overstep a bound by a hair."""
        daily_values = values[:-1].reshape(len(_DAILY_VARIABLES), self._days)  # all but the margin
        by_name = dict(zip(_DAILY_VARIABLES, daily_values, strict=True))
        capacity = self._instance.capacity
        thermal = by_name["thermal"].clip(0, capacity.thermal)
        wind = by_name["wind"].clip(0, capacity.wind)
        solar = by_name["solar"].clip(0, capacity.solar)
        battery = (self._flow @ by_name["charge"]).clip(-capacity.battery, capacity.battery)
        return [PlantSettings(*commands) for commands in np.column_stack([thermal, wind, solar, battery]).tolist()]
