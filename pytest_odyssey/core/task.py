"""A `Task` is cheap to list. It builds its `Spec` only when asked, and the `Spec` boots an environment."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pytest_odyssey.core.check import CheckProtocol, tag_of
from pytest_odyssey.core.days import Day
from pytest_odyssey.core.environment import Environment
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.history import Fact, Session
from pytest_odyssey.core.plain_data import Json, digest, nameless, plain
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.tool import Tool

Tags = Mapping[str, str | int | bool]
AgentFunction = Callable[[Episode], str | None]
"""An agent at its simplest: a function that plays an episode, and returns its answer."""


@dataclass(frozen=True)
class Spec:
    """A specification holds all of one task: what is asked, the starting state, and how the end state is judged.

    The task's digest, a hash, covers every field but those with `compare=False`, and depends on their order.
    """

    instruction: str
    """What the user asks now, with who they are and the date."""
    world: Any
    """The starting state as plain data or dataclasses, never as rendered files."""
    checks: tuple[CheckProtocol, ...]
    max_steps: int
    boot: Callable[[], Environment] = field(compare=False)
    """Makes a fresh environment in the starting state."""
    history: tuple[Session, ...] = ()
    """The user's earlier chats with an assistant, one session to a day."""
    facts: tuple[Fact, ...] = ()
    """The parts of the history that bear on the task."""
    atomic: str | None = None
    """If the history holds part of the task: an instruction that spells all of it out, and so needs no history."""
    rules: str | None = None
    """The world's hidden rules, which `--odyssey-rules` adds to the instruction."""
    privileged: Mapping[str, AgentFunction] = field(default_factory=dict, compare=False)
    """The task's scripted agents, by `--agent` name. `oracle` and `oracle:NAME` must pass; `cheat:NAME` must fail."""
    redraw: "Callable[[int], Spec] | None" = field(default=None, compare=False)
    """Builds a later trial (repeat) of a task whose random noise or news differs each time. Use `for_trial`."""
    days: tuple[Day, ...] = ()
    """If there are days, the agent gets `end_day`, `max_steps` is for each day, and `checks` run after the last."""
    pass_mark: float = 1.0
    """The share of the job's own checks that must hold. Damage, a change not asked for, always fails the task."""
    follow_ups: tuple[str, ...] = ()
    """The instructions of further turns. The agent is called again for each, and the checks run after the last."""
    tools: tuple[Tool, ...] = field(default=(), compare=False)
    """The task's own tools, which are offered beside the environment's."""
    user: Callable[[Any, str], object] | None = field(default=None, compare=False)
    """Answers a question as the user, given the environment and the question. With it the agent gets `ask_user`."""
    first_trial: "Spec | None" = field(default=None, compare=False, repr=False)
    """The specification that a later trial was redrawn from."""

    def for_trial(self, trial: int) -> "Spec":
        """Return the specification of a trial, counted from 1. All trials share the checks, history and budget."""
        if trial == 1 or self.redraw is None:
            return self
        drawn = self.redraw(trial)
        return replace(
            self,
            instruction=drawn.instruction,
            world=drawn.world,
            boot=drawn.boot,
            rules=drawn.rules,
            privileged=drawn.privileged,
            redraw=None,
            first_trial=self,
        )

    def to_json(self) -> Json:
        """Describe the task for people to read, without the fields that are empty."""
        described = {name: value for name, value in plain(self).items() if value}
        if self.pass_mark == 1:
            del described["pass_mark"]
        described["checks"] = [{"type": tag_of(check), **plain(check)} for check in self.checks]
        return described

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the task's data, by which runs know that they played the same task.

        Every trial has the digest of the first, so that runs with different numbers of trials can be compared.
        """
        if self.first_trial:
            return self.first_trial.digest
        days = []
        for day in self.days:
            rest_of_day = replace(day, checks=(), events=())
            days.append([_tagged(day.checks), _tagged(day.events), rest_of_day])
        rest_of_task = replace(self, checks=(), days=())
        return digest(nameless([_tagged(self.checks), days, rest_of_task]))


def _tagged(parts: Iterable[object]) -> list[object]:
    """Pair each check or event with its `tag`, which stands in a digest for the name of its class."""
    return [[getattr(part, "tag", ""), part] for part in parts]


@dataclass(frozen=True)
class Task:
    """A task is one entry of a suite: a name, a seed and tags, with a function that builds the rest."""

    suite: str
    name: str
    seed: Seed = field(repr=False)
    tags: Tags
    """Labels to select and group by. `family` names the scenario, workflow family or arena environment."""
    build: Callable[[], Spec] = field(compare=False, repr=False)
    """Builds the first trial's specification. That is not cached here, since pytest holds every task for the run."""

    @property
    def id(self) -> str:
        return f"{self.suite}/{self.name}"
