"""What an agent gets back from a step."""

import base64
from dataclasses import dataclass, field
from typing import Literal

from pytest_odyssey.core.plain_data import Json, clean_fields

Code = Literal["unknown_tool", "unknown_element", "unsendable", "unstorable"]
"""Why a call was refused. Programs read this, and leave the text to people and models."""


@dataclass(frozen=True)
class Observation:
    text: str
    ok: bool = True
    done: bool = False
    image: bytes | None = field(default=None, repr=False)
    """A PNG."""
    data: Json = field(default_factory=dict)
    """JSON values, which tell nothing that the text and the image do not."""
    truncated: bool = False
    """It is `done` only because the step budget is spent."""
    day: int | None = None
    """In a task of many days, the number of the day that begins with this observation."""
    code: Code | None = None

    def __post_init__(self) -> None:
        clean_fields(self, "text")

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> Json:
        image = None if self.image is None else base64.b64encode(self.image).decode()
        always = {"text": self.text, "ok": self.ok, "done": self.done, "image": image, "data": self.data}
        return always | {name: value for name, value in vars(self).items() if value and name not in always}

    @classmethod
    def from_json(cls, data: Json) -> "Observation":
        image: Json = {"image": None if data["image"] is None else base64.b64decode(data["image"])}
        return cls(**data | image)
