"""Functions of text."""

import re
from collections.abc import Iterable

from pytest_odyssey.office.calculation import conversion
from pytest_odyssey.office.calculation.function import MAX_TEXT, function
from pytest_odyssey.office.calculation.functions.conditional import wildcard
from pytest_odyssey.office.calculation.functions.mathematics import rounded
from pytest_odyssey.office.calculation.functions.totals import unpacked
from pytest_odyssey.office.calculation.number_format import formatted
from pytest_odyssey.office.calculation.values import Array, Error, Fails, Operand, Plain, Value, require, reserve, spend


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
    return re.sub(r"[\x00-\x1f]", "", text)


@function()
def exact(one: str, other: str) -> bool:
    return one == other


@function()
def rept(text: str, times: int) -> str:
    require(times >= 0 and len(text) * times <= MAX_TEXT)
    return text * times


@function()
def substitute(text: str, old: str, new: str, which: int | None = None) -> str:
    require(which is None or which >= 1)
    pieces = text.split(old) if old else [text]
    if which is None:
        require(len(new) * (len(pieces) - 1) <= MAX_TEXT)
        return new.join(pieces)
    return old.join(pieces[:which]) + new + old.join(pieces[which:]) if which < len(pieces) else text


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
    spend(len(text) * (len(text) if "*" in wanted else len(wanted)) // 100)
    if found := wildcard(wanted, whole=False).search(text, start - 1):
        return found.start() + 1
    raise Fails(Error.VALUE)


@function()
def concatenate(*texts: str) -> str:
    return _joined("", texts)


@function()
def concat(*operands: Operand) -> str:
    return textjoin("", True, *operands)


@function()
def textjoin(separator: str, skip_empty: bool = True, *operands: Operand) -> str:
    require(operands)
    values: list[Value] = []
    for item in unpacked(operands):
        if isinstance(item, Array):
            ends_empty = skip_empty and all(value in (None, "") for value in item.cells[-item.width :])
            values += item.cells if ends_empty else item.everything()
        else:
            values.append(item)
    spend(2 * len(values))
    return _joined(separator, [text for text in map(conversion.text, values) if text or not skip_empty])


def _joined(separator: str, texts: Iterable[str]) -> str:
    texts = list(texts)
    require(sum(map(len, texts)) + len(separator) * (len(texts) - 1) <= MAX_TEXT)
    return separator.join(texts)


def _delimiter_at(text: str, delimiter: str, which: int, ignore_case: bool, end_counts: bool) -> tuple[int, int] | None:
    """Where it starts and ends. A negative `which` counts from the end of the text."""
    require(which)
    spans = [found.span() for found in re.finditer(re.escape(delimiter), text, re.IGNORECASE * ignore_case)]
    if end_counts:
        spans = [*spans, (len(text), len(text))] if which > 0 else [(0, 0), *spans]
    return spans[which - (which > 0)] if abs(which) <= len(spans) else None


@function()
def textbefore(
    text: str,
    delimiter: str,
    which: int = 1,
    ignore_case: bool = False,
    end_counts: bool = False,
    missing: Value = Error.NOT_AVAILABLE,
) -> Value:
    span = _delimiter_at(text, delimiter, which, ignore_case, end_counts)
    return text[: span[0]] if span else missing


@function()
def textafter(
    text: str,
    delimiter: str,
    which: int = 1,
    ignore_case: bool = False,
    end_counts: bool = False,
    missing: Value = Error.NOT_AVAILABLE,
) -> Value:
    span = _delimiter_at(text, delimiter, which, ignore_case, end_counts)
    return text[span[1] :] if span else missing


@function()
def textsplit(text: str, across: str = "", down: str = "", skip_empty: bool = False) -> Array:
    def split(whole: str, delimiter: str) -> list[Value]:
        return [piece for piece in (whole.split(delimiter) if delimiter else [whole]) if piece or not skip_empty]

    require(text and (across or down))
    rows = [split(str(line), across) for line in split(text, down)]
    width = max(map(len, rows), default=0)
    reserve(width * len(rows))
    return Array.of_rows([row + [Error.NOT_AVAILABLE] * (width - len(row)) for row in rows])


@function()
def char(code: int) -> str:
    require(1 <= code <= 255)
    return bytes([code]).decode("cp1252", "ignore") or chr(code)


@function()
def code(text: str) -> float:
    require(text)
    return text[0].encode("cp1252", "replace")[0]


@function()
def unichar(code: int) -> str:
    require(1 <= code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF)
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
    grouping = grouping or ("." if point.startswith(",") else ",")
    whole, _, decimals = "".join(text.split()).partition(point[:1] or ".")
    return conversion.number(f"{whole.replace(grouping[0], '')}{'.' if decimals else ''}{decimals}" or "0")


@function()
def text_(given: Plain, number_format: str) -> str:
    if isinstance(given, bool):
        return conversion.text(given)
    spend(60 + 5 * len(number_format))
    if isinstance(given, str):
        read = conversion.number_in(given)
        return formatted(given if read is None or number_format == "@" else read, number_format)
    return formatted(given or 0.0, number_format)


@function()
def fixed(amount: float, digits: int = 2, no_commas: bool = False) -> str:
    require(digits <= 127)
    return format(rounded(amount, digits), f"{'' if no_commas else ','}.{max(digits, 0)}f")


@function()
def dollar(amount: float, digits: int = 2) -> str:
    return f"(${fixed(-amount, digits)})" if amount < 0 else f"${fixed(amount, digits)}"
