"""This module digests the code that judges a hand-written test, so that a baseline notices when it is edited.

A hand-written test states its task in its own code, and a baseline is a stored run that later runs are compared with.

The digest covers the syntax of the test and of every definition that it reaches by name, in its own file, its conftests
and the modules in its folder. So comments, layout and the file's other tests make no difference. Nor does the project's
own code, which is what is being measured.
"""

import ast
import contextlib
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import pytest

from pytest_odyssey.core.plain_data import digest
from pytest_odyssey.plugin.items import is_hand_written, parameters_of

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_Import = ast.Import | ast.ImportFrom
_NameInFile = tuple[Path, str]


def assertions_digest(item: pytest.Item) -> str | None:
    """Digest a hand-written test. Return None for a suite's task, whose checks are in the task's own digest."""
    if not (is_hand_written(item) and isinstance(item, pytest.Function)):
        return None

    parameters = parameters_of(item)
    parameters.pop("odyssey_trial", None)  # all trials of a test share one digest
    try:
        parameters_digest = digest(parameters)
    except (TypeError, ValueError):  # they are not plain data, so the decorators that list them are digested instead
        parameters_digest = None

    root = item.config.rootpath
    conftests = [folder / "conftest.py" for folder in item.path.parents if folder.is_relative_to(root)]
    start = []
    for file in (item.path, *conftests):
        start += [(file, name) for name in (item.originalname, *item.fixturenames)]

    statements = _reachable_statements(start, root, test_folder=item.path.parent)
    shapes = [_shape(statement, with_marks=parameters_digest is None) for statement in statements]
    return digest([parameters_digest, sorted(digest(shape) for shape in shapes)])


def _reachable_statements(start: Iterable[_NameInFile], root: Path, test_folder: Path) -> list[ast.stmt]:
    """Find the statements that define these names, then those that define the names which they use, and so on."""
    waiting = list(start)
    visited = set()
    statements = []
    while waiting:
        file, name = waiting.pop()
        if (file, name) in visited:
            continue
        visited.add((file, name))
        for statement in _definitions(file).get(name, ()):
            if not isinstance(statement, _Import):
                statements.append(statement)
                waiting += [(file, used) for used in _names_used(statement)]
            elif test_folder != root:  # in the root, the modules beside a test are the project's own code
                for module, defined in _import_targets(statement, name, file, root):
                    if module.is_relative_to(test_folder):
                        waiting.append((module, defined))
    return statements


def _names_used(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr  # it may be a method of the test's class


def _import_targets(statement: _Import, name: str, file: Path, root: Path) -> Iterator[_NameInFile]:
    """Yield every place where a name that this statement imports may be defined. Some of the files may not exist."""
    package = []
    folders = [file.parent, root]
    if isinstance(statement, ast.ImportFrom):
        package = (statement.module or "").split(".")
        if statement.level:  # a relative import starts one folder up for each of its dots
            folders = list(file.parents[statement.level - 1 : statement.level])

    aliases = [alias for alias in statement.names if _bound_name(alias) == name]
    for alias, folder in itertools.product(aliases, folders):
        package_path = folder.joinpath(*package)
        if package:
            yield Path(f"{package_path}.py"), alias.name
            yield package_path / "__init__.py", alias.name
        # The name may also be that of a module, and then it stands for everything in that module.
        module_path = package_path.joinpath(*alias.name.split("."))
        module = Path(f"{module_path}.py")
        for defined in _definitions(module):
            yield module, defined


def _bound_name(alias: ast.alias) -> str:
    """Return the name that an import defines: `a` for `import a.b`, and `c` for `import a.b as c`."""
    return alias.asname or alias.name.partition(".")[0]


def _definitions(file: Path) -> dict[str, list[ast.stmt]]:
    """Return the statements that define each name in a file. A file that is missing or broken defines none."""
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        return _definitions_in(file.read_bytes())
    return {}


@lru_cache(maxsize=64)
def _definitions_in(source: bytes) -> dict[str, list[ast.stmt]]:
    definitions: dict[str, list[ast.stmt]] = defaultdict(list)
    waiting = ast.parse(source).body
    while waiting:
        statement = waiting.pop()
        if isinstance(statement, ast.ClassDef) and statement.name.startswith("Test"):
            waiting += statement.body  # the members of a class of tests stand by themselves, like those of a module
        else:
            for name in _names_defined(statement):
                definitions[name].append(statement)
    return dict(definitions)


def _names_defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, _Definition):
        return [statement.name]
    if isinstance(statement, _Import):
        return [_bound_name(alias) for alias in statement.names]
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def _shape(node: object, *, with_marks: bool) -> object:
    """Convert a syntax tree to plain data. Unlike `ast.dump`, this leaves out empty fields, which newer Pythons add."""
    if isinstance(node, list):
        return [_shape(part, with_marks=with_marks) for part in node if not _is_docstring(part)]
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if not isinstance(node, ast.AST):
        return node
    fields = {}
    for name, value in ast.iter_fields(node):
        if value and (with_marks or name != "decorator_list"):
            fields[name] = _shape(value, with_marks=with_marks)
    return [type(node).__name__, fields]


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
