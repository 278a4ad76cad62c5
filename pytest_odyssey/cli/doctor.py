"""Say whether agents are confined on this machine, what each suite lacks, and how to get it.

The exit status is 1 if a suite that you named cannot run.
"""

import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import Need
from pytest_odyssey.isolation import confinement

# The fields of `Options` that this command takes as flags.
OPTIONS = ("data", "sandbox", "sandbox_image")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: every installed suite")


def run(arguments: Namespace, options: Options) -> int:
    missing_by_suite = {}
    for name in arguments.suites or catalog.installed_suites():
        suite = catalog.find_suite(name)
        missing_by_suite[suite.name] = catalog.needs(suite, options)
    remedy = None if _can_confine() else confinement.remedy()

    rows = []
    lines: list[str] = []
    for name, missing in missing_by_suite.items():
        row = {
            "suite": name,
            "ready": _is_ready(missing),
            "missing": missing,
            "confined": remedy is None,
            "confinement_remedy": remedy,
        }
        rows.append(row)
        lines += _suite_lines(name, missing)
    if remedy:
        lines += ["", "An agent is not confined here, so it could read the answers.", f"  {remedy}"]
    else:
        lines += ["", "An agent is confined here: the answers are out of its reach."]
    emit(arguments, rows, lines)

    all_are_ready = all(row["ready"] for row in rows)
    return 1 if arguments.suites and not all_are_ready else 0


def _can_confine() -> bool:
    """Try out confinement, which hides the tasks' answers from a process. It cannot be undone, so a child tries it."""
    if not confinement.is_wanted():
        return False
    probe = subprocess.run([sys.executable, "-P", "-m", confinement.__name__], capture_output=True, check=False)
    return probe.returncode == 0


def _is_ready(missing: Sequence[Need]) -> bool:
    return all(need.optional for need in missing)


def _suite_lines(suite: str, missing: Sequence[Need]) -> Iterator[str]:
    state = "ready" if _is_ready(missing) else "not ready"
    yield f"{suite:<16} {state}"
    for need in missing:
        kind = "optional" if need.optional else "missing"
        yield f"  {kind}: {need.what}"
        yield f"    {need.remedy}"
