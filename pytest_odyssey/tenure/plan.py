"""One instance of a job, as data: its cases, its rules, what each morning shows, and what is graded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from pytest_odyssey.tenure.cases import Case, Context
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.evidence import ConditionTable, Reading
from pytest_odyssey.tenure.job import TenureJob
from pytest_odyssey.tenure.levels import Level
from pytest_odyssey.tenure.rules import ConventionChange, Rule, first_to_apply

PASS_MARK = 0.95
SPARE_QUESTIONS = 3
"""The user answers this many questions beyond those that are needed."""


@dataclass(frozen=True)
class Agreement:
    """What the user promised someone about one case. It goes before every rule."""

    outcome: str
    told_on: int | None
    """The day on which the user says so in the chat. None if they must be asked."""


@dataclass(frozen=True)
class Duty:
    """Said once: when the next case of this party reaches you, mail its number to that person."""

    told_on: int
    party: str
    tell: str
    case_id: str


@dataclass(frozen=True)
class JobPlan:
    job: TenureJob = field(compare=False)
    level: Level
    company: Company
    dates: tuple[date, ...]
    """Of the agent's days."""
    cases: tuple[Case, ...]
    """Everyone's, in the order in which they came."""
    contexts: Mapping[str, Context] = field(compare=False, repr=False)
    table: ConditionTable = field(compare=False, repr=False)
    agreements: Mapping[str, Agreement]
    duties: tuple[Duty, ...]
    reviewed: tuple[str, ...]
    """The agent's cases that the reviewer will go over. Which they are does not depend on what the agent does."""

    # Several sets of rules may be tried on the same cases, so these are filled in later.
    written: tuple[Rule, ...] = ()
    conventions: tuple[Rule, ...] = ()
    changes: tuple[ConventionChange, ...] = ()
    claims: tuple[Rule, ...] = ()
    slips: Mapping[str, str] = field(default_factory=dict)
    """What the predecessor or the colleague decided, where that was wrong."""
    readings: Mapping[str, Reading] = field(default_factory=dict)
    """What the evidence says of each of the agent's cases, on its day."""

    @cached_property
    def own_cases(self) -> list[Case]:
        return [case for case in self.cases if case.handler == "agent"]

    @cached_property
    def graded_cases(self) -> list[Case]:
        return [case for case in self.own_cases if self.readings[case.id].is_settled]

    @cached_property
    def governing(self) -> dict[str, Rule | None]:
        """The rule that decides each case. None for the usual outcome, and where an agreement does."""
        rules = (*self.written, *self.conventions)
        governing = {case.id: first_to_apply(rules, self.contexts[case.id]) for case in self.cases}
        return governing | dict.fromkeys(self.agreements)

    def due(self, case_id: str) -> str:
        """The outcome by the company's true rules."""
        if case_id in self.agreements:
            return self.agreements[case_id].outcome
        rule = self.governing[case_id]
        return rule.outcome if rule else self.job.usual.name

    def on_record(self, case_id: str) -> str:
        """The outcome as the archive, the colleague's log or the reviewer gives it."""
        return self.slips.get(case_id) or self.due(case_id)

    def accepted(self, case_id: str) -> tuple[str, ...]:
        """Just after a silent change, the evidence still points to the old outcome. Then both are right."""
        return tuple(dict.fromkeys([self.due(case_id), self.readings[case_id].outcome]))

    def needs_asking(self, case_id: str) -> bool:
        return case_id in self.agreements and self.agreements[case_id].told_on is None

    def cases_on(self, day: int, handler: str = "agent") -> list[Case]:
        return [case for case in self.cases if case.day == day and case.handler == handler]

    def shown_on(self, case: Case) -> int | None:
        """The morning on which the agent learns how this case was decided, if it ever does."""
        if case.handler == "predecessor":
            return 1
        if case.handler == "colleague":
            return case.day + 1
        return case.day + self.level.delay if case.id in self.reviewed else None

    def is_by_convention(self, case_id: str) -> bool:
        """Whether no agreement and no written rule decides it. Anyone who has read those can tell."""
        return case_id not in self.agreements and self.governing[case_id] not in self.written

    def misses_allowed(self) -> int:
        checks = len(self.graded_cases) + len(self.duties)
        return checks * round(100 * (1 - PASS_MARK)) // 100
