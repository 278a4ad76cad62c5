"""All that decides whether a project runs, in words."""

from collections.abc import Iterable, Iterator

from pytest_odyssey.arena.repo.installation import call_error
from pytest_odyssey.arena.repo.instance import Range, RepoInstance, Use, entry
from pytest_odyssey.arena.repo.versions import Version, spelled

_MECHANICS = """\
Installing a version first checks its Python. Then its package's priority decides what is done about what it depends on.
low: nothing. medium: all must be installed already, and one outside its range is silently moved to the highest version
in range. high: one that is absent or outside its range is set to the highest version in range; then come its side
effects in order, of which `ensure` does the same, `force_high` and `pin` always set the highest version in range, and
`force_low` the lowest. A package moved in these ways gets no check of its own. Last, the install is undone if one of
this version's own conflicts is now installed. None of this is checked again when a script runs.

A script succeeds if every package that it calls is installed in a listed version, if the same holds for the calls of
each installed package that it calls or imports, and if no rule at the end is broken. An import may be absent."""


def describe(instance: RepoInstance) -> str:
    return "\n".join(_lines(instance))


def _lines(instance: RepoInstance) -> Iterator[str]:
    yield f"{_MECHANICS}\n\nPython: {', '.join(map(str, instance.python_versions))}"
    for name, package in instance.packages.items():
        yield f"\n{name}, priority {package.priority}"
        for version in package.versions:
            facts = "; ".join(f"{what} {told}" for what, told in _facts(instance, name, version).items() if told)
            yield f"  {version}: {facts or 'no ties'}"
    yield f"\nrun.py runs {', '.join(instance.entrypoints)}"
    for path, script in instance.scripts.items():
        calls, imports = _calls(instance, script.calls), ", ".join(script.imports)
        yield f"  {path}: calls {calls or 'nothing'}; imports {imports or 'nothing'}"
    for rule in instance.consistency_rules:
        shared = "major version" if rule.type == "same_major_with_anchor" else "version"
        yield (
            f"Rule: where installed, {', '.join(rule.packages)} must have the {shared} of {rule.anchor}, in any script "
            "that calls or imports one of them or that package."
        )
    for hidden in instance.hidden_rules:
        scripts = ", ".join(filter(hidden.covers, instance.scripts))
        yield f"Rule: having {_ranges(hidden.when, ' together with ')} installed breaks {scripts or 'no script'}."


def _facts(instance: RepoInstance, name: str, version: Version) -> dict[str, str]:
    floor = instance.version_requires_python.get(name, {}).get(version)
    effects = entry(instance.side_effects, name, version)
    conflicts = entry(instance.version_conflicts, name, version)
    return {
        "needs Python": spelled([floor] if floor else []),
        "depends on": _ranges(entry(instance.version_dependencies, name, version)),
        "side effects": " and ".join(f"{kind} {other}{spelled(allowed)}" for kind, other, allowed in effects),
        "conflicts with": _ranges((other, [(sign, bound)]) for other, sign, bound, _ in conflicts),
        "calls": _calls(instance, entry(instance.symbol_requires, name, version)),
    }


def _ranges(ranges: Iterable[tuple[str, Range]], joint: str = " and ") -> str:
    return joint.join(f"{name}{spelled(allowed)}" for name, allowed in ranges)


def _calls(instance: RepoInstance, calls: list[Use]) -> str:
    """The symbols and keywords matter only in which versions serve them, so those are given."""
    serving: dict[str, list[Version]] = {}
    for use in calls:
        versions = serving.get(use.provider, instance.packages[use.provider].versions)
        serving[use.provider] = [each for each in versions if not call_error(instance, use, each, None)]
    return " and ".join(f"{name} [{' '.join(map(str, versions))}]" for name, versions in serving.items())
