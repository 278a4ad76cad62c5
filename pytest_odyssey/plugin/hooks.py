"""The plugin's own objects talk through these pytest hooks. Other packages use those of `hookspecs.py`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_odyssey.core.result import Result
    from pytest_odyssey.plugin.messages import WorkerInventory
    from pytest_odyssey.reporting.gates import GateVerdict

# In the controller, the side of a run that writes the run folder.


@pytest.hookspec(firstresult=True)
def pytest_odyssey_check_worker(inventory: "WorkerInventory") -> bool | None:
    """Raise OdysseyError if a worker differs from the others. Otherwise return whether all have now been checked."""


@pytest.hookspec
def pytest_odyssey_vet_plan(plan: "Sequence[Result]") -> None:
    """Inspect the run's episodes before anything is written or paid for. Raise OdysseyError to refuse the run."""


@pytest.hookspec
def pytest_odyssey_episode_stored(result: "Result", error_origin: str | None) -> None:
    """An episode is on disk. Raise OdysseyError to stop the run. `error_origin` says where the agent raised."""


@pytest.hookspec(firstresult=True)
def pytest_odyssey_judge(results: "Sequence[Result]") -> "GateVerdict | None":
    """Return the verdict of the gate, which is a pass mark for the whole run. Return None if there is no gate."""


# Where the tests run.


@pytest.hookspec
def pytest_odyssey_episode_finished(result: "Result") -> None:
    """An episode has been handed to the controller."""


@pytest.hookspec(firstresult=True)
def pytest_odyssey_objection() -> str | None:
    """Return the reason why no further episode may start, or None if one may."""
