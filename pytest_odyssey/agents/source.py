"""This module finds the files that make up a user's agent, without running it, so that two versions can be told apart.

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

_IMPORT = re.compile(
    r"""
    ^[ \t]*
    (?: from[ \t]+ (?P<package>\w+) [\w.]* [ \t]+import\b   # from brain.plan import go
      | import[ \t]+ (?P<modules>[\w., \t]+)                # import json, tools as t
    )
    """,
    re.MULTILINE | re.VERBOSE,
)
# Text in quotes that could be a path: "prompts/system.txt".
_QUOTED_PATH = re.compile(r"""(?<=["'])[\w./-]{3,200}(?=["'])""")
# The path of a prompt or a template, or of a folder of them: "prompts", "reply.j2".
_PROMPT_PATH = re.compile(r"prompt|template|\.(j2|jinja2?)$", re.IGNORECASE)
# The path of code in another language than Python: "agent.mts", "main.go", "package.json".
_OTHER_CODE_PATH = re.compile(r"\.([cm]?[jt]sx?|go|rs|rb|java|kt|cs|sh)$|(^|/)package\.json$")
_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "node_modules", "__pycache__"}
_BUILT_IN_KINDS = ("oracle", "cheat", "replay", "openai", "anthropic")
_DIGEST_LENGTH = 16


def file_digest(path: Path) -> str:
    """Return a short hash of the file, which is the same for checkouts with either kind of line ending."""
    content = path.read_bytes().replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()[:_DIGEST_LENGTH]


class AgentSource:
    """This collects the source files of an agent, by following their imports and the paths that they name.

    The files of a memory (`--odyssey-memory`), which chooses what the agent sees of a task's history, count too.
    """

    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        """The digest of each file, by a name that is the same on any machine."""
        self._project = Path.cwd()
        self._search_path = [str(self._project), *sys.path]
        self._visited_modules: set[str] = set()
        self._queue: list[tuple[Path, Path]] = []
        """The files still to read, each with the folder that its name is relative to if it is outside the project."""

    def add(self, target: str) -> None:
        """Add the files of an agent or a memory, named as on the command line. A built-in one has none."""
        kind, _, command = target.partition(":")
        location, _, _name = target.rpartition(":")
        if kind == "exec":
            with contextlib.suppress(ValueError):  # starting the agent will say what is wrong with its quotes
                self._queue_command(shlex.split(command))
        elif location.endswith(".py"):
            self._queue_script(Path(location))
        elif location and kind not in _BUILT_IN_KINDS:
            self._queue_package_of(location, even_if_installed=True)

        while self._queue:
            path, root = self._queue.pop()
            self._read(path, root)

    @property
    def commit(self) -> str | None:
        """The project's commit, if git knows it. Uncommitted edits show only in the files' digests."""
        return self._git("rev-parse", "--verify", "HEAD").strip() or None

    def _queue_command(self, argv: list[str]) -> None:
        previous = ""
        for word in argv:
            is_path_of_program = not previous and "/" in word
            if previous == "-m":
                self._queue_package_of(word, even_if_installed=True)
            elif word.endswith(".py"):
                self._queue_script(Path(word))
            elif is_path_of_program or _OTHER_CODE_PATH.search(word) or self._is_input(self._project / word):
                self._queue.append((self._project / word, self._project))
            previous = word

        # We cannot follow the imports of other languages, so all of the project's code in them counts.
        is_python = any(word.endswith(".py") or word == "-m" for word in argv)
        if not is_python:
            for path in self._tracked:
                if _OTHER_CODE_PATH.search(path.as_posix()):
                    self._queue.append((path, self._project))

    def _queue_script(self, path: Path) -> None:
        path = path.resolve()
        self._search_path.insert(0, str(path.parent))
        self._queue.append((path, path.parent))

    def _queue_package_of(self, module: str, *, even_if_installed: bool = False) -> None:
        """Queue the whole top-level package that a module is in, or the module itself if it is in none."""
        name, _, _ = module.partition(".")
        is_not_the_users = name in sys.stdlib_module_names or name in ("pytest_odyssey", "__main__", "")
        if is_not_the_users or name in self._visited_modules:
            return
        self._visited_modules.add(name)
        for location in self._locate(name):
            is_installed = not _LIBRARY_FOLDERS.isdisjoint(location.parts)
            if even_if_installed or not is_installed:
                self._queue += [(path, location.parent) for path in self._files_in(location)]

    def _locate(self, name: str) -> list[Path]:
        """Return the folders of a top-level package, or the file of a module, without importing it."""
        spec = importlib.machinery.PathFinder.find_spec(name, self._search_path)
        if spec is None and name not in sys.modules:
            spec = importlib.util.find_spec(name)  # an editable install may bring a finder of its own
        if spec is None:
            return []
        if spec.submodule_search_locations:
            return [Path(folder) for folder in spec.submodule_search_locations]
        return [Path(spec.origin)] if spec.origin else []

    def _files_in(self, location: Path) -> Iterator[Path]:
        """Yield a file itself, or the Python files, tracked files and prompts below a folder."""
        if location.is_file():
            yield location
        for folder, subfolders, names in os.walk(location):
            subfolders[:] = [name for name in subfolders if name not in _LIBRARY_FOLDERS and not name.startswith(".")]
            for name in names:
                path = Path(folder, name)
                if not name.startswith(".") and (path.suffix == ".py" or self._is_input(path)):
                    yield path

    def _read(self, path: Path, root: Path) -> None:
        """Record a file's digest. If it is code, queue what it imports and names."""
        path = Path(os.path.normpath(path))
        base = self._project if path.is_relative_to(self._project) else root
        name = Path(os.path.relpath(path, base)).as_posix()
        is_readable = os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113 - Path's own can raise
        if name in self.files or not is_readable:
            return
        self.files[name] = file_digest(path)

        is_python = path.suffix == ".py"
        if is_python or _OTHER_CODE_PATH.search(name):
            code = path.read_text("utf-8", errors="replace")
            if is_python:
                self._queue_imports(code)
            self._queue_named_files(code, path.parent, root)

    def _queue_imports(self, code: str) -> None:
        for statement in _IMPORT.finditer(code):
            for imported in (statement["package"] or statement["modules"]).split(","):
                module, *_alias = re.split(r"\s", imported.strip())
                self._queue_package_of(module)

    def _queue_named_files(self, code: str, folder: Path, root: Path) -> None:
        """Queue the files that the code has in quotes, whether relative to its own folder or to the project."""
        for quoted in set(_QUOTED_PATH.findall(code)):
            is_code = quoted.endswith(".py") or _OTHER_CODE_PATH.search(quoted)
            for candidate in (folder / quoted, self._project / quoted):
                if is_code or candidate in self._tracked:
                    self._queue.append((candidate, root))
                elif _PROMPT_PATH.search(quoted) and not Path(quoted).is_absolute():
                    self._queue += [(path, root) for path in self._files_in(candidate)]

    def _is_input(self, path: Path) -> bool:
        """Return whether the file is an input: tracked by git, or a prompt. Any other may be a log or a cache."""
        return path in self._tracked or bool(_PROMPT_PATH.search(os.path.relpath(path, self._project)))

    @cached_property
    def _tracked(self) -> set[Path]:
        names = self._git("ls-files", "-z").split("\0")
        return {self._project / name for name in names if name}

    def _git(self, *arguments: str) -> str:
        try:
            return os.fsdecode(subprocess.run(["git", *arguments], capture_output=True, check=False).stdout)
        except OSError:  # there is no git
            return ""
