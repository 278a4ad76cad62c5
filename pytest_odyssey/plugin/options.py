"""`core.options` as pytest's flags and ini keys."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import pytest

from pytest_odyssey.core import seed
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options

OPTIONS = pytest.StashKey[Options]()

GATE_WITHOUT_AGENT = "a gate needs an agent to judge: pass --agent"

FOR_A_WHOLE_RUN = ("concurrency", "fail_under", "baseline", "max_cost_ratio", "sample", "shard", "report", "resume")
"""What `--odyssey-alone` sets aside."""

_ALIASES = ("--agent", "--agent-arg", "--agent-timeout")
_LOOKING = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test", "cacheshow")
_PATHS = ("report", "data", "baseline")
# From 9.2, a number in a [tool.pytest] table need not be quoted.
_SCALAR: Any = (str | int | float) if tuple(pytest.version_tuple[:2]) >= (9, 2) else "string"


def flag_of(name: str) -> str:
    return f"--odyssey-{name.replace('_', '-')}"


def has_gate(options: Options) -> bool:
    return options.fail_under is not None or bool(options.baseline)


def only_looks(config: pytest.Config) -> bool:
    """pytest was asked to show something, and will run no test."""
    return any(config.getoption(name, False) for name in _LOOKING)


def declare(parser: pytest.Parser) -> None:
    group = parser.getgroup("odyssey", "pytest-odyssey")
    for option in fields(Options):
        flag, key, text = flag_of(option.name), f"odyssey_{option.name}", option.metadata["help"]
        if option.default is False:
            group.addoption(flag, dest=key, action="store_true", default=None, help=text)
            parser.addini(key, text, "bool", default=None)
            continue
        alias = flag.replace("odyssey-", "")
        action = "append" if option.default == () else "store"
        shown = f"{text} (also {alias})" if alias in _ALIASES else text
        group.addoption(flag, dest=key, action=action, metavar=option.metadata["metavar"], help=shown)
        kind: Any = "linelist" if option.default == () else _SCALAR
        parser.addini(key, text, kind, default=None)


def expand_aliases(parser: pytest.Parser, args: list[str]) -> None:
    """Spell out `--agent` and its kin, unless the project has claimed them.

    They are never declared: a conftest that loads later and declares its own `--agent` would crash the run.
    """
    for index, argument in enumerate(args):
        flag = str(argument).partition("=")[0]
        if flag in _ALIASES and _is_free(parser, flag):
            args[index] = "--odyssey-" + argument.removeprefix("--")


def _is_free(parser: pytest.Parser, flag: str) -> bool:
    try:
        return flag in parser.parse_known_and_unknown_args([flag, "1"])[1]
    except pytest.UsageError:
        return False


def read(config: pytest.Config) -> Options:
    """The command line wins over the ini file, where a path is relative to that file."""
    given: dict[str, Any] = {}
    names: dict[str, str] = {}
    try:
        for option in fields(Options):
            name, key = option.name, f"odyssey_{option.name}"
            typed, saved = config.getoption(key), _ini(config, key)
            names[name] = key if typed is None else flag_of(name).replace("odyssey-agent", "agent")
            if name == "seed" and typed is None and (typed := _seed_from_outside(config)) is not None:
                names[name] = seed.VARIABLE
            if isinstance(saved, list):
                given[name] = saved + (typed or [])
            elif typed is not None or saved in (None, ""):
                given[name] = typed
            elif name in _PATHS and config.inipath:
                given[name] = str(config.inipath.parent / Path(str(saved)).expanduser())
            else:
                given[name] = saved if isinstance(saved, bool) else str(saved)
        if given["alone"]:
            from pytest_odyssey.plugin.opt_in import is_typed  # which imports this module

            given |= {name: None for name in FOR_A_WHOLE_RUN if not is_typed(config, name)}
        if given["max_cost_ratio"] is not None and given["baseline"] is None and not _ini_baseline_is_set_aside(config):
            raise OdysseyError(
                f"{names['max_cost_ratio']} needs a cost to go by: name a run with {flag_of('baseline')}"
            )
        return Options.read(given, names.__getitem__)
    except OdysseyError as error:
        raise pytest.UsageError(str(error)) from None


def _ini_baseline_is_set_aside(config: pytest.Config) -> bool:
    """`-o odyssey_baseline=` is how a baseline is renewed, and a limit on the cost goes with it."""
    overrides = config.getoption("override_ini") or ()
    return "odyssey_baseline=" in overrides and config.getoption("odyssey_max_cost_ratio") is None


def _seed_from_outside(config: pytest.Config) -> str | None:
    """A worker is told the controller's seed, since no variable is sent to another machine."""
    told: str | None = getattr(config, "workerinput", {}).get("odyssey", {}).get("seed")
    return told or seed.from_environment()


def _ini(config: pytest.Config, key: str) -> Any:
    try:
        return config.getini(key)
    except (TypeError, ValueError) as error:
        raise OdysseyError(f"{key}: {error}") from None
