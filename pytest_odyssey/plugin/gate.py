"""With `--odyssey-fail-under` or `--odyssey-baseline`, a gate sets the exit status, and failed tasks do not.

A gate is a pass mark for the whole run: a lowest pass rate, or no drop from a baseline, which is an earlier run. It
holds, fails or is undecided.
"""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

import pytest

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.plugin.controller import Controller
from pytest_odyssey.reporting.changes import entries_of, explained
from pytest_odyssey.reporting.comparability import check_conditions, shared_tasks
from pytest_odyssey.reporting.gates import EXIT_STATUS, GateFinding, GateVerdict, judge
from pytest_odyssey.reporting.grouping import by_suite, by_task
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.runs.run import Run

_ORDINARY_STATUSES = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
"""The gate replaces these. Any other status, such as that of a usage error, says more than its verdict."""


class Gate:
    """This plugin object has `reporting.gates` judge the run's results, along with whatever else happened in it."""

    def __init__(self, controller: Controller, options: Options, *, asked_by_command: bool) -> None:
        """`asked_by_command` is false if only the ini file names gate and agent. Then only task runs are judged."""
        self._controller = controller
        self._options = options
        self._asked_by_command = asked_by_command
        self._baseline: Run | None = None
        self._other_failures: set[str] = set()
        """The ids of what failed without being an episode's verdict, such as an ordinary test or a teardown."""
        self._skipped: Counter[str] = Counter()
        """How many tasks were skipped, by suite."""
        self._narrowed_by: list[str] = []
        self._stopped_by: type[BaseException] | None = None

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._narrowed_by = _narrowing_options(session.config, self._options)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._other_failures.add(report.nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and not self._is_episodes_verdict(report):
            self._other_failures.add(report.nodeid)
        if hasattr(report, "odyssey_skipped"):
            suite = Path(report.fspath).parent.name
            self._skipped[suite] += 1

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._stopped_by = excinfo.type

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        """Set the exit status by the verdict, once the controller has asked for that."""
        yield
        verdict = self._controller.verdict
        # pytest and xdist stop for -x and the cost cap with subclasses of KeyboardInterrupt. Ctrl-C keeps its status.
        stopped_by_a_rule = self._controller.run is not None and self._stopped_by not in (None, KeyboardInterrupt)
        if verdict and (session.exitstatus in _ORDINARY_STATUSES or stopped_by_a_rule):
            session.exitstatus = EXIT_STATUS[verdict.status]

    def pytest_odyssey_vet_plan(self, plan: Sequence[Result]) -> None:
        """Refuse the run, before it costs anything, if it could not be compared with the baseline."""
        if self._options.baseline:
            self._baseline = Run.read(self._options.baseline)
            # Conditions are the options that change what is measured, such as the agent's memory.
            check_conditions(self._baseline, [self._options.conditions()])
            shared_tasks(self._baseline, plan)  # this raises if there are too few

    def pytest_odyssey_judge(self, results: Sequence[Result]) -> GateVerdict | None:
        if not (self._asked_by_command or self._controller.run or self._skipped):
            return None
        findings = list(self._findings_beside_scores(results))
        verdict = judge(results, self._options.fail_under, self._baseline, findings, self._options.max_cost_ratio)
        this_run = Run(self._controller.folder, {}, tuple(results))
        return explained(verdict, self._baseline, entries_of(this_run))

    def _is_episodes_verdict(self, report: pytest.TestReport) -> bool:
        is_subtest = hasattr(report, "context")
        return self._controller.is_episode(report.nodeid) and (hasattr(report, "odyssey_outcome") or is_subtest)

    def _findings_beside_scores(self, results: Sequence[Result]) -> Iterator[GateFinding]:
        """Yield what bears on the verdict and cannot be seen in the results."""
        if self._other_failures:
            first, *others = sorted(self._other_failures)
            more = f", and {len(others)} more" if others else ""
            yield GateFinding("fails", f"Something other than an episode failed: {first}{more}.")

        # If some episodes were not run, `judge` already sees from the results that the run is incomplete.
        if self._stopped_by and not any(result.reason == "not_run" for result in results):
            yield GateFinding("undecided", "The run was cut short.")

        if self._skipped:
            yield GateFinding("note", f"Skipped, and so not judged: {counted(self._skipped.total(), 'test')}.")

        if self._baseline:
            wholly_skipped = self._skipped.keys() - by_suite(results).keys()
            missing = sorted(wholly_skipped & by_suite(self._baseline.results).keys())
            if missing:
                suites = ", ".join(missing)
                yield GateFinding("undecided", f"The baseline has {suites}, of which every task was skipped.")

        if self._narrowed_by and results:
            tasks = counted(len(by_task(results)), "task")
            flags = " and ".join(self._narrowed_by)
            yield GateFinding("note", f"This verdict is on a part only: the {tasks} chosen by {flags}.")


def _narrowing_options(config: pytest.Config, options: Options) -> list[str]:
    """Name the options in force that leave out some of the tasks under the paths that were named."""
    in_force = {
        "--lf": config.getoption("lf", False) and config.cache.get("cache/lastfailed", None),
        "--sw": config.getoption("stepwise", False),
        "-k": config.getoption("keyword"),
        "-m": config.getoption("markexpr") not in ("", "odyssey"),
        "--deselect": config.getoption("deselect"),
        "--odyssey-sample": options.sample,
        "--odyssey-shard": options.shard,
    }
    return [flag for flag, value in in_force.items() if value]
