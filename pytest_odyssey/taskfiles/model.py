"""A whole task file. Its JSON Schema is made from this."""

from datetime import datetime
from typing import Annotated, Any

import pydantic

from pytest_odyssey.office.environment import MAX_STEPS
from pytest_odyssey.taskfiles.calls import OnCalls, ScriptedAnswer
from pytest_odyssey.taskfiles.checks import OnState
from pytest_odyssey.taskfiles.fields import Day, Moment, Part, Person, Phrases, Text, Words
from pytest_odyssey.taskfiles.workspace import WorkspaceEntry

FORMAT = 1


class Revision(Part):
    first: Words
    """What the user said first."""
    then: Words
    """What they said on a later day, which changes or withdraws it."""


class TurnEntry(Part):
    speaker: Words
    text: Words


class SessionEntry(Part):
    date: Day
    turns: Annotated[list[TurnEntry], pydantic.Field(min_length=1)]


class CallEntry(Part):
    tool: Words
    arguments: dict[str, Any] = {}


class Solution(Part):
    calls: list[CallEntry] = []
    answer: Text | None = None


class TaskFile(Part, title="pytest-odyssey task"):
    """An office task. Its name is the file's, and its suite is the folder's."""

    format: int = FORMAT
    user: Person = "Alice"
    now: Moment = datetime(2025, 3, 10, 9)
    people: list[Person] = []
    """Colleagues who have no mail or events yet, and whose names may be written in any ordinary way."""
    tags: dict[Annotated[str, pydantic.Field(pattern=r"^[A-Za-z_]\w*$")], Words] = {}
    max_steps: int = pydantic.Field(MAX_STEPS, ge=1, le=10_000)
    workspace: WorkspaceEntry = WorkspaceEntry()
    request: Words
    """What the user asks now."""
    then: Phrases = []
    """Further requests, each in a turn of its own once the agent has answered the last. The checks run at the end."""
    answers: list[ScriptedAnswer] = []
    """What the user says if asked. With these, the agent gets the tool ask_user."""
    task: Words | None = None
    """The whole job spelled out, which --odyssey-memory atomic gives in place of the request and the history."""
    facts: list[Words | Revision] = []
    """What the job needs from the history, as the user says it, with the values that carry it between *stars*."""
    asides: Phrases = []
    """Look-alikes about other matters, for a history that is written from the facts."""
    topic: Words = "that"
    """What the assistant calls the matter there, such as "the Lisbon trip"."""
    history: list[SessionEntry] = []
    """The chat before the request. Without it, one is written around the facts."""
    checks: Annotated[
        list[Annotated[OnState | OnCalls, pydantic.Field(discriminator="type")]], pydantic.Field(min_length=1)
    ]
    allow_other_changes: bool = False
    """Do not fail on changes that no check asks for."""
    solution: Solution | None = None
    """What the oracle does. Without it, the oracle writes what the checks ask for."""


def schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | TaskFile.model_json_schema()
