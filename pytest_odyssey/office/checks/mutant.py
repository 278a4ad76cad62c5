"""This module makes altered copies of an office's end state. The office itself is never touched.

`odyssey audit` runs a task's checks on such copies, to see that they fail wrong work and pass right work.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.mutation import Mutation
from pytest_odyssey.office.checks.changes import EndState, events_of, new_mail
from pytest_odyssey.office.contents import Contents, Message, SheetView
from pytest_odyssey.office.formats import eml, ics, xlsx
from pytest_odyssey.office.materials import CalendarEvent

Mutations = Iterator[Mutation[EndState]]


class _Overlaid(Contents):
    """These contents return the given text or sheet for some paths. That is far quicker than rewriting the files."""

    def __init__(self, under: Contents, *, texts: Mapping[str, str], sheets: Mapping[str, SheetView]) -> None:
        super().__init__(under.files, under.now, start=under.start, sent=under.sent)
        self._texts = texts
        self._sheets = sheets

    def text(self, path: str) -> str:
        return self._texts[path] if path in self._texts else super().text(path)

    def workbook(self, path: str) -> dict[str, SheetView]:
        workbook = dict(super().workbook(path))
        if path in self._sheets:
            sheet = self._sheets[path]
            workbook[sheet.name] = sheet
        return workbook


@dataclass(frozen=True)
class Mutant:
    """A mutant is an `EndState` whose methods each return an altered copy of it."""

    start: Contents
    contents: Contents
    answer: str | None
    user: str
    background: Background

    @classmethod
    def of(cls, office: EndState) -> "Mutant":
        return cls(office.start, office.contents, office.answer, office.user, office.background)

    def with_files(self, changes: Mapping[str, bytes | None]) -> "Mutant":
        """Give these paths new content. None removes a file."""
        files = _updated(self.contents.files, changes)
        return replace(self, contents=Contents(files, self.contents.now, start=self.start, sent=self.contents.sent))

    def undone(self, path: str) -> "Mutant":
        """Put the file back as it was at the start, or remove it if it is new."""
        return self.with_files({path: self.start.files.get(path)})

    def with_text(self, path: str, text: str) -> "Mutant":
        """Make the file read as this text. Its bytes stay as they are."""
        return replace(self, contents=_Overlaid(self.contents, texts={path: text}, sheets={}))

    def with_cells(self, path: str, view: SheetView, cells: Mapping[tuple[int, int], object]) -> "Mutant":
        """Overwrite cells of a sheet, given by row and column from 1. A formula that was there is gone."""
        height = max([len(view.rows)] + [row for row, _ in cells])
        width = max([len(row) for row in view.rows] + [column for _, column in cells])
        rows: list[list[Any]] = [[None] * width for _ in range(height)]
        for index, old_row in enumerate(view.rows):
            rows[index][: len(old_row)] = old_row

        formulas = dict(view.formulas)
        for (row, column), value in cells.items():
            rows[row - 1][column - 1] = value
            formulas.pop(xlsx.cell_name(row, column), None)
        altered = replace(view, rows=rows, formulas=formulas)
        return replace(self, contents=_Overlaid(self.contents, texts={}, sheets={path: altered}))

    def with_mail(self, person: str, change: Callable[[Message], Message | None]) -> "Mutant":
        """Change each of the person's new mails. If `change` returns None, the mail was never sent."""
        files = {}
        for mail in new_mail(self, person):
            changed = change(mail)
            files[mail.path] = eml.render(changed) if changed else None
        return self._with_mail_files(files)

    def with_further_mail(self, mail: Message) -> "Mutant":
        """Send this mail too, after all the others."""
        taken_paths = [*self.contents.files, *(self.contents.sent or ())]
        return self._with_mail_files(eml.deliveries(mail, taken_paths))

    def _with_mail_files(self, changes: Mapping[str, bytes | None]) -> "Mutant":
        """Change the mailboxes and the record of what was sent alike."""
        files = _updated(self.contents.files, changes)
        sent = _updated(self.contents.sent or {}, changes)
        return replace(self, contents=Contents(files, self.contents.now, start=self.start, sent=sent))

    def with_events(
        self, person: str, gone: Sequence[CalendarEvent] = (), added: Sequence[CalendarEvent] = ()
    ) -> "Mutant":
        """Remove some events from the person's calendar, and add others."""
        kept = [event for event in events_of(self.contents, person) if event not in gone]
        return self.with_files({f"calendar/{person}.ics": ics.render([*kept, *added], self.contents.now)})


def _updated(files: Mapping[str, bytes], changes: Mapping[str, bytes | None]) -> dict[str, bytes]:
    merged = {**files, **changes}
    return {path: content for path, content in merged.items() if content is not None}
