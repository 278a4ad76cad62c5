"""Packages a suite as tasks for Harbor, a harness that runs agents in containers.

The agent's container holds nothing of a task. The environment and the answers are in a second container, the sidecar,
which the agent reaches over MCP.
"""

import hashlib
import json
import secrets
import shutil
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from pytest_odyssey import __version__, catalog
from pytest_odyssey.core.plain_data import Json, digest
from pytest_odyssey.core.resources import PACKAGE, shipped
from pytest_odyssey.core.seed import VARIABLE, is_secret, keyed, shown
from pytest_odyssey.core.suite import Suite
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.runs.episodes import file_name

WORLD = "odyssey-world"
"""The folder from which the sidecar's image is built. Every task of the package uses that one image."""

_TIMEOUT_SECONDS_PER_DAY = 1800
_HOW_TO = (
    "Do this with the tools of the MCP server `odyssey`. Call `odyssey_task` first: it gives the whole task, with the "
    "conversations that came before it and what you see at the start. End with `odyssey_finish`, which takes the "
    "answer if one was asked for.\n\nWithout MCP, run `odyssey-tool` to list the tools, and "
    "`odyssey-tool NAME '{\"KEY\": VALUE}'` to call one.\n"
)
_NOT_COPIED = shutil.ignore_patterns("__pycache__", ".*")


def write(folder: Path, suite: Suite, tasks: Sequence[Task], image: str | None) -> str:
    """Write the package into the folder, and return the name that the sidecar's image must have.

    Unless `image` gives that name, it is made from the tasks' digests, so that a stale image is never used.
    """
    _write_build_context(folder / WORLD, suite)
    specs = [task.build() for task in tasks]
    # `keyed` mixes a secret seed into the digest, so that the digest cannot be used to test a guess.
    task_digests = [keyed(spec.digest, task.seed) for task, spec in zip(tasks, specs, strict=True)]
    if not image:
        tag = digest([__version__, task_digests])[:12]
        image = f"{WORLD}:{tag}"
    for task, spec, task_digest in zip(tasks, specs, task_digests, strict=True):
        _write_task(folder / file_name(task.name).replace("@", "_"), task, spec, task_digest, image)
    return image


def _write_build_context(folder: Path, suite: Suite) -> None:
    """Write what Docker builds the sidecar's image from."""
    # The image gets this very copy of the library, so that it builds the same tasks as were packaged.
    library = folder / "library" / PACKAGE.name
    shutil.copytree(PACKAGE, library, ignore=_NOT_COPIED)
    for name in ("task_suites", "fixtures"):
        if not (library / name).exists():  # in a checkout they lie beside the package, and not in it
            shutil.copytree(shipped(name), library / name, ignore=_NOT_COPIED)

    users_suites = folder / "task_suites"
    users_suites.mkdir()
    is_installed = suite.folder.resolve() == catalog.installed_suites().get(suite.name)
    if not is_installed or suite.task_files:
        sources = {suite.folder} | {path.parent for path in suite.task_files}
        for source in sources:
            shutil.copytree(source, users_suites / suite.name, ignore=_NOT_COPIED, dirs_exist_ok=True)

    all_requirements = metadata.requires("pytest-odyssey") or []
    without_extras = [requirement for requirement in all_requirements if "extra ==" not in requirement]
    (folder / "requirements.txt").write_text("\n".join(without_extras) + "\n")
    shutil.copyfile(_template("world.Dockerfile"), folder / "Dockerfile")


def _write_task(folder: Path, task: Task, spec: Spec, task_digest: str, image: str) -> None:
    # This token makes the sidecar play the oracle, the task's reference solution. Only solve.sh has it, and Harbor
    # gives that script to no agent under test.
    oracle_token = secrets.token_hex(16)
    # A task's text may give answers away. So under a secret seed it is in no file, and comes only from the sidecar.
    instruction = "" if is_secret(task.seed) else f"{spec.instruction}\n\n"
    files = {
        "instruction.md": instruction + _HOW_TO,
        "task.toml": _task_toml(task, spec, task_digest),
        "environment/docker-compose.yaml": _compose_file(task, task_digest, image, oracle_token),
        "environment/Dockerfile": _template("agent.Dockerfile").read_text(),
        "environment/odyssey-tool": _template("odyssey-tool").read_text(),
        "solution/solve.sh": f"#!/bin/bash\nodyssey-tool odyssey_oracle '{json.dumps({'token': oracle_token})}'\n",
        "tests/Dockerfile": _template("verifier.Dockerfile").read_text(),
        "tests/test.sh": _template("test.sh").read_text(),
    }
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
        if text.startswith("#!"):
            path.chmod(0o755)


def _compose_file(task: Task, task_digest: str, image: str, oracle_token: str) -> str:
    """Return the Compose file that starts the sidecar. It is written as JSON, which is also YAML."""
    token_hash = hashlib.sha256(oracle_token.encode()).hexdigest()
    command = ["python", "-m", f"{__package__}.sidecar", task.id, task_digest, token_hash]
    seed = str(task.seed)
    if is_secret(task.seed):
        # Compose reads ${NAME:?MESSAGE} from its own environment, and stops with the message if it is unset.
        seed = "${" + VARIABLE + ":?the secret seed that the tasks were packaged with}"
    service = {
        "image": image,
        "command": [word.replace("$", "$$") for word in command],  # or Compose would substitute a variable
        "environment": {VARIABLE: seed},
    }
    return json.dumps({"services": {"world": service}}, indent=2) + "\n"


def _task_toml(task: Task, spec: Spec, task_digest: str) -> str:
    task_metadata: Json = {**task.tags, "task": task.id, "seed": shown(task.seed), "digest": task_digest}
    lines = [f"{_toml_value(name)} = {_toml_value(value)}" for name, value in task_metadata.items()]
    timeout = _TIMEOUT_SECONDS_PER_DAY * max(1, len(spec.days))
    return _template("task.toml").read_text().format(seconds=timeout, metadata="\n".join(lines))


def _toml_value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)  # TOML reads JSON's numbers and strings


def _template(name: str) -> Path:
    return shipped("fixtures") / "harbor" / name
