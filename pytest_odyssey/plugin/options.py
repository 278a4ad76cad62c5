"""This module declares each field of `core.options.Options` as a flag and an ini key of pytest, and reads them back."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import pytest

from pytest_odyssey.core import seed
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options, is_repeatable, is_switch
from pytest_odyssey.plugin.errors import usage_error

OPTIONS = pytest.StashKey[Options]()

GATE_WITHOUT_AGENT = "a gate needs an agent to judge: pass --agent"

FOR_A_WHOLE_RUN = ("concurrency", "fail_under", "baseline", "max_cost_ratio", "sample", "shard", "report", "resume")
"""The options that make no sense for one task by itself. `--odyssey-alone` ignores them, unless they were typed."""

_ALIASES = ("--agent", "--agent-arg", "--agent-timeout")
_SHOW_AND_RUN_NOTHING = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test", "cacheshow")
_PATH_OPTIONS = ("report", "data", "baseline")
# From pytest 9.2, a number in a [tool.pytest] table need not be quoted.
_SCALAR_INI_TYPE: Any = (str | int | float) if tuple(pytest.version_tuple[:2]) >= (9, 2) else "string"


def flag_of(name: str) -> str:
    """Return an option's flag, such as `--odyssey-max-steps` for `max_steps`."""
    return f"--odyssey-{name.replace('_', '-')}"


def short_flag_of(name: str) -> str:
    """Return an option's alias, such as `--agent`, or its full flag if it has none."""
    alias = f"--{name.replace('_', '-')}"
    return alias if alias in _ALIASES else flag_of(name)


def has_gate(options: Options) -> bool:
    """Say whether the run has a pass mark: a lowest pass rate, or an earlier run that it must not fall below."""
    return options.fail_under is not None or bool(options.baseline)


def only_looks(config: pytest.Config) -> bool:
    """Say whether pytest was only asked to show something, and will run no test."""
    return any(config.getoption(name, False) for name in _SHOW_AND_RUN_NOTHING)


def declare(parser: pytest.Parser) -> None:
    """Declare every option. The default is always None, so that `read` can tell whether it was given."""
    group = parser.getgroup("odyssey", "pytest-odyssey")
    for option in fields(Options):
        flag = flag_of(option.name)
        key = f"odyssey_{option.name}"
        help_text = option.metadata["help"]
        if is_switch(option):
            group.addoption(flag, dest=key, action="store_true", default=None, help=help_text)
            parser.addini(key, help_text, "bool", default=None)
            continue

        alias = short_flag_of(option.name)
        flag_help = help_text if alias == flag else f"{help_text} (also {alias})"
        action = "append" if is_repeatable(option) else "store"
        group.addoption(flag, dest=key, action=action, metavar=option.metadata["metavar"], help=flag_help)
        ini_type: Any = "linelist" if is_repeatable(option) else _SCALAR_INI_TYPE
        parser.addini(key, help_text, ini_type, default=None)


def expand_aliases(parser: pytest.Parser, args: list[str]) -> None:
    """Rewrite `--agent` and the other aliases as their full flags, unless the project has options of those names.

    The aliases are never declared: a conftest that loads later and declares its own `--agent` would crash the run.
    """
    for index, argument in enumerate(args):
        flag = str(argument).partition("=")[0]
        if flag in _ALIASES and _is_undeclared(parser, flag):
            args[index] = "--odyssey-" + argument.removeprefix("--")


def _is_undeclared(parser: pytest.Parser, flag: str) -> bool:
    try:
        _, unknown = parser.parse_known_and_unknown_args([flag, "1"])
    except pytest.UsageError:  # it is declared, and does not take that value
        return False
    return flag in unknown


def read(config: pytest.Config) -> Options:
    """Read the run's options from the command line, the environment and the ini file."""
    given: dict[str, Any] = {}
    sources: dict[str, str] = {}
    try:
        for option in fields(Options):
            given[option.name], sources[option.name] = _value_and_source(config, option.name)
        if given["alone"]:
            _set_aside_run_options(config, given)
        if given["max_cost_ratio"] is not None and given["baseline"] is None and not _is_renewing_baseline(config):
            way_out = f"name a run with {flag_of('baseline')}"
            raise OdysseyError(f"{sources['max_cost_ratio']} needs a cost to go by: {way_out}")
        return Options.read(given, flag=lambda name: sources[name])
    except OdysseyError as mistake:
        raise usage_error(mistake) from None


def _value_and_source(config: pytest.Config, name: str) -> tuple[Any, str]:
    """Return an option's value as it was typed, or None, with the flag, variable or ini key to name in a message.

    The command line wins over the ini file, but a repeatable option takes its values from both.
    """
    key = f"odyssey_{name}"
    on_command_line = config.getoption(key)
    in_ini = _ini_value(config, key)

    if on_command_line is not None:
        if isinstance(in_ini, list):
            return in_ini + on_command_line, short_flag_of(name)
        return on_command_line, short_flag_of(name)
    if name == "seed" and (from_outside := _seed_from_outside(config)) is not None:
        return from_outside, seed.VARIABLE

    if in_ini in (None, ""):
        return None, key
    if isinstance(in_ini, list | bool):
        return in_ini, key
    if name in _PATH_OPTIONS and config.inipath:  # a path in the ini file is relative to that file
        return str(config.inipath.parent / Path(str(in_ini)).expanduser()), key
    return str(in_ini), key


def _set_aside_run_options(config: pytest.Config, given: dict[str, Any]) -> None:
    from pytest_odyssey.plugin.opt_in import is_typed  # that module imports this one

    for name in FOR_A_WHOLE_RUN:
        if not is_typed(config, name):
            given[name] = None


def _is_renewing_baseline(config: pytest.Config) -> bool:
    """Say whether `-o odyssey_baseline=` has cleared the ini file's baseline. That file's cost ratio is then moot."""
    overrides = config.getoption("override_ini") or ()
    return "odyssey_baseline=" in overrides and config.getoption("odyssey_max_cost_ratio") is None


def _seed_from_outside(config: pytest.Config) -> str | None:
    """Return the seed from `ODYSSEY_SEED`. An xdist worker is sent it, since a remote one inherits no variables."""
    from_controller = getattr(config, "workerinput", {}).get("odyssey", {})
    controllers_seed: str | None = from_controller.get("seed")
    return controllers_seed or seed.from_environment()


def _ini_value(config: pytest.Config, key: str) -> Any:
    try:
        return config.getini(key)
    except (TypeError, ValueError) as error:
        raise OdysseyError(f"{key}: {error}") from None
