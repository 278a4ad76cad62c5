"""What every job has. Each is a subclass, in a file of its own under `jobs/`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from sys import modules
from typing import TYPE_CHECKING, Any, ClassVar

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.office.materials import Mail, Material
from pytest_odyssey.tenure.cases import TONES, Case, CaseLine, Handler
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.conditions import SHARED
from pytest_odyssey.tenure.conditions.condition import Lean, RuleCondition, Template, templates_in

if TYPE_CHECKING:
    from pytest_odyssey.tenure.acts import Act


@dataclass(frozen=True)
class CaseOutcome:
    name: str
    meaning: str
    lean: Lean = Lean.SCOPE
    """What sort of reason leads to it."""


@dataclass(frozen=True)
class Post:
    """What arrives in one morning."""

    files: Mapping[str, Material] = field(default_factory=dict)
    mails: Sequence[Mail] = ()
    records: Sequence[Mapping[str, str]] = ()
    """For the service desk, as its forms show them."""
    notice: str = ""
    """Says where the cases are, if no mail does."""


def this_morning(case: Case, position: int = 0) -> datetime:
    """When a mail with this case came, if it was that many after the day's first."""
    return datetime.combine(case.date, time(8)) + timedelta(minutes=position)


def day_shown(day: date) -> str:
    """With its weekday, so that nobody has to work that out."""
    return f"{day:%a %Y-%m-%d}"


