"""Generates instances of Repo, in which an agent must install versions of packages with which a project runs.

A solution is planted first, by choosing one version of each package. Every dependency, conflict, call and rule is then
drawn so that the planted versions satisfy it.

An agent could get far by changing whichever package an error names. So each project also has a trap. One package, the
host, installs the newest release of two others, its companions. But they work only if their version equals the host's.
The error for this names the host, and no error names a companion.
"""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from pytest_odyssey.arena.generator_contract import BadInstance, Draws, ProvedInstance
from pytest_odyssey.arena.repo.cheats import CHEATS, steps_to_success
from pytest_odyssey.arena.repo.installation import import_error, keyword_error
from pytest_odyssey.arena.repo.instance import MAX_PACKAGES, RepoInstance, SymbolCall
from pytest_odyssey.arena.repo.oracle import solve
from pytest_odyssey.arena.repo.versions import Version
from pytest_odyssey.arena.schemas import ArenaLevel, Share, Span, Steps
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.resources import material

_PYTHONS = ["3.8", "3.9", "3.10", "3.11"]
# A priority says what an install does about dependencies: high installs them, medium demands them, low ignores them.
# A side effect moves another package to some version. A value that is listed twice is drawn twice as often.
_PRIORITIES = ("high", "medium", "medium", "low")
_SIDE_EFFECT_KINDS = ("ensure", "ensure", "force_high", "force_low", "pin")

_COMPANION_COUNT = 2
_BASE_LIBRARY_COUNT = 2
"""The first packages in the order of dependence are base libraries, on which most others depend."""
_SYMBOLS_PER_MODULE = 4
_KEYWORDS_PER_PACKAGE = 8
_MAX_KEYWORDS_PER_SYMBOL = 4
_MAX_EXTRA_SCRIPT_CALLS = 4
_IMPORTS_PER_SCRIPT = 2
_MAX_MEMBERS_PER_RULE = 3

_CHANCE_OF_MAJOR_RELEASE = 0.35
_CHANCE_OF_PYTHON_CONSTRAINT = 0.3
_CHANCE_TO_NEED_BASE_LIBRARY = 0.85
_CHANCE_OF_BOTH_BOUNDS = 0.75
_CHANCE_OF_SIDE_EFFECT = 0.75
_CHANCE_OF_KEYWORD_FROM_PACKAGE = 0.7
_CHANCE_OF_KEYWORD_FROM_SCRIPT = 0.6
_CHANCE_TO_SHARE_WHOLE_VERSION = 0.3

SmallCount = Annotated[int, Field(strict=True, ge=0, le=40)]


class RepoLevel(ArenaLevel):
    """A Repo level sets the size of the project, and how many ties and traps it has."""

    max_steps: Steps = 120
    packages: Span[Annotated[int, Field(strict=True, ge=4, le=MAX_PACKAGES)]] = (10, 11)
    versions: Span[Annotated[int, Field(strict=True, ge=2, le=30)]] = (3, 9)
    """The number of versions that each package has."""
    dependencies: SmallCount = 4
    """The most dependencies that one version has, besides the two base libraries."""
    scripts: Annotated[SmallCount, Field(ge=1)] = 5
    conflicts: Share = 0.3
    """The chance that a version outside the planted solution has a conflict."""
    hidden_rules: Span[SmallCount] = (1, 2)
    consistency_rules: Span[SmallCount] = (1, 2)


def draft(level: RepoLevel, draws: Draws) -> ProvedInstance:
    """Draw a project. Raises BadInstance unless it is solvable, takes real work, and defeats every simple policy."""
    written = _ProjectDrawer(level, draws.rules).draw_instance()
    instance = RepoInstance.model_validate(written)
    for name, policy in CHEATS.items():
        if steps_to_success(instance, policy):
            raise BadInstance(f"cheat:{name} passes it")
    solution = solve(instance)
    if not solution or len(solution) > level.max_steps:
        raise BadInstance("no solution was found within `max_steps`")
    if len(solution) < len(instance.packages) / 2:
        raise BadInstance("most of its packages do not matter")
    return ProvedInstance(written, instance)


