"""This module writes the `odyssey` section at the end of pytest's output.

A gate is a pass mark for the whole run. An agent is confined if the tasks' answers are out of its reach.
"""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_odyssey.core.result import Result
from pytest_odyssey.isolation.confinement import remedy
from pytest_odyssey.plugin.controller import Controller
from pytest_odyssey.plugin.opt_in import HOW_TO_ASK
from pytest_odyssey.reporting.gates import GateVerdict
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.reporting.terminal import summary_lines, verdict_lines
from pytest_odyssey.runs.code import caution
from pytest_odyssey.runs.run_folder import INDEX

if TYPE_CHECKING:
    from pytest import TerminalReporter  # noqa: PT013

_COLOURS = {"holds": "green", "fails": "red", "undecided": "yellow"}


class TerminalSummary:
    """This plugin object shows the run's scores, what the user may want to do next, and the gate's verdict."""

    def __init__(self, config: pytest.Config, controller: Controller) -> None:
        self._config = config
        self._controller = controller

    def pytest_terminal_summary(self, terminalreporter: "TerminalReporter") -> None:
        results = self._controller.results
        verdict = self._controller.verdict
        if self._controller.unasked:
            episodes = counted(self._controller.unasked, "episode")
            terminalreporter.line(f"odyssey: {episodes} not played or judged, since none was asked for. {HOW_TO_ASK}")
        if results or verdict:
            terminalreporter.section("odyssey")
        if results:
            self._write_results(terminalreporter, results)
        if results and verdict:
            terminalreporter.line("")
        if verdict:
            _write_verdict(terminalreporter, verdict)

    def _write_results(self, terminal: "TerminalReporter", results: Sequence[Result]) -> None:
        folder = self._controller.orders.folder
        for line in summary_lines(results):
            terminal.line(line)
        terminal.line(f"Report: {Path(folder, INDEX)}")

        if mixed_versions := caution(self._controller.code):
            terminal.line(mixed_versions)
        if any(result.confined is False for result in results):
            terminal.line(f"To confine the agent: {self._how_to_confine()}", yellow=True)
        errors = [result for result in results if result.outcome == "error"]
        if errors:
            flags = f"--odyssey-resume --odyssey-report={shlex.quote(folder)}"
            terminal.line(f"To run the {counted(len(errors), 'episode')} without a verdict, add: {flags}")

    def _how_to_confine(self) -> str:
        if self._config.getoption("usepdb", False):
            return "Run it without --pdb."
        is_cluster = self._controller.orders.send_inventory
        if is_cluster:
            return "Run `odyssey doctor` on each machine."
        return remedy()


def _write_verdict(terminal: "TerminalReporter", verdict: GateVerdict) -> None:
    *findings, headline = verdict_lines(verdict)
    for line in findings:
        terminal.line(line)
    terminal.line(headline, bold=True, **{_COLOURS[verdict.status]: True})
