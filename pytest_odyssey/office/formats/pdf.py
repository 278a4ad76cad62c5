"""Laying text out on the A4 pages of a PDF."""

import io
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, groupby

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.formats.blocks import Block, Heading, Table
from pytest_odyssey.office.limits import MAX_PDF_PAGES

_WIDTH, _HEIGHT, _MARGIN = 595, 842, 56
_ROOM = _WIDTH - 2 * _MARGIN
_BODY, _SMALLEST = 10.5, 6.0
_PLAIN, _BOLD, _WIDE = "Helvetica", "Helvetica-Bold", "STSong-Light"
_RULE = " | "
"""Between a table's cells. It is text, so that a reader of the text can tell the cells apart."""

_Line = tuple[str, float, Sequence[tuple[float, str]]]
"""A font, a size, and pieces of text by their distance from the margin."""


def render(blocks: Iterable[Block]) -> bytes:
    from reportlab.pdfgen.canvas import Canvas

    buffer = io.BytesIO()
    canvas = Canvas(buffer, (_WIDTH, _HEIGHT), invariant=True)
    top = _HEIGHT - _MARGIN + 0.0
    for block in blocks:
        for font, size, pieces in _lines(block):
            if top < _MARGIN + size:
                canvas.showPage()
                top = _HEIGHT - _MARGIN
                if canvas.getPageNumber() > MAX_PDF_PAGES:
                    raise ActionError(f"The PDF would have more than the limit of {MAX_PDF_PAGES} pages.")
            top -= size * 1.4
            text = canvas.beginText()
            for left, piece in pieces:
                text.setTextOrigin(_MARGIN + left, top)
                for run_font, run in _runs(piece, font):
                    text.setFont(run_font, size)
                    text.textOut(run)
            canvas.drawText(text)
        top -= 6
    canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def undrawable(text: str) -> list[str]:
    """The characters that would come out as question marks."""
    letters = dict.fromkeys(unicodedata.normalize("NFC", text))
    return [letter for letter in letters if letter != "?" and _glyph(letter)[1] == "?"]


def _lines(block: Block) -> Iterator[_Line]:
    if isinstance(block, Heading):
        yield from _wrapped(block.text, _BOLD, max(18 - 2.5 * block.level, 11))
    elif isinstance(block, str):
        yield from _wrapped(block, _PLAIN, _BODY)
    else:
        yield from _table_lines(block)


def _table_lines(table: Table) -> Iterator[_Line]:
    rows = [[" ".join(cell.split()) for cell in row] for row in table.cells]
    columns = range(max(map(len, rows), default=0))
    widths = [max(_width(_RULE + row[at], _BOLD, 1) for row in rows if at < len(row)) for at in columns]
    size = min(_BODY, _ROOM / max(sum(widths), 1))
    lefts = [0.0, *accumulate(width * size for width in widths)]
    for number, row in enumerate(rows):
        font = _PLAIN if number else _BOLD
        if size < _SMALLEST:
            yield from _wrapped(_RULE.join(row), font, _BODY)
        else:
            yield font, size, [(lefts[at], (_RULE if at else "") + cell) for at, cell in enumerate(row)]


def _wrapped(text: str, font: str, size: float) -> Iterator[_Line]:
    space = _width(" ", font, size)
    for paragraph in text.split("\n"):
        line: list[str] = []
        used = 0.0
        for whole in paragraph.split():
            fits = _width(whole, font, size) <= _ROOM
            for word in [whole] if fits else textwrap.wrap(whole, int(_ROOM / size)):
                width = _width(word, font, size)
                if line and used + width > _ROOM:
                    yield font, size, [(0, " ".join(line))]
                    line, used = [], 0
                line.append(word)
                used += width + space
        yield font, size, [(0, " ".join(line))]


def _width(text: str, font: str, size: float) -> float:
    from reportlab.pdfbase.pdfmetrics import stringWidth

    return sum(stringWidth(run, run_font, size) for run_font, run in _runs(text, font))


def _runs(text: str, font: str) -> list[tuple[str, str]]:
    if text.isascii() and text.isprintable():
        return [(font, text)]
    runs = groupby(map(_glyph, unicodedata.normalize("NFC", text)), key=lambda glyph: glyph[0])
    return [(_wide_font() if wide else font, "".join(letter for _, letter in glyphs)) for wide, glyphs in runs]


@lru_cache(maxsize=4096)
def _glyph(letter: str) -> tuple[bool, str]:
    """Whether it takes the wide font, and what to draw. Both fonts are built into PDF viewers."""
    if letter.isspace():
        return False, " "
    kind = unicodedata.category(letter)
    unaccented = "".join(each for each in unicodedata.normalize("NFKD", letter) if not unicodedata.combining(each))
    bare = "-" if kind == "Pd" or letter == "−" else unaccented if kind.startswith("L") else letter
    for wide, drawn, encoding in ((False, letter, "cp1252"), (False, bare, "ascii"), (True, letter, "gbk")):
        if drawn.isprintable() and drawn.encode(encoding, "ignore"):
            return wide, drawn
    return False, "?"


@cache
def _wide_font() -> str:
    from reportlab.pdfbase.cidfonts import UnicodeCIDFont
    from reportlab.pdfbase.pdfmetrics import registerFont

    registerFont(UnicodeCIDFont(_WIDE))
    return _WIDE
