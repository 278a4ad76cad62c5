"""Certify a suite: its oracles must pass every task, and no cheat or mutation may pass any.

The exit status is 1 if there is any flaw. With --report DIR the findings are stored as they come, and --resume goes on
from there.
"""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.seed import shown
from pytest_odyssey.core.suite import Suite
from pytest_odyssey.core.task import Task
from pytest_odyssey.grading.audit.histories import ShortcutTally, audit_histories, too_good
from pytest_odyssey.grading.audit.sweep import sweep, totals
from pytest_odyssey.grading.audit.trial import AuditFinding
from pytest_odyssey.reporting.phrases import counted

# The fields of `Options` that this command takes as flags.
OPTIONS = ("seed", "data", "history_tokens", "report", "resume")

_SHORTCUTS = "shortcuts"
"""In --only, this asks whether a cheap way of skimming the histories finds their facts. It is not an agent's name."""
_MAX_SEEDS = 1000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE", help="an installed suite's name, or a suite's folder")
    parser.add_argument("--seeds", type=_seeds, metavar="A-B", help="a range of seeds, such as 0-9")
    parser.add_argument("-k", dest="part", default="", metavar="TEXT", help="only tasks with this in their name")
    parser.add_argument("--one-per-family", action="store_true", help="only the first task of each family")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="AGENT",
        help="only these agents, or `shortcuts`; oracle brings the mutations",
    )
    parser.add_argument(
        "-n", "--jobs", type=int, choices=range(1, 257), default=1, metavar="N", help="processes to use"
    )


def run(arguments: Namespace, options: Options) -> int:
    suite = _find_suite(arguments.suite)
    seeds = arguments.seeds or [options.seed]
    tasks = []
    for seed in seeds:
        tasks += _select(catalog.tasks(suite, replace(options, seed=seed)), arguments)
    if not tasks:
        raise OdysseyError(f"no task of {suite.name} is selected")

    agents = [name for name in arguments.only if name != _SHORTCUTS]
    only_shortcuts = bool(arguments.only) and not agents
    findings = _play_agents([] if only_shortcuts else tasks, agents, arguments, options)
    lines = [] if only_shortcuts else list(_finding_lines(findings))
    flaws, warnings = _flaws_and_warnings(findings)
    report: Json = {
        "suite": suite.name,
        "tasks": len(findings),
        "mutations": sum(finding.mutations for finding in findings),
        "warnings": warnings,
        "agents": totals(findings),
        "kinds": _count_mutation_kinds(findings),
    }

    if _wants_shortcuts(suite, arguments):
        tallies = audit_histories(suite, tasks, options)
        report["shortcuts"] = plain(tallies)
        flaws += [{"task": suite.name, "seed": shown(seeds[0]), "flaw": flaw} for flaw in too_good(tallies)]
        lines += _shortcut_lines(tallies)
    report["flaws"] = flaws
    emit(arguments, report, lines)
    return 1 if flaws else 0


def _seeds(text: str) -> range:
    match = re.fullmatch(r"(?P<first>\d+)-(?P<last>\d+)", text)
    if match:
        first = int(match["first"])
        last = int(match["last"])
        if first <= last < first + _MAX_SEEDS:
            return range(first, last + 1)
    raise ArgumentTypeError(f"wanted a range of at most {_MAX_SEEDS} seeds, such as 0-9")


def _find_suite(name: str) -> Suite:
    folder = Path(name)
    if folder.is_dir() and not any(folder.glob("*.y*ml")) and folder.name not in catalog.installed_suites():
        raise OdysseyError(f"{folder} has no YAML file; hand-written tests have no oracle, and cannot be audited")
    return catalog.find_suite(name)


def _select(tasks: Sequence[Task], arguments: Namespace) -> list[Task]:
    matching = [task for task in tasks if arguments.part in task.name]
    if not arguments.one_per_family:
        return matching
    first_by_family: dict[object, Task] = {}
    for task in matching:
        first_by_family.setdefault(task.tags.get("family", task.name), task)
    return list(first_by_family.values())


