"""How often `odyssey compare` calls an unchanged agent better or worse, and how often its intervals hold the truth.

    python benchmarks/differences.py [--runs N]

Each simulated suite is drawn afresh from a population of tasks, and the truth is that population's difference.
Exits with 1 if a target is missed.
"""

import argparse
import sys
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from pytest_odyssey.reporting.difference import PassRateChange, bonett_price_interval


@dataclass(frozen=True)
class Shape:
    suites: tuple[int, ...]
    """How many tasks each has."""
    trials: tuple[int, int] = (1, 1)
    family_size: int = 1
    """The tasks of a family are equally hard, and break together."""


SHAPES = (
    Shape((5,)),
    Shape((12,)),
    Shape((30,)),
    Shape((30,), (3, 3)),
    Shape((30,), (5, 1)),
    Shape((100,)),
    Shape((100,), family_size=5),
    Shape((300,), (3, 3), family_size=5),
    Shape((12, 12)),
    Shape((5, 30, 100)),
    Shape((30,) * 6),
)
# The chances that an agent passes a task, each as common as the others.
AGENTS = ((0.5,), (1.0, 1.0, 0.5, 0.5, 0.0), (1.0,) * 9 + (0.5,), (0.1, 0.3, 0.9))
BROKEN_SHARES = (0.05, 0.2, 0.5, 0.9)


def simulate(
    draw: np.random.Generator, shape: Shape, agent: tuple[float, ...], broken: float
) -> list[list[PassRateChange]]:
    suites = []
    for tasks in shape.suites:
        families = np.arange(tasks) // shape.family_size
        chances = draw.choice(agent, tasks)[families]
        later_chances = np.where(draw.random(tasks)[families] < broken, 0.0, chances)
        before = draw.binomial(shape.trials[0], chances) / shape.trials[0]
        after = draw.binomial(shape.trials[1], later_chances) / shape.trials[1]
        suites.append(list(map(PassRateChange, (after - before).tolist(), map(str, families.tolist()))))
    return suites


def all_hold(shape: Shape, agent: tuple[float, ...], broken: float, runs: int) -> float:
    """The share of pairs of runs in which every interval, of a suite or in all, holds the truth."""
    draw = np.random.default_rng([*shape.suites, *shape.trials, len(agent), round(100 * broken)])
    truth, held = -broken * fmean(agent), 0
    for _ in range(runs):
        suites = simulate(draw, shape, agent, broken)
        groups = [suites] if len(suites) == 1 else [suites, *([tasks] for tasks in suites)]
        held += all(
            low <= truth <= high for low, high in (bonett_price_interval(group, len(suites)) for group in groups)
        )
    return held / runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4000)
    runs, missed = parser.parse_args().runs, False
    print("| Tasks | Trials | In a family | Most false calls | Lowest coverage |")
    for shape in SHAPES:
        false_calls = max(1 - all_hold(shape, agent, 0, runs) for agent in AGENTS)
        coverage = min(all_hold(shape, agent, broken, runs) for agent in AGENTS for broken in BROKEN_SHARES)
        tasks, trials = " + ".join(map(str, shape.suites)), " and ".join(map(str, shape.trials))
        print(f"| {tasks} | {trials} | {shape.family_size} | {false_calls:.1%} | {coverage:.1%} |", flush=True)
        missed = missed or false_calls > 0.05 or coverage < 0.93
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
