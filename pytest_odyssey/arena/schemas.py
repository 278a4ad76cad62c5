"""Holds the types and pydantic models on which each world builds the schemas of its instances and its levels.

An instance is the data of one task, in the file format of OdysseyArena, "the original". A level sets a difficulty.
"""

import difflib
from collections.abc import Sized
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

MAX_STEPS = 20_000
_MISSPELLING_SIMILARITY = 0.88
"""How like a field's name, from 0 to 1, an unknown key must be to count as a misspelling of it."""

Number = Annotated[float, Field(strict=True, ge=-1e12, le=1e12)]
Amount = Annotated[float, Field(strict=True, ge=0, le=1e12)]
Steps = Annotated[int, Field(strict=True, ge=1, le=MAX_STEPS)]
Share = Annotated[float, Field(strict=True, ge=0, le=1)]
Name = Annotated[str, Field(pattern=r"^\w[\w.-]{0,63}$")]
"""One word of up to 64 characters, such as "S0" or "my-package.core"."""

T = TypeVar("T", bound=float)


def _require_order(ends: tuple[T, T]) -> tuple[T, T]:
    lowest, highest = ends
    if lowest > highest:
        raise ValueError("wanted [lowest, highest]")
    return ends


Span = Annotated[tuple[T, T], AfterValidator(_require_order)]
"""The range from which a generator draws, both ends included."""


class InstancePart(BaseModel):
    """This is any object in an instance file. It ignores unknown fields, as the originals have many without effect."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class ArenaInstance(InstancePart):
    """An instance holds all the rules and data of one task. Each world's subclass adds its own fields."""

    max_steps: Steps | None = None
    """The step budget. This field is ours: the original keeps its budgets in its run scripts."""

    @model_validator(mode="before")
    @classmethod
    def _catch_misspellings(cls, given: Any) -> Any:
        """Refuse an unknown key that looks like an absent field, which would otherwise take its default in silence."""
        if not isinstance(given, dict):
            return given
        absent_fields = [name for name in cls.model_fields if name not in given]
        unknown_keys = [key for key in given if key not in cls.model_fields]
        for key in unknown_keys:
            similar = difflib.get_close_matches(str(key).lower(), absent_fields, n=1, cutoff=_MISSPELLING_SIMILARITY)
            if similar:
                raise ValueError(f"{key}: there is no such field; did you mean {similar[0]}?")
        return given


class ArenaLevel(BaseModel):
    """A level is an entry of `suite.yaml` that tells a generator how hard to make its instances."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    difficulty: Name = "custom"
    """The value of the tasks' `difficulty` tag."""
    count: Annotated[int, Field(strict=True, ge=1, le=10_000)] = 1
    """How many tasks to generate at this level."""


def require_length(field: str, values: Sized, wanted: int, per: str, *, or_more: bool = False) -> None:
    """Raise ValueError unless the field has `wanted` entries. `per` is what each entry stands for, such as "stock"."""
    too_few = len(values) < wanted
    too_many = len(values) > wanted and not or_more
    if too_few or too_many:
        raise ValueError(f"{field}: wanted {wanted} entries, one per {per}, and found {len(values)}")
