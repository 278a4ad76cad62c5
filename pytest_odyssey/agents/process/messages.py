"""What the worker and the agent's host say to each other, as one line of JSON each.

worker: Load    host: Ready or LoadFailed, or as a warm host Unforkable
worker: StartEpisode    host: any number of Log, UsageReport, ModelCalled, StepRequest and Probe, and then End.
                      A StepRequest is answered by Seen, and a Probe by Probed.
"""

import json
from dataclasses import dataclass
from typing import IO, get_args

from pytest_odyssey.core.codec import Codec
from pytest_odyssey.core.plain_data import Json


@dataclass
class Load:
    target: str
    arguments: dict[str, str]
    path: list[str]
    requests: int | None = None
    """A socket's descriptor. It makes the host a warm one, whose forks each begin with Ready."""


@dataclass
class Ready:
    confined: bool


@dataclass
class LoadFailed:
    cause: str


@dataclass
class Unforkable:
    reason: str


@dataclass
class StartEpisode:
    briefing: Json
    seconds: float


@dataclass
class StepRequest:
    request: Json


@dataclass
class Seen:
    observation: Json


@dataclass
class Probe:
    question: str


@dataclass
class Probed:
    answer: Json | None


@dataclass
class Log:
    text: str


@dataclass
class UsageReport:
    usage: Json


@dataclass
class ModelCalled:
    call: Json


@dataclass
class End:
    ending: Json


Message = (
    Load
    | Ready
    | LoadFailed
    | Unforkable
    | StartEpisode
    | StepRequest
    | Seen
    | Probe
    | Probed
    | Log
    | UsageReport
    | ModelCalled
    | End
)
_CODEC: Codec[Message] = Codec(*get_args(Message))


class Lines:
    """One end of the conversation."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, message: Message) -> None:
        self.outgoing.write(json.dumps(_CODEC.encode(message)).encode() + b"\n")
        self.outgoing.flush()

    def receive(self) -> Message | None:
        """None once the other end is gone."""
        line = self.incoming.readline()
        return _CODEC.decode(json.loads(line)) if line.endswith(b"\n") else None
