"""How a decision is made: by a row, a cell, a mail, a booking or a move of a file. Each can be read back exactly."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.office.checks.changes import WorkspaceChange, events_of, new_mail
from pytest_odyssey.office.materials import Material, Sheet, Workbook

if TYPE_CHECKING:
    from pytest_odyssey.core.environment import Environment
    from pytest_odyssey.tenure.cases import Case
    from pytest_odyssey.tenure.plan import JobPlan
    from pytest_odyssey.tenure.workplace import Workplace

Decisions = Sequence[tuple["Case", str]]


class Act(ABC):
    is_kept: ClassVar[bool] = True
    """Whether `entries` gives those of earlier days too. Losing one of those is damage."""

    @abstractmethod
    def entries(self, place: "Workplace") -> Iterator[tuple[str, str]]:
        """Each decision that is on record, as a case's id and what was put for it. May raise Unreadable."""

    @abstractmethod
    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        """Make these decisions through the agent's tools."""

    def allows(self, change: WorkspaceChange, place: "Workplace") -> bool:
        """Whether deciding cases takes this change to the office."""
        return False

    def starting_files(self) -> Mapping[str, Material]:
        return {}

    def service_desk(self, plan: "JobPlan") -> "Environment | None":
        return None

    def receive(self, place: "Workplace", records: Sequence[Mapping[str, str]]) -> None:
        """Put the morning's records on the service desk."""
        assert not records

    def damage_elsewhere(self, place: "Workplace") -> Iterator[str]:
        """What was changed outside the office that deciding cases does not take."""
        return iter(())

    def open_records(self, episode: Episode, records: Sequence[Mapping[str, str]]) -> Iterator[str]:
        """Look at these records of the service desk through the agent's tools, and yield what was seen."""
        return iter(())


def do(episode: Episode, tool: str, **arguments: object) -> Observation:
    """A call by one of our own agents, which never expect a refusal."""
    seen = episode.call(tool, **arguments)
    if not seen.ok:
        raise RuntimeError(f"{tool} was refused: {seen.text.partition(chr(10))[0]}")
    return seen


def _text(cell: object) -> str:
    return "" if cell is None else " ".join(str(cell).split())


@dataclass(frozen=True)
class LedgerRow(Act):
    """A row is added for each case. Further columns are the agent's own."""

    path: str
    columns: tuple[str, str]

    def starting_files(self) -> Mapping[str, Material]:
        return {self.path: Workbook([Sheet("Ledger", [self.columns])])}

    def entries(self, place: "Workplace") -> Iterator[tuple[str, str]]:
        for row in place.office.contents.sheet(self.path, "Ledger").rows:
            case_id, outcome, *_ = (*map(_text, row), "", "")
            for named in place.plan.job.ids_in(case_id):
                yield named, outcome

    def allows(self, change: WorkspaceChange, place: "Workplace") -> bool:
        return change.where == self.path and change.kind in ("cell", "sheet added", "part altered")

    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        do(episode, "excel_append_rows", file_path=self.path, rows=[[case.id, outcome] for case, outcome in decisions])


@dataclass(frozen=True)
class DecisionCell(Act):
    """Each day's cases are the rows of a workbook, in which one column is left to be filled."""

    folder: str
    column: str

    def path(self, case: "Case") -> str:
        return f"{self.folder}/{case.date}.xlsx"

    def entries(self, place: "Workplace") -> Iterator[tuple[str, str]]:
        for path in sorted(place.delivered):
            if path.startswith(f"{self.folder}/"):
                header, *rows = place.office.contents.sheet(path).rows or [[]]
                if self.column in header:
                    column = list(header).index(self.column)
                    yield from ((_text(row[0]), _text(row[column])) for row in rows if _text(row[column]))

    def allows(self, change: WorkspaceChange, place: "Workplace") -> bool:
        if change.kind != "cell" or not change.where.startswith(f"{self.folder}/"):
            return False
        header = place.office.start.sheet(change.where).rows[0]
        return self.column in header[: change.column]

    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        first = decisions[0][0]
        column = len(plan.job.columns(first)) + 1
        rows = [[outcome] for _, outcome in decisions]
        do(episode, "excel_set_range", file_path=self.path(first), row_idx=2, column_idx=column, rows=rows)


