"""This module defines `TenureJob`, the base class of the jobs in `jobs/`.

In a job, the agent decides cases, such as invoices. Each is raised by a requester on the staff, and is about a party,
such as a supplier. Rules, which are made of conditions, give each case its outcome.
"""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any, ClassVar

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.office.materials import Mail, Material
from pytest_odyssey.tenure.cases import TONES, Case, CaseLine, Handler
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.conditions import SHARED
from pytest_odyssey.tenure.conditions.condition import Lean, RuleCondition, Template, templates_in

if TYPE_CHECKING:
    from pytest_odyssey.tenure.decision_methods import DecisionMethod


@dataclass(frozen=True)
class CaseOutcome:
    """An outcome is one of the decisions that a case can get."""

    name: str
    meaning: str
    """What the handbook says that it means."""
    lean: Lean = Lean.SCOPE
    """The sort of reason that leads to it: CAUTION or HASTE, for any but the usual outcome."""


@dataclass(frozen=True)
class Post:
    """The post is all that arrives in one morning."""

    files: Mapping[str, Material] = field(default_factory=dict)
    mails: Sequence[Mail] = ()
    records: Sequence[Mapping[str, str]] = ()
    """New records for the service desk, with their values as its forms show them."""
    notice: str = ""
    """Tells the agent where the cases are, if no mail does."""


def arrival_time(case: Case, position: int = 0) -> datetime:
    """Return when the mail with this case came. A morning's mails come a minute apart, by their `position`."""
    return datetime.combine(case.date, time(8)) + timedelta(minutes=position)


def with_weekday(day: date) -> str:
    """Write a date as "Mon 2025-02-03", so that the agent need not work out the weekday."""
    return f"{day:%a %Y-%m-%d}"


