"""This module audits many tasks in parallel. It keeps a journal as it goes, so that an audit can be resumed.

To audit a task is to play its scripted agents: oracles, which must pass, and cheats, which must fail.
"""

import json
import multiprocessing
import signal
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from pytest_odyssey import catalog
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.seed import Seed, keyed, shown
from pytest_odyssey.core.task import Task
from pytest_odyssey.grading.audit.trial import AuditFinding, audit_task, must_pass
from pytest_odyssey.runs.episodes import json_line

JOURNAL = "audit.jsonl"


class _AuditJob(NamedTuple):
    task_id: str
    seed: Seed
    earlier: AuditFinding | None
    """What the audit that is being resumed found for this task."""


def sweep(
    suite: str, tasks: Sequence[Task], options: Options, jobs: int, only: Sequence[str] = ()
) -> Iterator[AuditFinding]:
    """Audit the tasks in `jobs` processes, and yield a finding for each, in order.

    With `options.report`, each finding is also stored in that folder. With `options.resume`, a stored finding is used
    again if its task's content is unchanged. `only` limits the audit to the agents of those names.
    """
    _tasks_by_id.cache_clear()  # the same name may mean other files than in an earlier sweep
    journal = Path(options.report, JOURNAL) if options.report else None
    earlier = _open_journal(journal, resume=options.resume)
    work = [_AuditJob(task.id, task.seed, earlier.get((task.id, shown(task.seed)))) for task in tasks]
    audit = partial(_audit, suite, options.data, options.history_tokens, sorted(only))
    for finding in _map_in_processes(audit, work, jobs):
        is_new = finding != earlier.get((finding.task, finding.seed))
        if journal and is_new:
            with journal.open("ab") as file:
                file.write(json_line(plain(finding)))
        yield finding


def totals(findings: Sequence[AuditFinding]) -> dict[str, Json]:
    """Count the verdicts of each agent, oracles first. A task that has no such agent counts as not applicable."""
    agents: set[str] = set()
    for finding in findings:
        agents.update(finding.verdicts)
        agents.update(finding.only or ["oracle"])  # these get a row even if no task has them

    table = {}
    for agent in sorted(agents, key=lambda name: (not must_pass(name), name)):
        counts = Counter(finding.verdicts.get(agent, "not applicable") for finding in findings)
        attempted = counts["passed"] + counts["failed"]
        table[agent] = {"attempted": attempted, "passed": counts["passed"], "not_applicable": counts["not applicable"]}
    return table


def _map_in_processes(
    audit: Callable[[_AuditJob], AuditFinding], work: Iterable[_AuditJob], processes: int
) -> Iterator[AuditFinding]:
    if processes == 1:
        yield from map(audit, work)
        return
    # The workers ignore Ctrl-C, so that this process alone handles it and shuts them down.
    pool = ProcessPoolExecutor(
        max_workers=processes,
        mp_context=multiprocessing.get_context("spawn"),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        yield from pool.map(audit, work)
    finally:
        pool.shutdown(cancel_futures=True)


def _audit(suite: str, data: str | None, history_tokens: int | None, only: list[str], job: _AuditJob) -> AuditFinding:
    task = _tasks_by_id(suite, data, history_tokens, job.seed)[job.task_id]
    spec = task.build()
    earlier = job.earlier
    if earlier and earlier.digest == keyed(spec.digest, job.seed) and earlier.only == only:
        return earlier
    return audit_task(task, spec, Options(seed=job.seed), only)


@cache
def _tasks_by_id(suite: str, data: str | None, history_tokens: int | None, seed: Seed) -> dict[str, Task]:
    """List the suite's tasks. Each process does so for itself, since a task holds closures and cannot be pickled."""
    options = Options(seed=seed, data=data, history_tokens=history_tokens)
    return {task.id: task for task in catalog.tasks(catalog.find_suite(suite), options)}


def _open_journal(journal: Path | None, *, resume: bool) -> dict[tuple[str, Seed], AuditFinding]:
    """Make the journal ready to be appended to, and return the findings that it holds, by task and seed."""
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
            # An audit that was killed may have left half a line, which is cut off.
            whole_lines, newline, _half_line = file.read().rpartition(b"\n")
            findings = [AuditFinding(**json.loads(line)) for line in whole_lines.splitlines()]
            file.truncate(len(whole_lines + newline))
    except (OSError, ValueError, TypeError) as error:
        raise OdysseyError(f"cannot keep an audit in {journal}: {error}") from None
    return {(finding.task, finding.seed): finding for finding in findings}
