"""This package calculates formulas as Excel does. Each formula gets the right value, or a reason why it has none.

`lexer` and `syntax` turn a formula's text into a tree, `evaluation` works one tree out, and `calculator` does so for
a whole workbook. The spreadsheet functions are in `functions/`.

The formula engines on PyPI apply most functions of one value to only the first cell of a range, without warning. So
ranges, lookups, conditions and text are done here, and only finance and statistics are left to the IronCalc library.
"""
