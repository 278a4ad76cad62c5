"""Reads a stored run: from its folder, finished or not, or from a bare results.jsonl."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, as_stored, shorten
from pytest_odyssey.core.result import FORMAT, Result
from pytest_odyssey.core.seed import Seed, shown
from pytest_odyssey.core.validation import describe
from pytest_odyssey.runs.episodes import FULL_RESULT, TRACE, StoredEpisode
from pytest_odyssey.runs.withholding import hide_seed_in_options, hide_seed_in_result, restore

if TYPE_CHECKING:
    from pydantic import TypeAdapter

RUN = "run.json"
"""How the run was made and, once it has finished, its statistics. Its content is called the run's head."""
PLAN = "plan.jsonl"
"""A line for each selected episode, whether it ran or not."""
RESULTS = "results.jsonl"
"""A line for each finished episode."""

_NOT_RUN = {"digest": None, "outcome": "error", "reason": "not_run", "detail": "the run ended before it", "attempts": 0}

# episodes/SUITE/TASK/TRIAL. No part starts with a dot, so the path cannot lead out of the run folder.
_EPISODE_FOLDER = re.compile(r"episodes(/\w[\w@.-]*){3}")

ResultsByKey = dict[tuple[str, int], Result]


def not_run(suite: str, task: str, seed: Seed, trial: int, tags: Json) -> Result:
    """Return the result that an episode has until it is played, so that a run cut short cannot look better."""
    return Result.from_json(
        {"suite": suite, "task": task, "seed": shown(seed), "trial": trial, "tags": tags} | _NOT_RUN
    )


def readable(result: Result) -> Result:
    """Return the result as it will be read back, or an error in its place if it could not be.

    Checks and diagnoses may come from the user's code, and one line that cannot be read would cost the whole run.
    """
    try:
        return _result_adapter().validate_python(as_stored(result))
    except (TypeError, ValueError, RecursionError) as error:
        cause = shorten(" ".join(str(error).split()), 300)
    if result.diagnoses:
        # Try again without the diagnoses. If they were the trouble, the verdict can stand.
        faults = (*result.faults, f"storing the diagnosis failed: {cause}")
        return readable(replace(result, diagnoses=(), faults=faults))
    detail = f"its result cannot be stored: {cause}"
    return replace(result, outcome="error", reason="environment", detail=detail, checks=(), metrics={}, diagnoses=())


@dataclass(frozen=True)
class Run:
    """This is a stored run. Its results are in memory, and its episodes' files are read on demand."""

    path: Path
    """The folder or the file, as it was named."""
    head: Json
    """The content of `run.json`. It is empty for a bare results.jsonl."""
    results: tuple[Result, ...]
    """One for each selected episode, by task and trial. One that never ran is an error, with the reason `not_run`."""

    @classmethod
    def read(cls, path: str | Path) -> "Run":
        """Read a run folder, or a file of results. Raises OdysseyError if it is missing or damaged."""
        path = Path(path).expanduser()
        try:
            if path.name in (RUN, RESULTS) and (path.parent / RUN).is_file():
                path = path.parent
            if not path.exists():
                raise OdysseyError(f"{path}: there is no such run folder or file")
            if path.is_dir():
                return cls._read_folder(path)
            return cls(path, head={}, results=_in_order(_read_results(path)))
        except OSError as error:
            raise OdysseyError(f"{error.filename or path} cannot be read: {error.strerror}") from None

    @classmethod
    def _read_folder(cls, folder: Path) -> "Run":
        if not (folder / RESULTS).is_file():
            raise OdysseyError(f"{folder} is no run folder: it has no {RESULTS}")
        head = _read_head(folder / RUN) if (folder / RUN).exists() else {}
        planned = _read_results(folder / PLAN, defaults=_NOT_RUN) if (folder / PLAN).exists() else {}
        return cls(folder, head, _in_order(planned | _read_results(folder / RESULTS)))

    @property
    def folder(self) -> Path | None:
        """The run folder, or None if the run is a single file."""
        return self.path if self.path.is_dir() else None

    @property
    def name(self) -> str:
        path = self.path.resolve()
        return path.parent.name if path.name == RESULTS else path.name

    @property
    def agent(self) -> str | None:
        return self.head.get("agent")

    @property
    def options(self) -> Json:
        return hide_seed_in_options(self.head.get("options", {}))

    @property
    def conditions(self) -> Json:
        """The options that change what is measured, where they differ from their defaults."""
        for result in self.results:
            if result.conditions or result.outcome != "error":  # an error may have none on record
                return result.conditions
        return {}

    @property
    def unfinished(self) -> int:
        """How many of its episodes never ran."""
        return sum(result.reason == "not_run" for result in self.results)

    def in_full(self, result: Result) -> Result:
        """Put back the answers that a result omits under a secret seed, if the episode's folder has them."""
        if result.withheld and result.folder:
            with suppress(OSError, ValueError):
                stored = json.loads((self.path / result.folder / FULL_RESULT).read_bytes())
                return restore(result, _result_adapter().validate_python(stored))
        return result

    def episode(self, result: Result) -> StoredEpisode | None:
        """Return the result's trace and end state, or None if they were not kept."""
        if not result.folder or not (self.path / result.folder / TRACE).is_file():
            return None
        return StoredEpisode(self.path / result.folder)


