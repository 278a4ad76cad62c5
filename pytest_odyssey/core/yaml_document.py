"""A YAML file as text, lists and maps, with the line of each part.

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
from pytest_odyssey.core.validation import problem_of

MAX_BYTES = 10_000_000
MAX_VALUES = 500_000
"""With every alias spelled out."""
_MAX_DEPTH = 30
_MAX_MISTAKES = 5

Place = tuple[str | int, ...]
Model = TypeVar("Model", bound=pydantic.BaseModel)


@dataclass(frozen=True)
class YamlDocument:
    path: Path
    data: Any
    lines: dict[Place, int]

    @classmethod
    def read(cls, path: Path) -> "YamlDocument":
        try:
            if path.stat().st_size > MAX_BYTES:
                raise OdysseyError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
            loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
            builder = _Builder(path, yaml.parse(path.read_bytes(), loader))
            return cls(path, builder.document(), builder.lines)
        except yaml.MarkedYAMLError as error:
            line = (error.problem_mark.line if error.problem_mark else 0) + 1
            advice = "Indent with spaces, and quote text that holds a colon or starts with a sign"
            raise OdysseyError(f"{path}:{line}: this is not YAML: {error.problem}. {advice}") from None
        except yaml.YAMLError:
            raise OdysseyError(f"{path} is not UTF-8 text, or holds a control character: save it as UTF-8") from None
        except OSError as error:
            raise OdysseyError(f"{path} cannot be read: {error.strerror}") from None

    def mistake(self, place: Place, problem: str) -> OdysseyError:
        """With the line of that place, or of the nearest one around it that is in the file."""
        line = next(self.lines[place[:end]] for end in range(len(place), -1, -1) if place[:end] in self.lines)
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).removeprefix(".")
        return OdysseyError(f"{self.path}:{line}: {f'{shorten(field, 120)}: ' if field else ''}{problem}")

    def as_model(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data)
        except pydantic.ValidationError as error:
            found: dict[Place, str] = {}
            for each in error.errors():
                found.setdefault(self._place(each["loc"], is_missing=each["type"] == "missing"), _problem(each))
            mistakes = [str(self.mistake(*each)) for each in found.items()]
            raise OdysseyError("\n".join(mistakes[:_MAX_MISTAKES])) from None

    def _place(self, location: Place, *, is_missing: bool) -> Place:
        """pydantic also names the branches of unions, which are not in the file."""
        place: Place = ()
        for part in location[:-1] if is_missing else location:
            place += (part,) if (*place, part) in self.lines else ()
        return place + (location[-1:] if is_missing else ())


def _problem(error: Any) -> str:
    """The problem, with a hint where the cause is likely to be YAML's syntax."""
    if error["type"] in ("model_type", "model_attributes_type"):
        return "wanted fields, each as NAME: VALUE"
    known = {
        "union_tag_not_found": "the field `type` is missing",
        "string_type": "wanted text; quote it if it holds a colon or starts with a bracket",
    }
    return known.get(error["type"]) or problem_of(error)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    """Works from the parser's events, so that depth and aliases are bounded before they cost anything."""

    def __init__(self, path: Path, events: Iterator[Any]) -> None:
        self.lines: dict[Place, int] = {(): 1}
        self._path = path
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._count = 0

    def document(self) -> Any:
        next(self._events)
        if not isinstance(next(self._events), yaml.DocumentStartEvent):
            raise OdysseyError(f"{self._path} is empty")
        data = self._value(next(self._events), ())
        if more := next((event for event in self._events if getattr(event, "value", "")), None):
            raise self._mistake(more, "a file holds one task or suite, and a second starts here")
        return data

    def _value(self, event: Any, place: Place) -> Any:
        self.lines.setdefault(place, _line(event))
        before = self._count
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._mistake(event, f"*{event.anchor} refers to nothing. Quote text that starts with *")
            value, size = self._anchors[event.anchor]
            self._count += size
        else:
            self._count += 1
            value = self._fresh(event, place)
            if event.anchor:
                self._anchors[event.anchor] = value, self._count - before
        if self._count > MAX_VALUES:
            raise self._mistake(event, f"the file holds more than the limit of {MAX_VALUES:,} values")
        return value

    def _fresh(self, event: Any, place: Place) -> Any:
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise self._mistake(event, "YAML tags are not allowed. Quote text that starts with !")
        if isinstance(event, yaml.ScalarEvent):
            return None if not event.style and event.value in ("", "~", "null") else event.value
        if len(place) > _MAX_DEPTH:
            raise self._mistake(event, f"this is nested deeper than the limit of {_MAX_DEPTH}")
        items = iter(self._next_inside, None)
        if isinstance(event, yaml.SequenceStartEvent):
            return [self._value(item, (*place, index)) for index, item in enumerate(items)]
        fields: dict[str, Any] = {}
        for key in items:
            if not isinstance(key, yaml.ScalarEvent) or key.value in fields:
                raise self._mistake(key, f"{getattr(key, 'value', 'a name')} must be plain text, and come only once")
            self.lines[(*place, key.value)] = _line(key)
            fields[key.value] = self._value(next(self._events), (*place, key.value))
        return fields

    def _next_inside(self) -> Any:
        event = next(self._events)
        return None if isinstance(event, yaml.CollectionEndEvent) else event

    def _mistake(self, event: Any, problem: str) -> OdysseyError:
        return OdysseyError(f"{self._path}:{_line(event)}: {problem}")
