"""Which episodes a pytest command would play, found by having pytest collect them and run nothing."""

import contextlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, field

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.task import Task
from pytest_odyssey.plugin.collection import episode_of
from pytest_odyssey.plugin.options import OPTIONS


@dataclass(eq=False)
class RunPreview:
    options: Options = field(default_factory=Options)
    episodes: list[Task] = field(default_factory=list)
    """A task is here once for each of its trials."""
    workers: int = 1

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        config = session.config
        self.options = config.stash[OPTIONS]
        self.workers = max(config.getoption("numprocesses", None) or 0, 1) * self.options.concurrency
        for item in session.items:
            if (episode := episode_of(item)) and not item.get_closest_marker("skip"):
                self.episodes.append(episode[0])


def preview_run(arguments: Sequence[str]) -> RunPreview:
    found, printed = RunPreview(), io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        status = pytest.main(["--collect-only", "-qq", *arguments], plugins=[found])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise OdysseyError(f"pytest cannot collect that run:\n{printed.getvalue().strip()[-3000:]}")
    return found
