"""Keeping a project installable once `odyssey init` has added to its top level.

Unless it is told what to package, setuptools takes every top-level folder for a package, and refuses to build if there
are two. task_suites/ and reports/ would count. So what it finds today is written down, in setup.cfg, which it reads
beside pyproject.toml and setup.py alike.
"""

import configparser
import re
import tomllib
from pathlib import Path

from pytest_odyssey.core.errors import OdysseyError

SETUP_CFG = "setup.cfg"

# The names that setuptools' automatic discovery passes over in a flat layout.
_NO_PACKAGE = re.compile(
    r"_.*|ci|bin|debian|docs?|documentation|manpages|news|newsfragments|changelog|(unit_)?tests?|examples?|scripts"
    r"|tools|utils?|python|build|dist|v?env|requirements|tasks|fabfile|site_scons|benchmarks?|exercises?|htmlcov"
)
_NO_MODULE = re.compile(
    r"_.*|setup|conftest|tests?|examples?|build|toxfile|noxfile|pavement|dodo|tasks|fabfile|[Ss][Cc]onstruct|conanfile"
    r"|manage|benchmarks?|exercises?"
)
_SAYS_WHAT_TO_PACKAGE = re.compile(r"\b(packages|py[_-]modules|package[_-]dir|ext[_-]modules)\b")


def mended_setup_cfg(project: Path, starter_agent: str) -> str | None:
    """The text that setup.cfg needs, or None if the project's build does not depend on what its top level holds."""
    try:
        if not _is_discovered_flat(project):
            return None
        present = _text(project / SETUP_CFG)
        modules = [path.stem for path in sorted(project.glob("*.py")) if _text(path) != starter_agent]
        folders = [path.name for path in sorted(project.iterdir()) if path.is_dir() and path.name != "task_suites"]
    except (OSError, ValueError, configparser.Error) as error:
        raise OdysseyError(f"cannot tell how {project.absolute()} is packaged: {error}") from None
    packages = [name for name in folders if name.isidentifier() and not _NO_PACKAGE.fullmatch(name)]
    packages = [name for name in packages if any((project / name).rglob("*.py"))]
    section = "[options]\n# Named here, since setuptools would take task_suites/ and reports/ for packages too.\n"
    if packages:
        patterns = ", ".join(f"{name}, {name}.*" for name in packages)
        section += "packages = find_namespace:\n"
        finder = f"\n[options.packages.find]\ninclude = {patterns}\n"
    else:
        modules = [name for name in modules if name.isidentifier() and not _NO_MODULE.fullmatch(name)]
        section += f"py_modules = {', '.join(modules)}".rstrip() + "\n"
        finder = ""
    text, had_section = re.subn(r"^\[options\].*\n?", section, present, count=1, flags=re.MULTILINE)
    if not had_section:
        text = f"{present.rstrip()}\n\n{section}".lstrip()
    return f"{text.rstrip()}\n{finder}"


def _is_discovered_flat(project: Path) -> bool:
    pyproject = tomllib.loads(_text(project / "pyproject.toml"))
    setup_py = _text(project / "setup.py")
    setup_cfg = configparser.ConfigParser(interpolation=None)
    setup_cfg.read_string(_text(project / SETUP_CFG))
    is_a_distribution = "project" in pyproject or setup_py or setup_cfg.has_section("metadata")
    backend = pyproject.get("build-system", {}).get("build-backend", "setuptools")
    if not is_a_distribution or not backend.startswith("setuptools") or (project / "src").is_dir():
        return False
    settings = [*pyproject.get("tool", {}).get("setuptools", {}), setup_py]
    if setup_cfg.has_section("options"):
        settings += setup_cfg.options("options")
    return not any(map(_SAYS_WHAT_TO_PACKAGE.search, settings))


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig") if path.is_file() else ""
