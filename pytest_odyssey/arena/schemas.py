"""What the formats of the four worlds' instances, and of their difficulty settings, have in common."""

import difflib
from collections.abc import Sized
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

MAX_STEPS = 20_000

Number = Annotated[float, Field(strict=True, ge=-1e12, le=1e12)]
Amount = Annotated[float, Field(strict=True, ge=0, le=1e12)]
Steps = Annotated[int, Field(strict=True, ge=1, le=MAX_STEPS)]
Share = Annotated[float, Field(strict=True, ge=0, le=1)]
Name = Annotated[str, Field(pattern=r"^\w[\w.-]{0,63}$")]

T = TypeVar("T", bound=float)


def _ordered(ends: tuple[T, T]) -> tuple[T, T]:
    if ends[0] > ends[1]:
        raise ValueError("wanted [lowest, highest]")
    return ends


Span = Annotated[tuple[T, T], AfterValidator(_ordered)]
"""The range from which a generator draws, both ends included."""


class InstancePart(BaseModel):
    """A part of an instance file. The originals hold many fields without effect, so unknown ones are let be."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class ArenaInstance(InstancePart):
    max_steps: Steps | None = None
    """Not in the originals, whose budgets are in their run scripts."""

    @model_validator(mode="before")
    @classmethod
    def _catch_misspellings(cls, given: Any) -> Any:
        """A misspelt optional field would otherwise fall back on its default without a word."""
        if isinstance(given, dict):
            absent = [name for name in cls.model_fields if name not in given]
            for key in given:
                if key not in cls.model_fields and (
                    near := difflib.get_close_matches(str(key).lower(), absent, 1, 0.88)
                ):
                    raise ValueError(f"{key}: there is no such field; did you mean {near[0]}?")
        return given


class ArenaLevel(BaseModel):
    """How hard a generator makes its instances: an entry of `suite.yaml`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    difficulty: Name = "custom"
    count: Annotated[int, Field(strict=True, ge=1, le=10_000)] = 1


def require_length(field: str, values: Sized, wanted: int, per: str, *, or_more: bool = False) -> None:
    if len(values) < wanted or (len(values) > wanted and not or_more):
        raise ValueError(f"{field}: wanted {wanted} entries, one per {per}, and found {len(values)}")
