"""Measures the `tenure` suite: `python benchmarks/tenure.py PART`. Times are of the processor, not of the clock.

drawing    how long a task takes to draw, how many of its cases are graded, and how each agent would do
sizes      the steps and tokens that `learner`, which reads everything once, takes at each level
days       what a step costs on the first day and on the last
growth     how memory and the trace grow with the days
listing    what listing the suite's tasks adds to pytest's collection
interval   how often the interval of the level reached holds the truth, in seeded simulations
"""

import argparse
import itertools
import math
import random
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections import defaultdict
from dataclasses import replace

from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import count_tokens
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.task import Task
from pytest_odyssey.reporting.level_reached import level_reached
from pytest_odyssey.runner.lifecycle import open_episode
from pytest_odyssey.runs.episodes import TRACE, pack
from pytest_odyssey.tenure import levels, shortcuts
from pytest_odyssey.tenure.generator import draw_plan
from pytest_odyssey.tenure.hooks import LEARNER
from pytest_odyssey.tenure.jobs import job_names, load_job
from pytest_odyssey.tenure.tasks import draw_spec, spec_of


def drawing(arguments):
    print("level  tasks  median s  most s  graded: mean  least  evidence true  best shortcut: mean  most  usual: most")
    for number in arguments.levels:
        seconds, graded, true, best, usual = [], [], [], [], []
        for job, instance, seed in itertools.product(
            arguments.jobs, range(1, arguments.instances + 1), arguments.seeds
        ):
            started, draw = time.process_time(), Draw("tenure", job, number, instance, seed)
            plan = draw_plan(load_job(job), levels.level(number), draw)
            _ = spec_of(plan, draw.fork("words")).digest
            seconds.append(time.process_time() - started)
            count = len(plan.graded_cases)
            graded.append(count / len(plan.own_cases))
            true += [len(plan.accepted(case.id)) == 1 for case in plan.graded_cases]
            missed = {name: shortcuts.misses(plan, name) for name in plan.level.shortcuts}
            best.append(1 - min(missed.values()) / count)
            usual.append(1 - missed["usual"] / count)
        print(
            f"{number:>5}  {len(seconds):>5}  {statistics.median(seconds):>8.2f}  {max(seconds):>6.2f}  "
            f"{statistics.mean(graded):>12.0%}  {min(graded):>5.0%}  {statistics.mean(true):>13.1%}  "
            f"{statistics.mean(best):>19.0%}  {max(best):>4.0%}  {max(usual):>11.0%}",
            flush=True,
        )


def played(job, number, level, agent):
    """The attempt, graded, and the processor time of each of its steps by day."""
    spec = draw_spec(job, number, level, 1, 0)
    task, times = Task("tenure", job, 0, {}, lambda: spec), defaultdict(list)
    with open_episode(task, Options(), spec=spec) as attempt:
        step = attempt.server.step

        def timed(request):
            day, started = attempt.days.number, time.process_time()
            seen = step(request)
            times[day].append((request["tool"], time.process_time() - started))
            return seen

        attempt.server.step = timed
        attempt.play(Privileged(agent))
        files = pack(attempt)
        assert attempt.grade().passed
        return attempt, files, times


def sizes(arguments):
    print("level  job         steps  tokens shown  budget")
    for number, job in itertools.product(arguments.levels, arguments.jobs):
        attempt, _, _ = played(job, number, levels.level(number), LEARNER)
        first, steps = attempt.turns[0].briefing, attempt.server.steps
        shown = [first.instruction, first.context, first.observation.text, *(step.observation.text for step in steps)]
        tokens = sum(map(count_tokens, shown))
        print(f"{number:>5}  {job:<10}  {len(steps):>5}  {tokens:>12,}  {attempt.max_steps:>6}", flush=True)


def days(arguments):
    print("The oracle's mean step at level 8, in ms. Its first run of each job only loads the libraries.")
    for job in arguments.jobs:
        played(job, 1, levels.level(1), "oracle")
        _, _, times = played(job, 8, levels.level(8), "oracle")
        # The last day has no night after it, so the day before stands for it. Questions and duties fall on any day.
        first, last = (
            statistics.mean(seconds for tool, seconds in times[day] if tool != "ask_user")
            for day in (1, len(times) - 1)
        )
        print(
            f"{job:<10}  first day {first * 1000:>6.1f}  last {last * 1000:>6.1f}  ratio {last / first:.2f}", flush=True
        )


def growth(arguments):
    played(arguments.jobs[0], 1, levels.level(1), "oracle")  # loads the libraries
    print("days  trace KB  states KB  memory KB, of level 3 with that many days")
    for count in (5, 10, 20):
        tracemalloc.start()
        attempt, files, _ = played(arguments.jobs[0], 3, replace(levels.level(3), days=count), "oracle")
        memory = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        states = sum(len(content) for name, content in files.items() if name.endswith(".zip"))
        print(f"{count:>4}  {len(files[TRACE]) // 1000:>8}  {states // 1000:>9}  {memory // 1000:>9}", flush=True)
        del attempt


def listing(arguments):
    program = """
import time, pydantic, yaml
from pytest_odyssey import catalog
from pytest_odyssey.core.options import Options
catalog.tasks(catalog.find_suite("arena_lite"), Options())  # what any suite's collection loads
started = time.process_time()
tasks = catalog.tasks(catalog.find_suite("tenure"), Options())
print(len(tasks), "tasks in", round(time.process_time() - started, 3), "s")
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def interval(arguments):
    """The truth is the level at which an episode of a job drawn at random passes half the time."""
    print("jobs  instances  slope  spread of jobs  holds the truth  median width")
    for jobs, instances, slope, spread in itertools.product((7, 5), (3, 1), (0.8, 3), (0, 1)):
        draw, held, widths = random.Random(f"{jobs} {instances} {slope} {spread}"), 0, []
        for _ in range(arguments.simulations):
            truth, results = draw.uniform(1.5, 7.5), []
            for job in range(jobs):
                own_level = draw.gauss(truth, spread)
                for level, _ in itertools.product(range(1, 9), range(instances)):
                    outcome = "passed" if draw.random() < 1 / (1 + math.exp(slope * (level - own_level))) else "failed"
                    results.append(Result("s", "t", 0, 1, None, outcome, None, tags={"family": job, "level": level}))
            reached = level_reached(results)
            low, high = reached.interval
            is_all_beyond = reached.interval_text in ("below 1", "above 8")
            held += not is_all_beyond and (low or 1) <= truth <= (high or 8)
            widths.append((high or 8) - (low or 1))
        share = held / arguments.simulations
        print(
            f"{jobs:>4}  {instances:>9}  {slope:>5}  {spread:>14}  {share:>15.1%}  {statistics.median(widths):>12.1f}"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (drawing, sizes, days, growth, listing, interval)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--jobs", nargs="+", choices=job_names(), default=job_names())
    parser.add_argument("--levels", nargs="+", type=int, default=range(1, levels.SHIPPED + 1))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--instances", type=int, default=3)
    parser.add_argument("--simulations", type=int, default=400)
    given = parser.parse_args()
    parts[given.part](given)
