"""These functions count or total the cells that meet conditions: COUNTIF, SUMIFS, DSUM and the like.

Each `@function` is the Excel function of that name, and its annotations say how its arguments are converted. A failed
`require` gives an error value, by default #VALUE!. `spend` counts work against the calculation's limit.

An `Array` may store only its top rows in `cells`. The last of them then repeats down to its full height, so that a
whole column such as B:B is cheap.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import function, in_pairs
from pytest_odyssey.office.calculation.functions.operators import COMPARISONS
from pytest_odyssey.office.calculation.functions.totals import total_named
from pytest_odyssey.office.calculation.values import (
    ERRORS_BY_TEXT,
    Area,
    Array,
    Error,
    Plain,
    Unsupported,
    Value,
    require,
    spend,
)

_NAMED_VALUES: dict[str, Value] = {"TRUE": True, "FALSE": False, **ERRORS_BY_TEXT}
_PATTERN_CHARACTER = re.compile(r"~[*?~]|.", re.DOTALL)
"""One character of a wildcard pattern, with the ~ that escapes it."""


def has_wildcard(value: Value) -> bool:
    return isinstance(value, str) and any(mark in value for mark in "*?~")


@lru_cache(maxsize=256)
def wildcard(pattern: str, *, whole: bool = True) -> re.Pattern[str]:
    """Compile one of Excel's patterns, in which * is any text, ? is any character, and ~ escapes either.

    With `whole`, a match must reach the end of the text.
    """
    between_stars = [""]
    for character in _PATTERN_CHARACTER.findall(pattern):
        if character == "*":
            between_stars.append("")
        elif character == "?":
            between_stars[-1] += "."
        else:
            between_stars[-1] += re.escape(character[-1])  # the character itself, after any ~

    first, *later = between_stars
    ending = ""
    if whole:
        ending = rf".*{later.pop()}\Z" if later else r"\Z"
    # An atomic group, (?>...), takes the first place that fits and keeps it. Backtracking would take exponential time.
    middle = "".join(f"(?>.*?{piece})" for piece in later)
    return re.compile(first + middle + ending, re.IGNORECASE | re.DOTALL)


class _Condition:
    """A condition is a value that a cell must equal, or text that starts with a comparison: 5, ">=5", "<>Tr*"."""

    def __init__(self, given: Value) -> None:
        self.symbol = ""
        self.wanted: Any = 0.0 if given is None else given
        if isinstance(given, str):
            self.symbol = _leading_comparison(given)
            self.wanted = _value_spelled(given.removeprefix(self.symbol))

    @property
    def is_plain_equality(self) -> bool:
        """Whether an index of values can find the cells that meet it."""
        return self.symbol in ("", "=") and self.wanted != "" and not has_wildcard(self.wanted)

    def test(self) -> Callable[[Any], bool]:
        """Return a function that says whether a cell's value meets it."""
        wanted = self.wanted
        if self.symbol == "<>":
            equals = self._equality_test(conversion.identity)
            return lambda value: not equals(value)
        if self.symbol in ("", "="):
            return self._equality_test(_lenient_identity)
        if isinstance(wanted, Error):  # errors have no order
            return lambda value: False
        holds = COMPARISONS[self.symbol]
        limit = conversion.rank(wanted)
        return lambda value: type(value) is type(wanted) and holds(conversion.rank(value), limit)

    def _equality_test(self, identity: Callable[[Value], Any]) -> Callable[[Any], bool]:
        if self.wanted == "":  # "=" wants an empty cell, and "" takes empty text too
            return lambda value: value is None or (value == "" and not self.symbol)
        if has_wildcard(self.wanted):
            pattern = wildcard(self.wanted)
            return lambda value: type(value) is str and pattern.match(value) is not None
        key = conversion.identity(self.wanted)
        return lambda value: identity(value) == key


def _leading_comparison(text: str) -> str:
    for symbol in COMPARISONS:
        if text.startswith(symbol):
            return symbol
    return ""


def _value_spelled(text: str) -> Value:
    """Return the number, boolean or error that the text spells, or else the text."""
    number = conversion.number_in(text)
    if number is not None:
        return number
    return _NAMED_VALUES.get(text.upper(), text)


def _lenient_identity(value: Value) -> Any:
    """Return a key by which the text "12" is the number 12. Excel compares so for =, though not for <>."""
    number = conversion.number_in(value) if isinstance(value, str) else None
    return conversion.identity(value if number is None else number)


def _positions_by_value(array: Array) -> dict[Any, list[int]]:
    spend(8 * len(array.cells))
    return array.positions(_lenient_identity)


