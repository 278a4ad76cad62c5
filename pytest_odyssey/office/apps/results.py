"""How tools word what they give back."""

import re

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.spelling import shown
from pytest_odyssey.office.limits import PAGE_CHARACTERS


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def listed(names: list[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def cell_text(value: object, formula: str | None = None) -> str:
    text = "" if value is None else f"{value:.15g}" if isinstance(value, float) else shown(value)
    text = text.replace("|", "\\|").replace("\n", "\\n")
    if isinstance(value, str) and re.fullmatch(r"-?[\d.,]+|[='].*", value):
        text = f"'{text}"  # as it would have to be typed, not to be taken for a number or a formula
    return f"{text} ({formula})".strip() if formula else text


def paged(heading: str, lines: list[str], page: int) -> str:
    """One page of the lines, under a heading that every page repeats."""
    pages: list[list[str]] = [[]]
    used = 0
    for line in lines:
        for start in range(0, max(len(line), 1), PAGE_CHARACTERS):
            piece = line[start : start + PAGE_CHARACTERS]
            if used + len(piece) > PAGE_CHARACTERS and pages[-1]:
                pages.append([])
                used = 0
            pages[-1].append(piece)
            used += len(piece) + 1
    if page > len(pages):
        raise ActionError(f"There is no page {page}: the last is {len(pages)}.")
    onward = f" Ask for page={page + 1} to go on." if page < len(pages) else ""
    footer = [f"[Page {page} of {len(pages)}.{onward}]"] if len(pages) > 1 else []
    return "\n".join([heading, *pages[page - 1], *footer])
