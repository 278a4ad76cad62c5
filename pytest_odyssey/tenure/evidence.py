"""This module keeps the precedents that have been shown so far, and says what they imply for new cases.

A precedent is a past case, such as an invoice, with the outcome that it got. From these the job's conventions, which
are its unwritten rules, are inferred. Both grading and the `learner` agent go by this. It never sees the true rules.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pytest_odyssey.tenure.cases import CaseContext
from pytest_odyssey.tenure.conditions.condition import Lean, RuleCondition
from pytest_odyssey.tenure.inference import CONDITION_COST, Predicate, RuleSearch, RuleSet

_DAYS_BETWEEN_FRESH_SEARCHES = 4
"""On the other days the search only goes on from where it was, which takes half the time."""
_HINTED_COST = 1
"""The search's penalty for a rule that starts or ends on a day for which the user hinted at a change.

It is so low that "this rule has ended" fits about as well as "it goes on", until a later precedent says otherwise.
"""


@dataclass(frozen=True)
class Reading:
    """A reading is what the evidence says of one case."""

    outcome: str
    """The outcome by the rules that fit the evidence best."""
    is_settled: bool
    """Whether all the rules that fit about equally well agree on it. Only then is the case graded."""


class ConditionTable:
    """The table records which conditions hold of which cases.

    A set of cases is a bit set: an integer with one bit for each case, in the order in which they were added.
    """

    def __init__(self, conditions: Sequence[RuleCondition]) -> None:
        self.conditions = conditions
        self.cases_where = dict.fromkeys(conditions, 0)
        """For each condition, the set of cases of which it holds."""
        self.bit: dict[str, int] = {}
        """For each case's id, the set that holds that case alone."""
        self._cases_by_day: dict[int, int] = {}

    def add(self, contexts: Iterable[CaseContext]) -> None:
        """Give each case the next bit, and try every condition on it."""
        added = []
        for context in contexts:
            case = context.case
            bit = 1 << len(self.bit)
            self.bit[case.id] = bit
            self._cases_by_day[case.day] = self._cases_by_day.get(case.day, 0) | bit
            added.append((bit, context))
        for condition in self.conditions:
            holds = condition.holds
            self.cases_where[condition] |= sum(bit for bit, context in added if holds(context))

    @property
    def everything(self) -> int:
        """The set of all cases."""
        return (1 << len(self.bit)) - 1

    def before(self, day: int) -> int:
        """Return the set of the cases that came before that day."""
        return sum(cases for number, cases in self._cases_by_day.items() if number < day)

    def cases(self, ids: Iterable[str]) -> int:
        """Return the set of the cases with these ids."""
        return sum(self.bit[case_id] for case_id in ids)


class Evidence:
    """The evidence is the precedents and hints that have been shown, from which the conventions can be inferred."""

    def __init__(self, table: ConditionTable, outcomes: Sequence[str]) -> None:
        """The outcomes are in their order of precedence, with the usual one last."""
        self._table = table
        self._precedents = dict.fromkeys(outcomes, 0)
        """For each outcome, the set of cases that were shown to have it."""
        self._hints: set[tuple[int, str]] = set()
        no_rules: RuleSet = ()
        self._contenders: dict[str, Sequence[RuleSet]] = dict.fromkeys(outcomes, (no_rules,))
        """For each outcome, the best rule sets of the last search, from which the next one starts."""

    def add_precedent(self, case_id: str, outcome: str) -> None:
        """Record a case's outcome. Leave out one that a written rule or a promise decided: it shows no convention."""
        self._precedents[outcome] |= self._table.bit[case_id]

    def add_hint(self, day: int, outcome: str) -> None:
        """Record the user's hint that the conventions for this outcome change on this day."""
        self._hints.add((day, outcome))

    def read(self, day: int, case_ids: Sequence[str]) -> dict[str, Reading]:
        """Return the reading of each of a day's cases. Call it once for each day, in order.

        The rules of each outcome are sought separately, highest first, and a case gets the first that covers it.
        """
        *exceptions, usual = self._precedents
        outcomes = dict.fromkeys(case_ids, usual)
        undecided = self._table.cases(case_ids)
        disputed = 0
        lower_precedents = sum(self._precedents.values())
        for outcome in exceptions:
            # Only lower outcomes count against a rule: under a higher one, it may have applied and been overruled.
            lower_precedents &= ~self._precedents[outcome]
            search = RuleSearch(self._predicates(day, outcome), self._precedents[outcome], lower_precedents)
            fit = search.fit(self._contenders[outcome], afresh=day % _DAYS_BETWEEN_FRESH_SEARCHES == 1)
            self._contenders[outcome] = fit.contenders

            disputed |= fit.disputed & undecided
            for case_id in case_ids:
                if self._table.bit[case_id] & fit.covered & undecided:
                    outcomes[case_id] = outcome
            undecided &= ~fit.covered

        readings = {}
        for case_id, outcome in outcomes.items():
            is_disputed = bool(self._table.bit[case_id] & disputed)
            readings[case_id] = Reading(outcome, is_settled=not is_disputed)
        return readings

    def _predicates(self, today: int, outcome: str) -> list[Predicate]:
        """Return all that a rule may be made of: the conditions, their opposites, and "before" or "from" each day.

        Yesterday's rule sets name these by position, so a new day's are added only at the end.
        """
        everything = self._table.everything
        predicates = []
        for condition, cases in self._table.cases_where.items():
            predicates.append(Predicate(cases))
            if condition.lean is not Lean.NAME:  # "anyone but this person" would hold of nearly every case
                predicates.append(Predicate(everything & ~cases))
        for day in range(1, today + 1):
            cost = _HINTED_COST if (day, outcome) in self._hints else CONDITION_COST
            before = self._table.before(day)
            predicates.append(Predicate(before, cost, is_period=True))
            predicates.append(Predicate(everything & ~before, cost, is_period=True))
        return predicates
