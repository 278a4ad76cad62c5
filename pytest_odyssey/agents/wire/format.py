"""What a wire format is."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from pytest_odyssey.agents.wire.settings import ModelSettings
from pytest_odyssey.core.models.faults import Trouble
from pytest_odyssey.core.plain_data import Json, clean_fields

CUT_OFF = "The reply was cut off at the token limit. Be brief."
GARBLED = "The tool call could not be read."
FILTERED = "the provider's content filter"


@dataclass(frozen=True)
class ModelReply:
    text: str = ""
    calls: list[Json] = field(default_factory=list)
    """As chat completions gives them, each with an `id` and a `function`."""
    refusal: str | None = None
    flaw: str | None = None
    """Why it cannot be used as it is, in a sentence for the model."""
    reasoning: Json = field(default_factory=dict)
    """Fields to add to the assistant's message when it is sent again, from which its format restores the reasoning."""

    def __post_init__(self) -> None:
        clean_fields(self, "text", "calls", "refusal", "reasoning")


class WireFormat(Protocol):
    """One is kept for each server and model, so that it can remember what that server wants."""

    path: str

    def connect(self, url: str, key: str) -> Any:
        """The official SDK's client, which makes no retries."""

    def body(self, settings: ModelSettings, request: Json) -> Json: ...

    def read(self, response: Json) -> ModelReply:
        """Raises LookupError, TypeError or AttributeError for what is not a response in this format."""

    def learn_from(self, refusal: Trouble) -> bool:
        """Whether the next body will differ in the way that the server asked for."""
