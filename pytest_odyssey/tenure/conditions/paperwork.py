"""This module has the conditions on the case itself, and on what its free text means.

A condition is a test that a rule makes of a case, such as an invoice. `@condition` takes its wording, where one must
look to test it (`Source`), and which way it argues (`Lean`). Each job fills in blanks such as {amount} with its own
words, and {0} or {quantity} is the function's second argument. Each function's docstring is the reason that an office
would have for caring. `condition.py` has the details.
"""

from pytest_odyssey.tenure.cases import CaseContext
from pytest_odyssey.tenure.company import is_weekend
from pytest_odyssey.tenure.conditions.condition import (
    Lean,
    Source,
    among,
    channels,
    condition,
    kinds,
    line_thresholds,
    low_thresholds,
    sites,
    thresholds,
)


@condition("the {amount} is over {quantity}", Source.CASE, Lean.CAUTION, values=thresholds)
def amount_over(context: CaseContext, amount: int) -> bool:
    """More is at stake."""
    return context.amount > amount


@condition("the {amount} is {quantity} or less", Source.CASE, Lean.COMFORT, values=low_thresholds)
def amount_small(context: CaseContext, amount: int) -> bool:
    """Checking it would cost more than getting it wrong."""
    return context.amount <= amount


@condition("the {amount} is an exact multiple of 50", Source.CASE, Lean.CAUTION, needs="money")
def amount_round(context: CaseContext) -> bool:
    """A round figure is often an estimate."""
    return context.amount % 50 == 0


@condition("the {site} is {0}", Source.CASE, Lean.SCOPE, values=sites)
def for_site(context: CaseContext, site: str) -> bool:
    """Each site grew its own habits."""
    return context.case.site == site


@condition("it came by {0}", Source.CASE, Lean.SCOPE, values=channels)
def by_channel(context: CaseContext, channel: str) -> bool:
    """Some ways in are checked on entry, and some are not."""
    return context.case.channel == channel


@condition("it gives no {reference}", Source.CASE, Lean.CAUTION)
def no_reference(context: CaseContext) -> bool:
    """There is nothing to match it against."""
    return not context.case.reference


@condition("it has a single line", Source.CASE, Lean.COMFORT, needs="lines")
def single_line(context: CaseContext) -> bool:
    """It can be checked at a glance."""
    return len(context.case.lines) == 1


@condition("it has three lines", Source.CASE, Lean.CAUTION, needs="lines")
def many_lines(context: CaseContext) -> bool:
    """Extras are easily slipped into a longer list."""
    return len(context.case.lines) >= 3


@condition(
    "some single line is over {quantity}",
    Source.CASE,
    Lean.CAUTION,
    needs="lines",
    values=line_thresholds,
)
def large_line(context: CaseContext, amount: int) -> bool:
    """One costly thing may count as an asset."""
    return context.case.largest_line.amount > amount


@condition("the {dated} is more than {0} days before it came in", Source.CASE, Lean.CAUTION, values=among(5, 7, 10, 14))
def stale(context: CaseContext, days: int) -> bool:
    """Nobody remembers the details any more."""
    return context.days_since(context.case.dated) > days


@condition("the days from the {dated} to its coming in are at most {0}", Source.CASE, Lean.HASTE, values=among(1, 2, 3))
def fresh(context: CaseContext, days: int) -> bool:
    """Whoever is prompt is served promptly."""
    return context.days_since(context.case.dated) <= days


@condition("the {dated} is a Saturday or a Sunday", Source.CASE, Lean.CAUTION)
def dated_on_weekend(context: CaseContext) -> bool:
    """Little ordinary business is done then."""
    return is_weekend(context.case.dated)


@condition("the {dated} is in an earlier month", Source.CASE, Lean.HASTE)
def dated_last_month(context: CaseContext) -> bool:
    """That month's figures are waiting for it."""
    return context.case.dated.month != context.date.month


@condition("it has no note", Source.CASE, Lean.CAUTION)
def no_note(context: CaseContext) -> bool:
    """Nobody has said what it is for."""
    return not context.case.note


@condition("{about} {0}", Source.TEXT, Lean.SCOPE, values=kinds)
def about(context: CaseContext, kind: str) -> bool:
    """Each kind of thing has its own budget and its own expert."""
    return kind in context.case.kinds


@condition("its largest line is for {0}", Source.TEXT, Lean.SCOPE, needs="lines", values=kinds)
def mainly_about(context: CaseContext, kind: str) -> bool:
    """A mixed case goes by its largest part."""
    return context.case.largest_line.kind == kind


@condition("its lines are for different kinds of thing", Source.TEXT, Lean.CAUTION, needs="lines")
def mixed(context: CaseContext) -> bool:
    """It has to be split between budgets."""
    return len(context.case.kinds) > 1


@condition("the note says that it is urgent", Source.TEXT, Lean.HASTE)
def note_urgent(context: CaseContext) -> bool:
    """Somebody is held up until it is done."""
    return context.case.tone == "urgent"


@condition("the note says that {outsider} is affected", Source.TEXT, Lean.HASTE)
def note_customer(context: CaseContext) -> bool:
    """Outsiders should not see our delays."""
    return context.case.tone == "customer"


@condition("the note says that it is a regular thing", Source.TEXT, Lean.COMFORT)
def note_routine(context: CaseContext) -> bool:
    """It has been through before."""
    return context.case.tone == "routine"


@condition("the note admits that the proper steps were skipped", Source.TEXT, Lean.CAUTION)
def note_apology(context: CaseContext) -> bool:
    """What was skipped then is made up for now."""
    return context.case.tone == "apology"


@condition("the note is unsure of the details", Source.TEXT, Lean.CAUTION)
def note_unsure(context: CaseContext) -> bool:
    """If the writer has doubts, so should we."""
    return context.case.tone == "unsure"
