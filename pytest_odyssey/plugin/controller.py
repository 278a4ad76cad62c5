"""The part of a run that writes the run folder. With xdist it runs no test, and need share no disk with a worker."""

import contextlib
import shlex
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.isolation.confinement import remedy
from pytest_odyssey.plugin.messages import (
    CODEC,
    DayEnded,
    Finished,
    Holdings,
    Message,
    Orders,
    Planned,
    Skipped,
    Stop,
    Unasked,
)
from pytest_odyssey.plugin.opt_in import HOW_TO_ASK
from pytest_odyssey.reporting.comparability import TooFewShared
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.gates import EXIT_STATUS, GateVerdict
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.reporting.terminal import summary_lines, verdict_lines
from pytest_odyssey.runs.code import Code, caution
from pytest_odyssey.runs.run_folder import INDEX, RunWriter, default_folder

if TYPE_CHECKING:
    from pytest import TerminalReporter  # noqa: PT013


class Controller:
    def __init__(self, config: pytest.Config, options: Options) -> None:
        folder = Path(options.report).expanduser() if options.report else default_folder(options)
        self.folder = config.invocation_params.dir / folder
        self.orders = Orders(str(folder))
        self.code = Code()
        """The code that the run is played with. It is known by the time that the plan is vetted."""
        self.run: RunWriter | None = None
        self.verdict: GateVerdict | None = None
        self._options = options
        self._hook = config.hook
        self._inbox: deque[Message] = deque()
        self._planned: dict[str, Result] = {}
        self._mistake: OdysseyError | None = None
        self._all_have_answered = False
        self._unasked = 0

    def receive(self, message: Message) -> None:
        """From any thread. All but a day's trace waits in the inbox until pytest next calls a hook."""
        if isinstance(message, DayEnded):
            self._store_day(message)
        else:
            self._inbox.append(message)

    def receive_now(self, message: Message) -> None:
        """From the worker in this process, whose episode is then on disk at once."""
        self.receive(message)
        if not isinstance(message, DayEnded):  # the only one that comes from an episode's own thread
            self._read_inbox()

    def is_episode(self, nodeid: str) -> bool:
        return nodeid in self._planned

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        # A channel of our own: a test report is the wrong place for files, since other plugins store reports as JSON.
        channel = node.gateway.newchannel()
        channel.setcallback(lambda data: self.receive(CODEC.decode(data)))
        node.workerinput["odyssey"] = {"channel": channel, "orders": vars(self.orders), "seed": str(self._options.seed)}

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
            self._inbox.append(Finished(lost.to_json(), {}))
            report.odyssey_outcome = "error"  # type: ignore[attr-defined]
            self._read_inbox()

    def pytest_odyssey_objection(self) -> str | None:
        return "the run is stopping" if self._mistake else None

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
        self.verdict = self._hook.pytest_odyssey_judge(results=list(self.run.results.values()) if self.run else [])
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
            folder = self.orders.folder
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
        return "Run `odyssey doctor` on each machine." if self.orders.roll_call else remedy()

    def _read_inbox_and_heed_mistakes(self) -> None:
        self._read_inbox()
        if isinstance(self._mistake, TooFewShared):
            pytest.exit(printable(str(self._mistake)), EXIT_STATUS["undecided"])
        if self._mistake:
            raise pytest.UsageError(printable(str(self._mistake)))

    def _read_inbox(self) -> None:
        while self._inbox:
            try:
                self._heed(self._inbox[0])
            except OdysseyError as mistake:
                self._mistake = self._mistake or mistake
            self._inbox.popleft()  # only now, so that Ctrl-C cannot lose an episode

    def _heed(self, message: Message) -> None:
        match message:
            case Stop(cause):
                raise OdysseyError(cause)
            case Unasked(count):
                self._unasked = count
            case Holdings(held):
                self._all_have_answered = self._hook.pytest_odyssey_admit(held=held)
            case Planned():
                self._begin_run(message)
            case Finished():
                self._store_episode(message)
            case Skipped(nodeid):
                if self.run and nodeid in self._planned:
                    self.run.drop(self._planned[nodeid].key)

    def _begin_run(self, message: Planned) -> None:
        """Every worker sends the plan. The first that comes once all have answered any roll call begins the run."""
        if self.run or self._mistake or (self.orders.roll_call and not self._all_have_answered):
            return
        plan = {nodeid: Result.from_json(result) for nodeid, result in message.results.items()}
        self.code = Code.stored({"code": message.code}) or Code()
        self._hook.pytest_odyssey_vet_plan(plan=list(plan.values()))
        self._planned = {nodeid: replace(result, digest=None) for nodeid, result in plan.items()}
        self.run = RunWriter(self.folder, self._options, list(self._planned.values()), message.selection, self.code)

    def _store_day(self, message: DayEnded) -> None:
        """It touches only that episode's folder, so any thread may do it. A full disk shows when the episode ends."""
        if self.run:
            with contextlib.suppress(OdysseyError):
                self.run.add_day(message.folder, message.files, message.is_first)

    def _store_episode(self, message: Finished) -> None:
        result = Result.from_json(message.result)
        if self.run and self.run.awaits(result.key):
            self.run.add(result, message.files)
            self._hook.pytest_odyssey_episode_stored(result=result)
