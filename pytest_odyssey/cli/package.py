"""Write a suite as Harbor's tasks, each with its world and its answers in a sidecar."""

import shlex
from argparse import ArgumentParser, Namespace
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit, new_folder
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.seed import VARIABLE, is_secret
from pytest_odyssey.core.suite import Suite
from pytest_odyssey.core.task import Task
from pytest_odyssey.reporting.phrases import counted

# The fields of `Options` that this command takes as flags.
OPTIONS = ("seed",)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE", help="its name, or its folder")
    parser.add_argument("--format", choices=("harbor",), default="harbor", help="default: harbor")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="a new folder (default: harbor/SUITE)")
    parser.add_argument(
        "--task", action="append", metavar="NAME", help="only this task; it may have a * and be repeated"
    )
    parser.add_argument("--image", metavar="NAME", help="what you will call the sidecar's image, as in a registry")


def run(arguments: Namespace, options: Options) -> int:
    # Harbor is another harness for agents. The sidecar is a second container, which the agent reaches over MCP.
    from pytest_odyssey.packaging import harbor

    suite = catalog.find_suite(arguments.suite)
    if suite.reads_data:
        raise OdysseyError(f"{suite.name} is made from an original benchmark's data, which is not ours to package")
    tasks = _select_tasks(suite, arguments, options)
    folder = (arguments.output or Path("harbor", suite.name)).expanduser()
    _check_is_outside(suite, folder)
    with new_folder(folder):
        image = harbor.write(folder, suite, tasks, arguments.image)

    build_command = shlex.join(["docker", "build", "-t", image, str(folder / harbor.WORLD)])
    run_command = shlex.join(["harbor", "run", "-p", str(folder), "-a", "oracle"])
    lines = [
        f"Wrote {counted(len(tasks), 'task')} to {folder}. Build the sidecar's image once, and then run them:",
        f"  {build_command}",
        f"  {run_command}",
    ]
    if is_secret(options.seed):
        lines.append(f"The package does not hold the seed, so set {VARIABLE} wherever Harbor runs.")
    emit(arguments, {"folder": folder, "format": arguments.format, "tasks": len(tasks), "image": image}, lines)
    return 0


def _select_tasks(suite: Suite, arguments: Namespace, options: Options) -> list[Task]:
    """Return the tasks that --task selects, or all of them. A pattern that matches nothing is a mistake."""
    tasks = list(catalog.tasks(suite, options))
    if not arguments.task:
        return tasks
    selected_names: set[str] = set()
    for pattern in arguments.task:
        matching_names = {task.name for task in tasks if fnmatchcase(task.name, pattern)}
        if not matching_names:
            raise OdysseyError(f"{suite.name} has no task {pattern!r}; `odyssey list {arguments.suite}` shows them")
        selected_names |= matching_names
    return [task for task in tasks if task.name in selected_names]


def _check_is_outside(suite: Suite, folder: Path) -> None:
    suite_folders = [suite.folder] + [file.parent for file in suite.task_files]
    if any(folder.resolve().is_relative_to(source.resolve()) for source in suite_folders):
        raise OdysseyError(f"{folder} lies in the suite, which is copied into the package: name another folder with -o")
