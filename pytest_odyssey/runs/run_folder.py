"""Writes a run folder, in such an order that whenever the writer is killed, what is on disk tells the truth."""

import json
import os
import re
import shutil
from collections import defaultdict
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
from pytest_odyssey.reporting.pass_rates import overall
from pytest_odyssey.reporting.summary import summarise
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.episodes import BESIDE_BASELINE, FULL_RESULT, json_line
from pytest_odyssey.runs.finished_days import FINISHED_DAYS
from pytest_odyssey.runs.run import PLAN, RESULTS, RUN, Run
from pytest_odyssey.runs.withholding import is_to_be_withheld, shareable, withhold

SUMMARY = "summary.md"
INDEX = "index.html"
_LOCK = ".lock"

Files = Mapping[str, bytes]
"""The content of an episode's files, by name."""


def default_folder(options: Options) -> Path:
    """Return the folder for a run that starts now, such as `reports/20260131-093000-123-agent-Agent`."""
    now = datetime.now()
    milliseconds = now.microsecond // 1000
    agent = settings.stored(options)["agent"] or ""
    slug = re.sub(r"[^A-Za-z0-9_]+", "-", agent)[:40].strip("-")
    return Path("reports", f"{now:%Y%m%d-%H%M%S}-{milliseconds:03}-{slug}")


def holds_a_run(folder: Path) -> bool:
    """Say whether a run is stored in the folder. One that was killed before it wrote `run.json` does not count."""
    results = folder / RESULTS
    with _writing(folder):
        return (folder / RUN).exists() or (results.exists() and results.stat().st_size > 0)


def check_is_free(folder: Path, way_out: str = "name another folder with --report") -> None:
    """Raise OdysseyError if the folder holds a run. `way_out` ends the message."""
    if holds_a_run(folder):
        raise OdysseyError(f"{folder} already holds a run: {way_out}")


class RunWriter:
    """This writes a run as its episodes finish, and holds the folder's lock until `finish`.

    `plan` holds a `not_run` result for each selected episode. `selection` is a digest of the selected tasks, and is the
    same in all of a run's shards. With `options.resume` the folder's results are kept, and the caller must have checked
    that they are of this run.
    """

    def __init__(
        self,
        folder: Path,
        options: Options,
        plan: Sequence[Result],
        selection: str | None = None,
        code: Code | None = None,
    ) -> None:
        self.folder = folder
        self.results = {result.key: result for result in plan}
        self._trials = options.trials
        self._held_back: dict[str, list[tuple[Result, Files]]] = defaultdict(list)
        """By task, the finished episodes that are kept off the disk, where a later trial (repeat) could read them."""
        stored_options = settings.stored(options)
        self._head = {
            "agent": stored_options["agent"],
            "options": stored_options,
            "selection": selection,
            "started": _now(),
            "code": code.to_json() if code else None,
        }
        with _writing(folder):
            if not options.resume:
                check_is_free(folder, "name another folder, or go on with it by pytest's --odyssey-resume")
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = ExitStack()
            self._lock.enter_context(sole_writer(folder, folder / _LOCK))
            if options.resume and holds_a_run(folder):
                self._resume(Run.read(folder), options)
            # Whatever has no verdict is to be played: what never ran, and what ended in an error.
            self._awaited = {key for key, result in self.results.items() if result.outcome == "error"}
            self._write_start()

    def _resume(self, run: Run, options: Options) -> None:
        self._head["started"] = run.head.get("started")
        for result in run.results:
            priced = replace(result, usage=result.usage.priced(options.price))
            self.results[result.key] = _set_secrets_aside(self.folder, priced)

    def _write_start(self) -> None:
        # An episode that ended in an error is played again, so its line leaves the results. The plan takes that line
        # first, so that a kill between the two writes cannot lose it.
        _write_plan(self.folder, self.results.values())
        _write_results(self.folder, self._settled_results())
        _write_head(self.folder, self._head | {"finished": None, "summary": {}})
        for stale in (SUMMARY, INDEX):
            (self.folder / stale).unlink(missing_ok=True)

    def _settled_results(self) -> list[Result]:
        return [result for result in self.results.values() if not self.awaits(result.key)]

    def awaits(self, key: tuple[str, int]) -> bool:
        """Say whether the episode of this (task, trial) has yet to be added."""
        return key in self._awaited

    def add(self, result: Result, files: Files) -> None:
        """Store a finished episode. A repeated call does nothing, so one that Ctrl-C cut short may be made again."""
        if not self.awaits(result.key):
            return
        earlier = self.results[result.key]
        result = replace(result, attempts=earlier.attempts + 1, usage=earlier.usage + result.usage)
        self._remove_episode_folder(earlier.folder)

        if result.confined is False and self._awaits_another_trial(result):
            self._hold_back(result, files)
            return
        for held_result, held_files in self._held_back.pop(result.task, ()):
            self._write_episode(held_result, held_files)
        self._write_episode(result, files)

    def _awaits_another_trial(self, result: Result) -> bool:
        other_trials = [trial for trial in range(1, self._trials + 1) if trial != result.trial]
        return any(self.awaits((result.task, trial)) for trial in other_trials)

    def _hold_back(self, result: Result, files: Files) -> None:
        """Keep the episode off the disk, where an agent with no sandbox could read its answers in a later trial."""
        self._remove_episode_folder(result.folder)  # `add_day` may have stored part of the trace
        self._held_back[result.task].append((result, files))
        self.results[result.key] = shareable(result)
        self._awaited.remove(result.key)

    def _remove_episode_folder(self, relative_path: str | None) -> None:
        if relative_path:
            shutil.rmtree(self.folder / relative_path, ignore_errors=True)

    def _write_episode(self, result: Result, files: Files) -> None:
        with _writing(self.folder):
            if result.folder:
                episode_path = self.folder / result.folder
                episode_path.mkdir(parents=True, exist_ok=True)
                (episode_path / FINISHED_DAYS).unlink(missing_ok=True)
                for name, content in files.items():
                    (episode_path / name).write_bytes(content)
            result = _set_secrets_aside(self.folder, result)
            self.results[result.key] = result
            self._awaited.discard(result.key)
            # The line comes last, so an episode that has one is whole.
            with (self.folder / RESULTS).open("ab") as file:
                file.write(json_line(result.to_json()))

    def _write_all_held_back(self) -> None:
        while self._held_back:
            _, episodes = self._held_back.popitem()
            for result, files in episodes:
                self._write_episode(result, files)

    def add_day(self, folder: str, files: Files, is_first: bool) -> None:
        """Append to the files of an episode that is still being played. It may be called from any thread."""
        episode_path = self.folder / folder
        with _writing(self.folder):
            if is_first:  # an earlier attempt may have left files there
                self._remove_episode_folder(folder)
            episode_path.mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                with (episode_path / name).open("ab") as file:
                    file.write(content)

    def amend(self, results: Sequence[Result]) -> None:
        """Replace the results of episodes that were added. Call it only once no more will be played."""
        self._write_all_held_back()
        for result in results:
            self.results[result.key] = result
        with _writing(self.folder):
            _write_results(self.folder, self._settled_results())

    def drop(self, key: tuple[str, int]) -> None:
        """Take an episode out of the plan, because its test was skipped."""
        if self.awaits(key):
            self._awaited.remove(key)
            del self.results[key]

    def finish(self, verdict: GateVerdict | None = None) -> None:
        """Write the statistics and the reports, and release the folder."""
        try:
            self._write_all_held_back()
            with _writing(self.folder):
                _write_finished_run(self.folder, self._head, list(self.results.values()), verdict)
            with suppress(OSError):  # Windows cannot remove an open file
                (self.folder / _LOCK).unlink()
        finally:
            self._lock.close()


