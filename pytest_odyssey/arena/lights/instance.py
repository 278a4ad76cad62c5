"""A row of bulbs and their conditions.

A state is a number whose bit k is bulb k. A set of states is one large number whose bit s is state s, so that a
condition's whole truth table, and each round of a search, is a few operations on integers.
"""

import ast
import operator
from collections.abc import Sequence
from functools import cache, cached_property, reduce
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from pytest_odyssey.arena.schemas import ArenaInstance

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_BULBS = 16


@cache
def lit_in(bulbs: int) -> tuple[int, ...]:
    """For each bulb, the set of states in which it is on."""
    return tuple(int(("1" * 2**bulb + "0" * 2**bulb) * 2 ** (bulbs - bulb - 1), 2) for bulb in range(bulbs))


@cache
def every_state(bulbs: int) -> int:
    return (1 << (1 << bulbs)) - 1


def as_flags(sets: Sequence[int], bulbs: int) -> "NDArray[np.uint8]":
    """A row for each set, with a 1 or a 0 for each state."""
    import numpy as np

    packed = b"".join(each.to_bytes((1 << bulbs) // 8 + 1, "little") for each in sets)
    return np.unpackbits(np.frombuffer(packed, np.uint8).reshape(len(sets), -1), 1, 1 << bulbs, "little")


def truth_table(condition: str, bulbs: int) -> int:
    """The set of states in which the condition holds. It is parsed, and never run."""
    everywhere = every_state(bulbs)
    named = {f"B{bulb}": states for bulb, states in enumerate(lit_in(bulbs))}

    def holds(node: ast.expr) -> int:
        match node:
            case ast.Constant(bool(value)):
                return everywhere if value else 0
            case ast.Name(name) if name in named:
                return named[name]
            case ast.UnaryOp(ast.Not(), operand):
                return everywhere ^ holds(operand)
            case ast.BoolOp(joint, parts):
                return reduce(operator.and_ if isinstance(joint, ast.And) else operator.or_, map(holds, parts))
        raise ValueError(f"only B0 to B{bulbs - 1}, True, False, not, and, or and brackets may stand in a condition")

    try:
        return holds(ast.parse(condition.strip(), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError("this is no condition; one reads like `(B0 and not B2) or B1`") from None


class LightsInstance(ArenaInstance):
    level: Annotated[int, Field(strict=True, ge=1, le=MAX_BULBS)]
    """The number of bulbs."""
    custom_logic: dict[str, Annotated[str, Field(max_length=2000)]]

    @model_validator(mode="after")
    def _has_one_condition_per_bulb(self) -> Self:
        wanted = {f"B{bulb}" for bulb in range(self.level)}
        for name in sorted(wanted ^ set(self.custom_logic)):
            fault = "it is missing" if name in wanted else "there is no such bulb"
            raise ValueError(f"custom_logic.{name[:40]}: {fault}; level {self.level} means B0 to B{self.level - 1}")
        _ = self.tables
        return self

    @cached_property
    def tables(self) -> tuple[int, ...]:
        """For each bulb, the set of states in which it flips."""
        tables = []
        for bulb in range(self.level):
            try:
                tables.append(truth_table(self.custom_logic[f"B{bulb}"], self.level))
            except ValueError as error:
                raise ValueError(f"custom_logic.B{bulb}: {error}") from None
        return tuple(tables)

    @property
    def budget(self) -> int:
        return self.max_steps or 200

    @property
    def all_on(self) -> int:
        return (1 << self.level) - 1

    def after(self, state: int, bulb: int) -> int:
        return state ^ (self.tables[bulb] >> state & 1) << bulb
