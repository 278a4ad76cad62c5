"""Our own projects. A solution is planted first, and every tie and trap is then drawn so as to spare it.

An agent could get far by changing whichever package an error names. So each project also has a host, which brings two
companions along in their newest release, while they work only in the host's own version. No error names a companion.
"""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from pytest_odyssey.arena.generator_contract import BadInstance, Draws, ProvedInstance
from pytest_odyssey.arena.repo.cheats import HABITS, steps_to_success
from pytest_odyssey.arena.repo.installation import import_error, keyword_error
from pytest_odyssey.arena.repo.instance import MAX_PACKAGES, RepoInstance, Use
from pytest_odyssey.arena.repo.oracle import solve
from pytest_odyssey.arena.repo.versions import Version
from pytest_odyssey.arena.schemas import ArenaLevel, Share, Span, Steps
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.resources import material

_PYTHONS = ["3.8", "3.9", "3.10", "3.11"]
_PRIORITIES = ("high", "medium", "medium", "low")
_EFFECTS = ("ensure", "ensure", "force_high", "force_low", "pin")
_BASE_LIBRARIES = 2
_COMPANIONS = 2

Few = Annotated[int, Field(strict=True, ge=0, le=40)]


class RepoLevel(ArenaLevel):
    max_steps: Steps = 120
    packages: Span[Annotated[int, Field(strict=True, ge=4, le=MAX_PACKAGES)]] = (10, 11)
    versions: Span[Annotated[int, Field(strict=True, ge=2, le=30)]] = (3, 9)
    """Of each package."""
    dependencies: Few = 4
    """The most that one version has, besides the two base libraries."""
    scripts: Annotated[Few, Field(ge=1)] = 5
    conflicts: Share = 0.3
    """The chance that a version outside the solution has one."""
    hidden_rules: Span[Few] = (1, 2)
    consistency_rules: Span[Few] = (1, 2)


def draft(level: RepoLevel, draws: Draws) -> ProvedInstance:
    written = _Project(level, draws.rules).written()
    instance = RepoInstance.model_validate(written)
    for name, habit in HABITS.items():
        if steps_to_success(instance, habit):
            raise BadInstance(f"cheat:{name} passes it")
    solution = solve(instance)
    if not solution or len(solution) > level.max_steps:
        raise BadInstance("no solution was found within `max_steps`")
    if 2 * len(solution) < len(instance.packages):
        raise BadInstance("most of its packages do not matter")
    return ProvedInstance(written, instance)


