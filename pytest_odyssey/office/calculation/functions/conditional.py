"""COUNTIF and its kin, and the conditions that they take."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import function
from pytest_odyssey.office.calculation.functions.operators import COMPARISONS
from pytest_odyssey.office.calculation.functions.totals import total_named
from pytest_odyssey.office.calculation.values import Area, Array, Error, Plain, Unsupported, Value, require, spend

_NAMED_VALUES: dict[str, Value] = {"TRUE": True, "FALSE": False} | {error.value: error for error in Error}


def has_wildcard(value: Value) -> bool:
    return isinstance(value, str) and any(mark in value for mark in "*?~")


@lru_cache(maxsize=256)
def wildcard(pattern: str, *, whole: bool = True) -> re.Pattern[str]:
    """* is any text, ? any character, and ~ makes the next one plain."""
    pieces = [""]
    for token in re.findall(r"~[*?~]|.", pattern, re.DOTALL):
        if token == "*":
            pieces.append("")
        else:
            pieces[-1] += "." if token == "?" else re.escape(token[-1])
    # Each piece takes the first place that fits, for good. Backtracking would take exponential time.
    last = (f".*{pieces.pop()}" if len(pieces) > 1 else "") + r"\Z" if whole else ""
    return re.compile(pieces[0] + "".join(f"(?>.*?{piece})" for piece in pieces[1:]) + last, re.IGNORECASE | re.DOTALL)


class _Condition:
    """Such as 5, ">=5", "<>Sales" or "Tr*"."""

    def __init__(self, given: Value) -> None:
        self.symbol = ""
        self.wanted: Any = 0.0 if given is None else given
        if isinstance(given, str):
            self.symbol = next((symbol for symbol in COMPARISONS if given.startswith(symbol)), "")
            self.wanted = _as_typed(given[len(self.symbol) :])

    @property
    def is_plain_equality(self) -> bool:
        return self.symbol in ("", "=") and self.wanted != "" and not has_wildcard(self.wanted)

    def test(self) -> Callable[[Any], bool]:
        wanted = self.wanted
        if self.symbol == "<>":
            equals = self._equality(conversion.identity)
            return lambda value: not equals(value)
        if self.symbol in ("", "="):
            return self._equality(_lenient_identity)
        if isinstance(wanted, Error):
            return lambda value: False
        holds, limit = COMPARISONS[self.symbol], conversion.rank(wanted)
        return lambda value: type(value) is type(wanted) and holds(conversion.rank(value), limit)

    def _equality(self, identity: Callable[[Value], Any]) -> Callable[[Any], bool]:
        if self.wanted == "":  # "=" wants an empty cell, and "" takes empty text too
            return lambda value: value is None or (value == "" and not self.symbol)
        if has_wildcard(self.wanted):
            pattern = wildcard(self.wanted)
            return lambda value: type(value) is str and pattern.match(value) is not None
        key = conversion.identity(self.wanted)
        return lambda value: identity(value) == key


def _as_typed(text: str) -> Value:
    number = conversion.number_in(text)
    return _NAMED_VALUES.get(text.upper(), text) if number is None else number


def _lenient_identity(value: Value) -> Any:
    """To "equals", though not to "differs from", the text "12" is the number 12."""
    number = conversion.number_in(value) if isinstance(value, str) else None
    return conversion.identity(value if number is None else number)


def _index(array: Array) -> dict[Any, list[int]]:
    spend(8 * len(array.cells))
    return array.positions(_lenient_identity)


def _matches(pairs: Sequence[Any], shape: Area) -> tuple[Sequence[int], int]:
    """The positions that meet every condition, and among how many stored rows. `pairs` is ranges and conditions."""
    require(pairs and all((area.height, area.width) == (shape.height, shape.width) for area in pairs[::2]))
    tests = [(area.array, _Condition(given)) for area, given in zip(pairs[::2], pairs[1::2], strict=True)]
    rows = max(shape.array.stored_rows, *(array.stored_rows for array, _ in tests))
    positions: Sequence[int] = range(rows * shape.width)
    indexed = {
        index: array.derived(_index).get(conversion.identity(condition.wanted), [])
        for index, (array, condition) in enumerate(tests)
        if condition.is_plain_equality
    }
    if indexed:
        narrowest = min(indexed, key=lambda index: len(indexed[index]))
        positions = indexed[narrowest]
        del tests[narrowest]
    for array, condition in tests:
        spend(3 * len(positions))
        cells, test = array.down_to(rows), condition.test()
        positions = [position for position in positions if test(cells[position])]
    return positions, rows


def _total_where(name: str, values: Area, pairs: Sequence[Any]) -> float:
    positions, rows = _matches(pairs, values)
    cells = values.array.down_to(rows)
    spend(len(positions))
    return total_named(name, [Array([cells[position] for position in positions] or [None])])


@function()
def countif(area: Area, condition: Value) -> float:
    return countifs(area, condition)


@function(repeated=(Area, Value))
def countifs(area: Area, condition: Value, *further: Any) -> float:
    positions, rows = _matches([area, condition, *further], area)
    in_last_row = sum(position >= (rows - 1) * area.width for position in positions[-area.width :])
    return len(positions) + in_last_row * (area.height - rows)


def _with_one_condition(name: str) -> Callable[..., float]:
    def typed(area: Area, condition: Value, values: Area | None = None) -> float:
        return _total_where(name, (values or area).part(0, 0, area.height, area.width), [area, condition])

    return typed


def _with_conditions(name: str) -> Callable[..., float]:
    def typed(values: Area, area: Area, condition: Value, *further: Any) -> float:
        return _total_where(name, values, [area, condition, *further])

    return typed


def _of_database(name: str) -> Callable[..., float]:
    """Each row of `conditions` is an alternative, under headings that name the database's columns."""

    def typed(database: Area, field: Plain, conditions: Area) -> float:
        require(database.height > 1 and conditions.height > 1)
        headings = [conversion.identity(heading) for heading in database.part(0, 0, 1, database.width).array.cells]

        def column(heading: Value) -> Area:
            if conversion.identity(heading) not in headings:
                raise Unsupported(f"we calculate D{name} only where each heading names a column")
            return database.part(1, headings.index(conversion.identity(heading)), database.height - 1, 1)

        values = column(database.at(0, int(field) - 1) if isinstance(field, float) else field)
        chosen: set[int] = set()
        names, *alternatives = conditions.array.rows()
        for row in alternatives:
            pairs: list[Any] = []
            for heading, given in zip(names, row, strict=True):
                if given not in (None, ""):  # here, bare text matches whatever starts with it
                    is_bare = isinstance(given, str) and _Condition(given).wanted == given
                    pairs += [column(heading), f"{given}*" if is_bare else given]
            chosen.update(_matches(pairs, values)[0] if pairs else range(values.array.stored_rows))
        return total_named(name, [Array([values.at(position, 0) for position in sorted(chosen)] or [None])])

    return typed


for _name in ("SUM", "AVERAGE"):
    function(f"{_name}IF")(_with_one_condition(_name))
for _name in ("SUM", "AVERAGE", "MAX", "MIN"):
    function(f"{_name}IFS", repeated=(Area, Value))(_with_conditions(_name))
for _name in ("SUM", "AVERAGE", "MAX", "MIN", "COUNT"):
    function(f"D{_name}")(_of_database(_name))
