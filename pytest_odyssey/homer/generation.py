"""Drives one run of `odyssey generate`, in which every source ends as a task file, as a rejection, or unfinished.

A source is one thing that `--from` names: a task for `plus` to hide in a dialogue, or a folder from which `neo` invents
tasks. A draft becomes a task once it is certified, which is to pass quality control.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

from pytest_odyssey.core.errors import InfrastructureError
from pytest_odyssey.core.plain_data import Json, digest
from pytest_odyssey.homer.certification import Certification
from pytest_odyssey.homer.exploration import ExplorationResult, explore
from pytest_odyssey.homer.job_pool import JobPool
from pytest_odyssey.homer.journal import Journal
from pytest_odyssey.homer.model_access import ModelConversation, SharedModelAccess
from pytest_odyssey.homer.sources import SourceFile
from pytest_odyssey.homer.suite_folder import SuiteFolder
from pytest_odyssey.homer.task_draft import DraftOutcome, DraftRejected, TaskDraft
from pytest_odyssey.homer.task_writer import write_task

_MAX_OUTAGES_IN_A_ROW = 3
"""The run then stops, so that the other tasks need not each find out that the server is gone."""
_SETTINGS_WITHOUT_EFFECT = {"api_key", "base_url", "patience", "request_timeout"}
"""A change in these cannot change a model's verdict, and so is no reason to try a rejected task again."""


# What became of one job. The outcome's `stage` names the step that rejected it, and is None if none did.
class _Decision(NamedTuple):
    outcome: DraftOutcome
    accepted_draft: TaskDraft | None = None


_GenerationJob = Callable[[], _Decision | None]
"""Works on one task or one folder. It returns None if there is nothing new to record."""


class ProgressWatcher(Protocol):
    """A progress watcher is told how a run is getting on."""

    def begin(self, phase: str, count: int) -> None:
        """A phase with this many jobs begins."""

    def advance(self, news: str | None) -> None:
        """A job has ended. `news` is a line for the user, if there is anything to say."""


