"""What a step read or wrote, as far as its call and its result show."""

from dataclasses import dataclass

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.step import Step
from pytest_odyssey.office.workspace import relative

MAIL, CALENDAR, ANSWER = "mail", "calendar", "answer"

SHELL = "shell_command"

_READING_VERBS = ("read", "list", "search", "recognize")


@dataclass(frozen=True)
class Access:
    step: int
    place: str
    """A path, or MAIL or CALENDAR."""
    writes: bool


def accesses(step: Step, *, refused: bool = False) -> list[Access]:
    """With `refused`, what a step that failed had meant to touch."""
    if ran_command(step):  # even one that failed may have written; what it read is not known
        return [Access(step.number, place, True) for path in step.observation.data["changed"] for place in places(path)]
    if step.call is None or not (step.observation.ok or refused):
        return []
    app, _, action = step.call.tool.partition("_")
    verb = action.partition("_")[0]
    paths = {name: path for name, given in step.call.arguments.items() if (path := _path(name, given))}
    if verb == "convert":
        found = [(path, not name.startswith(app)) for name, path in paths.items()]
        found.sort(key=lambda each: each[1])
    elif verb in ("copy", "move"):
        found = [(path, verb == "move" or name == "target_path") for name, path in paths.items()]
    else:
        found = [(path, verb not in _READING_VERBS) for path in paths.values()]
    if app in ("email", "calendar"):
        found.append((MAIL if app == "email" else CALENDAR, verb not in (*_READING_VERBS, "save")))
    return [Access(step.number, place, writes) for place, writes in found]


def ran_command(step: Step) -> bool:
    return step.call is not None and step.call.tool == SHELL and "changed" in step.observation.data


def places(path: str) -> list[str]:
    """What a change to this file is a change to."""
    app = {"emails": MAIL, "calendar": CALENDAR}.get(path.partition("/")[0])
    return [path, app] if app else [path]


def _path(name: str, given: object) -> str | None:
    try:
        return relative(given) if name.endswith("_path") and isinstance(given, str) else None
    except ActionError:
        return None
