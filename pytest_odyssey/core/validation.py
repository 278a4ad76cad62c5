"""This is the one place where pydantic's validation errors are put into words."""

from typing import TYPE_CHECKING

from pytest_odyssey.core.plain_data import shorten

if TYPE_CHECKING:
    from pydantic import ValidationError
    from pydantic_core import ErrorDetails

MAX_PROBLEMS = 5


def describe(error: "ValidationError") -> str:
    """Describe the first few problems on one line, each after the name of its field."""
    problems = [_with_field(details) for details in error.errors()[:MAX_PROBLEMS]]
    left_out = error.error_count() - len(problems)
    if left_out:
        problems.append(f"and {left_out} more")
    return "; ".join(problems)


def problem_of(details: "ErrorDetails") -> str:
    """Say what is wrong with one field, without its name or its value."""
    if details["type"] == "missing":
        return "this field is missing"
    if details["type"] == "extra_forbidden":
        return "there is no such field"
    return details["msg"].removeprefix("Value error, ")


def field_of(details: "ErrorDetails") -> str:
    """Name the field, with dots between its parts. The name is empty if the problem is with the whole value."""
    return shorten(".".join(map(str, details["loc"])), 120)


def _with_field(details: "ErrorDetails") -> str:
    field = field_of(details)
    problem = problem_of(details)
    if not field:
        return problem
    is_about_the_value = details["type"] not in ("missing", "extra_forbidden")
    if is_about_the_value and isinstance(details["input"], str | int | float):
        problem += f" (found {shorten(repr(details['input']), 40)})"
    return f"{field}: {problem}"
