"""From `module:Name` or `path/file.py:Name` to something that can be called with an episode."""

import importlib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import OdysseyError

Agent = Callable[[Episode], Any]

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_READERS: dict[str, Callable[[str], Any]] = {"int": int, "float": float, "bool": lambda text: _TRUTH[text.lower()]}


def load_agent(target: str, arguments: Mapping[str, str]) -> Agent:
    """Raises OdysseyError for all that can be seen to be wrong before an episode."""
    found = load_object(target)
    name = target.rpartition(":")[2]
    if not hasattr(found, "run") and (hasattr(found, "get_action") or hasattr(found, "make_agent")):
        return _from_browsergym(found, name, arguments)
    if inspect.isclass(found):
        run = getattr(found, "run", None)
        if not callable(run):
            raise OdysseyError(f"{name} has no method `run(self, episode)` (it has: {_public(found)})")
        if inspect.isfunction(inspect.getattr_static(found, "run", None)):
            _keywords(run, f"{name}.run(self, episode)", 2, {})
        keywords = _keywords(found, name, 0, arguments)
        build: Any = found
        if prepare := getattr(found, "odyssey_prepare", None):  # a built-in's chance to refuse before any episode
            prepare(**keywords)
        return lambda episode: build(**keywords).run(episode)
    function = getattr(found, "run", found)
    if not callable(function):
        raise OdysseyError(f"{name} is a {type(found).__name__}: wanted a class with `run`, or a function")
    keywords = _keywords(function, f"{name}(episode)", 1, arguments)
    return lambda episode: function(episode, **keywords)


def _from_browsergym(found: Any, name: str, arguments: Mapping[str, str]) -> Agent:
    from pytest_odyssey.agents.browsergym.loop import adapt

    if inspect.isclass(found):
        if inspect.isabstract(found):
            raise OdysseyError(f"{name} is abstract: it lacks {', '.join(sorted(vars(found)['__abstractmethods__']))}")
        return adapt(found, name, _keywords(found, name, 0, arguments))
    if arguments:
        raise OdysseyError(f"{name} is built already, so it takes no --agent-arg: name its class instead")
    return adapt(found, name, {})


def load_object(target: str) -> Any:
    where, _, name = target.rpartition(":")
    if not where or not name:
        raise OdysseyError("wanted module:Name or path/file.py:Name")
    found: Any = import_module(where)
    for part in name.split("."):
        if not hasattr(found, part):
            raise OdysseyError(f'{where} has no "{name}" (it has: {_public(found)})')
        found = getattr(found, part)
    return found


def import_module(where: str) -> ModuleType:
    """A module by its name, or a file by its path. Raises OdysseyError if that fails."""
    if where.endswith(".py") and not Path(where).is_file():
        raise OdysseyError(f"there is no file {Path(where).absolute()}")
    try:
        return _import_file(Path(where).resolve()) if where.endswith(".py") else importlib.import_module(where)
    except BaseException as error:
        if isinstance(error, ModuleNotFoundError) and f"{where}.".startswith(f"{error.name}."):
            raise OdysseyError(f"there is no module {where}, in {Path.cwd()} or installed") from None
        frames = [each for each in traceback.extract_tb(error.__traceback__) if "importlib" not in each.filename]
        place = "" if frames[-1].filename == __file__ else f" ({frames[-1].filename}, line {frames[-1].lineno})"
        raise OdysseyError(f"importing {where} raised {type(error).__name__}: {error}{place}") from None


def _import_file(path: Path) -> ModuleType:
    sys.path.insert(0, str(path.parent))  # as when it is run as a script, it may import its neighbours
    name = f"odyssey_user_{path.stem}" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _public(owner: Any) -> str:
    home = owner.__name__ if inspect.ismodule(owner) else None
    names = [
        name
        for name, value in inspect.getmembers(owner, callable)
        if not name.startswith("_") and home in (None, getattr(value, "__module__", None))
    ]
    return ", ".join(names[:20]) or "nothing callable"


def _keywords(function: Any, called: str, positional: int, arguments: Mapping[str, str]) -> dict[str, Any]:
    """The arguments, as text unless their parameter is annotated as an int, a float or a bool."""
    signature = inspect.signature(function)
    try:
        signature.bind(*[None] * positional, **arguments)
    except TypeError as error:
        takes = ", ".join(list(signature.parameters)[positional:]) or "none"
        raise OdysseyError(f"cannot call {called}: {error} (its further arguments: {takes})") from None
    keywords: dict[str, Any] = dict(arguments)
    for key in sorted(keywords.keys() & signature.parameters.keys()):
        annotation = signature.parameters[key].annotation
        kind = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
        kind = kind.removesuffix(" | None").removeprefix("Optional[").removesuffix("]")
        try:
            keywords[key] = _READERS.get(kind, str)(arguments[key])
        except (ValueError, KeyError):
            raise OdysseyError(f"--agent-arg {key}={arguments[key]}: wanted a value of type {kind}") from None
    return keywords
