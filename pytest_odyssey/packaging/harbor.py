"""A suite as Harbor's tasks. The agent's container holds nothing of a task: its world runs in a sidecar."""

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

_SECONDS_A_DAY = 1800
_HOW_TO = (
    "Do this with the tools of the MCP server `odyssey`. Call `odyssey_task` first: it gives the whole task, with the "
    "conversations that came before it and what you see at the start. End with `odyssey_finish`, which takes the "
    "answer if one was asked for.\n\nWithout MCP, run `odyssey-tool` to list the tools, and "
    "`odyssey-tool NAME '{\"KEY\": VALUE}'` to call one.\n"
)
_IGNORED = shutil.ignore_patterns("__pycache__", ".*")


def write(folder: Path, suite: Suite, tasks: Sequence[Task], image: str | None) -> str:
    """Gives the name that the sidecar's image must have."""
    _write_world(folder / WORLD, suite)
    specs = [task.build() for task in tasks]
    digests = [keyed(spec.digest, task.seed) for task, spec in zip(tasks, specs, strict=True)]
    image = image or f"{WORLD}:{digest([__version__, digests])[:12]}"
    for task, spec, expected in zip(tasks, specs, digests, strict=True):
        _write_task(folder / file_name(task.name).replace("@", "_"), task, spec, expected, image)
    return image


def _write_world(folder: Path, suite: Suite) -> None:
    """With this very copy of the package, so that the sidecar draws the tasks that were packaged."""
    library = folder / "library" / PACKAGE.name
    shutil.copytree(PACKAGE, library, ignore=_IGNORED)
    for name in ("task_suites", "fixtures"):
        if not (library / name).exists():
            shutil.copytree(shipped(name), library / name, ignore=_IGNORED)
    own = folder / "task_suites"
    own.mkdir()
    if suite.folder.resolve() != catalog.installed_suites().get(suite.name) or suite.task_files:
        for source in {suite.folder, *(path.parent for path in suite.task_files)}:
            shutil.copytree(source, own / suite.name, ignore=_IGNORED, dirs_exist_ok=True)
    needed = [line for line in metadata.requires("pytest-odyssey") or () if "extra ==" not in line]
    (folder / "requirements.txt").write_text("\n".join(needed) + "\n")
    shutil.copyfile(_template("world.Dockerfile"), folder / "Dockerfile")


def _write_task(folder: Path, task: Task, spec: Spec, expected: str, image: str) -> None:
    # Only solve.sh has this, and Harbor hands that to the oracle alone.
    token = secrets.token_hex(16)
    sidecar = ["python", "-m", f"{__package__}.sidecar", task.id, expected]
    # Under a secret seed, a task's text holds wanted values. It then comes from the sidecar, and stands in no file.
    request = "" if is_secret(task.seed) else f"{spec.instruction}\n\n"
    seed = f"${{{VARIABLE}:?the secret seed that the tasks were packaged with}}" if is_secret(task.seed) else task.seed
    world = {
        "image": image,
        "command": [word.replace("$", "$$") for word in (*sidecar, hashlib.sha256(token.encode()).hexdigest())],
        "environment": {VARIABLE: str(seed)},
    }
    files = {
        "instruction.md": request + _HOW_TO,
        "task.toml": _settings(task, spec, expected),
        "environment/docker-compose.yaml": json.dumps({"services": {"world": world}}, indent=2) + "\n",
        "environment/Dockerfile": _template("agent.Dockerfile").read_text(),
        "environment/odyssey-tool": _template("odyssey-tool").read_text(),
        "solution/solve.sh": f"#!/bin/bash\nodyssey-tool odyssey_oracle '{json.dumps({'token': token})}'\n",
        "tests/Dockerfile": _template("verifier.Dockerfile").read_text(),
        "tests/test.sh": _template("test.sh").read_text(),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
        if text.startswith("#!"):
            (folder / name).chmod(0o755)


def _settings(task: Task, spec: Spec, expected: str) -> str:
    described: Json = {**task.tags, "task": task.id, "seed": shown(task.seed), "digest": expected}
    lines = [f"{_toml(name)} = {_toml(value)}" for name, value in described.items()]
    seconds = _SECONDS_A_DAY * max(1, len(spec.days))
    return _template("task.toml").read_text().format(seconds=seconds, metadata="\n".join(lines))


def _toml(value: object) -> str:
    """TOML reads JSON's numbers and strings."""
    return json.dumps(value, ensure_ascii=False)


def _template(name: str) -> Path:
    return shipped("fixtures") / "harbor" / name
