"""This module checks new text: the agent's answer, a document that it wrote, and one that it converted.

A `Content` lists the values that a text must give, in any wording. `mutations` alters a solved office in several ways,
on which `odyssey audit` tests the checks.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from pytest_odyssey.core.spelling import mentions, shown
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Mutation
from pytest_odyssey.grading.text import Content, text_mutations
from pytest_odyssey.office.checks.changes import EndState
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.checks.text import TextCheck, allowing_file_names, nonblank_lines, problems_in
from pytest_odyssey.office.contents import SheetView

# A converted file may be longer than its source by this factor plus these characters, for page numbers and the like.
_LENGTH_FACTOR = 1.25
_SPARE_CHARACTERS = 100


@dataclass(frozen=True)
class Answered(TextCheck):
    """This check wants the agent's answer to carry this content."""

    tag = "Answered"

    content: Content

    def problems(self, office: EndState) -> Iterator[str]:
        return problems_in(office.answer or "", "the answer", self.content, office, has_title=False)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("undone", replace(state, answer=None))
        for mutation in text_mutations(self.content, state.background):
            answer = mutation.edit(state.answer or "")
            yield Mutation(mutation.description, replace(state, answer=answer), mutation.alteration)


@dataclass(frozen=True)
class Written(TextCheck):
    """This check wants a new Word, PDF or text file to carry this content."""

    tag = "Written"

    path: str
    content: Content

    def problems(self, office: EndState) -> Iterator[str]:
        content = allowing_file_names(self.content, [self.path])
        return problems_in(office.contents.text(self.path), self.path, content, office, has_title=True)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("undone", state.undone(self.path))
        text = state.contents.text(self.path)
        for mutation in text_mutations(self.content, state.background):
            yield Mutation(mutation.description, state.with_text(self.path, mutation.edit(text)), mutation.alteration)


@dataclass(frozen=True)
class Converted(TextCheck):
    """This check wants a PDF or Word file to have the text that `source` has at the end, and little else."""

    tag = "Converted"

    path: str
    source: str

    def problems(self, office: EndState) -> Iterator[str]:
        text = office.contents.text(self.path)
        original = office.contents.text(self.source)
        if self.source.endswith(".xlsx"):
            lost = _lost_cells(office.contents.workbook(self.source).values(), text)
        else:
            lost = _lost_lines(original, text)
        if lost:
            yield f"{self.path}: wanted the text of {self.source}, found no {quoted(lost[0], 120)}"
        elif len(_letters_and_digits(text)) > _LENGTH_FACTOR * len(_letters_and_digits(original)) + _SPARE_CHARACTERS:
            yield f"{self.path}: wanted only the text of {self.source}, found much more"

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("undone", state.undone(self.path))
        yield Mutation("another text", state.with_text(self.path, "something else"))


def _lost_lines(original: str, text: str) -> list[str]:
    letters = _letters_and_digits(text)
    return [line for line in nonblank_lines(original) if _letters_and_digits(line) not in letters]


def _lost_cells(sheets: Iterable[SheetView], text: str) -> list[str]:
    letters = _letters_and_digits(text)
    lost = []
    for sheet in sheets:
        for cell in chain.from_iterable(sheet.rows):
            if cell is None or _letters_and_digits(shown(cell)) in letters:
                continue
            if not mentions(text, cell):  # on paper, a number or a date may be formatted in another way
                lost.append(shown(cell))
    return lost


def _letters_and_digits(text: str) -> str:
    """Drop spaces and punctuation, since a conversion breaks lines anew and changes bullets and quotation marks."""
    return re.sub(r"[\W_]+", "", text)