class _Project:
    def __init__(self, level: RepoLevel, draw: Draw) -> None:
        self._level, self._draw, self._words = level, draw, material("arena/repo.yaml")
        self._all_names = [f"pkg{index}" for index in range(draw.integer(*level.packages))]
        shuffled = draw.shuffled(self._all_names)
        self._companions = shuffled[:_COMPANIONS]
        self._order = shuffled[_COMPANIONS:]
        """A package depends only on earlier ones."""
        self._host = self._order[-1]
        self._names = [name for name in self._all_names if name not in self._companions]
        """The packages that scripts, conflicts and errors may name."""
        self._versions = {name: self._releases() for name in self._names}
        self._planted = {name: draw.choice(self._versions[name]) for name in self._names}
        self._priority = {name: draw.choice(_PRIORITIES) for name in self._names}
        self._priority[self._host] = "high"  # only such a package installs what it depends on
        hosts_versions = self._versions[self._host]
        for name in self._companions:
            self._versions[name] = [*hosts_versions, self._release_after(hosts_versions[-1])]
            self._planted[name] = self._planted[self._host]
            self._priority[name] = "low"
        self._surfaces = {name: self._interfaces(name) for name in self._all_names}

    def written(self) -> Json:
        draw = self._draw
        dependencies = self._each_version(self._dependencies)
        scripts = self._scripts()
        return {
            "max_steps": self._level.max_steps,
            "python_versions": _PYTHONS,
            "packages": {
                name: {"versions": list(map(str, self._versions[name])), "priority": self._priority[name]}
                for name in self._all_names
            },
            "version_requires_python": self._each_version(
                lambda name, version: [">=", draw.choice(_PYTHONS)] if draw.chance(0.3) else []
            ),
            "version_dependencies": dependencies,
            "version_conflicts": self._each_version(self._conflicts),
            "side_effects": self._each_version(partial(self._side_effects, dependencies)),
            "api_surface": self._surfaces,
            "symbol_requires": self._each_version(partial(self._calls_of, dependencies)),
            "scripts": scripts,
            "entrypoints": list(scripts),
            "consistency_rules": [*self._consistency_rules(), _tie(self._host, self._companions, whole=True)],
            "hidden_rules": [self._hidden_rule(scripts) for _ in range(draw.integer(*self._level.hidden_rules))],
            # The original's files have these too, to no effect.
            "project_requires_python": [">=", _PYTHONS[0]],
            "project_requires_packages": [],
            "implicit_project_dependencies": [],
            "project_calls": [],
        }

    def _each_version(self, make: Callable[[str, Version], list[Any]]) -> Json:
        return {
            name: {str(version): made for version in self._versions[name] if (made := make(name, version))}
            for name in self._names
        }

    def _releases(self) -> list[Version]:
        versions = [Version(self._draw.integer(0, 1), 0)]
        for _ in range(self._draw.integer(*self._level.versions) - 1):
            versions.append(self._release_after(versions[-1]))
        return versions

    def _release_after(self, version: Version) -> Version:
        if self._draw.chance(0.35):
            return Version(version.major + 1, 0)
        return Version(version.major, version.minor + 1)

    def _interfaces(self, name: str) -> Json:
        """Symbols come and go, and so do keywords: a newer version is not always the more able."""
        draw, words = self._draw, self._words
        pools = {f"{name}.{module}": draw.sample(words["symbols"], 4) for module in words["modules"]}
        keywords = draw.sample(words["keywords"], 8)
        surfaces = {}
        for version in self._versions[name]:
            exports = {module: pool[:1] + draw.sample(pool[1:], draw.integer(1, 3)) for module, pool in pools.items()}
            signatures = {
                f"{module}:{symbol}": draw.sample(keywords, draw.integer(1, 4))
                for module, symbols in exports.items()
                for symbol in symbols
            }
            surfaces[str(version)] = {"modules": list(pools), "exports": exports, "signatures": signatures}
        return surfaces

    def _call(self, provider: str, keyword_chance: float = 0.7) -> Json:
        """One that the planted version serves."""
        draw, surface = self._draw, self._surfaces[provider][str(self._planted[provider])]
        module = draw.choice(surface["modules"])
        symbol = draw.choice(surface["exports"][module])
        keywords = draw.sample(surface["signatures"][f"{module}:{symbol}"], int(draw.chance(keyword_chance)))
        return {"provider": provider, "module": module, "symbol": symbol, "required_kwargs": keywords}

    def _calls_of(self, dependencies: Json, name: str, version: Version) -> list[Json]:
        """A call of each package that this version depends on."""
        if name == self._host:
            return [self._safe_call(companion) for companion in self._companions]
        return [self._call(other) for other, _ in dependencies[name].get(str(version), ())]

    def _safe_call(self, provider: str) -> Json:
        """One that every version serves, since a module never drops its first symbol."""
        surface = self._surfaces[provider][str(self._planted[provider])]
        module = self._draw.choice(surface["modules"])
        return {"provider": provider, "module": module, "symbol": surface["exports"][module][0], "required_kwargs": []}

    def _range(self, name: str) -> list[list[str]]:
        """One that holds the planted version."""
        draw, versions = self._draw, self._versions[name]
        place = versions.index(self._planted[name])
        bounds = [[">=", str(draw.choice(versions[: place + 1]))], ["<=", str(draw.choice(versions[place:]))]]
        return bounds if draw.chance(0.75) else [draw.choice(bounds)]

    def _beyond(self, name: str) -> list[str]:
        """A bound that shuts the planted version out."""
        version = self._draw.choice([each for each in self._versions[name] if each != self._planted[name]])
        return [">=" if version > self._planted[name] else "<=", str(version)]

    def _dependencies(self, name: str, version: Version) -> list[Any]:
        if name == self._host:
            return [[companion, [[">=", str(version)]]] for companion in self._companions]
        draw, earlier = self._draw, self._order[: self._order.index(name)]
        base, others = earlier[:_BASE_LIBRARIES], earlier[_BASE_LIBRARIES:]
        chosen = draw.sample(others, draw.integer(0, min(self._level.dependencies, len(others))))
        return [[other, self._range(other)] for other in [*chosen, *(each for each in base if draw.chance(0.85))]]

    def _side_effects(self, dependencies: Json, name: str, version: Version) -> list[Any]:
        if self._priority[name] != "high" or name == self._host:
            return []
        draw, effects = self._draw, []
        for other, allowed in dependencies[name].get(str(version), ()):
            if draw.chance(0.75):
                kind = draw.choice(_EFFECTS)
                effects.append([kind, other, [["==", str(self._planted[other])]] if kind == "pin" else allowed])
        return effects

    def _conflicts(self, name: str, version: Version) -> list[Any]:
        if version == self._planted[name] or not self._draw.chance(self._level.conflicts):
            return []
        other = self._draw.choice([each for each in self._names if each != name])
        sign, bound = self._beyond(other)
        return [[other, sign, bound, f"it does not work with {other}{sign}{bound}."]]

    def _scripts(self) -> Json:
        """The later half of the packages are called directly; the earlier are mostly reached through them."""
        draw, words, count = self._draw, self._words, self._level.scripts
        paths = draw.sample(
            [f"{folder}/{script}.py" for folder in words["folders"] for script in words["scripts"]], count
        )
        half = len(self._order) // 2
        providers = draw.shuffled([*self._order[half:], *draw.sample(self._order, min(4, half))])
        return {
            path: {
                "calls": [self._call(provider, 0.6) for provider in providers[index::count]],
                "imports": draw.sample(self._names, 2),
            }
            for index, path in enumerate(paths)
        }

    def _consistency_rules(self) -> list[Json]:
        draw, rules = self._draw, []
        for anchor in self._order[: draw.integer(*self._level.consistency_rules)]:
            whole, planted = draw.chance(0.3), self._planted[anchor]
            shared = 2 if whole else 1
            agreeing = [
                name for name in self._names if name != anchor and self._planted[name][:shared] == planted[:shared]
            ]
            if members := draw.sample(agreeing, min(len(agreeing), draw.integer(1, 3))):
                rules.append(_tie(anchor, members, whole=whole))
        return rules

    def _hidden_rule(self, scripts: Json) -> Json:
        """It passes for an ordinary error of one of its two packages, or names neither."""
        draw = self._draw
        first, second = draw.sample(self._names, 2)
        use = Use(**self._call(first, 1))
        errors = (
            import_error(use),
            keyword_error(use, use.required_kwargs[0]),
            "RuntimeError: a native library crashed.",
        )
        when = [[name, [self._beyond(name)]] for name in (first, second)]
        return {"when": when, "scope": [draw.choice(["*", *scripts])], "error": draw.choice(errors)}


def _tie(anchor: str, members: list[str], *, whole: bool) -> Json:
    """The rule that the members have the anchor's whole version, or its major one. Its error names only the anchor."""
    shared = "version" if whole else "major version"
    return {
        "type": "same_minor_with_anchor" if whole else "same_major_with_anchor",
        "anchor": anchor,
        "packages": members,
        "error": f"RuntimeError: a package was built for another {shared} of '{anchor}'.",
    }
