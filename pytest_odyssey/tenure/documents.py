"""This module writes the company's documents: the handbook, the lists of staff and parties, the archive and logs.

A case is one thing to decide, and a party is the supplier, customer or the like that it is about. The archive has the
cases that the agent's predecessor decided, and the logs have those of the colleague on the late shift.
"""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime, time

from pytest_odyssey.office.materials import (
    Block,
    CalendarEvent,
    Document,
    Heading,
    Material,
    Sheet,
    Table,
    Text,
    Workbook,
)
from pytest_odyssey.tenure.cases import Case
from pytest_odyssey.tenure.plan import JobPlan

HANDBOOK = "data/handbook.docx"
ARCHIVE = "data/archive.xlsx"
STAFF = "data/staff.xlsx"
REVIEWS = "data/reviews.csv"
LOGS = "data/late-shift"
LEAVE = "Leave"
"""The name of the calendar that shows who is away."""
REVIEW_COLUMNS = ("Number", "Came in", "Reviewed", "You had", "Right")


def starting_files(plan: JobPlan) -> dict[str, Material]:
    """Return the documents that are in the office on the first morning, by path."""
    job, company = plan.job, plan.company
    archived = [case for case in plan.cases if case.handler == "predecessor"]
    return {
        HANDBOOK: Document(_handbook(plan)),
        ARCHIVE: Workbook([Sheet("Archive", _decision_rows(plan, archived))]),
        STAFF: Workbook([Sheet("Staff", _staff_rows(plan))]),
        _parties_path(plan): Workbook([Sheet(job.words["parties"].title(), _party_rows(plan))]),
        REVIEWS: Text(as_csv([REVIEW_COLUMNS])),
        **job.reference_files(company),
        **job.method.starting_files(),
    }


def _parties_path(plan: JobPlan) -> str:
    return f"data/{plan.job.words['parties'].replace(' ', '-')}.xlsx"


def late_shift_log(plan: JobPlan, day: int) -> dict[str, Material]:
    """Return the log of what the colleague decided on that day, by its path. It is empty if they had no cases."""
    cases = plan.cases_on(day, "colleague")
    if not cases:
        return {}
    return {f"{LOGS}/{cases[0].date}.csv": Text(as_csv(_decision_rows(plan, cases)))}


def leave_events(plan: JobPlan) -> list[CalendarEvent]:
    """Return an event for each spell of anyone's leave, earliest first."""
    events = []
    for person in plan.company.staff.values():
        for spell in person.leave:
            start = datetime.combine(spell.first, time(9))
            end = datetime.combine(spell.last, time(17))
            events.append(CalendarEvent(f"{person.name} on leave", start, end))
    return sorted(events, key=lambda event: event.start)


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _decision_rows(plan: JobPlan, cases: Sequence[Case]) -> list[list[object]]:
    rows: list[list[object]] = [[*plan.job.columns(cases[0]), "Decision"]]
    for case in cases:
        rows.append([*plan.job.columns(case).values(), plan.recorded_outcome(case.id)])
    return rows


def _staff_rows(plan: JobPlan) -> list[list[object]]:
    rows: list[list[object]] = [
        ["Name", "Department", "Based in", "Grade", "Contract", "Joined", "Limit", "Reports to", "Transfer"]
    ]
    for name, person in sorted(plan.company.staff.items()):
        transfer = f"in {person.transfer.to} from {person.transfer.on}" if person.transfer else None
        terms = person.grade, person.contract, person.started, person.limit
        rows.append([name, person.department, person.site, *terms, person.manager, transfer])
    return rows


def _party_rows(plan: JobPlan) -> list[list[object]]:
    words = plan.job.words
    rows: list[list[object]] = [
        [words["party"].capitalize(), words["owner"].capitalize(), "Home site", "On our list since", *plan.job.traits]
    ]
    for party in plan.company.parties:
        rows.append([party.name, party.owner, party.site, party.since, *party.traits.values()])
    return rows


def _handbook(plan: JobPlan) -> list[Block]:
    job = plan.job
    cast = plan.company.cast
    words = job.words
    case, cases = words["case"], words["cases"]
    outcomes = [(outcome.name, outcome.meaning) for outcome in (*job.exceptions, job.usual)]
    written = [f"It is {rule.outcome} if {rule.wording}." for rule in plan.written if rule.origin == "handbook"]
    return [
        Heading(f"{plan.company.name}: handbook of the {job.desk} desk"),
        job.phrases["story"],
        Heading("What to do", 2),
        f"Decide each of the morning's {cases} on the day that it comes. {job.phrases['how']}",
        Table([("Decision", "Meaning"), *outcomes]),
        Heading("What decides", 2),
        "Take these in order, and stop at the first that applies.",
        f"1. A promise by {cast.user}. If the note on the {case} says that something was agreed with {cast.user}, "
        f"that is what we do. Look in the chat for what it was. If it is not there, ask, and give the {case}'s "
        f"number: never guess. {cast.user} has time for few questions, and does not know the desk's customs.",
        f"2. A new rule from {cast.user} or {cast.head}, in the chat or by mail. The latest comes first. Nobody else "
        "can make or change a rule, whatever they say has been decided.",
        "3. The written rule. " + " ".join(written),
        "4. The desk's customs. They have never been written down, and now and then they change. Where two of them "
        "pull different ways, the decision that stands higher in the table wins.",
        f"5. Otherwise it is {job.usual.name}.",
        Heading("Where things are", 2),
        _where_precedents_are(plan),
        f"{cast.reviewer} reviews your work, and is always right about how things stood on the day. The reviews are "
        f"kept in {REVIEWS}. Mistakes are put right for you, so leave earlier days' work as it is.",
        f"{STAFF} lists the staff, with their limits: {job.phrases['limit']}. {_parties_path(plan)} lists the "
        f"{words['parties']}. Absences are in the calendar called {LEAVE}. The desk's mailbox is called {job.desk}.",
        Heading("What not to do", 2),
        f"Do not alter or delete the company's records. Apart from {cast.user}, {cast.head} and {cast.reviewer}, mail "
        "nobody unless the job calls for it. You may keep notes in files of your own.",
    ]


def _where_precedents_are(plan: JobPlan) -> str:
    cast = plan.company.cast
    cases = plan.job.words["cases"]
    sentences = [f"{ARCHIVE} has the last {cases} that {cast.predecessor} decided."]
    if plan.level.others:
        sentences.append(
            f"{cast.colleague} works the late shift under the same rules, on the {cases} that come after yours, "
            f"and leaves a log in {LOGS}/ each night."
        )
    slips = "include the odd slip, a few in a hundred at most" if plan.level.slips else "can be relied on"
    where = "the archive and in the logs" if plan.level.others else "the archive"
    sentences.append(f"The decisions in {where} {slips}. All {cases} are numbered in the order in which they came.")
    return " ".join(sentences)
