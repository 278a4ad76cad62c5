"""This module reads a YAML file as text, lists and maps, and keeps each part's line for error messages.

YAML would make `no` false, `007` seven and `12:30` 750. Here a scalar stays as it was typed until a field reads it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pydantic
import yaml

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.validation import MAX_PROBLEMS, problem_of

MAX_BYTES = 10_000_000
MAX_VALUES = 500_000
"""The most values in one file, counting an alias as all that it stands for."""
_MAX_DEPTH = 30

_ALLOWED_TAGS = (None, "!", "tag:yaml.org,2002:str")
"""No tag, or one that only says that the value is text."""
_NULLS = ("", "~", "null")

_HINTS = {
    "model_type": "wanted fields, each as NAME: VALUE",
    "model_attributes_type": "wanted fields, each as NAME: VALUE",
    "union_tag_not_found": "the field `type` is missing",
    "string_type": "wanted text; quote it if it holds a colon or starts with a bracket",
}
"""Our words for the types of pydantic error whose likely cause is YAML's syntax."""

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value, such as `("checks", 0, "type")`."""
Model = TypeVar("Model", bound=pydantic.BaseModel)


@dataclass(frozen=True)
class YamlDocument:
    """A document is the content of one YAML file, with the line on which each of its values starts."""

    path: Path
    data: Any
    lines: dict[Place, int]

    @classmethod
    def read(cls, path: Path) -> "YamlDocument":
        """Read the file. Raises OdysseyError if it is unreadable, is not YAML, or is over a limit."""
        try:
            if path.stat().st_size > MAX_BYTES:
                raise OdysseyError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
            loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
            builder = _DataBuilder(path, yaml.parse(path.read_bytes(), loader))
            data = builder.read_document()
            return cls(path, data, builder.lines)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            advice = "Indent with spaces, and quote text that holds a colon or starts with a sign"
            raise OdysseyError(f"{path}:{line}: this is not YAML: {error.problem}. {advice}") from None
        except yaml.YAMLError:
            raise OdysseyError(f"{path} is not UTF-8 text, or holds a control character: save it as UTF-8") from None
        except OSError as error:
            raise OdysseyError(f"{path} cannot be read: {error.strerror}") from None

    def mistake(self, place: Place, problem: str) -> OdysseyError:
        """Make an error that names the file, the line and the field of a problem."""
        field = _field_name(place)
        if field:
            problem = f"{shorten(field, 120)}: {problem}"
        return OdysseyError(f"{self.path}:{self._line_of(place)}: {problem}")

    def as_model(self, model: type[Model]) -> Model:
        """Validate the data as a pydantic model. Raises OdysseyError, with a line for each of the first mistakes."""
        try:
            return model.model_validate(self.data)
        except pydantic.ValidationError as error:
            problems: dict[Place, str] = {}
            for details in error.errors():
                problem = _HINTS.get(details["type"]) or problem_of(details)
                problems.setdefault(self._place_of(details), problem)
            mistakes = [str(self.mistake(place, problem)) for place, problem in problems.items()]
            raise OdysseyError("\n".join(mistakes[:MAX_PROBLEMS])) from None

    def _line_of(self, place: Place) -> int:
        """Return the line of the place, or of the nearest one around it that is in the file."""
        while place not in self.lines:
            place = place[:-1]
        return self.lines[place]

    def _place_of(self, details: Any) -> Place:
        """Return the place in the file that a pydantic error is about."""
        location: Place = details["loc"]
        if details["type"] == "missing":
            parent, missing_field = location[:-1], location[-1:]
            return self._parts_in_file(parent) + missing_field
        return self._parts_in_file(location)

    def _parts_in_file(self, location: Place) -> Place:
        """Drop the parts of a location that are not in the file: pydantic also names the branches of unions."""
        place: Place = ()
        for part in location:
            if (*place, part) in self.lines:
                place = (*place, part)
        return place


def _field_name(place: Place) -> str:
    """Write a place as in `checks[0].type`."""
    name = ""
    for part in place:
        name += f"[{part}]" if isinstance(part, int) else f".{part}"
    return name.removeprefix(".")


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _DataBuilder:
    """This builds the data from the parser's events, so that depth and aliases are bounded before they cost much."""

    def __init__(self, path: Path, events: Iterator[Any]) -> None:
        self.lines: dict[Place, int] = {(): 1}
        self._path = path
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        """For each anchor, its value and how many values that holds."""
        self._value_count = 0

    def read_document(self) -> Any:
        next(self._events)  # the start of the stream
        if not isinstance(next(self._events), yaml.DocumentStartEvent):
            raise OdysseyError(f"{self._path} is empty")
        data = self._read_value(next(self._events), ())
        for event in self._events:
            if getattr(event, "value", ""):
                raise self._mistake(event, "a file holds one task or suite, and a second starts here")
        return data

    def _read_value(self, event: Any, place: Place) -> Any:
        """Read the value that starts with this event, and count it against the limit."""
        self.lines.setdefault(place, _line(event))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._mistake(event, f"*{event.anchor} refers to nothing. Quote text that starts with *")
            value, size = self._anchors[event.anchor]
            self._value_count += size
        else:
            count_before = self._value_count
            self._value_count += 1
            value = self._read_node(event, place)
            if event.anchor:
                self._anchors[event.anchor] = (value, self._value_count - count_before)
        if self._value_count > MAX_VALUES:
            raise self._mistake(event, f"the file holds more than the limit of {MAX_VALUES:,} values")
        return value

    def _read_node(self, event: Any, place: Place) -> Any:
        """Read a scalar, a list or a map."""
        if event.tag not in _ALLOWED_TAGS:
            raise self._mistake(event, "YAML tags are not allowed. Quote text that starts with !")
        if isinstance(event, yaml.ScalarEvent):
            is_unquoted = not event.style
            return None if is_unquoted and event.value in _NULLS else event.value
        if len(place) > _MAX_DEPTH:
            raise self._mistake(event, f"this is nested deeper than the limit of {_MAX_DEPTH}")
        if isinstance(event, yaml.SequenceStartEvent):
            return [self._read_value(item, (*place, index)) for index, item in enumerate(self._until_end())]
        return self._read_map(place)

    def _read_map(self, place: Place) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for key in self._until_end():
            if not isinstance(key, yaml.ScalarEvent) or key.value in fields:
                name = getattr(key, "value", "a name")
                raise self._mistake(key, f"{name} must be plain text, and come only once")
            field_place = (*place, key.value)
            self.lines[field_place] = _line(key)
            fields[key.value] = self._read_value(next(self._events), field_place)
        return fields

    def _until_end(self) -> Iterator[Any]:
        """Yield the first event of each item of the list or map that is being read."""
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield event

    def _mistake(self, event: Any, problem: str) -> OdysseyError:
        return OdysseyError(f"{self._path}:{_line(event)}: {problem}")
