"""Plans for one who knows every day in advance."""

from functools import partial

from pytest_odyssey.arena.energy.grid import BATTERY_PRICE, PlantSettings, PowerGrid
from pytest_odyssey.arena.energy.instance import EnergyInstance
from pytest_odyssey.arena.energy.policies import Policies, run


def passing_plan(instance: EnergyInstance) -> list[PlantSettings] | None:
    """Planning a day at a time is far quicker than the linear programme, and with the right start is often enough."""
    for first_day in range(0, min(instance.horizon, 200), 10):
        grid, made = run(instance, partial(Policies(instance).informed, first_day))
        if grid.margin > 0:
            return made
    return best_plan(instance)


def best_plan(instance: EnergyInstance, reserve: float = 0.01) -> list[PlantSettings] | None:
    """By linear programming, the plan that breaks no limit and beats the nearer target by most, if there is one.

    Each day, `reserve` is kept over demand and under the budget.
    """
    import numpy as np
    from scipy import sparse
    from scipy.optimize import linprog

    days, capacity, target = instance.horizon, instance.capacity, instance.target_carbon
    demand, budget = np.array(instance.demand[:days]), np.array(instance.budget[:days])
    efficiency = np.array([instance.efficiencies(day) for day in range(days)]).T
    same = sparse.identity(days, format="csr")
    change, ones, first = same - sparse.eye(days, k=-1), np.ones((1, days)), np.eye(1, days)[0]

    # Blocks of one column a day: the three sources, the battery's charge, the size of its flow, and the four ramps.
    # The last column is the margin.
    charge, size, ramps, margin = 3, 4, range(5, 9), 9
    flow = -change
    commands = [(0, same), (1, same), (2, same), (charge, flow)]
    outputs = {source: sparse.diags(efficiency[source]) for source in range(3)}
    ramp_cost = 0.5 / PowerGrid(instance).full_ramp / days
    rows = [
        ({column: -block for column, block in outputs.items()} | {charge: -flow}, -demand - reserve),
        (
            {**{k: price * same for k, price in enumerate(instance.prices.three)}, size: BATTERY_PRICE * same},
            budget - reserve,
        ),
        ({charge: flow, size: -same}, 0 * first),
        ({charge: -flow, size: -same}, 0 * first),
        ({**dict.fromkeys(ramps, ramp_cost * ones), margin: [[1.0]]}, [1 - instance.target_stability]),
        (
            {source: ((source == 0) - target) * efficiency[[source]] for source in range(3)}
            | {charge: -target * ones @ flow, margin: [[demand.sum()]]},
            [0.0],
        ),
    ]
    for (column, block), ramp, before in zip(commands, ramps, (*instance.initial_rated.three, 0), strict=True):
        rows += [({column: sign * change @ block, ramp: -same}, sign * before * first) for sign in (1, -1)]
    matrix = [[sparse.coo_matrix(row[k]) if k in row else None for k in range(margin + 1)] for row, _ in rows]
    limits = [*capacity.three, capacity.battery, *[None] * 5]
    found = linprog(
        [0] * (margin * days) + [-1],
        A_ub=sparse.bmat(matrix),
        b_ub=np.concatenate([limit for _, limit in rows]),
        bounds=[(0, most) for most in limits for _ in range(days)] + [(None, 1)],
    )
    if not found.success:
        return None
    solved = found.x[:-1].reshape(margin, days)
    columns = [solved[source].clip(0, most) for source, most in enumerate(capacity.three)]
    columns.append((flow @ solved[charge]).clip(-capacity.battery, capacity.battery))
    return [PlantSettings(*day) for day in np.array(columns).T.tolist()]
