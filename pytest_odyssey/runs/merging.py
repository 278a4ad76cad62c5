"""Joining the parts of one run."""

from collections import defaultdict
from collections.abc import Sequence

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, digest, shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.run import RUN, Run


def merge(runs: Sequence[Run], *, allow_changes: bool = False) -> tuple[Json, list[tuple[Result, Run]]]:
    """The whole's head, and each result with its source."""
    _check_alike(runs, but=["shard", "label"] if allow_changes else ["shard"])
    code = _joined_code(runs, allow_changes)
    episodes: dict[tuple[str, int], tuple[Result, Run]] = {}
    for run in runs:
        for result in run.results:
            if result.key in episodes:
                both = f"{episodes[result.key][1].path} and {run.path}"
                raise OdysseyError(f"duplicate episodes: {both} both hold {result.task}, trial {result.trial}")
            episodes[result.key] = result, run
    _check_shards(runs)
    head = {
        "agent": runs[0].agent,
        "options": runs[0].options | {"shard": None, "fail_under": None, "baseline": None},
        "code": code.to_json() if code else None,
        "selection": digest(sorted({task for task, _ in episodes})),
        "started": min(str(run.head.get("started")) for run in runs),
    }
    return head, list(episodes.values())


def _joined_code(runs: Sequence[Run], allow_changes: bool) -> Code | None:
    joined = None
    for run in runs:
        code = Code.stored(run.head)
        if joined and code and not allow_changes and (change := joined.change_to(code)):
            way_out = "Run it again, or add --allow-changes to have both versions in one score."
            raise OdysseyError(f"{run.path} (here) is unlike the runs named before it (there): {change}. {way_out}")
        joined = joined.joined(code) if joined and code else joined or code
    return joined


def _check_alike(runs: Sequence[Run], but: Sequence[str]) -> None:
    def described(run: Run) -> Json:
        if not run.head:
            raise OdysseyError(f"{run.path} has no {RUN} to say how it was run: name a run folder")
        return settings.essential(run.options, but=but) | {"agent": run.agent, "version": run.head.get("version")}

    first = described(runs[0])
    for run in runs[1:]:
        if named := settings.differences(first, described(run)):
            raise OdysseyError(f"{run.path} (here) is unlike {runs[0].path} (there): {named}")


def _check_shards(runs: Sequence[Run]) -> None:
    wholes: dict[tuple[str, int], dict[int, Run]] = defaultdict(dict)
    for run in runs:
        match run.options.get("shard"):
            case [int(index), int(count)]:
                wholes[str(run.head.get("selection")), count][index] = run
    for (_, count), parts in wholes.items():
        if len(parts) < count:
            missing = [f"{index}/{count}" for index in range(1, min(count, len(parts) + 50) + 1) if index not in parts]
            one = next(iter(parts.values())).path
            others = f" from the run that {one} is part of; the other shards split other tasks, or split them otherwise"
            named = f"{'shard is' if len(missing) == 1 else 'shards are'} missing{others if len(wholes) > 1 else ''}"
            raise OdysseyError(f"{count - len(parts)} {named}: {shorten(', '.join(missing), 200)}")
