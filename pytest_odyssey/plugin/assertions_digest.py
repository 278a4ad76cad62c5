"""A digest of the code that judges a hand-written test, so that a baseline notices when it is edited.

It covers the test and whatever that names, in its own file, its conftests and the modules in its folder. So comments,
layout and the file's other tests make no difference. Nor does the project's own code, which is what is being measured.
"""

import ast
import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import pytest

from pytest_odyssey.core.plain_data import digest

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def assertions_digest(item: pytest.Item) -> str | None:
    """None for a suite's task, whose checks are in its own digest."""
    parameters = dict(item.callspec.params) if hasattr(item, "callspec") else {}
    if "odyssey_task" in parameters or not isinstance(item, pytest.Function):
        return None
    parameters.pop("odyssey_trial", None)
    try:
        case = digest(parameters)
    except (TypeError, ValueError):  # they are no plain data, so the marks that list them have to stand for them
        case = None
    root = item.config.rootpath
    files = [item.path, *(folder / "conftest.py" for folder in item.path.parents if folder.is_relative_to(root))]
    names = [item.originalname, *item.fixturenames]
    used = _reached([(file, name) for file in files for name in names], root, item.path.parent)
    shapes = [_shape(statement, with_marks=case is None) for statement in used]
    return digest([case, sorted(map(digest, shapes))])


def _reached(start: Iterable[tuple[Path, str]], root: Path, tests: Path) -> list[ast.stmt]:
    """The statements that define these names, and those that define the names which they use, and so on."""
    waiting, seen, found = list(start), set(), []
    while waiting:
        file, name = wanted = waiting.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        for statement in _definitions(file).get(name, ()):
            if isinstance(statement, ast.Import | ast.ImportFrom):
                places = _imported(statement, name, file, root) if tests != root else ()
                waiting += [(module, defined) for module, defined in places if module.is_relative_to(tests)]
            else:
                found.append(statement)
                waiting += [(file, used) for used in _names_used(statement)]
    return found


def _names_used(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr  # a method of the test's class


def _imported(statement: ast.Import | ast.ImportFrom, name: str, file: Path, root: Path) -> Iterator[tuple[Path, str]]:
    """Where in the project an imported name is defined. `name` may be a module's, and then stands for all of it."""
    for alias in statement.names:
        if (alias.asname or alias.name.partition(".")[0]) != name:
            continue
        package = (statement.module or "").split(".") if isinstance(statement, ast.ImportFrom) else []
        level = statement.level if isinstance(statement, ast.ImportFrom) else 0
        for folder in file.parents[level - 1 : level] if level else (file.parent, root):
            holder = folder.joinpath(*package)
            yield from ((path, alias.name) for path in (Path(f"{holder}.py"), holder / "__init__.py") if package)
            module = Path(f"{holder.joinpath(*alias.name.split('.'))}.py")
            yield from ((module, defined) for defined in _definitions(module))


def _definitions(file: Path) -> dict[str, list[ast.stmt]]:
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        return _parsed(file.read_bytes())
    return {}


@lru_cache(maxsize=64)
def _parsed(source: bytes) -> dict[str, list[ast.stmt]]:
    """By name. The members of a class of tests stand by themselves, like those of a module."""
    definitions: dict[str, list[ast.stmt]] = defaultdict(list)
    statements = ast.parse(source).body
    for statement in statements:
        if isinstance(statement, ast.ClassDef) and statement.name.startswith("Test"):
            statements += statement.body
        elif isinstance(statement, _Definition):
            definitions[statement.name].append(statement)
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                definitions[alias.asname or alias.name.partition(".")[0]].append(statement)
        else:
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    definitions[node.id].append(statement)
    return dict(definitions)


def _shape(node: object, *, with_marks: bool) -> object:
    """A syntax tree as plain data. Unlike `ast.dump`, it leaves out empty fields, which newer Pythons add."""
    if isinstance(node, list):
        return [_shape(part, with_marks=with_marks) for part in node if not _is_docstring(part)]
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if not isinstance(node, ast.AST):
        return node
    parts = {name: value for name, value in ast.iter_fields(node) if value and (with_marks or name != "decorator_list")}
    return [type(node).__name__, {name: _shape(value, with_marks=with_marks) for name, value in parts.items()}]


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
