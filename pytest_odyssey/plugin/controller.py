"""The controller writes the run folder from the messages that workers send it.

With xdist it runs no test, and need share no disk with a worker. Without xdist the one worker is in the same process.

The plan is the list of the run's episodes. Other plugin objects vet it, and may refuse it, before anything is written.
A gate, if there is one, is a pass mark for the whole run. A mistake is an OdysseyError, which the user must mend.
"""

import contextlib
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.plugin.errors import usage_error
from pytest_odyssey.plugin.messages import (
    CODEC,
    DayEnded,
    Finished,
    Message,
    Orders,
    Planned,
    Skipped,
    Stop,
    Unasked,
    WorkerInventory,
)
from pytest_odyssey.reporting.comparability import TooFewShared
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.gates import EXIT_STATUS, GateVerdict
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.run_folder import RunWriter, default_folder


class Controller:
    """This plugin object receives the workers' messages, and has one `_on_...` method for each kind.

    Messages arrive on other threads, so they wait in an inbox until pytest next calls one of the hooks here.
    """

    def __init__(self, config: pytest.Config, options: Options) -> None:
        folder = Path(options.report).expanduser() if options.report else default_folder(options)
        self.folder = config.invocation_params.dir / folder
        self.orders = Orders(str(folder))
        self.code = Code()
        """What identifies the code of the agent and of hand-written tests. It is set before the plan is vetted."""
        self.run: RunWriter | None = None
        """None until the plan has been vetted, and in a run that plays no episode."""
        self.verdict: GateVerdict | None = None
        self.unasked = 0
        """How many episodes were left out, since the command did not ask for tasks."""
        self._options = options
        self._hook = config.hook
        self._inbox: deque[Message] = deque()
        self._planned: dict[str, Result] = {}
        """A `not_run` result for each episode, by the id of its test."""
        self._mistake: OdysseyError | None = None
        """The first reason that was found to stop the run."""
        self._all_workers_checked = False

    @property
    def results(self) -> list[Result]:
        """A result for each of the run's episodes, whether or not it has been played."""
        return list(self.run.results.values()) if self.run else []

    def is_episode(self, nodeid: str) -> bool:
        return nodeid in self._planned

    def receive(self, message: Message) -> None:
        """Take a message on any thread."""
        if isinstance(message, DayEnded):
            self._on_day_ended(message)
        else:
            self._inbox.append(message)

    def receive_now(self, message: Message) -> None:
        """Take a message from the worker in this process, and handle it at once."""
        self.receive(message)
        if not isinstance(message, DayEnded):  # that is the only kind that may come from another thread
            self._read_inbox()

    # pytest's and xdist's hooks.

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Give an xdist worker its orders, and a channel for its messages.

        A test's report would be the wrong place for an episode's files, since other plugins store reports as JSON.
        """
        channel = node.gateway.newchannel()
        channel.setcallback(lambda data: self.receive(CODEC.decode(data)))
        node.workerinput["odyssey"] = {"channel": channel, "orders": vars(self.orders), "seed": str(self._options.seed)}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self) -> None:
        self._read_inbox_and_stop_on_mistake()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        self._read_inbox_and_stop_on_mistake()

    @pytest.hookimpl(tryfirst=True)  # so that an episode is on disk before it is shown
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._read_inbox()
        is_xdists_crash_report = report.when not in ("setup", "call", "teardown")
        if is_xdists_crash_report:
            self._on_worker_died(report)

    def pytest_runtest_logfinish(self) -> None:
        self._read_inbox_and_stop_on_mistake()

    def pytest_odyssey_objection(self) -> str | None:
        return "the run is stopping" if self._mistake else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """Show an episode that got no verdict as an error, and not as a failure."""
        if report.failed and getattr(report, "odyssey_outcome", None) == "error":
            return "error", "E", "ERROR"
        return None

    def pytest_keyboard_interrupt(self) -> None:
        """Store what has finished before xdist waits for its workers, since a second Ctrl-C would cut that short."""
        if self.run:
            self._read_inbox()

    @pytest.hookimpl(trylast=True)  # after xdist has waited for its workers
    def pytest_sessionfinish(self) -> None:
        """Store the last episodes, ask the gate for its verdict, and complete the run folder."""
        if self.run:
            self._read_inbox()
        elif self._mistake:  # the run was refused before it began
            return
        self.verdict = self._hook.pytest_odyssey_judge(results=self.results)
        if self.run:
            try:
                self.run.finish(self.verdict)
            except OdysseyError as mistake:
                raise usage_error(mistake) from None

    # The inbox.

    def _read_inbox_and_stop_on_mistake(self) -> None:
        self._read_inbox()
        if isinstance(self._mistake, TooFewShared):
            pytest.exit(printable(str(self._mistake)), EXIT_STATUS["undecided"])
        if self._mistake:
            raise usage_error(self._mistake)

    def _read_inbox(self) -> None:
        while self._inbox:
            try:
                self._dispatch(self._inbox[0])
            except OdysseyError as mistake:
                if self._mistake is None:
                    self._mistake = mistake
            self._inbox.popleft()  # only now, so that Ctrl-C cannot lose an episode

    def _dispatch(self, message: Message) -> None:
        match message:
            case Stop():
                self._on_stop(message)
            case Unasked():
                self._on_unasked(message)
            case WorkerInventory():
                self._on_inventory(message)
            case Planned():
                self._on_planned(message)
            case Finished():
                self._on_finished(message)
            case Skipped():
                self._on_skipped(message)

    # The events.

    def _on_stop(self, message: Stop) -> None:
        """A worker has met a mistake of the user's. Stop the run as for one that was met here."""
        raise OdysseyError(message.cause)

    def _on_unasked(self, message: Unasked) -> None:
        """A worker has left out tasks. All workers collect the same tests, so the counts are not added up."""
        self.unasked = message.count

    def _on_inventory(self, message: WorkerInventory) -> None:
        """A worker of a cluster has said what it would run. Check that against the others."""
        self._all_workers_checked = self._hook.pytest_odyssey_check_worker(inventory=message)

    def _on_planned(self, message: Planned) -> None:
        """A worker is ready. Have the plan vetted, and begin the run folder.

        Every worker sends the same plan. The first is used, or on a cluster the first after all have been checked.
        """
        if self.run or self._mistake:
            return
        if self.orders.send_inventory and not self._all_workers_checked:
            return
        plan = {nodeid: Result.from_json(result) for nodeid, result in message.results.items()}
        self.code = Code.stored({"code": message.code}) or Code()
        self._hook.pytest_odyssey_vet_plan(plan=list(plan.values()))
        # The digests were only for vetting. A stored result has none until its episode is played.
        self._planned = {nodeid: replace(result, digest=None) for nodeid, result in plan.items()}
        self.run = RunWriter(self.folder, self._options, list(self._planned.values()), message.selection, self.code)

    def _on_day_ended(self, message: DayEnded) -> None:
        """A simulated day is over. Store its trace. Any thread may, since that touches only the episode's folder."""
        if self.run:
            with contextlib.suppress(OdysseyError):  # a full disk is reported when the episode ends
                self.run.add_day(message.folder, message.files, message.is_first)

    def _on_finished(self, message: Finished) -> None:
        """An episode is over. Store it, unless it has been stored already."""
        result = Result.from_json(message.result)
        if self.run and self.run.awaits(result.key):
            self.run.add(result, message.files)
            self._hook.pytest_odyssey_episode_stored(result=result, error_origin=message.error_origin)

    def _on_skipped(self, message: Skipped) -> None:
        """A test was skipped. Take its episode out of the run."""
        if self.run and message.nodeid in self._planned:
            self.run.drop(self._planned[message.nodeid].key)

    def _on_worker_died(self, report: pytest.TestReport) -> None:
        """A worker died during this test. Store its episode as an error, unless the worker had handed it over."""
        planned = self._planned.get(report.nodeid)
        if planned and self.run and self.run.awaits(planned.key):
            lost = replace(planned, reason="worker", detail=str(report.longrepr))
            self._inbox.append(Finished(lost.to_json(), files={}))
            report.odyssey_outcome = "error"  # type: ignore[attr-defined]
            self._read_inbox()
