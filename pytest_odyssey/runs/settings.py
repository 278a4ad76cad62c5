"""A run's options as they are stored, and how two runs differ in them."""

import json
from collections.abc import Collection
from dataclasses import fields

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json, plain, storable
from pytest_odyssey.core.secrets import HIDDEN, Secrets, is_secret_name
from pytest_odyssey.core.seed import shown

# They change no episode. The data's place is among them: whether it is the same data, the digests tell.
_GATES = ("fail_under", "baseline", "max_cost_ratio")
_INCIDENTAL = ("report", "resume", "max_cost", "data", "allow_changes", "alone", "concurrency", *_GATES)


def stored(options: Options) -> Json:
    """Without keys, tokens and a secret seed."""
    arguments = {key: HIDDEN if is_secret_name(key) else value for key, value in options.agent_arg}
    secrets = Secrets(options.agent or "", options.agent_arguments)
    described: Json = storable(secrets.hide(plain(options) | {"agent_arg": arguments}))
    described["seed"] = shown(options.seed)
    return described


def essential(described: Json, but: Collection[str] = ()) -> Json:
    """What must be equal throughout one run. An option that is newer than the run was at its default."""
    defaults = plain(Options()) | {"agent_arg": {}}
    return {name: value for name, value in (defaults | described).items() if name not in (*_INCIDENTAL, *but)}


def restored(described: Json) -> Options:
    """Enough of the options to make the run's tasks again, but for a secret seed, of which this has the mark."""
    known = {each.name for each in fields(Options)}
    scalars = {name: value for name, value in described.items() if name in known and _is_scalar(value)}
    return Options(**scalars, option=tuple(map(tuple, described.get("option", ()))))


def _is_scalar(value: object) -> bool:
    return isinstance(value, str | int | float)


def differences(there: Json, here: Json) -> str:
    """Empty if there are none."""
    return "; ".join(
        f"{name.replace('_', '-')} is {_shown(there.get(name))} there and {_shown(here.get(name))} here"
        for name in there | here
        if there.get(name) != here.get(name)
    )


def _shown(value: object) -> str:
    if value is None or value == {}:
        return "not set"
    if isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
