"""This module defines the ways in which an agent records a decision: a row, a cell, a mail, a booking or a moved file.

A decision gives a case, such as an invoice, an outcome, such as "hold". Each job records its decisions in one way. The
jobs that are done on the service desk, a web application, have a further way, which is in `service_desk`.
"""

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
"""Cases, each with the outcome to give it."""


class DecisionMethod(ABC):
    """A decision method says how a job's decisions are recorded, and reads them back for grading."""

    keeps_earlier_days: ClassVar[bool] = True
    """Whether `entries` also yields the decisions of earlier days. If so, losing one of those is damage."""

    @abstractmethod
    def entries(self, workplace: "Workplace") -> Iterator[tuple[str, str]]:
        """Yield each decision on record, as a case's id and what the agent entered. May raise Unreadable."""

    @abstractmethod
    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        """Record these decisions through the agent's tools."""

    def allows(self, change: WorkspaceChange, workplace: "Workplace") -> bool:
        """Whether this change to the office is part of recording decisions. If not, it may count as damage."""
        return False

    def starting_files(self) -> Mapping[str, Material]:
        """Return the files that must exist before the first decision, by path."""
        return {}

    # Only a method that uses the service desk overrides the rest.

    def service_desk(self, plan: "JobPlan") -> "Environment | None":
        """Return the service desk to join to the office, if the job has one."""
        return None

    def receive(self, workplace: "Workplace", records: Sequence[Mapping[str, str]]) -> None:
        """Put the morning's records on the service desk."""
        assert not records

    def service_desk_damage(self, workplace: "Workplace") -> Iterator[str]:
        """Describe each change to the service desk that is no part of recording decisions."""
        return iter(())

    def open_records(self, episode: Episode, records: Sequence[Mapping[str, str]]) -> Iterator[str]:
        """Open these records of the service desk through the agent's tools, and yield the text of each page."""
        return iter(())


def call_tool(episode: Episode, tool: str, **arguments: object) -> Observation:
    """Call a tool for one of the built-in scripted agents. They make no mistakes, so a refusal raises RuntimeError."""
    observation = episode.call(tool, **arguments)
    if not observation.ok:
        first_line, _, _ = observation.text.partition("\n")
        raise RuntimeError(f"{tool} was refused: {first_line}")
    return observation


def _cell_text(row: Sequence[object], index: int) -> str:
    """Return the cell's text on one line. It is empty if the cell is, or if the row ends before it."""
    if index >= len(row) or row[index] is None:
        return ""
    return " ".join(str(row[index]).split())


@dataclass(frozen=True)
class LedgerRow(DecisionMethod):
    """The agent adds a row to a ledger for each case. It may use further columns as it likes."""

    path: str
    columns: tuple[str, str]
    """The headings over the case's id and over the outcome."""

    def starting_files(self) -> Mapping[str, Material]:
        return {self.path: Workbook([Sheet("Ledger", [self.columns])])}

    def entries(self, workplace: "Workplace") -> Iterator[tuple[str, str]]:
        for row in workplace.office.contents.sheet(self.path, "Ledger").rows:
            id_cell, outcome = _cell_text(row, 0), _cell_text(row, 1)
            for case_id in workplace.plan.job.ids_in(id_cell):
                yield case_id, outcome

    def allows(self, change: WorkspaceChange, workplace: "Workplace") -> bool:
        return change.where == self.path and change.kind in ("cell", "sheet added", "part altered")

    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        rows = [[case.id, outcome] for case, outcome in decisions]
        call_tool(episode, "excel_append_rows", file_path=self.path, rows=rows)


@dataclass(frozen=True)
class DecisionCell(DecisionMethod):
    """Each day's cases are the rows of a workbook, and the agent fills in its last column."""

    folder: str
    column: str
    """The heading of the column to fill in."""

    def path(self, case: "Case") -> str:
        """Return the path of the workbook that holds the case."""
        return f"{self.folder}/{case.date}.xlsx"

    def entries(self, workplace: "Workplace") -> Iterator[tuple[str, str]]:
        for path in sorted(workplace.delivered):
            if not path.startswith(f"{self.folder}/"):
                continue
            rows = workplace.office.contents.sheet(path).rows
            if not rows or self.column not in rows[0]:
                continue
            header, *case_rows = rows
            decision_index = list(header).index(self.column)
            for row in case_rows:
                case_id, outcome = _cell_text(row, 0), _cell_text(row, decision_index)
                if outcome:
                    yield case_id, outcome

    def allows(self, change: WorkspaceChange, workplace: "Workplace") -> bool:
        """The agent may write in the decision's column, and in any to the right of it."""
        if change.kind != "cell" or not change.where.startswith(f"{self.folder}/"):
            return False
        header = workplace.office.start.sheet(change.where).rows[0]
        headings_up_to_change = header[: change.column]
        return self.column in headings_up_to_change

    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        first_case, _ = decisions[0]
        column = len(plan.job.columns(first_case)) + 1
        rows = [[outcome] for _, outcome in decisions]
        call_tool(episode, "excel_set_range", file_path=self.path(first_case), row_idx=2, column_idx=column, rows=rows)


