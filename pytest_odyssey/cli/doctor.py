"""Say whether agents are confined on this machine, what each suite lacks, and how to get it.

The exit status is 1 if a suite that you named cannot run.
"""

import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import Need
from pytest_odyssey.isolation import confinement

OPTIONS = ("data", "sandbox", "sandbox_image")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: every installed suite")


def run(arguments: Namespace, options: Options) -> int:
    suites = map(catalog.find_suite, arguments.suites or catalog.installed_suites())
    needs = {suite.name: catalog.needs(suite, options) for suite in suites}
    remedy = None if _confines() else confinement.remedy()
    ready = {name: all(need.optional for need in lacking) for name, lacking in needs.items()}
    confining = {"confined": remedy is None, "confinement_remedy": remedy}
    rows = [{"suite": name, "ready": ready[name], "missing": lacking} | confining for name, lacking in needs.items()]
    lines = [line for name in needs for line in _lines(name, ready[name], needs[name])]
    if remedy:
        lines += ["", "An agent is not confined here, so it could read the answers.", f"  {remedy}"]
    else:
        lines += ["", "An agent is confined here: the answers are out of its reach."]
    emit(arguments, rows, lines)
    return 1 if arguments.suites and not all(ready.values()) else 0


def _confines() -> bool:
    trial = [sys.executable, "-P", "-m", confinement.__name__]
    return confinement.is_wanted() and subprocess.run(trial, capture_output=True, check=False).returncode == 0


def _lines(suite: str, ready: bool, needs: list[Need]) -> Iterator[str]:
    yield f"{suite:<16} {'ready' if ready else 'not ready'}"
    for need in needs:
        yield f"  {'optional' if need.optional else 'missing'}: {need.what}\n    {need.remedy}"
