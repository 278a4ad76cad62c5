"""One call of a model, as plain data, from whatever objects an SDK or a framework made of it."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pytest_odyssey.core.models.usage import hour_cache_writes, read_usage, usage_in
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Usage

_ECHOED = ("tools", "instructions", "sdk_http_response", "ResponseMetadata")
"""What a response repeats of its request, and its HTTP headers."""
_OPAQUE = ("encrypted_content", "signature", "thought_signature", "base64", "data")
"""Fields that hold an image or sealed reasoning. Nobody can read them, and they would be most of a transcript."""
_LONGEST_OPAQUE = 200
_MAX_DEPTH = 60


@dataclass(frozen=True)
class ModelCall:
    usage: Usage
    """With a cost only if the provider stated one."""
    response: Json
    request: Json | None = None
    model: str | None = None
    server: str | None = None
    """The base URL, where it is known: the same model has other prices at other hosts."""
    hour_cache_writes: int = 0

    @classmethod
    def of(cls, response: object, request: object = None, server: str | None = None) -> "ModelCall":
        """Raises ValueError if the response is none, or its usage cannot be read."""
        said = _readable(response)
        if not isinstance(said, dict):
            raise ValueError(f"wanted a model's whole response, or a stream's final one: got {type(response).__name__}")
        asked = _readable(request)
        if asked is not None and not isinstance(asked, dict):
            asked = {"messages": asked}
        stated = usage_in(said)
        usage = Usage() if stated is None else read_usage(stated)
        if "model_name" in said and "parts" in said:
            usage = replace(usage, cost=None)  # Pydantic AI's is its own reckoning, which --odyssey-price must override
        if isinstance(total := said.get("total_cost_usd"), int | float):  # Claude Code's, over all of its models
            usage = replace(usage, cost=read_usage({"cost": total}).cost)
        kept = {name: value for name, value in said.items() if name not in _ECHOED}
        server = server or said.get("provider_url")
        return cls(usage, kept, asked, _model_named(said, asked or {}), server, hour_cache_writes(stated or {}))

    def to_json(self) -> Json:
        return vars(self) | {"usage": vars(self.usage)}

    @classmethod
    def from_json(cls, data: Json) -> "ModelCall":
        parts: Json = {"usage": Usage(**data["usage"])}
        return cls(**data | parts)


def _model_named(response: Json, request: Json) -> str | None:
    """The response's name comes first, since a request may name a deployment or an alias."""
    for holder in (response, response.get("response_metadata"), request):
        for field in ("model", "model_name", "model_version", "modelVersion", "modelId"):
            if isinstance(holder, dict) and holder.get(field) and isinstance(holder[field], str):
                return str(holder[field])
    return None


def _readable(value: Any, field: str = "", depth: int = 0) -> Any:
    """The value as JSON values. It never fails, since keeping a transcript must not end an episode."""
    if isinstance(value, str):
        is_opaque = (field in _OPAQUE and " " not in value) or (value.startswith("data:") and ";base64," in value[:60])
        return f"[{len(value):,} characters of data]" if is_opaque and len(value) > _LONGEST_OPAQUE else value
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


def _fields_of(value: Any) -> Mapping[Any, Any] | None:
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
