"""These functions cut, join, search and convert text. Positions in their arguments and results count from 1.

Each `@function` is the Excel function of that name, and its annotations say how its arguments are converted. A failed
`require` gives an error value, by default #VALUE!. `spend` and `reserve` count work and memory against the
calculation's limits.
"""

import re
import sys
from collections.abc import Iterable

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import MAX_TEXT, function
from pytest_odyssey.office.calculation.functions.arrays import padded
from pytest_odyssey.office.calculation.functions.conditional import wildcard
from pytest_odyssey.office.calculation.functions.mathematics import rounded
from pytest_odyssey.office.calculation.functions.totals import arrays_and_values
from pytest_odyssey.office.calculation.number_format import formatted
from pytest_odyssey.office.calculation.values import (
    Array,
    Error,
    FormulaError,
    Operand,
    Plain,
    Value,
    require,
    reserve,
    spend,
)


@function()
def len_(text: str) -> float:
    return len(text)


@function()
def left(text: str, count: int = 1) -> str:
    require(count >= 0)
    return text[:count]


@function()
def right(text: str, count: int = 1) -> str:
    require(count >= 0)
    return text[max(len(text) - count, 0) :]


@function()
def mid(text: str, start: int, count: int) -> str:
    require(start >= 1 and count >= 0)
    return text[start - 1 : start - 1 + count]


@function()
def upper(text: str) -> str:
    # Python would turn ß into SS, and spreadsheets leave it.
    return "ß".join(piece.upper() for piece in text.split("ß"))


@function()
def lower(text: str) -> str:
    return text.lower()


@function()
def proper(text: str) -> str:
    return text.title()


@function()
def trim(text: str) -> str:
    return re.sub(" +", " ", text).strip(" ")


@function()
def clean(text: str) -> str:
    return re.sub(r"[\x00-\x1f]", "", text)  # the control characters


@function()
def exact(one: str, other: str) -> bool:
    return one == other


@function()
def rept(text: str, times: int) -> str:
    require(times >= 0 and len(text) * times <= MAX_TEXT)
    return text * times


@function()
def substitute(text: str, old: str, new: str, occurrence: int | None = None) -> str:
    require(occurrence is None or occurrence >= 1)
    pieces = text.split(old) if old else [text]
    if occurrence is None:
        require(len(new) * (len(pieces) - 1) <= MAX_TEXT)
        return new.join(pieces)
    if occurrence >= len(pieces):
        return text
    return old.join(pieces[:occurrence]) + new + old.join(pieces[occurrence:])


@function()
def replace(text: str, start: int, count: int, new: str) -> str:
    require(start >= 1 and count >= 0)
    return text[: start - 1] + new + text[start - 1 + count :]


@function()
def find(wanted: str, text: str, start: int = 1) -> float:
    require(1 <= start <= len(text) + 1 and wanted in text[start - 1 :])
    return text.index(wanted, start - 1) + 1