@dataclass
class Generation:
    """A generation makes a job of each task, runs the jobs side by side, and records what comes of them."""

    out: SuiteFolder
    scratch_folder: SuiteFolder
    """Where drafts are written to be tried."""
    journal: Journal
    pool: JobPool
    model_access: SharedModelAccess | None
    """None if `plus` is to do without a model."""
    watcher: ProgressWatcher
    unfinished: dict[str, str] = field(default_factory=dict)
    """The jobs that have no outcome yet, each with the reason."""
    _outages_in_a_row: int = 0

    def plus(self, sources: Sequence[SourceFile]) -> None:
        """Hide each source's task in a dialogue."""
        self._run_jobs("Writing", {source.name: partial(self._hide_task, source) for source in sources})

    def neo(self, sources: Sequence[SourceFile], count: int) -> None:
        """Explore each source's folder for up to `count` ideas, and then make a task of each idea.

        A resumed run explores again, from the stored replies, and so comes to the same ideas.
        """
        writing_jobs: dict[str, _GenerationJob] = {}

        def explore_folder(source: SourceFile, job_name: str) -> _Decision | None:
            try:
                folder = source.read()
                exploration = explore(folder, self._conversation(job_name), count)
            except DraftRejected as rejection:
                return _Decision(DraftOutcome(job_name, basis="", stage=rejection.stage, reason=str(rejection)))
            self.journal.forget(job_name)  # an earlier run may have rejected this folder
            for task_name in exploration.ideas:
                writing_jobs[task_name] = partial(self._invent_task, folder, task_name, exploration)
            return None

        exploring_jobs: dict[str, _GenerationJob] = {}
        for source in sources:
            job_name = f"{source.name} (plan)".strip()
            exploring_jobs[job_name] = partial(explore_folder, source, job_name)
        self._run_jobs("Exploring", exploring_jobs)
        self._run_jobs("Writing", writing_jobs)

    def is_written(self, name: str) -> bool:
        """Say whether this task has ever been written. Its file is then the user's, to edit or to delete."""
        return name in self.journal.outcomes and self.journal.outcomes[name].stage is None

    # The job for one task.

    def _hide_task(self, source: SourceFile) -> _Decision | None:
        if self.is_written(source.name):
            return None
        try:
            draft = source.read()
            if not self.model_access and not draft.has_facts:
                raise DraftRejected("source", "it lists no facts, and only a model can find them: pass --model")
        except DraftRejected as rejection:
            return _Decision(DraftOutcome(source.name, basis="", stage=rejection.stage, reason=str(rejection)))

        def screened_draft(certification: Certification) -> TaskDraft:
            certification.screen(draft)
            return draft

        return self._decide(source.name, self._basis(draft), screened_draft)

    def _invent_task(self, folder: TaskDraft, name: str, exploration: ExplorationResult) -> _Decision | None:
        def screened_draft(certification: Certification) -> TaskDraft:
            return write_task(folder, name, exploration, self._conversation(name), certification.screen)

        basis = self._basis(folder, idea=exploration.ideas[name].model_dump())
        return self._decide(name, basis, screened_draft)

    def _decide(self, name: str, basis: str, screened_draft: Callable[[Certification], TaskDraft]) -> _Decision | None:
        """Get a draft and certify it, unless an earlier run's outcome still stands.

        `basis` is a hash of all that the outcome depends on. `screened_draft` makes the draft, and puts it through the
        first step of certification.
        """
        earlier = self.journal.outcomes.get(name)
        if self.is_written(name) or (earlier and earlier.basis == basis):
            return None
        certification = Certification(self.model_access, self.scratch_folder)
        try:
            draft = certification.certify(screened_draft(certification))
        except DraftRejected as rejection:
            return _Decision(DraftOutcome(name, basis, rejection.stage, str(rejection), certification.evidence))
        return _Decision(DraftOutcome(name, basis, evidence=certification.evidence), draft)

    def _basis(self, draft: TaskDraft, idea: Json | None = None) -> str:
        """Return a digest of all that a task's outcome depends on."""
        file_hashes = {path: hashlib.sha256(content).hexdigest() for path, content in draft.files.items()}
        settings = []
        if self.model_access:
            for model in (self.model_access.writer, self.model_access.solver):
                settings.append(model.settings.model_dump(exclude=_SETTINGS_WITHOUT_EFFECT))
        return digest([file_hashes, draft.user, draft.now, draft.fields, draft.asides, idea, settings])

    def _conversation(self, name: str) -> ModelConversation:
        assert self.model_access, "neo always has a model"
        return ModelConversation(self.model_access, name)

    # Running the jobs, and recording their results.

    def _run_jobs(self, phase: str, jobs: dict[str, _GenerationJob]) -> None:
        def work(name: str) -> _Decision | InfrastructureError | None:
            try:
                return jobs[name]()
            except InfrastructureError as outage:
                return outage

        # Each job counts as unfinished until its result comes in, since the run may be stopped at any moment.
        self.unfinished |= dict.fromkeys(jobs, "the run was stopped")
        self.watcher.begin(phase, len(jobs))
        self.pool.run(work, list(jobs), self._record)

    def _record(self, name: str, result: _Decision | InfrastructureError | None) -> None:
        if isinstance(result, InfrastructureError):
            self._record_outage(name, result)
        elif result is None:
            del self.unfinished[name]
            self.watcher.advance(None)
        else:
            self._record_decision(name, result)

    def _record_outage(self, name: str, outage: InfrastructureError) -> None:
        assert self.model_access, "only a model's server can have an outage"
        self.unfinished[name] = self.model_access.secrets.hide(str(outage))
        self._outages_in_a_row += 1
        if self._outages_in_a_row == _MAX_OUTAGES_IN_A_ROW:
            self.pool.stop(f"the server failed {_MAX_OUTAGES_IN_A_ROW} tasks in a row")
        self.watcher.advance(f"{name}: unfinished")

    def _record_decision(self, name: str, decision: _Decision) -> None:
        outcome, accepted_draft = decision
        if accepted_draft:
            self.out.write(accepted_draft)
        self.journal.add_outcome(outcome)
        self._outages_in_a_row = 0
        del self.unfinished[name]
        verdict = f"rejected ({outcome.stage})" if outcome.stage else "written"
        self.watcher.advance(f"{name}: {verdict}")
