"""This module shows a live line with the run's progress, pass rate, cost and time left."""

import os
import sys
import time
from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

from pytest_odyssey.core.result import Result, Usage
from pytest_odyssey.plugin.controller import Controller
from pytest_odyssey.reporting.phrases import amount, counted, duration

if TYPE_CHECKING:
    from pytest import TerminalReporter  # noqa: PT013

LOG_SECONDS = 30.0
"""How often the line is written where it cannot be redrawn, as in a log."""

# The terminal's escape sequences.
_DOWN = "\x1bD"  # this scrolls if the cursor is on the last line
_UP = "\x1bM"
_SAVE_CURSOR = "\x1b7"
_RESTORE_CURSOR = "\x1b8"
_ERASE_REST_OF_LINE = "\x1b[K"
_ERASE_REST_OF_SCREEN = "\x1b[J"


class Progress:
    """This plugin object keeps the line below pytest's output on a terminal. In a log it writes it now and then."""

    def __init__(self, config: pytest.Config, controller: Controller) -> None:
        self._config = config
        self._controller = controller
        self._started_at: float | None = None
        self._logged_at = 0.0
        self._is_drawn = False

        # Counts of episodes. `_kept` were finished before this run was resumed, and count in `_done` and `_passed` too.
        self._kept = 0
        self._done = 0
        self._passed = 0
        self._errors = 0
        self._usage = Usage()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logstart(self) -> Generator[None, None, None]:
        if self._started_at is None and self._controller.run:
            self._start_counting()
        self._erase()
        yield
        self._draw()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self) -> Generator[None, None, None]:
        self._erase()
        yield
        self._draw()

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logfinish(self) -> None:
        """Write the line as ordinary output, if it is not being drawn and is due."""
        terminal = self._terminal
        if not terminal or not self._started_at or self._is_drawn:
            return
        if time.monotonic() - self._logged_at < LOG_SECONDS:
            return
        self._logged_at = time.monotonic()
        terminal.ensure_newline()
        if self._config.get_terminal_writer().width_of_current_line:  # under -q, a row of dots is still open
            terminal.write_line("\n" + self._line())
        else:
            terminal.write_line(self._line())

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            return (yield)
        finally:
            self._erase()

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_testnodedown(self) -> None:
        self._erase()

    def pytest_odyssey_episode_stored(self, result: Result) -> None:
        self._done += 1
        self._usage += result.usage
        if result.passed:
            self._passed += 1
        elif result.outcome == "error":
            self._errors += 1

    @property
    def _terminal(self) -> "TerminalReporter | None":
        return self._config.pluginmanager.get_plugin("terminalreporter")

    def _start_counting(self) -> None:
        self._started_at = self._logged_at = time.monotonic()
        results = self._controller.results
        kept = [result for result in results if result.outcome != "error"]
        self._kept = self._done = len(kept)
        self._passed = len([result for result in kept if result.passed])
        self._usage = sum((result.usage for result in results), Usage())

    def _line(self) -> str:
        assert self._controller.run
        assert self._started_at
        total = len(self._controller.run.results)
        parts = [f"odyssey: {self._done:,} of {counted(total, 'episode')}"]
        if self._done:
            parts.append(f"{self._passed / self._done:.1%} passed")
        if self._errors:
            parts.append(counted(self._errors, "error"))
        if self._usage.cost is not None:
            parts.append(f"cost {amount(self._usage.cost)}")

        played_now = self._done - self._kept
        remaining = total - self._done
        if played_now and remaining > 0:
            seconds_each = (time.monotonic() - self._started_at) / played_now
            parts.append(f"{duration(seconds_each * remaining)} left")
        return ", ".join(parts)

    def _draw(self) -> None:
        """Write the line below the cursor, and put the cursor back, so that pytest's own line is not disturbed."""
        terminal = self._terminal
        if not (self._started_at and terminal and self._has_the_screen()):
            return
        terminal.flush()
        width = self._config.get_terminal_writer().fullwidth - 1
        line = self._line()[:width]
        make_room = _DOWN + _UP  # any scrolling must happen before the cursor's place is saved
        _write(f"{make_room}{_SAVE_CURSOR}{_DOWN}\r{line}{_ERASE_REST_OF_LINE}{_RESTORE_CURSOR}")
        self._is_drawn = True

    def _erase(self) -> None:
        if self._is_drawn:
            _write(_ERASE_REST_OF_SCREEN)
            self._is_drawn = False

    def _has_the_screen(self) -> bool:
        """Say whether the output is a terminal to which no test, log or debugger may write at any time."""
        config = self._config
        if not sys.stdout.isatty() or os.environ.get("TERM", "dumb") == "dumb":
            return False
        if config.getoption("capture", "no") in ("no", "tee-sys"):
            return False
        if config.getoption("usepdb", False) or config.getoption("setupshow", False):
            return False
        if config.pluginmanager.has_plugin("logging"):
            return not (config.getoption("log_cli_level") or config.getini("log_cli"))
        return True


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
