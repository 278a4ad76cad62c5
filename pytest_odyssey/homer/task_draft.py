"""A task on its way to being a file, and what becomes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from pytest_odyssey.core.plain_data import Json, shorten

MAX_ROUNDS = 5
"""How often a writer may hand in one piece of work."""

Stage = Literal["source", "model", "plan", "checks", "rules", "verifier", "solver", "judges", "audit"]


class DraftRejected(Exception):
    """This one task is given up. The others go on."""

    def __init__(self, stage: Stage, *reasons: str) -> None:
        self.stage, self.reasons = stage, [shorten(reason.strip(), 1000) for reason in reasons[:10]]
        super().__init__("\n".join(self.reasons))


@dataclass(frozen=True)
class TaskDraft:
    name: str
    files: Mapping[str, bytes]
    """The workspace."""
    user: str
    now: datetime
    fields: Json
    """The rest of its task file. Until it has `facts`, its `request` is the whole task."""
    asides: tuple[str, ...] = ()

    def having(self, **fields: Any) -> "TaskDraft":
        return replace(self, fields=self.fields | fields)


@dataclass(frozen=True)
class DraftOutcome:
    """A line of the journal, and an entry of the review page."""

    name: str
    basis: str
    """A digest of its source and of the models. A rejection stands for as long as this does."""
    stage: Stage | None = None
    """Where it was rejected. None if it was written."""
    reason: str = ""
    evidence: list[str] = field(default_factory=list)
    """What it has passed."""
