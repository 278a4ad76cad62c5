"""This module defines the types of a task file's fields, each of which validates and tidies what the file gives."""

import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Annotated, Any

import pydantic
from pydantic import AfterValidator, BeforeValidator, WithJsonSchema

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.formats.reading import xml_safe
from pytest_odyssey.office.name_resolution import resolve
from pytest_odyssey.office.workspace import relative

# 2025-03-14, 2025-03-14 09:30 or 2025-03-14T09:30:00
_MOMENT = re.compile(r"([12]\d{3})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?")
_MINUTES_IN_A_YEAR = 60 * 24 * 366


class Part(pydantic.BaseModel, extra="forbid", use_attribute_docstrings=True):
    """A part is any mapping in a task file. It refuses unknown fields, and takes a blank field to be left out."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _drop_blank_fields(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}


def moment(text: Any) -> datetime:
    """Parse a date with an optional time. Raises ValueError for anything else."""
    match = _MOMENT.fullmatch(str(text).strip())
    if not match:
        raise ValueError("wanted YYYY-MM-DD or YYYY-MM-DD HH:MM, with no time zone")
    year, month, day, hour, minute, second = map(int, match.groups(default="0"))
    return datetime(year, month, day, hour, minute, second)


def one_or_many(value: Any) -> list[Any]:
    """Return a list as it is, and anything else as a list of one."""
    return value if isinstance(value, list) else [value]


def _text_as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _validator(read: Callable[[str], str]) -> AfterValidator:
    """Wrap `read` as a validator. Its ActionError becomes a ValueError, which pydantic reports as a mistake."""

    def validate(text: str) -> str:
        try:
            return read(text)
        except ActionError as refusal:
            raise ValueError(str(refusal)) from None

    return AfterValidator(validate)


def _file_path(text: str) -> str:
    path = relative(text.strip())
    if path == ".":
        raise ValueError("wanted a file's path, such as data/report.xlsx")
    return path


def _person(name: str) -> str:
    """Tidy and validate a name. Nobody is known yet to match it against."""
    return resolve(" ".join(name.split()), ())


def _nonblank(text: str) -> str:
    if not text.strip():
        raise ValueError("wanted some text")
    return text.strip()


Text = Annotated[str, _validator(xml_safe), WithJsonSchema({"type": ["string", "number", "boolean"]})]
"""Any text. An editor's own YAML reader takes 5 for a number, so the schema allows every type of scalar."""
Words = Annotated[Text, AfterValidator(_nonblank)]
"""Text that is not blank."""
FilePath = Annotated[str, _validator(_file_path)]
Person = Annotated[str, _validator(_person)]
Moment = Annotated[datetime, BeforeValidator(moment), WithJsonSchema({"type": "string"})]
Day = Annotated[date, BeforeValidator(lambda text: moment(text).date()), WithJsonSchema({"type": "string"})]
Minutes = Annotated[int, pydantic.Field(ge=1, le=_MINUTES_IN_A_YEAR)]

# In these lists, a single text may stand for a list of one. The validator's second argument tells the schema so.
People = Annotated[list[Person], pydantic.Field(min_length=1), BeforeValidator(_text_as_list, Person | list[Person])]
Paths = Annotated[list[FilePath], BeforeValidator(_text_as_list, FilePath | list[FilePath])]
Phrases = Annotated[list[Words], BeforeValidator(_text_as_list, Words | list[Words])]
