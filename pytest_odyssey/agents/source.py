"""Which files make up a user's agent, found without running it, so that two versions of it can be told apart.

They are its module or package, the modules of the user's own that those import, and the prompts and settings that
they name. A whole repository would be too much: a change to its README does not make another agent.
"""

import contextlib
import hashlib
import importlib.machinery
import importlib.util
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.MULTILINE)
_QUOTED_NAME = re.compile(r"""(?<=["'])[\w./-]{3,200}(?=["'])""")
_PROMPT = re.compile(r"prompt|template|\.(j2|jinja2?)$", re.IGNORECASE)
_OTHER_LANGUAGES = re.compile(r"\.([cm]?[jt]sx?|go|rs|rb|java|kt|cs|sh)$|(^|/)package\.json$")
_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "node_modules", "__pycache__"}


def file_digest(path: Path) -> str:
    """Equal for checkouts with either kind of line ending."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]


class AgentSource:
    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        """The digest of each, by a name that is the same on any machine."""
        self._project = Path.cwd()
        self._search_path = [str(self._project), *sys.path]
        self._modules: set[str] = set()
        self._waiting: list[tuple[Path, Path]] = []

    def add(self, target: str) -> None:
        """Add an agent or a memory, as `--agent` names it. A built-in one has no files."""
        kind, _, rest = target.partition(":")
        where = target.rpartition(":")[0]
        if kind == "exec":
            with contextlib.suppress(ValueError):  # starting the agent says what is wrong with its quotes
                self._add_command(shlex.split(rest))
        elif where.endswith(".py"):
            self._add_script(Path(where))
        elif where and kind not in ("oracle", "cheat", "replay", "openai", "anthropic"):
            self._add_module(where.partition(".")[0], even_if_installed=True)
        while self._waiting:
            self._read(*self._waiting.pop())

    @property
    def commit(self) -> str | None:
        """Of the project, if git knows it. Uncommitted edits show only in the files' digests."""
        return self._git("rev-parse", "--verify", "HEAD").strip() or None

    def _add_command(self, words: list[str]) -> None:
        for before, word in zip(["", *words], words, strict=False):
            if before == "-m":
                self._add_module(word.partition(".")[0], even_if_installed=True)
            elif word.endswith(".py"):
                self._add_script(Path(word))
            elif _OTHER_LANGUAGES.search(word) or self._is_input(self._project / word) or (not before and "/" in word):
                self._waiting.append((self._project / word, self._project))
        if not any(word.endswith(".py") or word == "-m" for word in words):
            # We cannot follow the imports of other languages, so all of the project's code in them counts.
            programs = (path for path in self._tracked if _OTHER_LANGUAGES.search(path.as_posix()))
            self._waiting += [(path, self._project) for path in programs]

    def _add_script(self, path: Path) -> None:
        path = path.resolve()
        self._search_path.insert(0, str(path.parent))
        self._waiting.append((path, path.parent))

    def _add_module(self, name: str, *, even_if_installed: bool = False) -> None:
        if name in self._modules or name in sys.stdlib_module_names or name in ("pytest_odyssey", "__main__", ""):
            return
        self._modules.add(name)
        spec = importlib.machinery.PathFinder.find_spec(name, self._search_path)
        if spec is None and name not in sys.modules:
            spec = importlib.util.find_spec(name)  # an editable install may bring a finder of its own
        if spec is None:
            return
        for place in map(Path, spec.submodule_search_locations or filter(None, [spec.origin])):
            if even_if_installed or not _LIBRARY_FOLDERS.intersection(place.parts):
                self._waiting += [(path, place.parent) for path in self._files_in(place)]

    def _files_in(self, place: Path) -> Iterator[Path]:
        if place.is_file():
            yield place
        for folder, folders, names in os.walk(place):
            folders[:] = [name for name in folders if name not in _LIBRARY_FOLDERS and not name.startswith(".")]
            paths = (Path(folder, name) for name in names if not name.startswith("."))
            yield from (path for path in paths if path.suffix == ".py" or self._is_input(path))

    def _read(self, path: Path, root: Path) -> None:
        path = Path(os.path.normpath(path))
        name = Path(os.path.relpath(path, self._project if path.is_relative_to(self._project) else root)).as_posix()
        if name in self.files or not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113
            return
        self.files[name] = file_digest(path)
        if path.suffix != ".py" and not _OTHER_LANGUAGES.search(name):
            return
        text = path.read_text("utf-8", errors="replace")
        for origin, listed in _IMPORT.findall(text) if path.suffix == ".py" else ():
            for module in (origin or listed).split(","):
                self._add_module(re.split(r"\W", module.strip())[0])
        for quoted in set(_QUOTED_NAME.findall(text)):
            for named in (path.parent / quoted, self._project / quoted):
                if quoted.endswith(".py") or _OTHER_LANGUAGES.search(quoted) or named in self._tracked:
                    self._waiting.append((named, root))
                elif _PROMPT.search(quoted) and not Path(quoted).is_absolute():
                    self._waiting += [(found, root) for found in self._files_in(named)]

    def _is_input(self, path: Path) -> bool:
        """A file that git does not track may be the agent's own log or cache, which changes as it runs."""
        return path in self._tracked or bool(_PROMPT.search(os.path.relpath(path, self._project)))

    @cached_property
    def _tracked(self) -> set[Path]:
        return {self._project / name for name in self._git("ls-files", "-z").split("\0") if name}

    def _git(self, *arguments: str) -> str:
        try:
            return os.fsdecode(subprocess.run(["git", *arguments], capture_output=True, check=False).stdout)
        except OSError:  # there is no git
            return ""
