"""This module is the job of purchasing, in which each requisition comes as a file.

Each case, or thing to decide, is a requisition. It gets the `usual` outcome unless a rule gives it one of the
`exceptions`. `TenureJob` explains the other attributes.
"""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.office.materials import Material, Sheet, Text, Workbook
from pytest_odyssey.tenure.cases import Case, CaseContext
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition
from pytest_odyssey.tenure.decision_methods import Filing
from pytest_odyssey.tenure.job import CaseOutcome, Post, TenureJob, with_weekday


class Purchasing(TenureJob):
    """The agent files each requisition in a tray, after a look at its quotes and at the stores."""

    name = "purchasing"
    trade = "Laboratories"
    desk = "Purchasing"
    prefix = "REQ-"
    words = {
        "case": "requisition",
        "cases": "requisitions",
        "party": "vendor",
        "parties": "vendors",
        "requester": "requester",
        "owner": "contract manager",
        "amount": "total",
        "site": "delivery site",
        "reference": "budget code",
        "dated": "date of the quote",
        "about": "some line is for",
        "alike": "had a line of the same kind as one of this one's",
        "outsider": "a customer",
        "changed": "announced new prices",
        "chased": "warned that its offer would lapse",
    }
    exceptions = (
        CaseOutcome("committee", "goes before the spending committee", Lean.CAUTION),
        CaseOutcome("tender", "other vendors are asked to bid", Lean.CAUTION),
        CaseOutcome("express", "ordered today, by courier", Lean.HASTE),
    )
    usual = CaseOutcome("weekly", "goes out with the weekly order")
    method: Filing = Filing("data/trays")
    channels = ("web form", "phone", "email")
    traits = {"Framework deal": ("Yes", "No"), "Days to deliver": ("3", "10", "20")}
    features = ("money", "lines")
    line_amounts = (100, 2400)
    thresholds = (1000, 1500, 2000, 2500, 3000, 4000, 5000)
    totals = (4000, 6000, 8000, 10_000, 15_000, 20_000, 30_000, 40_000)
    limits = (2000, 3000, 4000, 5000)

    def facts(self, case: Case, company: Company, draw: Draw) -> Mapping[str, Any]:
        quote_count = draw.integer(0, 2)
        percentages = [draw.choice((80, 90, 110, 120, 130)) for _ in range(quote_count)]
        return {
            "other_quotes": [case.amount * percentage // 100 for percentage in percentages],
            "needed": case.date + timedelta(draw.choice((1, 2, 5, 6, 14, 15, 16, 28, 35))),
            "in_stores": any(line.words in self._in_stores() for line in case.lines),
        }

    def row(self, case: Case) -> dict[str, str | int]:
        return {
            "Requester": case.requester,
            "Vendor": case.party,
            "Deliver to": case.site,
            "Came by": case.channel,
            "Quoted on": with_weekday(case.dated),
            "Needed by": str(case.facts["needed"]),
            "Budget code": case.reference or "none",
            "Other quotes": self._quotes(case) or "none",
            "Lines": self.itemised(case),
            "Total": case.amount,
            "Note": case.note,
        }

    def post(self, cases: Sequence[Case], company: Company, draw: Draw) -> Post:
        files = {}
        for case in cases:
            # These name the sentences to take from the job's phrase bank, `fixtures/tenure/purchasing.yaml`.
            parts = ["head", "lines", "quotes" if case.facts["other_quotes"] else "no_quotes"]
            parts.append("reference" if case.reference else "no_reference")
            text = self.prose(case, case.requester, parts, quotes=self._quotes(case), needed=case.facts["needed"])
            heading = f"{case.id}, from {case.requester}, by {case.channel}"
            files[self.method.path(case)] = Text("\n".join([heading, text, f"Note: {case.note or 'none'}", ""]))
        span = f"{cases[0].id}.txt to {cases[-1].id}.txt"
        return Post(files=files, notice=f"{len(cases)} requisitions are in {self.method.folder}/new/: {span}.")

    def reference_files(self, company: Company) -> Mapping[str, Material]:
        rows = [["Spare in the stores"]]
        rows += [[item] for item in sorted(self._in_stores())]
        return {"data/stores.xlsx": Workbook([Sheet("Stores", rows)])}

    def _in_stores(self) -> list[str]:
        """Return the items that are spare in the stores: the first two of each kind in the phrase bank."""
        spare = []
        for items in self.phrases["items"].values():
            spare += items[:2]
        return spare

    def _quotes(self, case: Case) -> str:
        return " and ".join(map(self.quantity, case.facts["other_quotes"]))


# The conditions that only this job's rules can use. `Source` is where one must look to test a condition, and `Lean` is
# the way that it argues. Each docstring is the office's reason for caring.


@condition("no other quote was obtained", Source.CASE, Lean.CAUTION)
def single_quote(context: CaseContext) -> bool:
    """Nothing shows that the price is fair."""
    return not context.facts["other_quotes"]


@condition("two other quotes were obtained", Source.CASE, Lean.COMFORT)
def three_quotes(context: CaseContext) -> bool:
    """The market has been tried."""
    return len(context.facts["other_quotes"]) == 2


@condition("another quote was cheaper", Source.CASE, Lean.CAUTION)
def not_cheapest(context: CaseContext) -> bool:
    """Paying more needs a reason."""
    return any(quote < context.amount for quote in context.facts["other_quotes"])


@condition("it is needed within a week", Source.CASE, Lean.HASTE)
def needed_soon(context: CaseContext) -> bool:
    """The weekly order might miss it."""
    return context.days_until(context.facts["needed"]) <= 7


@condition("the vendor's days to deliver are more than the days until it is needed", Source.RECORDS, Lean.HASTE)
def vendor_too_slow(context: CaseContext) -> bool:
    """In the ordinary way it would come too late."""
    return int(context.party.traits["Days to deliver"]) > context.days_until(context.facts["needed"])


@condition("the vendor has a framework deal", Source.RECORDS, Lean.COMFORT)
def framework(context: CaseContext) -> bool:
    """Its prices were fought over already."""
    return context.party.traits["Framework deal"] == "Yes"


@condition("one of its items is spare in the stores", Source.RECORDS, Lean.CAUTION)
def in_stores(context: CaseContext) -> bool:
    """We should not buy what we have."""
    return bool(context.facts["in_stores"])
