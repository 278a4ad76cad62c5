"""This module works out where the answers are on this machine, and so what must be hidden from an agent.

Answers are in the tasks, in the records of this run and of earlier ones, in git's history of either, and in any file
that holds a secret seed, from which the tasks could be drawn again. What the agent needs to run is never hidden.
"""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.resources import PACKAGE, cache_folder
from pytest_odyssey.core.seed import Seed, gives_away, is_secret, without_seed
from pytest_odyssey.core.suite import SUITE_FILE
from pytest_odyssey.isolation import earlier_runs
from pytest_odyssey.isolation.confinement import ConfinementPlan
from pytest_odyssey.isolation.search import is_run, search
from pytest_odyssey.isolation.shipped_tasks import shipped_tasks

# If the agent needs something in a folder of one of these kinds, only these parts of the folder are hidden.
_PARTS_OF_A_RUN = ("run.json", "plan.jsonl", "results.jsonl", "summary.md", "index.html", "episodes", "player")
_PARTS_OF_A_SUITE = ("*.yaml", "*.yml", "workspaces")
_PARTS_OF_A_BENCHMARK = ("tasks", "test_data")

_FILES_BESIDE_RUNS = (".gitignore", "README.md", "leaderboard.html")
_SHELL_HISTORIES = (".bash_history", ".zsh_history", ".local/share/fish/fish_history")
_SHELL_SETTINGS = (".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile")
_MAX_SETTINGS_BYTES = 200_000
_MAX_SETTINGS_FILES = 200


@dataclass
class Known:
    """These are the paths that only pytest knows of. The plugin fills them in before any agent starts."""

    run_folder: Path | None = None
    answers: set[Path] = field(default_factory=set)
    """Files and folders that hold answers."""
    projects: set[Path] = field(default_factory=set)
    """Folders to search for more, beside the current one."""
    settings: set[Path] = field(default_factory=set)
    """Files that may hold the seed."""


known = Known()


def plan_for(target: str, options: Options) -> ConfinementPlan:
    """Return what to hide from the agent `target` (module:Name). Raises OdysseyError if the run cannot be hidden."""
    needed = _existing(_needed_by_agent(target, options.agent or ""))
    projects = _existing([Path.cwd(), *known.projects])

    in_projects = list(search(projects))
    _make_bytecode_folders(in_projects)
    tasks = _existing([*shipped_tasks(), *_named_in_options(options), *known.answers, *in_projects])
    censored = _censored_files(projects, options.seed)

    records = _this_run(needed)
    records += _earlier_runs(projects)
    records.append(cache_folder() / "memory.sqlite")  # it holds summaries of the tasks' chats
    records += _git_objects(path for path in (*tasks, *censored) if _may_be_committed(path))
    if is_secret(options.seed):
        records += _in_home(_SHELL_HISTORIES)

    hidden: set[Path] = set()
    for path in _existing(tasks + records):
        hidden.update(_parts_to_hide(path, needed))
    outermost = [path for path in sorted(hidden) if hidden.isdisjoint(path.parents)]
    return ConfinementPlan(
        hidden=[str(path) for path in outermost],
        censored={str(path): text for path, text in censored.items()},
        seed_is_secret=is_secret(options.seed),
    )


# The tasks.


def _named_in_options(options: Options) -> Iterator[Path]:
    """Yield a benchmark's data, and the baseline results to compare with. A file of a run stands for the whole run."""
    for name in (options.data, options.baseline):
        if name:
            path = Path(name).expanduser()
            yield path.parent if is_run(path.parent) else path


def _make_bytecode_folders(paths: Iterable[Path]) -> None:
    """Create each `__pycache__` now. Only what exists can be hidden, and a test may be compiled later."""
    for path in paths:
        if path.name == "__pycache__" and not sys.dont_write_bytecode:
            with contextlib.suppress(OSError):
                path.mkdir(exist_ok=True)


# The records of runs, and git's history.


def _this_run(needed: list[Path]) -> list[Path]:
    """Return the folder of this run, if there is one. It is hidden whole, since its files are still to be written."""
    if known.run_folder is None:
        return []
    folders = _existing([known.run_folder])
    for folder in folders:
        for path in needed:
            if path.is_relative_to(folder):
                raise OdysseyError(f"the run's folder is hidden from the agent, which needs {path}: name a new folder")
    return folders


def _earlier_runs(projects: Iterable[Path]) -> Iterator[Path]:
    """Yield each earlier run. `reports/` is hidden whole if it holds only runs, which covers any that start later."""
    folders = {project / earlier_runs.REPORTS for project in projects}
    folders.update(earlier_runs.remembered())
    for folder in folders:
        with contextlib.suppress(OSError):
            children = list(folder.iterdir())
            if is_run(folder) or _holds_only_runs(folder, children):
                yield folder
            else:
                yield from filter(is_run, children)


def _holds_only_runs(folder: Path, children: list[Path]) -> bool:
    return folder.name == earlier_runs.REPORTS and all(_was_written_by_a_run(child) for child in children)


