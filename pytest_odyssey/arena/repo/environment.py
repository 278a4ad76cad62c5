"""Implements the environment of Repo System: what an agent is told, what it can do, and how it is graded."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from pytest_odyssey.arena.environment import ArenaWorld, Script
from pytest_odyssey.arena.metrics import search_metrics, success_curve
from pytest_odyssey.arena.repo.cheats import CHEATS, Terminal, random_success_steps
from pytest_odyssey.arena.repo.installation import Installation
from pytest_odyssey.arena.repo.instance import MAIN, RepoInstance
from pytest_odyssey.arena.repo.oracle import solve
from pytest_odyssey.arena.repo.rules_text import describe
from pytest_odyssey.arena.repo.shell import COMMANDS, NO_OUTPUT, RUN_PROJECT, execute
from pytest_odyssey.core import view
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.tool import tool
from pytest_odyssey.grading.diagnoses import REPEATS

_MAX_COMMAND_LENGTH = 1000
_NOT_UNDERSTOOD = ("unknown_command", "malformed", "too_many_specs", "bad_version", "unknown_package", "unknown_script")
"""The labels of the outputs that show a command, or a name in it, to be made up."""


@tool
def run(
    world: ArenaWorld, command: Annotated[str, Field(strict=True, description=f"One of: {COMMANDS}.")]
) -> Observation:
    """Run one command in the project's terminal."""
    if len(command) > _MAX_COMMAND_LENGTH or len(command.strip().splitlines()) > 1:
        raise ActionError(f"A step is one command, on one line of at most {_MAX_COMMAND_LENGTH} characters.")
    return world.play({"command": command.strip()})


class Repo(ArenaWorld):
    """Repo is the terminal of a project in which nothing is installed yet. The agent passes by running the project."""

    kinds = ("repo",)
    check_names = ("the project runs",)

    def __init__(self, instance: RepoInstance) -> None:
        super().__init__(run, instance.budget)
        self.instance = instance
        self.installation = Installation(instance)
        self.last_output = NO_OUTPUT
        self._steps_not_understood: list[int] = []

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
        cheats = {f"cheat:{name}": partial(self._cheat_actions, name) for name in CHEATS}
        return {"oracle": self._oracle_actions, **cheats}

    def parse_action(self, text: str) -> Call:
        """Take the first line for the command. Stray action tags are dropped, as in OdysseyArena."""
        lines = re.sub("</?action>", "", text).strip().splitlines()
        command = lines[0] if lines else ""
        complaint = "Only the first line was run." if len(lines) > 1 else ""
        return Call("run", {"command": command}, complaint)

    def apply(self, action: Json) -> Observation:
        self.last_output = execute(self.installation, action["command"])
        if self.last_output.label in _NOT_UNDERSTOOD:
            self._steps_not_understood.append(len(self.steps) + 1)
        return self.observe(self.last_output.text, ok=self.last_output.ok)

    def observe(self, message: str, *, ok: bool = True) -> Observation:
        """Show the message and no data, because reading the errors is the task."""
        return Observation(message or "The terminal is ready.", ok, done=self.is_over())

    def state_data(self) -> Json:
        """Return the installed version of Python and of each package."""
        versions = {}
        if self.installation.python:
            versions["python"] = str(self.installation.python)
        for name, version in sorted(self.installation.installed.items()):
            versions[name] = str(version)
        return versions

    def state_key(self) -> Hashable:
        return self.installation.python, frozenset(self.installation.installed.items())

    def is_over(self) -> bool:
        return self.last_output.label == "project_ok"

    def check_failure(self, check_name: str) -> str:
        if self.is_over():
            return ""
        output = execute(self.installation, RUN_PROJECT)
        actual = "it would now, but was not run again" if output.ok else " ".join(output.text.split())
        return f"wanted `{RUN_PROJECT}` to succeed, and found: {actual}"

    def view(self) -> Sequence[Json]:
        return (view.table("Installed", self.state_data()),)

    def metrics(self) -> Json:
        solved = self.is_over()
        # The oracle, which knows the instance, takes a while to find its solution. Only a solved episode needs it.
        shortest = len(self._oracle_actions()) if solved else None
        metrics = search_metrics(self.steps, solved, shortest, self.max_steps)
        metrics["success_by_step_random"] = success_curve(random_success_steps(self.instance), self.max_steps)
        return metrics

    def own_diagnoses(self) -> Iterable[Diagnosis]:
        if len(self._steps_not_understood) >= REPEATS:
            detail = f"{len(self._steps_not_understood)} commands, or the names in them, do not exist"
            yield Diagnosis("invented action", self._steps_not_understood[0], detail)
        if self.installation.python and self.installation.run_project().ok:
            yield Diagnosis("solved but never run", None, f"`{RUN_PROJECT}` would have succeeded")

    def _oracle_actions(self) -> list[Json]:
        commands = solve(self.instance) or []
        return [{"command": command} for command in commands]

    def _cheat_actions(self, name: str) -> Iterator[Json]:
        for command in Terminal(self.instance).follow(CHEATS[name]):
            yield {"command": command}
