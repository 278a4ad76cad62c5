"""Copies of an office's end state, which mutations alter without touching the office."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.mutation import Mutation
from pytest_odyssey.office.checks.changes import EndState, events_of, new_mail
from pytest_odyssey.office.contents import Contents, Message, SheetView
from pytest_odyssey.office.formats import eml, ics, xlsx
from pytest_odyssey.office.materials import CalendarEvent

Mutations = Iterator[Mutation[EndState]]


class _Overlaid(Contents):
    """Reads some texts and sheets as given, which is many times quicker than writing and parsing their files."""

    def __init__(self, under: Contents, texts: Mapping[str, str], sheets: Mapping[str, SheetView]) -> None:
        super().__init__(under.files, under.now, start=under.start, sent=under.sent)
        self._texts, self._sheets = texts, sheets

    def text(self, path: str) -> str:
        return self._texts[path] if path in self._texts else super().text(path)

    def workbook(self, path: str) -> dict[str, SheetView]:
        view = self._sheets.get(path)
        return super().workbook(path) | ({view.name: view} if view else {})


@dataclass(frozen=True)
class Mutant:
    """An end state whose methods each give an altered copy of it."""

    start: Contents
    contents: Contents
    answer: str | None
    user: str
    background: Background

    @classmethod
    def of(cls, office: EndState) -> "Mutant":
        return cls(office.start, office.contents, office.answer, office.user, office.background)

    def with_files(self, changes: Mapping[str, bytes | None]) -> "Mutant":
        """None removes a file."""
        files = {path: content for path, content in {**self.contents.files, **changes}.items() if content is not None}
        return replace(self, contents=Contents(files, self.contents.now, start=self.start, sent=self.contents.sent))

    def undone(self, path: str) -> "Mutant":
        return self.with_files({path: self.start.files.get(path)})

    def with_text(self, path: str, text: str) -> "Mutant":
        return replace(self, contents=_Overlaid(self.contents, {path: text}, {}))

    def with_cells(self, path: str, view: SheetView, cells: Mapping[tuple[int, int], object]) -> "Mutant":
        """Cells are given by row and column, from 1. A formula that was there is gone."""
        height = max(len(view.rows), *(row for row, _ in cells))
        width = max([*map(len, view.rows), *(column for _, column in cells)])
        rows = [[*row, *[None] * (width - len(row))] for row in [*view.rows, *[()] * (height - len(view.rows))]]
        for (row, column), value in cells.items():
            rows[row - 1][column - 1] = value
        names = {xlsx.cell_name(*cell) for cell in cells}
        formulas = {cell: formula for cell, formula in view.formulas.items() if cell not in names}
        spoiled = replace(view, rows=rows, formulas=formulas)
        return replace(self, contents=_Overlaid(self.contents, {}, {path: spoiled}))

    def with_mail(self, person: str, change: Callable[[Message], Message | None]) -> "Mutant":
        """Each new mail to the person is changed, or was never sent if `change` gives None."""
        changed = {mail.path: change(mail) for mail in new_mail(self, person)}
        return self._with_sent({path: eml.render(mail) if mail else None for path, mail in changed.items()})

    def with_further_mail(self, mail: Message) -> "Mutant":
        """This mail was sent too, after all the others."""
        return self._with_sent(eml.deliveries(mail, [*self.contents.files, *(self.contents.sent or ())]))

    def _with_sent(self, copies: Mapping[str, bytes | None]) -> "Mutant":
        """The mailboxes and the record of what was sent are changed alike."""
        files = self.with_files(copies).contents.files
        sent = {path: mail for path, mail in {**(self.contents.sent or {}), **copies}.items() if mail is not None}
        return replace(self, contents=Contents(files, self.contents.now, start=self.start, sent=sent))

    def with_events(self, person: str, gone: Sequence[CalendarEvent], added: Sequence[CalendarEvent]) -> "Mutant":
        kept = [event for event in events_of(self.contents, person) if event not in gone]
        return self.with_files({f"calendar/{person}.ics": ics.render([*kept, *added], self.contents.now)})
