"""This module checks that a document was edited as asked, and is otherwise as it was.

`mutations` alters a solved office in several ways, on which `odyssey audit` tests the checks.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_odyssey.core.spelling import Value, places, same, shown
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation, near_miss
from pytest_odyssey.grading.text import Content, text_mutations
from pytest_odyssey.grading.text.layout import cells
from pytest_odyssey.grading.text.mutations import another_currency
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.checks.text import TextCheck, nonblank_lines, problems_in
from pytest_odyssey.office.checks.units import is_in_its_unit
from pytest_odyssey.office.contents import Contents

_MAX_SWAPPED_CHARACTERS = 300
# The search for the most similar line is slow, and serves only a message.
_MAX_LINES_COMPARED = 200
_MAX_CHARACTERS_COMPARED = 2000


@dataclass(frozen=True)
class Swap:
    """A swap is one replacement: the value `new`, in any ordinary spelling, stands where the text `old` stood."""

    old: str
    new: Value
    within: str = ""
    """If not every `old` is to change, a longer stretch of one paragraph or cell that holds the one that is."""


class LineComparison(NamedTuple):
    """A line comparison is the result of matching an edited file's lines with its original's."""

    problem: str
    """It names the first line of the original that is lost or wrong, and is empty if there is none."""
    added: list[str]
    """The lines that are not from the original, as far as the comparison got."""


@dataclass(frozen=True)
class Edited(TextCheck):
    """This check wants a Word or text file to read as it did, or as its template does, apart from these edits."""

    tag = "Edited"

    path: str
    swaps: Sequence[Swap] = ()
    drops: Sequence[str] = ()
    """Paragraphs that hold any of these texts must be deleted."""
    adds: Content | None = None
    """What the added paragraphs or table rows must say. They may be anywhere in the file."""
    template: str | None = None
    """The file of which this one is an edited copy, if it is new."""

    def problems(self, office: EndState) -> Iterator[str]:
        problem, added = self.compare_lines(office)
        not_dropped = [line for line in added if self._is_to_be_dropped(line)]
        if problem:
            yield problem
        elif not_dropped:
            yield f"{self.path}: wanted {quoted(not_dropped[0], 120)} gone, found it still there"
        elif self.adds:
            yield from self._problems_in_new_text(self.adds, added, office)
        elif added:
            yield f"{self.path}: wanted nothing added, found {quoted(added[0], 120)}"

    def compare_lines(self, office: EndState) -> LineComparison:
        """Look in the edited file for each line of the original, in order and with its swaps made."""
        unmatched = nonblank_lines(office.contents.text(self.path))
        added: list[str] = []
        for original in nonblank_lines(self._original_text(office.start)):
            if self._is_to_be_dropped(original):
                continue
            pieces = self.pieces(original)
            for index, line in enumerate(unmatched):
                if _fits(line, pieces, office.background):
                    added += unmatched[:index]
                    unmatched = unmatched[index + 1 :]
                    break
            else:
                wanted = "".join(piece if isinstance(piece, str) else shown(piece.new) for piece in pieces)
                closest = _most_similar(wanted, unmatched)
                return LineComparison(f"{self.path}: wanted {quoted(wanted, 200)}, found {quoted(closest, 200)}", added)
        return LineComparison("", added + unmatched)

    def pieces(self, line: str) -> list[str | Swap]:
        """Cut a line of the original into fixed text and the swaps between: text, swap, text, ..., text."""
        swaps_by_span = []
        for swap in self.swaps:
            context = swap.within or swap.old
            for match in re.finditer(re.escape(context), line):
                start = match.start() + context.index(swap.old)
                swaps_by_span.append(((start, start + len(swap.old)), swap))
        swaps_by_span.sort(key=lambda entry: entry[0])

        pieces: list[str | Swap] = []
        position = 0
        for (start, end), swap in swaps_by_span:
            pieces += [line[position:start], swap]
            position = end
        return [*pieces, line[position:]]

    def header_of_new_rows(self, start: Contents) -> str:
        """Return the first line of the table that the new rows belong in, or "" if there is none."""
        columns = self.adds.columns if self.adds else ()
        for line in nonblank_lines(self._original_text(start)):
            headings = cells(line)
            if len(headings) == len(columns) and all(map(same, headings, columns)):
                return line
        return ""

    def _problems_in_new_text(self, content: Content, added: Sequence[str], office: EndState) -> Iterator[str]:
        where = f"the new text in {self.path}"
        header = self.header_of_new_rows(office.start)
        outside_the_table = [line for line in added if len(cells(line)) != len(content.columns) or "" in cells(line)]
        # `only` means that the user wants nothing beyond the content.
        if header and content.only and outside_the_table:
            yield f"{where}: wanted rows in the table under {quoted(header)}, found {quoted(outside_the_table[0], 120)}"
        else:
            yield from problems_in("\n".join([header, *added]), where, content, office, has_title=False)

    def _original_text(self, start: Contents) -> str:
        return start.text(self.template or self.path)

    def _is_to_be_dropped(self, line: str) -> bool:
        return any(drop in line for drop in self.drops)

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        return change.kind == "file altered" and change.where == self.path

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        text = state.contents.text(self.path)
        yield Mutation("undone", state.undone(self.path))
        _first_paragraph, _, rest = text.partition("\n")
        yield Mutation("the first paragraph lost", state.with_text(self.path, rest))
        for swap in self.swaps:
            yield from self._mutations_of_swap(swap, state)
        for drop in self.drops:
            yield Mutation(f"{drop} kept", state.with_text(self.path, f"{text}\n{drop}"))
        if self.adds:
            yield from self._mutations_of_new_text(self.adds, state)

    def _mutations_of_swap(self, swap: Swap, state: Mutant) -> Mutations:
        replacements = {"not replaced": swap.old, "replaced wrongly": shown(near_miss(swap.new))}
        for description, replacement in replacements.items():
            if not same(replacement, swap.new):
                yield Mutation(f"{swap.old} {description}", self._with_swap_spoiled(swap, replacement, state))
        if isinstance(swap.new, float):
            foreign_sum = f"{another_currency(state.background.currency)}{swap.new:.2f}"
            spoiled = self._with_swap_spoiled(swap, foreign_sum, state)
            yield Mutation(f"{swap.old} in another currency", spoiled, Alteration.OTHER_UNIT)

    def _with_swap_spoiled(self, swap: Swap, replacement: str, state: Mutant) -> Mutant:
        """Put the replacement in place of the swap's new value, in each line that the edit changed."""
        original_lines = set(self._original_text(state.start).splitlines())
        lines = state.contents.text(self.path).splitlines()
        for index, line in enumerate(lines):
            if line not in original_lines and (spans := places(line, swap.new)):
                start, end = spans[-1]
                lines[index] = line[:start] + replacement + line[end:]
        return state.with_text(self.path, "\n".join(lines))

    def _mutations_of_new_text(self, content: Content, state: Mutant) -> Mutations:
        added = self.compare_lines(state).added
        kept = [line for line in nonblank_lines(state.contents.text(self.path)) if line not in added]
        for mutation in text_mutations(content, state.background):
            # What is harmless in a mail, such as a sign-off, has no place among lines that are added to a file.
            if not mutation.alteration.must_pass:
                text = "\n".join([*kept, mutation.edit("\n".join(added))])
                yield Mutation(mutation.description, state.with_text(self.path, text), mutation.alteration)


def _fits(line: str, pieces: Sequence[str | Swap], background: Background) -> bool:
    """Whether the line consists of these pieces, with the new value in place of each swap."""
    if len(pieces) == 1:
        return line == pieces[0]
    before, swap, after, *later_pieces = pieces
    assert isinstance(before, str)
    assert isinstance(swap, Swap)
    assert isinstance(after, str)
    if not line.startswith(before):
        return False

    # The new value may be spelled in many ways, so every length is tried for it.
    rest = line.removeprefix(before)
    for length in range(min(len(rest), _MAX_SWAPPED_CHARACTERS) + 1):
        if not rest.startswith(after, length):
            continue
        written = rest[:length]
        if _fits(rest[length:], [after, *later_pieces], background) and same(written, swap.new):
            return isinstance(swap.new, str) or is_in_its_unit(written, before + swap.old + after, background)
    return False


def _most_similar(wanted: str, lines: Sequence[str]) -> str | None:
    import difflib

    candidates = [line[:_MAX_CHARACTERS_COMPARED] for line in lines[:_MAX_LINES_COMPARED]]
    matches = difflib.get_close_matches(wanted, candidates, n=1, cutoff=0.4)
    return matches[0] if matches else None
