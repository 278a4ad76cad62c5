"""Reads an instance of Repo, which describes a project's packages and scripts, and all that ties them together.

The file format is that of OdysseyArena, "the original". The module `installation` gives these fields their effect.
"""

# ruff: noqa: RUF012 (pydantic copies a default for each record)

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field, PlainValidator, model_validator

from pytest_odyssey.arena.repo.versions import Operator, Version, read_version
from pytest_odyssey.arena.schemas import ArenaInstance, InstancePart, Name

MAIN = "run.py"
"""The script that runs all the entrypoints. An agent passes by running it with success."""
MAX_PACKAGES = 200
_DEFAULT_MAX_STEPS = 120
_EVERY_SCRIPT = (MAIN, "*")
"""Either of these in a hidden rule's scope stands for every script. For `MAIN`, that is an oddity of the original."""


def _parse_version(written: object) -> Version:
    if not isinstance(written, str) or not re.fullmatch(r"[0-9]{1,9}\.[0-9]{1,9}", written):
        raise ValueError('wanted a version in quotes, such as "1.2"')
    return read_version(written)


T = TypeVar("T")
Text = Annotated[str, Field(max_length=2000)]
ScriptPath = Annotated[str, Field(pattern=r"^\S{1,200}$")]
WrittenVersion = Annotated[Version, PlainValidator(_parse_version)]
Versions = Annotated[list[WrittenVersion], Field(min_length=1, max_length=100)]
VersionRange = list[tuple[Operator, WrittenVersion]]
"""Constraints that must all hold, such as [[">=", "1.0"], ["<", "2.0"]]."""
ByVersion = dict[Name, dict[WrittenVersion, T]]
"""A table that is keyed by package and then by version. Most versions have no entry."""

Dependency = tuple[Name, VersionRange]
"""The package that is needed, and its allowed versions."""
Conflict = tuple[Name, Operator, WrittenVersion, Text]
"""The other package, an operator and a bound for the versions of it that conflict, and the reason that is shown."""
SideEffect = tuple[Literal["ensure", "force_high", "force_low", "pin"], Name, VersionRange]
"""How an install changes another package's version, which package that is, and the range to choose from.

`force_low` takes the lowest version in the range, and the others the highest. `ensure` keeps a version that fits.
"""


class Package(InstancePart):
    """A package has several versions, of which one at a time can be installed."""

    versions: Versions
    priority: Literal["high", "medium", "low"]
    """What an install does about the dependencies: high installs them, medium demands them, and low ignores them."""


class SymbolCall(InstancePart):
    """A symbol call is a call of `module.symbol(keyword=...)`, which the providing package must be able to serve."""

    provider: Name
    module: Text
    symbol: Text
    required_kwargs: list[Text] = []


class ApiSurface(InstancePart):
    """An API surface lists the calls that one version of a package can serve."""

    modules: list[str] = []
    exports: dict[str, list[str]] = {}
    """The symbols of each module."""
    signatures: dict[str, list[str]] = {}
    """The keywords that each symbol takes, under "module:symbol"."""


class ProjectScript(InstancePart):
    """A project's script calls some packages, and imports others if they are there."""

    calls: list[SymbolCall] = []
    imports: list[Name] = []

    @property
    def used_packages(self) -> set[str]:
        """The packages that it calls or imports."""
        providers = {call.provider for call in self.calls}
        return providers.union(self.imports)


class ConsistencyRule(InstancePart):
    """A consistency rule says that some packages must share a version with another, their anchor."""

    type: Literal["same_major_with_anchor", "same_minor_with_anchor"]
    """Whether they must share only the major version, or the whole version."""
    anchor: Name
    packages: list[Name]
    error: Text

    def agree(self, anchor: Version, member: Version) -> bool:
        if self.type == "same_major_with_anchor":
            return anchor.major == member.major
        return anchor == member

    def concerns(self, used_packages: set[str]) -> bool:
        """Say whether the rule applies to a script that uses these packages."""
        return self.anchor in used_packages or not used_packages.isdisjoint(self.packages)


class HiddenRule(InstancePart):
    """A hidden rule says that a certain combination of installed versions makes some scripts fail."""

    when: Annotated[list[tuple[Name, VersionRange]], Field(min_length=1)]
    """It fires when each of these packages is installed in a version of its range."""
    scope: list[ScriptPath] = [MAIN]
    """The scripts that then fail."""
    error: Text

    def covers(self, script: str) -> bool:
        return any(path == script or path in _EVERY_SCRIPT for path in self.scope)