def _matches(criteria: Sequence[tuple[Area, Value]], shape: Area) -> tuple[Sequence[int], int]:
    """Return the positions at which every area meets its condition, and how many rows were looked at.

    The areas must be as large as `shape`. Every row below those looked at is a repeat of the last of them.
    """
    require(all((area.height, area.width) == (shape.height, shape.width) for area, _ in criteria))
    tests = [(area.array, _Condition(given)) for area, given in criteria]
    rows = max(shape.array.stored_rows, *(array.stored_rows for array, _ in tests))

    # Start from the equality that the fewest cells meet, since an index finds those without a search.
    positions: Sequence[int] = range(rows * shape.width)
    indexed = {}
    for index, (array, condition) in enumerate(tests):
        if condition.is_plain_equality:
            indexed[index] = array.derived(_positions_by_value).get(conversion.identity(condition.wanted), [])
    if indexed:
        narrowest = min(indexed, key=lambda index: len(indexed[index]))
        positions = indexed[narrowest]
        del tests[narrowest]

    for array, condition in tests:
        spend(3 * len(positions))
        cells = array.down_to(rows)
        test = condition.test()
        positions = [position for position in positions if test(cells[position])]
    return positions, rows


def _total_where(name: str, values: Area, criteria: Sequence[tuple[Area, Value]]) -> float:
    positions, rows = _matches(criteria, values)
    cells = values.array.down_to(rows)
    spend(len(positions))
    return _total_of(name, [cells[position] for position in positions])


def _total_of(name: str, values: list[Value]) -> float:
    return total_named(name, [Array(values or [None])])  # an array needs at least one cell


@function()
def countif(area: Area, condition: Value) -> float:
    return countifs(area, condition)


@function(repeated=(Area, Value))
def countifs(area: Area, condition: Value, *further: Any) -> float:
    positions, rows = _matches([(area, condition), *in_pairs(further)], area)
    # A match in the last row that was looked at counts again for each row below it.
    start_of_last_row = (rows - 1) * area.width
    in_last_row = len(positions) - bisect_left(positions, start_of_last_row)
    return len(positions) + in_last_row * (area.height - rows)


def _with_one_condition(name: str) -> Callable[..., float]:
    """Make a function such as SUMIF. Of its `values` only the corner counts, since Excel takes the size from `area`."""

    def calculate(area: Area, condition: Value, values: Area | None = None) -> float:
        values = (values or area).part(0, 0, area.height, area.width)
        return _total_where(name, values, [(area, condition)])

    return calculate


def _with_conditions(name: str) -> Callable[..., float]:
    """Make a function such as SUMIFS."""

    def calculate(values: Area, area: Area, condition: Value, *further: Any) -> float:
        return _total_where(name, values, [(area, condition), *in_pairs(further)])

    return calculate


def _of_database(name: str) -> Callable[..., float]:
    """Make a function such as DSUM. Each row of its `conditions` is an alternative, under the database's headings."""

    def calculate(database: Area, field: Plain, conditions: Area) -> float:
        require(database.height > 1 and conditions.height > 1)
        headings = [conversion.identity(heading) for heading in database.part(0, 0, 1, database.width).array.cells]

        def column_under(heading: Value) -> Area:
            if conversion.identity(heading) not in headings:
                raise Unsupported(f"we calculate D{name} only where each heading names a column")
            return database.part(1, headings.index(conversion.identity(heading)), database.height - 1, 1)

        # The field is a heading, or the number of a column.
        values = column_under(database.at(0, int(field) - 1) if isinstance(field, float) else field)
        condition_headings, *alternatives = conditions.array.rows()
        chosen: set[int] = set()
        for alternative in alternatives:
            criteria = []
            for heading, given in zip(condition_headings, alternative, strict=True):
                if given not in (None, ""):
                    criteria.append((column_under(heading), _database_condition(given)))
            if criteria:
                positions, _ = _matches(criteria, values)
            else:
                positions = range(values.array.stored_rows)
            chosen.update(positions)
        return _total_of(name, [values.at(position, 0) for position in sorted(chosen)])

    return calculate


def _database_condition(given: Value) -> Value:
    """Return the condition as COUNTIF would need it. To a database function, bare text matches what starts with it."""
    is_bare_text = isinstance(given, str) and _Condition(given).wanted == given
    return f"{given}*" if is_bare_text else given


for _name in ("SUM", "AVERAGE"):
    function(f"{_name}IF")(_with_one_condition(_name))
for _name in ("SUM", "AVERAGE", "MAX", "MIN"):
    function(f"{_name}IFS", repeated=(Area, Value))(_with_conditions(_name))
for _name in ("SUM", "AVERAGE", "MAX", "MIN", "COUNT"):
    function(f"D{_name}")(_of_database(_name))
