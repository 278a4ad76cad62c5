"""Text files, and the tables that CSV files hold."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from decimal import Decimal

_ENCODINGS = (
    *("utf-8", "utf-16", "cp874", "cp932", "cp949", "big5", "gb18030"),
    *(f"cp{page}" for page in range(1250, 1258)),
)
"""Those in which Excel and Notepad save, in some locale."""
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)
_COMMA_DECIMAL = re.compile(r"(?<![\d.,])(\d{1,3}(?:[. \xa0\u202f]\d{3})+|\d+)(?:,(\d+))?(?![\d.,])")
_AMOUNT = re.compile(r"[^\d]{0,5}\d[\d.,'’ \xa0\u202f]*[^\d]{0,5}")
_SCIENTIFIC = re.compile(r"-?\d(?:[.,]\d+)?[Ee][-+]\d\d")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_SURELY_A_COMMA = re.compile(r"\d,(?:\d{1,2}|\d{4,})(?![\d.,])|\d[. \xa0\u202f]\d{3},\d")
_SURELY_A_POINT = re.compile(r"(?<![\d.])\d+\.(?:\d{1,2}|\d{4,})(?![\d.,])|\d,\d{3}\.\d")


def decoded(content: bytes) -> str | None:
    """None if it is not text."""
    encoding = encoding_of(content)
    return content.decode(encoding, "replace").removeprefix("\ufeff") if encoding else None


def appended(content: bytes, text: str) -> bytes:
    """In the file's own encoding, or all in UTF-8 if that cannot hold the text."""
    encoding = encoding_of(content) or "utf-8"
    if encoding.upper() == "UTF-16":  # its mark is at the start of the file, and must not come again
        encoding = "utf-16-be" if content.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    try:
        return content + text.encode(encoding)
    except UnicodeEncodeError:
        return f"{decoded(content)}{text}".encode("utf-8-sig")


def encoding_of(content: bytes) -> str | None:
    try:
        content.decode()
    except UnicodeDecodeError:
        import chardet  # slow to import, and seldom needed

        return chardet.detect(content, include_encodings=_ENCODINGS, prefer_superset=True)["encoding"]
    return "utf-8"


def tables(text: str) -> Iterator[list[list[str]]]:
    """The table under each separator that it may have. The caller knows its headings, and so which is right.

    Numbers come as they would be written with a decimal point. Raises csv.Error.
    """
    separators = [separator for separator in ",;\t|" if separator in text] or [","]
    if stated := _SEPARATOR_LINE.match(text):
        separators, text = [stated[1]], text[stated.end() :]
    for separator in separators:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
        has_decimal_comma = _has_decimal_comma(rows, separator)
        yield [[_cell(cell, has_decimal_comma) for cell in row] for row in rows]


def _has_decimal_comma(rows: list[list[str]], separator: str) -> bool:
    """1.234 could be either. Then the separator tells, since Excel takes semicolons where commas are decimal."""
    amounts = "\n".join(cell for row in rows for cell in row if _AMOUNT.fullmatch(cell))
    comma, point = _SURELY_A_COMMA.search(amounts), _SURELY_A_POINT.search(amounts)
    return bool(comma) if bool(comma) != bool(point) else separator == ";"


def _cell(text: str, has_decimal_comma: bool) -> str:
    if _SCIENTIFIC.fullmatch(text):
        return format(Decimal(text.replace(",", ".")), "f")
    if not _AMOUNT.fullmatch(text):
        return text
    text = re.sub(r"^([\d.,]+)-$", r"-\1", text.translate(_FULL_WIDTH))  # ledgers put the minus last
    if has_decimal_comma:
        return _COMMA_DECIMAL.sub(lambda number: re.sub(r"[^\d,]", "", number[0]).replace(",", "."), text)
    return re.sub(r"(?<=\d)['’](?=\d{3})", "", text)
