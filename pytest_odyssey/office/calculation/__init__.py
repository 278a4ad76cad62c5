"""Calculating formulas as Excel does. A formula gets its right value, or the reason why we cannot give one.

The engines on PyPI apply most functions of one value to only the first cell of a range, and say nothing. So ranges,
lookups, conditions and text are done here, and IronCalc is left the arithmetic of finance and statistics.
"""
