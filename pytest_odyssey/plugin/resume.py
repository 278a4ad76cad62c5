"""`--odyssey-resume`: keep the run folder's finished episodes, and run the rest."""

from collections.abc import Generator, Sequence
from pathlib import Path

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.plugin.controller import Controller
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.episodes import episode_folder
from pytest_odyssey.runs.finished_days import FINISHED_DAYS
from pytest_odyssey.runs.run import RUN, Run
from pytest_odyssey.runs.run_folder import holds_a_run


class Resume:
    """A folder that holds no run yet is simply begun, so a job that is restarted can always give the same command."""

    def __init__(self, controller: Controller, options: Options) -> None:
        if not options.report:
            newest = max(Path("reports").glob(f"*/{RUN}"), key=lambda path: path.stat().st_mtime, default=None)
            hint = f"; the latest run is {newest.parent}" if newest else ""
            raise OdysseyError(f"--odyssey-resume needs --odyssey-report, to name the run{hint}")
        self._controller = controller
        self._allows_changes = options.allow_changes
        stored = _stored_run(controller.folder, options)
        self.kept = stored.results if stored else ()
        self._code = Code.stored(stored.head) if stored else None
        self._finished = [result for result in self.kept if result.outcome != "error"]
        controller.orders.finished = [result.key for result in self._finished]
        if stored and not _differences(stored, options):
            controller.orders.days = _finished_days(controller.folder, stored.results)

    def pytest_report_header(self) -> str | None:
        kept = f"{len(self._finished):,} of {counted(len(self.kept), 'episode')}"
        return f"odyssey: resuming {self._controller.orders.folder}, with {kept} finished" if self.kept else None

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        """The status is that of the whole run, as if it had never been stopped."""
        yield
        nothing_failed = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        if self._finished and self._controller.run and not self._controller.verdict and nothing_failed:
            passed = all(result.passed for result in self._finished)
            session.exitstatus = pytest.ExitCode.OK if passed else pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(tryfirst=True)  # a run that cannot be resumed need not be held against a baseline
    def pytest_odyssey_vet_plan(self, plan: Sequence[Result]) -> None:
        refusal = f"cannot resume {self._controller.orders.folder}"
        digests = {result.key: result.digest for result in plan}
        if absent := sorted({result.task for result in self.kept if result.key not in digests}):
            tasks = f"{counted(len(absent), 'task')} that this command does not select"
            raise OdysseyError(f"{refusal}: it has {tasks}, such as {absent[0]}")
        if changed := sorted({each.task for each in self._finished if digests[each.key] not in (None, each.digest)}):
            raise OdysseyError(f"{refusal}: {counted(len(changed), 'task')} changed since it ran, such as {changed[0]}")
        if self._code and (self._finished or self._controller.orders.days):
            if not self._allows_changes and (change := self._code.change_to(self._controller.code)):
                raise OdysseyError(
                    f"{refusal}: {change}. Undo the change, or start a new run. If it cannot matter, or you want both "
                    "versions in one score, add --odyssey-allow-changes."
                )
            self._controller.code = self._code.joined(self._controller.code)


def _stored_run(folder: Path, options: Options) -> Run | None:
    if not holds_a_run(folder):
        return None
    run = Run.read(folder)
    if not run.head:
        raise OdysseyError(f"cannot resume {options.report}: it has no {RUN} to say how it was run")
    if all(result.outcome == "error" for result in run.results):
        return run  # with no verdict to keep, what stopped it may be mended: a model's name, or an argument
    if named := _differences(run, options):
        raise OdysseyError(f"cannot resume {options.report}: {named}")
    return run


def _finished_days(folder: Path, results: Sequence[Result]) -> dict[str, bytes]:
    """Of the episodes that were stopped, or met an error, under fresh days."""
    days = {}
    for result in results:
        own_folder = episode_folder(*result.key)
        if result.outcome == "error" and (folder / own_folder / FINISHED_DAYS).is_file():
            days[own_folder] = (folder / own_folder / FINISHED_DAYS).read_bytes()
    return days


def _differences(run: Run, options: Options) -> str:
    # A run that stopped for want of prices goes on with them.
    free = [name for name in ("price", "memory_price") if not run.options.get(name)]
    if options.allow_changes:
        free.append("label")
    there, here = (settings.essential(each, but=free) for each in (run.options, settings.stored(options)))
    return settings.differences(there, here)
