"""Typed messages between processes. Each is a dataclass whose fields are already plain values."""

from typing import Generic, TypeVar

from pytest_odyssey.core.plain_data import Json

Message = TypeVar("Message")


class Codec(Generic[Message]):
    def __init__(self, *kinds: type[Message]) -> None:
        self._kinds = {kind.__name__: kind for kind in kinds}

    def encode(self, message: Message) -> Json:
        return {"kind": type(message).__name__, "fields": vars(message)}

    def decode(self, data: Json) -> Message:
        """Raises LookupError or TypeError for what is none of these messages."""
        return self._kinds[data["kind"]](**data["fields"])
