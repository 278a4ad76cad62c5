"""Expense claims. Each day's are the rows of a workbook, and one must weigh them against the caps and the guests."""

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.office.materials import Material, Sheet, Workbook
from pytest_odyssey.tenure.acts import DecisionCell
from pytest_odyssey.tenure.cases import Case, Context
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition
from pytest_odyssey.tenure.job import CaseOutcome, Post, TenureJob, day_shown

_CAPS = {"meals": 80, "transport": 100, "lodging": 120, "stationery": 60, "courses": 110}


class Expenses(TenureJob):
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
    act: DecisionCell = DecisionCell("data/claims", "Decision")
    channels = ("app", "paper", "email")
    traits = {"Sector": ("Private", "Public", "Private"), "Expenses are": ("Rebilled", "Our cost")}
    features = ("money", "lines")
    line_amounts = (10, 140)
    thresholds = (50, 75, 100, 150, 200, 250, 300)
    totals = (250, 300, 400, 500, 750, 1000, 1500, 2000)
    limits = (100, 150, 200, 300)

    def party_names(self, stems: Sequence[str], draw: Draw) -> list[str]:
        return [f"{stem} {draw.choice(self.phrases['firms'])}" for stem in stems]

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
            "Date spent": day_shown(case.dated),
            "Receipt": case.reference or "none",
            "Paid with": case.facts["paid_with"],
            "Spent in": case.facts["currency"],
            "Went with": case.facts["companion"] or "nobody",
            "Lines": self.itemised(case),
            "Total": case.amount,
            "Note": case.note,
        }

    def post(self, cases: Sequence[Case], company: Company, draw: Draw) -> Post:
        rows: list[list[str | int]] = [[*self.columns(cases[0]), self.act.column]]
        rows += [list(self.columns(case).values()) for case in cases]
        path = self.act.path(cases[0])
        return Post(files={path: Workbook([Sheet("Claims", rows)])}, notice=f"Today's claims are in {path}.")

    def reference_files(self, company: Company) -> Mapping[str, Material]:
        return {"data/guide-prices.xlsx": Workbook([Sheet("Guide", [("Kind", "For one line"), *_CAPS.items()])])}


@condition("some line is over the guide price for its kind", Source.RECORDS, Lean.CAUTION)
def over_guide_price(it: Context) -> bool:
    """The guide says what such a thing should cost."""
    return any(line.amount > _CAPS[line.kind] for line in it.case.lines)


@condition("it was paid with cash", Source.CASE, Lean.CAUTION)
def paid_in_cash(it: Context) -> bool:
    """No statement backs it up."""
    return bool(it.facts["paid_with"] == "cash")


@condition("it was paid with an overdraft", Source.CASE, Lean.HASTE)
def overdrawn(it: Context) -> bool:
    """The claimant is paying interest on our money."""
    return bool(it.facts["paid_with"] == "overdraft")


@condition("it was not spent in GBP", Source.CASE, Lean.CAUTION)
def foreign_currency(it: Context) -> bool:
    """The rate of exchange can be chosen kindly."""
    return bool(it.facts["currency"] != "GBP")


@condition("the claimant went with a colleague", Source.CASE, Lean.COMFORT)
def witnessed(it: Context) -> bool:
    """Somebody else saw it spent."""
    return bool(it.facts["companion"])


@condition("the colleague who went along already has a claim of their own that week", Source.EARLIER, Lean.CAUTION)
def companion_claimed(it: Context) -> bool:
    """Both may have claimed for one bill."""
    return any(other.case.requester == it.facts["companion"] for other in it.this_week)


@condition("the client is in the public sector", Source.RECORDS, Lean.CAUTION)
def public_client(it: Context) -> bool:
    """Its bills can be asked for by anyone."""
    return it.party.traits["Sector"] == "Public"


@condition("the client's expenses are rebilled", Source.RECORDS, Lean.HASTE)
def rebilled(it: Context) -> bool:
    """We cannot bill it until we have paid it."""
    return it.party.traits["Expenses are"] == "Rebilled"
