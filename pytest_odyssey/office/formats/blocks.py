"""This module defines the blocks of which a document is made: paragraphs (plain strings), headings and tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pytest_odyssey.core.spelling import shown


@dataclass(frozen=True)
class Heading:
    """A heading is a title in a document. Level 1 is the largest."""

    text: str
    level: int = 1


@dataclass(frozen=True)
class Table:
    """A table is rows of values, of which the first is the header."""

    rows: Sequence[Sequence[object]]

    @property
    def cells(self) -> list[list[str]]:
        """Its rows, with each value as the text that a document shows for it."""
        return [list(map(_cell_text, row)) for row in self.rows]


Block = str | Heading | Table


def as_text(blocks: Iterable[Block]) -> str:
    """Return the blocks as plain text, with a line for each paragraph, heading and row."""
    lines = []
    for block in blocks:
        if isinstance(block, Table):
            for row in block.cells:
                lines.append(" | ".join(" ".join(cell.split()) for cell in row))
        elif isinstance(block, Heading):
            lines.append(block.text)
        else:
            lines.append(block)
    return "\n".join(lines)


def _cell_text(value: object) -> str:
    return "" if value is None else shown(value)
