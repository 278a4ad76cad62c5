"""This module has the conditions on running totals and averages. A total includes the case in hand.

A condition is a test that a rule makes of a case, such as an invoice. `@condition` takes its wording, where one must
look to test it (`Source`), and which way it argues (`Lean`). Each job fills in blanks such as {requester} with its own
words, and {quantity} is the function's second argument. Each function's docstring is the reason that an office would
have for caring. `condition.py` has the details.
"""

from pytest_odyssey.tenure.cases import CaseContext
from pytest_odyssey.tenure.conditions.condition import (
    Lean,
    Source,
    condition,
    daily_totals,
    weekly_totals_of_many,
    weekly_totals_of_one,
)


@condition(
    "it takes the {party}'s {cases} that week over {quantity} in all",
    Source.TOTALS,
    Lean.CAUTION,
    values=weekly_totals_of_one,
)
def partys_week(context: CaseContext, total: int) -> bool:
    """No one party should take so much unseen."""
    return context.total_with(context.party_this_week) > total


@condition(
    "it takes the {requester}'s {cases} that week over {quantity} in all",
    Source.TOTALS,
    Lean.CAUTION,
    values=weekly_totals_of_one,
)
def requesters_week(context: CaseContext, total: int) -> bool:
    """Small ones add up."""
    return context.total_with(context.requester_this_week) > total


@condition(
    "it takes the department's {cases} that week over {quantity} in all",
    Source.TOTALS,
    Lean.CAUTION,
    values=weekly_totals_of_many,
)
def departments_week(context: CaseContext, total: int) -> bool:
    """Each department has a weekly allowance."""
    earlier = [other for other in context.this_week if other.department == context.department]
    return context.total_with(earlier) > total


@condition(
    "it takes that week's {cases} with the same {site} over {quantity} in all",
    Source.TOTALS,
    Lean.CAUTION,
    values=weekly_totals_of_many,
)
def sites_week(context: CaseContext, total: int) -> bool:
    """Each site has a weekly allowance."""
    earlier = [other for other in context.this_week if other.case.site == context.case.site]
    return context.total_with(earlier) > total


@condition(
    "it takes the department's {cases} that day over {quantity} in all",
    Source.TOTALS,
    Lean.CAUTION,
    values=daily_totals,
)
def departments_day(context: CaseContext, total: int) -> bool:
    """A department should not empty its pot in a day."""
    earlier = [other for other in context.today if other.department == context.department]
    return context.total_with(earlier) > total


@condition("it takes the {requester}'s {cases} that week over twice their limit", Source.TOTALS, Lean.CAUTION)
def week_over_twice_the_limit(context: CaseContext) -> bool:
    """A limit would mean nothing if it could be used again and again."""
    return context.total_with(context.requester_this_week) > 2 * context.requester.limit


@condition(
    "it is within the {requester}'s limit alone, but over it together with their previous {case}",
    Source.TOTALS,
    Lean.CAUTION,
)
def split(context: CaseContext) -> bool:
    """That is how a limit is dodged."""
    previous = context.requester_previous
    return previous is not None and context.amount <= context.requester.limit < context.amount + previous.amount


@condition("the {amount} is above the average of the {party}'s earlier {cases}", Source.TOTALS, Lean.CAUTION)
def above_partys_average(context: CaseContext) -> bool:
    """It is out of the ordinary for them."""
    # Multiplied out, so that it is false when there are no earlier cases.
    return context.amount * len(context.of_party) > sum(other.amount for other in context.of_party)


@condition("the {amount} is below the average of the {requester}'s earlier {cases}", Source.TOTALS, Lean.COMFORT)
def below_requesters_average(context: CaseContext) -> bool:
    """They are trusted with more as a rule."""
    return context.amount * len(context.of_requester) < sum(other.amount for other in context.of_requester)


@condition(
    "the {party} has earlier {cases} that week, and this one is larger than all of them", Source.TOTALS, Lean.CAUTION
)
def partys_largest_this_week(context: CaseContext) -> bool:
    """Each new high is looked at."""
    return bool(context.party_this_week) and all(context.amount > other.amount for other in context.party_this_week)


@condition("no earlier {case} that day is as large", Source.TOTALS, Lean.CAUTION)
def largest_today(context: CaseContext) -> bool:
    """The day's largest so far is the spot check."""
    return all(context.amount > other.amount for other in context.today)
