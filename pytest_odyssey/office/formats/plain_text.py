"""This module reads text files in whatever encoding they have, and CSV files in whatever locale they were saved."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain

_WINDOWS_ENCODINGS = [f"cp{page}" for page in range(1250, 1258)]
_ENCODINGS = ("utf-8", "utf-16", "cp874", "cp932", "cp949", "big5", "gb18030", *_WINDOWS_ENCODINGS)
"""The encodings in which Excel and Notepad save, in some locale."""

_SEPARATOR_LINE = re.compile(r'"?sep=(?P<separator>.)"?\r?\n', re.IGNORECASE)
"""A first line such as sep=; which tells Excel the separator."""

# In these patterns, \xa0 and \u202f are the no-break spaces with which some locales group digits.
_AMOUNT = re.compile(r"[^\d]{0,5}\d[\d.,'’ \xa0\u202f]*[^\d]{0,5}")
"""A number with at most a short currency or unit around it: EUR 1.234,50."""
_SCIENTIFIC = re.compile(r"-?\d(?:[.,]\d+)?[Ee][-+]\d\d")
"""A number as Excel saves a long one: 1.2E+11."""
_NUMBER_WITH_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[. \xa0\u202f]\d{3})+|\d+)(?:,\d+)?(?![\d.,])")
"""A number such as 1.234,50 or 1 234."""
_SURELY_DECIMAL_COMMA = re.compile(r"\d,(?:\d{1,2}|\d{4,})(?![\d.,])|\d[. \xa0\u202f]\d{3},\d")
"""A comma that cannot be grouping thousands: 1,5 or 1.234,567."""
_SURELY_DECIMAL_POINT = re.compile(r"(?<![\d.])\d+\.(?:\d{1,2}|\d{4,})(?![\d.,])|\d,\d{3}\.\d")
"""A point that cannot be grouping thousands: 1.5 or 1,234.567."""
_TRAILING_MINUS = re.compile(r"^([\d.,]+)-$")
"""A negative number as ledgers write it: 120.50-."""
_GROUPING_APOSTROPHE = re.compile(r"(?<=\d)['’](?=\d{3})")
"""The Swiss separator of thousands: 1'234."""
_FROM_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")


def decoded(content: bytes) -> str | None:
    """Return a file's text without its byte order mark, or None if it is not text."""
    encoding = encoding_of(content)
    if not encoding:
        return None
    return content.decode(encoding, "replace").removeprefix("\ufeff")


def appended(content: bytes, text: str) -> bytes:
    """Add text to a file in its own encoding. If that cannot hold the text, the whole file becomes UTF-8."""
    encoding = encoding_of(content) or "utf-8"
    if encoding.upper() == "UTF-16":  # its byte order mark is at the start of the file, and must not come again
        encoding = "utf-16-be" if content.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    try:
        return content + text.encode(encoding)
    except UnicodeEncodeError:
        return f"{decoded(content)}{text}".encode("utf-8-sig")


def encoding_of(content: bytes) -> str | None:
    """Guess a file's encoding. Returns None if it is not text."""
    try:
        content.decode()
    except UnicodeDecodeError:
        import chardet  # slow to import, and seldom needed

        return chardet.detect(content, include_encodings=_ENCODINGS, prefer_superset=True)["encoding"]
    return "utf-8"


def tables(text: str) -> Iterator[list[list[str]]]:
    """Yield a CSV file's rows under each separator that it may have. The caller knows which gives the right headings.

    Numbers are rewritten to have a decimal point. Raises csv.Error.
    """
    if stated := _SEPARATOR_LINE.match(text):
        separators = [stated["separator"]]
        text = text[stated.end() :]
    else:
        separators = [separator for separator in ",;\t|" if separator in text]
    for separator in separators or [","]:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
        has_decimal_comma = _has_decimal_comma(rows, separator)
        table = []
        for row in rows:
            table.append([_normalize_number(cell, has_decimal_comma) for cell in row])
        yield table


def _has_decimal_comma(rows: list[list[str]], separator: str) -> bool:
    amounts = "\n".join(filter(_AMOUNT.fullmatch, chain.from_iterable(rows)))
    shows_comma = _SURELY_DECIMAL_COMMA.search(amounts) is not None
    shows_point = _SURELY_DECIMAL_POINT.search(amounts) is not None
    if shows_comma != shows_point:
        return shows_comma
    # 1.234 could be either. Then the separator tells, since Excel uses semicolons where the comma is decimal.
    return separator == ";"


def _normalize_number(cell: str, has_decimal_comma: bool) -> str:
    """Return a cell with its number spelled as in English. Other text is returned as it is."""
    if _SCIENTIFIC.fullmatch(cell):
        return format(Decimal(cell.replace(",", ".")), "f")
    if not _AMOUNT.fullmatch(cell):
        return cell
    cell = _TRAILING_MINUS.sub(r"-\1", cell.translate(_FROM_FULL_WIDTH))
    if has_decimal_comma:
        return _NUMBER_WITH_DECIMAL_COMMA.sub(_with_decimal_point, cell)
    return _GROUPING_APOSTROPHE.sub("", cell)


def _with_decimal_point(number: re.Match[str]) -> str:
    ungrouped = re.sub(r"[^\d,]", "", number[0])
    return ungrouped.replace(",", ".")
