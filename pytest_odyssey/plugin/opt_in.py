"""Running an agent costs money, so a task is played only if the command asks for it, whatever the ini file names."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import pytest

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import SUITE_FILE
from pytest_odyssey.plugin.options import flag_of, short_flag_of

HOW_TO_ASK = "To play them, name their folder, as in `pytest task_suites`, or add `-m odyssey`."


def is_typed(config: pytest.Config, name: str) -> bool:
    """Say whether the user typed the option with this command, as opposed to setting it in the ini file."""
    if config.getoption(f"odyssey_{name}") is None:
        return False
    spellings = {flag_of(name), short_flag_of(name)}

    def is_among(words: Sequence[str]) -> bool:
        return any(word.partition("=")[0] in spellings for word in words)

    # pytest parses the ini file's `addopts` along with the command, so only the words themselves tell them apart.
    return is_among(_typed_words(config)) or not is_among(config.getini("addopts"))


def unasked(config: pytest.Config, tasks: Sequence[pytest.Item], ordinary: Sequence[pytest.Item]) -> list[pytest.Item]:
    """Return the tasks that were collected only because they lie where pytest looked for ordinary tests.

    A command asks for all tasks with any option of ours or with `-m odyssey`, and for some by naming their path.
    """
    if any(is_typed(config, option.name) for option in fields(Options)):
        return []
    if "odyssey" in config.getoption("markexpr") and any("odyssey" in word for word in _typed_words(config)):
        return []
    asked_paths = [path for path in _typed_paths(config) if _stands_for_tasks(path, config, ordinary)]
    return [task for task in tasks if not _is_under_any(task.path, asked_paths)]


def _is_under_any(path: Path, folders: Sequence[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _typed_words(config: pytest.Config) -> list[str]:
    """Return the words of this command, with those of `PYTEST_ADDOPTS`."""
    arguments = [str(argument) for argument in config.invocation_params.args]
    return arguments + shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))


def _typed_paths(config: pytest.Config) -> list[Path]:
    """Return the paths that this command names, and not those from `testpaths` or `addopts`."""
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        return []
    only_in_ini = set(config.getini("addopts")) - set(_typed_words(config))
    names = [str(argument).partition("::")[0] for argument in config.args if argument not in only_in_ini]
    return [Path(os.path.normpath(config.invocation_params.dir / name)) for name in names]


def _stands_for_tasks(path: Path, config: pytest.Config, ordinary: Sequence[pytest.Item]) -> bool:
    """Say whether naming this path asks for the tasks under it.

    `pytest .` and `pytest tests` do not, since that is how people and editors run a project's ordinary tests.
    """
    is_suite_folder = "task_suites" in (path.name, path.parent.name) or (path / SUITE_FILE).is_file()
    if path.is_file() or is_suite_folder:
        return True
    holds_current_folder = config.invocation_params.dir.is_relative_to(path)
    holds_ini_file = config.inipath is not None and config.inipath.is_relative_to(path)
    if holds_current_folder or holds_ini_file:
        return False
    return not any(test.path.is_relative_to(path) for test in ordinary)
