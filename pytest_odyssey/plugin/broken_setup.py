"""Stopping a run whose first episodes all raise alike before a step: the set-up is broken, and the rest would too."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.result import Result
from pytest_odyssey.plugin.controller import Controller

_ENOUGH = 3
"""Episodes, and also tasks where the run has that many: one task's trials may fail alike for a cause in that task."""
_FRAME = re.compile(r'File ".*", line \d+')


class FalseStart:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._alike: list[Result] = []
        self._has_started = False
        self._tasks_needed = _ENOUGH

    def pytest_odyssey_vet_plan(self, plan: Sequence[Result]) -> None:
        self._tasks_needed = min(_ENOUGH, len({result.task for result in plan}))

    @pytest.hookimpl(trylast=True)  # since it may raise
    def pytest_odyssey_episode_stored(self, result: Result) -> None:
        """Episodes that were under way when the run stopped come here too."""
        raised = result.reason in ("exception", "provider") and result.steps == 0
        if not raised or (self._alike and _origin(result) != _origin(self._alike[0])):
            self._has_started = self._has_started or not self._is_false_start()
        elif not self._has_started:
            self._alike.append(result)
            if self._is_false_start():
                self._stop()

    def _is_false_start(self) -> bool:
        return len(self._alike) >= _ENOUGH and len({result.task for result in self._alike}) >= self._tasks_needed

    def _stop(self) -> None:
        run = self._controller.run
        assert run is not None
        # As failures they would be kept by --odyssey-resume, and lower the score of the mended agent.
        stored = [run.results[result.key] for result in self._alike]
        run.amend(
            [replace(result, outcome="error", reason="not_run") for result in stored if result.outcome == "failed"]
        )
        raise OdysseyError(
            f"the first {len(self._alike)} episodes all raised before their first step, so the run was stopped. "
            f"Mend the cause, and resume it.\n{self._alike[0].detail}"
        )


def _origin(result: Result) -> tuple[str, list[str]]:
    """The exception's class, and where it was raised. Its message may hold a request's id or the task's name."""
    return result.detail.partition(":")[0], _FRAME.findall(result.detail)[-1:]
