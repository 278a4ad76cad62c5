"""Checks on text: a new document, an edited one, a converted one, and the answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pytest_odyssey.core.check import Kind
from pytest_odyssey.core.spelling import Value, mentions, places, same, shown
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation, near_miss
from pytest_odyssey.grading.text import Content, text_mutations
from pytest_odyssey.grading.text.layout import cells
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.checks.text import naming, problems_in
from pytest_odyssey.office.checks.units import is_in_its_unit
from pytest_odyssey.office.contents import Contents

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
        return problems_in(office.answer or "", "the answer", self.content, office, has_title=False)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("undone", replace(state, answer=None))
        for change in text_mutations(self.content, state.background):
            yield Mutation(
                change.description, replace(state, answer=change.edit(state.answer or "")), change.alteration
            )


@dataclass(frozen=True)
class Written(_OnText):
    """A new Word, PDF or text file carries this content."""

    tag = "Written"

    path: str
    content: Content

    def problems(self, office: EndState) -> Iterator[str]:
        content = naming(self.content, [self.path])
        return problems_in(office.contents.text(self.path), self.path, content, office, has_title=True)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("undone", state.undone(self.path))
        text = state.contents.text(self.path)
        for change in text_mutations(self.content, state.background):
            yield Mutation(change.description, state.with_text(self.path, change.edit(text)), change.alteration)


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
        added: list[str] = []
        if lost := self.lost_line(office, added):
            yield lost
        elif kept := [line for line in added if any(drop in line for drop in self.drops)]:
            yield f"{self.path}: wanted {quoted(kept[0], 120)} gone, found it still there"
        elif self.adds:
            yield from self._problems_in_new_text(self.adds, added, office)
        elif added:
            yield f"{self.path}: wanted nothing added, found {quoted(added[0], 120)}"

    def header_of_new_rows(self, start: Contents) -> str:
        """The first line of the table that the new rows belong in, if there is one."""
        columns = self.adds.columns if self.adds else ()
        for line in _lines(start.text(self.template or self.path)):
            if columns and len(cells(line)) == len(columns) and all(map(same, cells(line), columns)):
                return line
        return ""

    def lost_line(self, office: EndState, added: list[str]) -> str:
        """Gives the problem if a line of the original is lost or wrong. The new lines are put in `added`."""
        found = _lines(office.contents.text(self.path))
        for line in _lines(office.start.text(self.template or self.path)):
            if any(drop in line for drop in self.drops):
                continue
            pieces = self.pieces(line)
            index = next((index for index, other in enumerate(found) if _fits(other, pieces, office.background)), None)
            if index is None:
                wanted = "".join(piece if isinstance(piece, str) else shown(piece.new) for piece in pieces)
                return f"{self.path}: wanted {quoted(wanted, 200)}, found {quoted(_nearest(wanted, found), 200)}"
            added += found[:index]
            del found[: index + 1]
        added += found
        return ""

    def _problems_in_new_text(self, content: Content, added: Sequence[str], office: EndState) -> Iterator[str]:
        where, header = f"the new text in {self.path}", self.header_of_new_rows(office.start)
        outside = [line for line in added if len(cells(line)) != len(content.columns)]
        if header and content.only and outside:
            yield f"{where}: wanted rows in the table under {quoted(header)}, found {quoted(outside[0], 120)}"
        else:
            yield from problems_in("\n".join([header, *added]), where, content, office, has_title=False)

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

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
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
            if isinstance(swap.new, float):
                foreign = f"{'£' if state.background.currency == '€' else '€'}{swap.new:.2f}"
                spoiled = state.with_text(path, self._swapped_back(swap, foreign, state))
                yield Mutation(f"{swap.old} in another currency", spoiled, Alteration.OTHER_UNIT)
        for drop in self.drops:
            yield Mutation(f"{drop} kept", state.with_text(path, f"{text}\n{drop}"))
        yield from self._mutations_of_new_text(self.adds, state) if self.adds else ()

    def _mutations_of_new_text(self, content: Content, state: Mutant) -> Mutations:
        added: list[str] = []
        self.lost_line(state, added)
        kept = [line for line in _lines(state.contents.text(self.path)) if line not in added]
        for change in text_mutations(content, state.background):
            if not change.alteration.must_pass:  # a sign-off has no place in a register
                text = "\n".join([*kept, change.edit("\n".join(added))])
                yield Mutation(change.description, state.with_text(self.path, text), change.alteration)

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


def _fits(line: str, pieces: Sequence[str | Swap], background: Background) -> bool:
    fixed = pieces[0]
    assert isinstance(fixed, str)
    if len(pieces) == 1 or not line.startswith(fixed):
        return len(pieces) == 1 and line == fixed
    swap, following, rest = pieces[1], pieces[2], line[len(fixed) :]
    assert isinstance(swap, Swap)
    assert isinstance(following, str)
    for cut in range(min(len(rest), _MAX_SWAPPED_CHARACTERS) + 1):
        if rest.startswith(following, cut) and _fits(rest[cut:], pieces[2:], background) and same(rest[:cut], swap.new):
            return isinstance(swap.new, str) or is_in_its_unit(rest[:cut], fixed + swap.old + following, background)
    return False


def _nearest(wanted: str, lines: Sequence[str]) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(wanted, [line[:2000] for line in lines[:200]], n=1, cutoff=0.4)), None)
