"""`--odyssey-fail-under` and `--odyssey-baseline`: the gate, and not the failed tasks, sets the exit status."""

from collections import Counter
from collections.abc import Generator, Sequence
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

_OURS_TO_SET = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class Gate:
    def __init__(self, controller: Controller, options: Options, *, typed: bool) -> None:
        """A gate that only the ini file asks for, with the agent too, leaves a run of ordinary tests alone."""
        self._controller = controller
        self._options = options
        self._typed = typed
        self._baseline: Run | None = None
        self._failed: set[str] = set()
        self._skipped: Counter[str] = Counter()
        """How many tests were, by the name of their folder, which is their suite's."""
        self._narrowed_by: list[str] = []
        self._stopped_by: type[BaseException] | None = None

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._narrowed_by = _narrowing_options(session.config, self._options)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._failed.add(report.nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_verdict = hasattr(report, "odyssey_outcome") or hasattr(report, "context")  # the latter: a subtest's
        if report.failed and not (is_verdict and self._controller.is_episode(report.nodeid)):
            self._failed.add(report.nodeid)
        if hasattr(report, "odyssey_skipped"):
            self._skipped[Path(report.fspath).parent.name] += 1

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._stopped_by = excinfo.type

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        yield
        verdict = self._controller.verdict
        # pytest and xdist stop for -x and the cost cap with subclasses of KeyboardInterrupt. Ctrl-C keeps its status.
        by_a_rule = self._controller.run and self._stopped_by not in (None, KeyboardInterrupt)
        if verdict and (session.exitstatus in _OURS_TO_SET or by_a_rule):
            session.exitstatus = EXIT_STATUS[verdict.status]

    def pytest_odyssey_vet_plan(self, plan: Sequence[Result]) -> None:
        if self._options.baseline:
            self._baseline = Run.read(self._options.baseline)
            check_conditions(self._baseline, [self._options.conditions()])
            shared_tasks(self._baseline, plan)

    def pytest_odyssey_judge(self, results: Sequence[Result]) -> GateVerdict | None:
        if not (self._typed or self._controller.run or self._skipped):
            return None
        besides = []
        if self._failed:
            more = f", and {len(self._failed) - 1} more" if len(self._failed) > 1 else ""
            besides.append(GateFinding("fails", f"Something other than an episode failed: {min(self._failed)}{more}."))
        if self._stopped_by and not any(result.reason == "not_run" for result in results):
            besides.append(GateFinding("undecided", "The run was cut short."))
        if self._skipped:
            besides.append(
                GateFinding("note", f"Skipped, and so not judged: {counted(self._skipped.total(), 'test')}.")
            )
        expected = by_suite(self._baseline.results).keys() if self._baseline else set()
        if lost := sorted((expected & self._skipped.keys()) - by_suite(results).keys()):
            besides.append(
                GateFinding("undecided", f"The baseline has {', '.join(lost)}, of which every task was skipped.")
            )
        if self._narrowed_by and results:
            tasks, options = counted(len(by_task(results)), "task"), " and ".join(self._narrowed_by)
            besides.append(GateFinding("note", f"This verdict is on a part only: the {tasks} chosen by {options}."))
        verdict = judge(results, self._options.fail_under, self._baseline, besides, self._options.max_cost_ratio)
        return explained(verdict, self._baseline, entries_of(Run(self._controller.folder, {}, tuple(results))))


def _narrowing_options(config: pytest.Config, options: Options) -> list[str]:
    """The options in force that leave out some of the tasks under the paths that were named."""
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
