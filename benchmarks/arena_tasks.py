"""What it costs to draw the arena's tasks, and how often a reflex passes them by luck.

    python benchmarks/arena_tasks.py [--suite arena_lite] [--seeds 3] [--runs 10]

Each reflex is run with random streams that no task was screened against, and in variants beyond the cheats. Times are
CPU times. A reflex that passes more often than the target gives status 1.
"""

import argparse
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product
from statistics import fmean

import numpy  # noqa: F401 (so that the first task is not charged with the import)

from pytest_odyssey import catalog
from pytest_odyssey.arena.lights.cheats import TogglePolicy, walk
from pytest_odyssey.arena.lights.environment import Lights
from pytest_odyssey.arena.repo.cheats import Terminal, by_last_error, steps_to_success
from pytest_odyssey.arena.repo.environment import Repo
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.options import Options

TARGET = 0.05


def lights_reflexes(world: Lights, draw: Draw) -> Iterator[tuple[str, bool]]:
    """Play each variant of trying an untried move once, and yield its name and whether it passed."""
    for in_turn, unlit_first, avoids_undoing in product((False, True), repeat=3):
        habit = TogglePolicy("shuffled" if in_turn else "random", unlit_first, True, avoids_undoing)
        traits = {"in turn": in_turn, "unlit first": unlit_first, "never undoing": avoids_undoing}
        name = ", ".join(["an untried move", *(trait for trait, present in traits.items() if present)])
        yield name, walk(habit, world.instance.tables, world.max_steps, draw).passed


def repo_reflexes(world: Repo, draw: Draw) -> Iterator[tuple[str, bool]]:
    """Play each variant of changing a named package once, and yield its name and whether it passed."""
    habits = {
        "a random version of a package in the last error": partial(by_last_error, draw.integer(1, 2**31)),
        "its least tried version": partial(least_tried, draw, 0.0),
        "the same, but of any package one time in four": partial(least_tried, draw, 0.25),
    }
    for name, habit in habits.items():
        yield name, steps_to_success(world.instance, habit) is not None


def least_tried(draw: Draw, straying: float, terminal: Terminal) -> Iterator[str]:
    packages = terminal.instance.packages
    tries: Counter[str] = Counter()
    while True:
        if terminal.last_output.ok:
            yield "python run.py"
            continue
        named = re.findall(r"pkg\d+", terminal.last_output.text)
        name = draw.choice(list(packages) if not named or draw.chance(straying) else named)
        installs = draw.shuffled(f"pip install {name}=={version}" for version in packages[name].versions)
        install = min(installs, key=tries.__getitem__)
        tries[install] += 1
        yield install


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default="arena_lite")
    parser.add_argument("--seeds", type=int, default=3, help="how many seeds, from 0")
    parser.add_argument("--runs", type=int, default=10, help="of each reflex on each task")
    arguments = parser.parse_args()
    seconds: dict[str, list[float]] = defaultdict(list)
    passes: dict[str, list[bool]] = defaultdict(list)
    for seed in range(arguments.seeds):
        for task in catalog.tasks(catalog.find_suite(arguments.suite), Options(seed=seed)):
            started = time.process_time()
            spec = task.build()
            seconds[str(task.tags["family"])].append(time.process_time() - started)
            world, draw = spec.boot(), Draw("benchmark", task.id, seed)
            for _ in range(arguments.runs):
                if isinstance(world, Lights):
                    for name, passed in lights_reflexes(world, draw):
                        passes[f"lights: {name}"].append(passed)
                elif isinstance(world, Repo):
                    for name, passed in repo_reflexes(world, draw):
                        passes[f"repo: {name}"].append(passed)
    for family, times in seconds.items():
        print(f"{family:8}{1000 * fmean(times):>7.1f} ms to draw a task")
    for name, outcomes in passes.items():
        print(f"{fmean(outcomes):>6.1%} of {len(outcomes)}  {name}")
    missed = any(fmean(outcomes) > TARGET for outcomes in passes.values())
    print(f"Target: no reflex passes more than {TARGET:.0%}. {'Missed' if missed else 'Met'}.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
