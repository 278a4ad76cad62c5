"""The audit of many tasks: side by side, and written down as it goes, so that it can be resumed."""

import json
import multiprocessing
import signal
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

from pytest_odyssey import catalog
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.seed import Seed, keyed, shown
from pytest_odyssey.core.task import Task
from pytest_odyssey.grading.audit.trial import AuditFinding, audit_task, must_pass
from pytest_odyssey.runs.episodes import json_line

JOURNAL = "audit.jsonl"
Job = tuple[str, Seed, AuditFinding | None]
"""A task's id, its seed, and what an earlier audit found."""


def sweep(
    suite: str, tasks: Sequence[Task], options: Options, jobs: int, only: Sequence[str] = ()
) -> Iterator[AuditFinding]:
    """With `options.report`, each finding is stored there. With `resume`, one stands while its digest does."""
    _tasks.cache_clear()  # the same name may mean other files than in an earlier sweep
    journal = Path(options.report, JOURNAL) if options.report else None
    earlier = _open_journal(journal, options.resume)
    work: list[Job] = [(task.id, task.seed, earlier.get((task.id, shown(task.seed)))) for task in tasks]
    for finding in _findings(partial(_audit, suite, options.data, options.history_tokens, sorted(only)), work, jobs):
        if journal and finding != earlier.get((finding.task, finding.seed)):
            with journal.open("ab") as file:
                file.write(json_line(plain(finding)))
        yield finding


def totals(findings: Sequence[AuditFinding]) -> dict[str, Json]:
    """By agent. A task that has no such agent counts as not applicable."""
    agents = {agent for finding in findings for agent in (*finding.verdicts, *(finding.only or ["oracle"]))}
    table = {}
    for agent in sorted(agents, key=lambda name: (not must_pass(name), name)):
        counts = Counter(finding.verdicts.get(agent, "not applicable") for finding in findings)
        attempted = counts["passed"] + counts["failed"]
        table[agent] = {"attempted": attempted, "passed": counts["passed"], "not_applicable": counts["not applicable"]}
    return table


def _findings(audit: "partial[AuditFinding]", work: Iterable[Job], jobs: int) -> Iterator[AuditFinding]:
    if jobs == 1:
        yield from map(audit, work)
        return
    pool = ProcessPoolExecutor(
        jobs, multiprocessing.get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield from pool.map(audit, work)
    finally:
        pool.shutdown(cancel_futures=True)


def _audit(suite: str, data: str | None, history_tokens: int | None, only: list[str], job: Job) -> AuditFinding:
    task_id, seed, earlier = job
    task = _tasks(suite, data, history_tokens, seed)[task_id]
    spec = task.build()
    if earlier and (earlier.digest, earlier.only) == (keyed(spec.digest, seed), only):
        return earlier
    return audit_task(task, spec, Options(seed=seed), only)


@cache
def _tasks(suite: str, data: str | None, history_tokens: int | None, seed: Seed) -> dict[str, Task]:
    """Tasks hold closures, so each process lists its own."""
    options = Options(seed=seed, data=data, history_tokens=history_tokens)
    return {task.id: task for task in catalog.tasks(catalog.find_suite(suite), options)}


def _open_journal(journal: Path | None, resume: bool) -> dict[tuple[str, Seed], AuditFinding]:
    if journal is None:
        if resume:
            raise OdysseyError("--resume needs --report DIR, the folder of the audit to go on with")
        return {}
    if journal.exists() and not resume:
        raise OdysseyError(f"{journal.parent} already holds an audit: pass --resume, or name another folder")
    try:
        journal.parent.mkdir(parents=True, exist_ok=True)
        with journal.open("a+b") as file:
            file.seek(0)
            whole, newline, _torn = file.read().rpartition(b"\n")
            findings = [AuditFinding(**json.loads(line)) for line in whole.splitlines()]
            file.truncate(len(whole + newline))
    except (OSError, ValueError, TypeError) as error:
        raise OdysseyError(f"cannot keep an audit in {journal}: {error}") from None
    return {(finding.task, finding.seed): finding for finding in findings}
