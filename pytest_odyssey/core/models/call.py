"""This module turns a model call's request and response, as an SDK or a framework gives them, into plain data."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pytest_odyssey.core.models.usage import hour_cache_writes, read_usage, usage_in
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Usage

_ECHOED = ("tools", "instructions", "sdk_http_response", "ResponseMetadata")
"""These fields of a response repeat its request or hold HTTP headers, so they are not kept."""
_OPAQUE = ("encrypted_content", "signature", "thought_signature", "base64", "data")
"""Fields that hold an image or sealed reasoning. Nobody can read them, and they would be most of a transcript."""
_LONGEST_OPAQUE = 200
"""Opaque text of up to this many characters is kept all the same."""
_MAX_DEPTH = 60
_MODEL_FIELDS = ("model", "model_name", "model_version", "modelVersion", "modelId")


@dataclass(frozen=True)
class ModelCall:
    """A model call is one request to a model with its response, as JSON values."""

    usage: Usage
    """This has a cost only if the provider stated one."""
    response: Json
    request: Json | None = None
    model: str | None = None
    server: str | None = None
    """The base URL, where it is known: the same model has other prices at other hosts."""
    hour_cache_writes: int = 0
    """How many of the cache-written tokens are kept for an hour, at a higher price."""

    @classmethod
    def of(cls, response: object, request: object = None, server: str | None = None) -> "ModelCall":
        """Read an SDK's objects. Raises ValueError if `response` is not a response, or its usage cannot be read."""
        response_data = _readable(response)
        if not isinstance(response_data, dict):
            raise ValueError(f"wanted a model's whole response, or a stream's final one: got {type(response).__name__}")
        request_data = _readable(request)
        if request_data is not None and not isinstance(request_data, dict):
            request_data = {"messages": request_data}
        stated_usage = usage_in(response_data)
        return cls(
            usage=_usage_of(response_data, stated_usage),
            response={name: value for name, value in response_data.items() if name not in _ECHOED},
            request=request_data,
            model=_model_name(response_data, request_data),
            server=server or response_data.get("provider_url"),
            hour_cache_writes=hour_cache_writes(stated_usage or {}),
        )

    def to_json(self) -> Json:
        return vars(self) | {"usage": vars(self.usage)}

    @classmethod
    def from_json(cls, data: Json) -> "ModelCall":
        values = dict(data)
        values["usage"] = Usage(**data["usage"])
        return cls(**values)


def _usage_of(response: Json, stated_usage: Json | None) -> Usage:
    usage = Usage() if stated_usage is None else read_usage(stated_usage)

    is_from_pydantic_ai = "model_name" in response and "parts" in response
    if is_from_pydantic_ai:  # its cost is its own estimate, which --odyssey-price must be able to override
        usage = replace(usage, cost=None)

    claude_code_cost = response.get("total_cost_usd")  # this covers all the models that it used
    if isinstance(claude_code_cost, int | float):
        usage = replace(usage, cost=read_usage({"cost": claude_code_cost}).cost)
    return usage


def _model_name(response: Json, request: Json | None) -> str | None:
    """Find the model's name. The response is searched first, since a request may name a deployment or an alias."""
    for holder in (response, response.get("response_metadata"), request):
        if not isinstance(holder, dict):
            continue
        for field in _MODEL_FIELDS:
            name = holder.get(field)
            if isinstance(name, str) and name:
                return name
    return None


def _readable(value: Any, field: str = "", depth: int = 0) -> Any:
    """Convert the value of a field to JSON values, with a short note in place of what nobody could read.

    This never fails, since keeping a transcript must not end an episode.
    """
    if isinstance(value, str):
        if len(value) > _LONGEST_OPAQUE and _is_opaque(value, field):
            return f"[{len(value):,} characters of data]"
        return value
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, bytes):
        return f"[{len(value):,} bytes of data]"
    if depth > _MAX_DEPTH:
        return "[nested too deeply]"
    if isinstance(value, list | tuple):
        return [_readable(item, "", depth + 1) for item in value]
    if (fields := _fields_of(value)) is not None:
        return {str(name): _readable(item, name, depth + 1) for name, item in fields.items()}
    try:
        return json.loads(json.dumps(plain(value)))
    except (TypeError, ValueError):
        return f"[{type(value).__name__}]"  # not its repr, in which a client may show its key


def _is_opaque(text: str, field: str) -> bool:
    is_data_url = text.startswith("data:") and ";base64," in text[:60]
    return is_data_url or (field in _OPAQUE and " " not in text)


def _fields_of(value: Any) -> Mapping[Any, Any] | None:
    """Return the fields of a map, a pydantic model or a dataclass. Return None for anything else."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type):
        return None
    if hasattr(value, "model_dump"):
        dumped: Json = value.model_dump(exclude_none=True, warnings=False)
        return dumped
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {name: item for name, item in fields.items() if item is not None and not name.startswith("_")}
    return None
