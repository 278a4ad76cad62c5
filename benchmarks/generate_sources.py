"""How many tasks `odyssey generate plus` takes as far as the solver, and what rejects the rest. No model is asked.

python benchmarks/generate_sources.py OfficeBench/tasks
"""

import sys
from collections import Counter
from pathlib import Path

from pytest_odyssey.homer.certification import Certification
from pytest_odyssey.homer.sources import task_sources
from pytest_odyssey.homer.suite_folder import scratch
from pytest_odyssey.homer.task_draft import DraftRejected

if __name__ == "__main__":
    counts: Counter[str] = Counter()
    with scratch() as scratch_folder:
        for source in task_sources(Path(sys.argv[1]), lambda path, why: print(f"Passed over {path}: {why}")):
            try:
                Certification(None, scratch_folder).screen(source.read())
                counts["reach the solver"] += 1
            except DraftRejected as rejection:
                print(f"{source.name}: {rejection.stage}: {rejection.reasons[0]}")
                counts[f"rejected by {rejection.stage}"] += 1
    print(", ".join(f"{count} {what}" for what, count in counts.most_common()))