def _was_written_by_a_run(path: Path) -> bool:
    if path.is_dir():
        return is_run(path) or not any(path.iterdir())  # a run that is just starting has an empty folder
    return path.name in _FILES_BESIDE_RUNS


def _may_be_committed(path: Path) -> bool:
    """Return False for what lies in a project's folder without being in its history."""
    is_installed = any(part.endswith("-packages") for part in path.parts)  # site-packages or dist-packages
    is_empty = path.is_dir() and not any(path.glob("*"))
    is_ignored = path.name in ("__pycache__", ".env") or is_run(path)
    return not (is_installed or is_empty or is_ignored)


def _git_objects(paths: Iterable[Path]) -> Iterator[Path]:
    """Yield the object store of each repository above the paths, since `git show` would print a hidden file.

    The rest of a repository stays, so that its branch and commit can still be told.
    """
    folders: set[Path] = set()
    for path in paths:
        folders.update(path.parents)
    for folder in folders:
        git = folder / ".git"
        with contextlib.suppress(OSError):
            # In a submodule or a worktree, `.git` is a file that says where the real folder is.
            if git.is_file():
                git = folder / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
                # A worktree's folder in turn points to the one that it shares. A submodule's has no such file.
                git /= os.fsdecode((git / "commondir").read_bytes()).strip()
        yield git / "objects"


# The secret seed.


def _censored_files(projects: Iterable[Path], seed: Seed) -> dict[Path, str]:
    """Return each settings file that holds a secret seed, with its text without the seed.

    Such a file, like an ini file or a `.env`, is not hidden, since the agent may need its other lines.
    """
    if not is_secret(seed):
        return {}
    candidates = [*known.settings, *_in_home(_SHELL_SETTINGS)]
    for project in projects:
        candidates += sorted(project.glob("*"))[:_MAX_SETTINGS_FILES]

    censored = {}
    for path in _existing(candidates):
        text = _read_settings(path)
        if str(seed) in text:
            censored_text = _censor(text, path.name, seed)
            if censored_text != text:
                censored[path] = censored_text
    return censored


def _read_settings(path: Path) -> str:
    """Return the text of a small file, or "" for anything else."""
    with contextlib.suppress(OSError):
        if path.is_file() and path.stat().st_size <= _MAX_SETTINGS_BYTES:
            return path.read_bytes().decode(errors="surrogateescape")
    return ""


def _censor(text: str, file_name: str, seed: Seed) -> str:
    """Replace the seed by 0, which leaves the file well-formed in any language."""
    lines = []
    for line in text.splitlines(keepends=True):
        # A short seed counts only beside the word "seed", which may be in the file's name.
        if gives_away(f"{file_name} {line}", seed):
            line = without_seed(line, seed, "0")
        lines.append(line)
    return "".join(lines)


# What the agent needs.


def _needed_by_agent(target: str, agent: str) -> Iterator[Path]:
    """Yield what the agent cannot do without: its folders, its Python, and any file or module that `--agent` names."""
    yield from (Path.cwd(), Path("~").expanduser(), PACKAGE)
    yield from (Path(sys.prefix), Path(sys.base_prefix), Path(tempfile.gettempdir()))

    command_words = agent.removeprefix("exec:").split()
    for word in (target, *command_words):
        before_colon, _, _ = word.rpartition(":")  # as in module:Name
        location = (before_colon or word).strip("\"'")
        module_parts = location.split(".")
        if os.path.isfile(location):  # noqa: PTH113 - Path's own raises for a word that is too long
            yield Path(location)
        elif ":" in word and all(part.isidentifier() for part in module_parts):
            for folder in (".", *sys.path):
                module = Path(folder, *module_parts)
                yield module.with_suffix(".py")
                yield module / "__init__.py"


def _parts_to_hide(path: Path, needed: list[Path]) -> list[Path]:
    """Return the path itself. If the agent needs something in it, return only the parts that hold answers."""
    if not _contains_any(path, needed):
        return [path]
    if not path.is_dir():
        return []
    parts: list[Path] = []
    for pattern in _patterns_of_answers(path):
        parts += path.glob(pattern)
    return [part for part in _existing(parts) if not _contains_any(part, needed)]


def _patterns_of_answers(folder: Path) -> tuple[str, ...]:
    if is_run(folder):
        return _PARTS_OF_A_RUN
    if (folder / SUITE_FILE).exists() or folder.parent.name == "task_suites":
        return _PARTS_OF_A_SUITE
    return _PARTS_OF_A_BENCHMARK


def _contains_any(parent: Path, paths: list[Path]) -> bool:
    return any(path.is_relative_to(parent) for path in paths)


def _in_home(names: Iterable[str]) -> list[Path]:
    return [Path("~", name).expanduser() for name in names]


def _existing(paths: Iterable[Path]) -> list[Path]:
    """Return the paths that exist, each once, with their links resolved."""
    real_names = dict.fromkeys(os.path.realpath(path) for path in paths)
    return [Path(name) for name in real_names if os.path.exists(name)]  # noqa: PTH110 - Path's own can raise
