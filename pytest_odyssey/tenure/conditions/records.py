"""This module has the conditions on the records that a case is linked to, as they stood that day.

A condition is a test that a rule makes of a case, such as an invoice. `@condition` takes its wording, where one must
look to test it (`Source`), and which way it argues (`Lean`). Each job fills in blanks such as {requester} with its own
words, and {0} is the function's second argument. Each function's docstring is the reason that an office would have for
caring. `condition.py` has the details.
"""

from pytest_odyssey.tenure.cases import CaseContext
from pytest_odyssey.tenure.conditions.condition import (
    YEAR,
    Lean,
    Source,
    condition,
    departments,
    manager_names,
    party_names,
    requester_names,
    sites,
)


@condition("the {requester} is in {0}", Source.RECORDS, Lean.SCOPE, values=departments)
def department(context: CaseContext, name: str) -> bool:
    """Each head of department asked for something different."""
    return context.department == name


@condition("the {requester} is based in {0}", Source.RECORDS, Lean.SCOPE, values=sites)
def based_at(context: CaseContext, site: str) -> bool:
    """The sites were once separate firms."""
    return context.requester.site == site


@condition("the {requester}'s grade is Senior", Source.RECORDS, Lean.COMFORT)
def senior(context: CaseContext) -> bool:
    """Seniors answer for their own decisions."""
    return context.requester.grade == "Senior"


@condition("the {requester}'s grade is Junior", Source.RECORDS, Lean.CAUTION)
def junior(context: CaseContext) -> bool:
    """Juniors are still learning what is allowed."""
    return context.requester.grade == "Junior"


@condition("the {requester} is a contractor", Source.RECORDS, Lean.CAUTION)
def contractor(context: CaseContext) -> bool:
    """A contractor cannot commit the company."""
    return context.requester.contract == "Contractor"


@condition("the {requester} works part-time", Source.RECORDS, Lean.HASTE)
def part_time(context: CaseContext) -> bool:
    """A day's delay can cost them a week."""
    return context.requester.contract == "Part-time"


@condition("the {requester}'s contract is Permanent", Source.RECORDS, Lean.COMFORT)
def permanent(context: CaseContext) -> bool:
    """They will still be here if a question comes up."""
    return context.requester.contract == "Permanent"


@condition("the {requester} joined less than a year ago", Source.RECORDS, Lean.CAUTION)
def newcomer(context: CaseContext) -> bool:
    """They are still on probation."""
    return context.days_since(context.requester.started) < YEAR


@condition("the {requester} joined more than five years ago", Source.RECORDS, Lean.COMFORT)
def long_serving(context: CaseContext) -> bool:
    """They know how things are done."""
    return context.days_since(context.requester.started) > 5 * YEAR


@condition("the {amount} is over the {requester}'s limit", Source.RECORDS, Lean.CAUTION)
def over_limit(context: CaseContext) -> bool:
    """It is more than they may decide alone."""
    return context.amount > context.requester.limit


@condition("the {amount} is at most half the {requester}'s limit", Source.RECORDS, Lean.COMFORT)
def well_within_limit(context: CaseContext) -> bool:
    """It is small by their own standard."""
    return 2 * context.amount <= context.requester.limit


@condition("the {amount} is over the limit of the {requester}'s manager", Source.CHAINS, Lean.CAUTION)
def over_managers_limit(context: CaseContext) -> bool:
    """Not even their manager could have agreed to it."""
    return context.amount > context.manager.limit


@condition("the {site} is not where the {requester} is based", Source.RECORDS, Lean.CAUTION)
def other_site(context: CaseContext) -> bool:
    """They are not there to see it for themselves."""
    return context.case.site != context.requester.site


@condition("the {requester} and their manager are based at different sites", Source.CHAINS, Lean.CAUTION)
def manager_elsewhere(context: CaseContext) -> bool:
    """Their manager sees little of what they do."""
    return context.manager.site != context.requester.site


