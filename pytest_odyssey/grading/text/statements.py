"""A text on its way to being understood: the claims that have been found in it, and the lines that are left."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_odyssey.grading.text.layout import is_a_subject, sentences
from pytest_odyssey.grading.text.wanted import Item


@dataclass(frozen=True)
class Clause:
    """A sentence of the text, or the part of one that a label or a key begins."""

    text: str
    line: int
    about: Sequence[Item] = ()
    """The wanted values that it gives in their own place. That makes it a claim; one with none is a remark."""
    label: str = ""


@dataclass
class ParsedText:
    lines: dict[int, str]
    """By number, those that no reader has taken yet."""
    titles: frozenset[int]
    """The lines that are subjects or may be a heading. They can name a label or a key, and claim nothing."""
    taken: list[Clause] = field(default_factory=list)

    @classmethod
    def of(cls, lines: Sequence[str], has_title: bool) -> "ParsedText":
        titles = [number for number, line in enumerate(lines) if is_a_subject(line) or (has_title and number == 0)]
        return cls(dict(enumerate(lines)), frozenset(titles))

    def statements(self) -> list[Clause]:
        """All of the text, in its order."""
        statements = list(self.taken)
        for number, line in self.lines.items():
            statements += [Clause(sentence, number) for sentence in sentences(line)]
        return sorted(statements, key=lambda statement: statement.line)
