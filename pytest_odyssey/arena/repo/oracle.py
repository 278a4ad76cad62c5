"""Solves a Repo instance, knowing its whole file.

It works in two stages. `version_search` finds a target, which is a set of versions with which the project runs. This
module then finds commands that get there. That takes planning too, since one install may undo another.
"""

from itertools import islice

from pytest_odyssey.arena.repo.installation import Installation
from pytest_odyssey.arena.repo.instance import RepoInstance, listed_for
from pytest_odyssey.arena.repo.shell import RUN_PROJECT, execute
from pytest_odyssey.arena.repo.version_search import VersionSearch
from pytest_odyssey.arena.repo.versions import Version

_MAX_TARGETS_PER_SEARCH = 20
_MAX_COMMANDS_PER_PACKAGE = 20


def solve(instance: RepoInstance) -> list[str] | None:
    """Return commands that make the project run, or None if it finds none. They are few, but may not be the fewest."""
    for python in sorted(instance.python_versions, reverse=True):
        for installable in (True, False):  # first try only versions that suit each other's dependencies and conflicts
            search = VersionSearch(instance, python, installable=installable)
            for target in islice(search.solutions(), _MAX_TARGETS_PER_SEARCH):
                commands = _commands_towards(instance, python, target)
                if commands is not None:
                    return _without_needless_commands(instance, python, commands)
    return None


def _commands_towards(instance: RepoInstance, python: Version, target: dict[str, Version]) -> list[str] | None:
    """Move greedily towards the target until the project would run. Return None if that gets stuck or loops."""
    installation = Installation(instance, python)
    max_commands = _MAX_COMMANDS_PER_PACKAGE * len(instance.packages)
    commands: list[str] = []
    visited_states = set()
    while not installation.run_project().ok:
        state = frozenset(installation.installed.items())
        if state in visited_states or len(commands) > max_commands:
            return None
        visited_states.add(state)
        command = _best_install(installation, target) or _unblocking_command(installation, target)
        if command is None:
            return None
        commands.append(command)
        execute(installation, command)
    return commands


def _best_install(installation: Installation, target: dict[str, Version]) -> str | None:
    """Return the best install of a target version that would succeed now, if there is one.

    An install that changes other packages comes first, so that later ones can put right what it upsets. Beyond that,
    the best is the one that leaves most packages on target.
    """
    merits = {}
    for name, version in target.items():
        copy = Installation(installation.instance, installation.python, dict(installation.installed))
        if copy.install(name, version).label != "installed":
            continue
        moves_others = copy.installed != (installation.installed | {name: version})
        packages_on_target = len(copy.installed.items() & target.items())
        merits[f"pip install {name}=={version}"] = (moves_others, packages_on_target)
    return max(merits, key=lambda command: merits[command], default=None)


def _unblocking_command(installation: Installation, target: dict[str, Version]) -> str | None:
    """Return a command that may clear the way when no target version can be installed."""
    installed = installation.installed
    # A target version may demand a dependency that the project itself does not need.
    for name, version in target.items():
        if installed.get(name) == version:
            continue
        for dependency, _ in listed_for(installation.instance.version_dependencies, name, version):
            if dependency not in installed and dependency not in target:
                return f"pip install {dependency}"
    # Or it may conflict with something that is off target.
    for name, version in installed.items():
        if target.get(name) != version:
            return f"pip uninstall {name}"
    return None


def _without_needless_commands(instance: RepoInstance, python: Version, commands: list[str]) -> list[str]:
    """Drop each command that the project runs without, last first. Return a whole episode with the rest."""
    install_python = f"pip install python=={python}"
    for index in reversed(range(len(commands))):
        fewer = commands[:index] + commands[index + 1 :]
        installation = Installation(instance, python)
        for command in fewer:
            execute(installation, command)
        if installation.run_project().ok:
            commands = fewer
    return [install_python, *commands, RUN_PROJECT]
