"""How the time and memory to write a report, and the time to open it, grow with the run.

python benchmarks/report_size.py [EPISODES...]

The runs repeat the oracle's real episodes of 20 neo tasks, under other names. It needs `chromium` on the PATH.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

SUITE = Path(__file__).resolve().parent.parent / "task_suites/neo"
QUIET = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
WRITER = """
import pathlib, resource, sys, time
import scipy.special, pytest_odyssey.runs.run_folder, pytest_odyssey.core.suite  # a run has loaded these by now
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
memory, started = peak(), time.process_time()
from pytest_odyssey.reporting.html import write_index
write_index(pathlib.Path(sys.argv[1]))
print(time.process_time() - started, peak() - memory)
"""


def real_run(folder, tasks):
    """Gives the CPU seconds that it took."""
    options = ["--agent=oracle", f"--odyssey-sample={tasks}", f"--odyssey-report={folder}", "-pno:cacheprovider"]
    before = os.times()
    subprocess.run([sys.executable, "-m", "pytest", SUITE, *options], check=True, capture_output=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def repeated(source, folder, episodes):
    results = [json.loads(line) for line in (source / "results.jsonl").read_text().splitlines()]
    folder.mkdir()
    shutil.copy(source / "run.json", folder)
    with (folder / "results.jsonl").open("w") as file:
        for number in range(episodes):
            result = results[number % len(results)]
            renamed = {"task": f"{result['task']}-{number}", "folder": f"episodes/neo/{number}/1"}
            shutil.copytree(source / result["folder"], folder / renamed["folder"], copy_function=os.link)
            print(json.dumps(result | renamed), file=file)


def written(folder):
    done = subprocess.run([sys.executable, "-c", WRITER, folder], check=True, capture_output=True, text=True)
    return map(float, done.stdout.split())


def opened(browser, folder):
    """Seconds until the table shows, and then until the last episode does."""
    last = json.loads((folder / "results.jsonl").read_text().splitlines()[-1])["task"]
    page = browser.new_page()
    started = time.perf_counter()
    page.goto((folder / "index.html").as_uri())
    page.wait_for_selector(".chart svg")
    shown = time.perf_counter()
    page.evaluate("task => { location.hash = new URLSearchParams({ task }) }", last)
    page.wait_for_selector(".stepper")
    played = time.perf_counter()
    page.close()
    return shown - started, played - shown


def main():
    sizes = [int(each) for each in sys.argv[1:]] or [100, 1000, 10_000]
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        scratch = Path(scratch)
        whole = real_run(scratch / "one", 1)
        seconds, _ = written(scratch / "one")
        print(
            f"A run of one task: the report takes {seconds:.3f} of its {whole:.1f} CPU s, or {seconds / whole:.1%}.\n"
        )
        real_run(scratch / "source", 20)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET, chromium_sandbox=os.geteuid() != 0
        )
        print(
            "| Episodes | Write, CPU s | Each, ms | Added memory, MB | Page, MB | `player/`, MB | Open, s | Play, s |"
        )
        print("|---" * 8 + "|")
        for size in sizes:
            folder = scratch / str(size)
            repeated(scratch / "source", folder, size)
            seconds, memory = written(folder)
            page = (folder / "index.html").stat().st_size / 1e6
            packs = sum(path.stat().st_size for path in folder.glob("player/*")) / 1e6
            shown, played = map(statistics.median, zip(*(opened(browser, folder) for _ in range(3)), strict=True))
            writing = f"{seconds:.2f} | {1000 * seconds / size:.2f} | {memory:.0f}"
            print(f"| {size:,} | {writing} | {page:.1f} | {packs:.0f} | {shown:.2f} | {played:.2f} |", flush=True)


if __name__ == "__main__":
    main()
