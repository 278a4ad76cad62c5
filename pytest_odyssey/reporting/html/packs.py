"""Episodes as the player loads them.

A page opened from a file may not read other files, but it may run them as scripts. So each episode is compressed into
a string. The first few megabytes go in the page, which can then be sent on its own, and the rest in scripts beside it.
"""

import base64
import json
import zlib
from contextlib import suppress
from pathlib import Path

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.html.page import write_whole
from pytest_odyssey.reporting.side_by_side import side_by_side
from pytest_odyssey.runs.episodes import BESIDE_BASELINE, MODEL_CALLS, TRACE, StoredEpisode, json_line
from pytest_odyssey.runs.outlines import outline
from pytest_odyssey.runs.run import Run

FOLDER = "player"
IN_PAGE_CHARACTERS, PACK_CHARACTERS = 4_000_000, 1_000_000
_MOST_BESIDE_A_TRIAL = 200
"""Setting two traces side by side costs more than packing them, and nobody reads thousands."""


def write_packs(run: Run, folder: Path) -> tuple[dict[int, str], dict[int, int]]:
    """By each result's index: the episodes for the page itself, and the number of the pack that holds any other."""
    in_page: dict[int, str] = {}
    packs: dict[int, int] = {}
    pack: dict[int, str] = {}
    room, size, number = IN_PAGE_CHARACTERS, 0, 1
    passing_trials = _passing_trials(run)
    failures_first = sorted(enumerate(run.results), key=lambda each: each[1].passed)
    for count, (index, result) in enumerate(failures_first, 1):
        packed = _packed(run, result, passing_trials.get(result.key))
        if len(packed) <= room:
            in_page[index] = packed
            room -= len(packed)
        else:
            pack[index], packs[index] = packed, number
            size += len(packed)
        if pack and (size >= PACK_CHARACTERS or count == len(run.results)):
            write_whole(folder / FOLDER / f"{number}.js", f"odysseyPack({json.dumps(pack)});\n")
            pack, size, number = {}, 0, number + 1
    for path in (folder / FOLDER).glob("*.js"):
        if path.stem.isdecimal() and int(path.stem) >= number:
            path.unlink()
    return in_page, packs


def _passing_trials(run: Run) -> dict[tuple[str, int], Result]:
    """For a failed episode, a trial of the same task that passed."""
    passed = {result.task: result for result in reversed(run.results) if result.passed}
    failed = [result for result in run.results if result.outcome == "failed" and result.task in passed]
    return {result.key: passed[result.task] for result in failed[:_MOST_BESIDE_A_TRIAL]}


def _beside(run: Run, episode: StoredEpisode, passing: Result | None) -> object:
    """The episode side by side with the baseline's, or else with a trial that passed."""
    with suppress(OSError, ValueError):
        return json.loads((episode.folder / BESIDE_BASELINE).read_bytes())
    if passing and (other := run.episode(passing)):
        with suppress(OdysseyError):  # the page is the owner's, so nothing is withheld from it
            outlines = outline(other, secret=False), outline(episode, secret=False)
            return plain(side_by_side(*outlines, f"trial {passing.trial}"))
    return None


def _packed(run: Run, result: Result, passing: Result | None) -> str:
    """JSON Lines: the result, what the agent was told, and then the trace and the model's calls as they are on disk."""
    details: Json | None = None
    trace = b""
    try:
        if episode := run.episode(result):
            trace = (episode.folder / TRACE).read_bytes()
            details = episode.details() | {"tools": None, "beside": _beside(run, episode, passing)}
            if (episode.folder / MODEL_CALLS).exists():
                trace += b"\n" + (episode.folder / MODEL_CALLS).read_bytes()  # the trace's last line may be torn
    except (OSError, ValueError, TypeError, OdysseyError):
        pass  # one damaged episode must not cost a run its report; the player says that it is missing
    lines = json_line(plain(result)) + json.dumps(details).encode() + b"\n" + trace
    return base64.b64encode(zlib.compress(lines, 1)).decode()
