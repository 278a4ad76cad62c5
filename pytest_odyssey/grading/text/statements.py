"""This module holds a text while it is being read: the claims found in it so far, and the lines that are left.

A claim is a clause that gives a wanted value under its label ("Refund: $120"), or beside its key, which is what a row
is about (the name in "Ana | 2 pm"). Any other clause is a remark.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_odyssey.grading.text.layout import is_a_subject, sentences
from pytest_odyssey.grading.text.wanted import Item


@dataclass(frozen=True)
class Clause:
    """A clause is a sentence of the text, or the part of one that a label or a key begins."""

    text: str
    line: int
    values: Sequence[Item] = ()
    """The wanted values that it gives in their right place. If there are none, it is a remark."""
    label: str = ""


@dataclass
class ParsedText:
    """The readers of rows and of labels each move the lines that they understand from `lines` to `taken`."""

    lines: dict[int, str]
    """The lines that no reader has taken yet, by number."""
    titles: frozenset[int]
    """The numbers of the lines that are a mail's subject or a heading. These may mention a label without its value."""
    taken: list[Clause] = field(default_factory=list)

    @classmethod
    def of(cls, lines: Sequence[str], has_title: bool) -> "ParsedText":
        titles = {number for number, line in enumerate(lines) if is_a_subject(line)}
        if has_title and lines:
            titles.add(0)
        return cls(dict(enumerate(lines)), frozenset(titles))

    def take(self, number: int, clauses: Sequence[Clause]) -> None:
        """Replace the line with the clauses that a reader has found in it."""
        del self.lines[number]
        self.taken += clauses

    def clauses(self) -> list[Clause]:
        """Return the whole text as clauses, in order."""
        clauses = list(self.taken)
        for number, line in self.lines.items():
            clauses += [Clause(sentence, number) for sentence in sentences(line)]
        return sorted(clauses, key=lambda clause: clause.line)
