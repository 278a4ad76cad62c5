"""`--odyssey-resume` keeps the run folder's finished episodes, and runs the rest."""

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
    """This plugin object tells the workers what is finished, and refuses to go on with a run that has changed.

    A folder that holds no run yet is simply begun, so a job that is restarted can always give the same command.
    """

    def __init__(self, controller: Controller, options: Options) -> None:
        if not options.report:
            raise OdysseyError(f"--odyssey-resume needs --odyssey-report, to name the run{_hint_at_latest_run()}")
        self._controller = controller
        self._allows_changes = options.allow_changes

        stored = _stored_run(controller.folder, options)
        self.kept = stored.results if stored else ()
        """All of the stored run's results, including those without a verdict."""
        self._finished = [result for result in self.kept if result.outcome != "error"]
        self._stored_code = Code.stored(stored.head) if stored else None

        controller.orders.finished = [result.key for result in self._finished]
        if stored and not _option_differences(stored, options):
            controller.orders.days = _finished_days(controller.folder, stored.results)

    def pytest_report_header(self) -> str | None:
        if not self.kept:
            return None
        share = f"{len(self._finished):,} of {counted(len(self.kept), 'episode')}"
        return f"odyssey: resuming {self._controller.orders.folder}, with {share} finished"

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        """Set the exit status to that of the whole run, as if it had never been stopped. A gate's exit status wins."""
        yield
        if not self._finished or not self._controller.run or self._controller.verdict:
            return
        if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            all_passed = all(result.passed for result in self._finished)
            session.exitstatus = pytest.ExitCode.OK if all_passed else pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(tryfirst=True)  # a run that cannot be resumed need not be compared with a baseline
    def pytest_odyssey_vet_plan(self, plan: Sequence[Result]) -> None:
        """Refuse to resume unless the stored run's tasks and code are those of this plan."""
        digests = {result.key: result.digest for result in plan}

        unselected = sorted({result.task for result in self.kept if result.key not in digests})
        if unselected:
            tasks = counted(len(unselected), "task")
            raise self._refusal(f"it has {tasks} that this command does not select, such as {unselected[0]}")

        # A hand-written test has no digest in a plan. A change to it shows in the code instead.
        changed = sorted({result.task for result in self._finished if digests[result.key] not in (None, result.digest)})
        if changed:
            raise self._refusal(f"{counted(len(changed), 'task')} changed since it ran, such as {changed[0]}")

        keeps_any_work = self._finished or self._controller.orders.days
        if self._stored_code and keeps_any_work:
            self._check_code(self._stored_code)
            self._controller.code = self._stored_code.joined(self._controller.code)

    def _check_code(self, stored_code: Code) -> None:
        if self._allows_changes:
            return
        if change := stored_code.change_to(self._controller.code):
            raise self._refusal(
                f"{change}. Undo the change, or start a new run. If it cannot matter, or you want both "
                "versions in one score, add --odyssey-allow-changes."
            )

    def _refusal(self, reason: str) -> OdysseyError:
        return OdysseyError(f"cannot resume {self._controller.orders.folder}: {reason}")


def _hint_at_latest_run() -> str:
    run_files = list(Path("reports").glob(f"*/{RUN}"))
    if not run_files:
        return ""
    latest = max(run_files, key=lambda path: path.stat().st_mtime)
    return f"; the latest run is {latest.parent}"


def _stored_run(folder: Path, options: Options) -> Run | None:
    """Read the run in the folder, if there is one. Raises OdysseyError if it was made with other options."""
    if not holds_a_run(folder):
        return None
    run = Run.read(folder)
    if not run.head:
        raise OdysseyError(f"cannot resume {options.report}: it has no {RUN} to say how it was run")
    if all(result.outcome == "error" for result in run.results):
        return run  # with no verdict to keep, the options may change, as to mend a model's name
    if differences := _option_differences(run, options):
        raise OdysseyError(f"cannot resume {options.report}: {differences}")
    return run


def _finished_days(folder: Path, results: Sequence[Result]) -> dict[str, bytes]:
    """Read the finished days of each episode that has no verdict, by its folder.

    An episode of many simulated days stores them only if its agent starts afresh each day.
    """
    days = {}
    for result in results:
        own_folder = episode_folder(*result.key)
        days_file = folder / own_folder / FINISHED_DAYS
        if result.outcome == "error" and days_file.is_file():
            days[own_folder] = days_file.read_bytes()
    return days


def _option_differences(run: Run, options: Options) -> str:
    """Describe how these options differ from the stored run's. The text is empty if they agree where it matters."""
    # A run that stopped for want of prices may go on with them.
    may_differ = [name for name in ("price", "memory_price") if not run.options.get(name)]
    if options.allow_changes:
        may_differ.append("label")
    stored = settings.essential(run.options, but=may_differ)
    current = settings.essential(settings.stored(options), but=may_differ)
    return settings.differences(stored, current)
