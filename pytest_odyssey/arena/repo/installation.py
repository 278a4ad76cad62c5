"""Simulates installing packages and running scripts. As in real life, only the first failure is reported.

To "move" a package is to install it or change its version in the course of installing another. A package's priority
says what its install does about its dependencies: high installs them, medium demands them, and low ignores them.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_odyssey.arena.repo.instance import ApiSurface, RepoInstance, SymbolCall, VersionRange, listed_for
from pytest_odyssey.arena.repo.versions import Version, format_constraints, satisfies

_EMPTY_SURFACE = ApiSurface()


class RunOutput(NamedTuple):
    """This is the output of one command."""

    label: str
    """A code for what happened. The agent gets only the text, which may disguise the true cause."""
    text: str
    ok: bool = False


class _NoSuchVersion(Exception):
    """An install needs another package in a range that holds no version. The message is that requirement."""


@dataclass
class Installation:
    """An installation is the state of a project: its Python, and the version of each package that is installed."""

    instance: RepoInstance
    python: Version | None = None
    installed: dict[str, Version] = field(default_factory=dict)

    def install(self, package: str, version: Version) -> RunOutput:
        """Install a version, and move other packages as it demands. If that fails, nothing changes.

        A package that is moved on the way gets no check of its own, so an install can break what worked before.
        """
        instance = self.instance
        wanted = f"{package}=={version}"
        if self.installed.get(package) == version:
            return RunOutput("already_installed", f"Requirement already satisfied: {wanted}", ok=True)

        python_constraint = instance.version_requires_python.get(package, {}).get(version)
        if python_constraint and (self.python is None or not satisfies(self.python, [python_constraint])):
            needed = format_constraints([python_constraint])
            actual = f"this is Python {self.python}" if self.python else "no Python is installed"
            return RunOutput("needs_python", f"ERROR: {wanted} requires Python {needed}, and {actual}.")

        priority = instance.packages[package].priority
        if priority == "medium":
            dependencies = listed_for(instance.version_dependencies, package, version)
            missing = [name for name, _ in dependencies if name not in self.installed]
            if missing:
                return RunOutput("missing_deps", f"ERROR: {wanted} needs these installed first: {', '.join(missing)}.")

        try:
            moved = self._moves_of_install(package, version)
        except _NoSuchVersion as needed_range:
            text = f"ERROR: {wanted} needs {needed_range}, of which there is no such version."
            return RunOutput("unsatisfiable", text)
        installed = self.installed | moved

        for other, sign, bound, reason in listed_for(instance.version_conflicts, package, version):
            if other in installed and satisfies(installed[other], [(sign, bound)]):
                return RunOutput("conflict", f"ERROR: {wanted} conflicts with {other}=={installed[other]}: {reason}")

        installed[package] = version
        self.installed = installed
        text = f"Successfully installed {wanted}"
        if moved and priority == "high":  # a package of medium priority moves others in silence
            text += "\nAlso changed: " + ", ".join(f"{name}=={new_version}" for name, new_version in moved.items())
        return RunOutput("installed", text, ok=True)

    def _moves_of_install(self, package: str, version: Version) -> dict[str, Version]:
        """Return the new version of each package that this install would move. Raises _NoSuchVersion."""
        instance = self.instance
        priority = instance.packages[package].priority
        effects: list[tuple[str, str, VersionRange]] = []
        if priority != "low":
            for name, allowed in listed_for(instance.version_dependencies, package, version):
                effects.append(("ensure", name, allowed))
        if priority == "high":
            effects += listed_for(instance.side_effects, package, version)

        moved: dict[str, Version] = {}
        for kind, name, allowed in effects:
            current = moved.get(name) or self.installed.get(name)
            # "ensure" leaves a version that already fits. Every other kind of effect chooses one afresh.
            if kind == "ensure" and current and satisfies(current, allowed):
                continue
            fitting = [candidate for candidate in instance.packages[name].versions if satisfies(candidate, allowed)]
            if not fitting:
                raise _NoSuchVersion(f"{name}{format_constraints(allowed)}")
            chosen = min(fitting) if kind == "force_low" else max(fitting)
            if chosen != current:
                moved[name] = chosen
        return moved

    def run_project(self) -> RunOutput:
        """Run the entrypoints in order, until one fails."""
        for path in self.instance.entrypoints:
            output = self.run_script(path)
            if not output.ok:
                return output
        return RunOutput("project_ok", "Every script of run.py succeeded. The project runs.", ok=True)

    def run_script(self, path: str) -> RunOutput:
        used_packages = self.instance.scripts[path].used_packages
        error = (
            self._consistency_error(used_packages)
            or self._call_error(path, used_packages)
            or self._hidden_rule_error(path)
        )
        if error:
            return RunOutput(error.label, f"{path} failed.\n{error.text}")
        return RunOutput("script_ok", f"{path} succeeded.", ok=True)

    def _consistency_error(self, used_packages: set[str]) -> RunOutput | None:
        """Some packages must share a version with another. Return the error for the first such rule that is broken."""
        installed = self.installed
        for rule in self.instance.consistency_rules:
            if rule.anchor not in installed or not rule.concerns(used_packages):
                continue
            for member in rule.packages:
                if member in installed and not rule.agree(installed[rule.anchor], installed[member]):
                    return RunOutput("inconsistent", rule.error)
        return None

    def _call_error(self, path: str, used_packages: set[str]) -> RunOutput | None:
        """Make the script's own calls, and then those of each installed package that it uses. It goes no deeper."""
        instance = self.instance
        installed = self.installed
        for call in instance.scripts[path].calls:
            if error := call_error(instance, call, installed.get(call.provider)):
                return error
        for caller, calls_by_version in instance.symbol_requires.items():
            if caller not in used_packages or caller not in installed:
                continue
            for call in calls_by_version.get(installed[caller], []):
                if error := call_error(instance, call, installed.get(call.provider), caller):
                    return error
        return None

    def _hidden_rule_error(self, path: str) -> RunOutput | None:
        """Return the error of the first rule by which the installed combination of versions breaks this script."""
        installed = self.installed
        for rule in self.instance.hidden_rules:
            fires = all(name in installed and satisfies(installed[name], versions) for name, versions in rule.when)
            if fires and rule.covers(path):
                return RunOutput("hidden_rule", rule.error)
        return None


