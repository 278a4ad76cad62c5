"""Packs a run's episodes for the player, the part of the report that replays an episode step by step.

A page that is opened from a file may not read other files, but it may run them as scripts. So each episode is
compressed into a string. The first few megabytes go in the page, which can then be sent on its own. The rest go in
packs, which are numbered scripts beside it.
"""

import base64
import json
import zlib
from contextlib import suppress
from pathlib import Path

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.html.page import write_atomically
from pytest_odyssey.reporting.side_by_side import side_by_side
from pytest_odyssey.runs.episodes import BESIDE_BASELINE, MODEL_CALLS, TRACE, StoredEpisode, json_line
from pytest_odyssey.runs.outlines import outline
from pytest_odyssey.runs.run import Run

FOLDER = "player"
IN_PAGE_CHARACTERS = 4_000_000
PACK_CHARACTERS = 1_000_000
_MOST_BESIDE_A_TRIAL = 200
"""At most this many failed episodes are shown beside a trial that passed. Comparing is slower than packing."""


def write_packs(run: Run) -> tuple[dict[int, str], dict[int, int]]:
    """Write the packs into the run's folder.

    Returns the episodes that go in the page itself, and the number of the pack that holds each of the others. Both are
    keyed by the result's index in the run.
    """
    in_page: dict[int, str] = {}
    pack_numbers: dict[int, int] = {}
    room_in_page = IN_PAGE_CHARACTERS
    writer = _PackWriter(run.path / FOLDER)
    passing_trials = _passing_trials(run)

    # Failures are what people open, so they get the room in the page first.
    for index in sorted(range(len(run.results)), key=lambda index: run.results[index].passed):
        result = run.results[index]
        packed = _pack_episode(run, result, passing_trials.get(result.key))
        if len(packed) <= room_in_page:
            in_page[index] = packed
            room_in_page -= len(packed)
        else:
            pack_numbers[index] = writer.add(index, packed)
    writer.finish()
    return in_page, pack_numbers


class _PackWriter:
    """This gathers episodes, and writes a pack whenever there are enough of them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._number = 1
        self._episodes: dict[int, str] = {}
        self._characters = 0

    def add(self, index: int, packed: str) -> int:
        """Add an episode, and return the number of its pack."""
        number = self._number
        self._episodes[index] = packed
        self._characters += len(packed)
        if self._characters >= PACK_CHARACTERS:
            self._write_pack()
        return number

    def finish(self) -> None:
        """Write the last pack, and delete any that an earlier, larger report left."""
        if self._episodes:
            self._write_pack()
        for path in self._folder.glob("*.js"):
            if path.stem.isdecimal() and int(path.stem) >= self._number:
                path.unlink()

    def _write_pack(self) -> None:
        write_atomically(self._folder / f"{self._number}.js", f"odysseyPack({json.dumps(self._episodes)});\n")
        self._number += 1
        self._episodes = {}
        self._characters = 0


def _passing_trials(run: Run) -> dict[tuple[str, int], Result]:
    """Map the key of a failed episode to the first trial of the same task that passed."""
    first_pass: dict[str, Result] = {}
    for result in run.results:
        if result.passed:
            first_pass.setdefault(result.task, result)
    failed = [result for result in run.results if result.outcome == "failed" and result.task in first_pass]
    return {result.key: first_pass[result.task] for result in failed[:_MOST_BESIDE_A_TRIAL]}


def _pack_episode(run: Run, result: Result, passing_trial: Result | None) -> str:
    """Compress JSON Lines: the result, what the agent was told, and the trace and model calls as they are on disk."""
    details: Json | None = None
    trace = b""
    # One damaged episode must not cost a run its report. The player says what is missing.
    with suppress(OSError, ValueError, TypeError, OdysseyError):
        if episode := run.episode(result):
            trace = (episode.folder / TRACE).read_bytes()
            details = episode.details() | {"tools": None, "beside": _comparison(run, episode, passing_trial)}
            if (episode.folder / MODEL_CALLS).exists():
                trace += b"\n" + (episode.folder / MODEL_CALLS).read_bytes()  # the trace's last line may be torn
    lines = json_line(plain(result)) + json.dumps(details).encode() + b"\n" + trace
    return base64.b64encode(zlib.compress(lines, level=zlib.Z_BEST_SPEED)).decode()


def _comparison(run: Run, episode: StoredEpisode, passing_trial: Result | None) -> object:
    """Return the episode side by side with the baseline's, or else with a trial that passed, or else None."""
    with suppress(OSError, ValueError):
        return json.loads((episode.folder / BESIDE_BASELINE).read_bytes())
    if passing_trial and (passing_episode := run.episode(passing_trial)):
        with suppress(OdysseyError):
            # The page is for the run's owner, so nothing is withheld from it.
            passing = outline(passing_episode, secret=False)
            failing = outline(episode, secret=False)
            return plain(side_by_side(passing, failing, f"trial {passing_trial.trial}"))
    return None
