"""Writing a run folder, so that whenever the writer is killed, what is on disk tells the truth."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from pytest_odyssey import __version__
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.locks import sole_writer
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json, plain, storable
from pytest_odyssey.core.result import FORMAT, Result
from pytest_odyssey.reporting import markdown
from pytest_odyssey.reporting.gates import GateVerdict
from pytest_odyssey.reporting.statistics import overall, summarise
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.episodes import BESIDE_BASELINE, FULL_RESULT, json_line
from pytest_odyssey.runs.finished_days import FINISHED_DAYS
from pytest_odyssey.runs.run import PLAN, RESULTS, RUN, Run, not_run
from pytest_odyssey.runs.withholding import is_to_be_withheld, withhold

__all__ = ["RunWriter", "default_folder", "not_run", "write_run"]

SUMMARY, INDEX, _LOCK = "summary.md", "index.html", ".lock"


def default_folder(options: Options) -> Path:
    agent = settings.stored(options)["agent"] or ""
    started = datetime.now().strftime("%Y%m%d-%H%M%S-%f")[:-3]
    return Path("reports", f"{started}-{re.sub(r'[^A-Za-z0-9_]+', '-', agent)[:40].strip('-')}")


def holds_a_run(folder: Path) -> bool:
    """`run.json` is written last, so a run that was killed as it began is not one."""
    with _writing(folder):
        return (folder / RUN).exists() or ((folder / RESULTS).exists() and (folder / RESULTS).stat().st_size > 0)


def check_is_free(folder: Path, way_out: str = "name another folder with --report") -> None:
    if holds_a_run(folder):
        raise OdysseyError(f"{folder} already holds a run: {way_out}")


class RunWriter:
    def __init__(
        self,
        folder: Path,
        options: Options,
        plan: Sequence[Result],
        selection: str | None = None,
        code: Code | None = None,
    ) -> None:
        """`plan` holds a `not_run` result for each selected episode. `selection` is the same in all of a run's shards.

        With `options.resume`, the folder's results are kept. The caller has seen to it that they are of this run.
        """
        self.folder = folder
        self.results = {result.key: result for result in plan}
        self._held: dict[str, list[tuple[Result, Mapping[str, bytes]]]] = {}
        """By task: episodes that are not written yet, since a later trial's agent could read them."""
        self._trials = options.trials
        described = settings.stored(options)
        self._head = {"agent": described["agent"], "options": described, "selection": selection, "started": _now()}
        self._head["code"] = code.to_json() if code else None
        with _writing(folder):
            if not options.resume:
                check_is_free(folder, "name another folder, or go on with it by pytest's --odyssey-resume")
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = ExitStack()
            self._lock.enter_context(sole_writer(folder, folder / _LOCK))
            if options.resume and holds_a_run(folder):
                self._take_over(Run.read(folder), options)
            self._awaited = {key for key, result in self.results.items() if result.outcome == "error"}
            # An error's line moves to the plan first, so that it is never in neither, and never here twice.
            _replace(folder / PLAN, map(_plan_line, self.results.values()))
            _write_results(folder, (result for key, result in self.results.items() if key not in self._awaited))
            _write_head(folder, self._head | {"finished": None, "summary": {}})
            for stale in (SUMMARY, INDEX):
                (folder / stale).unlink(missing_ok=True)

    def awaits(self, key: tuple[str, int]) -> bool:
        return key in self._awaited

    def add(self, result: Result, files: Mapping[str, bytes]) -> None:
        """The line comes last, so an episode that has one is whole. After Ctrl-C, the same call may be made again."""
        if not self.awaits(result.key):
            return
        earlier = self.results[result.key]
        result = replace(result, attempts=earlier.attempts + 1, usage=earlier.usage + result.usage)
        if earlier.folder:
            shutil.rmtree(self.folder / earlier.folder, ignore_errors=True)
        others = [(result.task, trial) for trial in range(1, self._trials + 1) if trial != result.trial]
        if result.confined is False and any(map(self.awaits, others)):
            if result.folder:  # the days of its trace that are there already
                shutil.rmtree(self.folder / result.folder, ignore_errors=True)
            self._held.setdefault(result.task, []).append((result, files))
            self.results[result.key] = withhold(result) if is_to_be_withheld(result) else result
            self._awaited.remove(result.key)
            return
        for episode in [*self._held.pop(result.task, ()), (result, files)]:
            self._write(*episode)

    def add_day(self, folder: str, files: Mapping[str, bytes], is_first: bool) -> None:
        """Append to the files of an episode that is still being played. It may be called from any thread."""
        with _writing(self.folder):
            if is_first:  # an earlier attempt may have left some
                shutil.rmtree(self.folder / folder, ignore_errors=True)
            (self.folder / folder).mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                with (self.folder / folder / name).open("ab") as file:
                    file.write(content)

    def _write(self, result: Result, files: Mapping[str, bytes]) -> None:
        with _writing(self.folder):
            if result.folder:
                (self.folder / result.folder).mkdir(parents=True, exist_ok=True)
                (self.folder / result.folder / FINISHED_DAYS).unlink(missing_ok=True)
                for name, content in files.items():
                    (self.folder / result.folder / name).write_bytes(content)
            result = self.results[result.key] = _shareable(self.folder, result)
            self._awaited.discard(result.key)
            with (self.folder / RESULTS).open("ab") as file:
                file.write(json_line(result.to_json()))

    def amend(self, results: Sequence[Result]) -> None:
        """Change the verdicts of episodes that were added."""
        self._flush()
        self.results |= {result.key: result for result in results}
        with _writing(self.folder):
            _write_results(self.folder, (result for key, result in self.results.items() if not self.awaits(key)))

    def _flush(self) -> None:
        """The run is ending, so write what was held back."""
        while self._held:
            for episode in self._held.popitem()[1]:
                self._write(*episode)

    def drop(self, key: tuple[str, int]) -> None:
        """The test was skipped, so it is no episode."""
        if self.awaits(key):
            self._awaited.remove(key)
            del self.results[key]

    def finish(self, verdict: GateVerdict | None = None) -> None:
        try:
            self._flush()
            with _writing(self.folder):
                _conclude(self.folder, self._head, list(self.results.values()), verdict)
            with suppress(OSError):  # Windows cannot remove an open file
                (self.folder / _LOCK).unlink()
        finally:
            self._lock.close()

    def _take_over(self, run: Run, options: Options) -> None:
        self._head["started"] = run.head.get("started")
        for result in run.results:
            priced = replace(result, usage=result.usage.priced(options.price))
            self.results[result.key] = _shareable(self.folder, priced)


