"""Writes out the hidden rules that decide whether a Repo project runs. `--odyssey-rules` gives an agent this text."""

from pytest_odyssey.arena.repo.installation import call_error
from pytest_odyssey.arena.repo.instance import RepoInstance, SymbolCall, listed_for
from pytest_odyssey.arena.repo.versions import Version, format_constraints, format_versions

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
    """Describe how installing works, and then every version of every package, every script and every rule."""
    lines = [_MECHANICS, "", f"Python: {format_versions(instance.python_versions)}"]

    for name, package in instance.packages.items():
        lines += ["", f"{name}, priority {package.priority}"]
        for version in package.versions:
            lines.append(f"  {version}: {_describe_version(instance, name, version)}")

    lines += ["", f"run.py runs {', '.join(instance.entrypoints)}"]
    for path, script in instance.scripts.items():
        calls = _describe_calls(instance, script.calls) or "nothing"
        imports = ", ".join(script.imports) or "nothing"
        lines.append(f"  {path}: calls {calls}; imports {imports}")

    for rule in instance.consistency_rules:
        shared = "major version" if rule.type == "same_major_with_anchor" else "version"
        lines.append(
            f"Rule: where installed, {', '.join(rule.packages)} must have the {shared} of {rule.anchor}, in any script "
            "that calls or imports one of them or that package."
        )
    for hidden_rule in instance.hidden_rules:
        triggers = [f"{name}{format_constraints(versions)}" for name, versions in hidden_rule.when]
        broken_scripts = ", ".join(path for path in instance.scripts if hidden_rule.covers(path)) or "no script"
        lines.append(f"Rule: having {' together with '.join(triggers)} installed breaks {broken_scripts}.")
    return "\n".join(lines)


def _describe_version(instance: RepoInstance, name: str, version: Version) -> str:
    """Say what ties this version to others, as in "needs Python >=3.9; depends on pkg2>=1.0"."""
    facts = []
    if python_constraint := instance.version_requires_python.get(name, {}).get(version):
        facts.append(f"needs Python {format_constraints([python_constraint])}")
    if dependencies := listed_for(instance.version_dependencies, name, version):
        items = [f"{other}{format_constraints(allowed)}" for other, allowed in dependencies]
        facts.append(f"depends on {' and '.join(items)}")
    if side_effects := listed_for(instance.side_effects, name, version):
        items = [f"{kind} {other}{format_constraints(allowed)}" for kind, other, allowed in side_effects]
        facts.append(f"side effects {' and '.join(items)}")
    if conflicts := listed_for(instance.version_conflicts, name, version):
        items = [f"{other}{sign}{bound}" for other, sign, bound, _ in conflicts]
        facts.append(f"conflicts with {' and '.join(items)}")
    if calls := listed_for(instance.symbol_requires, name, version):
        facts.append(f"calls {_describe_calls(instance, calls)}")
    return "; ".join(facts) or "no ties"


def _describe_calls(instance: RepoInstance, calls: list[SymbolCall]) -> str:
    """List each called package with the versions that serve all its calls, as in "pkg1 [1.0 1.2] and pkg4 [2.0]".

    The symbols and keywords are left out, because they matter only in which versions serve them.
    """
    serving = {call.provider: instance.packages[call.provider].versions for call in calls}
    for call in calls:
        candidates = serving[call.provider]
        serving[call.provider] = [version for version in candidates if not call_error(instance, call, version)]
    items = [f"{name} [{' '.join(map(str, versions))}]" for name, versions in serving.items()]
    return " and ".join(items)
