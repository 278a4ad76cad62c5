"""The pytest hooks through which the plugin's own objects talk. Other packages use those of `hookspecs.py`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_odyssey.core.plain_data import Json
    from pytest_odyssey.core.result import Result
    from pytest_odyssey.reporting.gates import GateVerdict

# In the controller.


@pytest.hookspec(firstresult=True)
def pytest_odyssey_admit(held: "Json") -> bool | None:
    """A worker has answered the roll call. Return whether all now have, or raise OdysseyError if it differs."""


@pytest.hookspec
def pytest_odyssey_vet_plan(plan: "Sequence[Result]") -> None:
    """Called before anything is written or paid for. Raise OdysseyError to refuse the run."""


@pytest.hookspec
def pytest_odyssey_episode_stored(result: "Result") -> None:
    """An episode is on disk. Raise OdysseyError to stop the run."""


@pytest.hookspec(firstresult=True)
def pytest_odyssey_judge(results: "Sequence[Result]") -> "GateVerdict | None":
    """The gate's verdict on the whole run."""


# Where the tests run.


@pytest.hookspec
def pytest_odyssey_episode_finished(result: "Result") -> None:
    """An episode has been handed to the controller."""


@pytest.hookspec(firstresult=True)
def pytest_odyssey_objection() -> str | None:
    """Why no further episode may start, if none may."""