class _ProjectDrawer:
    """A project drawer draws the packages and plants a solution when it is made. `draw_instance` draws the rest.

    Its methods return parts of an instance as they stand in a file. The module `instance` describes their shapes.
    """

    def __init__(self, level: RepoLevel, draw: Draw) -> None:
        self._level = level
        self._draw = draw
        self._words = material("arena/repo.yaml")

        # Give each package its role.
        self._all_packages = [f"pkg{index}" for index in range(draw.integer(*level.packages))]
        shuffled = draw.shuffled(self._all_packages)
        self._companions = shuffled[:_COMPANION_COUNT]
        self._dependency_order = shuffled[_COMPANION_COUNT:]
        """A package depends only on those before it here."""
        self._host = self._dependency_order[-1]
        self._visible_packages = [name for name in self._all_packages if name not in self._companions]
        """The packages that scripts, conflicts and errors may name."""

        # Draw the versions, and plant the solution among them.
        self._versions = {name: self._draw_versions() for name in self._visible_packages}
        self._planted = {name: draw.choice(self._versions[name]) for name in self._visible_packages}
        self._priority = {name: draw.choice(_PRIORITIES) for name in self._visible_packages}

        # Set the trap. A companion has one release more than the host, so its newest is never the right one.
        self._priority[self._host] = "high"  # only such a package installs what it depends on
        host_versions = self._versions[self._host]
        for name in self._companions:
            self._versions[name] = [*host_versions, self._draw_release_after(host_versions[-1])]
            self._planted[name] = self._planted[self._host]
            self._priority[name] = "low"

        self._surfaces = {name: self._draw_surfaces(name) for name in self._all_packages}

    def draw_instance(self) -> Json:
        dependencies = self._for_each_version(self._draw_dependencies)
        scripts = self._draw_scripts()
        python_constraints = self._for_each_version(self._draw_python_constraint)
        conflicts = self._for_each_version(self._draw_conflicts)
        side_effects = self._for_each_version(partial(self._draw_side_effects, dependencies))
        package_calls = self._for_each_version(partial(self._draw_package_calls, dependencies))
        consistency_rules = self._draw_consistency_rules()
        consistency_rules.append(_consistency_rule(self._host, self._companions, whole_version=True))
        hidden_rule_count = self._draw.integer(*self._level.hidden_rules)
        hidden_rules = [self._draw_hidden_rule(list(scripts)) for _ in range(hidden_rule_count)]

        packages = {}
        for name in self._all_packages:
            versions = [str(version) for version in self._versions[name]]
            packages[name] = {"versions": versions, "priority": self._priority[name]}
        return {
            "max_steps": self._level.max_steps,
            "python_versions": _PYTHONS,
            "packages": packages,
            "version_requires_python": python_constraints,
            "version_dependencies": dependencies,
            "version_conflicts": conflicts,
            "side_effects": side_effects,
            "api_surface": self._surfaces,
            "symbol_requires": package_calls,
            "scripts": scripts,
            "entrypoints": list(scripts),
            "consistency_rules": consistency_rules,
            "hidden_rules": hidden_rules,
            # OdysseyArena's files have these too, to no effect.
            "project_requires_python": [">=", _PYTHONS[0]],
            "project_requires_packages": [],
            "implicit_project_dependencies": [],
            "project_calls": [],
        }

    def _for_each_version(self, draw_entry: Callable[[str, Version], list[Any]]) -> Json:
        """Fill a table that is keyed by package and version. Empty entries are left out, and so are the companions."""
        table: Json = {}
        for name in self._visible_packages:
            table[name] = {}
            for version in self._versions[name]:
                if entry := draw_entry(name, version):
                    table[name][str(version)] = entry
        return table

    # Versions, and the calls that they can serve.

    def _draw_versions(self) -> list[Version]:
        first = Version(major=self._draw.integer(0, 1), minor=0)
        count = self._draw.integer(*self._level.versions)
        versions = [first]
        while len(versions) < count:
            versions.append(self._draw_release_after(versions[-1]))
        return versions

    def _draw_release_after(self, version: Version) -> Version:
        if self._draw.chance(_CHANCE_OF_MAJOR_RELEASE):
            return Version(version.major + 1, 0)
        return Version(version.major, version.minor + 1)

    def _draw_surfaces(self, name: str) -> Json:
        """Draw the API of each version. Symbols and keywords come and go, so a newer version is not always better."""
        draw = self._draw
        possible_symbols = {}
        for module in self._words["modules"]:
            possible_symbols[f"{name}.{module}"] = draw.sample(self._words["symbols"], _SYMBOLS_PER_MODULE)
        possible_keywords = draw.sample(self._words["keywords"], _KEYWORDS_PER_PACKAGE)

        surfaces = {}
        for version in self._versions[name]:
            # A module's first symbol is in every version.
            exports = {}
            for module, (permanent, *optional) in possible_symbols.items():
                exports[module] = [permanent, *draw.sample(optional, draw.integer(1, len(optional)))]
            signatures = {}
            for module, symbols in exports.items():
                for symbol in symbols:
                    keyword_count = draw.integer(1, _MAX_KEYWORDS_PER_SYMBOL)
                    signatures[f"{module}:{symbol}"] = draw.sample(possible_keywords, keyword_count)
            surfaces[str(version)] = {"modules": list(possible_symbols), "exports": exports, "signatures": signatures}
        return surfaces

    # What happens when a version is installed.

    def _draw_python_constraint(self, name: str, version: Version) -> list[str]:
        if self._draw.chance(_CHANCE_OF_PYTHON_CONSTRAINT):
            return [">=", self._draw.choice(_PYTHONS)]
        return []

    def _draw_dependencies(self, name: str, version: Version) -> list[Any]:
        if name == self._host:
            # This range has no upper end, which is why the companions come in their newest release.
            return [[companion, [[">=", str(version)]]] for companion in self._companions]
        draw = self._draw
        earlier = self._dependency_order[: self._dependency_order.index(name)]
        base_libraries = earlier[:_BASE_LIBRARY_COUNT]
        other_libraries = earlier[_BASE_LIBRARY_COUNT:]
        count = draw.integer(0, min(self._level.dependencies, len(other_libraries)))
        needed = draw.sample(other_libraries, count)
        needed += [library for library in base_libraries if draw.chance(_CHANCE_TO_NEED_BASE_LIBRARY)]
        return [[library, self._draw_range_around_planted(library)] for library in needed]

    def _draw_side_effects(self, dependencies: Json, name: str, version: Version) -> list[Any]:
        """Draw how installing this version moves the packages that it depends on."""
        if self._priority[name] != "high" or name == self._host:
            return []
        effects = []
        for other, allowed in dependencies[name].get(str(version), ()):
            if not self._draw.chance(_CHANCE_OF_SIDE_EFFECT):
                continue
            kind = self._draw.choice(_SIDE_EFFECT_KINDS)
            if kind == "pin":
                effects.append([kind, other, [["==", str(self._planted[other])]]])
            else:
                effects.append([kind, other, allowed])
        return effects

    def _draw_conflicts(self, name: str, version: Version) -> list[Any]:
        if version == self._planted[name] or not self._draw.chance(self._level.conflicts):
            return []
        other = self._draw.choice([package for package in self._visible_packages if package != name])
        sign, bound = self._draw_constraint_excluding_planted(other)
        return [[other, sign, bound, f"it does not work with {other}{sign}{bound}."]]

    def _draw_range_around_planted(self, name: str) -> list[list[str]]:
        """Draw a range that holds the package's planted version. It may be open at one end."""
        draw = self._draw
        versions = self._versions[name]
        planted_index = versions.index(self._planted[name])
        lower_bound = [">=", str(draw.choice(versions[: planted_index + 1]))]
        upper_bound = ["<=", str(draw.choice(versions[planted_index:]))]
        if draw.chance(_CHANCE_OF_BOTH_BOUNDS):
            return [lower_bound, upper_bound]
        return [draw.choice([lower_bound, upper_bound])]

    def _draw_constraint_excluding_planted(self, name: str) -> list[str]:
        """Draw a constraint that some of the package's versions meet, and its planted version does not."""
        planted = self._planted[name]
        bound = self._draw.choice([version for version in self._versions[name] if version != planted])
        sign = ">=" if bound > planted else "<="
        return [sign, str(bound)]

    # What happens when a script runs.

    def _draw_scripts(self) -> Json:
        """Draw scripts that call the later half of the packages. The earlier half is mostly reached through those."""
        draw = self._draw
        count = self._level.scripts
        possible_paths = []
        for folder in self._words["folders"]:
            possible_paths += [f"{folder}/{script}.py" for script in self._words["scripts"]]
        paths = draw.sample(possible_paths, count)

        half = len(self._dependency_order) // 2
        later_half = self._dependency_order[half:]
        extras = draw.sample(self._dependency_order, min(_MAX_EXTRA_SCRIPT_CALLS, half))
        providers = draw.shuffled(later_half + extras)

        scripts = {}
        for index, path in enumerate(paths):
            own_providers = providers[index::count]  # the scripts take the providers in turn
            calls = [self._draw_call(provider, _CHANCE_OF_KEYWORD_FROM_SCRIPT) for provider in own_providers]
            scripts[path] = {"calls": calls, "imports": draw.sample(self._visible_packages, _IMPORTS_PER_SCRIPT)}
        return scripts

    def _draw_package_calls(self, dependencies: Json, name: str, version: Version) -> list[Json]:
        """Draw a call of each package that this version depends on."""
        if name == self._host:
            return [self._draw_permanent_call(companion) for companion in self._companions]
        own_dependencies = dependencies[name].get(str(version), ())
        return [self._draw_call(other, _CHANCE_OF_KEYWORD_FROM_PACKAGE) for other, _ in own_dependencies]

    def _draw_call(self, provider: str, keyword_chance: float) -> Json:
        """Draw a call that the provider's planted version serves."""
        draw = self._draw
        surface = self._planted_surface(provider)
        module = draw.choice(surface["modules"])
        symbol = draw.choice(surface["exports"][module])
        keywords = []
        if draw.chance(keyword_chance):
            keywords.append(draw.choice(surface["signatures"][f"{module}:{symbol}"]))
        return {"provider": provider, "module": module, "symbol": symbol, "required_kwargs": keywords}

    def _draw_permanent_call(self, provider: str) -> Json:
        """Draw a call that every version of the provider serves, so that no version's error names the provider."""
        surface = self._planted_surface(provider)
        module = self._draw.choice(surface["modules"])
        permanent_symbol = surface["exports"][module][0]
        return {"provider": provider, "module": module, "symbol": permanent_symbol, "required_kwargs": []}

    def _planted_surface(self, name: str) -> Json:
        surface: Json = self._surfaces[name][str(self._planted[name])]
        return surface

    def _draw_consistency_rules(self) -> list[Json]:
        """Draw rules that some packages must share a version with another, their anchor.

        Each of the first few packages is an anchor, if some other package's planted version agrees with its own.
        """
        draw = self._draw
        rules = []
        anchor_count = draw.integer(*self._level.consistency_rules)
        for anchor in self._dependency_order[:anchor_count]:
            whole_version = draw.chance(_CHANCE_TO_SHARE_WHOLE_VERSION)
            planted = self._planted[anchor]
            others = [name for name in self._visible_packages if name != anchor]
            if whole_version:
                agreeing = [name for name in others if self._planted[name] == planted]
            else:
                agreeing = [name for name in others if self._planted[name].major == planted.major]
            member_count = min(len(agreeing), draw.integer(1, _MAX_MEMBERS_PER_RULE))
            if member_count:
                members = draw.sample(agreeing, member_count)
                rules.append(_consistency_rule(anchor, members, whole_version=whole_version))
        return rules

    def _draw_hidden_rule(self, script_paths: list[str]) -> Json:
        """Draw a rule that certain versions of two packages, installed together, make scripts fail.

        Its error looks like an ordinary one of the first package, or names neither.
        """
        draw = self._draw
        first, second = draw.sample(self._visible_packages, 2)
        call = SymbolCall(**self._draw_call(first, keyword_chance=1))
        possible_errors = (
            import_error(call),
            keyword_error(call, call.required_kwargs[0]),
            "RuntimeError: a native library crashed.",
        )
        triggers = [[name, [self._draw_constraint_excluding_planted(name)]] for name in (first, second)]
        scope = draw.choice(["*", *script_paths])
        return {"when": triggers, "scope": [scope], "error": draw.choice(possible_errors)}


def _consistency_rule(anchor: str, members: list[str], *, whole_version: bool) -> Json:
    """Return the rule that the members share the anchor's whole or major version. Its error names only the anchor."""
    shared = "version" if whole_version else "major version"
    return {
        "type": "same_minor_with_anchor" if whole_version else "same_major_with_anchor",
        "anchor": anchor,
        "packages": members,
        "error": f"RuntimeError: a package was built for another {shared} of '{anchor}'.",
    }
