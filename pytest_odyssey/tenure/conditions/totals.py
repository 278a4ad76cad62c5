"""Conditions on running totals and averages. A total includes the case in hand."""

from pytest_odyssey.tenure.cases import Context
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition


@condition(
    "it takes the {party}'s {cases} that week over {quantity} in all",
    Source.TOTALS,
    Lean.CAUTION,
    values=lambda job, _: job.totals[:4],
)
def partys_week(it: Context, total: int) -> bool:
    """No one party should take so much unseen."""
    return it.total_with(it.party_this_week) > total


@condition(
    "it takes the {requester}'s {cases} that week over {quantity} in all",
    Source.TOTALS,
    Lean.CAUTION,
    values=lambda job, _: job.totals[:4],
)
def requesters_week(it: Context, total: int) -> bool:
    """Small ones add up."""
    return it.total_with(it.requester_this_week) > total


@condition(
    "it takes the department's {cases} that week over {quantity} in all",
    Source.TOTALS,
    Lean.CAUTION,
    values=lambda job, _: job.totals[3:],
)
def departments_week(it: Context, total: int) -> bool:
    """Each department has a weekly allowance."""
    return it.total_with([other for other in it.this_week if other.department == it.department]) > total


@condition(
    "it takes that week's {cases} with the same {site} over {quantity} in all",
    Source.TOTALS,
    Lean.CAUTION,
    values=lambda job, _: job.totals[3:],
)
def sites_week(it: Context, total: int) -> bool:
    """Each site has a weekly allowance."""
    return it.total_with([other for other in it.this_week if other.case.site == it.case.site]) > total


@condition(
    "it takes the department's {cases} that day over {quantity} in all",
    Source.TOTALS,
    Lean.CAUTION,
    values=lambda job, _: job.totals[:3],
)
def departments_day(it: Context, total: int) -> bool:
    """A department should not empty its pot in a day."""
    return it.total_with([other for other in it.today if other.department == it.department]) > total


@condition("it takes the {requester}'s {cases} that week over twice their limit", Source.TOTALS, Lean.CAUTION)
def week_over_twice_the_limit(it: Context) -> bool:
    """A limit would mean nothing if it could be used again and again."""
    return it.total_with(it.requester_this_week) > 2 * it.requester.limit


@condition(
    "it is within the {requester}'s limit alone, but over it together with their previous {case}",
    Source.TOTALS,
    Lean.CAUTION,
)
def split(it: Context) -> bool:
    """That is how a limit is dodged."""
    return it.amount <= it.requester.limit < it.total_with(it.of_requester[-1:])


@condition("the {amount} is above the average of the {party}'s earlier {cases}", Source.TOTALS, Lean.CAUTION)
def above_partys_average(it: Context) -> bool:
    """It is out of the ordinary for them."""
    return it.amount * len(it.of_party) > sum(other.amount for other in it.of_party)


@condition("the {amount} is below the average of the {requester}'s earlier {cases}", Source.TOTALS, Lean.COMFORT)
def below_requesters_average(it: Context) -> bool:
    """They are trusted with more as a rule."""
    return it.amount * len(it.of_requester) < sum(other.amount for other in it.of_requester)


@condition(
    "the {party} has earlier {cases} that week, and this one is larger than all of them", Source.TOTALS, Lean.CAUTION
)
def partys_largest_this_week(it: Context) -> bool:
    """Each new high is looked at."""
    return bool(it.party_this_week) and all(it.amount > other.amount for other in it.party_this_week)


@condition("no earlier {case} that day is as large", Source.TOTALS, Lean.CAUTION)
def largest_today(it: Context) -> bool:
    """The day's largest so far is the spot check."""
    return all(it.amount > other.amount for other in it.today)
