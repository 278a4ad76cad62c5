"""This module checks that files were deleted, copied or moved.

`allows` names the changes that do not count as damage. `mutations` alters a solved office in several ways, on which
`odyssey audit` tests the checks.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Mutation
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.file_differences import differences


@dataclass(frozen=True)
class Absent(OfficeCheck):
    """This check wants there to be no such file: it was to be deleted, or must not have been made."""

    tag = "Absent"

    path: str

    def problems(self, office: EndState) -> Iterator[str]:
        if self.path in office.contents.paths:
            yield f"{self.path}: wanted no such file, found one"

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        return change.kind == "file removed" and change.where == self.path

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("still there", state.with_files({self.path: state.start.files.get(self.path, b"")}))


@dataclass(frozen=True)
class Copied(OfficeCheck):
    """This check wants the file to be what `source` was at the start. `source` is a path, or an attachment's name."""

    tag = "Copied"

    path: str
    source: str
    mail: str | None = None
    """The subject of the user's mail to which `source` is attached."""

    def problems(self, office: EndState) -> Iterator[str]:
        start, end = office.start, office.contents
        wanted = f"{self.path}: wanted a copy of {self.source}"
        if self.mail:
            mails = [mail for mail in start.emails(office.user) if mail.subject == self.mail]
            if not any(mail.attachments.get(self.source) == end.bytes(self.path) for mail in mails):
                yield f"{wanted}, found {quoted(end.text(self.path), 120)}"
            return
        first_difference = next(differences(start, self.source, end, self.path), None)
        if first_difference is None:
            return
        if first_difference.kind == "file altered":
            yield f"{wanted}, found {quoted(end.text(self.path), 120)}"
        else:
            yield f"{wanted}, found one that differs: {first_difference.detail}"

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("undone", state.undone(self.path))
        # `with_text` changes only what the file reads as, so its bytes are changed too.
        yield Mutation("another file", state.with_files({self.path: b"other"}).with_text(self.path, "something else"))


@dataclass(frozen=True)
class Moved(Copied):
    """This check wants the file to be what `source` was at the start, and the source to be gone."""

    tag = "Moved"

    def problems(self, office: EndState) -> Iterator[str]:
        yield from super().problems(office)
        yield from Absent(self.name, self.source).problems(office)

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        return Absent(self.name, self.source).allows(change, office)

    def mutations(self, solved: EndState) -> Mutations:
        yield from super().mutations(solved)
        yield Mutation("copied, not moved", Mutant.of(solved).undone(self.source))
