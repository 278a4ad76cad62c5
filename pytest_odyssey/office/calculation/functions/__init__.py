"""Importing this registers every function."""

from pytest_odyssey.office.calculation.functions import (  # noqa: F401
    arrays,
    borrowed,
    conditional,
    dates,
    logic,
    lookup,
    mathematics,
    operators,
    text,
    totals,
)

LEFT_OUT_IS_EMPTY = {"VLOOKUP", "HLOOKUP", "MATCH", "LEFT", "RIGHT"}
"""In these, an argument left out after a comma counts as 0 or FALSE, and not as the default."""
