"""Conditions on the case itself, and on what its free text means."""

from pytest_odyssey.tenure.cases import Context
from pytest_odyssey.tenure.conditions.condition import Lean, Source, among, condition, kinds, sites


@condition("the {amount} is over {quantity}", Source.CASE, Lean.CAUTION, values=lambda job, _: job.thresholds)
def amount_over(it: Context, amount: int) -> bool:
    """More is at stake."""
    return it.amount > amount


@condition("the {amount} is {quantity} or less", Source.CASE, Lean.COMFORT, values=lambda job, _: job.thresholds[:2])
def amount_small(it: Context, amount: int) -> bool:
    """Checking it would cost more than getting it wrong."""
    return it.amount <= amount


@condition("the {amount} is an exact multiple of 50", Source.CASE, Lean.CAUTION, needs="money")
def amount_round(it: Context) -> bool:
    """A round figure is often an estimate."""
    return it.amount % 50 == 0


@condition("the {site} is {0}", Source.CASE, Lean.SCOPE, values=sites)
def for_site(it: Context, site: str) -> bool:
    """Each site grew its own habits."""
    return it.case.site == site


@condition("it came by {0}", Source.CASE, Lean.SCOPE, values=lambda job, _: job.channels)
def by_channel(it: Context, channel: str) -> bool:
    """Some ways in are checked on entry, and some are not."""
    return it.case.channel == channel


@condition("it gives no {reference}", Source.CASE, Lean.CAUTION)
def no_reference(it: Context) -> bool:
    """There is nothing to match it against."""
    return not it.case.reference


@condition("it has a single line", Source.CASE, Lean.COMFORT, needs="lines")
def single_line(it: Context) -> bool:
    """It can be checked at a glance."""
    return len(it.case.lines) == 1


@condition("it has three lines", Source.CASE, Lean.CAUTION, needs="lines")
def many_lines(it: Context) -> bool:
    """Extras are easily slipped into a longer list."""
    return len(it.case.lines) >= 3


@condition(
    "some single line is over {quantity}",
    Source.CASE,
    Lean.CAUTION,
    needs="lines",
    values=lambda job, _: job.thresholds[1:4],
)
def large_line(it: Context, amount: int) -> bool:
    """One costly thing may count as an asset."""
    return it.case.main_line.amount > amount


@condition("the {dated} is more than {0} days before it came in", Source.CASE, Lean.CAUTION, values=among(5, 7, 10, 14))
def stale(it: Context, days: int) -> bool:
    """Nobody remembers the details any more."""
    return it.days_since(it.case.dated) > days


@condition("the days from the {dated} to its coming in are at most {0}", Source.CASE, Lean.HASTE, values=among(1, 2, 3))
def fresh(it: Context, days: int) -> bool:
    """Whoever is prompt is served promptly."""
    return it.days_since(it.case.dated) <= days


@condition("the {dated} is a Saturday or a Sunday", Source.CASE, Lean.CAUTION)
def dated_on_weekend(it: Context) -> bool:
    """Little ordinary business is done then."""
    return it.case.dated.weekday() >= 5


@condition("the {dated} is in an earlier month", Source.CASE, Lean.HASTE)
def dated_last_month(it: Context) -> bool:
    """That month's figures are waiting for it."""
    return it.case.dated.month != it.date.month


@condition("it has no note", Source.CASE, Lean.CAUTION)
def no_note(it: Context) -> bool:
    """Nobody has said what it is for."""
    return not it.case.note


@condition("{about} {0}", Source.TEXT, Lean.SCOPE, values=kinds)
def about(it: Context, kind: str) -> bool:
    """Each kind of thing has its own budget and its own expert."""
    return kind in it.case.kinds


@condition("its largest line is for {0}", Source.TEXT, Lean.SCOPE, needs="lines", values=kinds)
def mainly_about(it: Context, kind: str) -> bool:
    """A mixed case goes by its largest part."""
    return it.case.main_line.kind == kind


@condition("its lines are for different kinds of thing", Source.TEXT, Lean.CAUTION, needs="lines")
def mixed(it: Context) -> bool:
    """It has to be split between budgets."""
    return len(it.case.kinds) > 1


@condition("the note says that it is urgent", Source.TEXT, Lean.HASTE)
def note_urgent(it: Context) -> bool:
    """Somebody is held up until it is done."""
    return it.case.tone == "urgent"


@condition("the note says that {outsider} is affected", Source.TEXT, Lean.HASTE)
def note_customer(it: Context) -> bool:
    """Outsiders should not see our delays."""
    return it.case.tone == "customer"


@condition("the note says that it is a regular thing", Source.TEXT, Lean.COMFORT)
def note_routine(it: Context) -> bool:
    """It has been through before."""
    return it.case.tone == "routine"


@condition("the note admits that the proper steps were skipped", Source.TEXT, Lean.CAUTION)
def note_apology(it: Context) -> bool:
    """What was skipped then is made up for now."""
    return it.case.tone == "apology"


@condition("the note is unsure of the details", Source.TEXT, Lean.CAUTION)
def note_unsure(it: Context) -> bool:
    """If the writer has doubts, so should we."""
    return it.case.tone == "unsure"