@dataclass(frozen=True)
class MailToTeam(DecisionMethod):
    """Each outcome is a team's mailbox. The agent hands a case to a team by sending it a mail with the case's id."""

    keeps_earlier_days = False

    def entries(self, workplace: "Workplace") -> Iterator[tuple[str, str]]:
        job = workplace.plan.job
        for team in job.outcome_names:
            received = [mail for mail in new_mail(workplace.office, team) if team in (*mail.to, *mail.cc)]
            text = " ".join(f"{mail.subject} {mail.body}" for mail in received)
            for case_id in job.ids_in(text):
                yield case_id, team

    def allows(self, change: WorkspaceChange, workplace: "Workplace") -> bool:
        return change.kind == "mail sent" and change.where in workplace.plan.job.outcome_names

    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        for team in plan.job.outcome_names:
            cases = [case for case, outcome in decisions if outcome == team]
            if cases:
                mail = {"subject": f"For you, {cases[0].date}", "content": "\n".join(case.id for case in cases)}
                call_tool(episode, "email_send_email", sender=plan.job.desk, recipient=team, **mail)


@dataclass(frozen=True)
class Booking(DecisionMethod):
    """Each outcome is a calendar. The agent books a case in one, under its id, from its `start` to its `end`."""

    def entries(self, workplace: "Workplace") -> Iterator[tuple[str, str]]:
        plan = workplace.plan
        for calendar in plan.job.outcome_names:
            for event in events_of(workplace.office.contents, calendar):
                for case_id in plan.job.ids_in(event.summary):
                    context = plan.contexts.get(case_id)
                    if context and (event.start, event.end) == (context.facts["start"], context.facts["end"]):
                        yield case_id, calendar
                    else:
                        span = f"{event.start:%Y-%m-%d %H:%M} to {event.end:%Y-%m-%d %H:%M}"
                        yield case_id, f"{calendar} at the wrong time, {span}"

    def allows(self, change: WorkspaceChange, workplace: "Workplace") -> bool:
        job = workplace.plan.job
        if change.event is None or change.where not in job.outcome_names:
            return False
        return bool(job.ids_in(change.event.summary))

    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        for case, calendar in decisions:
            times = {"time_start": str(case.facts["start"]), "time_end": str(case.facts["end"])}
            call_tool(episode, "calendar_create_event", user=calendar, summary=case.id, **times)


@dataclass(frozen=True)
class Filing(DecisionMethod):
    """Each case is a file in the tray `new`. The agent moves it to the tray that is named after its outcome."""

    folder: str
    """The folder that holds the trays."""

    def path(self, case: "Case") -> str:
        """Return the path at which the case arrives."""
        return f"{self.folder}/new/{case.id}.txt"

    def entries(self, workplace: "Workplace") -> Iterator[tuple[str, str]]:
        trays_by_case: dict[str, list[str]] = {}
        for path in workplace.office.contents.paths:
            # Such as data/trays/weekly/REQ-1234.txt.
            if match := re.fullmatch(rf"{self.folder}/(?P<tray>.+)/(?P<name>[^/]+)\.txt", path):
                for case_id in workplace.plan.job.ids_in(match["name"]):
                    trays_by_case.setdefault(case_id, []).append(match["tray"])
        for case_id, trays in trays_by_case.items():
            if trays != ["new"]:
                for tray in trays:
                    yield case_id, tray

    def allows(self, change: WorkspaceChange, workplace: "Workplace") -> bool:
        """A file may leave its tray, so long as it is in another with its content unchanged."""
        if change.kind != "file removed" or not change.where.startswith(f"{self.folder}/"):
            return False
        original = workplace.office.start.files[change.where]
        files = workplace.office.contents.files
        return any(path.startswith(f"{self.folder}/") and files[path] == original for path in files)

    def perform(self, episode: Episode, plan: "JobPlan", decisions: Decisions) -> None:
        for case, tray in decisions:
            call_tool(episode, "files_move", source_path=self.path(case), target_path=f"{self.folder}/{tray}")
