"""This module runs each task's test, and adds what came of its episode to pytest's report.

A report may get these attributes, which travel with it to the controller:

- `odyssey_outcome`: the episode's outcome.
- `odyssey_skipped`: the test was skipped, and has no episode.
- `odyssey_brief`: under a secret seed, a line about the failure that gives no answer away.
"""

from collections.abc import Generator
from dataclasses import replace
from functools import partial
from typing import Any

import pytest

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.seed import is_secret
from pytest_odyssey.plugin import concurrency
from pytest_odyssey.plugin.agent_fixture import AGENT_FIXTURE, AgentFixture
from pytest_odyssey.plugin.assertions_digest import assertions_digest
from pytest_odyssey.plugin.episode_outcome import MAX_DETAIL_CHARACTERS, EpisodeOutcome, error_result, trace_path
from pytest_odyssey.plugin.items import episode_of, is_task
from pytest_odyssey.plugin.messages import Skipped
from pytest_odyssey.plugin.worker import Worker
from pytest_odyssey.reporting.failure import printable, story
from pytest_odyssey.reporting.junit import properties
from pytest_odyssey.reporting.phrases import why
from pytest_odyssey.runs.withholding import withhold

_Raised = pytest.ExceptionInfo[BaseException] | None


class TaskProtocol:
    """This plugin object implements pytest's `runtest` hooks for the tests that are tasks."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        """Run a task with pytest's own protocol, so that no plugin can retry a failed episode until it passes."""
        if not is_task(item):
            return None
        episode = episode_of(item)
        if episode:
            task, trial = episode
            # Under --odyssey-concurrency a thread may be playing the episode already, and the test only waits for it.
            ahead = item.config.pluginmanager.get_plugin(concurrency.NAME)
            wait = partial(ahead.outcome_of, item) if ahead and ahead.plays(item) else None
            item.stash[AGENT_FIXTURE] = AgentFixture(self._worker, task, trial, wait)
        if self._worker.is_stopping:
            item.add_marker(pytest.mark.skip(reason="the run is stopping"))

        pytests_runner: Any = item.config.pluginmanager.get_plugin("runner")
        pytests_runner.pytest_runtest_protocol(item, nextitem)
        if episode:
            del item.stash[AGENT_FIXTURE]  # pytest keeps the item for the whole run, and the episode is large
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        """Fail a test that never used its agent, since its passing would count for the agent."""
        __tracebackhide__ = True
        yield
        fixture = item.stash.get(AGENT_FIXTURE, None)
        if fixture and not (fixture.played or fixture.outcome):
            pytest.fail("this test asks for the agent, but never calls `agent.solve`", pytrace=False)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if not is_task(item):
            return report
        self._make_safe_to_show(report)
        if not self._worker.send or not _decides_the_test(call, report):
            return report

        fixture = item.stash.get(AGENT_FIXTURE, None)
        has_played = fixture is not None and bool(fixture.played or fixture.result)
        is_xfail = hasattr(report, "wasxfail")
        if report.skipped and not is_xfail and not has_played:
            if not self._worker.is_stopping:  # if it is, the episode stays in the run, to be resumed
                report.odyssey_skipped = True  # type: ignore[attr-defined]
                self._worker.send(Skipped(item.nodeid))
        elif fixture and self._worker.has_started_agent:
            self._report_episode(item, report, fixture, call.excinfo)
        return report

    def _make_safe_to_show(self, report: pytest.TestReport) -> None:
        """Escape what could drive a terminal. Both the output and the test's own assertions can quote the agent."""
        report.sections = [(title, printable(self._worker.secrets.hide(text))) for title, text in report.sections]
        if not report.failed:
            return
        if crash := getattr(report.longrepr, "reprcrash", None):
            crash.message = printable(crash.message)  # in CI, pytest's short summary prints it whole
        escaped = printable(report.longreprtext)
        if escaped != report.longreprtext:
            report.longrepr = escaped

    def _report_episode(
        self, item: pytest.Item, report: pytest.TestReport, fixture: AgentFixture, raised: _Raised
    ) -> None:
        # A suite's episode has already been graded and sent to the controller. A test that judges by its own
        # assertions, or one that broke, is judged only now.
        outcome = fixture.outcome
        if outcome is None or (outcome.result is None and outcome.stop is None):
            outcome = self._judge_by_test(item, fixture, raised)
            self._worker.hand_over(outcome)
        result = outcome.result
        if result is None:
            return

        if fixture.played and not fixture.outcome and not result.passed:
            # pytest shows only the assertion that failed, so add what the agent did.
            trace = trace_path(self._worker.orders.folder, result)
            report.sections.append(("odyssey", story(result, fixture.steps, trace)))
        report.odyssey_outcome = result.outcome  # type: ignore[attr-defined]
        if is_secret(result.seed):
            report.odyssey_brief = why(withhold(result))  # type: ignore[attr-defined]
        item.user_properties += properties(result)

    def _judge_by_test(self, item: pytest.Item, fixture: AgentFixture, raised: _Raised) -> EpisodeOutcome:
        """Judge the episode by whether its test raised. If the test never got that far, the episode is an error."""
        detail = ""
        if raised is not None:
            detail = self._worker.hide(shorten(raised.exconly(tryshort=True), MAX_DETAIL_CHARACTERS))

        attempt = fixture.played
        spec = fixture.spec
        has_own_checks = spec is not None and bool(spec.checks or spec.days)
        result: Result
        if attempt and not has_own_checks and not fixture.is_misused:
            result = attempt.judge([CheckResult("the test's assertions", "exact", raised is None, detail)])
        else:
            result = error_result(fixture.task, fixture.trial, spec, attempt, detail)
        result = replace(result, assertions=assertions_digest(item))
        return EpisodeOutcome(result, fixture.files, error_origin=attempt.ending.error_origin if attempt else None)


def _decides_the_test(call: pytest.CallInfo[None], report: pytest.TestReport) -> bool:
    """Say whether this report gives the test's outcome: it is of the call, or of a setup that raised."""
    is_subtest = hasattr(report, "context")
    if is_subtest:
        return False
    return call.when == "call" or (call.when == "setup" and call.excinfo is not None)