def _in_order(results: ResultsByKey) -> tuple[Result, ...]:
    return tuple(results[key] for key in sorted(results))


def _read_head(path: Path) -> Json:
    try:
        stored = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise OdysseyError(f"{path} is not JSON: {error}") from None
    head = _in_known_format(stored, str(path))
    if not isinstance(head.get("options", {}), dict) or not isinstance(head.get("agent"), str | None):
        raise OdysseyError(f"{path} is damaged: its agent or its options are not as a run writes them")
    return head


def _in_known_format(stored: object, where: str) -> Json:
    """Return the stored object, or raise OdysseyError if it is not in a format that this version reads."""
    if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
        raise OdysseyError(f"{where} was not written by pytest-odyssey: it has no `format`")
    if stored["format"] > FORMAT:
        raise OdysseyError(
            f"{where} has format {stored['format']}, and this version reads up to {FORMAT}: upgrade pytest-odyssey"
        )
    return stored


def _read_results(path: Path, defaults: Json | None = None) -> ResultsByKey:
    """Read a file of results. `defaults` fills in the fields that a line of the plan leaves out."""
    results: ResultsByKey = {}
    for where, line in read_json_lines(path):
        if defaults and isinstance(line, dict):
            line = {"format": FORMAT} | defaults | line
        result = _parse_result(_in_known_format(line, where), where)
        if result.key in results:
            raise OdysseyError(
                f"{where} is a second result for {result.task}, trial {result.trial}: `odyssey merge` joins runs"
            )
        results[result.key] = result
    return results


def _parse_result(line: Json, where: str) -> Result:
    import pydantic

    try:
        result = _result_adapter().validate_python(line)
    except pydantic.ValidationError as error:
        raise OdysseyError(f"{where}: {describe(error)}") from None
    if result.folder and not _EPISODE_FOLDER.fullmatch(result.folder):
        raise OdysseyError(f"{where}: the folder {result.folder!r} is not among the run's episodes")
    if "reward" not in line:  # version 0.1.0 stored none
        result = replace(result, reward=1.0 if result.passed else 0.0)
    return hide_seed_in_result(result)


def read_json_lines(path: Path) -> Iterator[tuple[str, object]]:
    """Yield each line's value, with its place for messages. A last line that is half written is left out."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if not line.strip():
                    continue
                where = f"{path}, line {number}"
                try:
                    yield where, json.loads(line, parse_constant=_refuse_nan_and_infinity)
                except (ValueError, RecursionError):
                    if not _is_torn(line):
                        excerpt = shorten(line.strip(), 50)
                        raise OdysseyError(f"{where}: wanted one JSON object, found {excerpt!r}") from None
    except UnicodeDecodeError:
        raise OdysseyError(f"{path} is not UTF-8 text: wanted a run folder, or a copy of its {RESULTS}") from None


def _is_torn(line: str) -> bool:
    # After a power cut, some file systems leave zero bytes where the data was not yet written.
    return not line.endswith("\n") and line.startswith(("{", "\0"))


def _refuse_nan_and_infinity(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


@cache
def _result_adapter() -> "TypeAdapter[Result]":
    import pydantic

    return pydantic.TypeAdapter(Result)
