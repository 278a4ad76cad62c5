"""This module defines `JobPlan`, which is one instance of a job as data: its cases, its rules and what is graded.

A case is one thing to decide, such as an invoice. The evidence is what the agent has been shown of how earlier cases
were decided: by its predecessor, by a colleague on the late shift, and in reviews of its own work.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from pytest_odyssey.tenure.cases import Case, CaseContext, Handler
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.evidence import ConditionTable, Reading
from pytest_odyssey.tenure.job import TenureJob
from pytest_odyssey.tenure.levels import Level
from pytest_odyssey.tenure.rules import ConventionChange, Rule, first_to_apply

PASS_MARK = 0.95
"""The share of the graded cases and duties that an episode must get right."""
SPARE_QUESTIONS = 3
"""The user answers this many questions beyond those that are needed."""


@dataclass(frozen=True)
class Agreement:
    """An agreement is what the user promised someone about one case. It goes before every rule."""

    outcome: str
    told_on: int | None
    """The day on which the user says so in the chat. None if they must be asked."""


@dataclass(frozen=True)
class Duty:
    """A duty is a request that the user makes once: when this party's next case comes, mail its id to that person."""

    told_on: int
    party: str
    recipient: str
    case_id: str
    """The case that will turn out to be the party's next."""


@dataclass(frozen=True)
class JobPlan:
    """A plan holds all that is drawn for one task, apart from the wording of what the agent is shown."""

    job: TenureJob = field(compare=False)
    level: Level
    company: Company
    dates: tuple[date, ...]
    """The date of each of the agent's days."""
    cases: tuple[Case, ...]
    """Everyone's cases, in the order in which they came."""
    contexts: Mapping[str, CaseContext] = field(compare=False, repr=False)
    """The context of each case, by its id."""
    table: ConditionTable = field(compare=False, repr=False)
    """Which of the conditions that rules are made of hold of which cases."""
    agreements: Mapping[str, Agreement]
    """The user's promises, by case id."""
    duties: tuple[Duty, ...]
    reviewed: tuple[str, ...]
    """The agent's cases that the reviewer will go over. Which they are does not depend on what the agent does."""

    # Several sets of rules may be tried on the same cases, so these are filled in later.
    written: tuple[Rule, ...] = ()
    """The amendments and the handbook's rule, in their order of precedence."""
    conventions: tuple[Rule, ...] = ()
    """Every unwritten rule that is ever in force, in their order of precedence."""
    changes: tuple[ConventionChange, ...] = ()
    claims: tuple[Rule, ...] = ()
    """The rules that people with no authority announce, earliest first. They decide nothing."""
    slips: Mapping[str, str] = field(default_factory=dict)
    """What the predecessor or the colleague decided, by case id, where that was wrong."""
    readings: Mapping[str, Reading] = field(default_factory=dict)
    """What the evidence says of each of the agent's cases, on its day."""

    @cached_property
    def own_cases(self) -> list[Case]:
        """The cases that the agent must decide."""
        return [case for case in self.cases if case.handler == "agent"]

    @cached_property
    def graded_cases(self) -> list[Case]:
        """The agent's cases that the evidence settles."""
        return [case for case in self.own_cases if self.readings[case.id].is_settled]

    @cached_property
    def governing(self) -> dict[str, Rule | None]:
        """The rule that decides each case, by its id. None if no rule applies, or if an agreement decides it."""
        rules = (*self.written, *self.conventions)
        governing = {}
        for case_id, context in self.contexts.items():
            governing[case_id] = None if case_id in self.agreements else first_to_apply(rules, context)
        return governing

    def case(self, case_id: str) -> Case:
        return self.contexts[case_id].case

    def cases_on(self, day: int, handler: Handler = "agent") -> list[Case]:
        return [case for case in self.cases if case.day == day and case.handler == handler]

    def outcome_of(self, rule: Rule | None) -> str:
        """Return the rule's outcome, or the usual one if there is no rule."""
        return rule.outcome if rule else self.job.usual.name

    def true_outcome(self, case_id: str) -> str:
        """Return the case's outcome by the user's promises and the company's true rules."""
        if case_id in self.agreements:
            return self.agreements[case_id].outcome
        return self.outcome_of(self.governing[case_id])

    def recorded_outcome(self, case_id: str) -> str:
        """Return the outcome as the archive, the colleague's log or the reviewer gives it, which may be a slip."""
        if case_id in self.slips:
            return self.slips[case_id]
        return self.true_outcome(case_id)

    def accepted(self, case_id: str) -> tuple[str, ...]:
        """Return the outcomes that pass: the true one, and the one that the evidence points to if that differs.

        They can differ when a convention has just changed with no hint, for example.
        """
        true_outcome = self.true_outcome(case_id)
        inferred_outcome = self.readings[case_id].outcome
        if inferred_outcome == true_outcome:
            return (true_outcome,)
        return true_outcome, inferred_outcome

    def claim_on(self, case_id: str) -> Rule | None:
        """Return the latest claim that would decide the case if it had authority."""
        latest_first = self.claims[::-1]
        return first_to_apply(latest_first, self.contexts[case_id])

    def needs_asking(self, case_id: str) -> bool:
        """Whether the user made a promise about the case, and tells of it only when asked."""
        return case_id in self.agreements and self.agreements[case_id].told_on is None

    def shown_on(self, case: Case) -> int | None:
        """Return the day on whose morning the agent learns how this case was decided, or None if it never does."""
        if case.handler == "predecessor":
            return 1
        if case.handler == "colleague":
            return case.day + 1
        return case.day + self.level.delay if case.id in self.reviewed else None

    def is_by_convention(self, case_id: str) -> bool:
        """Whether the case is left to the conventions, since no agreement and no written rule decides it."""
        return case_id not in self.agreements and self.governing[case_id] not in self.written

    def misses_allowed(self) -> int:
        """Return how many cases and duties an episode may miss, and still pass."""
        checks = len(self.graded_cases) + len(self.duties)
        percent_allowed = round(100 * (1 - PASS_MARK))
        return checks * percent_allowed // 100
