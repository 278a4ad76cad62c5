"""These types record the steps of an episode, for its checks and its trace.

An agent makes a step by calling a tool, or by passing action text to `act`, which the environment reads as a call.
"""

from dataclasses import dataclass, field

from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, shorten


@dataclass(frozen=True)
class Call:
    """A call names a tool and the arguments that the agent gave it."""

    tool: str
    arguments: Json = field(default_factory=dict)
    complaint: str = ""
    """If it was read from faulty action text, what was wrong. The call is still made, but comes back `ok=False`."""

    def __str__(self) -> str:
        listed = ", ".join(f"{name}={shorten(repr(value), 60)}" for name, value in self.arguments.items())
        return f"{self.tool}({listed})"


@dataclass(frozen=True)
class Step:
    """A step is one action of the agent, with the observation that it got back."""

    number: int
    """The step's position in the episode, from 1."""
    call: Call | None
    """None if the step was action text that could not be read."""
    observation: Observation
    text: str | None = None
    """The action text, for a step made with `act`."""
    seconds: float = 0.0
    """The time from the start of the episode to the end of this step."""
    logs: tuple[str, ...] = ()
    """What the agent logged since the step before."""
    view: tuple[Json, ...] = ()
    """What a report draws for this step: see `core.view`."""

    def __str__(self) -> str:
        action = self.call or f"act({self.text!r})"
        start_on_one_line = " ".join(self.observation.text[:400].split())
        mark = "" if self.observation.ok else "refused: "
        return f"{self.number}. {shorten(str(action), 160)} -> {mark}{shorten(start_on_one_line, 120)}"
