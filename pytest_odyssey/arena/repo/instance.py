"""A project's file: its packages, its scripts, and all that ties them together."""

# ruff: noqa: RUF012 (pydantic copies a default for each record)

import re
from collections.abc import Callable, Iterator
from operator import attrgetter, itemgetter
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field, PlainValidator, model_validator

from pytest_odyssey.arena.repo.versions import Operator, Version, read_version
from pytest_odyssey.arena.schemas import ArenaInstance, InstancePart, Name

MAIN = "run.py"
MAX_PACKAGES = 200


def _version(written: object) -> Version:
    if not isinstance(written, str) or not re.fullmatch(r"[0-9]{1,9}\.[0-9]{1,9}", written):
        raise ValueError('wanted a version in quotes, such as "1.2"')
    return read_version(written)


T = TypeVar("T")
Written = Annotated[Version, PlainValidator(_version)]
Range = list[tuple[Operator, Written]]
ByVersion = dict[Name, dict[Written, T]]
Text = Annotated[str, Field(max_length=2000)]
ScriptPath = Annotated[str, Field(pattern=r"^\S{1,200}$")]
Versions = Annotated[list[Written], Field(min_length=1, max_length=100)]


class Package(InstancePart):
    versions: Versions
    priority: Literal["high", "medium", "low"]


class Use(InstancePart):
    """A call of a package's symbol."""

    provider: Name
    module: Text
    symbol: Text
    required_kwargs: list[Text] = []


class Surface(InstancePart):
    modules: list[str] = []
    exports: dict[str, list[str]] = {}
    signatures: dict[str, list[str]] = {}


class ProjectScript(InstancePart):
    calls: list[Use] = []
    imports: list[Name] = []

    @property
    def touched(self) -> set[str]:
        return {*self.imports, *(use.provider for use in self.calls)}


class ConsistencyRule(InstancePart):
    type: Literal["same_major_with_anchor", "same_minor_with_anchor"]
    anchor: Name
    packages: list[Name]
    error: Text

    def agree(self, anchor: Version, member: Version) -> bool:
        return anchor.major == member.major if self.type == "same_major_with_anchor" else anchor == member


class HiddenRule(InstancePart):
    when: Annotated[list[tuple[Name, Range]], Field(min_length=1)]
    scope: list[ScriptPath] = [MAIN]
    error: Text

    def covers(self, script: str) -> bool:
        return any(path in (script, MAIN, "*") for path in self.scope)


class RepoInstance(ArenaInstance):
    python_versions: Versions
    packages: Annotated[dict[Name, Package], Field(max_length=MAX_PACKAGES)]
    version_requires_python: ByVersion[tuple[Operator, Written]] = {}
    version_dependencies: ByVersion[list[tuple[Name, Range]]] = {}
    version_conflicts: ByVersion[list[tuple[Name, Operator, Written, Text]]] = {}
    side_effects: ByVersion[list[tuple[Literal["ensure", "force_high", "force_low", "pin"], Name, Range]]] = {}
    api_surface: ByVersion[Surface] = {}
    symbol_requires: ByVersion[list[Use]] = {}
    scripts: dict[ScriptPath, ProjectScript]
    entrypoints: Annotated[list[ScriptPath], Field(min_length=1)]
    consistency_rules: list[ConsistencyRule] = []
    hidden_rules: list[HiddenRule] = []

    @model_validator(mode="after")
    def _names_only_what_it_lists(self) -> Self:
        for field, package in self._mentions():
            if package not in self.packages:
                raise ValueError(f"{field}: {package} is not among the packages")
        for field in _BY_VERSION:
            for package, entries in getattr(self, field).items():
                for version in entries.keys() - self.packages[package].versions:
                    raise ValueError(f"{field}.{package}: {version} is not among its versions")
        paths = {"entrypoints": self.entrypoints}
        for index, rule in enumerate(self.hidden_rules):
            paths[f"hidden_rules.{index}.scope"] = [path for path in rule.scope if path not in (MAIN, "*")]
        for field, listed in paths.items():
            for path in sorted(set(listed) - self.scripts.keys()):
                raise ValueError(f"{field}: {path} is not among the scripts")
        if MAIN in self.scripts:
            raise ValueError(f"scripts.{MAIN}: this name is kept for running the entrypoints")
        if any(package.lower() == "python" for package in self.packages):
            raise ValueError("packages.python: this name is kept for Python itself")
        return self

    @property
    def budget(self) -> int:
        return self.max_steps or 120

    def _mentions(self) -> Iterator[tuple[str, str]]:
        """Each package that is named, after its field."""
        for field, named in _BY_VERSION.items():
            for package, entries in getattr(self, field).items():
                yield field, package
                for version, listed in entries.items():
                    if named:
                        yield from ((f"{field}.{package}.{version}", name) for name in map(named, listed))
        for path, script in self.scripts.items():
            yield from ((f"scripts.{path}", package) for package in sorted(script.touched))
        for index, rule in enumerate(self.consistency_rules):
            yield from ((f"consistency_rules.{index}", package) for package in (rule.anchor, *rule.packages))
        for index, hidden in enumerate(self.hidden_rules):
            yield from ((f"hidden_rules.{index}.when", package) for package, _ in hidden.when)


_BY_VERSION: dict[str, Callable[[Any], str] | None] = {
    "version_requires_python": None,
    "version_dependencies": itemgetter(0),
    "version_conflicts": itemgetter(0),
    "side_effects": itemgetter(1),
    "api_surface": None,
    "symbol_requires": attrgetter("provider"),
}
"""The fields that are keyed by package and version, with the way to the package that an item of theirs names."""


def entry(table: dict[str, dict[Version, list[T]]], package: str, version: Version) -> list[T]:
    return table.get(package, {}).get(version, [])
