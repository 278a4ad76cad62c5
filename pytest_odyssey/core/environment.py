"""This module defines what the harness asks of an environment, and what an environment may offer besides."""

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
    """An environment is the world of one episode. It must have `tools` and `opening`.

    Any other member that it leaves out behaves as written here, whether or not it is a subclass.
    """

    @property
    def tools(self) -> Sequence[Tool]:
        """The agent's tools. They get this environment first, and are called one at a time, off the main thread."""
        raise NotImplementedError

    def opening(self) -> Observation:
        """Return what the agent sees before its first step."""
        raise NotImplementedError

    # Serving an agent.

    @property
    def advice(self) -> str:
        """What the system prompt of the built-in reference agent says about working here."""
        return ""

    @property
    def kinds(self) -> Sequence[str]:
        """For our own environments: the entries of `fixtures/agents/worlds.yaml` that describe this one."""
        return ()

    def equip(self, options: "Options") -> Sequence[Tool]:
        """Return further tools that the run's options ask for, or raise OdysseyError. This is called once."""
        return ()

    def parse(self, text: str) -> Call:
        """Read an action in the text syntax of the benchmark that this environment follows, or raise ActionError."""
        raise ActionError("This environment takes no action text. Call one of its tools.")

    def refuse(self, message: str) -> Observation:
        """Return the observation for a refused step. An environment that always shows its state adds it here."""
        return Observation(message, ok=False)

    def finish(self, answer: str | None) -> None:
        """Take the agent's final answer. The checks run next."""

    def close(self) -> None:
        """Release files, processes and whatever else the environment holds."""

    # Lasting for several turns or days.

    def reopen(self) -> None:
        """Forget the last answer, since a further turn or day begins."""

    def set_clock(self, now: datetime) -> None:
        """Set the time. This is called each morning, and when a task joins this environment to one with a clock."""

    def settle(self) -> None:
        """Count changes from the present state on. A change that the task did not ask for is damage."""

    def day_graded(self, number: int, checks: Sequence[CheckResult]) -> None:
        """Take note of an evening's check results, if events or metrics depend on how a day went."""

    # Being stored and explained.

    def snapshot(self) -> dict[str, bytes] | None:
        """Return the state as files by relative path, for `restore`. Return None if it cannot be stored."""
        return None

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        """Bring a fresh environment to the state of a snapshot."""

    def view(self) -> Sequence[Json]:
        """Return blocks from `core.view` that picture the step just made."""
        return ()

    def metrics(self) -> Json:
        """Return the environment's own figures for the finished episode."""
        return {}

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        """Say why a failed episode failed, as far as rules can tell."""
        return ()


class _WithDefaults(Environment):
    """This wraps an environment that is not a subclass of `Environment`, and supplies the members that it lacks."""

    def __init__(self, environment: Any) -> None:
        self._environment = environment

    def __getattribute__(self, name: str) -> Any:
        environment = super().__getattribute__("_environment")
        if not name.startswith("_") and hasattr(environment, name):
            return getattr(environment, name)
        return super().__getattribute__(name)


def with_defaults(environment: Any) -> Environment:
    """Return the environment with a default for every member that it leaves out.

    Raises OdysseyError if it lacks a member that has no default.
    """
    for name in ("tools", "opening"):
        if not _declares(environment, name):
            raise OdysseyError(f"{type(environment).__name__} is no environment: it has no `{name}`")
    if isinstance(environment, Environment):
        return environment
    return _WithDefaults(environment)


def _declares(environment: object, name: str) -> bool:
    """Say whether the environment has a member of its own by this name. No property is evaluated to find out."""
    for owner in (environment, *type(environment).__mro__):
        if owner is not Environment and name in getattr(owner, "__dict__", ()):
            return True
    return False


@runtime_checkable
class Stage(Protocol):
    """A stage is an environment that a plain pytest test fills with data. It turns the test's request into a task."""

    def pose(self, request: str) -> "Spec":
        """Take the present state as the starting state, and describe the task of doing `request` in it."""

    def instruction(self, request: str) -> str:
        """Return the request, with who asks it and when."""

    def introduction(self) -> str:
        """Return this environment's part of the instruction, in a task where another environment words the request."""


@runtime_checkable
class Peopled(Protocol):
    """An environment with these members shares its people with the other environments of the same task."""

    @property
    def people(self) -> Sequence[str]: ...

    def meet(self, people: Sequence[str]) -> None:
        """Add these people to the starting state."""


@runtime_checkable
class Probeable(Protocol):
    """An environment with `probe` can show its present state in the form that another harness's agents read."""

    def probe(self, question: str) -> Json:
        """Answer an adapter's question. This changes nothing, costs no step, and is kept in no trace."""
