"""List a suite's tasks, or with no suite the installed suites."""

from argparse import ArgumentParser, Namespace

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.seed import keyed
from pytest_odyssey.core.task import Task

# The fields of `Options` that this command takes as flags.
OPTIONS = ("seed", "data", "curriculum")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("suite", nargs="?", metavar="SUITE", help="an installed suite's name, or a suite's folder")


def run(arguments: Namespace, options: Options) -> int:
    if arguments.suite is None:
        _list_suites(arguments)
    else:
        _list_tasks(arguments, options)
    return 0


def _list_suites(arguments: Namespace) -> None:
    suites = [catalog.find_suite(name) for name in catalog.installed_suites()]
    rows = [{"suite": suite.name, "description": suite.description} for suite in suites]
    emit(arguments, rows, [f"{suite.name:<16} {suite.description}" for suite in suites])


def _list_tasks(arguments: Namespace, options: Options) -> None:
    tasks = catalog.tasks(catalog.find_suite(arguments.suite), options)
    # A digest needs the whole task built, so the rows are made only if JSON was asked for.
    rows = [_row(task) for task in tasks] if arguments.json else []
    width = max((len(task.id) for task in tasks), default=0)
    lines = []
    for task in tasks:
        tags = " ".join(f"{name}={value}" for name, value in task.tags.items())
        lines.append(f"{task.id:<{width}}  {tags}")
    emit(arguments, rows, lines)


def _row(task: Task) -> Json:
    return {"task": task.id, "tags": task.tags, "digest": keyed(task.build().digest, task.seed)}
