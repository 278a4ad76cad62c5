"""Checks on text: a new document, an edited one, a converted one, and the answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pytest_odyssey.core.check import Kind
from pytest_odyssey.core.spelling import Value, mentions, places, same, shown
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Mutation, near_miss
from pytest_odyssey.office.checks.changes import Change, EndState
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.content import Content
from pytest_odyssey.office.checks.mutant import Mutant, Mutations

_MAX_SWAPPED_CHARACTERS = 300


@dataclass(frozen=True)
class _OnText(OfficeCheck):
    @property
    def kind(self) -> Kind:
        return "fuzzy"


@dataclass(frozen=True)
class Answered(_OnText):
    """The agent's answer carries this content."""

    tag = "Answered"

    content: Content

    def problems(self, office: EndState) -> Iterator[str]:
        return self.content.problems(office.answer or "", "the answer", office.start)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("undone", replace(state, answer=None))
        for how, edit in self.content.edits():
            yield Mutation(how, replace(state, answer=edit(state.answer or "")))


@dataclass(frozen=True)
class Written(_OnText):
    """A new Word, PDF or text file carries this content."""

    tag = "Written"

    path: str
    content: Content

    def problems(self, office: EndState) -> Iterator[str]:
        return self.content.problems(office.contents.text(self.path), self.path, office.start)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("undone", state.undone(self.path))
        for how, edit in self.content.edits():
            yield Mutation(how, state.with_text(self.path, edit(state.contents.text(self.path))))


@dataclass(frozen=True)
class Swap:
    old: str
    new: Value
    within: str = ""
    """A longer stretch of one paragraph or cell that holds `old`, where not every `old` is to change."""


@dataclass(frozen=True)
class Edited(_OnText):
    """A Word or text file reads as it did, or as its template does, apart from these edits."""

    tag = "Edited"

    path: str
    swaps: Sequence[Swap] = ()
    drops: Sequence[str] = ()
    """Paragraphs that hold any of these are gone."""
    adds: Content | None = None
    """What new paragraphs or table rows carry, wherever they are."""
    template: str | None = None

    def problems(self, office: EndState) -> Iterator[str]:
        found, added = _lines(office.contents.text(self.path)), []
        for line in _lines(office.start.text(self.template or self.path)):
            if any(drop in line for drop in self.drops):
                continue
            pieces = self.pieces(line)
            index = next((index for index, each in enumerate(found) if _fits(each, pieces)), None)
            if index is None:
                wanted = "".join(piece if isinstance(piece, str) else shown(piece.new) for piece in pieces)
                yield f"{self.path}: wanted {quoted(wanted, 200)}, found {quoted(_nearest(wanted, found), 200)}"
                return
            added += found[:index]
            del found[: index + 1]
        added += found
        if kept := [line for line in added if any(drop in line for drop in self.drops)]:
            yield f"{self.path}: wanted {quoted(kept[0], 120)} gone, found it still there"
        elif self.adds:
            yield from self.adds.problems("\n".join(added), f"the new text in {self.path}", office.start)
        elif added:
            yield f"{self.path}: wanted nothing added, found {quoted(added[0], 120)}"

    def pieces(self, line: str) -> list[str | Swap]:
        """The line as fixed text and the swaps between: text, swap, text, ..., text."""
        spans = []
        for swap in self.swaps:
            for found in re.finditer(re.escape(swap.within or swap.old), line):
                start = found.start() + found[0].index(swap.old)
                spans.append((start, start + len(swap.old), swap))
        pieces: list[str | Swap] = []
        position = 0
        for start, end, swap in sorted(spans, key=lambda span: span[:2]):
            pieces += [line[position:start], swap]
            position = end
        return [*pieces, line[position:]]

    def allows(self, change: Change, office: EndState) -> bool:
        return (change.kind, change.where) == ("file altered", self.path)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        path, text = self.path, state.contents.text(self.path)
        yield Mutation("undone", state.undone(path))
        yield Mutation("the first paragraph lost", state.with_text(path, text.partition("\n")[2]))
        for swap in self.swaps:
            for how, instead in {"not replaced": swap.old, "replaced wrongly": shown(near_miss(swap.new))}.items():
                if not same(instead, swap.new):
                    yield Mutation(f"{swap.old} {how}", state.with_text(path, self._swapped_back(swap, instead, state)))
        for drop in self.drops:
            yield Mutation(f"{drop} kept", state.with_text(path, f"{text}\n{drop}"))
        for how, edit in self.adds.edits() if self.adds else ():
            yield Mutation(how, state.with_text(path, edit(text)))

    def _swapped_back(self, swap: Swap, instead: str, state: Mutant) -> str:
        """The text with the new value made something else, in each line that the edit changed."""
        original = set(state.start.text(self.template or self.path).splitlines())
        lines = state.contents.text(self.path).splitlines()
        for index, line in enumerate(lines):
            if line not in original:
                for start, end in places(line, swap.new)[-1:]:
                    lines[index] = line[:start] + instead + line[end:]
        return "\n".join(lines)


@dataclass(frozen=True)
class Converted(_OnText):
    """A PDF or Word file has the text that `source` has at the end, and little else."""

    tag = "Converted"

    path: str
    source: str

    def problems(self, office: EndState) -> Iterator[str]:
        text, original = office.contents.text(self.path), office.contents.text(self.source)
        squeezed = _squeezed(text)
        if self.source.endswith(".xlsx"):  # on paper, numbers and dates are formatted
            views = office.contents.workbook(self.source).values()
            cells = [cell for view in views for row in view.rows for cell in row if cell is not None]
            lost = [
                shown(cell) for cell in cells if _squeezed(shown(cell)) not in squeezed and not mentions(text, cell)
            ]
        else:
            lost = [line for line in _lines(original) if _squeezed(line) not in squeezed]
        if lost:
            yield f"{self.path}: wanted the text of {self.source}, found no {quoted(lost[0], 120)}"
        elif len(squeezed) > 1.25 * len(_squeezed(original)) + 100:
            yield f"{self.path}: wanted only the text of {self.source}, found much more"

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("undone", state.undone(self.path))
        yield Mutation("another text", state.with_text(self.path, "something else"))


def _lines(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _fits(line: str, pieces: Sequence[str | Swap]) -> bool:
    fixed = pieces[0]
    assert isinstance(fixed, str)
    if len(pieces) == 1 or not line.startswith(fixed):
        return len(pieces) == 1 and line == fixed
    swap, following, rest = pieces[1], pieces[2], line[len(fixed) :]
    assert isinstance(swap, Swap)
    assert isinstance(following, str)
    cuts = (cut for cut in range(min(len(rest), _MAX_SWAPPED_CHARACTERS) + 1) if rest.startswith(following, cut))
    return any(_fits(rest[cut:], pieces[2:]) and same(rest[:cut], swap.new) for cut in cuts)


def _nearest(wanted: str, lines: Sequence[str]) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(wanted, [line[:2000] for line in lines[:200]], n=1, cutoff=0.4)), None)
