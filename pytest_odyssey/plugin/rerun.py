"""Each failed episode is shown with the command that runs it again."""

import os
import shlex
import sys
from collections.abc import Iterator
from dataclasses import fields

import pytest

from pytest_odyssey.core import seed as seeds
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.secrets import HIDDEN, Secrets, is_secret_name
from pytest_odyssey.plugin.controller import Controller
from pytest_odyssey.plugin.options import FOR_A_WHOLE_RUN, flag_of
from pytest_odyssey.reporting.failure import printable

_Flag = tuple[str, object]
"""A flag and its value. A switch has the value True."""


class Rerun:
    """This plugin object adds, to the report of each episode that fails, the command that runs it again."""

    def __init__(self, config: pytest.Config, controller: Controller, options: Options) -> None:
        self._config = config
        self._controller = controller
        self._flags = _flags_as_text(config, options)
        self._remark = f"  # with the same {seeds.VARIABLE}" if seeds.is_secret(options.seed) else ""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not (report.failed and self._controller.is_episode(report.nodeid)):
            return
        command = printable(f"{_program()} {shlex.quote(self._address(report))} {self._flags}{self._remark}")
        if add_section := getattr(report.longrepr, "addsection", None):
            add_section("to run it again", command)
        else:
            report.longrepr = f"{report.longreprtext}\nTo run it again:\n{command}"

    def _address(self, report: pytest.TestReport) -> str:
        """Return the test's id as seen from the current folder. pytest gives it as seen from its root folder."""
        file_name, separator, test_name = report.nodeid.partition("::")
        path = self._config.rootpath / file_name
        if not path.is_file():  # the test lies outside the root folder
            relative_path, _line, _title = report.location
            path = self._config.rootpath / relative_path
        return os.path.relpath(path, self._config.invocation_params.dir) + separator + test_name


def _program() -> str:
    """Start pytest as it was started now. `python -m pytest` also lets tests import from the current folder."""
    return "python -m pytest" if sys.argv[0].endswith("__main__.py") else "pytest"


def _flags_as_text(config: pytest.Config, options: Options) -> str:
    """Write this command's options for a shell, without any secret. The ini file will supply its own again."""
    secrets = Secrets(options.agent or "", options.agent_arguments)
    flags = [
        *_ordinary_flags(config),
        *_agent_arguments(config),
        *_public_seed(config, options),
        *_ini_flags(config, options),
        (flag_of("alone"), True),  # this sets aside the ini file's options for a whole run, such as its baseline
    ]
    words = []
    for flag, value in flags:
        if value is True:
            words.append(flag)
        else:
            safe_value = secrets.hide(seeds.without_seed(str(value), options.seed))
            words.append(f"{flag}={shlex.quote(safe_value)}")
    return " ".join(words)


def _ordinary_flags(config: pytest.Config) -> Iterator[_Flag]:
    """Yield those of our flags that apply to a single episode and need no special care."""
    for option in fields(Options):
        typed = config.getoption(f"odyssey_{option.name}")
        if typed is None or option.name in (*FOR_A_WHOLE_RUN, "alone", "seed", "agent_arg"):
            continue
        values = typed if isinstance(typed, list) else [typed]
        for value in values:
            yield flag_of(option.name), value


def _agent_arguments(config: pytest.Config) -> Iterator[_Flag]:
    for argument in config.getoption("odyssey_agent_arg") or ():
        name = argument.partition("=")[0]
        if is_secret_name(name.strip()):
            argument = f"{name}={HIDDEN}"
        yield flag_of("agent_arg"), argument


def _public_seed(config: pytest.Config, options: Options) -> Iterator[_Flag]:
    was_given = config.getoption("odyssey_seed") is not None or seeds.from_environment()
    if was_given and not seeds.is_secret(options.seed):
        yield flag_of("seed"), options.seed


def _ini_flags(config: pytest.Config, options: Options) -> Iterator[_Flag]:
    """Yield the flags that choose the ini file or override its keys."""
    if ini_file := config.getoption("inifilename"):
        yield "--config-file", ini_file
    for override in config.getoption("override_ini") or ():
        key, _, value = override.partition("=")
        if key == "odyssey_seed" and seeds.is_secret(options.seed):
            continue
        if key.startswith("strict"):  # pytest itself turns --strict-markers into an override
            continue
        argument_names = [argument.partition("=")[0] for argument in value.split()]
        if "odyssey_agent_arg" in key and any(is_secret_name(name) for name in argument_names):
            override = f"{key}={HIDDEN}"
        yield "--override-ini", override