class RepoInstance(ArenaInstance):
    """A Repo instance describes a project and the packages that can be installed, under the original's field names."""

    python_versions: Versions
    packages: Annotated[dict[Name, Package], Field(max_length=MAX_PACKAGES)]

    # What matters when a version is installed.
    version_requires_python: ByVersion[tuple[Operator, WrittenVersion]] = {}
    version_dependencies: ByVersion[list[Dependency]] = {}
    version_conflicts: ByVersion[list[Conflict]] = {}
    side_effects: ByVersion[list[SideEffect]] = {}

    # What matters when a script runs.
    api_surface: ByVersion[ApiSurface] = {}
    symbol_requires: ByVersion[list[SymbolCall]] = {}
    """The calls that a version makes of other packages."""
    scripts: dict[ScriptPath, ProjectScript]
    entrypoints: Annotated[list[ScriptPath], Field(min_length=1)]
    """The scripts that `MAIN` runs."""
    consistency_rules: list[ConsistencyRule] = []
    hidden_rules: list[HiddenRule] = []

    @property
    def budget(self) -> int:
        """The number of steps that an agent gets."""
        return self.max_steps or _DEFAULT_MAX_STEPS

    @model_validator(mode="after")
    def _names_only_what_it_lists(self) -> Self:
        for field, package in self._package_mentions():
            if package not in self.packages:
                raise ValueError(f"{field}: {package} is not among the packages")
        for field, package, by_version in self._tables_by_version():
            if unknown_versions := by_version.keys() - self.packages[package].versions:
                raise ValueError(f"{field}.{package}: {min(unknown_versions)} is not among its versions")
        for field, paths in self._script_mentions():
            if unknown_paths := paths - self.scripts.keys():
                raise ValueError(f"{field}: {min(unknown_paths)} is not among the scripts")
        if MAIN in self.scripts:
            raise ValueError(f"scripts.{MAIN}: this name is kept for running the entrypoints")
        if any(package.lower() == "python" for package in self.packages):
            raise ValueError("packages.python: this name is kept for Python itself")
        return self

    def _tables_by_version(self) -> Iterator[tuple[str, str, dict[Version, Any]]]:
        """Yield the name of each `ByVersion` field, with each package in it and that package's entries."""
        for field in _FIELDS_BY_VERSION:
            for package, by_version in getattr(self, field).items():
                yield field, package, by_version

    def _package_mentions(self) -> Iterator[tuple[str, str]]:
        """Yield each place in the file that names a package, with that package."""
        for field, package, by_version in self._tables_by_version():
            yield field, package
            for version, entry in by_version.items():
                for other in _packages_named_in(field, entry):
                    yield f"{field}.{package}.{version}", other
        for path, script in self.scripts.items():
            for package in sorted(script.used_packages):
                yield f"scripts.{path}", package
        for index, rule in enumerate(self.consistency_rules):
            for package in (rule.anchor, *rule.packages):
                yield f"consistency_rules.{index}", package
        for index, hidden_rule in enumerate(self.hidden_rules):
            for package, _ in hidden_rule.when:
                yield f"hidden_rules.{index}.when", package

    def _script_mentions(self) -> Iterator[tuple[str, set[str]]]:
        """Yield each place in the file that names scripts, with those scripts."""
        yield "entrypoints", set(self.entrypoints)
        for index, rule in enumerate(self.hidden_rules):
            yield f"hidden_rules.{index}.scope", set(rule.scope).difference(_EVERY_SCRIPT)


_FIELDS_BY_VERSION = (
    "version_requires_python",
    "version_dependencies",
    "version_conflicts",
    "side_effects",
    "api_surface",
    "symbol_requires",
)


def _packages_named_in(field: str, entry: Any) -> list[str]:
    """Return the other packages that are named in one version's entry of a `ByVersion` field."""
    match field:
        case "version_dependencies":
            return [package for package, _ in entry]
        case "version_conflicts":
            return [package for package, _, _, _ in entry]
        case "side_effects":
            return [package for _, package, _ in entry]
        case "symbol_requires":
            return [call.provider for call in entry]
    return []


def listed_for(table: dict[str, dict[Version, list[T]]], package: str, version: Version) -> list[T]:
    """Return what a `ByVersion` table lists for this version of this package, which may be nothing."""
    return table.get(package, {}).get(version, [])
