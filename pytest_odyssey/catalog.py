"""The catalog finds suites, tasks, agents and memories by name, by asking the hooks of `hookspecs.py`.

A suite's tasks come from its source, which is a package that makes them, and from the task files in its folder.
"""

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

# Our own packages that implement the hooks, each in its `hooks.py`.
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
    """Return the folder of every shipped suite and of every suite that another package supplies, by name."""
    folders = [path.parent for path in shipped("task_suites").glob(f"*/{SUITE_FILE}")]
    for supplied in _hooks().odyssey_suites():
        folders += supplied
    return dict(sorted((folder.name, folder) for folder in folders))


def find_suite(name: str) -> Suite:
    """Find a suite by the path of its folder, by the name of a folder in `task_suites/`, or among those installed."""
    installed = installed_suites()
    folder = _local_folder(name)
    task_files = _task_files_in(folder)

    if (folder / SUITE_FILE).is_file():
        check_suite_file(folder / SUITE_FILE)
        return replace(Suite.read(folder), task_files=task_files)

    # `odyssey init` makes a folder with an installed suite's name and no suite.yaml, which stands for that suite.
    stands_for_installed = folder.is_dir() and folder.name in installed
    if name in installed or stands_for_installed:
        return replace(Suite.read(installed[folder.name]), task_files=task_files)

    if task_files:
        return Suite(folder.resolve().name, folder, description="", source=FILES, settings={}, task_files=task_files)
    raise OdysseyError(f"there is no suite {name!r} (installed: {', '.join(installed)})")


def _local_folder(name: str) -> Path:
    """Return the folder of the user's project that a suite's name or path points to. It may not exist."""
    as_path = Path(name)
    in_task_suites = Path("task_suites", name)
    if (as_path / SUITE_FILE).is_file():
        return as_path
    if as_path.is_dir() and not in_task_suites.is_dir():
        return as_path
    return in_task_suites


def _task_files_in(folder: Path) -> tuple[Path, ...]:
    if not folder.is_dir():
        return ()
    return tuple(sorted(path for path in folder.iterdir() if is_task_file(path)))


def own_options() -> dict[str, str]:
    """Return the help text of each option that another package declares, by the option's name."""
    declared: dict[str, str] = {}
    for supplied in _hooks().odyssey_options():
        declared.update(supplied)
    return declared


def _check_own_options(options: Options) -> None:
    """Raise OdysseyError if `--odyssey-option` names an option that no package declares."""
    for name in options.own:
        declared = own_options()
        if name in declared:
            continue
        message = f"no installed package has the option {name}"
        if declared:
            message += ". There are:"
            message += "".join(f"\n  {option}: {help_text}" for option, help_text in declared.items())
        raise OdysseyError(message)


def tasks(suite: Suite, options: Options) -> Sequence[Task]:
    """List a suite's tasks: those that its source makes, and then one for each of its task files."""
    _check_own_options(options)
    from_source = _tasks_from_source(suite, options)
    if not suite.task_files:
        return from_source

    from pytest_odyssey.taskfiles.tasks import read_task

    from_files = [read_task(suite.name, path, options) for path in suite.task_files]
    all_tasks = [*from_source, *from_files]
    for name, count in Counter(task.name for task in all_tasks).items():
        if count > 1:
            raise OdysseyError(f"{suite.name} has two tasks called {name}: rename the file")
    return all_tasks


def _tasks_from_source(suite: Suite, options: Options) -> Sequence[Task]:
    if suite.source == FILES:  # the suite has only task files
        return ()
    supplied: Sequence[Task] | None = _hooks().odyssey_tasks(suite=suite, options=options)
    if supplied is None:
        raise OdysseyError(f"{suite.folder / SUITE_FILE}: no installed package supplies the source {suite.source!r}")
    return supplied


def find_task(task_id: str, options: Options) -> Task:
    """Find a task by its id, which is SUITE/NAME."""
    suite_name, _, task_name = task_id.rpartition("/")
    if not suite_name:
        raise OdysseyError(f"{task_id}: a task is named SUITE/NAME; `odyssey list SUITE` shows them")

    suite = find_suite(suite_name)
    # Read only the task's own file. Otherwise starting every task of a suite would read every file every time.
    own_files = tuple(path for path in suite.task_files if path.stem == task_name)
    if own_files:
        suite = replace(suite, task_files=own_files)

    curricula = [options.curriculum]
    if "@" in task_name:  # a further instance of a task, listed only by a curriculum (a balanced sample of tasks)
        curricula += CURRICULA
    by_name = {}
    for curriculum in curricula:
        for task in tasks(suite, replace(options, curriculum=curriculum)):
            by_name[task.name] = task

    if task_name not in by_name:
        similar = difflib.get_close_matches(task_name, by_name)
        hint = f"did you mean {' or '.join(similar)}?" if similar else f"`odyssey list {suite_name}` shows its tasks"
        raise OdysseyError(f"{suite_name} has no task {task_name!r}; {hint}")
    return by_name[task_name]


def needs(suite: Suite, options: Options) -> list[Need]:
    """List what the suite needs and this machine lacks."""
    missing: list[Need] = []
    for supplied in _hooks().odyssey_needs(suite=suite, options=options):
        missing += supplied
    return missing


def find_agent(name: str, options: Options) -> AgentDriver:
    """Return the driver of the agent that `--agent NAME` stands for. It has not been started yet."""
    _check_own_options(options)
    driver: AgentDriver | None = _hooks().odyssey_agent(name=name, options=options)
    if driver is not None:
        return driver
    names: list[str] = []
    for supplied in _hooks().odyssey_agent_names():
        names += supplied
    raise OdysseyError(f"--agent {name}: wanted module:Name, path/file.py:Name, or one of {', '.join(sorted(names))}")


def find_memory(options: Options) -> Callable[[Spec], Recollection]:
    """Return the memory that `--odyssey-memory` names: a function from a task to what the agent is shown of it."""
    memory: Callable[[Spec], Recollection] | None = _hooks().odyssey_memory(name=options.memory, options=options)
    if memory is None:
        raise OdysseyError(f"--odyssey-memory {options.memory}: no installed package supplies this memory")
    return memory
