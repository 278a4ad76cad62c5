"""The live line: progress, pass rate, cost and time left."""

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

# Make room below the cursor, save its place, write there, and go back. pytest's own line is not disturbed.
_DRAW = "\x1bD\x1bM\x1b7\x1bD\r{}\x1b[K\x1b8"
_ERASE = "\x1b[J"


class Progress:
    """On a terminal it stays under pytest's output. In a log it is an ordinary line, now and then."""

    def __init__(self, config: pytest.Config, controller: Controller) -> None:
        self._config = config
        self._controller = controller
        self._started: float | None = None
        self._logged = 0.0
        self._drawn = False
        self._kept = self._done = self._passed = self._errors = 0
        self._usage = Usage()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logstart(self) -> Generator[None, None, None]:
        if self._started is None and self._controller.run:
            self._started = self._logged = time.monotonic()
            kept = list(self._controller.run.results.values())
            self._kept = self._done = sum(result.outcome != "error" for result in kept)
            self._passed = sum(result.passed for result in kept)
            self._usage = sum((result.usage for result in kept), Usage())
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
        terminal = self._terminal
        if terminal and self._started and not self._drawn and time.monotonic() - self._logged >= LOG_SECONDS:
            self._logged = time.monotonic()
            terminal.ensure_newline()
            terminal.write_line(
                ("\n" if self._config.get_terminal_writer().width_of_current_line else "") + self._line()
            )

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            return (yield)
        finally:
            self._erase()

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_testnodedown(self) -> None:
        self._erase()

    @property
    def _terminal(self) -> "TerminalReporter | None":
        return self._config.pluginmanager.get_plugin("terminalreporter")

    def pytest_odyssey_episode_stored(self, result: Result) -> None:
        self._done += 1
        self._passed += result.passed
        self._errors += result.outcome == "error"
        self._usage += result.usage

    def _line(self) -> str:
        assert self._controller.run
        assert self._started
        total, fresh = len(self._controller.run.results), self._done - self._kept
        parts = [f"odyssey: {self._done:,} of {counted(total, 'episode')}"]
        if self._done:
            parts.append(f"{self._passed / self._done:.1%} passed")
        if self._errors:
            parts.append(counted(self._errors, "error"))
        if self._usage.cost is not None:
            parts.append(f"cost {amount(self._usage.cost)}")
        if fresh and self._done < total:
            parts.append(f"{duration((time.monotonic() - self._started) / fresh * (total - self._done))} left")
        return ", ".join(parts)

    def _draw(self) -> None:
        if self._started and (terminal := self._terminal) and self._has_the_screen():
            terminal.flush()
            _write(_DRAW.format(self._line()[: self._config.get_terminal_writer().fullwidth - 1]))
            self._drawn = True

    def _erase(self) -> None:
        if self._drawn:
            _write(_ERASE)
            self._drawn = False

    def _has_the_screen(self) -> bool:
        """Not if a test's output, a log or a debugger may write to it at any time."""
        option = self._config.getoption
        logs = self._config.pluginmanager.has_plugin("logging") and (
            option("log_cli_level") or self._config.getini("log_cli")
        )
        shared = (
            option("capture", "no") in ("no", "tee-sys")
            or option("usepdb", False)
            or option("setupshow", False)
            or logs
        )
        return sys.stdout.isatty() and os.environ.get("TERM", "dumb") != "dumb" and not shared


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
