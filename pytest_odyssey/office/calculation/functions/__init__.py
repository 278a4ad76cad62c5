"""This package holds the spreadsheet functions, by subject. Importing it registers them all.

Each follows Excel's manual for the function of the same name, so most have no docstring of their own. `require` states
what Excel demands of the arguments, and names the error value that results otherwise (#VALUE! unless told).
`spend` and `reserve` count the work against the limits of a calculation.
"""

from pytest_odyssey.office.calculation.functions import (  # noqa: F401
    arrays,
    conditional,
    dates,
    delegated,
    logic,
    lookup,
    mathematics,
    operators,
    text,
    totals,
)

LEFT_OUT_IS_EMPTY = {"VLOOKUP", "HLOOKUP", "MATCH", "LEFT", "RIGHT"}
"""In these, an argument left out after a comma counts as 0 or FALSE, and not as the default."""
