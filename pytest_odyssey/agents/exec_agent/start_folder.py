"""This module chooses the folder in which the command of `--agent exec:COMMAND` starts.

That is an empty folder, so that a coding agent neither reads the user's project nor leaves files in it. But a
project's own task runner, as in `npm run agent`, can work nowhere except in the project.
"""

import contextlib
from collections.abc import Sequence
from pathlib import Path

_TASK_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "just", "gradle", "gradlew", "mvn")
_RUNS_OTHER_PACKAGE = ("exec", "dlx", "x")
"""With one of these subcommands, a task runner starts another package's program and needs no project."""
_TOOLS_WITH_RUN = ("uv", "poetry", "pdm", "pipenv", "cargo", "go", "dotnet")
"""These need the project only for their subcommand `run`."""


def start_folder(argv: Sequence[str], episode_folder: Path) -> Path:
    """Return the project, which is the current folder, or else a new empty folder inside `episode_folder`."""
    project = Path.cwd()
    if _runs_the_project(argv):
        return project
    empty = episode_folder / "work"
    empty.mkdir()
    # Node looks upwards for what `--import` and `npx` name, so the link can go above the folder, which stays empty.
    _link_node_modules(project, episode_folder / "node_modules")
    return empty


def _runs_the_project(argv: Sequence[str]) -> bool:
    executable, *arguments = argv
    program = Path(executable).stem.lower()
    positional = [word for word in arguments if not word.startswith("-")]
    subcommand = positional[0] if positional else None
    if program in _TASK_RUNNERS:
        return subcommand not in _RUNS_OTHER_PACKAGE
    if program in _TOOLS_WITH_RUN:
        return subcommand == "run"
    return program == "deno" and subcommand == "task"


def _link_node_modules(project: Path, link: Path) -> None:
    """Link to the nearest `node_modules` in or above the project, if there is one."""
    for folder in (project, *project.parents):
        node_modules = folder / "node_modules"
        if node_modules.is_dir():
            with contextlib.suppress(OSError):  # Windows may not allow links
                link.symlink_to(node_modules, target_is_directory=True)
            return
