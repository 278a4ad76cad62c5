"""Computes the metrics that several of the arena's worlds share, such as curves over an episode's steps."""

from collections.abc import Sequence
from itertools import pairwise

from pytest_odyssey.arena.steps import ArenaStep
from pytest_odyssey.core.plain_data import Json

_CURVE_INTERVALS = 40


def curve(values: Sequence[float]) -> Json:
    """Make a curve of the value after each step, from step 0. It is thinned, to keep a long episode's result small."""
    last_step = len(values) - 1
    kept_steps = {last_step * point // _CURVE_INTERVALS for point in range(_CURVE_INTERVALS + 1)}
    return {"by_step": [[step, round(values[step], 6)] for step in sorted(kept_steps)]}


def success_curve(success_steps: Sequence[int | None], max_steps: int) -> Json:
    """Make a curve of the share of some episodes that have succeeded by each step.

    `success_steps` has an entry for each episode: the step at which it succeeded, or None if it failed.
    """
    episodes = len(success_steps)
    successes = sorted(step for step in success_steps if step is not None)
    share_by_step = {0: 0.0}
    for count, step in enumerate(successes, start=1):
        share_by_step[step] = count / episodes
    last_step = max(max_steps, *share_by_step)
    share_by_step[last_step] = len(successes) / episodes
    return {"by_step": [[step, share] for step, share in share_by_step.items()]}


def search_metrics(steps: Sequence[ArenaStep], solved: bool, shortest: int | None, max_steps: int) -> Json:
    """Return the metrics of a world in which the agent searches for a goal state: Lights or Repo.

    `shortest` is the length of the shortest known solution.
    """
    idle_repeats = 0
    for previous, step in pairwise(steps):
        if step.state_and_action == previous.state_and_action and not step.changed_state:
            idle_repeats += 1
    success_step = len(steps) if solved else None
    # A ratio is stored as its part and its whole, so that a report can sum each over many episodes.
    metrics = {
        "loop_ratio": {"part": idle_repeats, "whole": len(steps)},
        "success_by_step": success_curve([success_step], max_steps),
    }
    if solved and shortest:
        metrics["steps_over_shortest"] = {"part": len(steps), "whole": shortest}
    return metrics
