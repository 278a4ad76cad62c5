"""An office call through an episode, against OfficeBench's way: a fresh Python process for each action.

    python benchmarks/office_calls.py [--repeats N]

Each call meets a file that it has not seen, so no cache serves it. An edit is also timed after a read of its file, as
an agent usually makes it. The fresh process does the least that the action needs, with the same library; OfficeBench
adds a shell and a container to that. Times are CPU times. A missed target gives status 1.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

from pytest_odyssey.core.episode import Briefing, Episode
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.office.environment import Office
from pytest_odyssey.runner.step_server import StepServer

TARGET = 20
BOOK, MEMO = "data/costs.xlsx", "data/memo.docx"
_OPEN_BOOK = f"import openpyxl; book = openpyxl.load_workbook('{BOOK}')"
_OPEN_MEMO = f"import docx; memo = docx.Document('{MEMO}')"
ACTIONS: dict[str, tuple[dict[str, Any], str]] = {
    "excel_read_file": ({"file_path": BOOK}, f"{_OPEN_BOOK}; print(list(book.active.values))"),
    "excel_set_cell": (
        {"file_path": BOOK, "row_idx": 2, "column_idx": 3, "text": "12"},
        f"{_OPEN_BOOK}; book.active.cell(2, 3, 12); book.save('{BOOK}')",
    ),
    "word_read_file": ({"file_path": MEMO}, f"{_OPEN_MEMO}; print([each.text for each in memo.paragraphs])"),
    "word_write_to_file": (
        {"file_path": MEMO, "contents": "Agreed."},
        f"{_OPEN_MEMO}; memo.add_paragraph('Agreed.'); memo.save('{MEMO}')",
    ),
}
CASES = [
    *((tool, None) for tool in ACTIONS),
    ("excel_set_cell", "excel_read_file"),
    ("word_write_to_file", "word_read_file"),
]


def fill(office: Office, mark: str) -> None:
    office.add_sheet(BOOK, [["Item", mark, "Cost"], *([f"Item {n}", "Sales", n * 7] for n in range(20))])
    office.add_document(MEMO, [mark, *(f"Point {n} of the meeting was discussed." for n in range(10))])


def cpu_time() -> float:
    """Of this process and of the children that have ended, so that a busy machine gives much the same ratios."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(action: Callable[[], object]) -> float:
    started = cpu_time()
    action()
    return cpu_time() - started


def through_an_episode(tool: str, after: str | None, mark: str) -> float:
    with closing(Office()) as office, closing(StepServer(office, office.tools, 3, Secrets())) as server:
        fill(office, mark)
        office.pose("")
        episode = Episode(Briefing("benchmark", 1, 3, "", (), "", (), office.opening()), server)
        if after:
            episode.call(after, **ACTIONS[after][0])
        taken = seconds(partial(episode.call, tool, **ACTIONS[tool][0]))
        if not episode.observation.ok:
            sys.exit(episode.observation.text)
        return taken


def in_a_fresh_process(tool: str, mark: str) -> float:
    with closing(Office()) as office:
        fill(office, mark)
        command = [sys.executable, "-c", ACTIONS[tool][1]]
        return seconds(partial(subprocess.run, command, cwd=office.root, check=True, capture_output=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=15)
    repeats = parser.parse_args().repeats
    print(f"{'median of ' + str(repeats):<34}{'episode':>12}{'process':>12}{'ratio':>8}")
    ratios = []
    for tool, after in CASES:
        name = f"{tool}, after a read" if after else tool
        through_an_episode(tool, after, f"{name} imports")
        marks = [f"{name} {repeat}" for repeat in range(repeats)]
        pairs = [(through_an_episode(tool, after, mark), in_a_fresh_process(tool, mark)) for mark in marks]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        ratios.append(theirs / ours)
        print(f"{name:<34}{ours * 1000:>9.1f} ms{theirs * 1000:>9.1f} ms{ratios[-1]:>8.1f}")
    print(f"The lowest ratio is {min(ratios):.1f}, and the target is {TARGET}.")
    return int(min(ratios) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
