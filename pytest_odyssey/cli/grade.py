"""Grade a folder as the end state of an office task. The exit status is 0 if it passes, and 1 if not."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import ActionError, OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.reporting.failure import check_lines
from pytest_odyssey.runner.verdict import evaluate, passes

# The fields of `Options` that this command takes as flags.
OPTIONS = ("seed", "data")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="SUITE/NAME")
    parser.add_argument(
        "folder",
        metavar="DIR",
        type=Path,
        help="the workspace, with data/, emails/ and calendar/; an answer is read from data/answer.txt",
    )


def run(arguments: Namespace, options: Options) -> int:
    from pytest_odyssey.office.environment import Office

    folder = arguments.folder
    spec = catalog.find_task(arguments.task, options).build()
    if not folder.is_dir():
        raise OdysseyError(f"{folder} is not a folder")
    with closing(spec.boot()) as office:
        if not isinstance(office, Office):
            raise OdysseyError(f"{arguments.task} is no office task, so a folder cannot be its end state")
        try:
            _check_is_workspace(folder)
            _check_files_are_safe(folder, office.start.files)
            office.load_end_state(folder)
        except (ActionError, OSError, UnicodeError) as cause:
            raise OdysseyError(f"{folder} cannot be graded: {cause}") from None
        checks = evaluate(spec, office)

    passed = passes(checks, spec.pass_mark)
    outcome = "passed" if passed else "failed"
    emit(arguments, {"passed": passed, "checks": checks}, [f"{arguments.task} {outcome}", *check_lines(checks)])
    return 0 if passed else 1


def _check_is_workspace(folder: Path) -> None:
    """Refuse a folder that is one level too high or too low, which would fail every check. An empty one is fine."""
    from pytest_odyssey.office.workspace import FOLDERS

    names = {path.name for path in folder.iterdir()}
    if names and names.isdisjoint(FOLDERS):
        raise OdysseyError(f"{folder} is not a workspace: it has no data/, emails/ or calendar/")


def _check_files_are_safe(folder: Path, files_at_start: Mapping[str, bytes]) -> None:
    """Apply the limits that the office puts on a shell command's output, since any program may have made the folder."""
    from pytest_odyssey.office.file_screening import screen_files
    from pytest_odyssey.office.limits import MAX_FILE_BYTES
    from pytest_odyssey.office.workspace import is_plain, read_folder

    files, subfolders = read_folder(folder)
    for path in (*subfolders, *files):
        if not is_plain(path):
            raise ActionError(f"no tool could name {path!a}: it is too long, or has a backslash or an odd character")
    changed = {path: content for path, content in files.items() if content != files_at_start.get(path)}
    for path, content in changed.items():
        if len(content) > MAX_FILE_BYTES:
            raise ActionError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    screen_files(changed)
