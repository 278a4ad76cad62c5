"""A run as one training example for each step, in a folder of JSON Lines and PNGs. An environment reads the traces."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.runs.episodes import StoredEpisode, json_line, reading

STEPS = "steps.jsonl"

Reader = Callable[[Json, Sequence[Json]], Iterable[Json]]
"""From `episode.json` and the trace to examples. Their `screenshot` is None, or the step that returned it."""


@dataclass
class ExportCounts:
    results: list[Result] = field(default_factory=list)
    """The episodes that gave an example."""
    steps: int = 0
    missing: set[str] = field(default_factory=set)
    """The fields that were null in some example."""


def write(folder: Path, episodes: Iterable[tuple[Result, StoredEpisode]], read: Reader) -> ExportCounts:
    written = ExportCounts()
    with (folder / STEPS).open("xb") as file:
        for result, episode in episodes:
            with reading(episode):
                details = episode.details()
                head = {name: getattr(result, name) for name in ("task", "seed", "trial", "outcome", "reward")}
                head["goal"] = details["instruction"]
                examples = list(read(details, episode.lines()))
            for example in examples:
                picture = None if example["screenshot"] is None else _copy(episode, example["screenshot"], folder)
                file.write(json_line(head | example | {"screenshot": picture}))
                written.missing |= {name for name, value in example.items() if value is None}
            written.steps += len(examples)
            written.results += [result] if examples else []
    return written


def _copy(episode: StoredEpisode, step: int, folder: Path) -> str:
    with reading(episode):
        source = episode.folder / f"step-{step:d}.png"
        source.stat()  # a missing picture is the run's fault, and a full disk is not
    name = Path("images", *source.parts[-4:])
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, folder / name)
    return name.as_posix()
