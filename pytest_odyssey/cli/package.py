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
from pytest_odyssey.reporting.phrases import counted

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
    from pytest_odyssey.packaging import harbor

    suite = catalog.find_suite(arguments.suite)
    if suite.reads_data:
        raise OdysseyError(f"{suite.name} is made from an original benchmark's data, which is not ours to package")
    tasks = list(catalog.tasks(suite, options))
    for pattern in arguments.task or ():
        if not any(fnmatchcase(task.name, pattern) for task in tasks):
            raise OdysseyError(f"{suite.name} has no task {pattern!r}; `odyssey list {arguments.suite}` shows them")
    tasks = [task for task in tasks if any(fnmatchcase(task.name, pattern) for pattern in arguments.task or ["*"])]
    folder = (arguments.output or Path("harbor", suite.name)).expanduser()
    sources = [suite.folder, *(file.parent for file in suite.task_files)]
    if any(folder.resolve().is_relative_to(source.resolve()) for source in sources):
        raise OdysseyError(f"{folder} lies in the suite, which is copied into the package: name another folder with -o")
    with new_folder(folder):
        image = harbor.write(folder, suite, tasks, arguments.image)
    lines = [
        f"Wrote {counted(len(tasks), 'task')} to {folder}. Build the sidecar's image once, and then run them:",
        f"  {shlex.join(['docker', 'build', '-t', image, str(folder / harbor.WORLD)])}",
        f"  {shlex.join(['harbor', 'run', '-p', str(folder), '-a', 'oracle'])}",
    ]
    if is_secret(options.seed):
        lines.append(f"The package does not hold the seed, so set {VARIABLE} wherever Harbor runs.")
    emit(arguments, {"folder": folder, "format": arguments.format, "tasks": len(tasks), "image": image}, lines)
    return 0
