"""Where the answers are on this machine, and so what an agent is kept from."""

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

_PARTS_OF_A_RUN = ("run.json", "plan.jsonl", "results.jsonl", "summary.md", "index.html", "episodes", "player")
_PARTS_OF_A_SUITE = ("*.yaml", "*.yml", "workspaces")
_PARTS_OF_A_BENCHMARK = ("tasks", "test_data")
_SHELL_HISTORIES = (".bash_history", ".zsh_history", ".local/share/fish/fish_history")
_SHELL_SETTINGS = (".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile")
_MAX_SETTINGS_BYTES = 200_000
_MOST_SETTINGS_FILES = 200


@dataclass
class Known:
    """What only pytest knows of the run in this process. The plugin fills it in before any agent starts."""

    run_folder: Path | None = None
    answers: set[Path] = field(default_factory=set)
    projects: set[Path] = field(default_factory=set)
    """Folders to search, beside the current one."""
    settings: set[Path] = field(default_factory=set)
    """Files that may hold the seed."""


known = Known()


def plan_for(target: str, options: Options) -> ConfinementPlan:
    """`target` is what the agent's process will import. Raises OdysseyError if the run's folder cannot be hidden."""
    needed = _resolved(_needed(target, options.agent or ""))
    projects = _resolved([Path.cwd(), *known.projects])
    found = list(search(projects))
    _make_bytecode_folders(found)
    tasks = _resolved([*shipped_tasks(), *_named_by(options), *known.answers, *found])
    censored = _censored(projects, options.seed)
    committable = [path for path in (*tasks, *censored) if _may_be_committed(path)]
    records = [*_this_run(needed), *_runs(projects), cache_folder() / "memory.sqlite", *_git_objects(committable)]
    if is_secret(options.seed):
        records += [Path("~", name).expanduser() for name in _SHELL_HISTORIES]
    hidden = {part for path in _resolved([*tasks, *records]) for part in _sparing(path, needed)}
    outermost = [str(path) for path in sorted(hidden) if hidden.isdisjoint(path.parents)]
    texts = {str(path): text for path, text in censored.items()}
    return ConfinementPlan(hidden=outermost, censored=texts, seed_is_secret=is_secret(options.seed))


def _named_by(options: Options) -> Iterator[Path]:
    for name in filter(None, (options.data, options.baseline)):
        path = Path(name).expanduser()
        yield path.parent if is_run(path.parent) else path


def _make_bytecode_folders(paths: Iterable[Path]) -> None:
    """Only what exists can be hidden, and a test's module may be compiled after the agent has started."""
    for path in paths:
        if path.name == "__pycache__" and not sys.dont_write_bytecode:
            with contextlib.suppress(OSError):
                path.mkdir(exist_ok=True)


def _this_run(needed: Iterable[Path]) -> list[Path]:
    folders = _resolved([known.run_folder] if known.run_folder else [])
    for need in needed:
        if folders and need.is_relative_to(folders[0]):
            raise OdysseyError(f"the run's folder is hidden from the agent, which needs {need}: name a new folder")
    return folders


def _runs(projects: Iterable[Path]) -> Iterator[Path]:
    """`reports/` is hidden whole if it holds only runs, and with it any run that starts after this agent."""
    for folder in {*earlier_runs.remembered(), *(project / earlier_runs.REPORTS for project in projects)}:
        with contextlib.suppress(OSError):
            inside = list(folder.iterdir())
            if is_run(folder) or (folder.name == earlier_runs.REPORTS and all(map(_is_ours, inside))):
                yield folder
            else:
                yield from filter(is_run, inside)


def _is_ours(path: Path) -> bool:
    if path.is_dir():
        return is_run(path) or not any(path.iterdir())
    return path.name in (".gitignore", "README.md", "leaderboard.html")


def _may_be_committed(path: Path) -> bool:
    """An installed package may lie in a project's folder, but is not in its history. Nor are runs and bytecode."""
    is_installed = any(part.endswith("-packages") for part in path.parts)
    is_empty = path.is_dir() and not any(path.glob("*"))
    return not (is_installed or is_empty or is_run(path) or path.name in ("__pycache__", ".env"))


def _git_objects(paths: Iterable[Path]) -> Iterator[Path]:
    """`git show` would print a hidden file. The rest of a repository stays, so its branch and commit can be told."""
    for folder in {parent for path in paths for parent in path.parents}:
        git = folder / ".git"
        with contextlib.suppress(OSError):
            if git.is_file():  # a submodule's or a worktree's, which says where the real one is
                git = folder / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
                git /= os.fsdecode((git / "commondir").read_bytes()).strip()
        yield git / "objects"


def _censored(projects: Iterable[Path], seed: Seed) -> dict[Path, str]:
    """An ini file, a `.env` or a script that holds the seed has other lines that the agent may need."""
    if not is_secret(seed):
        return {}
    candidates = [*known.settings, *(Path("~", name).expanduser() for name in _SHELL_SETTINGS)]
    for project in projects:
        candidates += sorted(project.glob("*"))[:_MOST_SETTINGS_FILES]
    texts = {}
    for path in _resolved(candidates):
        with contextlib.suppress(OSError):
            if path.is_file() and path.stat().st_size <= _MAX_SETTINGS_BYTES:
                text = path.read_bytes().decode(errors="surrogateescape")
                if str(seed) in text and (censored := _censor(text, path.name, seed)) != text:
                    texts[path] = censored
    return texts


def _censor(text: str, name: str, seed: Seed) -> str:
    """The seed becomes 0, which leaves the file well-formed in any language."""
    lines = text.splitlines(keepends=True)
    return "".join(without_seed(line, seed, "0") if gives_away(f"{name} {line}", seed) else line for line in lines)


def _needed(target: str, agent: str) -> Iterator[Path]:
    """What the agent cannot do without: its folder, its Python, and any file or module that names it."""
    yield from (Path.cwd(), Path("~").expanduser(), PACKAGE)
    yield from map(Path, (sys.prefix, sys.base_prefix, tempfile.gettempdir()))
    for word in (target, *agent.removeprefix("exec:").split()):
        where = (word.rpartition(":")[0] or word).strip("\"'")
        if os.path.isfile(where):  # noqa: PTH113 - Path's own raises for a word that is too long
            yield Path(where)
        elif ":" in word and all(part.isidentifier() for part in where.split(".")):
            for folder in (".", *sys.path):
                module = Path(folder, *where.split("."))
                yield from (module.with_suffix(".py"), module / "__init__.py")


def _sparing(path: Path, needed: list[Path]) -> Iterator[Path]:
    """The path itself; or, of a folder that the agent shares, the parts that hold answers."""
    if not any(need.is_relative_to(path) for need in needed):
        yield path
    elif path.is_dir():
        patterns: tuple[str, ...] = _PARTS_OF_A_BENCHMARK
        if is_run(path):
            patterns = _PARTS_OF_A_RUN
        elif (path / SUITE_FILE).exists() or path.parent.name == "task_suites":
            patterns = _PARTS_OF_A_SUITE
        for part in _resolved(part for pattern in patterns for part in path.glob(pattern)):
            if not any(need.is_relative_to(part) for need in needed):
                yield part


def _resolved(paths: Iterable[Path]) -> list[Path]:
    """Those that exist, each once, by their real names."""
    return [Path(name) for name in dict.fromkeys(map(os.path.realpath, paths)) if os.path.exists(name)]  # noqa: PTH110
