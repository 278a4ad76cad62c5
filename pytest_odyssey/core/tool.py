"""A tool is a typed function. Its schema, its validation and its description all come from that one definition."""

import contextlib
import inspect
import json
import typing
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, shorten, storable
from pytest_odyssey.core.strict_schema import strict_schema
from pytest_odyssey.core.validation import MAX_PROBLEMS, field_of, problem_of

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic_core import ErrorDetails


class Tool:
    """A tool is a function that an agent may call. `@tool` makes one.

    The function's first parameter takes the environment. The rest are the agent's arguments.
    """

    wants_main_thread = False
    """Whether it must run on the main thread, to use what a test made there, such as an SQLite connection."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.name = function.__name__
        self.description = " ".join((function.__doc__ or "").split())
        self._arguments = list(inspect.signature(function).parameters.values())[1:]

    def __call__(self, environment: object, arguments: Json) -> Observation:
        """Validate the arguments and call the function. Raises ActionError if they are wrong, or if it refuses."""
        returned = self.function(environment, **self._validated(arguments))
        return Observation(returned) if isinstance(returned, str) else returned

    @cached_property
    def parameters(self) -> Json:
        """A JSON Schema of the arguments, which suits OpenAI's strict mode."""
        return strict_schema(self._model.model_json_schema())

    @cached_property
    def _model(self) -> "type[BaseModel]":
        """A pydantic model with a field for each argument."""
        import pydantic

        hints = typing.get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {}
        for argument in self._arguments:
            default = argument.default if _is_optional(argument) else ...  # to pydantic, ... means required
            fields[argument.name] = (hints[argument.name], default)
        config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False)
        return pydantic.create_model(self.name, __config__=config, **fields)

    def _validated(self, arguments: Json) -> Json:
        import pydantic

        decoded = {name: self._decode_json_text(name, value) for name, value in arguments.items()}
        try:
            return vars(self._model.model_validate(_without_nulls(decoded)))
        except pydantic.ValidationError as error:
            problems = "; ".join(_problem(details) for details in error.errors()[:MAX_PROBLEMS])
            raise ActionError(f"{self.name}: {problems}. It takes {self._argument_list()}.") from None

    def _decode_json_text(self, name: str, value: Any) -> Any:
        """Decode a list or a null that a client sent as JSON text, if the argument takes such a value."""
        if not isinstance(value, str):
            return value
        if value == "null":
            json_type = "null"
        elif value.lstrip().startswith("["):
            json_type = "array"
        else:
            return value
        if self._takes(name, json_type):
            with contextlib.suppress(ValueError, RecursionError):
                decoded = json.loads(value)
                if storable(decoded) == decoded:  # it holds no NaN, infinity or half of a Unicode character
                    return decoded
        return value

    def _takes(self, name: str, json_type: str) -> bool:
        schema = self.parameters["properties"].get(name, {})
        alternatives = schema.get("anyOf", [schema])
        return any(alternative.get("type") == json_type for alternative in alternatives)

    def _argument_list(self) -> str:
        names = []
        for argument in self._arguments:
            names.append(f"{argument.name} (optional)" if _is_optional(argument) else argument.name)
        return ", ".join(names) or "no arguments"


def tool(function: Callable[..., str | Observation]) -> Tool:
    """Turn a typed function into a tool. It returns text or an observation, and raises ActionError to refuse."""
    return Tool(function)


def _is_optional(argument: inspect.Parameter) -> bool:
    return argument.default is not argument.empty


def _problem(error: "ErrorDetails") -> str:
    """Put one problem with a call into the words that the agent is shown."""
    where = shorten(field_of(error), 60)
    if error["type"] == "missing":
        return f"{where} is missing"
    if error["type"] == "extra_forbidden":
        return f"there is no argument {where}"
    return f"{where} is wrong: {problem_of(error)} (got {shorten(repr(error['input']), 60)})"


def _without_nulls(value: Any) -> Any:
    """Drop the fields that are null, but not the items of a list.

    OpenAI's strict mode makes a model send every argument, so null has to mean omitted.
    """
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    return value
