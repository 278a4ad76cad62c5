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

# This command takes none of the fields of `Options` as flags.
OPTIONS = ()

_WORKFLOW = ".github/workflows/odyssey.yml"

# A URL that may be committed: it has no password, token or query, and nothing that YAML or a workflow would act on.
_SHAREABLE_URL = re.compile(
    r"""
    (git\+)? (https:// | ssh://(git@)?)
    [\w.-]+ (:\d+)?      # the host and the port
    /[\w./~%+-]+         # the path
    (@[0-9a-f]+)?        # the commit
    """,
    re.VERBOSE | re.ASCII,
)

_TEST_MODULE = """import pytest


@pytest.mark.odyssey_suite("{suite}")
def test_{name}(odyssey_environment, odyssey_agent):
    odyssey_agent.attempt(odyssey_environment)
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", type=Path, metavar="DIR", help="default: the current folder")


def run(arguments: Namespace, options: Options) -> int:
    project = arguments.folder
    install_url = _install_url()
    files = _starter_files(install_url)
    if not (project / "reports").exists():  # a folder of that name that is already there is not ours to ignore
        files["reports/.gitignore"] = "*\n"
    # This looks at the project's top level, so it comes before anything is added there.
    setup_cfg = mended_setup_cfg(project, starter_agent=files["agent.py"])

    written = []
    kept = []
    lines = []
    for name, text in files.items():
        path = project / name
        if path.exists() or path.is_symlink():
            kept.append(name)
            lines.append(f"kept  {name}")
        else:
            _create(path, text)
            written.append(name)
            lines.append(f"wrote {name}")

    if setup_cfg:
        try:
            (project / SETUP_CFG).write_text(setup_cfg, "utf-8")
        except OSError as error:
            raise OdysseyError(f"cannot write {error.filename}: {error.strerror}") from None
        written.append(SETUP_CFG)
        lines.append(f"added your packages' names to {SETUP_CFG}, so that `pip install` still finds them")

    if _WORKFLOW in written and not install_url:
        lines.append(
            "\nFor CI, set the repository variable ODYSSEY_SOURCE to a URL that pip can install pytest-odyssey from."
        )
    lines.append("\nNext: pytest task_suites/neo --agent agent:Agent --odyssey-sample 10")
    emit(arguments, {"written": written, "kept": kept}, lines)
    return 0


def _install_url() -> str:
    """Return the URL that this copy was installed from, or "" if CI could not use it. The package is not on PyPI."""
    try:
        # pip records the origin of an installation in this file (PEP 610).
        origin = json.loads(metadata.distribution("pytest-odyssey").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return ""
    url: str = origin.get("url", "")
    if checkout := origin.get("vcs_info"):
        url = f"{checkout['vcs']}+{url}@{checkout['commit_id']}"
    if "subdirectory" in origin or not _SHAREABLE_URL.fullmatch(url):
        return ""
    return url


def _starter_files(install_url: str) -> dict[str, str]:
    """Return the text of each file to add, by its path in the project."""
    starter = shipped("fixtures") / "starter"
    workflow = (starter / "workflow.yml").read_text("utf-8")
    files = {
        "agent.py": (starter / "agent.py").read_text("utf-8"),
        # The URL becomes the fallback for the repository variable ODYSSEY_SOURCE.
        _WORKFLOW: workflow.replace("|| ''", f"|| '{install_url}'"),
    }
    for suite in catalog.installed_suites():
        identifier = re.sub(r"\W", "_", suite)
        files[f"task_suites/{suite}/test_{identifier}.py"] = _TEST_MODULE.format(suite=suite, name=identifier)
    return files


def _create(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise OdysseyError(f"cannot write {path}: {error.strerror} ({error.filename})") from None
