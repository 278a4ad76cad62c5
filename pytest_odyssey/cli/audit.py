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
from pytest_odyssey.core.plain_data import plain
from pytest_odyssey.core.seed import shown
from pytest_odyssey.core.task import Task
from pytest_odyssey.grading.audit.histories import ShortcutTally, audit_histories, too_good
from pytest_odyssey.grading.audit.sweep import sweep, totals
from pytest_odyssey.grading.audit.trial import AuditFinding
from pytest_odyssey.reporting.phrases import counted

_SHORTCUTS = "shortcuts"
OPTIONS = ("seed", "data", "history_tokens", "report", "resume")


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
    from rich.console import Console
    from rich.progress import track

    folder = Path(arguments.suite)
    if folder.is_dir() and not any(folder.glob("*.y*ml")) and folder.name not in catalog.installed_suites():
        raise OdysseyError(f"{folder} has no YAML file; hand-written tests have no oracle, and cannot be audited")
    suite = catalog.find_suite(arguments.suite)
    seeds = arguments.seeds or [options.seed]
    tasks = [task for seed in seeds for task in _chosen(catalog.tasks(suite, replace(options, seed=seed)), arguments)]
    if not tasks:
        raise OdysseyError(f"no task of {suite.name} is selected")
    console = Console(stderr=True)
    agents = [name for name in arguments.only if name != _SHORTCUTS]
    is_whole = not (arguments.only or arguments.part or arguments.one_per_family)
    # Other suites are not held to this unless they ask: a task file's facts are the same on every seed.
    wants_shortcuts = _SHORTCUTS in arguments.only or (is_whole and suite.source == "office")
    swept = tasks if agents or not arguments.only else []
    coming = sweep(arguments.suite, swept, options, arguments.jobs, agents)
    findings = list(track(coming, "Auditing", len(swept), console=console, disable=not console.is_terminal))
    if unknown := set(agents) - {agent for finding in findings for agent in finding.verdicts}:
        raise OdysseyError(f"--only {min(unknown)}: none of these tasks has such an agent")
    flaws = [{"task": each.task, "seed": each.seed, "flaw": flaw} for each in findings for flaw in each.flaws]
    counts = {"tasks": len(findings), "mutations": sum(finding.mutations for finding in findings)}
    warnings = [{"task": x.task, "seed": x.seed, "warning": warning} for x in findings for warning in x.warnings]
    tables = {"warnings": warnings, "agents": totals(findings), "kinds": _kinds(findings)}
    lines = list(_lines(findings)) if swept else []
    if wants_shortcuts:
        tallies = audit_histories(suite, tasks, options)
        tables["shortcuts"] = plain(tallies)
        flaws += [{"task": suite.name, "seed": shown(seeds[0]), "flaw": flaw} for flaw in too_good(tallies)]
        lines += _shortcut_lines(tallies)
    emit(arguments, {"suite": suite.name, **counts, **tables, "flaws": flaws}, lines)
    return 1 if flaws else 0


def _seeds(text: str) -> range:
    found = re.fullmatch(r"(\d+)-(\d+)", text)
    if not found or not 0 <= int(found[2]) - int(found[1]) < 1000:
        raise ArgumentTypeError("wanted a range of at most 1000 seeds, such as 0-9")
    return range(int(found[1]), int(found[2]) + 1)


def _chosen(tasks: Sequence[Task], arguments: Namespace) -> list[Task]:
    chosen = [task for task in tasks if arguments.part in task.name]
    if arguments.one_per_family:
        return list({task.tags.get("family", task.name): task for task in reversed(chosen)}.values())[::-1]
    return chosen


def _kinds(findings: Sequence[AuditFinding]) -> dict[str, int]:
    """How many mutations of each kind were tried, the commonest first."""
    tried: Counter[str] = Counter()
    for finding in findings:
        tried.update(finding.kinds)
    return dict(tried.most_common())


def _shortcut_lines(tallies: dict[str, ShortcutTally]) -> Iterator[str]:
    yield f"{'in a tenth of the history':<30}{'facts kept':>18}{'tasks with every fact':>24}"
    for name, tally in tallies.items():
        yield f"{name:<30}{f'{tally.kept} of {tally.facts}':>18}{f'{tally.complete} of {tally.tasks}':>24}"
    yield from list(too_good(tallies)) or ["No shortcut does the work of understanding the histories."]


def _lines(findings: Sequence[AuditFinding]) -> Iterator[str]:
    for finding in findings:
        for flaw in [*finding.flaws, *(f"warning: {warning}" for warning in finding.warnings)]:
            yield f"{finding.task} (seed {finding.seed}): " + flaw.strip().replace("\n", "\n    ")
    yield f"{'agent':<24}{'attempted':>10}{'passed':>8}{'not applicable':>16}"
    for agent, row in totals(findings).items():
        yield f"{agent:<24}{row['attempted']:>10}{row['passed']:>8}{row['not_applicable']:>16}"
    if kinds := _kinds(findings):
        yield f"{'mutation':<50}{'tried':>8}"
        yield from (f"{kind:<50}{count:>8}" for kind, count in kinds.items())
    flawed, mutations = sum(bool(each.flaws) for each in findings), sum(each.mutations for each in findings)
    verdict = f"flaws in {counted(flawed, 'task')}" if flawed else "no flaw"
    yield f"{counted(len(findings), 'task')} and {counted(mutations, 'mutation')} tried: {verdict}"
