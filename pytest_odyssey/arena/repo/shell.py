"""The commands of the project's terminal. None of them reaches a real shell."""

from pytest_odyssey.arena.actions import quoted
from pytest_odyssey.arena.repo.installation import Installation, RunOutput
from pytest_odyssey.arena.repo.instance import MAIN
from pytest_odyssey.arena.repo.versions import Constraint, choose, read_requirement, spelled
from pytest_odyssey.core.plain_data import shorten

COMMANDS = "pip install NAME[==VERSION], pip uninstall NAME, pip list, repo tree, python SCRIPT"


def execute(site: Installation, command: str) -> RunOutput:
    """The command is one line, with no space around it."""
    words = command.split()
    if command in ("", "noop"):
        return RunOutput("noop", "Nothing was run.", True)
    if command == "pip list":
        listed = [f"{name}=={version}" for name, version in sorted(site.installed.items())]
        return RunOutput("list", "\n".join([f"python=={site.python}" if site.python else "No Python.", *listed]), True)
    if command in ("repo tree", "repo ls"):
        return RunOutput("tree", "\n".join([MAIN, *sorted(site.instance.scripts)]), True)
    if command.startswith(("pip install", "pip uninstall")):
        return _pip(site, words)
    if command.startswith("python"):
        return _python(site, words)
    return RunOutput("unknown_command", f"ERROR: there is no command {quoted(command)}. There are: {COMMANDS}.")


def _pip(site: Installation, words: list[str]) -> RunOutput:
    if len(words) < 3 or words[1] not in ("install", "uninstall"):
        return RunOutput("malformed", "ERROR: write pip install NAME[==VERSION], or pip uninstall NAME.")
    if words[1] == "uninstall":
        if version := site.installed.pop(words[2], None):
            return RunOutput("uninstalled", f"Successfully uninstalled {words[2]}=={version}", True)
        return RunOutput("not_installed", f"ERROR: {quoted(words[2])} is not an installed package.")
    if len(words) > 3:
        return RunOutput("too_many_specs", "ERROR: pip install takes one requirement, with no spaces and no options.")
    try:
        name, constraints = read_requirement(words[2])
    except ValueError:
        return RunOutput("bad_version", f"ERROR: {quoted(words[2])} has no version that can be read, such as 1.2.")
    return _install_python(site, constraints) if name.lower() == "python" else _install(site, name, constraints)


def _install_python(site: Installation, constraints: list[Constraint]) -> RunOutput:
    if [sign for sign, _ in constraints] != ["=="]:
        return RunOutput("python_not_exact", "ERROR: Python needs an exact version, as in pip install python==3.10.")
    available = site.instance.python_versions
    if constraints[0][1] not in available:
        return RunOutput(
            "python_unavailable", f"ERROR: there is no such Python. Versions: {', '.join(map(str, available))}"
        )
    site.python = constraints[0][1]
    return RunOutput("python_set", f"Successfully installed python=={site.python}", True)


def _install(site: Installation, name: str, constraints: list[Constraint]) -> RunOutput:
    if name not in site.instance.packages:
        return RunOutput("unknown_package", f"ERROR: there is no package {quoted(name)}.")
    versions = site.instance.packages[name].versions
    version = site.installed[name] if name in site.installed and not constraints else choose(versions, constraints)
    if version is None:
        asked, listed = shorten(spelled(constraints), 60), ", ".join(map(str, versions))
        return RunOutput("no_matching_version", f"ERROR: no version of {name} matches {asked}. Versions: {listed}")
    return site.install(name, version)


def _python(site: Installation, words: list[str]) -> RunOutput:
    if len(words) == 1:
        return RunOutput("malformed", f"ERROR: name a script, as in python {MAIN}.")
    if site.python is None:
        return RunOutput("no_python", "ERROR: no Python is installed. Use pip install python==VERSION.")
    if words[1] == MAIN:
        return site.run_project()
    if words[1] in site.instance.scripts:
        return site.run_script(words[1])
    return RunOutput("unknown_script", f"ERROR: there is no script {quoted(words[1])}; repo tree lists them.")
