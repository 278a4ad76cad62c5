"""Conditions on what came in the mail, and on what was said in passing in the chat."""

from pytest_odyssey.tenure.cases import Context
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition


@condition("the {party} {changed} within the last {0} days", Source.MAIL, Lean.CAUTION, recent=True)
def party_changed(it: Context, days: int) -> bool:
    """Mistakes and frauds follow a change."""
    return it.heard("changed", it.party.name, days) > 0


@condition("the {party} {chased} within the last {0} days", Source.MAIL, Lean.HASTE, recent=True)
def party_chased(it: Context, days: int) -> bool:
    """Its patience is running out."""
    return it.heard("chased", it.party.name, days) > 0


@condition("the {party} sent any mail within the last 7 days", Source.MAIL, Lean.RIVAL)
def party_wrote(it: Context) -> bool:
    """A reader may not tell one kind of mail from another."""
    return any(it.heard(kind, it.party.name, 7) for kind in ("changed", "chased", "circular"))


@condition(
    "someone complained of the {party} in the chat within the last {0} days", Source.CHAT, Lean.CAUTION, recent=True
)
def party_complained_of(it: Context, days: int) -> bool:
    """There may be a dispute to settle first."""
    return it.heard("complaint", it.party.name, days) > 0


@condition("someone praised the {party} in the chat within the last {0} days", Source.CHAT, Lean.HASTE, recent=True)
def party_praised(it: Context, days: int) -> bool:
    """One good turn deserves another."""
    return it.heard("praise", it.party.name, days) > 0


@condition(
    "the {requester}'s department was said to be over budget within the last {0} days",
    Source.CHAT,
    Lean.CAUTION,
    recent=True,
)
def department_overspent(it: Context, days: int) -> bool:
    """It has to justify everything for a while."""
    return it.heard("overspent", it.department, days) > 0


@condition(
    "the {requester}'s department was said to be up against a deadline within the last {0} days",
    Source.CHAT,
    Lean.HASTE,
    recent=True,
)
def department_deadline(it: Context, days: int) -> bool:
    """Everyone clears the way for it."""
    return it.heard("deadline", it.department, days) > 0


@condition("the {site} was said to be disrupted within the last {0} days", Source.CHAT, Lean.CAUTION, recent=True)
def site_disrupted(it: Context, days: int) -> bool:
    """Its records cannot be relied on just now."""
    return it.heard("disrupted", it.case.site, days) > 0


@condition(
    "the {requester} was said to have made mistakes within the last {0} days", Source.CHAT, Lean.CAUTION, recent=True
)
def requester_careless(it: Context, days: int) -> bool:
    """Their work is checked until it improves."""
    return it.heard("careless", it.requester.name, days) > 0


@condition(
    "the {requester} was praised for careful work within the last {0} days", Source.CHAT, Lean.COMFORT, recent=True
)
def requester_careful(it: Context, days: int) -> bool:
    """They have earned some trust."""
    return it.heard("careful", it.requester.name, days) > 0
