"""One run of a generator: every source to its outcome."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from pytest_odyssey.core.errors import InfrastructureError
from pytest_odyssey.core.plain_data import digest
from pytest_odyssey.homer.certification import Certification
from pytest_odyssey.homer.exploration import ExplorationResult, explore
from pytest_odyssey.homer.job_pool import JobPool
from pytest_odyssey.homer.journal import Journal
from pytest_odyssey.homer.model_access import ModelConversation, SharedModelAccess
from pytest_odyssey.homer.sources import SourceFile
from pytest_odyssey.homer.suite_folder import SuiteFolder
from pytest_odyssey.homer.task_draft import DraftOutcome, DraftRejected, TaskDraft
from pytest_odyssey.homer.task_writer import write_task

_MAX_OUTAGES = 3
"""In a row. The rest of the tasks need not each find out that the server is gone."""
_PLAN = "(plan)"

Ended = tuple[DraftOutcome, TaskDraft | None] | InfrastructureError | None
"""None if an earlier run's outcome stands."""


class Watcher(Protocol):
    def begin(self, what: str, count: int) -> None: ...

    def advance(self, news: str | None) -> None: ...


@dataclass
class Generation:
    out: SuiteFolder
    bench: SuiteFolder
    """Where drafts are tried."""
    journal: Journal
    crew: JobPool
    account: SharedModelAccess | None
    watcher: Watcher
    unfinished: dict[str, str] = field(default_factory=dict)
    """The names that have no outcome yet, each with why."""
    _outages: int = 0

    def plus(self, sources: Sequence[SourceFile]) -> None:
        self._run("Writing", {source.name: partial(self._hide, source) for source in sources})

    def neo(self, sources: Sequence[SourceFile], count: int) -> None:
        """A resumed run explores again, from the stored replies, and so comes to the same ideas."""
        tasks: dict[str, Callable[[], Ended]] = {}

        def plan(source: SourceFile, name: str) -> Ended:
            assert self.account
            try:
                world = source.read()
                survey = explore(world, ModelConversation(self.account, name), count)
            except DraftRejected as rejection:
                return DraftOutcome(name, "", rejection.stage, str(rejection)), None
            self.journal.forget(name)
            tasks.update({each: partial(self._invent, world, each, survey) for each in survey.ideas})
            return None

        names = {f"{source.name} {_PLAN}".strip(): source for source in sources}
        self._run("Exploring", {name: partial(plan, source, name) for name, source in names.items()})
        self._run("Writing", tasks)

    def _hide(self, source: SourceFile) -> Ended:
        if self.is_written(source.name):
            return None
        try:
            draft = source.read()
            if not self.account and not draft.fields.get("facts"):
                raise DraftRejected("source", "it lists no facts, and only a model can find them: pass --model")
        except DraftRejected as rejection:
            return DraftOutcome(source.name, "", rejection.stage, str(rejection)), None

        def screened(trial: Certification) -> TaskDraft:
            trial.screen(draft)
            return draft

        return self._try(source.name, self._basis(draft), screened)

    def _invent(self, world: TaskDraft, name: str, survey: ExplorationResult) -> Ended:
        assert self.account
        line, basis = ModelConversation(self.account, name), self._basis(world, survey.ideas[name].model_dump())
        return self._try(name, basis, lambda trial: write_task(world, name, survey, line, trial.screen))

    def _try(self, name: str, basis: str, drafted: Callable[[Certification], TaskDraft]) -> Ended:
        earlier = self.journal.outcomes.get(name)
        if self.is_written(name) or (earlier and earlier.basis == basis):
            return None
        trial = Certification(self.account, self.bench)
        try:
            draft = trial.certify(drafted(trial))
        except DraftRejected as rejection:
            return DraftOutcome(name, basis, rejection.stage, str(rejection), trial.evidence), None
        return DraftOutcome(name, basis, evidence=trial.evidence), draft

    def is_written(self, name: str) -> bool:
        """Its file is then the user's, to edit or to delete."""
        return name in self.journal.outcomes and self.journal.outcomes[name].stage is None

    def _basis(self, draft: TaskDraft, idea: object = None) -> str:
        models = (self.account.writer, self.account.solver) if self.account else ()
        unheard = {"api_key", "base_url", "patience", "request_timeout"}
        files = {path: hashlib.sha256(content).hexdigest() for path, content in draft.files.items()}
        settings = [model.settings.model_dump(exclude=unheard) for model in models]
        return digest([files, draft.user, draft.now, draft.fields, draft.asides, idea, settings])

    def _run(self, what: str, jobs: dict[str, Callable[[], Ended]]) -> None:
        def work(name: str) -> Ended:
            try:
                return jobs[name]()
            except InfrastructureError as outage:
                return outage

        self.unfinished |= dict.fromkeys(jobs, "the run was stopped")
        self.watcher.begin(what, len(jobs))
        self.crew.each(work, list(jobs), self._take)

    def _take(self, name: str, ended: Ended) -> None:
        if isinstance(ended, InfrastructureError):
            assert self.account
            self.unfinished[name] = self.account.secrets.hide(str(ended))
            self._outages += 1
            if self._outages == _MAX_OUTAGES:
                self.crew.stop(f"the server failed {_MAX_OUTAGES} tasks in a row")
            self.watcher.advance(f"{name}: unfinished")
            return
        news = None
        if ended:
            outcome, draft = ended
            if draft:
                self.out.write(draft)
            self.journal.add_outcome(outcome)
            self._outages = 0
            news = f"{name}: {f'rejected ({outcome.stage})' if outcome.stage else 'written'}"
        del self.unfinished[name]
        self.watcher.advance(news)
