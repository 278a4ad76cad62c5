"""Exports a run as one training example for each step, in a folder of JSON Lines and PNG files.

Only an environment knows what its steps mean, so the caller supplies the function that reads a trace.
"""

import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.chat_examples import example_labels
from pytest_odyssey.runs.episodes import StoredEpisode, json_line, reading

STEPS = "steps.jsonl"

TraceReader = Callable[[Json, Sequence[Json]], Iterable[Json]]
"""A function that makes examples from `episode.json` and the trace.

The `screenshot` of an example is the number of the step that returned the image, or None.
"""


@dataclass
class ExportCounts:
    """This says what an export wrote."""

    results: list[Result] = field(default_factory=list)
    """The episodes that gave at least one example."""
    steps: int = 0
    missing: set[str] = field(default_factory=set)
    """The fields that were null in some example."""


def write(folder: Path, episodes: Iterable[tuple[Result, StoredEpisode]], read_trace: TraceReader) -> ExportCounts:
    """Write the examples of these episodes to `steps.jsonl` in the folder, and their screenshots under `images/`."""
    counts = ExportCounts()
    with (folder / STEPS).open("xb") as file:
        for result, episode in episodes:
            with reading(episode):
                details = episode.details()
                labels = example_labels(result) | {"goal": details["instruction"]}
                examples = list(read_trace(details, episode.lines()))
            for example in examples:
                line = labels | example
                if example["screenshot"] is not None:
                    line["screenshot"] = _copy_screenshot(episode, example["screenshot"], folder)
                file.write(json_line(line))
                counts.missing |= {name for name, value in example.items() if value is None}
            if examples:
                counts.steps += len(examples)
                counts.results.append(result)
    return counts


def _copy_screenshot(episode: StoredEpisode, step: int, folder: Path) -> str:
    """Copy the step's image into the export, and return its path there."""
    with reading(episode):
        source = episode.folder / f"step-{step:d}.png"
        source.stat()  # fail here, where `reading` reports a missing image as damage to the stored run
    *_, suite, task, trial = episode.folder.parts
    relative_path = Path("images", suite, task, trial, source.name)
    (folder / relative_path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, folder / relative_path)
    return relative_path.as_posix()
