"""`odyssey.start`, `odyssey play` and `odyssey mcp` give their caller an episode to play, call by call."""

import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

from pytest_odyssey import catalog
from pytest_odyssey.agents.ending import as_text
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import EpisodeFinished, OdysseyError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.task import Task
from pytest_odyssey.reporting.failure import check_lines, explain_failure
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runner.lifecycle import open_episode
from pytest_odyssey.runs.episodes import TRACE, DailyTrace, episode_folder, pack
from pytest_odyssey.runs.run import not_run
from pytest_odyssey.runs.run_folder import RunWriter

_NO_TRACE = "not kept; --report DIR keeps it, or report=DIR in Python"


class StartedEpisode(Episode):
    """A started episode is the `Episode` that any agent gets, but its caller also ends it, with `finish` or `close`."""

    def __init__(self, task: Task, options: Options, trial: int = 1) -> None:
        """Begin the episode. With `options.report`, it is kept in that folder as a run of `options.agent`."""
        self._run: RunWriter | None = None
        self._result: Result | None = None
        self._is_open = True
        self._end_lock = threading.RLock()
        with ExitStack() as cleanup:
            attempt = cleanup.enter_context(open_episode(task, options, trial, catalog.find_memory(options)))
            _check_can_be_played(attempt)
            attempt.server.records_views = bool(options.report)  # only a report needs a picture of each step
            if options.report:
                plan = [not_run(task.suite, task.id, task.seed, trial, dict(task.tags))]
                self._run = RunWriter(Path(options.report).expanduser().absolute(), options, plan)
                attempt.on_new_day = DailyTrace(attempt, self._run.add_day).store
            # Nothing has raised, so the environment stays open until the episode ends.
            self._cleanup = cleanup.pop_all()
        self._attempt = attempt
        super().__init__(attempt.briefing, attempt.server)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def has_next_turn(self) -> bool:
        """Whether the user has a further request. Few tasks do."""
        return self._attempt.has_follow_up

    def next_turn(self, answer: object = None) -> None:
        """End this turn with the answer. The episode then has the next one's instruction, history and budget."""
        self._check_is_open()
        if not self.has_next_turn:
            raise OdysseyError(f"{self.task_id} has no further turn: call `finish`")
        self._attempt.follow_up(Ending(as_text(answer)))
        super().__init__(self._attempt.briefing, self._attempt.server)

    def finish(self, answer: object = None) -> Result:
        """End the episode, with the answer if one was asked for, and grade it. Its environment is then closed."""
        return self._finish(Ending(as_text(answer)))

    def close(self) -> None:
        """Close the environment.

        An episode that is kept in a run folder and was never finished is first graded as it stands, so that giving up
        cannot hide a failure.
        """
        with self._end_lock, self._cleanup:
            if self._run and self._is_open:
                self._finish(Ending(reason="timeout", detail="the episode was left unfinished"))
            self._is_open = False
            super().close()

    def explain(self) -> str:
        """Return the verdict as text, with what was wanted and found. Call `finish` first."""
        result = self._result
        if result is None:
            raise OdysseyError(f"{self.task_id} has no verdict yet: call `finish` first")
        if result.passed:
            return "\n".join([f"{result.task} passed at step {result.steps}", *check_lines(result.checks)])
        trace = f"{self._run.folder}/{result.folder}/{TRACE}" if self._run else _NO_TRACE
        verdict = "failed" if result.outcome == "failed" else "was not judged"
        return f"{result.task} {verdict}: {explain_failure(result, self._attempt.server.steps, trace)}"

    def _finish(self, ending: Ending) -> Result:
        with self._end_lock, self._cleanup:
            self._check_is_open()
            self._is_open = False
            super().close()
            self._attempt.end(replace(ending, confined=False))  # nothing kept the caller from the task's answers
            files = pack(self._attempt) if self._run else {}
            result = self._attempt.grade()
            if self._run:
                result = replace(result, folder=episode_folder(*result.key))
                self._run.add(result, files)
                self._run.finish()
            self._result = result
            return result

    def _step(self, name: str | None, request: Json) -> Observation:
        self._check_is_open()
        return super()._step(name, request)

    def _check_is_open(self) -> None:
        if not self._is_open:
            how = "`finish` has been called" if self._result else "it was closed"
            raise EpisodeFinished(f"the episode of {self.task_id} is over, since {how}: start another")


def _check_can_be_played(attempt: Attempt) -> None:
    if attempt.recollection.failure:
        raise OdysseyError(attempt.recollection.failure.detail)
    if attempt.spec.days and attempt.options.days == "fresh":
        raise OdysseyError(
            "fresh days call an agent's `run` anew, but here the agent is yours to call: "
            "leave that option out, and have it forget whenever an observation's `day` is set"
        )
