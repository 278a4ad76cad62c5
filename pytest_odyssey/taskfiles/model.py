"""This module describes a whole task file as a pydantic model, from which the file's JSON Schema is also made.

The oracle is the scripted agent that solves a task, to show that it can be solved.
"""

from datetime import datetime
from typing import Annotated, Any

import pydantic

from pytest_odyssey.office.environment import MAX_STEPS
from pytest_odyssey.taskfiles.calls import OnCalls, ScriptedAnswer
from pytest_odyssey.taskfiles.checks import OnState
from pytest_odyssey.taskfiles.fields import Day, Moment, Part, Person, Phrases, Text, Words
from pytest_odyssey.taskfiles.workspace import WorkspaceEntry

FORMAT = 1

CheckEntry = Annotated[OnState | OnCalls, pydantic.Field(discriminator="type")]


class Revision(Part):
    """A revision is a fact that the user states and later changes."""

    first: Words
    """What the user said first."""
    then: Words
    """What they said on a later day, which changes or withdraws it."""


class TurnEntry(Part):
    """A turn is one message of the chat."""

    speaker: Words
    text: Words


class SessionEntry(Part):
    """A session is one day's chat between the user and the assistant."""

    date: Day
    turns: Annotated[list[TurnEntry], pydantic.Field(min_length=1)]


class CallEntry(Part):
    """A call is one use of a tool by the oracle."""

    tool: Words
    arguments: dict[str, Any] = {}


class Solution(Part):
    """A solution is the calls that the oracle makes, in order, and the answer that it then gives."""

    calls: list[CallEntry] = []
    answer: Text | None = None


class TaskFile(Part, title="pytest-odyssey task"):
    """A task file describes one office task. The task is named after the file, and its suite after the folder."""

    format: int = FORMAT
    """The version of the file format."""
    user: Person = "Alice"
    """The person for whom the agent works."""
    now: Moment = datetime(2025, 3, 10, 9)
    """The date and time at which the request is made."""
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
    """Statements that look like the facts but are about other matters. They go into a history written from `facts`."""
    topic: Words = "that"
    """What the assistant calls the matter in that history, such as "the Lisbon trip"."""
    history: list[SessionEntry] = []
    """The chat before the request. Without it, one is written around the facts."""
    checks: Annotated[list[CheckEntry], pydantic.Field(min_length=1)]
    """What must be true once the agent has finished."""
    allow_other_changes: bool = False
    """Do not fail on changes that no check asks for."""
    solution: Solution | None = None
    """What the oracle does. Without it, the oracle writes what the checks ask for."""


def schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | TaskFile.model_json_schema()
