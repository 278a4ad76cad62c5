"""The harness beside Inspect AI, in one run. Linux only; it takes about five minutes.

    python benchmarks/harness.py [--inspect VENV] [--only cpu|verdict|confinement|waiting|flight|open_at_once|scale ...]

We play shipped tasks with a scripted agent, grade them and store their traces. Inspect's sample, in `harness_peer.py`,
is lighter: it puts a note in a fresh folder, reads it with a tool as its `mockllm` model says, and checks the answer.
"The note" is that same work as a hand-written test of ours. Without --inspect, Inspect is installed in a temporary
virtual environment. Of other pytest plugins only xdist is loaded, and bytecode is cached. Rows with no target are there
for comparison. Exits with 1 if a target is missed.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import NamedTuple

from harness_meter import Cost, measure

INSPECT = "inspect-ai==0.3.298"
WAITING, AT_ONCE, WAIT = 128, 32, 5
IN_FLIGHT, LONG_WAIT = 512, 15
SUITES = Path(__file__).parents[1] / "task_suites"

FILES = {
    "reader.py": """
import os, time

CALLS, WAIT = int(os.environ["CALLS"]), float(os.environ["WAIT"])
if WAIT:
    import openai
clients = []

def run(episode):
    if WAIT:
        clients[:] = clients or [openai.OpenAI(api_key="unused").chat.completions]
        if os.path.isdir("begun"):  # all are to be in flight at once, however long they take to start
            open(f"begun/{os.getpid()}", "w").close()
            while len(os.listdir("begun")) < 512:
                time.sleep(5)
        time.sleep(WAIT)
    if episode.task_id.startswith("arena"):  # toggling one bulb to and fro solves no task
        for _ in range(CALLS):
            episode.call("toggle", bulb=0) if "lights" in episode.task_id else episode.act("")
        return None
    if episode.task_id.startswith("neo"):
        return episode.call("files_list").text
    for _ in range(CALLS):
        seen = episode.call("files_read", file_path="note.txt")
    return seen.text
""",
    "notes/test_notes.py": """
import os, pytest

@pytest.mark.parametrize("number", range(int(os.environ["EPISODES"])))
def test_note(office, agent, number):
    office.add_text("note.txt", f"code {number}.")
    assert f"code {number}." in agent.solve(office, "What does the note say?")
""",
    "task_suites/neo/test_neo.py": (SUITES / "neo/test_neo.py").read_text(),
    "task_suites/arena_lite/test_arena_lite.py": (SUITES / "arena_lite/test_arena_lite.py").read_text(),
    "opening.py": """
import json, threading, time, psutil
import pytest_odyssey as odyssey

tasks, episodes, seen = odyssey.tasks("neo"), [], []
for task in tasks[::5]:  # pays for the imports
    odyssey.start(task.id).close()
for number in range(1001):
    if number % 500 == 0:
        seen.append([psutil.Process().memory_info().rss / 1e6, time.process_time(), threading.active_count()])
    episodes.append(odyssey.start(tasks[number * 7 % len(tasks)].id, seed=number))
    episodes[-1].call("files_list")
for episode in episodes:
    episode.close()
print(json.dumps(seen))
""",
    "growth.py": """
import json, psutil

seen = []

def pytest_runtest_teardown(item):
    if item.callspec.params["number"] % 20 == 0:
        worker = psutil.Process()
        seen.append([worker.memory_info().rss / 1e6, worker.num_fds() + worker.num_threads()])

def pytest_sessionfinish(session):
    if seen:
        (session.config.rootpath / "growth.json").write_text(json.dumps(seen))