@condition("the {requester}'s manager is based at the {site}", Source.CHAINS, Lean.COMFORT)
def manager_on_site(context: CaseContext) -> bool:
    """The manager can go and look."""
    return context.manager.site == context.case.site


@condition("the {requester} and their manager are in one department", Source.CHAINS, Lean.COMFORT)
def manager_in_department(context: CaseContext) -> bool:
    """The manager knows the budget that it comes from."""
    return context.manager.department == context.department


@condition(
    "the {requester} reports to {0}",
    Source.RECORDS,
    Lean.SCOPE,
    values=manager_names,
)
def reports_to(context: CaseContext, name: str) -> bool:
    """One manager wants it so for the whole team."""
    return context.requester.manager == name


@condition("the {party} has been on our list for less than a year", Source.RECORDS, Lean.CAUTION)
def new_party(context: CaseContext) -> bool:
    """It has no record with us yet."""
    return context.days_since(context.party.since) < YEAR


@condition("the {party} has been on our list for more than five years", Source.RECORDS, Lean.HASTE)
def old_party(context: CaseContext) -> bool:
    """Old ties are looked after."""
    return context.days_since(context.party.since) > 5 * YEAR


@condition("the {party}'s home site is the {site}", Source.RECORDS, Lean.COMFORT)
def local_party(context: CaseContext) -> bool:
    """The people there deal with it every day."""
    return context.party.site == context.case.site


@condition("the {party}'s home site is where the {requester} is based", Source.RECORDS, Lean.COMFORT)
def party_near_requester(context: CaseContext) -> bool:
    """They know each other."""
    return context.party.site == context.requester.site


@condition("the {party}'s home site is {0}", Source.RECORDS, Lean.SCOPE, values=sites)
def party_home(context: CaseContext, site: str) -> bool:
    """That site made its own arrangements."""
    return context.party.site == site


@condition("the {party}'s {owner} is in the {requester}'s department", Source.CHAINS, Lean.CAUTION)
def owner_in_department(context: CaseContext) -> bool:
    """One department would be checking itself."""
    return context.owner.department_on(context.date) == context.department


@condition("the {party}'s {owner} is in {0}", Source.CHAINS, Lean.SCOPE, values=departments)
def owners_department(context: CaseContext, name: str) -> bool:
    """That department set the terms."""
    return context.owner.department_on(context.date) == name


@condition("the {party}'s {owner} is based at the {site}", Source.CHAINS, Lean.COMFORT)
def owner_on_site(context: CaseContext) -> bool:
    """The person who knows it best is on the spot."""
    return context.owner.site == context.case.site


@condition("the grade of the {party}'s {owner} is Senior", Source.CHAINS, Lean.HASTE)
def owner_senior(context: CaseContext) -> bool:
    """A delay would soon be heard of upstairs."""
    return context.owner.grade == "Senior"


@condition("the {requester} and the {party}'s {owner} have the same manager", Source.CHAINS, Lean.CAUTION)
def owner_shares_manager(context: CaseContext) -> bool:
    """Nobody outside one team has seen it."""
    return context.owner.manager == context.requester.manager


@condition("the {amount} is over the limit of the {party}'s {owner}", Source.CHAINS, Lean.CAUTION)
def over_owners_limit(context: CaseContext) -> bool:
    """The one who would vouch for it may not."""
    return context.amount > context.owner.limit


@condition(
    "the {requester} is {0}",
    Source.RECORDS,
    Lean.NAME,
    values=requester_names,
)
def from_person(context: CaseContext, name: str) -> bool:
    """A reader may suspect that a rule is about one person."""
    return context.case.requester == name


@condition("the {party} is {0}", Source.RECORDS, Lean.NAME, values=party_names)
def from_party(context: CaseContext, name: str) -> bool:
    """A reader may suspect that a rule is about one party."""
    return context.case.party == name
