"""Finding the files in a project that give answers away: suites, hand-written tasks, runs and baselines."""

import contextlib
import importlib.util
import os
import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from pytest_odyssey.core.suite import SUITE_FILE

_MOST_ENTRIES = 10_000
"""The search goes breadth first and ends here, so that a vast project does not delay its run."""
_MOST_BYTES = 200_000
_LIBRARIES = ("node_modules", "site-packages", "__pycache__")
_RUN_FILES = {"plan.jsonl", "results.jsonl"}
_PACKAGED_WORLD = "odyssey-world"
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
_HAND_WRITTEN_TASK = re.compile(rb"agent\.solve\(")
_RESULT_LINE = re.compile(rb'"format": ?\d+, ?"suite"')
_JUNIT_CASE = re.compile(rb'<property name="trial" value="\d+" ?/><property name="outcome"')
_SUITE_SOURCE = re.compile(rb"""(?m)^\W*source["']? *:""")


def search(folders: Collection[Path]) -> Iterator[Path]:
    """A suite or a run is given as its folder."""
    waiting, seen, room = deque(folders), set(), _MOST_ENTRIES
    while waiting and room > 0:
        folder = waiting.popleft()
        if folder in seen:
            continue
        seen.add(folder)
        entries = _entries(folder)
        room -= len(entries)
        names = {entry.name for entry in entries}
        if "pyvenv.cfg" in names or "conda-meta" in names:
            continue
        if names >= _RUN_FILES:
            yield folder
            if folder not in folders:  # a project that a run was once written to has more to find
                continue
        elif folder.name == _PACKAGED_WORLD and "requirements.txt" in names:  # it holds a copy of our tasks
            yield folder
            continue
        elif _is_suite(folder, names):
            yield folder
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if not entry.name.startswith(".") and entry.name not in _LIBRARIES:
                    waiting.append(Path(entry))
            elif _TEST_FILE.fullmatch(entry.name) and _holds(entry.path, _HAND_WRITTEN_TASK):
                yield from files_of_test(Path(entry))
            elif _is_results(entry):
                yield Path(entry)


def files_of_test(path: Path) -> list[Path]:
    """A hand-written task's assertions are its answers. Its fixtures and its bytecode hold them too."""
    return [path, path.with_name("conftest.py"), Path(importlib.util.cache_from_source(str(path))).parent]


def is_run(folder: Path) -> bool:
    return {entry.name for entry in _entries(folder)} >= _RUN_FILES


def _is_suite(folder: Path, names: set[str]) -> bool:
    """Not the stub that `odyssey init` writes, which only names a suite."""
    if folder.parent.name == "task_suites" and any(name.lower().endswith((".yaml", ".yml")) for name in names):
        return True
    return SUITE_FILE in names and _holds(folder / SUITE_FILE, _SUITE_SOURCE)


def _is_results(entry: os.DirEntry[str]) -> bool:
    if entry.name.endswith(".jsonl"):
        return _holds(entry.path, _RESULT_LINE, 100)
    return entry.name.endswith(".xml") and _holds(entry.path, _JUNIT_CASE, 10_000)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    """What we cannot read, the agent cannot either."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        return list(islice(entries, _MOST_ENTRIES))
    return []


def _holds(path: str | Path, pattern: re.Pattern[bytes], within: int = _MOST_BYTES) -> bool:
    with contextlib.suppress(OSError):
        if Path(path).is_file():  # a pipe would never end
            with Path(path).open("rb") as file:
                return bool(pattern.search(file.read(within)))
    return False
