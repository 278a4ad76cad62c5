"""This module searches a project for what would give an agent the answers: suites, hand-written tasks and results.

A hand-written task is a pytest test that calls `agent.solve`.
"""

import contextlib
import importlib.util
import os
import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from pytest_odyssey.core.suite import SUITE_FILE

_MAX_ENTRIES = 10_000
"""The search goes breadth first and ends after this many entries, so that a vast project does not delay its run."""
_LIBRARY_FOLDERS = ("node_modules", "site-packages", "__pycache__")
_RUN_FILES = {"plan.jsonl", "results.jsonl"}
_PACKAGED_WORLD = "odyssey-world"
"""`odyssey package` writes a folder of this name, with a copy of our tasks in it."""

_TEST_FILE_NAME = re.compile(r"test_.*\.py|.*_test\.py")
_CALL_OF_SOLVE = re.compile(rb"agent\.solve\(")
# The start of a line of results.jsonl: {"format": 1, "suite": ...
_RESULT_LINE = re.compile(rb'"format": ?\d+, ?"suite"')
# The properties that an episode adds to its test case in a JUnit file.
_JUNIT_PROPERTIES = re.compile(rb'<property name="trial" value="\d+" ?/><property name="outcome"')
# The key `source:` of a suite's file, quoted or not.
_SOURCE_KEY = re.compile(rb"""^\W*source["']? *:""", re.MULTILINE)


def search(folders: Collection[Path]) -> Iterator[Path]:
    """Yield each file below the folders that holds answers. A suite or a run is given as its folder."""
    queue = deque(folders)
    visited = set()
    entry_count = 0
    while queue and entry_count < _MAX_ENTRIES:
        folder = queue.popleft()
        if folder in visited:
            continue
        visited.add(folder)
        entries = _entries(folder)
        entry_count += len(entries)
        names = {entry.name for entry in entries}

        is_virtual_environment = "pyvenv.cfg" in names or "conda-meta" in names
        if is_virtual_environment:
            continue
        if names >= _RUN_FILES:
            yield folder
            if folder not in folders:  # a project's own folder is searched on, even if a run was written into it
                continue
        elif folder.name == _PACKAGED_WORLD and "requirements.txt" in names:
            yield folder
            continue
        elif _is_suite(folder, names):
            yield folder

        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield from _files_with_answers(entry)
            elif not entry.name.startswith(".") and entry.name not in _LIBRARY_FOLDERS:
                queue.append(Path(entry))


def files_of_test(path: Path) -> list[Path]:
    """Return all that holds the answers of a hand-written task: its file, its fixtures and its bytecode."""
    bytecode_folder = Path(importlib.util.cache_from_source(str(path))).parent
    return [path, path.with_name("conftest.py"), bytecode_folder]


def is_run(folder: Path) -> bool:
    names = {entry.name for entry in _entries(folder)}
    return names >= _RUN_FILES


def _is_suite(folder: Path, names: set[str]) -> bool:
    """Return whether the folder defines tasks. The stub that `odyssey init` writes only names a suite, and does not."""
    if folder.parent.name == "task_suites" and any(name.lower().endswith((".yaml", ".yml")) for name in names):
        return True
    return SUITE_FILE in names and _contains(folder / SUITE_FILE, _SOURCE_KEY)


def _files_with_answers(file: os.DirEntry[str]) -> list[Path]:
    """Return what is to be hidden if the file is a hand-written task, a list of results or a JUnit report."""
    if _TEST_FILE_NAME.fullmatch(file.name) and _contains(Path(file), _CALL_OF_SOLVE):
        return files_of_test(Path(file))
    if file.name.endswith(".jsonl") and _contains(Path(file), _RESULT_LINE, first_bytes=100):
        return [Path(file)]
    if file.name.endswith(".xml") and _contains(Path(file), _JUNIT_PROPERTIES, first_bytes=10_000):
        return [Path(file)]
    return []


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(islice(entries, _MAX_ENTRIES))
    except OSError:  # what we cannot read, the agent cannot either
        return []


def _contains(path: Path, pattern: re.Pattern[bytes], *, first_bytes: int = 200_000) -> bool:
    with contextlib.suppress(OSError):
        if path.is_file():  # reading a pipe would never end
            with path.open("rb") as file:
                return bool(pattern.search(file.read(first_bytes)))
    return False