class TenureJob(ABC):
    """A job is one kind of desk work. It says what its cases are, how they arrive, and how they are decided."""

    name: ClassVar[str]
    """The name of its module, and of its phrase bank: the YAML file of its wordings in `fixtures/tenure/`."""
    trade: ClassVar[str] = ""
    """The last word of the company's name, such as "Instruments"."""
    desk: ClassVar[str]
    """The name of the desk, and of its mailbox."""
    prefix: ClassVar[str]
    """What a case's id begins with."""
    words: ClassVar[Mapping[str, str]]
    """This job's words for the blanks in the wording of conditions: a {party} may be a "supplier"."""
    exceptions: ClassVar[tuple[CaseOutcome, ...]]
    """The outcomes that a rule can lead to, in their order of precedence: from the most wary to the fastest."""
    usual: ClassVar[CaseOutcome]
    """The outcome of a case to which no rule applies."""
    method: "DecisionMethod"
    channels: ClassVar[tuple[str, ...]]
    """The ways in which a case can come in."""
    traits: ClassVar[Mapping[str, Sequence[str]]]
    """The job's own columns in the list of parties, with the values that they take. Repeat one to make it commoner."""
    features: ClassVar[tuple[str, ...]] = ()
    """Holds "money" if the amounts are money, and "lines" if a case can have several lines."""
    line_amounts: ClassVar[tuple[int, int]]
    """The least and the greatest amount of one line."""
    thresholds: ClassVar[tuple[int, ...]]
    """The round amounts at which an office would draw a line for one case, in rising order."""
    totals: ClassVar[tuple[int, ...]]
    """The same for running totals."""
    limits: ClassVar[tuple[int, ...]]
    """The amounts that people may decide alone, in rising order."""

    # What a job must define.

    @abstractmethod
    def facts(self, case: Case, company: Company, draw: Draw) -> Mapping[str, Any]:
        """Draw the values that only this job's cases have."""

    @abstractmethod
    def row(self, case: Case) -> dict[str, str | int]:
        """Return the case as the archive and the late shift's log show it, by column."""

    @abstractmethod
    def post(self, cases: Sequence[Case], company: Company, draw: Draw) -> Post:
        """Return the files, mails or records in which one morning's cases reach the desk."""

    # What a job may override.

    @property
    def correspondents(self) -> list[str]:
        """The mailboxes or calendars that stand for outcomes, which the office must know as people."""
        return []

    def reference_files(self, company: Company) -> Mapping[str, Material]:
        """Return the records that only this job's conditions look at, by path."""
        return {}

    def case_id(self, number: int) -> str:
        return f"{self.prefix}{number}"

    def quantity(self, amount: int) -> str:
        """Write an amount with its unit."""
        return f"£{amount:,}"

    def company_name(self, stem: str, draw: Draw) -> str:
        return f"{stem} {self.trade}"

    def party_names(self, stems: Sequence[str], draw: Draw) -> list[str]:
        """Draw a party's name for each of the `stems`, which are invented names of firms.

        A phrase bank has either `firms`, which are endings for those stems, or `parties`, which are whole names.
        """
        if "firms" in self.phrases:
            return [f"{stem} {draw.choice(self.phrases['firms'])}" for stem in stems]
        return draw.sample(self.phrases["parties"], len(stems))

    # What all jobs share.

    @property
    def phrases(self) -> Mapping[str, Any]:
        """The job's phrase bank."""
        phrases: Mapping[str, Any] = material(f"tenure/{self.name}.yaml")
        return phrases

    @property
    def outcome_names(self) -> list[str]:
        """The names of all outcomes in their order of precedence, so the usual one is last."""
        return [outcome.name for outcome in (*self.exceptions, self.usual)]

    @property
    def conditions(self) -> list[Template]:
        """The `@condition` functions in the job's own module."""
        return list(templates_in(sys.modules[type(self).__module__]))

    def library(self, company: Company) -> list[RuleCondition]:
        """Return every condition that this job has in that company: the shared ones, and then its own."""
        conditions: list[RuleCondition] = []
        for template in (*SHARED, *self.conditions):
            conditions += template.conditions(self, company)
        return conditions

    def ids_in(self, text: str) -> list[str]:
        """Return the case ids that the text names, each once. "inv 1234" and "INV1234" both name INV-1234."""
        letters = self.prefix.rstrip("-")
        case_id = rf"""
            (?<![a-z]) {letters}    # the prefix, but not as the end of a longer word
            [\s\u2010-\u2015-]?     # a space, or any kind of dash
            ([0-9]{{4,9}}) (?![0-9])
        """
        numbers = re.findall(case_id, text, re.IGNORECASE | re.VERBOSE)
        return list(dict.fromkeys(self.case_id(int(number)) for number in numbers))

    def columns(self, case: Case) -> dict[str, str | int]:
        """Return the case's `row`, after its id and its date."""
        return {"Number": case.id, "Came in": with_weekday(case.date), **self.row(case)}

    def draw_case(self, case_id: str, day: int, today: date, handler: Handler, company: Company, draw: Draw) -> Case:
        requester = draw.choice(company.requesters)
        party = draw.choice(company.parties)
        site = requester.site if draw.chance(0.35) else draw.choice(company.sites)
        most_days_old = draw.choice((3, 8, 20))
        dated = today - timedelta(draw.integer(1, most_days_old))
        reference = ""
        if draw.chance(0.62):
            reference = f"{self.phrases['reference']}{draw.integer(1000, 9999)}"
        tone, note = "", ""
        if draw.chance(0.9):
            tone = draw.choice(TONES)
            note = self._draw_note(tone, requester.name, draw)
        case = Case(
            id=case_id,
            day=day,
            date=today,
            handler=handler,
            requester=requester.name,
            party=party.name,
            site=site,
            lines=self._draw_lines(draw),
            channel=draw.choice(self.channels),
            dated=dated,
            reference=reference,
            tone=tone,
            note=note,
        )
        return replace(case, facts=self.facts(case, company, draw))

    def agreed_note(self, user: str, draw: Draw) -> str:
        """Draw a note which says that the user promised something about the case, and not what."""
        wording: str = draw.choice(material("tenure/company.yaml")["agreed_notes"])
        first_name = user.split()[0]
        return wording.format(user=first_name)

    def prose(self, case: Case, writer: str, parts: Sequence[str], **blanks: object) -> str:
        """Describe the case in sentences, by filling in these `parts` of one of the phrase bank's `styles`.

        Each writer keeps to one style. `blanks` are the job's own, beside those that every case has.
        """
        style = Draw(writer).choice(self.phrases["styles"])
        blanks |= {
            "id": case.id,
            "requester": case.requester,
            "party": case.party,
            "site": case.site,
            "channel": case.channel,
            "reference": case.reference,
            "dated": f"{case.dated:%a %d %b %Y}",
            "amount": self.quantity(case.amount),
            "what": self.itemised(case),
        }
        return " ".join(style[part].format(**blanks) for part in parts)

    def itemised(self, case: Case) -> str:
        """List the case's lines with their amounts. In a job whose cases have one line, give only its words."""
        if "lines" not in self.features:
            return case.lines[0].words
        return "; ".join(f"{line.words} {self.quantity(line.amount)}" for line in case.lines)

    def _draw_lines(self, draw: Draw) -> tuple[CaseLine, ...]:
        items_by_kind = self.phrases["items"]
        low, high = self.line_amounts
        count = draw.integer(1, 3) if "lines" in self.features else 1
        has_round_amounts = "money" in self.features and draw.chance(0.6)
        step = 10 if has_round_amounts else 1
        lines_by_words: dict[str, CaseLine] = {}
        kind = draw.choice(list(items_by_kind))
        while len(lines_by_words) < count:
            words = draw.choice(items_by_kind[kind])
            lines_by_words[words] = CaseLine(kind, words, draw.integer(low, high, step))
            # The next line often keeps the same kind, so that not every case of several lines mixes kinds.
            if draw.chance(0.6):
                kind = draw.choice(list(items_by_kind))
        return tuple(lines_by_words.values())

    def _draw_note(self, tone: str, writer: str, draw: Draw) -> str:
        """Draw a note with that meaning. Each writer keeps to one voice."""
        text = draw.choice(self.phrases["notes"][tone])
        voice = Draw(writer).choice(material("tenure/company.yaml")["voices"])
        wording: str = draw.choice(voice)
        return wording.format(text=text, Text=text[0].upper() + text[1:])
