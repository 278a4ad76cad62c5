"""How a condition is declared: a test of a case, its wording, and as its docstring the reason an office has for it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Any

from pytest_odyssey.tenure.cases import Context
from pytest_odyssey.tenure.company import Company

if TYPE_CHECKING:
    from pytest_odyssey.tenure.job import TenureJob


class Source(StrEnum):
    """Where one must look to tell whether a condition holds, from the nearest place to the farthest."""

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
    """What a condition is a reason for. Rules are put together by it, so that they make sense."""

    CAUTION = "caution"
    HASTE = "haste"
    COMFORT = "comfort"
    """A reason to waive a precaution."""
    SCOPE = "scope"
    """No reason in itself. It says where a rule applies."""
    RIVAL = "rival"
    """Never in a rule. A reader might think of it, so it counts when we ask what else fits the evidence."""
    NAME = "name"
    """A rival that picks out one person or party. Its opposite is true of nearly every case, and is not tried."""

    @property
    def is_rival(self) -> bool:
        return self in (Lean.RIVAL, Lean.NAME)


Values = Callable[["TenureJob", Company], Sequence[Any]]

WEEK = 7
_NEAR_A_WEEK = (4, 6, 8, 14)


@dataclass(frozen=True)
class RuleCondition:
    """A template with its value filled in, in the words of one job."""

    text: str
    name: str
    source: Source
    lean: Lean
    reason: str = field(compare=False)
    holds: Callable[[Context], bool] = field(compare=False, repr=False)


@dataclass(frozen=True)
class Template:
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
        if self.needs and self.needs not in job.features:
            return
        if self.is_recent:
            yield self._condition(job, self.lean, WEEK)
            # Nothing tells a reader that "lately" is exactly a week, so cases at its edge must not be graded.
            for days in _NEAR_A_WEEK:
                yield self._condition(job, Lean.RIVAL, days)
        elif self.values:
            for value in self.values(job, company):
                yield self._condition(job, self.lean, value)
        else:
            yield self._condition(job, self.lean)

    def _condition(self, job: "TenureJob", lean: Lean, *value: Any) -> RuleCondition:
        quantity = job.quantity(value[0]) if value and isinstance(value[0], int) else ""
        text = self.wording.format(*value, quantity=quantity, **job.words)
        reason = " ".join((self.test.__doc__ or "").split())
        return RuleCondition(text, self.name, self.source, lean, reason, partial(_holds, self.test, value))


def _holds(test: Callable[..., object], value: tuple[Any, ...], context: Context) -> bool:
    return bool(test(context, *value))


def condition(
    wording: str,
    source: Source,
    lean: Lean,
    *,
    needs: str | None = None,
    values: Values | None = None,
    recent: bool = False,
) -> Callable[[Callable[..., object]], Template]:
    """Declare a condition. The wording takes the job's words by name, and the value as {0} or as {quantity}.

    Only jobs with the feature that it `needs` have it. With `values`, there is one condition for each value, which the
    test takes as its second argument. If it is `recent`, that argument is a number of days.
    """
    return lambda test: Template(test, wording, source, lean, needs, values, recent)


def templates_in(namespace: Mapping[str, object]) -> list[Template]:
    return [value for value in namespace.values() if isinstance(value, Template)]


def departments(job: "TenureJob", company: Company) -> Sequence[str]:
    return company.departments


def sites(job: "TenureJob", company: Company) -> Sequence[str]:
    return company.sites


def kinds(job: "TenureJob", company: Company) -> Sequence[str]:
    return list(job.phrases["items"])


def among(*values: object) -> Values:
    return lambda job, company: values
