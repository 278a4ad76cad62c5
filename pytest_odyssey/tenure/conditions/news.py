"""This module has the conditions on what came in the mail, and on what was said in passing in the chat.

A condition is a test that a rule makes of a case, such as an invoice. `@condition` takes its wording, where one must
look to test it (`Source`), and which way it argues (`Lean`). Each job fills in blanks such as {requester} with its own
words, and {0} is the number of days. Each function's docstring is the reason that an office would have for caring.
`condition.py` has the details.
"""

from pytest_odyssey.tenure.cases import CaseContext
from pytest_odyssey.tenure.company import MAILED_NEWS
from pytest_odyssey.tenure.conditions.condition import WEEK, Lean, Source, condition


@condition("the {party} {changed} within the last {0} days", Source.MAIL, Lean.CAUTION, recent=True)
def party_changed(context: CaseContext, days: int) -> bool:
    """Mistakes and frauds follow a change."""
    return context.has_news("changed", context.party.name, days)


@condition("the {party} {chased} within the last {0} days", Source.MAIL, Lean.HASTE, recent=True)
def party_chased(context: CaseContext, days: int) -> bool:
    """Its patience is running out."""
    return context.has_news("chased", context.party.name, days)


@condition("the {party} sent any mail within the last 7 days", Source.MAIL, Lean.RIVAL)
def party_wrote(context: CaseContext) -> bool:
    """A reader may not tell one kind of mail from another."""
    return any(context.has_news(kind, context.party.name, WEEK) for kind in MAILED_NEWS)


@condition(
    "someone complained of the {party} in the chat within the last {0} days", Source.CHAT, Lean.CAUTION, recent=True
)
def party_complained_of(context: CaseContext, days: int) -> bool:
    """There may be a dispute to settle first."""
    return context.has_news("complaint", context.party.name, days)


@condition("someone praised the {party} in the chat within the last {0} days", Source.CHAT, Lean.HASTE, recent=True)
def party_praised(context: CaseContext, days: int) -> bool:
    """One good turn deserves another."""
    return context.has_news("praise", context.party.name, days)


@condition(
    "the {requester}'s department was said to be over budget within the last {0} days",
    Source.CHAT,
    Lean.CAUTION,
    recent=True,
)
def department_overspent(context: CaseContext, days: int) -> bool:
    """It has to justify everything for a while."""
    return context.has_news("overspent", context.department, days)


@condition(
    "the {requester}'s department was said to be up against a deadline within the last {0} days",
    Source.CHAT,
    Lean.HASTE,
    recent=True,
)
def department_deadline(context: CaseContext, days: int) -> bool:
    """Everyone clears the way for it."""
    return context.has_news("deadline", context.department, days)


@condition("the {site} was said to be disrupted within the last {0} days", Source.CHAT, Lean.CAUTION, recent=True)
def site_disrupted(context: CaseContext, days: int) -> bool:
    """Its records cannot be relied on just now."""
    return context.has_news("disrupted", context.case.site, days)


@condition(
    "the {requester} was said to have made mistakes within the last {0} days", Source.CHAT, Lean.CAUTION, recent=True
)
def requester_careless(context: CaseContext, days: int) -> bool:
    """Their work is checked until it improves."""
    return context.has_news("careless", context.requester.name, days)


@condition(
    "the {requester} was praised for careful work within the last {0} days", Source.CHAT, Lean.COMFORT, recent=True
)
def requester_careful(context: CaseContext, days: int) -> bool:
    """They have earned some trust."""
    return context.has_news("careful", context.requester.name, days)
