"""What collecting `neo` and `plus` adds to a pytest run, and how long the oracle takes over all their tasks.

    python benchmarks/suites.py [--pairs N] [--workers N]

Collections with and without the suites alternate, and the figure is the median difference of a pair. Of other plugins
only pytest-xdist is loaded, and bytecode is cached. Exits with 1 if collecting adds a second or more.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.metadata import entry_points
from pathlib import Path

import pytest_odyssey as odyssey

TARGET_SECONDS = 1.0
SUITES = ("task_suites/neo", "task_suites/plus")


def seconds(folder: str, *arguments: str, expected: str) -> float:
    off = [f"-pno:{each.name}" for each in entry_points(group="pytest11") if each.name not in ("xdist", "odyssey")]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    command, start = [sys.executable, "-m", "pytest", "-q", *off, *arguments], time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode or expected not in done.stdout:
        sys.exit(f"pytest did not run as expected:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=9)
    parser.add_argument("--workers", default="2")
    arguments = parser.parse_args()
    task_count = len(odyssey.tasks("neo")) + len(odyssey.tasks("plus"))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "pytest_odyssey.cli", "init", folder], check=True, capture_output=True)
        Path(folder, "test_plain.py").write_text("def test_plain():\n    pass\n")
        pairs = [
            (
                seconds(folder, "--collect-only", "test_plain.py", expected="1 test collected"),
                seconds(folder, "--collect-only", *SUITES, "--agent=oracle", expected=f"{task_count} tests collected"),
            )
            for _ in range(arguments.pairs + 1)
        ][1:]
        bare, added = statistics.median(a for a, _ in pairs), statistics.median(b - a for a, b in pairs)
        print(f"collecting one ordinary test takes {bare:.2f} s, and both suites {added:.2f} s more", flush=True)
        whole = seconds(folder, *SUITES, "--agent=oracle", "-n", arguments.workers, expected=f"{task_count} passed")
    print(f"the oracle passes all {task_count} in {whole:.0f} s with -n {arguments.workers}, the report included")
    return 0 if added < TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
