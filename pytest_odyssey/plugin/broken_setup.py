"""This module stops a run whose first episodes all raise the same error before their first step.

That means that the agent's set-up is broken, so the rest would fail in the same way.
"""

from collections.abc import Sequence
from dataclasses import replace

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.result import Result
from pytest_odyssey.plugin.controller import Controller

_ENOUGH = 3
"""This many episodes must fail alike. They must also cover this many tasks, or all if the run has fewer, since the
trials of one task may fail alike for a cause in that task."""


class BrokenSetupGuard:
    """This plugin object watches a run's episodes until one of them shows that the set-up works."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._tasks_needed = _ENOUGH
        self._cause: str | None = None
        self._failures: list[Result] = []
        """The episodes that have failed of that cause."""
        self._setup_works = False

    def pytest_odyssey_vet_plan(self, plan: Sequence[Result]) -> None:
        self._tasks_needed = min(_ENOUGH, _count_tasks(plan))

    @pytest.hookimpl(trylast=True)  # since it may raise, which would keep the others from being called
    def pytest_odyssey_episode_stored(self, result: Result, error_origin: str | None) -> None:
        """Count the episode if it failed like all before it. This is still called after the run was stopped."""
        if self._setup_works:
            return
        cause = _cause_before_first_step(result, error_origin)
        if self._cause is None:
            self._cause = cause
        if cause is not None and cause == self._cause:
            self._failures.append(result)
            if self._has_seen_enough():
                self._stop_run()
        elif not self._has_seen_enough():
            self._setup_works = True

    def _has_seen_enough(self) -> bool:
        return len(self._failures) >= _ENOUGH and _count_tasks(self._failures) >= self._tasks_needed

    def _stop_run(self) -> None:
        run = self._controller.run
        assert run is not None
        # Record the episodes as not run. If they stayed failures, --odyssey-resume would not play them again.
        stored = [run.results[result.key] for result in self._failures]
        failed = [result for result in stored if result.outcome == "failed"]
        run.amend([replace(result, outcome="error", reason="not_run") for result in failed])
        raise OdysseyError(
            f"the first {len(self._failures)} episodes all raised before their first step, so the run was stopped. "
            f"Mend the cause, and resume it.\n{self._failures[0].detail}"
        )


def _cause_before_first_step(result: Result, error_origin: str | None) -> str | None:
    """Name what ended the episode before its first step, so that equal causes get equal names. None if nothing did."""
    if result.steps > 0:
        return None
    if result.reason == "exception":
        return error_origin
    if result.reason == "provider":
        return error_origin or "provider"  # a provider can also fail with no exception, as by cutting the prompt
    return None


def _count_tasks(results: Sequence[Result]) -> int:
    return len({result.task for result in results})
