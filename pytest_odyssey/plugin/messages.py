"""These are the orders that the controller gives each worker, and the messages that a worker sends back.

A worker plays episodes, and the controller writes their results to the run folder.
"""

from dataclasses import dataclass, field
from typing import get_args

from pytest_odyssey.core.codec import Codec
from pytest_odyssey.core.plain_data import Json


@dataclass
class Orders:
    """The controller gives these orders to every worker as it starts."""

    folder: str = ""
    """The run folder, as the user named it."""
    finished: list[tuple[str, int]] = field(default_factory=list)
    """The episodes that a resumed run keeps, by task and trial."""
    days: dict[str, bytes] = field(default_factory=dict)
    """For each episode of many days that a resumed run continues, its stored finished days, by the episode's folder."""
    send_inventory: bool = False
    """Whether each worker must send a `WorkerInventory`, as on a cluster."""


@dataclass
class Unasked:
    """The worker left out this many episodes, since the command did not ask for tasks."""

    count: int


@dataclass
class WorkerInventory:
    """The worker says what it would run, so that the controller can check that all workers agree."""

    worker_id: str
    options: Json
    task_digests: dict[str, str]
    code: Json


@dataclass
class Planned:
    """The worker has collected the run's episodes, and has started the agent."""

    results: dict[str, Json]
    """A `not_run` result for each episode, by the id of its test."""
    code: Json
    """What identifies the agent's code and the hand-written tests: see `runs.code.Code`."""
    selection: str
    """A digest of the names of the selected tasks, over all shards."""


@dataclass
class DayEnded:
    """A simulated day is over, and its episode goes on. This carries that day's part of the trace."""

    folder: str
    files: dict[str, bytes]
    is_first: bool
    """Whether this is the first part of the trace to be sent."""


@dataclass
class Finished:
    """An episode is over. This carries its result, and the files for its folder."""

    result: Json
    files: dict[str, bytes]
    error_origin: str | None = None
    """If the agent raised, the class of its exception and the line that raised it."""


@dataclass
class Skipped:
    """This test was skipped, so its episode is no longer part of the run."""

    nodeid: str


@dataclass
class Stop:
    """The user must mend something before any further episode is played."""

    cause: str


Message = Unasked | WorkerInventory | Planned | DayEnded | Finished | Skipped | Stop
CODEC: Codec[Message] = Codec(*get_args(Message))
