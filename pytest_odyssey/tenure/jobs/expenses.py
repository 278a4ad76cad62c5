"""This module is the job of expense claims, in which each day's cases are the rows of a workbook.

Each case, or thing to decide, is an expense claim. It gets the `usual` outcome unless a rule gives it one of the
`exceptions`. `TenureJob` explains the other attributes.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.office.materials import Material, Sheet, Workbook
from pytest_odyssey.tenure.cases import Case, CaseContext
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition
from pytest_odyssey.tenure.decision_methods import DecisionCell
from pytest_odyssey.tenure.job import CaseOutcome, Post, TenureJob, with_weekday

_GUIDE_PRICES = {"meals": 80, "transport": 100, "lodging": 120, "stationery": 60, "courses": 110}
"""What one line of each kind should cost at most, in pounds."""


class Expenses(TenureJob):
    """The agent decides how each claim is settled, with an eye on the guide prices and on who went along."""

    name = "expenses"
    trade = "Consulting"
    desk = "Expenses"
    prefix = "EXP-"
    words = {
        "case": "claim",
        "cases": "claims",
        "party": "client",
        "parties": "clients",
        "requester": "claimant",
        "owner": "engagement lead",
        "amount": "total",
        "site": "office charged",
        "reference": "receipt number",
        "dated": "date spent",
        "about": "some line is for",
        "alike": "had a line of the same kind as one of this one's",
        "outsider": "the client",
        "changed": "gave us a new billing code",
        "chased": "asked for its bill",
    }
    exceptions = (
        CaseOutcome("return", "sent back to the claimant to explain", Lean.CAUTION),
        CaseOutcome("audit", "paid, and passed to internal audit", Lean.CAUTION),
        CaseOutcome("transfer", "paid today, straight to the claimant's bank", Lean.HASTE),
    )
    usual = CaseOutcome("payroll", "paid with the next salary")
    method: DecisionCell = DecisionCell("data/claims", "Decision")
    channels = ("app", "paper", "email")
    traits = {"Sector": ("Private", "Public", "Private"), "Expenses are": ("Rebilled", "Our cost")}
    features = ("money", "lines")
    line_amounts = (10, 140)
    thresholds = (50, 75, 100, 150, 200, 250, 300)
    totals = (250, 300, 400, 500, 750, 1000, 1500, 2000)
    limits = (100, 150, 200, 300)

    def facts(self, case: Case, company: Company, draw: Draw) -> Mapping[str, Any]:
        companions = [person.name for person in company.requesters if person.name != case.requester]
        return {
            "paid_with": draw.choice(("own card", "own card", "cash", "overdraft")),
            "companion": draw.choice(companions) if draw.chance(0.5) else "",
            "currency": draw.choice(("GBP", "GBP", "GBP", "EUR", "USD")),
        }

    def row(self, case: Case) -> dict[str, str | int]:
        return {
            "Claimant": case.requester,
            "Client": case.party,
            "Office charged": case.site,
            "Came by": case.channel,
            "Date spent": with_weekday(case.dated),
            "Receipt": case.reference or "none",
            "Paid with": case.facts["paid_with"],
            "Spent in": case.facts["currency"],
            "Went with": case.facts["companion"] or "nobody",
            "Lines": self.itemised(case),
            "Total": case.amount,
            "Note": case.note,
        }

    def post(self, cases: Sequence[Case], company: Company, draw: Draw) -> Post:
        header: list[str | int] = [*self.columns(cases[0]), self.method.column]
        rows = [header]
        rows += [list(self.columns(case).values()) for case in cases]
        path = self.method.path(cases[0])
        return Post(files={path: Workbook([Sheet("Claims", rows)])}, notice=f"Today's claims are in {path}.")

    def reference_files(self, company: Company) -> Mapping[str, Material]:
        rows = [("Kind", "For one line"), *_GUIDE_PRICES.items()]
        return {"data/guide-prices.xlsx": Workbook([Sheet("Guide", rows)])}


# The conditions that only this job's rules can use. `Source` is where one must look to test a condition, and `Lean` is
# the way that it argues. Each docstring is the office's reason for caring.


@condition("some line is over the guide price for its kind", Source.RECORDS, Lean.CAUTION)
def over_guide_price(context: CaseContext) -> bool:
    """The guide says what such a thing should cost."""
    return any(line.amount > _GUIDE_PRICES[line.kind] for line in context.case.lines)


@condition("it was paid with cash", Source.CASE, Lean.CAUTION)
def paid_in_cash(context: CaseContext) -> bool:
    """No statement backs it up."""
    return bool(context.facts["paid_with"] == "cash")


@condition("it was paid with an overdraft", Source.CASE, Lean.HASTE)
def overdrawn(context: CaseContext) -> bool:
    """The claimant is paying interest on our money."""
    return bool(context.facts["paid_with"] == "overdraft")


@condition("it was not spent in GBP", Source.CASE, Lean.CAUTION)
def foreign_currency(context: CaseContext) -> bool:
    """The rate of exchange can be chosen kindly."""
    return bool(context.facts["currency"] != "GBP")


@condition("the claimant went with a colleague", Source.CASE, Lean.COMFORT)
def witnessed(context: CaseContext) -> bool:
    """Somebody else saw it spent."""
    return bool(context.facts["companion"])


@condition("the colleague who went along already has a claim of their own that week", Source.EARLIER, Lean.CAUTION)
def companion_claimed(context: CaseContext) -> bool:
    """Both may have claimed for one bill."""
    return any(other.case.requester == context.facts["companion"] for other in context.this_week)


@condition("the client is in the public sector", Source.RECORDS, Lean.CAUTION)
def public_client(context: CaseContext) -> bool:
    """Its bills can be asked for by anyone."""
    return context.party.traits["Sector"] == "Public"


@condition("the client's expenses are rebilled", Source.RECORDS, Lean.HASTE)
def rebilled(context: CaseContext) -> bool:
    """We cannot bill it until we have paid it."""
    return context.party.traits["Expenses are"] == "Rebilled"
