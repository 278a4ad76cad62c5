"""The part of a run that writes the run folder. With xdist it runs no test, and need share no disk with a worker."""

import shlex
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.isolation.confinement import remedy
from pytest_odyssey.plugin.consent import HOW_TO_ASK
from pytest_odyssey.reporting.comparison import TooFewShared
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.gates import EXIT_STATUS, Verdict
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.reporting.terminal import summary_lines, verdict_lines
from pytest_odyssey.runs.code import Code, caution
from pytest_odyssey.runs.run_folder import INDEX, RunWriter, default_folder

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter


class Controller:
    """Workers put messages in `inbox`.

    They are {unasked}, {holdings}, {plan, code, selection}, {result, files}, {skipped} and {stop}.
    """

    def __init__(self, config: pytest.Config, options: Options) -> None:
        self.inbox: deque[Json] = deque()
        folder = Path(options.report).expanduser() if options.report else default_folder(options)
        self.folder = config.invocation_params.dir / folder
        self.orders: Json = {"folder": str(folder)}
        """What every worker is told."""
        self.vetting: list[Callable[[Sequence[Result]], None]] = []
        """Each is shown the plan before anything is written or paid for, and may raise OdysseyError."""
        self.listeners: list[Callable[[Result], None]] = []
        """Each is told of an episode once it is on disk."""
        self.judge: Callable[[Sequence[Result]], Verdict | None] = lambda results: None
        self.code = Code()
        """The code that the run is played with. It is known by the time that the plan is vetted."""
        self.run: RunWriter | None = None
        self.verdict: Verdict | None = None
        self._options = options
        self._planned: dict[str, Result] = {}
        self._mistake: OdysseyError | None = None
        self._admit: Callable[[Json], bool] = lambda holdings: True
        self._all_admitted = True
        self._unasked = 0

    def call_the_roll(self, admit: Callable[[Json], bool]) -> None:
        """Have each worker say what it holds. The run begins once `admit` says that all have been heard."""
        self.orders["roll_call"] = True
        self._admit, self._all_admitted = admit, False

    def is_episode(self, nodeid: str) -> bool:
        return nodeid in self._planned

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        # A channel of our own: a test report is the wrong place for files, since other plugins store reports as JSON.
        channel = node.gateway.newchannel()
        channel.setcallback(self.inbox.append)
        node.workerinput["odyssey"] = {"channel": channel, "orders": self.orders, "seed": str(self._options.seed)}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self) -> None:
        self._read_inbox_and_heed_mistakes()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        self._read_inbox_and_heed_mistakes()

    @pytest.hookimpl(tryfirst=True)  # an episode is on disk before it is shown
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._read_inbox()
        planned = self._planned.get(report.nodeid)
        worker_died = report.when not in ("setup", "call", "teardown")
        if worker_died and planned and self.run and self.run.awaits(planned.key):
            lost = replace(planned, reason="worker", detail=str(report.longrepr))
            self.inbox.append({"result": lost.to_json(), "files": {}})
            report.odyssey_outcome = "error"  # type: ignore[attr-defined]
            self._read_inbox()

    def pytest_runtest_logfinish(self) -> None:
        self._read_inbox_and_heed_mistakes()

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        is_error = getattr(report, "odyssey_outcome", None) == "error" and report.failed
        return ("error", "E", "ERROR") if is_error else None

    def pytest_keyboard_interrupt(self) -> None:
        """Before xdist's wait for its workers, which a second Ctrl-C would cut short."""
        if self.run:
            self._read_inbox()

    @pytest.hookimpl(trylast=True)  # after xdist has waited for its workers
    def pytest_sessionfinish(self) -> None:
        if self.run:
            self._read_inbox()
        elif self._mistake:
            return
        self.verdict = self.judge(list(self.run.results.values()) if self.run else [])
        if self.run:
            try:
                self.run.finish(self.verdict)
            except OdysseyError as mistake:
                raise pytest.UsageError(printable(str(mistake))) from None

    def pytest_terminal_summary(self, terminalreporter: "TerminalReporter") -> None:
        results = list(self.run.results.values()) if self.run else []
        if self._unasked:
            tasks = counted(self._unasked, "episode")
            terminalreporter.line(f"odyssey: {tasks} not played or judged, since none was asked for. {HOW_TO_ASK}")
        if results or self.verdict:
            terminalreporter.section("odyssey")
        if results:
            folder = self.orders["folder"]
            for line in [*summary_lines(results), f"Report: {Path(folder, INDEX)}"]:
                terminalreporter.line(line)
            if mixed := caution(self.code):
                terminalreporter.line(mixed)
            if any(result.confined is False for result in results):
                terminalreporter.line(f"To confine the agent: {self._remedy(terminalreporter.config)}", yellow=True)
            if errors := sum(result.outcome == "error" for result in results):
                flags = f"--odyssey-resume --odyssey-report={shlex.quote(folder)}"
                terminalreporter.line(f"To run the {counted(errors, 'episode')} without a verdict, add: {flags}")
        if self.verdict:
            *lines, headline = verdict_lines(self.verdict)
            for line in ["", *lines] if results else lines:
                terminalreporter.line(line)
            colour = {"holds": "green", "fails": "red", "undecided": "yellow"}[self.verdict.status]
            terminalreporter.line(headline, **{colour: True, "bold": True})

    def _remedy(self, config: pytest.Config) -> str:
        if config.getoption("usepdb", False):
            return "Run it without --pdb."
        return "Run `odyssey doctor` on each machine." if self.orders.get("roll_call") else remedy()

    def _read_inbox_and_heed_mistakes(self) -> None:
        self._read_inbox()
        if isinstance(self._mistake, TooFewShared):
            pytest.exit(printable(str(self._mistake)), EXIT_STATUS["undecided"])
        if self._mistake:
            raise pytest.UsageError(printable(str(self._mistake)))

    def _read_inbox(self) -> None:
        while self.inbox:
            try:
                self._heed(self.inbox[0])
            except OdysseyError as mistake:
                self._mistake = self._mistake or mistake
            self.inbox.popleft()  # only now, so that Ctrl-C cannot lose an episode

    def _heed(self, message: Json) -> None:
        if "stop" in message:
            raise OdysseyError(message["stop"])
        if "unasked" in message:
            self._unasked = message["unasked"]
        elif "holdings" in message:
            self._all_admitted = self._admit(message["holdings"])
        elif "plan" in message and self._all_admitted and not self.run and not self._mistake:
            plan = {nodeid: Result.from_json(each) for nodeid, each in message["plan"].items()}
            self.code = Code.stored(message) or Code()
            for vet in self.vetting:
                vet(list(plan.values()))
            self._planned = {nodeid: replace(result, digest=None) for nodeid, result in plan.items()}
            self.run = RunWriter(
                self.folder, self._options, list(self._planned.values()), message["selection"], self.code
            )
        elif "result" in message and self.run:
            result = Result.from_json(message["result"])
            self.run.add(result, message["files"])
            for listener in self.listeners:
                listener(result)
        elif self.run and (skipped := self._planned.get(message.get("skipped", ""))):
            self.run.drop(skipped.key)
