"""Defines the draft of a task that `odyssey generate` is writing, its rejection, and the record of its outcome.

A "writer" is a model that is asked for part of a task. Its "material" is the JSON that it is given to work from.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from pytest_odyssey.core.plain_data import Json, shorten

MAX_ROUNDS = 5
"""How many times a model may hand in one piece of work before it is given up."""
_MAX_REASONS = 10
_MAX_REASON_LENGTH = 1000

RejectionStage = Literal["source", "model", "plan", "checks", "rules", "verifier", "solver", "judges", "audit"]


class DraftRejected(Exception):
    """A draft failed at some stage. A writer may get to mend it; otherwise this task is given up, and others go on."""

    def __init__(self, stage: RejectionStage, *reasons: str) -> None:
        self.stage = stage
        self.reasons = [shorten(reason.strip(), _MAX_REASON_LENGTH) for reason in reasons[:_MAX_REASONS]]
        super().__init__("\n".join(self.reasons))

    def as_feedback(self, last_draft: Json) -> Json:
        """Return what is added to a writer's material for its next round."""
        return {"your_last_draft": last_draft, "problems": self.reasons}

    def as_final(self) -> "DraftRejected":
        """Return the same rejection, saying that the writer has used up its rounds."""
        first, *others = self.reasons
        return DraftRejected(self.stage, f"after {MAX_ROUNDS} rounds, {first}", *others)


@dataclass(frozen=True)
class TaskDraft:
    """A task draft holds a task's starting files, and as many fields of its task file as have been written so far."""

    name: str
    files: Mapping[str, bytes]
    """The workspace, by path."""
    user: str
    now: datetime
    fields: Json
    """The rest of its task file. Until it has `facts`, its `request` is the whole task."""
    asides: tuple[str, ...] = ()
    """Remarks that its dialogue should hold, though the task does not need them."""

    @property
    def has_facts(self) -> bool:
        """Whether the task has been split into a short request, and facts to be hidden in the dialogue."""
        return bool(self.fields.get("facts"))

    def setting(self) -> Json:
        """Return who asks and when. The material for every model begins with this."""
        return {"user": self.user, "now": self.now}

    def with_fields(self, **fields: Any) -> "TaskDraft":
        """Return a copy in which these fields are added or replaced."""
        return replace(self, fields=self.fields | fields)


@dataclass(frozen=True)
class DraftOutcome:
    """A draft's outcome says whether it was written or rejected. It is kept in the journal, and shown for review."""

    name: str
    basis: str
    """A digest of its source and of the models' settings. A rejection stands for as long as this is unchanged."""
    stage: RejectionStage | None = None
    """The stage that rejected it, or None if it was written."""
    reason: str = ""
    evidence: list[str] = field(default_factory=list)
    """A sentence about each test that it passed."""
