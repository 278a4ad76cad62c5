"""What has been shown by some morning, and which cases that settles. Grading and `learner` both go by this alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pytest_odyssey.tenure.cases import Context
from pytest_odyssey.tenure.conditions.condition import Lean, RuleCondition
from pytest_odyssey.tenure.inference import CONDITION_COST, RuleSet, Search, Test

_DAYS_BETWEEN_FRESH_LOOKS = 4
"""On the other days the search only goes on from where it was, which takes half the time."""
_HINTED_COST = 1
"""After a hint, "this rule has ended" fits about as well as "it goes on", until a later precedent says otherwise."""


@dataclass(frozen=True)
class Reading:
    """What the evidence says of a case."""

    outcome: str
    is_settled: bool


class ConditionTable:
    """Which conditions hold of which cases. A set of cases is an integer with one bit for each."""

    def __init__(self, conditions: Sequence[RuleCondition]) -> None:
        self.conditions = conditions
        self.cases_where = dict.fromkeys(conditions, 0)
        self.bit: dict[str, int] = {}
        self._of_day: dict[int, int] = {}

    def add(self, contexts: Iterable[Context]) -> None:
        numbered = []
        for context in contexts:
            bit = self.bit[context.case.id] = 1 << len(self.bit)
            self._of_day[context.case.day] = self._of_day.get(context.case.day, 0) | bit
            numbered.append((bit, context))
        for condition in self.conditions:
            holds = condition.holds
            self.cases_where[condition] |= sum(bit for bit, context in numbered if holds(context))

    @property
    def everything(self) -> int:
        return (1 << len(self.bit)) - 1

    def before(self, day: int) -> int:
        return sum(cases for number, cases in self._of_day.items() if number < day)

    def cases(self, ids: Iterable[str]) -> int:
        return sum(self.bit[case_id] for case_id in ids)


class Evidence:
    def __init__(self, table: ConditionTable, outcomes: Sequence[str]) -> None:
        """The outcomes are in their order of precedence, with the usual one last."""
        self._table = table
        self._precedents = dict.fromkeys(outcomes, 0)
        self._hints: set[tuple[int, str]] = set()
        self._contenders: dict[str, Sequence[RuleSet]] = dict.fromkeys(outcomes, ((),))

    def add_precedent(self, case_id: str, outcome: str) -> None:
        """Only for a case that no written rule or private word decided, since that says nothing of the conventions."""
        self._precedents[outcome] |= self._table.bit[case_id]

    def add_hint(self, day: int, outcome: str) -> None:
        """Someone with authority let it be known that the conventions for this outcome change on this day."""
        self._hints.add((day, outcome))

    def read(self, day: int, case_ids: Sequence[str]) -> dict[str, Reading]:
        """Call it once for each day, in order: each search starts from the one before."""
        *exceptions, usual = self._precedents
        answers = dict.fromkeys(case_ids, usual)
        undecided, disputed = self._table.cases(case_ids), 0
        lower = sum(self._precedents.values())
        for outcome in exceptions:
            # A precedent with a higher outcome does not show whether this one applied too.
            lower &= ~self._precedents[outcome]
            search = Search(self._tests(day, outcome), self._precedents[outcome], lower)
            fit = search.fit(self._contenders[outcome], afresh=day % _DAYS_BETWEEN_FRESH_LOOKS == 1)
            self._contenders[outcome] = fit.contenders
            disputed |= fit.disputed & undecided
            for case_id in case_ids:
                if self._table.bit[case_id] & fit.covered & undecided:
                    answers[case_id] = outcome
            undecided &= ~fit.covered
        return {case_id: Reading(answers[case_id], not self._table.bit[case_id] & disputed) for case_id in case_ids}

    def _tests(self, today: int, outcome: str) -> list[Test]:
        """A test keeps its position from day to day."""
        everything = self._table.everything
        tests = []
        for condition, cases in self._table.cases_where.items():
            tests.append(Test(cases))
            if condition.lean is not Lean.NAME:
                tests.append(Test(everything & ~cases))
        for day in range(1, today + 1):
            cost = _HINTED_COST if (day, outcome) in self._hints else CONDITION_COST
            before = self._table.before(day)
            tests += [Test(before, cost, is_period=True), Test(everything & ~before, cost, is_period=True)]
        return tests
