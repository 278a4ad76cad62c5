"""Whether the office's time and memory grow in proportion to a workbook, a mailbox and a repeating event.

    python benchmarks/office_scale.py

Each case runs at a quarter of its size and at its whole size, in a process of its own, and ends with the damage check.
Four times the size should cost about four times as much. A growth past the target gives status 1.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

from pytest_odyssey.office.apps import TOOLS
from pytest_odyssey.office.checks import NoOfficeDamage
from pytest_odyssey.office.environment import Office
from pytest_odyssey.office.formats import eml
from pytest_odyssey.office.materials import Sheet, Workbook
from pytest_odyssey.office.workspace import read_folder

TARGET = 6
NOW = datetime(2025, 3, 10, 9)
Files = dict[str, bytes]
Calls = list[tuple[str, dict[str, Any]]]


def workbook(rows: int) -> Files:
    """Every tenth row looks a value up in whole columns."""
    formulas = ["=VLOOKUP(A{0},A:B,2,FALSE)/SUM(B:B)", *["=B{0}*2"] * 9]
    cells = [[f"item {row}", row * 7 % 1000, formulas[row % 10].format(row)] for row in range(1, rows + 1)]
    return {"a.xlsx": Workbook([Sheet("Data", cells)]).render(NOW)}


def mailbox(count: int) -> Files:
    mails = (eml.Message("Bo", ["Alice"], f"Order {number}", "It is on its way.", NOW) for number in range(count))
    return {f"emails/Alice/{mail.subject}.eml": eml.render(mail) for mail in mails}


def series(days: int | None) -> Files:
    rule = "FREQ=DAILY" + (f";COUNT={days}" if days else "")
    event = f"UID:1\nSUMMARY:Stand-up\nDTSTART;TZID=Europe/Paris:20250106T090000\nDURATION:PT15M\nRRULE:{rule}"
    return {"calendar/Alice.ics": f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n".encode()}


BOOK, ALICE = {"file_path": "a.xlsx"}, {"username": "Alice"}
ON_A_WORKBOOK: Calls = [
    ("excel_read_file", BOOK),
    ("excel_insert_rows", BOOK | {"row_idx": 2, "rows": [["new", 1]]}),
    ("excel_sort_rows", BOOK | {"column_idx": 2}),
]
ON_A_MAILBOX: Calls = [
    ("email_list_emails", ALICE),
    ("email_reply_email", ALICE | {"email_id": "Order 1", "content": "Thanks."}),
    *[("email_list_emails", ALICE)] * 3,
]
ON_A_SERIES: Calls = [
    ("calendar_list_events", ALICE | {"date_from": "2025-03-10", "date_to": "2025-03-14"}),
    ("calendar_delete_event", {"user": "Alice", "summary": "Stand-up", "time_start": "2025-03-11 09:00"}),
]
CASES: dict[str, tuple[Callable[[int], Files], int, Calls]] = {
    "rows": (workbook, 50_000, ON_A_WORKBOOK),
    "mails": (mailbox, 2000, ON_A_MAILBOX),
    "days of a series": (series, 3652, ON_A_SERIES),
}


def cost_here(files: Files, calls: Calls) -> tuple[float, float]:
    """CPU seconds, and the megabytes by which the process's peak grew."""
    tools = {tool.name: tool for tool in TOOLS}
    memory, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    with closing(Office(files)) as office:
        for name, arguments in calls:
            if "could not be calculated" in tools[name](office, arguments).text:
                sys.exit(f"{name} left formulas uncalculated")
        NoOfficeDamage().evaluate(office)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory
    return time.process_time() - started, grown / (2**20 if sys.platform == "darwin" else 2**10)


def cost(case: str, files: Files) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        for path, content in files.items():
            (Path(folder) / path).parent.mkdir(parents=True, exist_ok=True)
            (Path(folder) / path).write_bytes(content)
        # By way of a shell that forks, since a child that replaces this process would inherit its peak.
        command = ["sh", "-c", '"$@"; true', "sh", sys.executable, __file__, "--measure", case, folder]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    if measured := parser.parse_args().measure:
        make, _, calls = CASES[measured[0]]
        cost_here(make(100), calls)  # so that imports do not count
        print(json.dumps(cost_here(read_folder(Path(measured[1]))[0], calls)))
        return 0
    growths, whole = [], {}
    for case, (make, size, _) in CASES.items():
        quarter, whole[case] = cost(case, make(size // 4)), cost(case, make(size))
        growths += [whole[case][0] / quarter[0], whole[case][1] / max(quarter[1], 1)]
        time_and_memory = (
            f"{whole[case][0]:.2f} s ({growths[-2]:.1f} times), {whole[case][1]:.0f} MB ({growths[-1]:.1f} times)"
        )
        print(f"{size:,} {case}, beside a quarter as many: {time_and_memory}")
    endless = cost("days of a series", series(None))[0] / whole["days of a series"][0]
    print(f"A series with no end takes {endless:.2f} times as long as one of ten years.")
    print(f"The steepest growth is {max(growths):.1f}, and the target is under {TARGET}.")
    return int(max(growths) >= TARGET or endless > 1)


if __name__ == "__main__":
    sys.exit(main())
