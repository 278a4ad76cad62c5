"""Each failed episode is shown with the command that runs it again."""

import os
import shlex
from dataclasses import fields

import pytest

from pytest_odyssey.core import seed as seeds
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.secrets import HIDDEN, Secrets, is_secret_name
from pytest_odyssey.plugin.controller import Controller
from pytest_odyssey.plugin.options import FOR_A_WHOLE_RUN, flag_of
from pytest_odyssey.reporting.failure import printable


class Rerun:
    def __init__(self, config: pytest.Config, controller: Controller, options: Options) -> None:
        self._config = config
        self._controller = controller
        self._options = _option_words(config, options)
        self._remark = f"  # with the same {seeds.VARIABLE}" if seeds.is_secret(options.seed) else ""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not (report.failed and self._controller.is_episode(report.nodeid)):
            return
        command = printable(f"pytest {shlex.quote(self._address(report))} {' '.join(self._options)}{self._remark}")
        if add_section := getattr(report.longrepr, "addsection", None):
            add_section("to run it again", command)
        else:
            report.longrepr = f"{report.longreprtext}\nTo run it again:\n{command}"

    def _address(self, report: pytest.TestReport) -> str:
        """A test's id starts from pytest's root folder, and the command will be given in the current one."""
        name, separator, test = report.nodeid.partition("::")
        path = self._config.rootpath / name
        if not path.is_file():  # it lies outside that folder
            path = self._config.rootpath / report.location[0]
        return os.path.relpath(path, self._config.invocation_params.dir) + separator + test


def _option_words(config: pytest.Config, options: Options) -> list[str]:
    """This command's options, quoted for a shell. The ini file will supply its own again."""
    secrets = Secrets(options.agent or "", options.agent_arguments)
    words = []

    def add(flag: str, value: object) -> None:
        words.append(f"{flag}={shlex.quote(secrets.hide(seeds.without_seed(str(value), options.seed)))}")

    for option in fields(Options):
        typed = config.getoption(f"odyssey_{option.name}")
        if typed is None or option.name in (*FOR_A_WHOLE_RUN, "alone", "seed", "agent_arg"):
            continue
        if typed is True:
            words.append(flag_of(option.name))
        else:
            for value in typed if isinstance(typed, list) else [typed]:
                add(flag_of(option.name), value)
    for argument in config.getoption("odyssey_agent_arg") or ():
        key = argument.partition("=")[0]
        add(flag_of("agent_arg"), f"{key}={HIDDEN}" if is_secret_name(key.strip()) else argument)
    was_given = config.getoption("odyssey_seed") is not None or seeds.from_environment()
    if was_given and not seeds.is_secret(options.seed):
        add(flag_of("seed"), options.seed)
    if config.getoption("inifilename"):
        add("--config-file", config.getoption("inifilename"))
    for override in config.getoption("override_ini") or ():
        name, _, value = override.partition("=")
        if "odyssey_agent_arg" in name and any(is_secret_name(line.partition("=")[0]) for line in value.split()):
            override = f"{name}={HIDDEN}"
        is_secret_seed = name == "odyssey_seed" and seeds.is_secret(options.seed)
        if not (is_secret_seed or name.startswith("strict")):  # pytest turns --strict-markers into an override
            add("--override-ini", override)
    return [*words, flag_of("alone")]