@function()
def search(wanted: str, text: str, start: int = 1) -> float:
    require(1 <= start <= len(text) + 1)
    longest_attempt = len(text) if "*" in wanted else len(wanted)
    spend(len(text) * longest_attempt // 100)
    if match := wildcard(wanted, whole=False).search(text, start - 1):
        return match.start() + 1
    raise FormulaError(Error.VALUE)


@function()
def concatenate(*texts: str) -> str:
    return _joined("", texts)


@function()
def concat(*operands: Operand) -> str:
    skip_empty = True
    return textjoin("", skip_empty, *operands)


@function()
def textjoin(separator: str, skip_empty: bool = True, *operands: Operand) -> str:
    require(operands)
    values: list[Value] = []
    for argument in arrays_and_values(operands):
        if isinstance(argument, Array):
            # An array's last stored row may repeat far down, as in B:B. Empty repeats need not be written out.
            ends_empty = skip_empty and all(value in (None, "") for value in argument.last_row)
            values += argument.cells if ends_empty else argument.all_cells()
        else:
            values.append(argument)
    spend(2 * len(values))
    return _joined(separator, [text for text in map(conversion.text, values) if text or not skip_empty])


def _joined(separator: str, texts: Iterable[str]) -> str:
    texts = list(texts)
    require(sum(map(len, texts)) + len(separator) * (len(texts) - 1) <= MAX_TEXT)
    return separator.join(texts)


def _find_delimiter(
    text: str, delimiter: str, occurrence: int, ignore_case: bool, end_counts: bool
) -> tuple[int, int] | None:
    """Return where a delimiter starts and ends. A negative `occurrence` counts from the end of the text.

    With `end_counts`, the edge of the text at which the search finishes is one more delimiter.
    """
    require(occurrence != 0)
    flags = re.IGNORECASE if ignore_case else re.NOFLAG
    spans = [match.span() for match in re.finditer(re.escape(delimiter), text, flags)]
    if occurrence < 0:
        spans.reverse()
    if end_counts:
        edge = len(text) if occurrence > 0 else 0
        spans.append((edge, edge))
    if abs(occurrence) > len(spans):
        return None
    return spans[abs(occurrence) - 1]


@function()
def textbefore(
    text: str,
    delimiter: str,
    occurrence: int = 1,
    ignore_case: bool = False,
    end_counts: bool = False,
    missing: Value = Error.NOT_AVAILABLE,
) -> Value:
    span = _find_delimiter(text, delimiter, occurrence, ignore_case, end_counts)
    if span is None:
        return missing
    start, _ = span
    return text[:start]


@function()
def textafter(
    text: str,
    delimiter: str,
    occurrence: int = 1,
    ignore_case: bool = False,
    end_counts: bool = False,
    missing: Value = Error.NOT_AVAILABLE,
) -> Value:
    span = _find_delimiter(text, delimiter, occurrence, ignore_case, end_counts)
    if span is None:
        return missing
    _, end = span
    return text[end:]


@function()
def textsplit(text: str, across: str = "", down: str = "", skip_empty: bool = False) -> Array:
    def split(whole: str, delimiter: str) -> list[str]:
        pieces = whole.split(delimiter) if delimiter else [whole]
        return [piece for piece in pieces if piece or not skip_empty]

    require(text and (across or down))
    rows = [split(line, across) for line in split(text, down)]
    width = max(map(len, rows), default=0)
    reserve(width * len(rows))
    return Array.of_rows([padded(row, width) for row in rows])


@function()
def char(code: int) -> str:
    require(1 <= code <= 255)
    # Excel uses the Windows character set, where the five codes that have no letter stand for themselves.
    return bytes([code]).decode("cp1252", "ignore") or chr(code)


@function()
def code(text: str) -> float:
    require(text)
    return text[0].encode("cp1252", "replace")[0]


@function()
def unichar(code: int) -> str:
    is_surrogate = 0xD800 <= code <= 0xDFFF
    require(1 <= code <= sys.maxunicode and not is_surrogate)
    return chr(code)


@function()
def unicode(text: str) -> float:
    require(text)
    return ord(text[0])


@function()
def value(given: Plain) -> float:
    require(not isinstance(given, bool))
    return conversion.number(given)


@function()
def numbervalue(text: str, point: str = ".", grouping: str | None = None) -> float:
    """Only the first character of each separator counts, and spaces are ignored."""
    point = point[:1] or "."
    if not grouping:
        grouping = "." if point == "," else ","
    whole, _, decimals = "".join(text.split()).partition(point)
    digits = whole.replace(grouping[0], "")
    if decimals:
        digits += f".{decimals}"
    return conversion.number(digits or "0")


@function()
def text_(given: Plain, number_format: str) -> str:
    if isinstance(given, bool):
        return conversion.text(given)
    spend(60 + 5 * len(number_format))
    if not isinstance(given, str):
        return formatted(given or 0.0, number_format)
    # Text that spells a number is formatted as that number, except in the format for text.
    number = conversion.number_in(given)
    if number is None or number_format == "@":
        return formatted(given, number_format)
    return formatted(number, number_format)


@function()
def fixed(amount: float, digits: int = 2, no_commas: bool = False) -> str:
    require(digits <= 127)  # Excel's limit
    separator = "" if no_commas else ","
    return f"{rounded(amount, digits):{separator}.{max(digits, 0)}f}"


@function()
def dollar(amount: float, digits: int = 2) -> str:
    return f"(${fixed(-amount, digits)})" if amount < 0 else f"${fixed(amount, digits)}"
