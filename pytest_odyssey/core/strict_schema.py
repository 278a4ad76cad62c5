"""This module rewrites the JSON Schema that pydantic gives for a tool, so that OpenAI's strict mode accepts it.

Strict mode wants every object closed and every property required. So an optional argument becomes one that may be null.
"""

from pytest_odyssey.core.plain_data import Json

_DROPPED_KEYS = ("$ref", "title", "default")


def strict_schema(schema: Json) -> Json:
    """Return the strict form of a model's schema. Raises TypeError if it has a map with arbitrary keys."""
    definitions = schema.pop("$defs", {})
    strict = _strict(schema, definitions)
    strict.pop("description", None)  # the tool's description is given apart from its schema
    return strict


def _strict(schema: Json, definitions: Json) -> Json:
    """Rewrite one schema and all that are nested in it, with each reference replaced by its definition."""
    if "$ref" in schema:
        name = schema["$ref"].removeprefix("#/$defs/")
        schema = definitions[name] | schema
    strict = {key: value for key, value in schema.items() if key not in _DROPPED_KEYS}
    if "anyOf" in schema:
        strict["anyOf"] = [_strict(alternative, definitions) for alternative in schema["anyOf"]]
    if "items" in schema:
        strict["items"] = _strict(schema["items"], definitions)
    if schema.get("type") == "object":
        strict["properties"] = _strict_properties(schema, definitions)
        strict["required"] = list(strict["properties"])
        strict["additionalProperties"] = False
    return strict


def _strict_properties(schema: Json, definitions: Json) -> Json:
    if "properties" not in schema:
        raise TypeError("a tool cannot take an open map, which strict mode refuses: take a list of records")
    properties = {}
    for name, property_schema in schema["properties"].items():
        properties[name] = _strict(property_schema, definitions)
        if name not in schema.get("required", ()):
            properties[name] = _nullable(properties[name])
    return properties


def _nullable(schema: Json) -> Json:
    """Return a schema that also accepts null. The description moves to the outside, where a model looks for it."""
    description = schema.pop("description", None)
    alternatives = list(schema.get("anyOf", [schema]))
    if {"type": "null"} not in alternatives:
        alternatives.append({"type": "null"})
    nullable: Json = {"anyOf": alternatives}
    if description is not None:
        nullable["description"] = description
    return nullable
