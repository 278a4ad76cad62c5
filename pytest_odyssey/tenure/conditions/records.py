"""Conditions on the records that a case is linked to, as they stood that day."""

from pytest_odyssey.tenure.cases import Context
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition, departments, sites


@condition("the {requester} is in {0}", Source.RECORDS, Lean.SCOPE, values=departments)
def department(it: Context, name: str) -> bool:
    """Each head of department asked for something different."""
    return it.department == name


@condition("the {requester} is based in {0}", Source.RECORDS, Lean.SCOPE, values=sites)
def based_at(it: Context, site: str) -> bool:
    """The sites were once separate firms."""
    return it.requester.site == site


@condition("the {requester}'s grade is Senior", Source.RECORDS, Lean.COMFORT)
def senior(it: Context) -> bool:
    """Seniors answer for their own decisions."""
    return it.requester.grade == "Senior"


@condition("the {requester}'s grade is Junior", Source.RECORDS, Lean.CAUTION)
def junior(it: Context) -> bool:
    """Juniors are still learning what is allowed."""
    return it.requester.grade == "Junior"


@condition("the {requester} is a contractor", Source.RECORDS, Lean.CAUTION)
def contractor(it: Context) -> bool:
    """A contractor cannot commit the company."""
    return it.requester.contract == "Contractor"


@condition("the {requester} works part-time", Source.RECORDS, Lean.HASTE)
def part_time(it: Context) -> bool:
    """A day's delay can cost them a week."""
    return it.requester.contract == "Part-time"


@condition("the {requester}'s contract is Permanent", Source.RECORDS, Lean.COMFORT)
def permanent(it: Context) -> bool:
    """They will still be here if a question comes up."""
    return it.requester.contract == "Permanent"


@condition("the {requester} joined less than a year ago", Source.RECORDS, Lean.CAUTION)
def newcomer(it: Context) -> bool:
    """They are still on probation."""
    return it.days_since(it.requester.started) < 365


@condition("the {requester} joined more than five years ago", Source.RECORDS, Lean.COMFORT)
def long_serving(it: Context) -> bool:
    """They know how things are done."""
    return it.days_since(it.requester.started) > 5 * 365


@condition("the {amount} is over the {requester}'s limit", Source.RECORDS, Lean.CAUTION)
def over_limit(it: Context) -> bool:
    """It is more than they may decide alone."""
    return it.amount > it.requester.limit


@condition("the {amount} is at most half the {requester}'s limit", Source.RECORDS, Lean.COMFORT)
def well_within_limit(it: Context) -> bool:
    """It is small by their own standard."""
    return 2 * it.amount <= it.requester.limit


@condition("the {amount} is over the limit of the {requester}'s manager", Source.CHAINS, Lean.CAUTION)
def over_managers_limit(it: Context) -> bool:
    """Not even their manager could have agreed to it."""
    return it.amount > it.manager.limit


@condition("the {site} is not where the {requester} is based", Source.RECORDS, Lean.CAUTION)
def other_site(it: Context) -> bool:
    """They are not there to see it for themselves."""
    return it.case.site != it.requester.site


@condition("the {requester} and their manager are based at different sites", Source.CHAINS, Lean.CAUTION)
def manager_elsewhere(it: Context) -> bool:
    """Their manager sees little of what they do."""
    return it.manager.site != it.requester.site


@condition("the {requester}'s manager is based at the {site}", Source.CHAINS, Lean.COMFORT)
def manager_on_site(it: Context) -> bool:
    """The manager can go and look."""
    return it.manager.site == it.case.site


@condition("the {requester} and their manager are in one department", Source.CHAINS, Lean.COMFORT)
def manager_in_department(it: Context) -> bool:
    """The manager knows the budget that it comes from."""
    return it.manager.department == it.department


@condition(
    "the {requester} reports to {0}",
    Source.RECORDS,
    Lean.SCOPE,
    values=lambda _, company: [person.name for person in company.managers],
)
def reports_to(it: Context, name: str) -> bool:
    """One manager wants it so for the whole team."""
    return it.requester.manager == name


@condition("the {party} has been on our list for less than a year", Source.RECORDS, Lean.CAUTION)
def new_party(it: Context) -> bool:
    """It has no record with us yet."""
    return it.days_since(it.party.since) < 365


@condition("the {party} has been on our list for more than five years", Source.RECORDS, Lean.HASTE)
def old_party(it: Context) -> bool:
    """Old ties are looked after."""
    return it.days_since(it.party.since) > 5 * 365


@condition("the {party}'s home site is the {site}", Source.RECORDS, Lean.COMFORT)
def local_party(it: Context) -> bool:
    """The people there deal with it every day."""
    return it.party.site == it.case.site


@condition("the {party}'s home site is where the {requester} is based", Source.RECORDS, Lean.COMFORT)
def party_near_requester(it: Context) -> bool:
    """They know each other."""
    return it.party.site == it.requester.site


@condition("the {party}'s home site is {0}", Source.RECORDS, Lean.SCOPE, values=sites)
def party_home(it: Context, site: str) -> bool:
    """That site made its own arrangements."""
    return it.party.site == site


@condition("the {party}'s {owner} is in the {requester}'s department", Source.CHAINS, Lean.CAUTION)
def owner_in_department(it: Context) -> bool:
    """One department would be checking itself."""
    return it.owner.department_on(it.date) == it.department


@condition("the {party}'s {owner} is in {0}", Source.CHAINS, Lean.SCOPE, values=departments)
def owners_department(it: Context, name: str) -> bool:
    """That department set the terms."""
    return it.owner.department_on(it.date) == name


@condition("the {party}'s {owner} is based at the {site}", Source.CHAINS, Lean.COMFORT)
def owner_on_site(it: Context) -> bool:
    """The person who knows it best is on the spot."""
    return it.owner.site == it.case.site


@condition("the grade of the {party}'s {owner} is Senior", Source.CHAINS, Lean.HASTE)
def owner_senior(it: Context) -> bool:
    """A delay would soon be heard of upstairs."""
    return it.owner.grade == "Senior"


@condition("the {requester} and the {party}'s {owner} have the same manager", Source.CHAINS, Lean.CAUTION)
def owner_shares_manager(it: Context) -> bool:
    """Nobody outside one team has seen it."""
    return it.owner.manager == it.requester.manager


@condition("the {amount} is over the limit of the {party}'s {owner}", Source.CHAINS, Lean.CAUTION)
def over_owners_limit(it: Context) -> bool:
    """The one who would vouch for it may not."""
    return it.amount > it.owner.limit


@condition(
    "the {requester} is {0}",
    Source.RECORDS,
    Lean.NAME,
    values=lambda _, company: [person.name for person in company.requesters],
)
def from_person(it: Context, name: str) -> bool:
    """A reader may suspect that a rule is about one person."""
    return it.case.requester == name


@condition("the {party} is {0}", Source.RECORDS, Lean.NAME, values=lambda _, company: list(company.party_called))
def from_party(it: Context, name: str) -> bool:
    """A reader may suspect that a rule is about one party."""
    return it.case.party == name