def call_error(
    instance: RepoInstance, call: SymbolCall, provider_version: Version | None, caller: str | None = None
) -> RunOutput | None:
    """Return the error that Python would raise for this call, or None if that version of its provider serves it.

    The version is None if the provider is not installed. `caller` is the package that makes the call, if any does.
    """
    if provider_version is None:
        return RunOutput("missing_package", f"ModuleNotFoundError: No module named '{call.provider}'.")
    surface = instance.api_surface.get(call.provider, {}).get(provider_version, _EMPTY_SURFACE)
    if call.module not in surface.modules:
        return RunOutput("missing_module", f"ModuleNotFoundError: No module named '{call.module}'.")
    if call.symbol not in surface.exports.get(call.module, ()):
        return RunOutput("missing_symbol", import_error(call))
    for keyword in call.required_kwargs:
        if keyword not in surface.signatures.get(f"{call.module}:{call.symbol}", ()):
            text = keyword_error(call, keyword)
            if caller:
                text += f" It was called by {caller}."
            return RunOutput("bad_keyword", text)
    return None


def import_error(call: SymbolCall) -> str:
    return f"ImportError: cannot import name '{call.symbol}' from '{call.module}'."


def keyword_error(call: SymbolCall, keyword: str) -> str:
    return f"TypeError: {call.module}.{call.symbol}() got an unexpected keyword argument '{keyword}'."
