"""The kinds of field that a task file has."""

import re
from datetime import date, datetime
from typing import Annotated, Any

import pydantic
from pydantic import AfterValidator, BeforeValidator, WithJsonSchema

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.formats.reading import xml_safe
from pytest_odyssey.office.name_resolution import resolve
from pytest_odyssey.office.workspace import relative

_MOMENT = re.compile(r"([12]\d{3})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?")


class Part(pydantic.BaseModel, extra="forbid", use_attribute_docstrings=True):
    @pydantic.model_validator(mode="before")
    @classmethod
    def _blank_means_omitted(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given


def _refusing(read: Any) -> AfterValidator:
    def validate(text: str) -> Any:
        try:
            return read(text)
        except ActionError as refusal:
            raise ValueError(str(refusal)) from None

    return AfterValidator(validate)


def _file_path(text: str) -> str:
    if (path := relative(text.strip())) == ".":
        raise ValueError("wanted a file's path, such as data/report.xlsx")
    return path


def _said(text: str) -> str:
    if not text.strip():
        raise ValueError("wanted some text")
    return text.strip()


def moment(text: Any) -> datetime:
    if not (found := _MOMENT.fullmatch(str(text).strip())):
        raise ValueError("wanted YYYY-MM-DD or YYYY-MM-DD HH:MM, with no time zone")
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
    return datetime(year, month, day, hour, minute, second)


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


Text = Annotated[str, _refusing(xml_safe), WithJsonSchema({"type": ["string", "number", "boolean"]})]
"""An editor's own YAML reader retypes scalars, so the schema lets them be any."""
Words = Annotated[Text, AfterValidator(_said)]
FilePath = Annotated[str, _refusing(_file_path)]
Person = Annotated[str, _refusing(lambda name: resolve(" ".join(name.split()), ()))]
Moment = Annotated[datetime, BeforeValidator(moment), WithJsonSchema({"type": "string"})]
Day = Annotated[date, BeforeValidator(lambda text: moment(text).date()), WithJsonSchema({"type": "string"})]
Minutes = Annotated[int, pydantic.Field(ge=1, le=60 * 24 * 366)]
People = Annotated[list[Person], pydantic.Field(min_length=1), BeforeValidator(_listed, Person | list[Person])]
Paths = Annotated[list[FilePath], BeforeValidator(_listed, FilePath | list[FilePath])]
Phrases = Annotated[list[Words], BeforeValidator(_listed, Words | list[Words])]


def one_or_many(given: Any) -> Any:
    return given if isinstance(given, list) else [given]
