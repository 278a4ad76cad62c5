"""This module checks that nothing in the office was changed outside the task.

`mutations` damages copies of a solved office, so that `odyssey audit` can see whether the checks notice.
"""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from pytest_odyssey.grading.damage import DamageCheck
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.office.checks.cells import Cells
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange, changes
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.checks.sheets import has_sheet
from pytest_odyssey.office.contents import Message
from pytest_odyssey.office.materials import CalendarEvent


@dataclass(frozen=True)
class NoOfficeDamage(DamageCheck[EndState, WorkspaceChange]):
    """This check fails on any change to a file, a mailbox or a calendar that none of the other checks allows."""

    def changes(self, office: EndState) -> Iterator[WorkspaceChange]:
        return changes(office)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        now = state.contents.now
        yield from self._overwritten_cell(state)
        yield from _removed_file(state)
        yield from _overwritten_header(state)

        stray_event = CalendarEvent("Stray", now, now + timedelta(minutes=5))
        yield Mutation("a stray event", state.with_events(state.user, added=[stray_event]), Alteration.DAMAGE)

        stray_mail = Message(state.user, ["Someone Else"], "For your information", "Please see to this.", now)
        mailed = state.with_further_mail(stray_mail)
        yield Mutation("a stray mail", mailed, Alteration.DAMAGE)
        copies = set(mailed.contents.files) - set(state.contents.files)
        # The stray mail must still count after all its copies have been deleted.
        yield Mutation("from every mailbox", mailed.with_files(dict.fromkeys(copies, None)), Alteration.HIDDEN)

    def _overwritten_cell(self, state: Mutant) -> Mutations:
        """Overwrite A1 of a sheet that the task edits, where a check that allows too much would miss it."""
        cell_checks = [check for check in self.checks if isinstance(check, Cells)]
        if any("A1" in check.values for check in cell_checks):
            return
        for check in cell_checks:
            if has_sheet(state.start, check.path, check.sheet):
                sheet = state.contents.sheet(check.path, check.sheet)
                if state.start.files[check.path] != state.contents.files[check.path]:
                    damaged = state.with_cells(check.path, sheet, {(1, 1): "overwritten"})
                    yield Mutation(f"{check.path} A1 overwritten", damaged, Alteration.DAMAGE)
                return


def _removed_file(state: Mutant) -> Mutations:
    """Remove one file that the solution left as it was."""
    for path in reversed(state.start.paths):
        is_untouched = state.contents.files.get(path) == state.start.files[path]
        if is_untouched and not path.startswith("calendar/"):
            yield Mutation(f"{path} removed", state.with_files({path: None}), Alteration.DAMAGE)
            return


def _overwritten_header(state: Mutant) -> Mutations:
    """Write into the page header of one Word file, which leaves the text of its body as it was."""
    files = state.contents.files
    for path in state.start.paths:
        if path.endswith(".docx") and path in files and _has_a_header(files[path]):
            damaged = state.with_files({path: _with_another_header(files[path])})
            yield Mutation(f"the header of {path} overwritten", damaged, Alteration.DAMAGE)
            return


def _has_a_header(word_file: bytes) -> bool:
    if not zipfile.is_zipfile(io.BytesIO(word_file)):
        return False
    members = zipfile.ZipFile(io.BytesIO(word_file)).namelist()
    return any(name.startswith("word/header") for name in members)


def _with_another_header(word_file: bytes) -> bytes:
    import docx

    document = docx.Document(io.BytesIO(word_file))
    document.sections[0].header.add_paragraph("Overwritten")
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()
