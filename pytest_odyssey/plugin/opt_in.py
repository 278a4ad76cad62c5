"""Episodes cost money, so a task is played only if the command asks for it, whatever the ini file names."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import pytest

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import SUITE_FILE
from pytest_odyssey.plugin.options import flag_of

HOW_TO_ASK = "To play them, name their folder, as in `pytest task_suites`, or add `-m odyssey`."


def is_typed(config: pytest.Config, name: str) -> bool:
    """Whether the option was given with this command, and not by the ini file, whose `addopts` look the same."""
    if config.getoption(f"odyssey_{name}") is None:
        return False
    spellings = {flag_of(name), flag_of(name).replace("--odyssey-agent", "--agent")}

    def is_among(words: Sequence[str]) -> bool:
        return any(word.partition("=")[0] in spellings for word in words)

    return is_among(_typed_words(config)) or not is_among(config.getini("addopts"))


def unasked(config: pytest.Config, tasks: Sequence[pytest.Item], ordinary: Sequence[pytest.Item]) -> list[pytest.Item]:
    """The tasks that were collected only because they lie where pytest looked for ordinary tests."""
    if any(is_typed(config, option.name) for option in fields(Options)):
        return []
    if "odyssey" in config.getoption("markexpr") and any("odyssey" in word for word in _typed_words(config)):
        return []
    asked = [path for path in _typed_paths(config) if _stands_for_tasks(path, config, ordinary)]
    return [task for task in tasks if not any(map(task.path.is_relative_to, asked))]


def _typed_words(config: pytest.Config) -> list[str]:
    return [*map(str, config.invocation_params.args), *shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))]


def _typed_paths(config: pytest.Config) -> list[Path]:
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        return []
    saved = set(config.getini("addopts")) - set(_typed_words(config))
    names = [str(argument).partition("::")[0] for argument in config.args if argument not in saved]
    return [Path(os.path.normpath(config.invocation_params.dir / name)) for name in names]


def _stands_for_tasks(path: Path, config: pytest.Config, ordinary: Sequence[pytest.Item]) -> bool:
    """`pytest .` and `pytest tests` are how people and editors run a project's ordinary tests."""
    if path.is_file() or "task_suites" in (path.name, path.parent.name) or (path / SUITE_FILE).is_file():
        return True
    if config.invocation_params.dir.is_relative_to(path) or (config.inipath and config.inipath.is_relative_to(path)):
        return False
    return not any(test.path.is_relative_to(path) for test in ordinary)
