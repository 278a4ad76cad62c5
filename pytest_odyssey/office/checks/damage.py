"""The check that nothing in the office was changed outside the task."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from pytest_odyssey.grading.damage import DamageCheck
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange, changes
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.checks.sheets import Cells, has_sheet
from pytest_odyssey.office.contents import Message
from pytest_odyssey.office.materials import CalendarEvent


@dataclass(frozen=True)
class NoOfficeDamage(DamageCheck[EndState, WorkspaceChange]):
    def changes(self, office: EndState) -> Iterator[WorkspaceChange]:
        return changes(office)

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        for description, damaged in self._damaged(state):
            yield Mutation(description, damaged, Alteration.DAMAGE)
        stray = Message(state.user, ["Someone Else"], "For your information", "Please see to this.", state.contents.now)
        mailed = state.with_further_mail(stray)
        yield Mutation("a stray mail", mailed, Alteration.DAMAGE)
        copies = set(mailed.contents.files) - set(state.contents.files)
        yield Mutation("from every mailbox", mailed.with_files(dict.fromkeys(copies)), Alteration.HIDDEN)

    def _damaged(self, state: Mutant) -> Iterator[tuple[str, Mutant]]:
        files, now = state.contents.files, state.contents.now
        filled = [check for check in self.checks if isinstance(check, Cells)]
        edited = next((check for check in filled if has_sheet(state.start, check.path, check.sheet)), None)
        if edited and all("A1" not in check.values for check in filled):
            view = state.contents.sheet(edited.path, edited.sheet)
            if state.start.files[edited.path] != files[edited.path]:
                yield f"{edited.path} A1 overwritten", state.with_cells(edited.path, view, {(1, 1): "overwritten"})
        for path in reversed(state.start.paths):
            if files.get(path) == state.start.files[path] and not path.startswith("calendar/"):
                yield f"{path} removed", state.with_files({path: None})
                break
        for path in state.start.paths:
            if path.endswith(".docx") and path in files and (spoiled := _with_another_header(files[path])):
                yield f"the header of {path} overwritten", state.with_files({path: spoiled})
                break
        yield (
            "a stray event",
            state.with_events(state.user, [], [CalendarEvent("Stray", now, now + timedelta(minutes=5))]),
        )


def _with_another_header(content: bytes) -> bytes | None:
    """The Word file with other text in its header, if it has one."""
    import docx

    if not zipfile.is_zipfile(io.BytesIO(content)):
        return None
    if not any(name.startswith("word/header") for name in zipfile.ZipFile(io.BytesIO(content)).namelist()):
        return None
    document, saved = docx.Document(io.BytesIO(content)), io.BytesIO()
    document.sections[0].header.add_paragraph("Overwritten")
    document.save(saved)
    return saved.getvalue()
