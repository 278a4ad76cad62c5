"""Plans how to pass an Energy instance, knowing every day's weather, demand and budget in advance.

It first tries the day-by-day policy that sets a generated instance's targets, which is quick and often enough. Failing
that, it plans all days at once as a linear programme.
"""

from functools import partial

from pytest_odyssey.arena.energy.dispatcher import SAFETY_MARGIN
from pytest_odyssey.arena.energy.grid import PlantSettings
from pytest_odyssey.arena.energy.instance import EnergyInstance
from pytest_odyssey.arena.energy.policies import Policies, simulate

# The policy begins with some safe days, on which it expects the worst of wind and sun. They help stability and hurt
# carbon, so several numbers of them are tried: 0, 10, 20 and so on.
_SAFE_DAYS_STEP = 10
_MAX_SAFE_DAYS = 200


def passing_plan(instance: EnergyInstance) -> list[PlantSettings] | None:
    """Return commands for every day. They pass, if a pass is possible without breaking a limit (demand or budget).

    Return None if a limit must be broken.
    """
    for safe_days in range(0, min(instance.horizon, _MAX_SAFE_DAYS), _SAFE_DAYS_STEP):
        grid, plan = simulate(instance, partial(Policies(instance).informed, safe_days))
        if grid.margin > 0:  # it beat both targets, for stability and for carbon
            return plan
    return best_plan(instance)


def best_plan(instance: EnergyInstance, reserve: float = SAFETY_MARGIN) -> list[PlantSettings] | None:
    """Return the plan that breaks no limit and beats the nearer target by most, or None if a limit must be broken.

    Each day, the plan stays `reserve` above demand and as far below the budget.
    """
    # Imported late, because SciPy is slow to load and most instances do without.
    from pytest_odyssey.arena.energy.linear_programme import DispatchProgramme

    return DispatchProgramme(instance, reserve).solve()