def write_run(folder: Path, head: Json, episodes: Sequence[tuple[Result, Run]], verdict: GateVerdict | None) -> None:
    """A new run made of stored ones: each result, with the run that has its files."""
    check_is_free(folder)
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for result, source in episodes:
            if result.folder and (episode := source.episode(result)):
                shutil.copytree(episode.folder, folder / result.folder, dirs_exist_ok=True)
        _conclude(folder, head, [_shareable(folder, result) for result, _ in episodes], verdict)


def _shareable(folder: Path, result: Result) -> Result:
    """What may stand outside the episode's folder. Under a secret seed the whole result is written inside it."""
    if not is_to_be_withheld(result):
        return result
    if result.folder and (folder / result.folder).is_dir():
        (folder / result.folder / FULL_RESULT).write_bytes(json_line(result.to_json()))
    return withhold(result)


def _conclude(folder: Path, head: Json, results: Sequence[Result], verdict: GateVerdict | None) -> None:
    from pytest_odyssey.reporting.html import write_index

    results = sorted(results, key=lambda result: result.key)
    _write_results(folder, results)
    _replace(folder / PLAN, map(_plan_line, results))
    gate = verdict.to_json() if verdict else None
    figures = {"overall": plain(overall(results)), "summary": summarise(results), "gate": gate}
    _write_head(folder, head | {"finished": _now()} | figures)
    _write_sides(folder, results, verdict)
    _replace(folder / SUMMARY, [markdown.summary(head, results, verdict).encode()])
    write_index(folder)


def _write_sides(folder: Path, results: Sequence[Result], verdict: GateVerdict | None) -> None:
    """They are stored, since the baseline may have been renewed by the time that the page is written again."""
    for result in results:
        if result.folder and (folder / result.folder).is_dir():
            path = folder / result.folder / BESIDE_BASELINE
            if verdict and result.key in verdict.sides:
                path.write_bytes(json_line(plain(verdict.sides[result.key])))
            else:
                path.unlink(missing_ok=True)  # a run that was resumed or merged may have had another baseline


def _plan_line(result: Result) -> bytes:
    if result.outcome == "error" and result.attempts:
        return json_line(result.to_json())
    return json_line({key: getattr(result, key) for key in ("suite", "task", "seed", "trial", "tags")})


def _write_results(folder: Path, results: Iterable[Result]) -> None:
    _replace(folder / RESULTS, (json_line(result.to_json()) for result in results))


def _write_head(folder: Path, head: Json) -> None:
    whole = {"format": FORMAT, "version": __version__} | head
    _replace(folder / RUN, [json.dumps(storable(whole), indent=2).encode(), b"\n"])


def _replace(path: Path, content: Iterable[bytes]) -> None:
    draft = path.with_name(f".{path.name}.new")
    with draft.open("wb") as file:
        file.writelines(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OdysseyError(f"{folder}: cannot write a run there ({error.strerror or error})") from None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
