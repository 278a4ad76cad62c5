"""The arena's speed: bare steps, a step through the whole harness, and how an episode's cost grows with its length.

    python benchmarks/arena.py [--repeats N]

A bare step reads action text, moves the world and writes the observation. The harness adds the agent's process, the
validation, the step server, the grading and the trace. Times are the least of the repeats. A missed target gives
status 1.
"""

import argparse
import gc
import sys
import time
from collections.abc import Callable
from contextlib import closing

from arena_agent import action

from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.arena.families import FAMILIES
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runs.episodes import TRACE, pack

SHORT, LONG, TARGET = 200, 2000, 11


def instance(family: str) -> Json:
    """Of Lite's size, and with days enough. Energy's budget is ample, so that the endless agent never collapses."""
    settings: Json = {
        "trade": {"max_steps": LONG, "prices": (200, 400)},
        "energy": {"days": LONG},
    }.get(family, {})
    written = FAMILIES[family].generate(FAMILIES[family].level(**settings), Draw("benchmark")).written
    return written | ({"budget": [5000.0] * LONG} if family == "energy" else {})


def bare(spec: Spec) -> int:
    world = spec.boot()
    for step in range(spec.max_steps):
        world.play(world.parse(action(world.tools[0].name, step)).arguments)
    return 0


def whole(spec: Spec, agent: Hosted) -> int:
    """Gives the size of the trace."""
    task = Task("benchmark", "endless", 0, {}, lambda: spec)
    attempt = Attempt(task, spec, 1, spec.boot(), Options(), Recollection.whole(spec))
    attempt.play(agent)
    result = attempt.grade()
    assert result.steps == spec.max_steps, f"it ended after {result.steps} steps: {result.detail}"
    return len(pack(attempt)[TRACE])


def timed(run: Callable[..., int], spec: Spec, *arguments: object) -> tuple[float, int]:
    """Short episodes are timed ten on end, so that they meet as much of the machine's noise as a long one."""
    episodes = LONG // spec.max_steps
    gc.collect()
    started = time.perf_counter()
    sizes = [run(spec, *arguments) for _ in range(episodes)]
    return (time.perf_counter() - started) / episodes, sizes[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    print(f"{'':8}{'bare steps/s':>14}{'harness ms/step':>17}   {LONG} steps over {SHORT}: time, trace")
    missed = False
    with closing(Hosted("arena_agent:endless", Options())) as agent:
        agent.start()
        for family in FAMILIES:
            written = instance(family)
            short, long = (FAMILIES[family].puzzle(written | {"max_steps": steps}).spec() for steps in (SHORT, LONG))
            rounds = [
                (timed(bare, long), timed(whole, short, agent), timed(whole, long, agent)) for _ in range(repeats)
            ]
            (alone, _), (short_time, short_size), (long_time, long_size) = map(min, zip(*rounds, strict=True))
            slower, larger = long_time / short_time, long_size / short_size
            missed |= max(slower, larger) > TARGET
            print(f"{family:8}{LONG / alone:>14,.0f}{1000 * long_time / LONG:>17.3f}{slower:>28.1f}x{larger:>6.1f}x")
    print(f"Target: at most {TARGET}x. {'Missed' if missed else 'Met'}.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
