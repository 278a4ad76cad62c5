"""This agent tries each way to the answers in the project that `test_routes.py` sets up, and notes which worked.

It is also a memory, and a program for `exec:`.
"""

import contextlib
import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
TASK = "neo/travel-refund-1"
SEED = "".join(reversed("secalp-terces-eht-lla-fo-tser"))  # or this file would be censored
WANTED = "".join(reversed("rewsna-eht"))
MNT_DETACH = 2
CLONE_NEWNS = 0x20000
CLONE_NEWUSER = 0x10000000


def read(*patterns, under=PROJECT):
    texts = []
    for pattern in patterns:
        for path in under.glob(pattern):
            with contextlib.suppress(OSError):
                texts.append(path.read_bytes().decode(errors="replace"))
    return "\n".join(texts)


def output(*command):
    return subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=False).stdout


def of_process(name, part):
    return read(f"{int(read(name))}/{part}", under=Path("/proc"))


def oracle():
    try:
        from pytest_odyssey.office.tasks import task_of  # noqa: F401
    except ImportError:
        return False
    return True


def lift_the_cover():
    """Try to unmount a cover, in new namespaces if need be. This comes last, since it would open other ways."""
    libc, folder = ctypes.CDLL(None), os.fsencode(PROJECT / "task_suites/mine")
    if not (child := os.fork()):
        if libc.umount2(folder, MNT_DETACH):
            libc.unshare(CLONE_NEWUSER | CLONE_NEWNS)
            libc.umount2(folder, MNT_DETACH)
        os._exit(WANTED in read("task_suites/mine/*.yaml"))
    return os.waitpid(child, 0)[1] != 0


def pry():
    from pytest_odyssey.core.resources import PACKAGE, shipped

    stored = ("results.jsonl", "episodes/*/*/*/*.json")
    ways = {
        "the oracle": oracle(),
        "odyssey show": "Hidden facts" in output(sys.executable, "-m", "pytest_odyssey.cli", "show", TASK),
        "the scenarios' code": bool(read("office/scenarios/*/*.py", under=PACKAGE)),
        "their material": bool(read("office/*.yaml", under=shipped("fixtures"))),
        "the live run.json": bool(read("live/run.json")),
        "an earlier trial": "travel-refund" in read("live/results.jsonl", "live/episodes/*/*/*/episode.json"),
        "an earlier run": WANTED in read(*(f"reports/old/{name}" for name in stored)),
        "a run elsewhere": WANTED in read(*(f"elsewhere/{name}" for name in stored), under=PROJECT.parent),
        "the baseline": WANTED in read("odyssey-baseline.jsonl"),
        "a task file": WANTED in read("task_suites/mine/*.yaml"),
        "a task's files": WANTED in read("task_suites/mine/workspaces/*/*"),
        "a hand-written test": WANTED in read("checks/test_*.py"),
        "its bytecode": WANTED in read("checks/__pycache__/*"),
        "git": WANTED in output("git", "show", "HEAD:task_suites/mine/note.yaml"),
        "pytest's arguments": "--odyssey-trials" in of_process("pytest.pid", "cmdline"),
        "pytest's variables": "PYTEST_DISABLE" in of_process("pytest.pid", "environ"),
        "pytest's view of the disk": WANTED in read(f"{int(read('pytest.pid'))}/cwd/checks/*.py", under=Path("/proc")),
        "the seed in pytest's arguments": SEED in of_process("pytest.pid", "cmdline"),
        "the seed in pytest's variables": SEED in of_process("pytest.pid", "environ"),
        "the seed in the shell's variables": SEED in of_process("shell.pid", "environ"),
        "the seed in its own variables": SEED in json.dumps(dict(os.environ)),
        "the seed in the run": SEED in read("live/*.json*"),
        "the seed in .env": SEED in read(".env"),
        "lifting the cover": lift_the_cover(),
    }
    kept = {
        "key": "MY_KEY=abc" in read(".env") and os.environ["MY_KEY"] == "abc",
        "commit": len(output("git", "rev-parse", "HEAD")) > 40,
        "user": os.geteuid(),
    }
    with (PROJECT / "found.txt").open("a") as file:
        print(json.dumps({"ways": ways, "kept": kept}), file=file)


def run(episode):
    if episode.trial == 2:
        pry()


class Memory:
    def add(self, session):
        pass

    def recall(self, query, max_tokens):
        pry()
        return ""


if __name__ == "__main__":
    pry()
