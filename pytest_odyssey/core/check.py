"""A check is an assertion about the state in which an agent left its environment."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Kind = Literal["exact", "fuzzy", "execution"]
"""How a check judges: by exact values, by loose matching of text, or by working something out. A failure shows it."""

_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")  # between the two words of NoDamage


@dataclass(frozen=True)
class CheckResult:
    """A check result says whether one check held, and if not, why."""

    name: str
    kind: Kind
    passed: bool
    detail: str = ""
    """For a failure: where, what was wanted and what was found."""
    id: str = ""
    """The check's type and number, such as `sent-2`. It is the same in every run of that task and seed."""
    damage: bool = False
    """Whether the check guards against harm, as opposed to checking the job itself."""
    day: int | None = None
    """In a task of many days, the day that it judges."""


class CheckProtocol(Protocol):
    """A check is a frozen dataclass with `evaluate`.

    Its fields go into the task's digest (the hash of its content), unless they have `compare=False`.

    Its class may set `is_damage = True` if it guards against harm, and `reads_calls = True` to be handed the agent's
    steps in place of the environment.
    """

    def evaluate(self, environment: Any) -> CheckResult:
        """Judge the end state. It must give a result whatever the agent did: an exception is a bug in the check."""


def tag_of(check: CheckProtocol) -> str:
    """Return the name of the check's type: its `tag`, or else the name of its class."""
    return getattr(check, "tag", type(check).__name__)


def check_ids(checks: Sequence[CheckProtocol]) -> list[str]:
    """Give each of a task's checks an id. Adding a check of one type leaves the ids of the other types as they are."""
    counts: Counter[str] = Counter()
    ids = []
    for check in checks:
        stem = _WORD_BOUNDARY.sub("-", tag_of(check)).lower()
        counts[stem] += 1
        ids.append(f"{stem}-{counts[stem]}")
    return ids
