"""Under a secret seed, the seed must reach the workers and no one else, and published logs must hold no answer.

Tasks are drawn at random from a seed, so whoever knows the seed can work out their answers.
"""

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
    """This plugin object takes the seed out of the environment and the reports, and cuts failures short in CI."""

    def __init__(self, config: pytest.Config, controller: Controller, seed: seeds.Seed) -> None:
        self._controller = controller
        self._seed = seed
        # A CI's log may be public, and a JUnit file is made to be uploaded. Both get a failure's text as it is shown.
        self._is_published = bool(os.environ.get("CI") or config.getoption("xmlpath", None))
        self._patch = pytest.MonkeyPatch()
        self._patch.delenv(seeds.VARIABLE, raising=False)  # or every browser and worker would have it
        erase_seed(seed)  # from the arguments and variables that this process began with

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
        """Take the seed out of a report. It may be in a traceback, which shows each function's arguments."""
        if report.failed:
            cleaned = seeds.without_seed(report.longreprtext, self._seed)
            if cleaned != report.longreprtext:  # otherwise pytest's own form, with its colours, is kept
                report.longrepr = cleaned
        report.sections = [(title, seeds.without_seed(text, self._seed)) for title, text in report.sections]

    def _brief_failure(self, report: pytest.TestReport) -> str:
        page = f"{self._controller.orders.folder}/{INDEX}"
        headline = getattr(report, "odyssey_brief", "the test failed")
        return printable(f"{headline}\nThe failure is told in full in {page}")