@dataclass(frozen=True)
class MailToTeam(Act):
    """Each outcome is a team's mailbox. A case goes to the team that is sent a mail with its number."""

    is_kept = False

    def entries(self, place: "Workplace") -> Iterator[tuple[str, str]]:
        job = place.plan.job
        for team in job.outcome_names:
            mails = [mail for mail in new_mail(place.office, team) if team in (*mail.to, *mail.cc)]
            for case_id in job.ids_in(" ".join(f"{mail.subject} {mail.body}" for mail in mails)):
                yield case_id, team

    def allows(self, change: WorkspaceChange, place: "Workplace") -> bool:
        return change.kind == "mail sent" and change.where in place.plan.job.outcome_names

    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        for team in plan.job.outcome_names:
            if case_ids := [case.id for case, outcome in decisions if outcome == team]:
                mail = {"subject": f"For you, {decisions[0][0].date}", "content": "\n".join(case_ids)}
                do(episode, "email_send_email", sender=plan.job.desk, recipient=team, **mail)


@dataclass(frozen=True)
class Booking(Act):
    """Each outcome is a calendar. A case is booked in one, under its number, from its `start` to its `end`."""

    def entries(self, place: "Workplace") -> Iterator[tuple[str, str]]:
        plan = place.plan
        for calendar in plan.job.outcome_names:
            for event in events_of(place.office.contents, calendar):
                for case_id in plan.job.ids_in(event.summary):
                    facts = plan.contexts[case_id].facts if case_id in plan.contexts else {}
                    is_on_time = (event.start, event.end) == (facts.get("start"), facts.get("end"))
                    span = f"{event.start:%Y-%m-%d %H:%M} to {event.end:%Y-%m-%d %H:%M}"
                    yield case_id, calendar if is_on_time else f"{calendar} at the wrong time, {span}"

    def allows(self, change: WorkspaceChange, place: "Workplace") -> bool:
        job = place.plan.job
        return change.event is not None and change.where in job.outcome_names and bool(job.ids_in(change.event.summary))

    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        for case, calendar in decisions:
            times = {"time_start": str(case.facts["start"]), "time_end": str(case.facts["end"])}
            do(episode, "calendar_create_event", user=calendar, summary=case.id, **times)


@dataclass(frozen=True)
class Filing(Act):
    """Each case is a file in the tray `new`, and each outcome is another tray beside it."""

    folder: str

    def path(self, case: "Case") -> str:
        return f"{self.folder}/new/{case.id}.txt"

    def entries(self, place: "Workplace") -> Iterator[tuple[str, str]]:
        trays: dict[str, list[str]] = {}
        for path in place.office.contents.paths:
            if found := re.fullmatch(rf"{self.folder}/(.+)/([^/]+)\.txt", path):
                for case_id in place.plan.job.ids_in(found[2]):
                    trays.setdefault(case_id, []).append(found[1])
        for case_id, found_in in trays.items():
            if found_in != ["new"]:
                yield from ((case_id, tray) for tray in found_in)

    def allows(self, change: WorkspaceChange, place: "Workplace") -> bool:
        """A file may leave its tray, so long as it is in another, and as it was."""
        if change.kind != "file removed" or not change.where.startswith(f"{self.folder}/"):
            return False
        content, files = place.office.start.files[change.where], place.office.contents.files
        return any(path.startswith(f"{self.folder}/") and files[path] == content for path in files)

    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        for case, tray in decisions:
            do(episode, "files_move", source_path=self.path(case), target_path=f"{self.folder}/{tray}")
