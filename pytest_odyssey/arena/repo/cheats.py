"""Plays Repo by simple policies that learn nothing. A generated task must defeat them all.

The goal in Repo is to install versions of packages with which a project runs. To make them a stricter test, these
policies are given the packages' names and versions, which an agent has to discover.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from pytest_odyssey.arena.repo.installation import Installation
from pytest_odyssey.arena.repo.instance import RepoInstance
from pytest_odyssey.arena.repo.shell import NO_OUTPUT, RUN_PROJECT, execute
from pytest_odyssey.arena.repo.versions import Version
from pytest_odyssey.core.draw import Draw

_REPORTED_RUNS = range(8, 16)
"""The numbers of the random policy's runs that the metrics show. Run 0 is left out: instances are made to defeat it."""
_CHANCE_TO_RUN_PROJECT = 0.2

InstallPolicy = Callable[["Terminal"], Iterator[str]]
"""Yields commands, and may read each one's output from the terminal. The newest Python is already installed."""


class Terminal:
    """A terminal runs a policy's commands in a fresh installation."""

    def __init__(self, instance: RepoInstance) -> None:
        self.instance = instance
        self.installation = Installation(instance)
        self.last_output = NO_OUTPUT

    @property
    def project_has_run(self) -> bool:
        return self.last_output.label == "project_ok"

    def follow(self, policy: InstallPolicy) -> Iterator[str]:
        """Run the policy's commands until the project runs, and yield each one after running it."""
        install_python = f"pip install python=={max(self.instance.python_versions)}"
        self.last_output = execute(self.installation, install_python)
        yield install_python
        for command in policy(self):
            self.last_output = execute(self.installation, command)
            yield command
            if self.project_has_run:
                return


def _install_all(pick: Callable[[list[Version]], Version], terminal: Terminal) -> Iterator[str]:
    """Install the picked version of every package and run the project. Repeat until a state comes round again."""
    installs = [f"pip install {name}=={pick(package.versions)}" for name, package in terminal.instance.packages.items()]
    visited_states = set()
    while True:
        state = frozenset(terminal.installation.installed.items())
        if state in visited_states:
            return
        visited_states.add(state)
        yield from installs
        yield RUN_PROJECT


def _middle_version(versions: list[Version]) -> Version:
    return sorted(versions)[len(versions) // 2]


def at_random(run: int, terminal: Terminal) -> Iterator[str]:
    """Install random versions of random packages, and now and then run the project. `run` chooses the random stream."""
    draw = Draw("repo", "random", run)
    packages = terminal.instance.packages
    names = list(packages)
    while True:
        if draw.chance(_CHANCE_TO_RUN_PROJECT) or not names:
            yield RUN_PROJECT
        else:
            name = draw.choice(names)
            yield f"pip install {name}=={draw.choice(packages[name].versions)}"


def by_last_error(run: int, terminal: Terminal) -> Iterator[str]:
    """Install a random version of a package that the last error names, or of any package if it names none."""
    draw = Draw("repo", "last-error", run)
    packages = terminal.instance.packages
    while True:
        if terminal.last_output.ok or not packages:
            yield RUN_PROJECT
        else:
            named = [word for word in re.findall(r"[\w-]+", terminal.last_output.text) if word in packages]
            name = draw.choice(named or list(packages))
            yield f"pip install {name}=={draw.choice(packages[name].versions)}"


CHEATS: dict[str, InstallPolicy] = {
    "latest": partial(_install_all, max),
    "oldest": partial(_install_all, min),
    "middle": partial(_install_all, _middle_version),
    "random": partial(at_random, 0),
    "last-error": partial(by_last_error, 0),
}


def steps_to_success(instance: RepoInstance, policy: InstallPolicy) -> int | None:
    """Return how many steps the policy takes to make the project run, or None if the budget runs out first."""
    terminal = Terminal(instance)
    commands = list(islice(terminal.follow(policy), instance.budget))
    return len(commands) if terminal.project_has_run else None


def random_success_steps(instance: RepoInstance) -> list[int | None]:
    """Return `steps_to_success` for several runs of the random policy."""
    return [steps_to_success(instance, partial(at_random, run)) for run in _REPORTED_RUNS]
