"""One episode outside pytest, from its boot to its verdict."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from pytest_odyssey import catalog
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.failure import check_lines, explain_failure
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runs.episodes import TRACE, episode_folder, pack
from pytest_odyssey.runs.run_folder import RunWriter, not_run


class Sitting:
    def __init__(self, task_id: str, options: Options, agent: str) -> None:
        """With `options.report`, the episode is kept as a run of `agent`."""
        options = replace(options, agent=agent)
        task = catalog.find_task(task_id, options)
        spec = task.build()
        recollection = catalog.find_memory(options)(spec)
        if recollection.failure:
            raise OdysseyError(recollection.failure.detail)
        with ExitStack() as tidy:
            environment = spec.boot()
            tidy.callback(environment.close)
            self._attempt = Attempt(task, spec, 1, environment, options, recollection)
            self._run = None
            if options.report:
                plan = [not_run(task.suite, task.id, task.seed, 1, dict(task.tags))]
                self._run = RunWriter(Path(options.report).expanduser().absolute(), options, plan)
            self._tidy = tidy.pop_all()
        self.episode = Episode(self._attempt.briefing, self._attempt.referee)
        self._finished = False

    def finish(self, ending: Ending) -> tuple[Result, str]:
        """The result, and the verdict as text."""
        self._finished = True
        self.episode.close()
        self._attempt.end(replace(ending, confined=False))  # whoever plays is outside our hands
        files = pack(self._attempt) if self._run else {}
        result = self._attempt.grade()
        trace = "not kept; --report DIR keeps it"
        if self._run:
            result = replace(result, folder=episode_folder(*result.key))
            self._run.add(result, files)
            self._run.finish()
            trace = f"{self._run.folder}/{result.folder}/{TRACE}"
        if result.passed:
            return result, "\n".join([f"{result.task} passed at step {result.steps}", *check_lines(result.checks)])
        explained = explain_failure(result, self._attempt.referee.steps, trace)
        return result, f"{result.task} {'failed' if result.outcome == 'failed' else 'was not judged'}: {explained}"

    def close(self) -> None:
        """A kept episode that was never finished is graded as it stands, so that giving up cannot hide a failure."""
        with self._tidy:
            if self._run and not self._finished:
                self.finish(Ending(reason="timeout", detail="the episode was left unfinished"))
