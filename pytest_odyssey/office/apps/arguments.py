"""Defines the types of the arguments that several tools take. Pydantic validates every call against them."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, StrictFloat, StrictInt, StrictStr

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.limits import MAX_COLUMNS, MAX_ROWS
from pytest_odyssey.office.workspace import relative


def _workspace_path(path: str) -> str:
    try:
        return relative(path)
    except ActionError as refusal:
        # Pydantic reports a ValueError together with the name of the argument.
        raise ValueError(str(refusal)) from None


def _refuse_boolean(value: Any) -> Any:
    """Stop pydantic from taking true for 1."""
    if isinstance(value, bool):
        raise ValueError("wanted a whole number")
    return value


def _number_as_text(value: Any) -> Any:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return str(value) if is_number else value


def _text_as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


FilePath = Annotated[str, AfterValidator(_workspace_path)]
"""A path inside the workspace. The tool gets it in normalised form."""
FilePaths = Annotated[list[FilePath], BeforeValidator(_text_as_list)]
"""A list of paths, or one path by itself."""
Words = Annotated[str, BeforeValidator(_number_as_text)]
"""Any text. A number is accepted too, since a model may send 2025 where it means "2025"."""
Number = Annotated[int, Field(ge=1, le=MAX_ROWS), BeforeValidator(_refuse_boolean)]
"""A count, or the number of a row, page or paragraph."""
Column = Annotated[int, Field(ge=1, le=MAX_COLUMNS), BeforeValidator(_refuse_boolean)]
"""The number of a column, with 1 for A."""
CellValue = StrictStr | StrictInt | StrictFloat | StrictBool
Rows = Annotated[list[list[CellValue | None]], Field(min_length=1)]


def require_suffix(path: str, *suffixes: str) -> None:
    """Refuse to create a file whose extension would make other programs take it for another format."""
    if not path.lower().endswith(suffixes):
        raise ActionError(f"{path} must end in {' or '.join(suffixes)}.")
