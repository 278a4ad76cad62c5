"""Solving a project from its file: first the versions to end with, then the commands that get there."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from pytest_odyssey.arena.repo.installation import Installation, call_error
from pytest_odyssey.arena.repo.instance import MAIN, RepoInstance, Use, entry
from pytest_odyssey.arena.repo.shell import execute
from pytest_odyssey.arena.repo.versions import Version, within

Choice = Version | None
"""None leaves the package out."""
Domains = dict[str, list[Choice]]

_MOST_GUESSES = 20_000
_MOST_ENDINGS = 20


def solve(instance: RepoInstance) -> list[str] | None:
    """The shortest list of commands that it finds, from which none can be dropped. None if it finds none.

    It looks first for versions that also suit each other's dependencies and conflicts, since those install easily.
    """
    for python in sorted(instance.python_versions, reverse=True):
        for tidy in (True, False):
            for ending in islice(_Search(instance, python, tidy).endings(), _MOST_ENDINGS):
                if commands := route(instance, python, ending):
                    return commands
    return None


def route(instance: RepoInstance, python: Version, ending: dict[str, Version]) -> list[str] | None:
    """Commands that make the project run, on the way to these versions."""
    site = Installation(instance)
    site.python = python
    commands: list[str] = []
    visited = set()
    while not site.run_project().ok:
        state = frozenset(site.installed.items())
        command = None if state in visited else _next_command(site, ending)
        if command is None or len(commands) > 20 * len(instance.packages):
            return None
        visited.add(state)
        commands.append(command)
        execute(site, command)
    first, last = f"pip install python=={python}", f"python {MAIN}"
    for index in reversed(range(len(commands))):
        fewer = commands[:index] + commands[index + 1 :]
        if succeeds(instance, [first, *fewer, last]):
            commands = fewer
    return [first, *commands, last]


def succeeds(instance: RepoInstance, commands: list[str]) -> bool:
    site = Installation(instance)
    return any(execute(site, command).label == "project_ok" for command in commands)


def _next_command(site: Installation, ending: dict[str, Version]) -> str | None:
    """The install that leaves most packages as they should end, or else whatever may clear the way for one."""
    gains = {}
    for name, version in ending.items():
        trial = Installation(site.instance)
        trial.python, trial.installed = site.python, site.installed
        if trial.install(name, version).label == "installed":
            moves_others = trial.installed != site.installed | {name: version}
            gains[f"pip install {name}=={version}"] = moves_others, len(trial.installed.items() & ending.items())
    if gains:
        return max(gains, key=gains.__getitem__)
    for name, version in ending.items():
        for other, _ in entry(site.instance.version_dependencies, name, version):
            if site.installed.get(name) != version and other not in site.installed and other not in ending:
                return f"pip install {other}"
    stray = [name for name, version in site.installed.items() if ending.get(name) != version]
    return f"pip uninstall {stray[0]}" if stray else None


class _Search:
    """Backtracking over the packages' versions. All ties but hidden rules are between two packages."""

    def __init__(self, instance: RepoInstance, python: Version, tidy: bool) -> None:
        self._instance = instance
        self._guesses = 0
        self._domains: Domains = {name: [None, *each.versions] for name, each in instance.packages.items()}
        self._clashes: dict[tuple[str, Choice], dict[str, set[Choice]]] = defaultdict(lambda: defaultdict(set))
        scripts = [instance.scripts[path] for path in instance.entrypoints]
        touched = {name for script in scripts for name in script.touched}
        for use in (use for script in scripts for use in script.calls):
            self._domains[use.provider] = list(filter(self._serves(use), self._domains[use.provider]))
        for name, package in instance.packages.items():
            for version in package.versions:
                for use in entry(instance.symbol_requires, name, version) if name in touched else ():
                    self._tie(name, version, use.provider, self._serves(use))
                if tidy:
                    self._tie_tidily(name, version, python)
        for rule in instance.consistency_rules:
            for member in rule.packages if touched & {rule.anchor, *rule.packages} else ():
                for version in instance.packages[rule.anchor].versions:
                    self._tie(rule.anchor, version, member, lambda its: not its or rule.agree(version, its))  # noqa: B023
        self._hidden = [rule for rule in instance.hidden_rules if any(map(rule.covers, instance.entrypoints))]

    def endings(self) -> Iterator[dict[str, Version]]:
        return self._extend({}, self._domains)

    def _extend(self, chosen: dict[str, Version], undecided: Domains) -> Iterator[dict[str, Version]]:
        for rule in self._hidden:
            unmet = [(name, bad) for name, bad in rule.when if not (name in chosen and within(chosen[name], bad))]
            if not unmet:
                return
            if len(unmet) == 1 and (name := unmet[0][0]) in undecided:
                harmless = [each for each in undecided[name] if not (each and within(each, unmet[0][1]))]
                undecided = undecided | {name: harmless}
        if not undecided:
            yield chosen
            return
        name = min(
            undecided, key=lambda each: (len(undecided[each]) > 1 and None in undecided[each], len(undecided[each]))
        )
        for choice in undecided[name]:
            self._guesses += 1
            clashes = self._clashes[name, choice]
            if self._guesses > _MOST_GUESSES or choice in clashes.get(name, ()):
                continue
            left = {other: its for other, its in undecided.items() if other != name}
            for other in clashes.keys() & left.keys():
                left[other] = [each for each in left[other] if each not in clashes[other]]
            if all(left.values()):
                yield from self._extend(chosen | ({name: choice} if choice else {}), left)

    def _serves(self, use: Use) -> Callable[[Choice], bool]:
        return lambda choice: not call_error(self._instance, use, choice, None)

    def _tie(self, name: str, version: Version, other: str, suits: Callable[[Choice], bool]) -> None:
        for choice in [None, *self._instance.packages[other].versions]:
            if not suits(choice):
                self._clashes[name, version][other].add(choice)
                self._clashes[other, choice][name].add(version)

    def _tie_tidily(self, name: str, version: Version, python: Version) -> None:
        instance = self._instance
        empty = Installation(instance)
        empty.python = python
        if empty.install(name, version).label not in ("installed", "missing_deps"):
            self._domains[name] = [each for each in self._domains[name] if each != version]
        if instance.packages[name].priority != "low":
            for other, allowed in entry(instance.version_dependencies, name, version):
                self._tie(name, version, other, lambda its: its is not None and within(its, allowed))  # noqa: B023
        for other, sign, bound, _ in entry(instance.version_conflicts, name, version):
            self._tie(name, version, other, lambda its: not its or not within(its, [(sign, bound)]))  # noqa: B023