def _wants_shortcuts(suite: Suite, arguments: Namespace) -> bool:
    if _SHORTCUTS in arguments.only:
        return True
    # A shortcut is a cheap way to pick a task's facts out of its history, the chat that came before it. Unasked, only
    # the office's suites are tested: shortcuts train on other seeds, and a task file's facts are the same on them all.
    is_whole_audit = not (arguments.only or arguments.part or arguments.one_per_family)
    return is_whole_audit and suite.source == "office"


def _play_agents(tasks: list[Task], agents: list[str], arguments: Namespace, options: Options) -> list[AuditFinding]:
    """Audit the tasks under a progress bar, with the named agents or else with all.

    The agents are each task's own: oracles, which solve it, and cheats, which do it wrongly. A mutation is the oracle's
    end state with one thing altered, on which the checks are tried too.
    """
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    incoming = sweep(arguments.suite, tasks, options, arguments.jobs, agents)
    findings = list(track(incoming, "Auditing", total=len(tasks), console=console, disable=not console.is_terminal))

    never_played = set(agents)
    for finding in findings:
        never_played.difference_update(finding.verdicts)
    if never_played:
        raise OdysseyError(f"--only {min(never_played)}: none of these tasks has such an agent")
    return findings


def _flaws_and_warnings(findings: Sequence[AuditFinding]) -> tuple[list[Json], list[Json]]:
    flaws: list[Json] = []
    warnings: list[Json] = []
    for finding in findings:
        where = {"task": finding.task, "seed": finding.seed}
        flaws += [{**where, "flaw": flaw} for flaw in finding.flaws]
        warnings += [{**where, "warning": warning} for warning in finding.warnings]
    return flaws, warnings


def _count_mutation_kinds(findings: Sequence[AuditFinding]) -> dict[str, int]:
    """Count the mutations of each kind that were tried, the commonest first."""
    tried: Counter[str] = Counter()
    for finding in findings:
        tried.update(finding.kinds)
    return dict(tried.most_common())


def _finding_lines(findings: Sequence[AuditFinding]) -> Iterator[str]:
    for finding in findings:
        warnings = [f"warning: {warning}" for warning in finding.warnings]
        for message in (*finding.flaws, *warnings):
            indented = message.strip().replace("\n", "\n    ")
            yield f"{finding.task} (seed {finding.seed}): {indented}"

    yield f"{'agent':<24}{'attempted':>10}{'passed':>8}{'not applicable':>16}"
    for agent, row in totals(findings).items():
        yield f"{agent:<24}{row['attempted']:>10}{row['passed']:>8}{row['not_applicable']:>16}"

    if kinds := _count_mutation_kinds(findings):
        yield f"{'mutation':<50}{'tried':>8}"
        for kind, count in kinds.items():
            yield f"{kind:<50}{count:>8}"

    flawed = [finding for finding in findings if finding.flaws]
    mutations = sum(finding.mutations for finding in findings)
    verdict = f"flaws in {counted(len(flawed), 'task')}" if flawed else "no flaw"
    yield f"{counted(len(findings), 'task')} and {counted(mutations, 'mutation')} tried: {verdict}"


def _shortcut_lines(tallies: dict[str, ShortcutTally]) -> Iterator[str]:
    yield f"{'in a tenth of the history':<30}{'facts kept':>18}{'tasks with every fact':>24}"
    for name, tally in tallies.items():
        facts = f"{tally.kept} of {tally.facts}"
        tasks = f"{tally.complete} of {tally.tasks}"
        yield f"{name:<30}{facts:>18}{tasks:>24}"
    flaws = list(too_good(tallies))
    yield from flaws
    if not flaws:
        yield "No shortcut does the work of understanding the histories."
