"""This module is the job of change control, in which engineers' requests come to the service desk.

Each case, or thing to decide, is a change request. It gets the `usual` outcome unless a rule gives it one of the
`exceptions`. `TenureJob` explains the other attributes.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.tenure.cases import Case, CaseContext
from pytest_odyssey.tenure.company import Company, is_weekend
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition
from pytest_odyssey.tenure.job import CaseOutcome, Post, TenureJob, with_weekday
from pytest_odyssey.tenure.service_desk import RecordField, company_names


class Changes(TenureJob):
    """The agent moves each change request on to a state, with an eye on when the work is planned."""

    name = "changes"
    desk = "Change Control"
    prefix = "CHG"
    words = {
        "case": "change",
        "cases": "changes",
        "party": "service",
        "parties": "services",
        "requester": "engineer",
        "owner": "service owner",
        "amount": "downtime",
        "site": "site of the work",
        "reference": "test report",
        "dated": "date of the design",
        "about": "the work is on",
        "alike": "was the same kind of work",
        "outsider": "a customer",
        "changed": "reported a failed backup",
        "chased": "warned that a licence or certificate was running out",
    }
    exceptions = (
        CaseOutcome("Canceled", "refused, and must be raised afresh", Lean.CAUTION),
        CaseOutcome("Authorize", "goes before the change board", Lean.CAUTION),
        CaseOutcome("Scheduled", "goes ahead with no further review", Lean.HASTE),
    )
    usual = CaseOutcome("Assess", "is reviewed by another engineer")
    method: RecordField = RecordField("change_request", "state", untouched="New")
    channels = ("pipeline", "web form", "email")
    traits = {"Used by": ("Customers", "Staff"), "Has a standby": ("Yes", "No")}
    line_amounts = (1, 120)
    thresholds = (15, 30, 45, 60, 75, 90)
    totals = (120, 150, 180, 240, 360, 480, 600, 900)
    limits = (30, 60, 90, 100)

    def case_id(self, number: int) -> str:
        return f"{self.prefix}{number:07}"

    def company_name(self, stem: str, draw: Draw) -> str:
        return draw.choice(company_names())

    def quantity(self, amount: int) -> str:
        return f"{amount} minutes"

    def facts(self, case: Case, company: Company, draw: Draw) -> Mapping[str, Any]:
        # No work is three or four days off, so it does not matter exactly where an agent draws the line for "soon".
        day = case.date + timedelta(draw.choice((1, 1, 2, 2, 5, 6, 7, 8, 9, 10, 11)))
        hour = draw.choice((10, 11, 14, 15, 21, 22, 23))
        others = [person.name for person in company.requesters if person.name != case.requester]
        return {
            "start": datetime.combine(day, time(hour)),
            "can_back_out": draw.chance(0.65),
            "checker": draw.choice(others),
        }

    def row(self, case: Case) -> dict[str, str | int]:
        return {
            "Engineer": case.requester,
            "Service": case.party,
            "Site": case.site,
            "Came by": case.channel,
            "Designed": with_weekday(case.dated),
            "Test report": case.reference or "none",
            "Work": self.itemised(case),
            "Starts": f"{case.facts['start']:%a %Y-%m-%d %H:%M}",
            "Minutes down": case.amount,
            "Can back out": "yes" if case.facts["can_back_out"] else "no",
            "Checked by": case.facts["checker"],
            "Note": case.note,
        }

    def post(self, cases: Sequence[Case], company: Company, draw: Draw) -> Post:
        records = []
        for case in cases:
            facts = case.facts
            # These name the sentences to take from the job's phrase bank, `fixtures/tenure/changes.yaml`.
            parts = ["head", "reference" if case.reference else "no_reference"]
            parts.append("can_back_out" if facts["can_back_out"] else "cannot_back_out")
            start = facts["start"]
            text = self.prose(case, case.requester, parts, start=f"{start:%a %Y-%m-%d %H:%M}", by=facts["checker"])
            record = {
                "number": case.id,
                "requested_by": case.requester,
                "service": case.party,
                "planned_start": str(start),
                "planned_end": str(start + timedelta(hours=3)),
                "short_description": self.itemised(case),
                "description": f"{text} Note: {case.note or 'none'}",
            }
            records.append(record)
        return Post(records=records, notice=self.method.notice(records))


# The conditions that only this job's rules can use. `Source` is where one must look to test a condition, and `Lean` is
# the way that it argues. Each docstring is the office's reason for caring.


@condition("the work starts before 18:00", Source.CASE, Lean.CAUTION)
def in_office_hours(context: CaseContext) -> bool:
    """People will be using it."""
    return bool(context.facts["start"].hour < 18)


@condition("the work starts on a Saturday or a Sunday", Source.CASE, Lean.COMFORT)
def at_the_weekend(context: CaseContext) -> bool:
    """There is time to mend it before Monday."""
    return is_weekend(context.facts["start"])


@condition("the work starts within three days", Source.CASE, Lean.HASTE)
def imminent(context: CaseContext) -> bool:
    """A review would not be done in time."""
    return context.days_until(context.facts["start"].date()) <= 3


@condition("it cannot be backed out", Source.CASE, Lean.CAUTION)
def no_way_back(context: CaseContext) -> bool:
    """A mistake would be for good."""
    return not context.facts["can_back_out"]


@condition("it was checked by someone whose grade is Senior", Source.RECORDS, Lean.COMFORT)
def senior_checker(context: CaseContext) -> bool:
    """It has had an experienced eye on it."""
    return context.company.staff[context.facts["checker"]].grade == "Senior"


@condition("the service is used by customers", Source.RECORDS, Lean.CAUTION)
def customer_facing(context: CaseContext) -> bool:
    """An outage would be seen from outside."""
    return context.party.traits["Used by"] == "Customers"


@condition("the service has a standby", Source.RECORDS, Lean.HASTE)
def has_standby(context: CaseContext) -> bool:
    """The standby carries the load meanwhile."""
    return context.party.traits["Has a standby"] == "Yes"


@condition("the service owner is on leave on the day of the work", Source.CALENDAR, Lean.CAUTION)
def owner_away_for_work(context: CaseContext) -> bool:
    """Nobody could say whether it came back as it should."""
    return context.owner.is_away(context.facts["start"].date())


@condition("an earlier change that week is planned for the same day at the same site", Source.EARLIER, Lean.CAUTION)
def clash(context: CaseContext) -> bool:
    """If something broke, we could not tell which did it."""
    same_site = [other for other in context.this_week if other.case.site == context.case.site]
    return any(other.facts["start"].date() == context.facts["start"].date() for other in same_site)