def write_run(folder: Path, head: Json, episodes: Sequence[tuple[Result, Run]], verdict: GateVerdict | None) -> None:
    """Write a new run that is made of stored episodes. Each result comes with the run that has its files."""
    check_is_free(folder)
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        results = []
        for result, source in episodes:
            episode = source.episode(result)
            if episode and result.folder:
                shutil.copytree(episode.folder, folder / result.folder, dirs_exist_ok=True)
            results.append(_set_secrets_aside(folder, result))
        _write_finished_run(folder, head, results, verdict)


def _set_secrets_aside(folder: Path, result: Result) -> Result:
    """Under a secret seed, write the whole result in the episode's folder, and return it without the answers."""
    if not is_to_be_withheld(result):
        return result
    if result.folder and (folder / result.folder).is_dir():
        (folder / result.folder / FULL_RESULT).write_bytes(json_line(result.to_json()))
    return withhold(result)


def _write_finished_run(folder: Path, head: Json, results: Sequence[Result], verdict: GateVerdict | None) -> None:
    from pytest_odyssey.reporting.html import write_index

    results = sorted(results, key=lambda result: result.key)
    _write_results(folder, results)
    _write_plan(folder, results)
    conclusion = {
        "finished": _now(),
        "overall": plain(overall(results)),
        "summary": summarise(results),
        "gate": verdict.to_json() if verdict else None,
    }
    _write_head(folder, head | conclusion)
    _write_comparisons(folder, results, verdict)
    _replace_file(folder / SUMMARY, [markdown.summary(head, results, verdict).encode()])
    write_index(folder)


def _write_comparisons(folder: Path, results: Sequence[Result], verdict: GateVerdict | None) -> None:
    """Store each changed episode's comparison with the baseline, which may be replaced before the report is rebuilt."""
    for result in results:
        if not result.folder or not (folder / result.folder).is_dir():
            continue
        path = folder / result.folder / BESIDE_BASELINE
        if verdict and result.key in verdict.sides:
            path.write_bytes(json_line(plain(verdict.sides[result.key])))
        else:
            path.unlink(missing_ok=True)  # a run that was resumed or merged may have had another baseline


def _write_plan(folder: Path, results: Iterable[Result]) -> None:
    _replace_file(folder / PLAN, (_plan_line(result) for result in results))


def _plan_line(result: Result) -> bytes:
    if result.outcome == "error" and result.attempts:
        # An error keeps its reason and its cost here, until another attempt replaces it.
        return json_line(result.to_json())
    return json_line({name: getattr(result, name) for name in ("suite", "task", "seed", "trial", "tags")})


def _write_results(folder: Path, results: Iterable[Result]) -> None:
    _replace_file(folder / RESULTS, (json_line(result.to_json()) for result in results))


def _write_head(folder: Path, head: Json) -> None:
    versioned = {"format": FORMAT, "version": __version__} | head
    _replace_file(folder / RUN, [json.dumps(storable(versioned), indent=2).encode(), b"\n"])


def _replace_file(path: Path, content: Iterable[bytes]) -> None:
    """Write the file so that even after a power cut it has the old content or the new, and never half."""
    draft = path.with_name(f".{path.name}.new")
    with draft.open("wb") as file:
        file.writelines(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    """Turn an OSError into an OdysseyError that names the run folder."""
    try:
        yield
    except OSError as error:
        raise OdysseyError(f"{folder}: cannot write a run there ({error.strerror or error})") from None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
