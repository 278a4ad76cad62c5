"""This module lays paragraphs, headings and tables out on the A4 pages of a PDF. All lengths are in points."""

import io
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.formats.blocks import Block, Heading, Table
from pytest_odyssey.office.limits import MAX_PDF_PAGES

_PAGE_WIDTH = 595
_PAGE_HEIGHT = 842
_MARGIN = 56
_TEXT_WIDTH = _PAGE_WIDTH - 2 * _MARGIN
_LINE_SPACING = 1.4
_SPACE_AFTER_BLOCK = 6

_BODY_SIZE = 10.5
_SMALLEST_SIZE = 6.0

# These fonts are built into PDF viewers, so none is embedded.
_PLAIN_FONT = "Helvetica"
_BOLD_FONT = "Helvetica-Bold"
_CJK_FONT = "STSong-Light"

_CELL_SEPARATOR = " | "
"""This is text and not a drawn line, so that whoever extracts the text can tell the cells apart."""


class _TextLine(NamedTuple):
    """A line is the text that is drawn at one height on the page."""

    font: str
    size: float
    pieces: Sequence[tuple[float, str]]
    """Each piece, as its distance from the left margin and its text."""


class _Glyph(NamedTuple):
    """A glyph is what is drawn for one character."""

    needs_cjk_font: bool
    text: str


def render(blocks: Iterable[Block]) -> bytes:
    """Return a PDF of the blocks. The same blocks always give the same bytes."""
    from reportlab.pdfgen.canvas import Canvas

    buffer = io.BytesIO()
    canvas = Canvas(buffer, (_PAGE_WIDTH, _PAGE_HEIGHT), invariant=True)
    baseline: float = _PAGE_HEIGHT - _MARGIN  # a PDF measures from the bottom of the page
    for block in blocks:
        for line in _lines(block):
            if baseline < _MARGIN + line.size:
                canvas.showPage()
                baseline = _PAGE_HEIGHT - _MARGIN
                if canvas.getPageNumber() > MAX_PDF_PAGES:
                    raise ActionError(f"The PDF would have more than the limit of {MAX_PDF_PAGES} pages.")
            baseline -= line.size * _LINE_SPACING
            _draw(canvas, line, baseline)
        baseline -= _SPACE_AFTER_BLOCK
    canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def undrawable(text: str) -> list[str]:
    """Return the characters that would come out as question marks."""
    characters = dict.fromkeys(unicodedata.normalize("NFC", text))
    return [character for character in characters if character != "?" and _glyph(character).text == "?"]


def _draw(canvas: Any, line: _TextLine, baseline: float) -> None:
    text = canvas.beginText()
    for left, piece in line.pieces:
        text.setTextOrigin(_MARGIN + left, baseline)
        for font, run in _runs(piece, line.font):
            text.setFont(font, line.size)
            text.textOut(run)
    canvas.drawText(text)


def _lines(block: Block) -> Iterator[_TextLine]:
    if isinstance(block, Heading):
        size = max(18 - 2.5 * block.level, 11)  # 15.5, 13, and then 11 for every deeper level
        return _wrapped(block.text, _BOLD_FONT, size)
    if isinstance(block, str):
        return _wrapped(block, _PLAIN_FONT, _BODY_SIZE)
    return _table_lines(block)


def _table_lines(table: Table) -> Iterator[_TextLine]:
    """Yield a line for each row, in a font small enough for the columns to fit. If none is, the rows are wrapped."""
    rows = []
    for row in table.cells:
        rows.append([" ".join(cell.split()) for cell in row])
    unit_widths = _column_widths(rows)
    size = min(_BODY_SIZE, _TEXT_WIDTH / max(sum(unit_widths), 1))
    lefts = [0.0, *accumulate(width * size for width in unit_widths)]

    for index, row in enumerate(rows):
        font = _BOLD_FONT if index == 0 else _PLAIN_FONT
        if size < _SMALLEST_SIZE:
            yield from _wrapped(_CELL_SEPARATOR.join(row), font, _BODY_SIZE)
        else:
            texts = [cell if column == 0 else _CELL_SEPARATOR + cell for column, cell in enumerate(row)]
            yield _TextLine(font, size, list(zip(lefts, texts, strict=False)))


