"""Merges shards, or runs of different tasks, into one run. It refuses parts that do not belong in one score.

A shard is a run of one part of the selected tasks, such as the second of four.
"""

from collections import defaultdict
from collections.abc import Sequence

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, digest, shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.run import RUN, Run

_MOST_MISSING_SHARDS_LISTED = 50


def merge(runs: Sequence[Run], *, allow_changes: bool = False) -> tuple[Json, list[tuple[Result, Run]]]:
    """Return the content of the merged `run.json`, and each result with the run that it came from.

    With `allow_changes`, the runs may differ in their code and their label.
    """
    may_differ = ["shard", "label"] if allow_changes else ["shard"]
    _check_same_settings(runs, may_differ)
    code = _join_code(runs, allow_changes)
    episodes = _join_episodes(runs)
    _check_no_shard_is_missing(runs)

    tasks = {result.task for result, _ in episodes}
    head = {
        "agent": runs[0].agent,
        "options": runs[0].options | {"shard": None, "fail_under": None, "baseline": None},
        "code": code.to_json() if code else None,
        "selection": digest(sorted(tasks)),
        "started": min(str(run.head.get("started")) for run in runs),
    }
    return head, episodes


def _check_same_settings(runs: Sequence[Run], may_differ: Sequence[str]) -> None:
    first, *others = runs
    wanted = _settings_of(first, may_differ)
    for run in others:
        if differences := settings.differences(wanted, _settings_of(run, may_differ)):
            raise OdysseyError(f"{run.path} (here) is unlike {first.path} (there): {differences}")


def _settings_of(run: Run, may_differ: Sequence[str]) -> Json:
    if not run.head:
        raise OdysseyError(f"{run.path} has no {RUN} to say how it was run: name a run folder")
    return settings.essential(run.options, but=may_differ) | {"agent": run.agent, "version": run.head.get("version")}


def _join_code(runs: Sequence[Run], allow_changes: bool) -> Code | None:
    joined = None
    for run in runs:
        code = Code.stored(run.head)
        if code is None:
            continue
        if joined is None:
            joined = code
            continue
        change = joined.change_to(code)
        if change and not allow_changes:
            raise OdysseyError(
                f"{run.path} (here) is unlike the runs named before it (there): {change}. "
                "Run it again, or add --allow-changes to have both versions in one score."
            )
        joined = joined.joined(code)
    return joined


def _join_episodes(runs: Sequence[Run]) -> list[tuple[Result, Run]]:
    episodes = []
    run_by_key: dict[tuple[str, int], Run] = {}
    for run in runs:
        for result in run.results:
            if result.key in run_by_key:
                both = f"{run_by_key[result.key].path} and {run.path}"
                raise OdysseyError(f"duplicate episodes: {both} both hold {result.task}, trial {result.trial}")
            run_by_key[result.key] = run
            episodes.append((result, run))
    return episodes


def _check_no_shard_is_missing(runs: Sequence[Run]) -> None:
    # Shards belong together if they split the same selection of tasks into the same number of parts.
    shard_sets: dict[tuple[str, int], dict[int, Run]] = defaultdict(dict)
    for run in runs:
        match run.options.get("shard"):
            case [int(index), int(count)]:
                selection = str(run.head.get("selection"))
                shard_sets[selection, count][index] = run

    for (_, count), shards in shard_sets.items():
        if len(shards) < count:
            raise OdysseyError(_describe_missing_shards(shards, count, among_other_sets=len(shard_sets) > 1))


def _describe_missing_shards(shards: dict[int, Run], count: int, *, among_other_sets: bool) -> str:
    last_index = min(count, len(shards) + _MOST_MISSING_SHARDS_LISTED)
    missing = [f"{index}/{count}" for index in range(1, last_index + 1) if index not in shards]
    subject = "shard is" if len(missing) == 1 else "shards are"
    message = f"{count - len(shards)} {subject} missing"
    if among_other_sets:
        example, *_ = shards.values()
        message += (
            f" from the run that {example.path} is part of; the other shards split other tasks, or split them otherwise"
        )
    return f"{message}: {shorten(', '.join(missing), 200)}"
