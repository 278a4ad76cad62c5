"""Checks: assertions about the state in which an agent left its environment."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Kind = Literal["exact", "fuzzy", "execution"]


@dataclass(frozen=True)
class CheckResult:
    name: str
    kind: Kind
    passed: bool
    detail: str = ""
    """For a failure: where, what was wanted and what was found."""
    id: str = ""
    """Tells it from the task's other checks, in any run of that task and seed: its type and its number, as `sent-2`."""
    damage: bool = False
    """It guards against harm, and is no part of the job itself."""
    day: int | None = None
    """In a task of many days, the day that it judges."""


class CheckProtocol(Protocol):
    """A frozen dataclass. Its fields are part of the task's digest, apart from those with `compare=False`.

    Its class may set `is_damage = True` if it guards against harm, and `reads_calls = True` to be handed the agent's
    steps in place of the environment.
    """

    def evaluate(self, environment: Any) -> CheckResult:
        """Judge the end state. Whatever the agent did to it is a result; an exception is a fault of the check."""


def tag_of(check: CheckProtocol) -> str:
    """What stands for the check's type in its id. A check with no `tag` goes by its class's name."""
    return getattr(check, "tag", type(check).__name__)


def check_ids(checks: Sequence[CheckProtocol]) -> list[str]:
    """An id for each of a task's checks. Adding a check of one type leaves the ids of the other types as they are."""
    counts: Counter[str] = Counter()
    ids = []
    for check in checks:
        stem = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", tag_of(check)).lower()
        counts[stem] += 1
        ids.append(f"{stem}-{counts[stem]}")
    return ids
