"""Rewrites `digests.txt`, which pins the size of each office suite and the digest of each of its tasks.

Run `python tests/office/pin_digests.py` after adding or changing a scenario on purpose. With `--print`, it only prints.
Stored runs are compared only where their digests are equal, so look at the diff: it shows which tasks have changed.
"""

import sys
from collections import Counter
from pathlib import Path

from pytest_odyssey import catalog
from pytest_odyssey.core.options import Options

SUITES = ("neo", "plus")
PINNED = Path(__file__).with_name("digests.txt")
DIGEST_CHARACTERS = 16


def listing():
    lines = []
    for suite in SUITES:
        tasks = catalog.tasks(catalog.find_suite(suite), Options())
        families = {task.tags["family"] for task in tasks}
        lines.append(f"# {suite}: {len(families)} scenarios")
        tasks_by_apps = Counter(task.tags["apps"] for task in tasks)
        lines += [f"# {suite}: {count} tasks with apps={apps}" for apps, count in sorted(tasks_by_apps.items())]
        lines += [f"{task.id} {task.build().digest[:DIGEST_CHARACTERS]}" for task in tasks]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if "--print" in sys.argv:
        print(listing(), end="")
    else:
        PINNED.write_text(listing())
