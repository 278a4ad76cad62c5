"""Under a secret seed, what a run's shareable files say of an episode: which checks failed, but no value."""

from dataclasses import replace
from typing import Any

from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.seed import is_secret, keyed, shown

WITHHELD = "withheld, since the seed is secret"

_QUOTES_NO_TASK = ("timeout", "crash", "provider", "worker", "not_run")
"""The reasons whose first line is the harness's or a provider's. An agent's exception can quote anything."""


def is_to_be_withheld(result: Result) -> bool:
    return is_secret(result.seed) and not result.withheld


def shareable(result: Result) -> Result:
    """For whatever may be committed or posted. A run of version 0.1.0 stored everything, whatever its seed."""
    return withhold(result) if is_to_be_withheld(result) else result


def withhold(result: Result) -> Result:
    """A check goes by its id, since its name can hold a wanted file, person or record."""
    checks = []
    for number, check in enumerate(result.checks, 1):
        checks.append(replace(check, name=check.id or f"check {number}", detail="" if check.passed else WITHHELD))
    detail = result.detail.partition("\n")[0]
    if detail and result.reason not in _QUOTES_NO_TASK:
        detail = WITHHELD
    diagnoses = tuple(replace(diagnosis, detail="") for diagnosis in result.diagnoses)
    faults = tuple(WITHHELD for _ in result.faults)
    return replace(result, checks=tuple(checks), diagnoses=diagnoses, detail=detail, faults=faults, withheld=True)


def restore(result: Result, full: Result) -> Result:
    """Undo `withhold`. All else is the line's, which may have been priced or amended since."""
    told = replace(result, checks=full.checks, diagnoses=full.diagnoses, detail=full.detail, faults=full.faults)
    return replace(told, withheld=False)


def migrate_result(result: Result) -> Result:
    """Version 0.1.0 stored a secret seed, and plain digests. This gives what a run of that seed stores now."""
    if shown(result.seed) == result.seed:
        return result
    return replace(result, seed=shown(result.seed), digest=result.digest and keyed(result.digest, result.seed))


def migrate_options(options: Json) -> Json:
    seed: Any = options.get("seed")
    return options | {"seed": shown(seed)} if isinstance(seed, int) else options
