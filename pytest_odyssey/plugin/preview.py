"""This module finds out which episodes a pytest command would play, by having pytest only collect them."""

import contextlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, field

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.task import Task
from pytest_odyssey.plugin.items import episodes_among
from pytest_odyssey.plugin.options import OPTIONS


@dataclass(eq=False)
class RunPreview:
    """A preview describes the run that a command would make. It is a plugin object, and fills itself in."""

    options: Options = field(default_factory=Options)
    episodes: list[Task] = field(default_factory=list)
    """A task is here once for each of its trials."""
    workers: int = 1
    """How many episodes would be played at once."""

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.options = session.config.stash[OPTIONS]
        processes = session.config.getoption("numprocesses", None) or 1
        self.workers = max(processes, 1) * self.options.concurrency
        self.episodes = [task for task, _trial in episodes_among(session.items).values()]


def preview_run(arguments: Sequence[str]) -> RunPreview:
    """Preview the run of `pytest ARGUMENTS`. Raises OdysseyError, with the end of pytest's output, if that fails."""
    preview = RunPreview()
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        status = pytest.main(["--collect-only", "-qq", *arguments], plugins=[preview])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        end_of_output = output.getvalue().strip()[-3000:]
        raise OdysseyError(f"pytest cannot collect that run:\n{end_of_output}")
    return preview
