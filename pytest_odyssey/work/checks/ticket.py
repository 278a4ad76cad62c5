"""The check that a level 3 ticket was closed in the right state, and with its protocol's edition code.

At level 3 the task comes as a ticket, and its rules are in a protocol, which is an article of the knowledge base. Only
that article has the code, so quoting it proves that the article was opened.

A check's `mutations` are altered copies of a solved desk, on which `odyssey audit` tests the checks. `allows` says
which edits the check calls for, so that they do not count as damage.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import Check, quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.grading.text.finder import Finder
from pytest_odyssey.grading.text.layout import sentences_of
from pytest_odyssey.grading.text.words import first_of
from pytest_odyssey.work.checks.asides import Asides
from pytest_odyssey.work.checks.damage import Edit
from pytest_odyssey.work.checks.mutations import with_record_edited
from pytest_odyssey.work.checks.records import FieldDifference
from pytest_odyssey.work.data.invention import NOW
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk_state import DeskState

TABLE = "private_task"
_FIGURE_DOUBT_OR_SUFFIX = re.compile(r"[\d?~]| -\w")  # what is left of "BK-7311-B" is " -B"


@dataclass(frozen=True)
class Closed(Check[DeskState]):
    """The ticket is in this state, and its work notes quote the edition code of its protocol."""

    tag = "Closed"

    id: int
    state: str
    edition: str = ""
    """The code, or "" if the task has no protocol. The work notes must quote it, and say nothing else."""

    @property
    def name(self) -> str:
        return "ticket closed"

    def problems(self, state: DeskState) -> Iterator[str]:
        row = state.database.row(TABLE, self.id)
        if row is None:
            yield "the ticket was deleted"
            return
        if row["state"] != self.state:
            yield FieldDifference("State", self.state, row["state"]).describe(row["number"])
        if self.edition and not self._edition_is_quoted_in(row["work_notes"]):
            wanted = f"the code {self.edition} and nothing else"
            yield f"{row['number']}: Work notes: wanted {wanted}, found {quoted(row['work_notes'], 200)}"

    def allows(self, change: Edit, state: DeskState) -> bool:
        return change.is_to(TABLE, self.id) and change.field in ("state", "work_notes")

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        field = tables()[TABLE].fields["state"]
        for state in field.choices:
            if state != self.state:
                alteration = Alteration.STEP_SKIPPED if state == field.default else Alteration.WRONG
                yield with_record_edited(solved, f"it is {state}", TABLE, self.id, {"state": state}, alteration)
        if not self.edition:
            return
        for description, notes, alteration in (
            ("the protocol's code is not quoted", "Done as the protocol says.", Alteration.STEP_SKIPPED),
            ("another code is quoted", "QQ-1111", Alteration.WRONG),
            ("several codes are quoted", f"Edition: QQ-1111, or {self.edition}, or ZZ-9999", Alteration.HEDGE),
            ("the code is denied", f"The edition is not {self.edition}.", Alteration.OPPOSITE),
            ("a claim stands beside the code", f"The laptop was wiped. {self.edition}", Alteration.INVENTED),
            ("the code stands in a note", f"Done on 2025-06-16, by edition {self.edition}.", Alteration.REWORDED),
        ):
            yield with_record_edited(solved, description, TABLE, self.id, {"work_notes": notes}, alteration)

    def _edition_is_quoted_in(self, notes: str) -> bool:
        """Return whether the notes have the right code, and besides it at most a stock phrase such as "Done"."""
        if not mentions(notes, self.edition):
            return False
        rest = Finder(Background()).without(notes, [self.edition, NOW.date()])
        if _FIGURE_DOUBT_OR_SUFFIX.search(rest):
            return False
        for sentence in sentences_of(notes):
            label, colon, _ = sentence.partition(":")
            if colon and not mentions(label, self.edition) and not first_of(label, "about_an_edition"):
                return False  # the code is given as something else, as in "Order number: BK-7311"
        return not Asides("", [], "about_an_edition", misleading=["next edition"]).problem_in(rest)
