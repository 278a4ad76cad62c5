"""A run under a secret seed: the seed reaches the workers and no one else, and logs get no wanted value."""

import os
from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

from pytest_odyssey.core import seed as seeds
from pytest_odyssey.isolation.own_process import erase_seed
from pytest_odyssey.plugin.controller import Controller
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.runs.run_folder import INDEX

if TYPE_CHECKING:
    from pytest import TerminalReporter  # noqa: PT013


class SecretSeed:
    def __init__(self, config: pytest.Config, controller: Controller, seed: seeds.Seed) -> None:
        self._controller = controller
        self._seed = seed
        # A CI's log is posted, and JUnit's file is made to be uploaded. Both get a failure's text as it is shown.
        self._is_published = bool(os.environ.get("CI") or config.getoption("xmlpath", None))
        self._patch = pytest.MonkeyPatch()
        self._patch.delenv(seeds.VARIABLE, raising=False)  # or every browser and worker would have it
        erase_seed(seed)

    def pytest_unconfigure(self) -> None:
        self._patch.undo()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._take_out_seed(report)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        self._take_out_seed(report)
        if self._is_published and self._controller.is_episode(report.nodeid):
            report.sections = []  # what the agent printed
            if report.failed and report.when in ("setup", "call"):
                report.longrepr = self._brief_failure(report)
        yield

    def pytest_terminal_summary(self, terminalreporter: "TerminalReporter") -> None:
        if self._controller.run and seeds.is_guessable(self._seed):
            terminalreporter.line(
                "odyssey: this secret seed is short enough to be found by trying seeds against one of its tasks. "
                f"For one that is not: {seeds.HOW_TO_MAKE_ONE}"
            )

    def _take_out_seed(self, report: pytest.CollectReport | pytest.TestReport) -> None:
        """A traceback shows each function's arguments."""
        if report.failed and (text := seeds.without_seed(report.longreprtext, self._seed)) != report.longreprtext:
            report.longrepr = text
        report.sections = [(title, seeds.without_seed(text, self._seed)) for title, text in report.sections]

    def _brief_failure(self, report: pytest.TestReport) -> str:
        page = f"{self._controller.orders.folder}/{INDEX}"
        headline = getattr(report, "odyssey_brief", "the test failed")
        return printable(f"{headline}\nThe failure is told in full in {page}")
