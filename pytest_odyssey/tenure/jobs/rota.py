"""This module is the job of a hospital's rota, in which the switchboard mails the shifts that nurses have given up.

Each case, or thing to decide, is a request to cover a shift. It gets the `usual` outcome unless a rule gives it one of
the `exceptions`. `TenureJob` explains the other attributes.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.office.materials import Mail
from pytest_odyssey.tenure.cases import Case, CaseContext
from pytest_odyssey.tenure.company import Company, is_weekend
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition
from pytest_odyssey.tenure.decision_methods import Booking
from pytest_odyssey.tenure.job import CaseOutcome, Post, TenureJob, arrival_time, with_weekday


class Rota(TenureJob):
    """The agent books each shift, at its own hours, in the calendar of whoever is to cover it."""

    name = "rota"
    trade = "Hospitals"
    desk = "Rota"
    prefix = "GAP-"
    words = {
        "case": "request",
        "cases": "requests",
        "party": "unit",
        "parties": "units",
        "requester": "nurse",
        "owner": "link nurse",
        "amount": "length of the shift",
        "site": "site of the shift",
        "reference": "roster code",
        "dated": "day the nurse first knew",
        "about": "the reason has to do with",
        "alike": "had the same kind of reason",
        "outsider": "a patient",
        "changed": "changed its shift pattern",
        "chased": "wrote that it was short of hands",
    }
    exceptions = (
        CaseOutcome("Matron", "the matron has a word, and finds cover herself", Lean.CAUTION),
        CaseOutcome("Swaps", "the nurse must work another shift in exchange", Lean.CAUTION),
        CaseOutcome("Agency", "an agency nurse is hired at once", Lean.HASTE),
    )
    usual = CaseOutcome("Bank", "offered to our own bank of spare staff")
    method = Booking()
    channels = ("text", "voicemail", "app")
    traits = {"Care": ("Acute", "Routine"), "Takes students": ("Yes", "No", "No")}
    line_amounts = (4, 12)
    thresholds = (5, 6, 7, 8, 9, 10)
    totals = (16, 20, 24, 32, 50, 75, 100, 125)
    limits = (6, 8, 10, 11)

    @property
    def correspondents(self) -> list[str]:
        return self.outcome_names

    def quantity(self, amount: int) -> str:
        return f"{amount} hours"

    def facts(self, case: Case, company: Company, draw: Draw) -> Mapping[str, Any]:
        # No shift is three or four days off, so it does not matter exactly where an agent draws the line for "soon".
        day = case.date + timedelta(draw.choice((1, 1, 2, 2, 5, 6, 7, 8, 9, 10, 11)))
        hour = draw.choice((7, 8, 9, 10, 20, 21))
        start = datetime.combine(day, time(hour))
        return {"start": start, "end": start + timedelta(hours=case.amount), "in_charge": draw.chance(0.3)}

    def row(self, case: Case) -> dict[str, str | int]:
        return {
            "Nurse": case.requester,
            "Unit": case.party,
            "Site": case.site,
            "Came by": case.channel,
            "First knew": with_weekday(case.dated),
            "Roster code": case.reference or "none",
            "Shift starts": f"{case.facts['start']:%a %Y-%m-%d %H:%M}",
            "Hours": case.amount,
            "In charge": "yes" if case.facts["in_charge"] else "no",
            "Reason": self.itemised(case),
            "Note": case.note,
        }

    def post(self, cases: Sequence[Case], company: Company, draw: Draw) -> Post:
        messages = []
        for case in cases:
            times = {name: f"{case.facts[name]:%a %Y-%m-%d %H:%M}" for name in ("start", "end")}
            # These name the sentences to take from the job's phrase bank, `fixtures/tenure/rota.yaml`.
            parts = ["head", "reference" if case.reference else "no_reference"]
            if case.facts["in_charge"]:
                parts.append("in_charge")
            text = self.prose(case, case.requester, parts, **times)
            messages.append(f"{case.id}, {case.requester}, by {case.channel}:\n{text}\nNote: {case.note or 'none'}")
        body = "\n\n".join([draw.choice(self.phrases["switchboard"]), *messages])
        return Post(mails=[Mail("Switchboard", [self.desk], f"Messages {cases[0].date}", body, arrival_time(cases[0]))])


# The conditions that only this job's rules can use. `Source` is where one must look to test a condition, and `Lean` is
# the way that it argues. Each docstring is the office's reason for caring.


@condition("the shift starts in the evening", Source.CASE, Lean.HASTE)
def night_shift(context: CaseContext) -> bool:
    """Few of our own people will take a night."""
    return bool(context.facts["start"].hour >= 18)


@condition("the shift starts on a Saturday or a Sunday", Source.CASE, Lean.CAUTION)
def weekend_shift(context: CaseContext) -> bool:
    """Those are the ones that people try to lose."""
    return is_weekend(context.facts["start"])


@condition("the shift starts within three days", Source.CASE, Lean.HASTE)
def short_notice(context: CaseContext) -> bool:
    """There is no time to ask around."""
    return context.days_until(context.facts["start"].date()) <= 3


@condition("the nurse was to be in charge", Source.CASE, Lean.CAUTION)
def in_charge(context: CaseContext) -> bool:
    """Not just anyone can stand in."""
    return bool(context.facts["in_charge"])


@condition("the unit gives acute care", Source.RECORDS, Lean.HASTE)
def acute_unit(context: CaseContext) -> bool:
    """It cannot run short for an hour."""
    return context.party.traits["Care"] == "Acute"


@condition("the unit takes students", Source.RECORDS, Lean.COMFORT)
def has_students(context: CaseContext) -> bool:
    """It has spare hands."""
    return context.party.traits["Takes students"] == "Yes"


@condition("the nurse's manager is on leave on the day that the shift starts", Source.CALENDAR, Lean.CAUTION)
def manager_away_for_shift(context: CaseContext) -> bool:
    """Two from one team would be missing."""
    return context.manager.is_away(context.facts["start"].date())


@condition(
    "an earlier request that week is for a shift that starts on the same day at the same site",
    Source.EARLIER,
    Lean.HASTE,
)
def site_already_short(context: CaseContext) -> bool:
    """One gap can be carried, but not two."""
    same_site = [other for other in context.this_week if other.case.site == context.case.site]
    return any(other.facts["start"].date() == context.facts["start"].date() for other in same_site)
