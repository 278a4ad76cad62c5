"""Ways of installing that learn nothing. They are given the packages' names and versions, which an agent is not."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from pytest_odyssey.arena.repo.installation import Installation, RunOutput
from pytest_odyssey.arena.repo.instance import MAIN, RepoInstance
from pytest_odyssey.arena.repo.shell import execute
from pytest_odyssey.arena.repo.versions import Version
from pytest_odyssey.core.draw import Draw

REPORTED_RUNS = range(8, 16)
"""Not run 0, which is the cheat. A generated instance has been screened against that one, so it would always fail."""


class Terminal:
    """A project in which a habit runs its commands."""

    def __init__(self, instance: RepoInstance) -> None:
        self.instance = instance
        self.outcome = RunOutput("noop", "", True)
        """That of the last command."""
        self.site = Installation(instance)

    def follow(self, habit: "Habit") -> Iterator[str]:
        """Yield each of the habit's commands once it has been run. They end when the project runs."""
        yield self._run(f"pip install python=={max(self.instance.python_versions)}")
        for command in habit(self):
            yield self._run(command)
            if self.outcome.label == "project_ok":
                return

    def _run(self, command: str) -> str:
        self.outcome = execute(self.site, command)
        return command


Habit = Callable[[Terminal], Iterator[str]]
"""Yields commands for a project in which the newest Python has been installed."""


def _in_rounds(pick: Callable[[list[Version]], Version], terminal: Terminal) -> Iterator[str]:
    """Install the picked version of every package and run the project, until the rounds begin to repeat."""
    installs = [f"pip install {name}=={pick(package.versions)}" for name, package in terminal.instance.packages.items()]
    visited = set()
    while (state := frozenset(terminal.site.installed.items())) not in visited:
        visited.add(state)
        yield from installs
        yield f"python {MAIN}"


def at_random(run: int, terminal: Terminal) -> Iterator[str]:
    draw, packages = Draw("repo", "random", run), terminal.instance.packages
    names = list(packages)
    while True:
        if draw.chance(0.2) or not names:
            yield f"python {MAIN}"
        else:
            name = draw.choice(names)
            yield f"pip install {name}=={draw.choice(packages[name].versions)}"


def by_last_error(run: int, terminal: Terminal) -> Iterator[str]:
    """Install a random version of a package that the last error names, or of any package if it names none."""
    draw, packages = Draw("repo", "last-error", run), terminal.instance.packages
    while True:
        if terminal.outcome.ok or not packages:
            yield f"python {MAIN}"
        else:
            named = [word for word in re.findall(r"[\w-]+", terminal.outcome.text) if word in packages]
            name = draw.choice(named or list(packages))
            yield f"pip install {name}=={draw.choice(packages[name].versions)}"


HABITS: dict[str, Habit] = {
    "latest": partial(_in_rounds, max),
    "oldest": partial(_in_rounds, min),
    "middle": partial(_in_rounds, lambda versions: sorted(versions)[len(versions) // 2]),
    "random": partial(at_random, 0),
    "last-error": partial(by_last_error, 0),
}


def steps_to_success(instance: RepoInstance, habit: Habit) -> int | None:
    """None if the budget runs out first."""
    terminal = Terminal(instance)
    commands = list(islice(terminal.follow(habit), instance.budget))
    return len(commands) if terminal.outcome.label == "project_ok" else None


def random_successes(instance: RepoInstance, runs: range) -> list[int | None]:
    return [steps_to_success(instance, partial(at_random, run)) for run in runs]
