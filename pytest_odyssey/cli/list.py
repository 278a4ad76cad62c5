"""List a suite's tasks, or with no suite the installed suites."""

from argparse import ArgumentParser, Namespace

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.seed import keyed
from pytest_odyssey.core.task import Task

OPTIONS = ("seed", "data", "curriculum")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("suite", nargs="?", metavar="SUITE", help="an installed suite's name, or a suite's folder")


def run(arguments: Namespace, options: Options) -> int:
    if arguments.suite is None:
        suites = [catalog.find_suite(name) for name in catalog.installed_suites()]
        described = [{"suite": suite.name, "description": suite.description} for suite in suites]
        emit(arguments, described, (f"{suite.name:<16} {suite.description}" for suite in suites))
        return 0
    tasks = catalog.tasks(catalog.find_suite(arguments.suite), options)
    # A digest takes the whole specification, so they are worked out only for those who asked for JSON.
    rows = [_row(task) for task in tasks if arguments.json]
    width = max((len(task.id) for task in tasks), default=0)
    lines = (f"{task.id:<{width}}  " + " ".join(f"{key}={value}" for key, value in task.tags.items()) for task in tasks)
    emit(arguments, rows, lines)
    return 0


def _row(task: Task) -> Json:
    return {"task": task.id, "tags": task.tags, "digest": keyed(task.build().digest, task.seed)}
