"""How often the baseline gate fails an agent, and how often an interval holds the truth, in seeded simulations.

    python benchmarks/gate_power.py [--runs N]

The agent passes 40% of the tasks always, 20% never, and the rest on a coin's toss: its pass rate is 60%, and a fifth
of its tasks flip between two runs. A drop breaks some of the tasks that it always passed.
Exits with 1 if a target is missed.
"""

import argparse
import sys

import numpy as np

from pytest_odyssey.reporting.pass_rates import korn_graubard_interval
from pytest_odyssey.reporting.significance import Pair, adjusted_p_values, significance_level

DROPS = (0, 5, 10, 20, 30)
SIZES = (
    *(((tasks,), trials) for tasks in (30, 100, 302) for trials in (1, 3)),
    ((30, 30), 1),
    ((30, 302, 300), 1),
    ((30, 302, 300), 3),
    ((100,) * 6, 1),
)
CLUSTERS = ((10, 3), (10, 10), (20, 5), (20, 15), (30, 1), (60, 5), (60, 15))
RATES = (0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9)
CORRELATIONS = (0.01, 0.3, 0.6, 0.9)


def simulate(draw: np.random.Generator, tasks: int, trials: int, drop: int) -> list[Pair]:
    place = draw.random(tasks)
    chances = np.select([place < 0.4, place < 0.8], [1.0, 0.5], 0.0)
    before = draw.binomial(trials, chances).tolist()
    after = draw.binomial(trials, np.where(place < drop / 100, 0.0, chances)).tolist()
    return [Pair(old, trials, new, trials) for old, new in zip(before, after, strict=True)]


def failure_rate(suites: tuple[int, ...], trials: int, drop: int, runs: int) -> float:
    """`suites` holds their sizes. The drop is in the first alone."""
    draw = np.random.default_rng([*suites, trials, drop])
    failures = 0
    for _ in range(runs):
        pairs = [simulate(draw, tasks, trials, 0 if index else drop) for index, tasks in enumerate(suites)]
        failures += min(adjusted_p_values(pairs)) <= significance_level(len(suites))
    return failures / runs


def coverage(clusters: int, size: int, rate: float, correlation: float, runs: int) -> float:
    draw = np.random.default_rng([clusters, size, round(100 * rate), round(100 * correlation)])
    weight = 1 / correlation - 1
    passes = draw.binomial(size, draw.beta(rate * weight, (1 - rate) * weight, (runs, clusters)))
    found = (korn_graubard_interval([(passed, size) for passed in run]) for run in passes.tolist())
    return sum(low <= rate <= high for low, high in found) / runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4000)
    runs = parser.parse_args().runs
    print("| Tasks | Trials | Unchanged | " + " | ".join(f"{drop} points" for drop in DROPS[1:]) + " |")
    rates = {}
    for suites, trials in SIZES:
        rates[suites, trials] = {drop: failure_rate(suites, trials, drop, runs) for drop in DROPS}
        cells = " | ".join(f"{rate:.1%}" for rate in rates[suites, trials].values())
        print(f"| {' + '.join(map(str, suites))} | {trials} | {cells} |", flush=True)
    print("\n| Clusters | Episodes in each | Lowest coverage |")
    lowest = {}
    for shape in CLUSTERS:
        lowest[shape] = min(coverage(*shape, rate, alike, runs) for rate in RATES for alike in CORRELATIONS)
        print(f"| {shape[0]} | {shape[1]} | {lowest[shape]:.1%} |")
    false_alarms = max(found[0] for found in rates.values())
    return 0 if false_alarms <= 0.05 and rates[(302,), 1][10] >= 0.8 and min(lowest.values()) >= 0.93 else 1


if __name__ == "__main__":
    sys.exit(main())