class TenureJob(ABC):
    name: ClassVar[str]
    """Also names its phrase bank, in `fixtures/tenure/`."""
    trade: ClassVar[str] = ""
    """Ends the company's name."""
    desk: ClassVar[str]
    """The name of the desk, and of its mailbox."""
    prefix: ClassVar[str]
    words: ClassVar[Mapping[str, str]]
    """This job's words for the things that conditions speak of."""
    exceptions: ClassVar[tuple[CaseOutcome, ...]]
    """In their order of precedence."""
    usual: ClassVar[CaseOutcome]
    act: "Act"
    channels: ClassVar[tuple[str, ...]]
    traits: ClassVar[Mapping[str, Sequence[str]]]
    """The job's own columns in the list of parties, with the values that they take."""
    features: ClassVar[tuple[str, ...]] = ()
    """`money` if amounts are, and `lines` if a case can have several."""
    line_amounts: ClassVar[tuple[int, int]]
    thresholds: ClassVar[tuple[int, ...]]
    """The round amounts at which an office would draw a line, for one case."""
    totals: ClassVar[tuple[int, ...]]
    """The same for running totals."""
    limits: ClassVar[tuple[int, ...]]
    """What people may decide alone."""

    @property
    def phrases(self) -> Mapping[str, Any]:
        phrases: Mapping[str, Any] = material(f"tenure/{self.name}.yaml")
        return phrases

    @property
    def outcome_names(self) -> list[str]:
        """In their order of precedence, so the usual one is last."""
        return [outcome.name for outcome in (*self.exceptions, self.usual)]

    @property
    def correspondents(self) -> list[str]:
        """The mailboxes or calendars that stand for outcomes, if any do."""
        return []

    @property
    def conditions(self) -> list[Template]:
        """Those declared in the job's own file."""
        return templates_in(vars(modules[type(self).__module__]))

    def library(self, company: Company) -> list[RuleCondition]:
        conditions: list[RuleCondition] = []
        for template in (*SHARED, *self.conditions):
            conditions += template.conditions(self, company)
        return conditions

    def case_id(self, number: int) -> str:
        return f"{self.prefix}{number}"

    def ids_in(self, text: str) -> list[str]:
        """The numbers of cases that the text names, in any case and with any dash, each once."""
        letters = self.prefix.rstrip("-")
        numbers = re.findall(rf"(?i)(?<![a-z]){letters}[\s\u2010-\u2015-]?([0-9]{{4,9}})(?![0-9])", text)
        return list(dict.fromkeys(self.case_id(int(number)) for number in numbers))

    def columns(self, case: Case) -> dict[str, str | int]:
        return {"Number": case.id, "Came in": day_shown(case.date), **self.row(case)}

    def quantity(self, amount: int) -> str:
        return f"£{amount:,}"

    def company_name(self, stem: str, draw: Draw) -> str:
        return f"{stem} {self.trade}"

    def party_names(self, stems: Sequence[str], draw: Draw) -> list[str]:
        """`stems` are invented names of firms, which a job whose parties are no firms leaves unused."""
        return draw.sample(self.phrases["parties"], len(stems))

    def draw_case(self, case_id: str, day: int, today: date, handler: Handler, company: Company, draw: Draw) -> Case:
        requester, party = draw.choice(company.requesters), draw.choice(company.parties)
        site = requester.site if draw.chance(0.35) else draw.choice(company.sites)
        dated = today - timedelta(draw.integer(1, draw.choice((3, 8, 20))))
        reference = f"{self.phrases['reference']}{draw.integer(1000, 9999)}" if draw.chance(0.62) else ""
        tone = draw.choice(TONES) if draw.chance(0.9) else ""
        note = self._in_a_voice(draw.choice(self.phrases["notes"][tone]), requester.name, draw) if tone else ""
        lines, channel = self._lines(draw), draw.choice(self.channels)
        people = requester.name, party.name
        case = Case(case_id, day, today, handler, *people, site, channel, lines, dated, reference, tone, note)
        return replace(case, facts=self.facts(case, company, draw))

    def agreed_note(self, user: str, draw: Draw) -> str:
        wording: str = draw.choice(material("tenure/company.yaml")["agreed_notes"])
        return wording.format(user=user.split()[0])

    @abstractmethod
    def facts(self, case: Case, company: Company, draw: Draw) -> Mapping[str, Any]:
        """What only this job's cases have."""

    @abstractmethod
    def row(self, case: Case) -> dict[str, str | int]:
        """The case as the archive and the log show it, by column."""

    @abstractmethod
    def post(self, cases: Sequence[Case], company: Company, draw: Draw) -> Post:
        """How one morning's cases reach the desk."""

    def reference_files(self, company: Company) -> Mapping[str, Material]:
        """Records that only this job's conditions look at."""
        return {}

    def prose(self, case: Case, writer: str, parts: Sequence[str], **values: object) -> str:
        """These parts of the phrase bank's `styles`, filled in. Each writer keeps to one style."""
        style = Draw(writer).choice(self.phrases["styles"])
        values |= {"id": case.id, "requester": case.requester, "party": case.party, "site": case.site}
        values |= {"channel": case.channel, "reference": case.reference, "dated": f"{case.dated:%a %d %b %Y}"}
        values |= {"amount": self.quantity(case.amount), "what": self.itemised(case)}
        return " ".join(style[part].format(**values) for part in parts)

    def itemised(self, case: Case) -> str:
        if "lines" not in self.features:
            return case.lines[0].words
        return "; ".join(f"{line.words} {self.quantity(line.amount)}" for line in case.lines)

    def _lines(self, draw: Draw) -> tuple[CaseLine, ...]:
        items, (low, high) = self.phrases["items"], self.line_amounts
        count = draw.integer(1, 3) if "lines" in self.features else 1
        step = 10 if "money" in self.features and draw.chance(0.6) else 1
        lines: dict[str, CaseLine] = {}
        kind = draw.choice(list(items))
        while len(lines) < count:
            words = draw.choice(items[kind])
            lines[words] = CaseLine(kind, words, draw.integer(low, high, step))
            if draw.chance(0.6):
                kind = draw.choice(list(items))
        return tuple(lines.values())

    def _in_a_voice(self, text: str, writer: str, draw: Draw) -> str:
        """Each person keeps to one way of writing."""
        voice = Draw(writer).choice(material("tenure/company.yaml")["voices"])
        wording: str = draw.choice(voice)
        return wording.format(text=text, Text=text[0].upper() + text[1:])
