"""A wire format is one API for asking a model. This module defines their common interface and form of reply."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from pytest_odyssey.agents.wire.settings import ModelSettings
from pytest_odyssey.core.models.faults import Trouble
from pytest_odyssey.core.plain_data import Json, clean_fields

# Values for `ModelReply.flaw` (the first two) and `ModelReply.refusal`, which several formats share.
CUT_OFF = "The reply was cut off at the token limit. Be brief."
GARBLED = "The tool call could not be read."
FILTERED = "the provider's content filter"


@dataclass(frozen=True)
class ModelReply:
    """This is what a model replied, in the same form whatever the wire format."""

    text: str = ""
    calls: list[Json] = field(default_factory=list)
    """The tool calls as chat completions gives them, each with an `id` and a `function`."""
    refusal: str | None = None
    """Why the model or its provider refused to reply."""
    flaw: str | None = None
    """Why the reply cannot be used as it is, in a sentence for the model."""
    reasoning: Json = field(default_factory=dict)
    """Fields to add to the assistant's message when it is sent again, from which its format restores the reasoning."""

    def __post_init__(self) -> None:
        clean_fields(self, "text", "calls", "refusal", "reasoning")


class WireFormat(Protocol):
    """A wire format translates to and from one API.

    An instance is kept for each server and model, so that it can remember what that server wants.
    """

    path: str
    """The endpoint, relative to the server's base URL."""

    def connect(self, url: str, key: str) -> Any:
        """Return the official SDK's client, set to make no retries."""

    def body(self, settings: ModelSettings, request: Json) -> Json:
        """Translate a request that is written as for chat completions. Fields that are None are not sent."""

    def read(self, response: Json) -> ModelReply:
        """Translate a response. Raises LookupError, TypeError or AttributeError if it is not in this format."""

    def learn_from(self, refusal: Trouble) -> bool:
        """Adapt to the server's refusal of a request. Return whether the next body will differ as it asked."""
