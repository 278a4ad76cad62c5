"""Searches for the versions with which a project runs, whatever it may take to install them.

This is a constraint satisfaction problem. Each package is a variable, whose values are its versions and "left out".
Almost every constraint is between two packages, and is worked out beforehand as a table of choices that clash. The
search backtracks, with forward checking: each choice strikes what clashes with it from the other packages' options.

A hidden rule makes scripts fail when certain versions are installed together. It may involve more than two packages,
and so is checked as the search goes.
"""

from collections import defaultdict
from collections.abc import Iterator

from pytest_odyssey.arena.repo.installation import Installation, call_error
from pytest_odyssey.arena.repo.instance import RepoInstance, listed_for
from pytest_odyssey.arena.repo.versions import Version, satisfies

Choice = Version | None
"""A version of a package, or None to leave the package out."""
OptionsByPackage = dict[str, list[Choice]]

_MAX_GUESSES = 20_000


class VersionSearch:
    """A version search finds sets of versions with which all of a project's entrypoints succeed.

    With `installable`, the versions must also suit this Python and each other's dependencies and conflicts. A script
    checks none of that when it runs, but such versions are easy to install.
    """

    def __init__(self, instance: RepoInstance, python: Version, *, installable: bool) -> None:
        self._instance = instance
        self._guesses = 0
        self._options = {name: self._all_choices(name) for name in instance.packages}
        self._clashes: dict[tuple[str, Choice], dict[str, set[Choice]]] = defaultdict(lambda: defaultdict(set))
        """For a package and a choice for it, the choices for each other package that this rules out."""
        self._hidden_rules = [rule for rule in instance.hidden_rules if any(map(rule.covers, instance.entrypoints))]

        used_packages: set[str] = set()
        for path in instance.entrypoints:
            used_packages |= instance.scripts[path].used_packages
        self._require_scripts_calls()
        self._require_packages_calls(used_packages)
        self._require_consistency(used_packages)
        if installable:
            for name, package in instance.packages.items():
                for version in package.versions:
                    self._require_installable(name, version, python)

    def solutions(self) -> Iterator[dict[str, Version]]:
        """Yield sets of versions that work. The search is bounded, so it may end before it has found them all."""
        return self._extend({}, self._options)

    # Stating the constraints.

    def _require_scripts_calls(self) -> None:
        """Keep only the choices that serve the calls which the entrypoints make themselves."""
        instance = self._instance
        for path in instance.entrypoints:
            for call in instance.scripts[path].calls:
                options = self._options[call.provider]
                self._options[call.provider] = [choice for choice in options if not call_error(instance, call, choice)]

    def _require_packages_calls(self, used_packages: set[str]) -> None:
        """A version that a script uses clashes with each choice that cannot serve the calls it makes."""
        instance = self._instance
        for name in used_packages:
            for version, calls in instance.symbol_requires.get(name, {}).items():
                for call in calls:
                    for choice in self._all_choices(call.provider):
                        if call_error(instance, call, choice):
                            self._add_clash(name, version, call.provider, choice)

    def _require_consistency(self, used_packages: set[str]) -> None:
        """Where a rule says that packages must share a version with another, their anchor, differing versions clash."""
        packages = self._instance.packages
        for rule in self._instance.consistency_rules:
            if not rule.concerns(used_packages):
                continue
            for member in rule.packages:
                for anchor_version in packages[rule.anchor].versions:
                    for member_version in packages[member].versions:
                        if not rule.agree(anchor_version, member_version):
                            self._add_clash(rule.anchor, anchor_version, member, member_version)

    def _require_installable(self, name: str, version: Version, python: Version) -> None:
        instance = self._instance
        # Missing dependencies can be installed first. Any other failure in an empty project rules the version out.
        output = Installation(instance, python).install(name, version)
        if output.label not in ("installed", "missing_deps"):
            self._options[name] = [choice for choice in self._options[name] if choice != version]
        if instance.packages[name].priority != "low":
            for other, allowed in listed_for(instance.version_dependencies, name, version):
                for choice in self._all_choices(other):
                    if choice is None or not satisfies(choice, allowed):
                        self._add_clash(name, version, other, choice)
        for other, sign, bound, _ in listed_for(instance.version_conflicts, name, version):
            for other_version in instance.packages[other].versions:
                if satisfies(other_version, [(sign, bound)]):
                    self._add_clash(name, version, other, other_version)

    def _all_choices(self, name: str) -> list[Choice]:
        """Leaving a package out comes first, so that the search prefers to install little."""
        return [None, *self._instance.packages[name].versions]

    def _add_clash(self, name: str, version: Version, other: str, other_choice: Choice) -> None:
        self._clashes[name, version][other].add(other_choice)
        self._clashes[other, other_choice][name].add(version)

    # Searching.

    def _extend(self, chosen: dict[str, Version], options: OptionsByPackage) -> Iterator[dict[str, Version]]:
        """Yield each way to complete the chosen versions, given the options that the undecided packages have left."""
        undecided = self._avoid_hidden_rules(chosen, options)
        if undecided is None:
            return
        if not undecided:
            yield chosen
            return

        name = _most_constrained(undecided)
        for choice in undecided[name]:
            self._guesses += 1
            if self._guesses > _MAX_GUESSES:
                return
            clashes = self._clashes[name, choice]
            if choice in clashes.get(name, ()):  # an instance may tie a package to itself
                continue
            remaining = dict(undecided)
            del remaining[name]
            for other in clashes.keys() & remaining.keys():
                remaining[other] = [option for option in remaining[other] if option not in clashes[other]]
            if all(remaining.values()):
                extended = chosen if choice is None else chosen | {name: choice}
                yield from self._extend(extended, remaining)

    def _avoid_hidden_rules(self, chosen: dict[str, Version], options: OptionsByPackage) -> OptionsByPackage | None:
        """Return the options without those that would make a hidden rule fire. None if one fires already."""
        for rule in self._hidden_rules:
            unmet_triggers = []
            for name, versions in rule.when:
                if name not in chosen or not satisfies(chosen[name], versions):
                    unmet_triggers.append((name, versions))
            if not unmet_triggers:
                return None
            name, versions = unmet_triggers[0]
            if len(unmet_triggers) == 1 and name in options:
                harmless = [choice for choice in options[name] if choice is None or not satisfies(choice, versions)]
                options = options | {name: harmless}
        return options


def _most_constrained(undecided: OptionsByPackage) -> str:
    """Choose the package to decide next: one that is not optional if there is any, and then by fewest options."""

    def rank(name: str) -> tuple[bool, int]:
        options = undecided[name]
        is_optional = len(options) > 1 and None in options
        return is_optional, len(options)

    return min(undecided, key=rank)