def _column_widths(rows: list[list[str]]) -> list[float]:
    """Return the width that each column needs in a font of size 1."""
    widths = [0.0] * max(map(len, rows), default=0)
    for row in rows:
        for column, cell in enumerate(row):
            widths[column] = max(widths[column], _width(_CELL_SEPARATOR + cell, _BOLD_FONT, size=1))
    return widths


def _wrapped(text: str, font: str, size: float) -> Iterator[_TextLine]:
    space_width = _width(" ", font, size)
    for paragraph in text.split("\n"):
        words: list[str] = []
        used_width = 0.0
        for word, width in _measured_words(paragraph, font, size):
            if words and used_width + width > _TEXT_WIDTH:
                yield _TextLine(font, size, [(0, " ".join(words))])
                words = []
                used_width = 0.0
            words.append(word)
            used_width += width + space_width
        yield _TextLine(font, size, [(0, " ".join(words))])


def _measured_words(paragraph: str, font: str, size: float) -> Iterator[tuple[str, float]]:
    """Yield each word with its width. A word that is wider than the page is cut into pieces."""
    for word in paragraph.split():
        width = _width(word, font, size)
        if width <= _TEXT_WIDTH:
            yield word, width
            continue
        for piece in textwrap.wrap(word, int(_TEXT_WIDTH / size)):  # a character is about `size` wide at most
            yield piece, _width(piece, font, size)


def _width(text: str, font: str, size: float) -> float:
    from reportlab.pdfbase.pdfmetrics import stringWidth

    return sum(stringWidth(run, run_font, size) for run_font, run in _runs(text, font))


def _runs(text: str, font: str) -> list[tuple[str, str]]:
    """Split text into runs that one font can draw, and return the font and the text of each."""
    if text.isascii() and text.isprintable():
        return [(font, text)]
    glyphs = map(_glyph, unicodedata.normalize("NFC", text))
    runs = []
    for needs_cjk_font, run in groupby(glyphs, key=lambda glyph: glyph.needs_cjk_font):
        run_font = _registered_cjk_font() if needs_cjk_font else font
        runs.append((run_font, "".join(glyph.text for glyph in run)))
    return runs


@lru_cache(maxsize=4096)
def _glyph(character: str) -> _Glyph:
    """Return the first that works: the character in Helvetica, its nearest ASCII, the CJK font, a question mark."""
    if character.isspace():
        return _Glyph(needs_cjk_font=False, text=" ")
    if _can_encode(character, "cp1252"):  # the characters that Helvetica has
        return _Glyph(needs_cjk_font=False, text=character)
    if _can_encode(_simplified(character), "ascii"):
        return _Glyph(needs_cjk_font=False, text=_simplified(character))
    if _can_encode(character, "gbk"):  # those that the CJK font has
        return _Glyph(needs_cjk_font=True, text=character)
    return _Glyph(needs_cjk_font=False, text="?")


def _can_encode(text: str, encoding: str) -> bool:
    return text.isprintable() and bool(text.encode(encoding, "ignore"))


def _simplified(character: str) -> str:
    """Return a hyphen for any dash, and a letter without its accents."""
    category = unicodedata.category(character)
    if category == "Pd" or character == "\N{MINUS SIGN}":
        return "-"
    if not category.startswith("L"):
        return character
    return "".join(part for part in unicodedata.normalize("NFKD", character) if not unicodedata.combining(part))


@cache
def _registered_cjk_font() -> str:
    from reportlab.pdfbase.cidfonts import UnicodeCIDFont
    from reportlab.pdfbase.pdfmetrics import registerFont

    registerFont(UnicodeCIDFont(_CJK_FONT))
    return _CJK_FONT
