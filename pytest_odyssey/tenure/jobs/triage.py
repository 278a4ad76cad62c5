"""This module is the job of ticket triage, in which incidents come to the service desk.

Each case, or thing to decide, is an incident. It gets the `usual` outcome unless a rule gives it one of the
`exceptions`. `TenureJob` explains the other attributes.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.tenure.cases import Case, CaseContext
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition
from pytest_odyssey.tenure.job import CaseOutcome, Post, TenureJob, with_weekday
from pytest_odyssey.tenure.service_desk import RecordField, company_names


class Triage(TenureJob):
    """The agent assigns each incident to a group. The records that explain the choice are in the office."""

    name = "triage"
    desk = "Triage"
    prefix = "INC"
    words = {
        "case": "incident",
        "cases": "incidents",
        "party": "service",
        "parties": "services",
        "requester": "caller",
        "owner": "service owner",
        "amount": "number of people affected",
        "site": "location",
        "reference": "asset tag",
        "dated": "day it was first noticed",
        "about": "the trouble is with",
        "alike": "was the same kind of trouble",
        "outsider": "a customer",
        "changed": "gave notice of a new release",
        "chased": "sent a warning that it was near capacity",
    }
    exceptions = (
        CaseOutcome("Security", "treats it as a possible attack", Lean.CAUTION),
        CaseOutcome("Engineering", "looks for a deeper cause", Lean.CAUTION),
        CaseOutcome("Rapid Response", "drops everything for it", Lean.HASTE),
    )
    usual = CaseOutcome("Helpdesk", "takes it in its turn")
    method: RecordField = RecordField("incident", "assignment_group")
    channels = ("Phone", "Email", "Self-service")
    traits = {"Criticality": ("Vital", "Ordinary", "Ordinary"), "Holds personal data": ("Yes", "No")}
    line_amounts = (1, 60)
    thresholds = (5, 10, 20, 25, 30, 40, 50)
    totals = (50, 75, 100, 150, 200, 300, 400, 500)
    limits = (20, 30, 40, 50)

    def case_id(self, number: int) -> str:
        return f"{self.prefix}{number:07}"

    def company_name(self, stem: str, draw: Draw) -> str:
        return draw.choice(company_names())

    def quantity(self, amount: int) -> str:
        return str(amount)

    def facts(self, case: Case, company: Company, draw: Draw) -> Mapping[str, Any]:
        return {"workaround": draw.chance(0.4), "restarted": draw.chance(0.5), "at_home": draw.chance(0.3)}

    def row(self, case: Case) -> dict[str, str | int]:
        return {
            "Caller": case.requester,
            "Service": case.party,
            "Location": case.site,
            "Channel": case.channel,
            "First noticed": with_weekday(case.dated),
            "Asset tag": case.reference or "none",
            "Trouble": self.itemised(case),
            "People affected": case.amount,
            "Workaround": "yes" if case.facts["workaround"] else "no",
            "Restarted": "yes" if case.facts["restarted"] else "no",
            "Caller is": "at home" if case.facts["at_home"] else "in the office",
            "Note": case.note,
        }

    def post(self, cases: Sequence[Case], company: Company, draw: Draw) -> Post:
        records = []
        for case in cases:
            # These name the sentences to take from the job's phrase bank, `fixtures/tenure/triage.yaml`.
            parts = ["head", "reference" if case.reference else "no_reference"]
            for fact, holds in case.facts.items():
                parts.append(fact if holds else f"not_{fact}")
            text = self.prose(case, case.requester, parts)
            record = {
                "number": case.id,
                "caller": case.requester,
                "service": case.party,
                "location": case.site,
                "channel": case.channel,
                "short_description": self.itemised(case),
                "description": f"{text} Note: {case.note or 'none'}",
            }
            records.append(record)
        return Post(records=records, notice=self.method.notice(records))


# The conditions that only this job's rules can use. `Source` is where one must look to test a condition, and `Lean` is
# the way that it argues. Each docstring is the office's reason for caring.


@condition("there is a workaround", Source.CASE, Lean.COMFORT)
def has_workaround(context: CaseContext) -> bool:
    """People can get on in the meantime."""
    return bool(context.facts["workaround"])


@condition("a restart has been tried", Source.CASE, Lean.CAUTION)
def survived_restart(context: CaseContext) -> bool:
    """The easy cure has failed."""
    return bool(context.facts["restarted"])


@condition("the caller is at home", Source.CASE, Lean.CAUTION)
def caller_at_home(context: CaseContext) -> bool:
    """We cannot see what they are connected to."""
    return bool(context.facts["at_home"])


@condition("the service's criticality is Vital", Source.RECORDS, Lean.HASTE)
def vital_service(context: CaseContext) -> bool:
    """The company stops when it does."""
    return context.party.traits["Criticality"] == "Vital"


@condition("the service holds personal data", Source.RECORDS, Lean.CAUTION)
def personal_data(context: CaseContext) -> bool:
    """A leak would have to be reported."""
    return context.party.traits["Holds personal data"] == "Yes"


@condition("the same kind of trouble was already reported that day from another location", Source.EARLIER, Lean.CAUTION)
def spreading(context: CaseContext) -> bool:
    """It is not a local fault."""
    return any(
        other.case.kinds == context.case.kinds and other.case.site != context.case.site for other in context.today
    )


@condition("the service's previous incident had no workaround", Source.EARLIER, Lean.HASTE)
def previous_without_workaround(context: CaseContext) -> bool:
    """Its users have suffered enough."""
    return context.party_previous is not None and not context.party_previous.facts["workaround"]
