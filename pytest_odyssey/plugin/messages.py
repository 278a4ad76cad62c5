"""What the controller tells each worker, and what a worker tells the controller."""

from dataclasses import dataclass, field
from typing import get_args

from pytest_odyssey.core.codec import Codec
from pytest_odyssey.core.plain_data import Json


@dataclass
class Orders:
    """Told to every worker as it starts."""

    folder: str = ""
    finished: list[tuple[str, int]] = field(default_factory=list)
    """The episodes that a resumed run keeps, by task and trial."""
    days: dict[str, bytes] = field(default_factory=dict)
    """The finished days of the episodes that it goes on with, by their folders."""
    roll_call: bool = False
    """Each worker is to say what it holds."""


@dataclass
class Unasked:
    """So many episodes were left out, since the command did not ask for tasks."""

    count: int


@dataclass
class Holdings:
    """A worker's answer to the roll call."""

    held: Json


@dataclass
class Planned:
    results: dict[str, Json]
    """A `not_run` result for each episode, by the id of its test."""
    code: Json
    selection: str


@dataclass
class DayEnded:
    """A day's part of the trace of an episode that goes on."""

    folder: str
    files: dict[str, bytes]
    is_first: bool


@dataclass
class Finished:
    result: Json
    files: dict[str, bytes]


@dataclass
class Skipped:
    nodeid: str


@dataclass
class Stop:
    """The user must mend something before any further episode is played."""

    cause: str


Message = Unasked | Holdings | Planned | DayEnded | Finished | Skipped | Stop
CODEC: Codec[Message] = Codec(*get_args(Message))
