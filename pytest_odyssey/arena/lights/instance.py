"""Reads an instance of Lights, which is a row of bulbs and the condition under which each one flips.

The file format is that of OdysseyArena, "the original".

States and truth tables are integers here. `state_sets` explains how.
"""

import ast
import operator
from functools import cached_property, reduce
from typing import Annotated, Self

from pydantic import Field, model_validator

from pytest_odyssey.arena.lights.state_sets import every_state, states_where_lit
from pytest_odyssey.arena.schemas import ArenaInstance

MAX_BULBS = 16
_DEFAULT_MAX_STEPS = 200


class LightsInstance(ArenaInstance):
    """A Lights instance gives the number of bulbs and their conditions, under the original's field names."""

    level: Annotated[int, Field(strict=True, ge=1, le=MAX_BULBS)]
    """The number of bulbs."""
    custom_logic: dict[str, Annotated[str, Field(max_length=2000)]]
    """Each bulb's condition, such as {"B1": "B0 and not B2"}."""

    @model_validator(mode="after")
    def _has_one_condition_per_bulb(self) -> Self:
        bulb_names = {f"B{bulb}" for bulb in range(self.level)}
        missing_or_unknown = bulb_names.symmetric_difference(self.custom_logic)
        if missing_or_unknown:
            name = min(missing_or_unknown)
            fault = "it is missing" if name in bulb_names else "there is no such bulb"
            raise ValueError(f"custom_logic.{name[:40]}: {fault}; level {self.level} means B0 to B{self.level - 1}")
        _ = self.tables  # parses every condition, so that a bad one is reported now
        return self

    @cached_property
    def tables(self) -> tuple[int, ...]:
        """For each bulb, the truth table of its condition: the set of states in which it flips."""
        tables = []
        for bulb in range(self.level):
            try:
                tables.append(truth_table(self.custom_logic[f"B{bulb}"], self.level))
            except ValueError as error:
                raise ValueError(f"custom_logic.B{bulb}: {error}") from None
        return tuple(tables)

    @property
    def budget(self) -> int:
        """The number of steps that an agent gets."""
        return self.max_steps or _DEFAULT_MAX_STEPS

    def after(self, state: int, bulb: int) -> int:
        """Return the state that follows an attempt to flip this bulb."""
        condition_holds = (self.tables[bulb] >> state) & 1
        if condition_holds:
            return state ^ (1 << bulb)
        return state


def truth_table(condition: str, bulbs: int) -> int:
    """Return the set of states in which a condition holds. It comes from a user's file, so it is parsed, never run."""
    all_states = every_state(bulbs)
    table_of_name = {f"B{bulb}": states for bulb, states in enumerate(states_where_lit(bulbs))}

    def table_of(node: ast.expr) -> int:
        match node:
            case ast.Constant(value=True):
                return all_states
            case ast.Constant(value=False):
                return 0
            case ast.Name(id=name) if name in table_of_name:
                return table_of_name[name]
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return all_states ^ table_of(operand)
            case ast.BoolOp(op=ast.And(), values=operands):
                return reduce(operator.and_, map(table_of, operands))
            case ast.BoolOp(op=ast.Or(), values=operands):
                return reduce(operator.or_, map(table_of, operands))
        raise ValueError(f"only B0 to B{bulbs - 1}, True, False, not, and, or and brackets may stand in a condition")

    try:
        return table_of(ast.parse(condition.strip(), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError("this is no condition; one reads like `(B0 and not B2) or B1`") from None
