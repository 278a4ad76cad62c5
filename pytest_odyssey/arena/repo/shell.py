"""Interprets the commands of the terminal in the Repo world. They are simulated, and none reaches a real shell."""

from pytest_odyssey.arena.actions import quoted
from pytest_odyssey.arena.repo.installation import Installation, RunOutput
from pytest_odyssey.arena.repo.instance import MAIN
from pytest_odyssey.arena.repo.versions import Constraint, choose, format_constraints, format_versions, read_requirement
from pytest_odyssey.core.plain_data import shorten

COMMANDS = "pip install NAME[==VERSION], pip uninstall NAME, pip list, repo tree, python SCRIPT"
RUN_PROJECT = f"python {MAIN}"
NO_OUTPUT = RunOutput("noop", "", ok=True)
"""Stands for the last output before any command has been run."""


def execute(installation: Installation, command: str) -> RunOutput:
    """Run a command, which must be one line with no space around it."""
    if command in ("", "noop"):
        return RunOutput("noop", "Nothing was run.", ok=True)
    if command == "pip list":
        return _list_packages(installation)
    if command in ("repo tree", "repo ls"):
        return RunOutput("tree", "\n".join([MAIN, *sorted(installation.instance.scripts)]), ok=True)
    if command.startswith(("pip install", "pip uninstall")):
        return _pip(installation, command.split())
    if command.startswith("python"):
        return _python(installation, command.split())
    return RunOutput("unknown_command", f"ERROR: there is no command {quoted(command)}. There are: {COMMANDS}.")


def _list_packages(installation: Installation) -> RunOutput:
    lines = [f"python=={installation.python}" if installation.python else "No Python."]
    lines += [f"{name}=={version}" for name, version in sorted(installation.installed.items())]
    return RunOutput("list", "\n".join(lines), ok=True)


def _pip(installation: Installation, words: list[str]) -> RunOutput:
    _, subcommand, *arguments = words
    if subcommand not in ("install", "uninstall") or not arguments:
        return RunOutput("malformed", "ERROR: write pip install NAME[==VERSION], or pip uninstall NAME.")
    if subcommand == "uninstall":
        return _uninstall(installation, arguments[0])
    if len(arguments) > 1:
        return RunOutput("too_many_specs", "ERROR: pip install takes one requirement, with no spaces and no options.")
    [requirement] = arguments
    try:
        name, constraints = read_requirement(requirement)
    except ValueError:
        return RunOutput("bad_version", f"ERROR: {quoted(requirement)} has no version that can be read, such as 1.2.")
    if name.lower() == "python":
        return _install_python(installation, constraints)
    return _install_package(installation, name, constraints)


def _uninstall(installation: Installation, name: str) -> RunOutput:
    if name not in installation.installed:
        return RunOutput("not_installed", f"ERROR: {quoted(name)} is not an installed package.")
    version = installation.installed.pop(name)
    return RunOutput("uninstalled", f"Successfully uninstalled {name}=={version}", ok=True)


def _install_python(installation: Installation, constraints: list[Constraint]) -> RunOutput:
    signs = [sign for sign, _ in constraints]
    if signs != ["=="]:
        return RunOutput("python_not_exact", "ERROR: Python needs an exact version, as in pip install python==3.10.")
    [(_, version)] = constraints
    available = installation.instance.python_versions
    if version not in available:
        text = f"ERROR: there is no such Python. Versions: {format_versions(available)}"
        return RunOutput("python_unavailable", text)
    installation.python = version
    return RunOutput("python_set", f"Successfully installed python=={version}", ok=True)


def _install_package(installation: Installation, name: str, constraints: list[Constraint]) -> RunOutput:
    if name not in installation.instance.packages:
        return RunOutput("unknown_package", f"ERROR: there is no package {quoted(name)}.")
    if name in installation.installed and not constraints:
        # As with the real pip, a bare name does not upgrade what is there.
        return installation.install(name, installation.installed[name])
    available = installation.instance.packages[name].versions
    version = choose(available, constraints)
    if version is None:
        asked = shorten(format_constraints(constraints), 60)
        text = f"ERROR: no version of {name} matches {asked}. Versions: {format_versions(available)}"
        return RunOutput("no_matching_version", text)
    return installation.install(name, version)


def _python(installation: Installation, words: list[str]) -> RunOutput:
    _, *arguments = words
    if not arguments:
        return RunOutput("malformed", f"ERROR: name a script, as in python {MAIN}.")
    if installation.python is None:
        return RunOutput("no_python", "ERROR: no Python is installed. Use pip install python==VERSION.")
    path = arguments[0]
    if path == MAIN:
        return installation.run_project()
    if path in installation.instance.scripts:
        return installation.run_script(path)
    return RunOutput("unknown_script", f"ERROR: there is no script {quoted(path)}; repo tree lists them.")
