"""Reading a run: from its folder, finished or not, or from a bare results.jsonl."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NoReturn

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, as_stored, shorten
from pytest_odyssey.core.result import FORMAT, Result
from pytest_odyssey.core.seed import Seed, shown
from pytest_odyssey.core.validation import describe
from pytest_odyssey.runs.episodes import FULL_RESULT, TRACE, StoredEpisode
from pytest_odyssey.runs.withholding import migrate_options, migrate_result, restore

RUN, PLAN, RESULTS = "run.json", "plan.jsonl", "results.jsonl"
NOT_RUN = {"digest": None, "outcome": "error", "reason": "not_run", "detail": "the run ended before it", "attempts": 0}


def not_run(suite: str, task: str, seed: Seed, trial: int, tags: Json) -> Result:
    """An episode's result until it has another, so that a run cut short cannot look better than it is."""
    return Result.from_json({"suite": suite, "task": task, "seed": shown(seed), "trial": trial, "tags": tags} | NOT_RUN)


def readable(result: Result) -> Result:
    """The result as it will be read back, or an error in its place if it could not be.

    Checks and diagnoses may come from anywhere, and one line that cannot be read would cost the whole run.
    """
    try:
        return _validator()(as_stored(result))
    except (TypeError, ValueError, RecursionError) as error:
        cause = shorten(" ".join(str(error).split()), 300)
        if result.diagnoses:  # if the fault lies with them, the verdict can stand
            return readable(
                replace(result, diagnoses=(), faults=(*result.faults, f"storing the diagnosis failed: {cause}"))
            )
        detail = f"its result cannot be stored: {cause}"
        bare = replace(result, checks=(), metrics={}, diagnoses=())
        return replace(bare, outcome="error", reason="environment", detail=detail)


@dataclass(frozen=True)
class Run:
    path: Path
    """The folder or the file, as it was named."""
    head: Json
    """`run.json`; empty for a bare results.jsonl."""
    results: tuple[Result, ...]
    """One for each selected episode, by task and trial. One that never ran is an error, with the reason `not_run`."""

    @classmethod
    def read(cls, path: str | Path) -> "Run":
        path = Path(path).expanduser()
        try:
            if path.name in (RUN, RESULTS) and (path.parent / RUN).is_file():
                path = path.parent
            if not path.exists():
                raise OdysseyError(f"{path}: there is no such run folder or file")
            if not path.is_dir():
                return cls(path, {}, _in_order(_results(path)))
            if not (path / RESULTS).is_file():
                raise OdysseyError(f"{path} is no run folder: it has no {RESULTS}")
            head = _head(path / RUN) if (path / RUN).exists() else {}
            planned = _results(path / PLAN, NOT_RUN) if (path / PLAN).exists() else {}
            return cls(path, head, _in_order(planned | _results(path / RESULTS)))
        except OSError as error:
            raise OdysseyError(f"{error.filename or path} cannot be read: {error.strerror}") from None

    @property
    def folder(self) -> Path | None:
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
        return migrate_options(self.head.get("options", {}))

    @property
    def conditions(self) -> Json:
        """The options that change what is measured, where they differ from their defaults."""
        return next(
            (result.conditions for result in self.results if result.conditions or result.outcome != "error"), {}
        )

    @property
    def unfinished(self) -> int:
        """How many of its episodes never ran."""
        return sum(result.reason == "not_run" for result in self.results)

    def in_full(self, result: Result) -> Result:
        """With what its line withholds under a secret seed, if the episode's folder is there to tell it."""
        if result.withheld and result.folder:
            with suppress(OSError, ValueError):
                full = _validator()(json.loads((self.path / result.folder / FULL_RESULT).read_bytes()))
                return restore(result, full)
        return result

    def episode(self, result: Result) -> StoredEpisode | None:
        """Its trace and end state, if they were kept."""
        if not result.folder or not (self.path / result.folder / TRACE).is_file():
            return None
        return StoredEpisode(self.path / result.folder)


def _in_order(results: dict[tuple[str, int], Result]) -> tuple[Result, ...]:
    return tuple(results[key] for key in sorted(results))


def _head(path: Path) -> Json:
    try:
        head = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise OdysseyError(f"{path} is not JSON: {error}") from None
    _check_format(head, str(path))
    if not isinstance(head.get("options", {}), dict) or not isinstance(head.get("agent"), str | None):
        raise OdysseyError(f"{path} is damaged: its agent or its options are not as a run writes them")
    return dict(head)


def _check_format(data: object, where: str) -> None:
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise OdysseyError(f"{where} was not written by pytest-odyssey: it has no `format`")
    if data["format"] > FORMAT:
        raise OdysseyError(
            f"{where} has format {data['format']}, and this version reads up to {FORMAT}: upgrade pytest-odyssey"
        )


def _results(path: Path, defaults: Json | None = None) -> dict[tuple[str, int], Result]:
    import pydantic

    results: dict[tuple[str, int], Result] = {}
    for where, data in records(path):
        if defaults and isinstance(data, dict):
            data = {"format": FORMAT} | defaults | data
        _check_format(data, where)
        try:
            result = _validator()(data)
        except pydantic.ValidationError as error:
            raise OdysseyError(f"{where}: {describe(error)}") from None
        if result.folder and not _is_episode_folder(result.folder):
            raise OdysseyError(f"{where}: the folder {result.folder!r} is not among the run's episodes")
        if result.key in results:
            raise OdysseyError(
                f"{where} is a second result for {result.task}, trial {result.trial}: `odyssey merge` joins runs"
            )
        if isinstance(data, dict) and "reward" not in data:  # version 0.1.0 stored none
            result = replace(result, reward=float(result.passed))
        results[result.key] = migrate_result(result)
    return results


def _is_episode_folder(folder: str) -> bool:
    first, *rest = folder.split("/")
    return first == "episodes" and len(rest) == 3 and all(re.fullmatch(r"\w[\w@.-]*", part) for part in rest)


def records(path: Path) -> Iterator[tuple[str, object]]:
    """A last line that has no end and does not parse was torn by a kill, and is left out."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if not line.strip():
                    continue
                try:
                    yield f"{path}, line {number}", json.loads(line, parse_constant=_refuse)
                except (ValueError, RecursionError):
                    if line.endswith("\n") or not line.startswith(("{", "\0")):
                        found = shorten(line.strip(), 50)
                        raise OdysseyError(f"{path}, line {number}: wanted one JSON object, found {found!r}") from None
    except UnicodeDecodeError:
        raise OdysseyError(f"{path} is not UTF-8 text: wanted a run folder, or a copy of its {RESULTS}") from None


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


@cache
def _validator() -> Callable[[object], Result]:
    import pydantic

    return pydantic.TypeAdapter(Result).validate_python
