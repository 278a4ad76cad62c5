"""This module defines what an agent gets back from a step."""

import base64
from dataclasses import dataclass, field
from typing import Literal

from pytest_odyssey.core.plain_data import Json, clean_fields

Code = Literal["unknown_tool", "unknown_element", "unsendable", "unstorable"]
"""Why a call was refused. Programs read this, and leave the text to people and models."""


@dataclass(frozen=True)
class Observation:
    """An observation is the environment's answer to one step, or what it shows before the first."""

    text: str
    ok: bool = True
    """False if the call was refused or went wrong."""
    done: bool = False
    """Whether no further step can be made."""
    image: bytes | None = field(default=None, repr=False)
    """A PNG."""
    data: Json = field(default_factory=dict)
    """JSON values for programs to read. They reveal no more than the text and the image do."""
    truncated: bool = False
    """Whether it is `done` only because the step budget is spent."""
    day: int | None = None
    """In a task of many days, the number of the day that begins with this observation."""
    code: Code | None = None

    def __post_init__(self) -> None:
        clean_fields(self, "text")

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> Json:
        image = None if self.image is None else base64.b64encode(self.image).decode()
        stored: Json = {"text": self.text, "ok": self.ok, "done": self.done, "image": image, "data": self.data}
        # The other fields are rarely set, so they are written only when they are.
        for name, value in vars(self).items():
            if value and name not in stored:
                stored[name] = value
        return stored

    @classmethod
    def from_json(cls, data: Json) -> "Observation":
        values = dict(data)
        if data["image"] is not None:
            values["image"] = base64.b64decode(data["image"])
        return cls(**values)
