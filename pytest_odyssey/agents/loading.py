"""This module imports what `module:Name` or `path/file.py:Name` names, and makes it a function of the episode."""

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

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_PARSERS: dict[str, Callable[[str], Any]] = {"int": int, "float": float, "bool": lambda text: _BOOLEANS[text.lower()]}
_MAX_NAMES_LISTED = 20


def load_agent(target: str, arguments: Mapping[str, str]) -> Agent:
    """Load a class with `run`, an object with `run`, a function or a BrowserGym agent.

    Raises OdysseyError for every mistake that can be seen before an episode.
    """
    definition = load_object(target)
    _, _, name = target.rpartition(":")
    if _is_for_browsergym(definition):
        return _from_browsergym(definition, name, arguments)
    if inspect.isclass(definition):
        return _from_class(definition, name, arguments)

    function = getattr(definition, "run", definition)
    if not callable(function):
        raise OdysseyError(f"{name} is a {type(definition).__name__}: wanted a class with `run`, or a function")
    keywords = _keywords_for(function, f"{name}(episode)", arguments, positional=1)
    return lambda episode: function(episode, **keywords)


def _from_class(agent_class: Any, name: str, arguments: Mapping[str, str]) -> Agent:
    """Return an agent that builds a new instance of the class for each episode."""
    run = getattr(agent_class, "run", None)
    if not callable(run):
        raise OdysseyError(f"{name} has no method `run(self, episode)` (it has: {_callable_names(agent_class)})")
    is_plain_method = inspect.isfunction(inspect.getattr_static(agent_class, "run", None))
    if is_plain_method:
        _check_call(run, f"{name}.run(self, episode)", {}, positional=2)

    keywords = _keywords_for(agent_class, name, arguments, positional=0)
    # A built-in agent has this method, to refuse wrong arguments before any episode.
    if prepare := getattr(agent_class, "odyssey_prepare", None):
        prepare(**keywords)
    return lambda episode: agent_class(**keywords).run(episode)


def _is_for_browsergym(definition: object) -> bool:
    if hasattr(definition, "run"):
        return False
    return hasattr(definition, "get_action") or hasattr(definition, "make_agent")


def _from_browsergym(definition: Any, name: str, arguments: Mapping[str, str]) -> Agent:
    from pytest_odyssey.agents.browsergym.loop import adapt

    if not inspect.isclass(definition):
        if arguments:
            raise OdysseyError(f"{name} is built already, so it takes no --agent-arg: name its class instead")
        return adapt(definition, name, {})
    if inspect.isabstract(definition):
        missing = sorted(vars(definition)["__abstractmethods__"])
        raise OdysseyError(f"{name} is abstract: it lacks {', '.join(missing)}")
    return adapt(definition, name, _keywords_for(definition, name, arguments, positional=0))


def load_object(target: str) -> Any:
    """Return the object that `module:Name` or `path/file.py:Name` names. The name may have dots."""
    location, _, name = target.rpartition(":")
    if not location or not name:
        raise OdysseyError("wanted module:Name or path/file.py:Name")
    value: Any = import_module(location)
    for attribute in name.split("."):
        if not hasattr(value, attribute):
            raise OdysseyError(f'{location} has no "{name}" (it has: {_callable_names(value)})')
        value = getattr(value, attribute)
    return value


def import_module(location: str) -> ModuleType:
    """Import a module by its name, or a file by its path. Raises OdysseyError if that fails."""
    is_file = location.endswith(".py")
    if is_file and not Path(location).is_file():
        raise OdysseyError(f"there is no file {Path(location).absolute()}")
    try:
        if is_file:
            return _import_file(Path(location).resolve())
        return importlib.import_module(location)
    except BaseException as error:
        raise OdysseyError(_explain_import_error(location, error)) from None


def _import_file(path: Path) -> ModuleType:
    sys.path.insert(0, str(path.parent))  # it may import its neighbours, as when it is run as a script
    # A file such as `random.py` must not replace a module of that name that is already imported.
    name = f"odyssey_user_{path.stem}" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    spec.loader.exec_module(module)
    return module


def _explain_import_error(location: str, error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        # What is missing may be the module, a package above it, or only something that it imports.
        is_itself_missing = location == error.name or location.startswith(f"{error.name}.")
        if is_itself_missing:
            return f"there is no module {location}, in {Path.cwd()} or installed"

    message = f"importing {location} raised {type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "importlib" not in frame.filename]
    innermost = frames[-1]
    if innermost.filename == __file__:  # none of the user's code ran, as after a syntax error
        return message
    return f"{message} ({innermost.filename}, line {innermost.lineno})"


def _callable_names(owner: Any) -> str:
    """List the public functions and classes of a module or a class, for a message. A module's imports are left out."""
    names = []
    for name, value in inspect.getmembers(owner, callable):
        is_imported = inspect.ismodule(owner) and getattr(value, "__module__", None) != owner.__name__
        if not name.startswith("_") and not is_imported:
            names.append(name)
    return ", ".join(names[:_MAX_NAMES_LISTED]) or "nothing callable"


def _check_call(function: Any, shown_as: str, arguments: Mapping[str, str], *, positional: int) -> None:
    """Raise OdysseyError unless the function takes that many positional arguments, followed by these keywords."""
    signature = inspect.signature(function)
    placeholders = [None] * positional
    try:
        signature.bind(*placeholders, **arguments)
    except TypeError as error:
        further = ", ".join(list(signature.parameters)[positional:]) or "none"
        raise OdysseyError(f"cannot call {shown_as}: {error} (its further arguments: {further})") from None


def _keywords_for(function: Any, shown_as: str, arguments: Mapping[str, str], *, positional: int) -> dict[str, Any]:
    """Check the arguments against the function, and convert those that it annotates as an int, a float or a bool."""
    _check_call(function, shown_as, arguments, positional=positional)
    parameters = inspect.signature(function).parameters
    keywords: dict[str, Any] = dict(arguments)
    for name in sorted(arguments.keys() & parameters.keys()):
        type_name = _type_name(parameters[name].annotation)
        parse = _PARSERS.get(type_name, str)
        try:
            keywords[name] = parse(arguments[name])
        except (ValueError, KeyError):
            raise OdysseyError(f"--agent-arg {name}={arguments[name]}: wanted a value of type {type_name}") from None
    return keywords


def _type_name(annotation: object) -> str:
    """Return "int" for `int`, `"int"`, `int | None` and `Optional[int]` alike."""
    name = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    return name.removesuffix(" | None").removeprefix("Optional[").removesuffix("]")
