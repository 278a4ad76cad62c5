"""The messages that a pytest worker and an agent's process exchange, as one line of JSON each.

The worker sends `LoadAgent` once, and the process answers `Ready`, `LoadFailed` or `Unforkable`.

Then, for each episode, the worker sends `StartEpisode`. The process sends any number of `StepRequest`, `ProbeRequest`,
`Log`, `UsageReport` and `ModelCalled`, and last `EpisodeEnded`. The worker replies only to the two requests.
"""

import json
from dataclasses import dataclass
from typing import IO, get_args

from pytest_odyssey.core.codec import Codec
from pytest_odyssey.core.plain_data import Json


@dataclass
class LoadAgent:
    """The worker tells a new process which agent to import."""

    target: str
    arguments: dict[str, str]
    sys_path: list[str]
    fork_requests: int | None = None
    """The descriptor of a socket. If it is given, the process becomes a fork server.

    It then imports the agent once, and forks for each request on the socket. Each fork sends `Ready`.
    """


@dataclass
class Ready:
    """The process has imported the agent and waits for an episode."""

    confined: bool
    """Whether the tasks' answers are hidden from the process."""


@dataclass
class LoadFailed:
    """The process could not import the agent, and exits."""

    cause: str


@dataclass
class Unforkable:
    """The agent's import made something that forks would share, so the fork server exits."""

    reason: str


@dataclass
class StartEpisode:
    """The worker hands the agent an episode."""

    briefing: Json
    """What the agent is told before its first step."""
    timeout: float


@dataclass
class StepRequest:
    """The agent calls a tool."""

    request: Json


@dataclass
class StepReply:
    """The worker returns the observation that a step led to."""

    observation: Json


@dataclass
class ProbeRequest:
    """An adapter asks the environment a question that costs no step."""

    question: str


@dataclass
class ProbeReply:
    """The worker returns the environment's answer to a probe."""

    answer: Json | None


@dataclass
class Log:
    """The agent adds a note to its trace."""

    text: str


@dataclass
class UsageReport:
    """The agent reports tokens and cost that it has counted itself."""

    usage: Json


@dataclass
class ModelCalled:
    """The agent reports a request to its model, with the response."""

    call: Json


@dataclass
class EpisodeEnded:
    """The agent has returned or raised."""

    ending: Json


Message = (
    LoadAgent
    | Ready
    | LoadFailed
    | Unforkable
    | StartEpisode
    | StepRequest
    | StepReply
    | ProbeRequest
    | ProbeReply
    | Log
    | UsageReport
    | ModelCalled
    | EpisodeEnded
)
_CODEC: Codec[Message] = Codec(*get_args(Message))


class MessagePipes:
    """Each side sends and receives messages over a pair of pipes."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.incoming = incoming
        self.outgoing = outgoing

    def send(self, message: Message) -> None:
        line = json.dumps(_CODEC.encode(message))
        self.outgoing.write(line.encode() + b"\n")
        self.outgoing.flush()

    def receive(self) -> Message | None:
        """Wait for the next message. Return None if the other side has gone."""
        line = self.incoming.readline()
        if not line.endswith(b"\n"):
            return None
        return _CODEC.decode(json.loads(line))
