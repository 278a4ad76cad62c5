"""Makes up results and runs, for tests of what is done with them. A letter says how an episode ended."""

import json
from dataclasses import replace
from pathlib import Path

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.result import Result
from pytest_odyssey.runs.run import Run

_OUTCOME_AND_REASON = {
    "P": ("passed", None),
    "F": ("failed", "checks"),
    "X": ("failed", "exception"),
    "E": ("error", "provider"),
    "W": ("error", "worker"),
    "B": ("error", "environment"),
    "N": ("error", "not_run"),
}


def result(name="a", end="P", trial=1, suite="desk", **changes):
    """Return one result. `changes` sets any of its fields."""
    outcome, reason = _OUTCOME_AND_REASON[end]
    episode = Result(suite, f"{suite}/{name}", seed=0, trial=trial, digest=None, outcome=outcome, reason=reason)
    task_was_built = reason not in ("worker", "environment", "not_run")
    if task_was_built:
        detail = "" if episode.passed else "wanted 3, found 4"
        check = CheckResult("total", "exact", episode.passed, detail)
        episode = replace(episode, digest=f"digest of {name}", checks=(check,))
    return replace(episode, **changes)


def results(ends, **changes):
    """Return the results of several tasks: "PFP" is three tasks of one trial, and "PF FF" is two tasks of two."""
    tasks = ends.split() if " " in ends else ends
    episodes = []
    for number, trials in enumerate(tasks):
        for trial, end in enumerate(trials, 1):
            episodes.append(result(f"t{number:03}", end, trial, **changes))
    return episodes


def run(ends, **changes):
    return Run(Path("baseline.jsonl"), {}, tuple(results(ends, **changes)))


def save(path, episodes):
    path.write_text("".join(json.dumps(episode.to_json()) + "\n" for episode in episodes))
    return path
