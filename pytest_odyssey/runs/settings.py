"""Converts a run's options to and from the form that `run.json` stores, and says how two runs differ in them."""

import json
from collections.abc import Collection
from dataclasses import fields

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json, plain, storable
from pytest_odyssey.core.secrets import HIDDEN, Secrets, is_secret_name
from pytest_odyssey.core.seed import shown

# These change no episode, so the parts of one run may differ in them.
_INCIDENTAL = (
    "report",
    "resume",
    "max_cost",
    "data",  # only where the data is: the digests tell whether it is the same data
    "allow_changes",
    "alone",
    "concurrency",
    "fail_under",
    "baseline",
    "max_cost_ratio",
)


def stored(options: Options) -> Json:
    """Return the options as JSON values, without keys, tokens or a secret seed."""
    values = plain(options)
    values["agent_arg"] = {name: HIDDEN if is_secret_name(name) else value for name, value in options.agent_arg}
    secrets = Secrets(options.agent or "", options.agent_arguments)
    stored_options: Json = storable(secrets.hide(values))
    stored_options["seed"] = shown(options.seed)
    return stored_options


def essential(stored_options: Json, but: Collection[str] = ()) -> Json:
    """Return the options that must be equal throughout one run, leaving out those in `but`."""
    # An option that did not exist when the run was stored counts as having its default.
    values = plain(Options()) | {"agent_arg": {}} | stored_options
    return {name: value for name, value in values.items() if name not in _INCIDENTAL and name not in but}


def restored(stored_options: Json) -> Options:
    """Return enough of the options to build the run's tasks again. A secret seed is only a fingerprint in them."""
    values: Json = {}
    for option in fields(Options):
        value = stored_options.get(option.name)
        if isinstance(value, str | int | float):
            values[option.name] = value
    suite_options = tuple(tuple(pair) for pair in stored_options.get("option", ()))
    return Options(**values, option=suite_options)


def differences(there: Json, here: Json) -> str:
    """Say how two sets of stored options differ, as in "seed is 0 there and 1 here". Empty if they do not."""
    clauses = []
    for name in there | here:
        if there.get(name) != here.get(name):
            flag = name.replace("_", "-")
            clauses.append(f"{flag} is {_describe(there.get(name))} there and {_describe(here.get(name))} here")
    return "; ".join(clauses)


def _describe(value: object) -> str:
    if value is None or value == {}:
        return "not set"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)
