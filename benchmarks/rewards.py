"""Doing nothing must earn a reward of 0 on every shipped task, and the oracle 1.

    python benchmarks/rewards.py [SUITE ...] [--every N]

Each task is played once by each, through `odyssey.start`, at seed 0. Exits with 1 if any reward is otherwise.
"""

import argparse
import sys

import pytest_odyssey as odyssey
from pytest_odyssey import catalog


def rewards(task: odyssey.Task) -> tuple[float, float]:
    with odyssey.start(task) as episode:
        idle = episode.finish().reward
    oracle = task.build().privileged["oracle"]
    with odyssey.start(task) as episode:
        try:
            answer = oracle(episode)
        except odyssey.EpisodeOver:
            answer = None
        return idle, episode.finish(answer).reward


def main() -> int:
    shipped = [name for name in catalog.installed_suites() if not catalog.find_suite(name).reads_data]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", default=shipped, metavar="SUITE")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="play only every Nth task")
    arguments, misses = parser.parse_args(), 0
    for suite in arguments.suites:
        tasks = odyssey.tasks(suite)[:: arguments.every]
        wrong = {task.id: found for task in tasks if (found := rewards(task)) != (0, 1)}
        print(f"{suite}: {len(tasks) - len(wrong)} of {len(tasks)} tasks earn 0 and 1", wrong or "", flush=True)
        misses += len(wrong)
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
