"""Formats the text that tools return: counts, lists, the contents of cells, and pages."""

import re
from collections.abc import Sequence

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.spelling import shown
from pytest_odyssey.office.limits import PAGE_CHARACTERS

_MAX_LISTED = 10
# Text that looks like a number, a formula or marked text: 1,200 or =A1 or 'quoted. As in Excel, a leading apostrophe
# marks it as text.
_NEEDS_APOSTROPHE = re.compile(r"-?[\d.,]+|[='].*")


def counted(count: int, noun: str) -> str:
    """Return "1 row", "2 rows" and so on."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(names: Sequence[str]) -> str:
    """Join the names with commas. A long list is cut short, and ends like "and 12 more"."""
    text = ", ".join(names[:_MAX_LISTED])
    if len(names) > _MAX_LISTED:
        text += f" and {len(names) - _MAX_LISTED:,} more"
    return text


def cell_text(value: object, formula: str | None = None) -> str:
    """Write a cell's value as one column of a line, followed by its formula in parentheses if it has one."""
    if value is None:
        text = ""
    elif isinstance(value, float):
        text = f"{value:.15g}"  # Excel keeps 15 significant digits
    else:
        text = shown(value)
    text = text.replace("|", "\\|").replace("\n", "\\n")
    if isinstance(value, str) and _NEEDS_APOSTROPHE.fullmatch(value):
        text = f"'{text}"
    if formula:
        return f"{text} ({formula})".strip()
    return text


def paged(heading: str, lines: Sequence[str], page: int) -> str:
    """Return one page of the lines, counting from 1, under the heading. If there are several, a footer says so."""
    pages = _split_into_pages(lines)
    if page > len(pages):
        raise ActionError(f"There is no page {page}: the last is {len(pages)}.")
    result = [heading, *pages[page - 1]]
    if page < len(pages):
        result.append(f"[Page {page} of {len(pages)}. Ask for page={page + 1} to go on.]")
    elif len(pages) > 1:
        result.append(f"[Page {page} of {len(pages)}.]")
    return "\n".join(result)


def _split_into_pages(lines: Sequence[str]) -> list[list[str]]:
    """Share the lines out among pages. A line is broken only if it is longer than a whole page."""
    current_page: list[str] = []
    pages = [current_page]
    characters = 0
    for line in lines:
        starts = range(0, len(line), PAGE_CHARACTERS) if line else [0]
        for start in starts:
            piece = line[start : start + PAGE_CHARACTERS]
            if current_page and characters + len(piece) > PAGE_CHARACTERS:
                current_page = []
                pages.append(current_page)
                characters = 0
            current_page.append(piece)
            characters += len(piece) + len("\n")
    return pages
