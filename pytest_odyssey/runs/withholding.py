"""Keeps a secret seed, and the answers of its tasks, out of the files that a user may commit or post.

Whoever knows a run's seed can work out the answers, so a user may keep it secret. Then those files say which checks
failed, but give no value. The rest stays in the episode's folder.
"""

from dataclasses import replace

from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.seed import is_secret, keyed, shown

WITHHELD = "withheld, since the seed is secret"

_REASONS_THAT_QUOTE_NO_TASK = ("timeout", "crash", "provider", "worker", "not_run")
"""With these, the detail's first line is the harness's or a provider's, and is kept. Others could quote an answer."""


def is_to_be_withheld(result: Result) -> bool:
    return is_secret(result.seed) and not result.withheld


def shareable(result: Result) -> Result:
    """Return the result as it may be committed or posted.

    A stored result needs this too, since version 0.1.0 stored everything, whatever its seed.
    """
    return withhold(result) if is_to_be_withheld(result) else result


def withhold(result: Result) -> Result:
    """Return the result without any text that could hold a wanted value."""
    checks = []
    for number, check in enumerate(result.checks, 1):
        name = check.id or f"check {number}"  # its own name can hold a wanted file, person or record
        checks.append(replace(check, name=name, detail="" if check.passed else WITHHELD))

    detail, _, _ = result.detail.partition("\n")
    if detail and result.reason not in _REASONS_THAT_QUOTE_NO_TASK:
        detail = WITHHELD
    return replace(
        result,
        checks=tuple(checks),
        diagnoses=tuple(replace(diagnosis, detail="") for diagnosis in result.diagnoses),
        detail=detail,
        faults=tuple(WITHHELD for _ in result.faults),
        withheld=True,
    )


def restore(result: Result, full: Result) -> Result:
    """Undo `withhold` with the texts of `full`. The other fields stay, since they may have been amended later."""
    return replace(
        result,
        checks=full.checks,
        diagnoses=full.diagnoses,
        detail=full.detail,
        faults=full.faults,
        withheld=False,
    )


def hide_seed_in_result(result: Result) -> Result:
    """Give a result of version 0.1.0, which stored a secret seed and a plain digest, the form that a run stores now."""
    if shown(result.seed) == result.seed:
        return result
    digest = keyed(result.digest, result.seed) if result.digest else result.digest
    return replace(result, seed=shown(result.seed), digest=digest)


def hide_seed_in_options(options: Json) -> Json:
    """Replace a secret seed with its fingerprint, in options that version 0.1.0 stored."""
    seed = options.get("seed")
    if isinstance(seed, int):
        return options | {"seed": shown(seed)}
    return options
