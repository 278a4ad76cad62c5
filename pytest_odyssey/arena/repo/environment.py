"""Repo System, as an agent meets it."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from pytest_odyssey.arena.environment import ArenaWorld, Script
from pytest_odyssey.arena.repo.cheats import HABITS, REPORTED_RUNS, Habit, Terminal, random_successes
from pytest_odyssey.arena.repo.installation import Installation, RunOutput
from pytest_odyssey.arena.repo.instance import MAIN, RepoInstance
from pytest_odyssey.arena.repo.oracle import solve
from pytest_odyssey.arena.repo.rules_text import describe
from pytest_odyssey.arena.repo.shell import COMMANDS, execute
from pytest_odyssey.arena.steps import search_figures, success_curve
from pytest_odyssey.core import view
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.tool import tool

_LONGEST_COMMAND = 1000
_NOT_UNDERSTOOD = ("unknown_command", "malformed", "too_many_specs", "bad_version", "unknown_package", "unknown_script")


@tool
def run(
    world: ArenaWorld, command: Annotated[str, Field(strict=True, description=f"One of: {COMMANDS}.")]
) -> Observation:
    """Run one command in the project's terminal."""
    if len(command) > _LONGEST_COMMAND or len(command.strip().splitlines()) > 1:
        raise ActionError(f"A step is one command, on one line of at most {_LONGEST_COMMAND} characters.")
    return world.play({"command": command.strip()})


class Repo(ArenaWorld):
    kinds = ("repo",)
    check_names = ("the project runs",)

    def __init__(self, instance: RepoInstance) -> None:
        super().__init__(run, instance.budget)
        self.instance = instance
        self.site = Installation(instance)
        self.outcome = RunOutput("noop", "", True)
        self._misunderstood: list[int] = []

    def state_data(self) -> Json:
        python = {"python": str(self.site.python)} if self.site.python else {}
        return python | {name: str(version) for name, version in sorted(self.site.installed.items())}

    def instruction(self) -> str:
        return (
            f"Set up a Python project, so that `python {MAIN}` succeeds. You are done when you run it and it does.\n\n"
            "Nothing is installed yet, not even Python. Which packages the project needs, and which of their versions "
            "work together, is hidden: the errors are your clues. An install may change other packages, and does not "
            "always say so. Each step is one command:\n"
            "pip install python==3.10\n"
            "pip install NAME, or NAME==1.2, or NAME>=1.0,<2.0 (one package at a time)\n"
            "pip uninstall NAME\n"
            "pip list\n"
            "repo tree (lists the scripts)\n"
            f"python SCRIPT, or python {MAIN} for all of them\n\n"
            "As text, an action is the command."
        )

    def rules(self) -> str:
        return describe(self.instance)

    def scripts(self) -> Mapping[str, Script]:
        cheats = {f"cheat:{name}": partial(self._by_habit, habit) for name, habit in HABITS.items()}
        return {"oracle": lambda: ({"command": command} for command in solve(self.instance) or ()), **cheats}

    def read(self, text: str) -> Call:
        first, *others = re.sub("</?action>", "", text).strip().splitlines() or [""]
        return Call("run", {"command": first}, "Only the first line was run." if others else "")

    def move(self, action: Json) -> Observation:
        self.outcome = execute(self.site, action["command"])
        if self.outcome.label in _NOT_UNDERSTOOD:
            self._misunderstood.append(len(self.turns) + 1)
        return self.observe(self.outcome.text, ok=self.outcome.ok)

    def observe(self, news: str, *, ok: bool = True) -> Observation:
        return Observation(news or "The terminal is ready.", ok, self.is_over())

    def position(self) -> Hashable:
        return self.site.python, frozenset(self.site.installed.items())

    def is_over(self) -> bool:
        return self.outcome.label == "project_ok"

    def problem(self, check_name: str) -> str:
        if self.is_over():
            return ""
        now = execute(self.site, f"python {MAIN}")
        found = "it would now, but was not run again" if now.ok else " ".join(now.text.split())
        return f"wanted `python {MAIN}` to succeed, and found: {found}"

    def view(self) -> Sequence[Json]:
        return (view.table("Installed", self.state_data()),)

    def metrics(self) -> Json:
        shortest = len(solve(self.instance) or ()) if self.is_over() else None
        figures = search_figures(self.turns, self.is_over(), shortest, self.max_steps)
        return figures | {
            "success_by_step_random": success_curve(random_successes(self.instance, REPORTED_RUNS), self.max_steps)
        }

    def missteps(self) -> Iterable[Diagnosis]:
        if len(self._misunderstood) >= 3:
            detail = f"{len(self._misunderstood)} commands, or the names in them, do not exist"
            yield Diagnosis("invented action", self._misunderstood[0], detail)
        if self.site.python and self.site.run_project().ok:
            yield Diagnosis("solved but never run", None, f"`python {MAIN}` would have succeeded")

    def _by_habit(self, habit: Habit) -> Iterator[Json]:
        return ({"command": command} for command in Terminal(self.instance).follow(habit))
