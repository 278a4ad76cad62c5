"""Results and runs that are made up, for tests of what is done with them."""

import json
from dataclasses import replace
from pathlib import Path

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.result import Result
from pytest_odyssey.runs.run import Run

_ENDS = {
    "P": ("passed", None),
    "F": ("failed", "checks"),
    "X": ("failed", "exception"),
    "E": ("error", "provider"),
    "W": ("error", "worker"),
    "B": ("error", "environment"),
    "N": ("error", "not_run"),
}


def result(name="a", end="P", trial=1, suite="desk", **changes):
    outcome, reason = _ENDS[end]
    digest = None if end in "WBN" else f"digest of {name}"
    checks = (CheckResult("total", "exact", end == "P", "" if end == "P" else "wanted 3, found 4"),)
    made = Result(suite, f"{suite}/{name}", 0, trial, digest, outcome, reason, checks=checks if digest else ())
    return replace(made, **changes)


def results(ends, **changes):
    """From a word for each task and a letter for each trial, as in "PF FF", or from a letter for each task."""
    tasks = ends.split() if " " in ends else ends
    return [
        result(f"t{number:03}", end, trial, **changes)
        for number, trials in enumerate(tasks)
        for trial, end in enumerate(trials, 1)
    ]


def run(ends, **changes):
    return Run(Path("baseline.jsonl"), {}, tuple(results(ends, **changes)))


def save(path, episodes):
    path.write_text("".join(json.dumps(each.to_json()) + "\n" for each in episodes))
    return path
