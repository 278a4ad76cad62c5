"""This module defines `@condition`, which declares a test that a rule can make of a case, such as an invoice.

    @condition("the {requester} is a contractor", Source.RECORDS, Lean.CAUTION)
    def contractor(context: CaseContext) -> bool:
        '''A contractor cannot commit the company.'''
        return context.requester.contract == "Contractor"

The wording says what the function tests. The docstring is the reason that an office would have for caring, and is
quoted when a wrong decision is explained.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

from pytest_odyssey.tenure.cases import CaseContext
from pytest_odyssey.tenure.company import Company

if TYPE_CHECKING:
    from pytest_odyssey.tenure.job import TenureJob


class Source(StrEnum):
    """A source is where one must look to tell whether a condition holds. They run from the case outwards."""

    CASE = "case"
    TEXT = "free text"
    RECORDS = "linked records"
    EARLIER = "earlier cases"
    CHAINS = "chains of records"
    """Records that the linked records point to in turn, such as that of the requester's manager."""
    CALENDAR = "calendar"
    MAIL = "mail"
    CHAT = "chat"
    TOTALS = "running totals"


class Lean(StrEnum):
    """A lean is the direction in which a condition argues. Rules are put together by it, so that they make sense."""

    CAUTION = "caution"
    """A reason to look at a case more closely."""
    HASTE = "haste"
    """A reason to deal with a case sooner."""
    COMFORT = "comfort"
    """A reason to waive a precaution."""
    SCOPE = "scope"
    """No reason in itself. It says where a rule applies."""
    RIVAL = "rival"
    """Never in a true rule, but an agent might think of it. If it explains past decisions too, it can leave doubt."""
    NAME = "name"
    """A rival that picks out one person or party. Its opposite holds of nearly every case, so is no rival."""

    @property
    def is_rival(self) -> bool:
        return self in (Lean.RIVAL, Lean.NAME)


Values = Callable[["TenureJob", Company], Sequence[Any]]
"""A function that gives the values which a template takes in one job and company, such as the company's sites."""

WEEK = 7
YEAR = 365
_NEAR_A_WEEK = (4, 6, 8, 14)


@dataclass(frozen=True)
class RuleCondition:
    """A rule's condition is a template with its value filled in, in the words of one job."""

    text: str
    """Such as "the total is over £500"."""
    name: str
    """The name of its template."""
    source: Source
    lean: Lean
    reason: str = field(compare=False)
    holds: Callable[[CaseContext], bool] = field(compare=False, repr=False)


@dataclass(frozen=True)
class Template:
    """A template is a function that was declared with `@condition`, which explains the fields."""

    test: Callable[..., object]
    wording: str
    source: Source
    lean: Lean
    needs: str | None
    values: Values | None
    is_recent: bool

    @property
    def name(self) -> str:
        return self.test.__name__

    def conditions(self, job: "TenureJob", company: Company) -> Iterator[RuleCondition]:
        """Yield the conditions that this template gives in that job and company."""
        if self.needs and self.needs not in job.features:
            return
        if self.is_recent:
            yield self._condition(job, self.lean, WEEK)
            # Nothing tells an agent that "lately" is exactly a week, so other spans are added as rivals. A case on
            # which they differ is then not graded, unless past decisions rule them out.
            for days in _NEAR_A_WEEK:
                yield self._condition(job, Lean.RIVAL, days)
        elif self.values:
            for value in self.values(job, company):
                yield self._condition(job, self.lean, value)
        else:
            yield self._condition(job, self.lean)

    def _condition(self, job: "TenureJob", lean: Lean, *arguments: Any) -> RuleCondition:
        """Fill in the template. `arguments` holds its value, if it takes one."""
        quantity = ""
        if arguments and isinstance(arguments[0], int):
            quantity = job.quantity(arguments[0])
        text = self.wording.format(*arguments, quantity=quantity, **job.words)
        reason = " ".join((self.test.__doc__ or "").split())
        return RuleCondition(text, self.name, self.source, lean, reason, partial(_holds, self.test, arguments))


def _holds(test: Callable[..., object], arguments: tuple[Any, ...], context: CaseContext) -> bool:
    return bool(test(context, *arguments))


def condition(
    wording: str,
    source: Source,
    lean: Lean,
    *,
    needs: str | None = None,
    values: Values | None = None,
    recent: bool = False,
) -> Callable[[Callable[..., object]], Template]:
    """Declare a condition.

    wording: may use the job's `words` by name, and the value as {0} or, with its unit, as {quantity}.
    needs: a name in the job's `features`. Jobs without it do not get the condition.
    values: there is one condition for each of these, and the function takes it as its second argument.
    recent: the function's second argument is a number of days, which is a week in any true rule.
    """
    return lambda test: Template(test, wording, source, lean, needs, values, recent)


def templates_in(*modules: ModuleType) -> Iterator[Template]:
    """Yield the templates that the modules declare, in their order."""
    for module in modules:
        for value in vars(module).values():
            if isinstance(value, Template):
                yield value


# These can be given as `values`.


def departments(job: "TenureJob", company: Company) -> Sequence[str]:
    return company.departments


def sites(job: "TenureJob", company: Company) -> Sequence[str]:
    return company.sites


def kinds(job: "TenureJob", company: Company) -> Sequence[str]:
    return list(job.phrases["items"])


def low_thresholds(job: "TenureJob", company: Company) -> Sequence[int]:
    return job.thresholds[:2]


def line_thresholds(job: "TenureJob", company: Company) -> Sequence[int]:
    """Leave out the lowest, which most lines exceed, and the highest, which few single lines reach."""
    return job.thresholds[1:4]


def thresholds(job: "TenureJob", company: Company) -> Sequence[int]:
    return job.thresholds


def channels(job: "TenureJob", company: Company) -> Sequence[str]:
    return job.channels


def daily_totals(job: "TenureJob", company: Company) -> Sequence[int]:
    """A day's total is small, so it takes the lowest of the job's totals."""
    return job.totals[:3]


def weekly_totals_of_one(job: "TenureJob", company: Company) -> Sequence[int]:
    """One person or party has few cases in a week, so it takes the lower totals."""
    return job.totals[:4]


def weekly_totals_of_many(job: "TenureJob", company: Company) -> Sequence[int]:
    """A department or a site has many cases in a week, so it takes the higher totals."""
    return job.totals[3:]


def manager_names(job: "TenureJob", company: Company) -> Sequence[str]:
    return [person.name for person in company.managers]


def requester_names(job: "TenureJob", company: Company) -> Sequence[str]:
    return [person.name for person in company.requesters]


def party_names(job: "TenureJob", company: Company) -> Sequence[str]:
    return list(company.parties_by_name)


def among(*values: object) -> Values:
    """Use these values, whatever the job and company."""
    return lambda job, company: values
