"""What is installed, and what installing and running do. Only the first failure is ever reported."""

from collections.abc import Iterator
from typing import NamedTuple

from pytest_odyssey.arena.repo.instance import Range, RepoInstance, Surface, Use, entry
from pytest_odyssey.arena.repo.versions import Version, spelled, within

_NOTHING = Surface()


class RunOutput(NamedTuple):
    label: str
    """For the harness. The agent gets only the text, in which a hidden rule passes for an ordinary error."""
    text: str
    ok: bool = False


class _Unsatisfiable(Exception):
    pass


class Installation:
    def __init__(self, instance: RepoInstance) -> None:
        self.instance = instance
        self.python: Version | None = None
        self.installed: dict[str, Version] = {}

    def install(self, package: str, version: Version) -> RunOutput:
        """It changes nothing if it fails. A package that it moves on the way gets no check of its own."""
        instance, wanted = self.instance, f"{package}=={version}"
        if self.installed.get(package) == version:
            return RunOutput("already_installed", f"Requirement already satisfied: {wanted}", True)
        floor = instance.version_requires_python.get(package, {}).get(version)
        if floor and not (self.python and within(self.python, [floor])):
            found = f"this is Python {self.python}" if self.python else "no Python is installed"
            return RunOutput("needs_python", f"ERROR: {wanted} requires Python {spelled([floor])}, and {found}.")
        priority, state = instance.packages[package].priority, dict(self.installed)
        dependencies = [] if priority == "low" else entry(instance.version_dependencies, package, version)
        missing = [name for name, _ in dependencies if name not in state]
        if missing and priority == "medium":
            return RunOutput("missing_deps", f"ERROR: {wanted} needs these installed first: {', '.join(missing)}.")
        effects = entry(instance.side_effects, package, version) if priority == "high" else []
        try:
            moved = dict.fromkeys(self._move(state, [*(("ensure", *each) for each in dependencies), *effects]))
        except _Unsatisfiable as error:
            return RunOutput("unsatisfiable", f"ERROR: {wanted} needs {error}, of which there is no such version.")
        for other, sign, bound, why in entry(instance.version_conflicts, package, version):
            if other in state and within(state[other], [(sign, bound)]):
                return RunOutput("conflict", f"ERROR: {wanted} conflicts with {other}=={state[other]}: {why}")
        self.installed = state | {package: version}
        also = ", ".join(f"{name}=={state[name]}" for name in moved) if priority == "high" else ""
        return RunOutput("installed", f"Successfully installed {wanted}" + (also and f"\nAlso changed: {also}"), True)

    def run_project(self) -> RunOutput:
        for script in self.instance.entrypoints:
            if failure := next(self._failures(script), None):
                return failure
        return RunOutput("project_ok", "Every script of run.py succeeded. The project runs.", True)

    def run_script(self, script: str) -> RunOutput:
        return next(self._failures(script), None) or RunOutput("script_ok", f"{script} succeeded.", True)

    def _move(self, state: dict[str, Version], effects: list[tuple[str, str, Range]]) -> Iterator[str]:
        for kind, name, allowed in effects:
            if kind == "ensure" and name in state and within(state[name], allowed):
                continue
            fitting = [each for each in self.instance.packages[name].versions if within(each, allowed)]
            if not fitting:
                raise _Unsatisfiable(f"{name}{spelled(allowed)}")
            chosen = min(fitting) if kind == "force_low" else max(fitting)
            if state.get(name) != chosen:
                state[name] = chosen
                yield name

    def _failures(self, path: str) -> Iterator[RunOutput]:
        for label, error in self._errors(path):
            yield RunOutput(label, f"{path} failed.\n{error}")

    def _errors(self, path: str) -> Iterator[tuple[str, str]]:
        instance, installed, script = self.instance, self.installed, self.instance.scripts[path]
        touched = script.touched
        for rule in instance.consistency_rules:
            if rule.anchor in installed and not touched.isdisjoint((rule.anchor, *rule.packages)):
                members = (installed[name] for name in rule.packages if name in installed)
                if not all(rule.agree(installed[rule.anchor], member) for member in members):
                    yield "inconsistent", rule.error
        uses: list[tuple[str | None, list[Use]]] = [(None, script.calls)]
        for caller, by_version in instance.symbol_requires.items():
            if caller in touched and caller in installed:
                uses.append((caller, by_version.get(installed[caller], [])))
        for user, calls in uses:
            for use in calls:
                if error := call_error(instance, use, installed.get(use.provider), user):
                    yield error
        for hidden in instance.hidden_rules:
            fires = all(name in installed and within(installed[name], allowed) for name, allowed in hidden.when)
            if fires and hidden.covers(path):
                yield "hidden_rule", hidden.error


def call_error(
    instance: RepoInstance, use: Use, provided: Version | None, caller: str | None
) -> tuple[str, str] | None:
    """The outcome's label and Python's message, if the provider's version cannot serve the call."""
    if provided is None:
        return "missing_package", f"ModuleNotFoundError: No module named '{use.provider}'."
    surface = instance.api_surface.get(use.provider, {}).get(provided, _NOTHING)
    if use.module not in surface.modules:
        return "missing_module", f"ModuleNotFoundError: No module named '{use.module}'."
    if use.symbol not in surface.exports.get(use.module, ()):
        return "missing_symbol", import_error(use)
    for keyword in use.required_kwargs:
        if keyword not in surface.signatures.get(f"{use.module}:{use.symbol}", ()):
            return "bad_keyword", keyword_error(use, keyword) + (f" It was called by {caller}." if caller else "")
    return None


def import_error(use: Use) -> str:
    return f"ImportError: cannot import name '{use.symbol}' from '{use.module}'."


def keyword_error(use: Use, keyword: str) -> str:
    return f"TypeError: {use.module}.{use.symbol}() got an unexpected keyword argument '{keyword}'."