""",
}


class Row(NamedTuple):
    what: str
    ours: float
    other: float
    most: float | None = None
    """The target, for ours / other."""


class Bench:
    def __init__(self, folder: Path, inspect: Path) -> None:
        self.folder, self._inspect = folder, inspect
        for name, text in FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        shutil.copy(Path(__file__).with_name("harness_peer.py"), folder)

    def pytest(self, episodes: int, *arguments: str, wait: int = 0, confine: bool = True, ran: str = "passed") -> Cost:
        kept = {"xdist", "xdist.looponfail", "odyssey"}
        off = [f"-pno:{plugin.name}" for plugin in entry_points(group="pytest11") if plugin.name not in kept]
        variables = {"EPISODES": episodes, "CALLS": 1 if wait else 10, "WAIT": wait}
        variables["ODYSSEY_CONFINE"] = int(confine)
        command = [sys.executable, "-m", "pytest", "-q", *off, *arguments]
        cost = measure(command, self.folder, {name: str(each) for name, each in variables.items()}, memory=wait > 0)
        shutil.rmtree(self.folder / "reports", ignore_errors=True)
        return _checked(cost, rf"(?m)^{episodes} {ran}")

    def ours(self, episodes: int, *arguments: str) -> Cost:
        return self.pytest(episodes, "notes", "--agent=reader:run", *arguments)

    def shipped(self, suite: str, tasks: int, trials: int, *arguments: str, wait: int = 0) -> Cost:
        chosen = (f"task_suites/{suite}", f"--odyssey-sample={tasks}", f"--odyssey-trials={trials}")
        return self.pytest(
            tasks * trials, *chosen, "--agent=reader:run", "--tb=no", *arguments, wait=wait, ran="failed"
        )

    def inspect(self, episodes: int, *, wait: int = 0, asks_model: bool = True) -> Cost:
        given = {"episodes": episodes, "calls": 1 if wait else 10, "wait": wait, "asks_model": asks_model}
        command = [self._inspect / "bin/inspect", "eval", "harness_peer.py", "--model=mockllm/model", "--display=plain"]
        command += [f"-T{name}={value}" for name, value in given.items()]
        command += [f"--max-samples={AT_ONCE}", f"--max-connections={AT_ONCE}"] if wait else []
        variables = {"XDG_DATA_HOME": str(self.folder / "data"), "XDG_CACHE_HOME": str(self.folder / "cache")}
        return _checked(measure(command, self.folder, variables, memory=wait > 0), r"accuracy\s+1\.000")


def _checked(cost: Cost, pattern: str) -> Cost:
    if not re.search(pattern, cost.output):
        sys.exit(f"A run did not end as it should:\n{cost.output[-4000:]}")
    return cost


def cpu(bench: Bench) -> Iterator[Row]:
    """Start-up is taken out by subtracting a short run from a long one."""
    many, one = (bench.shipped("arena_lite", *size, "-k", "lights").cpu for size in ((16, 16), (1, 1)))
    ours = (many - one) / 255
    for asks_model, what, most in ((True, "Inspect", 0.3), (False, "Inspect with no model in the loop", None)):
        long, short = (bench.inspect(episodes, asks_model=asks_model).cpu for episodes in (210, 10))
        theirs = (long - short) / 200
        yield Row(f"CPU per further episode of 10 calls, 16 Lights tasks, ms; {what}", 1000 * ours, 1000 * theirs, most)


def verdict(bench: Bench) -> Iterator[Row]:
    neo = ("task_suites/neo", "--agent=noop", "-k", "travel-refund-1")
    rounds = [(bench.ours(1), bench.pytest(1, *neo, ran="failed"), bench.inspect(1)) for _ in range(5)]
    ours, shipped, theirs = (statistics.median(cost.seconds for cost in costs) for costs in zip(*rounds, strict=True))
    yield Row("Command to verdict, s; Inspect", ours, theirs, 0.5)
    yield Row("The same for a task of neo, s; Inspect on the note", shipped, theirs)


def confinement(bench: Bench) -> Iterator[Row]:
    """Confined and free runs alternate, and which goes first does too."""
    works = {
        "the note": (("notes", "--agent=reader:run"), "passed"),
        "a task of neo": (("task_suites/neo", "--agent=noop", "-k", "travel-refund-1"), "failed"),
    }
    for what, (arguments, ran) in works.items():
        costs: dict[bool, list[Cost]] = {True: [], False: []}
        for confine in (True, False, False, True) * 5:
            cost = bench.pytest(1, *arguments, confine=confine, ran=ran)
            if confine and "not confined" in cost.output:
                sys.exit("This system allows no confinement; `odyssey doctor` says why.")
            costs[confine].append(cost)
        seconds = [statistics.median(cost.seconds for cost in side) for side in costs.values()]
        yield Row(f"Command to verdict for {what}, confined, s; not confined", seconds[0], seconds[1], 1.1)
        cpu_seconds = [statistics.median(cost.cpu for cost in side) for side in costs.values()]
        yield Row("Its CPU, s; not confined", cpu_seconds[0], cpu_seconds[1])


def waiting(bench: Bench) -> Iterator[Row]:
    theirs = bench.inspect(WAITING, wait=WAIT)
    for suite, tasks in (("neo", WAITING), ("arena_lite", WAITING // 2)):
        ours = bench.shipped(suite, tasks, WAITING // tasks, f"--odyssey-concurrency={AT_ONCE}", wait=WAIT)
        work = f"{WAITING} episodes of {suite} that wait {WAIT} s, {AT_ONCE} at once"
        yield Row(f"{work}, s; Inspect", ours.seconds, theirs.seconds, 0.95)
        yield Row("The same, s; the waiting alone", ours.seconds, WAITING / AT_ONCE * WAIT)
        yield Row("Their CPU, s; Inspect", ours.cpu, theirs.cpu)
        yield Row("Their PSS in all, MB; Inspect", ours.megabytes, theirs.megabytes)


def flight(bench: Bench) -> Iterator[Row]:
    (bench.folder / "begun").mkdir()
    ours = bench.shipped("neo", IN_FLIGHT // 2, 2, f"--odyssey-concurrency={IN_FLIGHT}", wait=LONG_WAIT)
    shutil.rmtree(bench.folder / "begun")
    yield Row(
        f"PSS for each of {IN_FLIGHT} episodes of neo in flight, MB; the limit", ours.megabytes / IN_FLIGHT, 15, 1
    )
    yield Row("Processes and temporary files left; runs", len(ours.leaked), 1, 0)


def open_at_once(bench: Bench) -> Iterator[Row]:
    """Each episode has a seed of its own, so none shares its task with another."""
    output = _checked(measure([sys.executable, "opening.py"], bench.folder, {}), r"\]\]$").output
    memory, seconds, threads = zip(*json.loads(output.splitlines()[-1]), strict=True)
    yield Row("RSS for each of 1,000 open episodes of neo, MB; the limit", (memory[2] - memory[0]) / 1000, 1, 1)
    yield Row("CPU to open the second 500, s; the first 500", seconds[2] - seconds[1], seconds[1] - seconds[0], 1.2)
    yield Row("Threads with 1,000 open; with 500", threads[2], threads[1], 1)


def scale(bench: Bench) -> Iterator[Row]:
    few, many = (bench.ours(episodes, "-n2", "-pgrowth") for episodes in (300, 3000))
    seen = json.loads((bench.folder / "growth.json").read_text())
    memory, handles = zip(*seen, strict=True)
    tenth = len(seen) // 10
    yield Row("3,000 episodes with -n 2, s; 300 episodes", many.seconds, few.seconds, 11)
    yield Row("A worker's RSS at its end, MB; after its first tenth", memory[-1], memory[tenth], 1.05)
    yield Row("Its files and threads in its last tenth; in its first", min(handles[-tenth:]), max(handles[:tenth]), 1)
    yield Row("Processes and temporary files left; runs", len(few.leaked + many.leaked), 2, 0)


PARTS = {part.__name__: part for part in (cpu, verdict, confinement, waiting, flight, open_at_once, scale)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--inspect", type=Path, metavar="VENV", help=f"a virtual environment with {INSPECT} and openai")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments, missed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as temporary:
        inspect = (arguments.inspect or Path(temporary, "inspect")).absolute()
        needs_inspect = not {"confinement", "flight", "open_at_once", "scale"}.issuperset(arguments.only)
        if needs_inspect and not arguments.inspect:
            venv.create(inspect, with_pip=True)
            subprocess.run([inspect / "bin/pip", "install", "-q", INSPECT, f"openai=={version('openai')}"], check=True)
        bench = Bench(Path(temporary, "project"), inspect)
        bench.ours(2, "-n2")  # fills the caches
        if needs_inspect:
            bench.inspect(1)
        print("| Work; compared with | Ours | The other | Ratio | Target |\n|---|---|---|---|---|", flush=True)
        for row in (row for name in arguments.only for row in PARTS[name](bench)):
            ratio = row.ours / row.other
            is_miss = row.most is not None and ratio > row.most
            target = "" if row.most is None else f"at most {row.most:g}: {'missed' if is_miss else 'met'}"
            print(f"| {row.what} | {row.ours:.4g} | {row.other:.4g} | {ratio:.2f} | {target} |", flush=True)
            missed |= is_miss
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
