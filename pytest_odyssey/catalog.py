"""Finding suites, tasks, agents and memories by name, through the hooks."""

import difflib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

import pluggy

from pytest_odyssey import hookspecs
from pytest_odyssey.core.agent import AgentDriver
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import CURRICULA, Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.resources import shipped
from pytest_odyssey.core.suite import FILES, SUITE_FILE, Need, Suite, check_suite_file, is_task_file
from pytest_odyssey.core.task import Spec, Task

_BUILT_IN = (
    "agents",
    "memory",
    "office",
    "isolation.sandbox",
    "work",
    "arena",
    "tenure",
    "upstream",
    "upstream.odysseyarena",
)


@cache
def _hooks() -> pluggy.HookRelay:
    plugins = pluggy.PluginManager("odyssey")
    plugins.add_hookspecs(hookspecs)
    for package in _BUILT_IN:
        plugins.register(import_module(f"pytest_odyssey.{package}.hooks"))
    plugins.load_setuptools_entrypoints("odyssey")
    return plugins.hook


def installed_suites() -> dict[str, Path]:
    folders = [path.parent for path in shipped("task_suites").glob(f"*/{SUITE_FILE}")]
    folders += [folder for supplied in _hooks().odyssey_suites() for folder in supplied]
    return dict(sorted((folder.name, folder) for folder in folders))


def find_suite(name: str) -> Suite:
    """By the path of a suite's folder, or the name of an installed suite or of a folder in `task_suites/`."""
    installed = installed_suites()
    folder = Path("task_suites", name)
    if (Path(name) / SUITE_FILE).is_file() or (Path(name).is_dir() and not folder.is_dir()):
        folder = Path(name)
    files = tuple(sorted(filter(is_task_file, folder.iterdir()))) if folder.is_dir() else ()
    if (folder / SUITE_FILE).is_file():
        check_suite_file(folder / SUITE_FILE)
        return replace(Suite.read(folder), task_files=files)
    if name in installed or (folder.is_dir() and folder.name in installed):  # the latter is a stub from `odyssey init`
        return replace(Suite.read(installed[folder.name]), task_files=files)
    if files:
        return Suite(folder.resolve().name, folder, "", FILES, {}, task_files=files)
    raise OdysseyError(f"there is no suite {name!r} (installed: {', '.join(installed)})")


def own_options() -> dict[str, str]:
    """What each option of another package does, by its name."""
    return {name: text for supplied in _hooks().odyssey_options() for name, text in supplied.items()}


def _check_own_options(options: Options) -> None:
    for name in options.own:
        if name not in (known := own_options()):
            listed = "".join(f"\n  {option}: {text}" for option, text in known.items())
            raise OdysseyError(f"no installed package has the option {name}{listed and '. There are:'}{listed}")


def tasks(suite: Suite, options: Options) -> Sequence[Task]:
    _check_own_options(options)
    found: Sequence[Task] | None = () if suite.source == FILES else _hooks().odyssey_tasks(suite=suite, options=options)
    if found is None:
        raise OdysseyError(f"{suite.folder / SUITE_FILE}: no installed package supplies the source {suite.source!r}")
    if not suite.task_files:
        return found
    from pytest_odyssey.taskfiles.tasks import read_task

    found = [*found, *(read_task(suite.name, path, options) for path in suite.task_files)]
    if twice := [name for name, count in Counter(task.name for task in found).items() if count > 1]:
        raise OdysseyError(f"{suite.name} has two tasks called {twice[0]}: rename the file")
    return found


def find_task(task_id: str, options: Options) -> Task:
    suite, _, name = task_id.rpartition("/")
    if not suite:
        raise OdysseyError(f"{task_id}: a task is named SUITE/NAME; `odyssey list SUITE` shows them")
    curricula = (options.curriculum, *(CURRICULA if "@" in name else ()))  # only they have further instances
    found = find_suite(suite)
    if named := tuple(path for path in found.task_files if path.stem == name):
        found = replace(found, task_files=named)  # or starting each of a suite's tasks would read them all
    by_name = {task.name: task for each in curricula for task in tasks(found, replace(options, curriculum=each))}
    if name not in by_name:
        near = difflib.get_close_matches(name, by_name)
        hint = f"did you mean {' or '.join(near)}?" if near else f"`odyssey list {suite}` shows its tasks"
        raise OdysseyError(f"{suite} has no task {name!r}; {hint}")
    return by_name[name]


def needs(suite: Suite, options: Options) -> list[Need]:
    return [need for supplied in _hooks().odyssey_needs(suite=suite, options=options) for need in supplied]


def find_agent(name: str, options: Options) -> AgentDriver:
    _check_own_options(options)
    found: AgentDriver | None = _hooks().odyssey_agent(name=name, options=options)
    if found is None:
        names = ", ".join(sorted(each for supplied in _hooks().odyssey_agent_names() for each in supplied))
        raise OdysseyError(f"--agent {name}: wanted module:Name, path/file.py:Name, or one of {names}")
    return found


def find_memory(options: Options) -> Callable[[Spec], Recollection]:
    found: Callable[[Spec], Recollection] | None = _hooks().odyssey_memory(name=options.memory, options=options)
    if found is None:
        raise OdysseyError(f"--odyssey-memory {options.memory}: no installed package supplies this memory")
    return found
