"""Where the command of `--agent exec:COMMAND` starts.

That is an empty folder, so that a coding agent neither reads the user's project nor leaves files in it. But a
project's own task runner can work nowhere except in the project.
"""

import contextlib
from collections.abc import Sequence
from pathlib import Path

_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "just", "gradle", "gradlew", "mvn")
_RUNNERS_WITH_RUN = ("uv", "poetry", "pdm", "pipenv", "cargo", "go", "dotnet")
_FETCHING = ("exec", "dlx", "x")
"""These subcommands run some other package's program."""


def start_folder(words: Sequence[str], episode_folder: Path) -> Path:
    """The current folder is the project's."""
    project = Path.cwd()
    if _runs_the_project(words):
        return project
    empty = episode_folder / "work"
    empty.mkdir()
    # Node looks upwards for what `--import` and `npx` name, so a link above the folder serves and leaves it empty.
    for folder in (project, *project.parents):
        if (folder / "node_modules").is_dir():
            with contextlib.suppress(OSError):  # Windows may not allow links
                (episode_folder / "node_modules").symlink_to(folder / "node_modules", target_is_directory=True)
            break
    return empty


def _runs_the_project(words: Sequence[str]) -> bool:
    program = Path(words[0]).stem.lower()
    subcommand = next((word for word in words[1:] if not word.startswith("-")), None)
    if program in _RUNNERS:
        return subcommand not in _FETCHING
    return (program in _RUNNERS_WITH_RUN and subcommand == "run") or (program, subcommand) == ("deno", "task")
