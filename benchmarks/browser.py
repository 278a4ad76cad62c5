"""A browser step and a reset, beside BrowserGym's on the same pages, in the same Chromium and in the same run.

    scripts/setup-browsergym
    python benchmarks/browser.py .venv/browsergym/bin/python

Each contender in turn resets, then filters the incident list, opens a record, edits it and saves it. A step ends when
the tree is there as text. A reset ends the last episode and begins the next, with no idle time to hide work in. The
first round warms up and is not counted. The exit status is 1 if a target is missed.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from pytest_odyssey.work.browser.chromium import chromium
from pytest_odyssey.work.desk_state import DeskState
from pytest_odyssey.work.environment import Workstation
from pytest_odyssey.work.web.server import Server
from pytest_odyssey.work.world import World

START = "/list/incident?view=all"
EDIT = "Timed by the benchmark"
SCRIPT = (
    ("button 'Filter and sort'", "click('{}')"),
    ("combobox 'Field of condition 1'", "select_option('{}', 'Category')"),
    ("combobox 'Value of condition 1'", "select_option('{}', 'Network')"),
    ("button 'Run'", "click('{}')"),
    ("link 'Next page'", "click('{}')"),
    ("link 'INC", "click('{}')"),
    ("textbox 'Short description'", f"fill('{{}}', '{EDIT}')"),
    ("tab 'Related Records'", "click('{}')"),
    ("combobox 'Urgency'", "select_option('{}', '2 - Medium')"),
    ("button 'Update'", "click('{}')"),
)
OURS, DEFAULT, AWAKE = "pytest-odyssey", "BrowserGym, default", "BrowserGym, sleeps off"
TARGETS = (("step", DEFAULT, 10), ("step", AWAKE, 2), ("reset", DEFAULT, 5))


class Ours:
    def __init__(self) -> None:
        self.desk: Workstation | None = None

    def reset(self) -> tuple[float, str]:
        began = time.perf_counter()
        self.close()
        world = World(0, "benchmark")
        world.settle()
        self.desk = Workstation(world, START)
        tree = self.desk.opening().text
        return time.perf_counter() - began, tree

    def step(self, action: str) -> tuple[float, str]:
        assert self.desk
        began = time.perf_counter()
        call = self.desk.parse(action)
        seen = next(tool for tool in self.desk.tools if tool.name == call.tool)(self.desk, call.arguments)
        self.desk.view()
        assert seen.ok, seen.data["error"]
        return time.perf_counter() - began, seen.text

    def close(self) -> None:
        if self.desk:
            self.desk.close()


class Peer:
    """Making its desk and its server is not counted against it."""

    def __init__(self, python: str, program: str, sleeps: bool) -> None:
        command = [python, str(Path(__file__).with_name("browser_peer.py")), program, "on" if sleeps else "off"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._server: Server | None = None
        self.desk: DeskState | None = None

    def reset(self) -> tuple[float, str]:
        if self._server:
            self._server.close()
        self.desk = World(0, "benchmark")
        server = self._server = Server(self.desk)
        return self._ask({"url": server.address + START, "cookie": {"name": server.cookie, "value": server.key}})

    def step(self, action: str) -> tuple[float, str]:
        return self._ask({"action": action})

    def close(self) -> None:
        self._process.communicate()
        if self._server:
            self._server.close()

    def _ask(self, order: dict[str, object]) -> tuple[float, str]:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps(order), file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline() or sys.exit("BrowserGym stopped; its error is above"))
        return reply["seconds"], reply["tree"]


def play(contender: Ours | Peer) -> dict[str, float]:
    reset, tree = contender.reset()
    steps = []
    for element, action in SCRIPT:
        found = re.search(rf"\[(\w+)\] {element}", tree)
        assert found, f"no {element} in\n{tree}"
        seconds, tree = contender.step(action.format(found[1]))
        steps.append(seconds)
    assert contender.desk
    assert contender.desk.database.rows("incident", (), short_description=EDIT), "the edit was not saved"
    return {"reset": reset, "step": statistics.mean(steps)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="of a virtual environment that has browsergym-core")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    program = chromium().run(chromium().program)
    if program is None:
        parser.error("name a Chromium in ODYSSEY_BROWSER, so that both sides can use the same one")
    with (
        closing(Ours()) as ours,
        closing(Peer(arguments.python, program, sleeps=True)) as default,
        closing(Peer(arguments.python, program, sleeps=False)) as awake,
    ):
        contenders = {OURS: ours, DEFAULT: default, AWAKE: awake}
        rounds = [{name: play(each) for name, each in contenders.items()} for _ in range(arguments.rounds + 1)][1:]
    print(f"{program}; medians of {len(rounds)} rounds, in seconds")
    medians = {}
    for name in contenders:
        medians[name] = {what: statistics.median(each[name][what] for each in rounds) for what in ("step", "reset")}
        print(f"{name:24} step {medians[name]['step']:.3f}   reset {medians[name]['reset']:.3f}")
    ratios = [(what, name, medians[name][what] / medians[OURS][what], least) for what, name, least in TARGETS]
    for what, name, ratio, least in ratios:
        print(f"{what}: {ratio:.1f} times as fast as {name} (target {least}{'' if ratio >= least else ', MISSED'})")
    return int(any(ratio < least for _, _, ratio, least in ratios))


if __name__ == "__main__":
    sys.exit(main())
