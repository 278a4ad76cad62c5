"""Keeps a project installable once `odyssey init` has added folders to its top level.

Unless it is told what to package, setuptools takes every top-level folder for a package, and refuses to build if there
are two. task_suites/ and reports/ would count. So the packages that it finds now are named in setup.cfg, which
setuptools reads whether the project has a pyproject.toml or a setup.py.
"""

import configparser
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from pytest_odyssey.core.errors import OdysseyError

SETUP_CFG = "setup.cfg"

# These are the names of the folders and of the modules that setuptools' automatic discovery passes over.
_IGNORED_FOLDER = re.compile(
    r"_.*|ci|bin|debian|docs?|documentation|manpages|news|newsfragments|changelog|(unit_)?tests?|examples?|scripts"
    r"|tools|utils?|python|build|dist|v?env|requirements|tasks|fabfile|site_scons|benchmarks?|exercises?|htmlcov"
)
_IGNORED_MODULE = re.compile(
    r"_.*|setup|conftest|tests?|examples?|build|toxfile|noxfile|pavement|dodo|tasks|fabfile|[Ss][Cc]onstruct|conanfile"
    r"|manage|benchmarks?|exercises?"
)
# Any of these settings, such as `packages` or `py-modules`, turns automatic discovery off.
_EXPLICIT_SETTING = re.compile(r"\b(packages|py[_-]modules|package[_-]dir|ext[_-]modules)\b")
_OPTIONS_HEADER = re.compile(r"^\[options\].*\n?", re.MULTILINE)

_OPTIONS_SECTION = "[options]\n# Named here, since setuptools would take task_suites/ and reports/ for packages too.\n"


def mended_setup_cfg(project: Path, starter_agent: str) -> str | None:
    """Return the text that setup.cfg needs, or None if the project's build does not depend on its top level.

    `starter_agent` is the text of the agent.py that `odyssey init` writes, which is no module of the project's.
    """
    try:
        if not _uses_flat_discovery(project):
            return None
        setup_cfg = _read_if_present(project / SETUP_CFG)
        modules = _top_level_modules(project, starter_agent)
        packages = _top_level_packages(project)
    except (OSError, ValueError, configparser.Error) as error:
        raise OdysseyError(f"cannot tell how {project.absolute()} is packaged: {error}") from None

    # Setuptools looks for single modules only if it finds no package.
    if packages:
        patterns = ", ".join(f"{name}, {name}.*" for name in packages)
        setup_cfg = _with_option(setup_cfg, "packages = find_namespace:")
        return f"{setup_cfg}\n[options.packages.find]\ninclude = {patterns}\n"
    return _with_option(setup_cfg, f"py_modules = {', '.join(modules)}".rstrip())


def _with_option(setup_cfg: str, line: str) -> str:
    """Add the line at the top of the [options] section, which is appended if there is none."""
    section = f"{_OPTIONS_SECTION}{line}\n"
    if _OPTIONS_HEADER.search(setup_cfg):
        setup_cfg = _OPTIONS_HEADER.sub(section, setup_cfg, count=1)
    else:
        setup_cfg = f"{setup_cfg.rstrip()}\n\n{section}".lstrip()
    return setup_cfg.rstrip() + "\n"


def _top_level_packages(project: Path) -> Sequence[str]:
    packages = []
    for path in sorted(project.iterdir()):
        is_candidate = path.name.isidentifier() and not _IGNORED_FOLDER.fullmatch(path.name)
        if is_candidate and path.name != "task_suites" and path.is_dir() and any(path.rglob("*.py")):
            packages.append(path.name)
    return packages


def _top_level_modules(project: Path, starter_agent: str) -> Sequence[str]:
    modules = []
    for path in sorted(project.glob("*.py")):
        is_candidate = path.stem.isidentifier() and not _IGNORED_MODULE.fullmatch(path.stem)
        if is_candidate and _read_if_present(path) != starter_agent:
            modules.append(path.stem)
    return modules


def _uses_flat_discovery(project: Path) -> bool:
    """Say whether setuptools builds the project, and finds its packages by looking at the top level."""
    pyproject = tomllib.loads(_read_if_present(project / "pyproject.toml"))
    setup_py = _read_if_present(project / "setup.py")
    setup_cfg = configparser.ConfigParser(interpolation=None)
    setup_cfg.read_string(_read_if_present(project / SETUP_CFG))

    is_a_distribution = "project" in pyproject or setup_py or setup_cfg.has_section("metadata")
    backend = pyproject.get("build-system", {}).get("build-backend", "setuptools")
    if not is_a_distribution or not backend.startswith("setuptools") or (project / "src").is_dir():
        return False

    # Search the whole text of setup.py, but only the keys of the two configuration files.
    places_to_search = [setup_py]
    places_to_search += pyproject.get("tool", {}).get("setuptools", {})
    if setup_cfg.has_section("options"):
        places_to_search += setup_cfg.options("options")
    return not any(_EXPLICIT_SETTING.search(text) for text in places_to_search)


def _read_if_present(path: Path) -> str:
    return path.read_text("utf-8-sig") if path.is_file() else ""
