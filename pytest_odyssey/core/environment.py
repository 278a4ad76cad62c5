"""The seam between the harness and a world."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.errors import ActionError, OdysseyError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.tool import Tool

if TYPE_CHECKING:
    from pytest_odyssey.core.options import Options
    from pytest_odyssey.core.task import Spec


class Environment:
    """One episode's world. It needs `tools` and `opening`. Whatever else it leaves out behaves as written here.

    That holds whether or not it is a subclass.
    """

    @property
    def tools(self) -> Sequence[Tool]:
        """Each is called with this environment as its first argument, one at a time but not on the main thread."""
        raise NotImplementedError

    def opening(self) -> Observation:
        """What the agent sees before its first step."""
        raise NotImplementedError

    # Serving an agent.

    @property
    def advice(self) -> str:
        """What the reference agent's system prompt says about working here."""
        return ""

    @property
    def kinds(self) -> Sequence[str]:
        """For our own environments: the entries of `fixtures/agents/worlds.yaml` that describe this one."""
        return ()

    def equip(self, options: "Options") -> Sequence[Tool]:
        """Further tools, under the run's options. Called once. Raises OdysseyError if the options cannot be met."""
        return ()

    def parse(self, text: str) -> Call:
        """Read one action written as in the original benchmark. Raises ActionError if it cannot."""
        raise ActionError("This environment takes no action text. Call one of its tools.")

    def refuse(self, message: str) -> Observation:
        """What the agent sees of a step that was not made. A world whose state is always on show adds it."""
        return Observation(message, ok=False)

    def finish(self, answer: str | None) -> None:
        """The agent has ended, with this answer. Checks run next."""

    def close(self) -> None:
        """Let go of whatever it holds."""

    # Lasting for several turns or days.

    def reopen(self) -> None:
        """A further turn or day begins, so forget the answer to the last."""

    def set_clock(self, now: datetime) -> None:
        """It is a new morning, or the environment has been joined to one with another time."""

    def settle(self) -> None:
        """Take the present state as the one against which changes, and so damage, are counted."""

    def day_graded(self, number: int, checks: Sequence[CheckResult]) -> None:
        """Told each evening, for an environment whose events or metrics depend on how a day went."""

    # Being stored and explained.

    def snapshot(self) -> dict[str, bytes] | None:
        """Files, by relative path, from which `restore` brings a fresh environment to this state. None if it cannot."""
        return None

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        """Bring a fresh environment to the state of a snapshot."""

    def view(self) -> Sequence[Json]:
        """Blocks from `core.view` that picture the step just made."""
        return ()

    def metrics(self) -> Json:
        """The environment's own figures for the finished episode."""
        return {}

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        """Why a failed episode failed, as far as rules can tell."""
        return ()


class _WithDefaults(Environment):
    """Stands for an environment that is no subclass of `Environment`."""

    def __init__(self, environment: Any) -> None:
        self._environment = environment

    def __getattribute__(self, name: str) -> Any:
        environment = super().__getattribute__("_environment")
        if not name.startswith("_") and hasattr(environment, name):
            return getattr(environment, name)
        return super().__getattribute__(name)


def with_defaults(environment: Any) -> Environment:
    """The environment, with the default for all that it does not declare. Raises OdysseyError if it is none."""
    own_classes = [owner for owner in type(environment).__mro__ if owner is not Environment]
    for name in ("tools", "opening"):
        if not any(name in getattr(owner, "__dict__", ()) for owner in (environment, *own_classes)):
            raise OdysseyError(f"{type(environment).__name__} is no environment: it has no `{name}`")
    return environment if isinstance(environment, Environment) else _WithDefaults(environment)


@runtime_checkable
class Stage(Protocol):
    """An environment that words the tasks of hand-written tests, and puts its starting state in their digests."""

    def pose(self, request: str) -> "Spec":
        """Take the present state as the starting state, and describe the task of doing `request` in it."""

    def instruction(self, request: str) -> str:
        """The request, with who asks it and when."""

    def introduction(self) -> str:
        """What an instruction says of this environment when another, to which it is joined, words the request."""


@runtime_checkable
class Peopled(Protocol):
    """An environment that shares its people with those to which it is joined."""

    @property
    def people(self) -> Sequence[str]: ...

    def meet(self, people: Sequence[str]) -> None:
        """Come to know these people, as part of the starting state."""


@runtime_checkable
class Probeable(Protocol):
    """An environment that can show its present state in the form that another harness's agents read."""

    def probe(self, question: str) -> Json:
        """It changes nothing and costs no step, and the answer is kept in no trace."""
