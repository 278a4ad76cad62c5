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
from pytest_odyssey.core.validation import MAX_PROBLEMS, field_of, problem_of

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic_core import ErrorDetails


class Tool:
    """Made by `@tool`. The function's first parameter takes the environment; the rest are the agent's arguments."""

    wants_main_thread = False
    """It uses what a test made on its own thread, such as an SQLite connection."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.name = function.__name__
        self.description = " ".join((function.__doc__ or "").split())
        self._arguments = list(inspect.signature(function).parameters.values())[1:]

    def __call__(self, environment: object, arguments: Json) -> Observation:
        """Raises ActionError if the arguments are wrong or the action is refused."""
        seen = self.function(environment, **self._validated(arguments))
        return Observation(seen) if isinstance(seen, str) else seen

    @cached_property
    def parameters(self) -> Json:
        """A JSON Schema that suits OpenAI's strict mode."""
        schema = self._model.model_json_schema()
        strict = _strict(schema, schema.pop("$defs", {}))
        strict.pop("description", None)
        return strict

    @cached_property
    def _model(self) -> "type[BaseModel]":
        import pydantic

        hints = typing.get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {
            each.name: (hints[each.name], ... if each.default is each.empty else each.default)
            for each in self._arguments
        }
        config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False)
        return pydantic.create_model(self.name, __config__=config, **fields)

    def _as_meant(self, name: str, value: Any) -> Any:
        """Some clients send a list or null as JSON text. It is decoded only where the tool takes such a thing."""
        if not isinstance(value, str) or not (value == "null" or value.lstrip().startswith("[")):
            return value
        schema = self.parameters["properties"].get(name, {})
        types = [option.get("type") for option in schema.get("anyOf", [schema])]
        if ("null" if value == "null" else "array") in types:
            with contextlib.suppress(ValueError, RecursionError):
                decoded = json.loads(value)
                if storable(decoded) == decoded:
                    return decoded
        return value

    def _validated(self, arguments: Json) -> Json:
        import pydantic

        meant = {name: self._as_meant(name, value) for name, value in arguments.items()}
        try:
            return vars(self._model.model_validate(_without_nulls(meant)))
        except pydantic.ValidationError as error:
            problems = "; ".join(map(_problem, error.errors()[:MAX_PROBLEMS]))
            names = [each.name + ("" if each.default is each.empty else " (optional)") for each in self._arguments]
            raise ActionError(f"{self.name}: {problems}. It takes {', '.join(names) or 'no arguments'}.") from None


def tool(function: Callable[..., str | Observation]) -> Tool:
    """Turn a typed function into a tool. It returns text or an observation, and raises ActionError to refuse."""
    return Tool(function)


def _problem(error: "ErrorDetails") -> str:
    """One problem with a call, in the words that the agent is shown."""
    where = shorten(field_of(error), 60)
    if error["type"] == "missing":
        return f"{where} is missing"
    if error["type"] == "extra_forbidden":
        return f"there is no argument {where}"
    return f"{where} is wrong: {problem_of(error)} (got {shorten(repr(error['input']), 60)})"


def _without_nulls(value: Any) -> Any:
    """Strict mode makes a model send every argument, so null has to mean omitted. In a list it stays."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    return value


def _strict(schema: Json, definitions: Json) -> Json:
    """Inline references, close every object, and make what is optional required but nullable."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    strict = {key: value for key, value in schema.items() if key not in ("$ref", "title", "default")}
    if "anyOf" in schema:
        strict["anyOf"] = [_strict(option, definitions) for option in schema["anyOf"]]
    if "items" in schema:
        strict["items"] = _strict(schema["items"], definitions)
    if schema.get("type") == "object":
        if "properties" not in schema:
            raise TypeError("a tool cannot take an open map, which strict mode refuses: take a list of records")
        required = schema.get("required", ())
        properties = {name: _strict(each, definitions) for name, each in schema["properties"].items()}
        strict["properties"] = {
            name: each if name in required else _nullable(each) for name, each in properties.items()
        }
        strict |= {"required": list(properties), "additionalProperties": False}
    return strict


def _nullable(schema: Json) -> Json:
    null = {"type": "null"}
    outer = {"description": schema.pop("description")} if "description" in schema else {}
    options = schema.get("anyOf", [schema])
    return {"anyOf": options if null in options else [*options, null]} | outer
