"""This module reads the command of `--agent exec:COMMAND`, and names its mistakes before any episode."""

import os
import shlex
import shutil
from pathlib import Path

from pytest_odyssey.core.errors import OdysseyError

_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1", "2>/dev/null", ">/dev/null"}


def split_command(command: str) -> list[str]:
    """Split a command into words as a shell would. No shell runs it, so pipes and redirections are refused."""
    if os.name == "nt":  # there a backslash is part of a path, and not an escape
        command = command.replace("\\", "\\\\")
    try:
        argv = shlex.split(command)
    except ValueError as error:
        raise OdysseyError(f"--agent exec: the command cannot be split into words: {error}") from None
    if not argv:
        raise OdysseyError("--agent exec: wanted a command, as in 'exec:python agent.py'")
    for word in argv:
        if word in _SHELL_OPERATORS:
            raise OdysseyError(f"--agent exec: no shell runs the command, so {word} means nothing; use sh -c '...'")
    return argv


def with_absolute_paths(argv: list[str]) -> list[str]:
    """Make the program and the paths among its arguments absolute, since the command starts in an empty folder."""
    program, *arguments = [_absolute_if_path(word) for word in argv]
    if executable := shutil.which(program):
        return [str(Path(executable).absolute()), *arguments]

    if Path(program).is_file():
        raise OdysseyError(f"--agent exec: {program} is not executable; chmod +x it, or put its interpreter first")
    if "=" in program:  # as in `MODEL=small python agent.py`, which only a shell understands
        variable, _, _ = program.partition("=")
        raise OdysseyError(f"--agent exec: there is no program {variable}; set a variable with --agent-arg NAME=VALUE")
    raise OdysseyError(f"--agent exec: there is no program {program} on the PATH or in this folder")


def _absolute_if_path(word: str) -> str:
    """Make `agent.py` or `--config=agent.toml` absolute if the file exists. Return any other word as it is."""
    flag, equals, value = word.partition("=")
    if equals and flag.startswith("-"):
        return f"{flag}={_absolute_if_path(value)}"

    is_bare_name = "." not in word and os.sep not in word  # such as `run` or `test`, which are subcommands
    is_only_dots = not word.strip(".")
    if is_bare_name or is_only_dots:
        return word
    path = os.path.expanduser(word)  # noqa: PTH111 - Path's own raises for ~nobody
    if not os.path.exists(path):  # noqa: PTH110 - Path's own raises for a word that is too long
        return word
    return str(Path(path).absolute())
