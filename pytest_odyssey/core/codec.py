"""Processes talk in typed messages. Each is a dataclass whose fields are already plain values."""

from typing import Generic, TypeVar

from pytest_odyssey.core.plain_data import Json

Message = TypeVar("Message")


class Codec(Generic[Message]):
    """A codec turns messages of the given classes into dictionaries that can be sent, and back."""

    def __init__(self, *kinds: type[Message]) -> None:
        self._kinds = {kind.__name__: kind for kind in kinds}

    def encode(self, message: Message) -> Json:
        return {"kind": type(message).__name__, "fields": vars(message)}

    def decode(self, data: Json) -> Message:
        """Rebuild a message. Raises LookupError or TypeError if the data is not one of this codec's messages."""
        message_class = self._kinds[data["kind"]]
        return message_class(**data["fields"])
