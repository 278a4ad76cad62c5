"""Add task_suites/, a starter agent.py and a CI workflow to an agent's repository. Nothing is overwritten.

In a flat setuptools project it also names the project's packages in setup.cfg, or new folders would break its build.
"""

import json
import re
from argparse import ArgumentParser, Namespace
from importlib import metadata
from pathlib import Path

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.cli._setuptools import SETUP_CFG, mended_setup_cfg
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.resources import shipped

OPTIONS = ()

_WORKFLOW = ".github/workflows/odyssey.yml"
# No password, token or query, and nothing that YAML or a workflow's expression would read.
_SHAREABLE = re.compile(r"(git\+)?(https://|ssh://(git@)?)[\w.-]+(:\d+)?/[\w./~%+-]+(@[0-9a-f]+)?", re.ASCII)

_STUB = """import pytest


@pytest.mark.odyssey_suite("{suite}")
def test_{name}(odyssey_environment, odyssey_agent):
    odyssey_agent.attempt(odyssey_environment)
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", type=Path, metavar="DIR", help="default: the current folder")


def run(arguments: Namespace, options: Options) -> int:
    source = _source()
    files = _files(source)
    if not (arguments.folder / "reports").exists():  # a folder of that name that is already there is not ours to ignore
        files["reports/.gitignore"] = "*\n"
    setup_cfg = mended_setup_cfg(arguments.folder, files["agent.py"])
    written = [name for name, text in files.items() if _create(arguments.folder / name, text)]
    lines = [f"{'wrote' if name in written else 'kept '} {name}" for name in files]
    kept = [name for name in files if name not in written]
    if setup_cfg:
        try:
            (arguments.folder / SETUP_CFG).write_text(setup_cfg, "utf-8")
        except OSError as error:
            raise OdysseyError(f"cannot write {error.filename}: {error.strerror}") from None
        written.append(SETUP_CFG)
        lines.append(f"added your packages' names to {SETUP_CFG}, so that `pip install` still finds them")
    if _WORKFLOW in written and not source:
        lines.append(
            "\nFor CI, set the repository variable ODYSSEY_SOURCE to a URL that pip can install pytest-odyssey from."
        )
    lines.append("\nNext: pytest task_suites/neo --agent agent:Agent --odyssey-sample 10")
    emit(arguments, {"written": written, "kept": kept}, lines)
    return 0


def _source() -> str:
    """The URL that this copy was installed from, if CI could use it too. The package is not on PyPI."""
    try:
        origin = json.loads(metadata.distribution("pytest-odyssey").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return ""
    url, checkout = origin.get("url", ""), origin.get("vcs_info")
    source = f"{checkout['vcs']}+{url}@{checkout['commit_id']}" if checkout else url
    return source if _SHAREABLE.fullmatch(source) and "subdirectory" not in origin else ""


def _files(source: str) -> dict[str, str]:
    starter = shipped("fixtures") / "starter"
    files = {
        "agent.py": (starter / "agent.py").read_text("utf-8"),
        _WORKFLOW: (starter / "workflow.yml").read_text("utf-8").replace("|| ''", f"|| '{source}'"),
    }
    for suite in catalog.installed_suites():
        name = re.sub(r"\W", "_", suite)
        files[f"task_suites/{suite}/test_{name}.py"] = _STUB.format(suite=suite, name=name)
    return files


def _create(path: Path, text: str) -> bool:
    if path.exists() or path.is_symlink():
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise OdysseyError(f"cannot write {path}: {error.strerror} ({error.filename})") from None
    return True
