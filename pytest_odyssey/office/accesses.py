"""Works out which files a step read or wrote, as far as its call and its observation show."""

from dataclasses import dataclass

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.office.workspace import relative

# A "place" is the path of a file, or one of these.
MAIL = "mail"
CALENDAR = "calendar"
ANSWER = "answer"

_PLACE_BY_APP = {"email": MAIL, "calendar": CALENDAR}
_PLACE_BY_FOLDER = {"emails": MAIL, "calendar": CALENDAR}
_READING_VERBS = ("read", "list", "search", "recognize")


@dataclass(frozen=True)
class Access:
    """An access is one step's reading or writing of one place."""

    step: int
    place: str
    """A path, MAIL or CALENDAR."""
    writes: bool


def accesses(step: Step, *, refused: bool = False) -> list[Access]:
    """Return what the step read and wrote. With `refused`, a failed step counts as if it had succeeded."""
    if ran_command(step):
        return _accesses_of_command(step)
    if step.call is None or not (step.observation.ok or refused):
        return []

    # Tools are named <app>_<verb>_<object>, such as excel_read_file.
    app, _, action = step.call.tool.partition("_")
    verb, _, _ = action.partition("_")
    result = []
    for argument, path in _path_arguments(step.call).items():
        result.append(Access(step.number, path, writes=_is_written(argument, app, verb)))
    if verb == "convert":
        result.sort(key=lambda access: access.writes)  # the source first, then the target
    if app in _PLACE_BY_APP:
        # Saving an attachment writes a file, but only reads the mailbox.
        writes = verb not in _READING_VERBS and verb != "save"
        result.append(Access(step.number, _PLACE_BY_APP[app], writes))
    return result


def ran_command(step: Step) -> bool:
    """Return whether the step ran a shell command, with any exit status."""
    return step.call is not None and step.call.tool == "shell_command" and "changed" in step.observation.data


def places_of(path: str) -> list[str]:
    """Return the places that change when this file does: the path itself, and MAIL or CALENDAR if it lies there."""
    top_folder, _, _ = path.partition("/")
    if top_folder in _PLACE_BY_FOLDER:
        return [path, _PLACE_BY_FOLDER[top_folder]]
    return [path]


def _accesses_of_command(step: Step) -> list[Access]:
    """Return what a shell command wrote, even if it failed. What it read is not known."""
    result = []
    for path in step.observation.data["changed"]:
        result += [Access(step.number, place, writes=True) for place in places_of(path)]
    return result


def _path_arguments(call: Call) -> dict[str, str]:
    """Return the call's valid workspace paths, by the name of their argument."""
    paths = {}
    for argument, value in call.arguments.items():
        if argument.endswith("_path") and isinstance(value, str):
            try:
                paths[argument] = relative(value)
            except ActionError:
                continue
    return paths


def _is_written(argument: str, app: str, verb: str) -> bool:
    """Return whether a tool writes to the path in this argument, or only reads it."""
    if verb == "convert":
        # word_convert_to_pdf reads word_file_path and writes pdf_file_path.
        return not argument.startswith(app)
    if verb == "copy":
        return argument == "target_path"
    return verb not in _READING_VERBS
