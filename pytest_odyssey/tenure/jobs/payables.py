"""This module is the job of accounts payable, in which each morning's invoices come by mail in one PDF.

Each case, or thing to decide, is an invoice. It gets the `usual` outcome unless a rule gives it one of the
`exceptions`. `TenureJob` explains the other attributes.
"""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.office.materials import Block, Heading, Mail, Pdf
from pytest_odyssey.tenure.cases import Case, CaseContext
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition
from pytest_odyssey.tenure.decision_methods import LedgerRow
from pytest_odyssey.tenure.job import CaseOutcome, Post, TenureJob, arrival_time, with_weekday


class Payables(TenureJob):
    """The agent decides how each invoice is paid, and enters that in the ledger."""

    name = "payables"
    trade = "Instruments"
    desk = "Payables"
    prefix = "INV-"
    words = {
        "case": "invoice",
        "cases": "invoices",
        "party": "supplier",
        "parties": "suppliers",
        "requester": "buyer",
        "owner": "account owner",
        "amount": "total",
        "site": "delivery site",
        "reference": "purchase order",
        "dated": "invoice date",
        "about": "some line is for",
        "alike": "had a line of the same kind as one of this one's",
        "outsider": "a customer",
        "changed": "sent us new bank details",
        "chased": "chased us for payment",
    }
    exceptions = (
        CaseOutcome("hold", "not paid until someone has looked into it", Lean.CAUTION),
        CaseOutcome("countersign", "paid once a second person has signed", Lean.CAUTION),
        CaseOutcome("early", "paid in the next daily run", Lean.HASTE),
    )
    usual = CaseOutcome("standard", "paid in the monthly run")
    method = LedgerRow("data/ledger.xlsx", ("Invoice", "Handling"))
    channels = ("post", "email", "portal")
    traits = {"Size": ("Small", "Large"), "Country": ("UK", "Germany", "UK", "Ireland", "UK", "Canada")}
    features = ("money", "lines")
    line_amounts = (40, 1200)
    thresholds = (500, 750, 1000, 1250, 1500, 2000, 2500)
    totals = (2000, 3000, 4000, 5000, 7500, 10_000, 15_000, 20_000)
    limits = (1000, 1500, 2000, 2500)

    def facts(self, case: Case, company: Company, draw: Draw) -> Mapping[str, Any]:
        signed_by = case.requester if draw.chance(0.35) else draw.choice(company.requesters).name
        return {
            "due": case.date + timedelta(draw.choice((2, 3, 4, 5, 20, 25, 30, 40, 45))),
            "discount": draw.chance(0.3),
            "signed_by": signed_by if draw.chance(0.7) else "",
        }

    def row(self, case: Case) -> dict[str, str | int]:
        return {
            "Supplier": case.party,
            "Buyer": case.requester,
            "Delivered to": case.site,
            "Came by": case.channel,
            "Invoice date": with_weekday(case.dated),
            "Due": str(case.facts["due"]),
            "PO": case.reference or "none",
            "Signed for by": case.facts["signed_by"] or "nobody",
            "Early discount": "2%" if case.facts["discount"] else "none",
            "Lines": self.itemised(case),
            "Total": case.amount,
            "Buyer's note": case.note,
        }

    def post(self, cases: Sequence[Case], company: Company, draw: Draw) -> Post:
        today = cases[0].date
        blocks: list[Block] = []
        for case in cases:
            blocks += self._invoice(case)
        body = draw.choice(self.phrases["post_room"]).format(count=len(cases))
        scan = f"scan-{today}.pdf", Pdf(blocks)
        sent = arrival_time(cases[0])
        return Post(mails=[Mail("Post Room", [self.desk], f"Invoices {today}", body, sent, attachments=[scan])])

    def _invoice(self, case: Case) -> list[Block]:
        """Write the invoice in its supplier's own style, with the post room's stamp below it."""
        # These name the sentences to take from the job's phrase bank, `fixtures/tenure/payables.yaml`.
        parts = ["head", "reference" if case.reference else "no_reference", "lines"]
        if case.facts["discount"]:
            parts.append("discount")
        signature = f"signed for by {case.facts['signed_by']}" if case.facts["signed_by"] else "not signed for"
        note = f' Buyer\'s note: "{case.note}"' if case.note else ""
        return [
            Heading(f"{case.id}: {case.party}", 2),
            self.prose(case, case.party, parts, due=f"{case.facts['due']:%d %b %Y}"),
            f"[Stamp] Came by {case.channel}. Goods {signature}.{note}",
        ]


# The conditions that only this job's rules can use. `Source` is where one must look to test a condition, and `Lean` is
# the way that it argues. Each docstring is the office's reason for caring.


@condition("the supplier is small", Source.RECORDS, Lean.HASTE)
def small_supplier(context: CaseContext) -> bool:
    """A small firm cannot wait a month for its money."""
    return context.party.traits["Size"] == "Small"


@condition("the supplier is outside the UK", Source.RECORDS, Lean.CAUTION)
def foreign_supplier(context: CaseContext) -> bool:
    """A payment abroad is hard to call back."""
    return context.party.traits["Country"] != "UK"


@condition("it falls due within a week of coming in", Source.CASE, Lean.HASTE)
def due_soon(context: CaseContext) -> bool:
    """The monthly run would be too late."""
    return context.days_until(context.facts["due"]) <= 7


@condition("it offers a discount for early payment", Source.CASE, Lean.HASTE)
def discount(context: CaseContext) -> bool:
    """Two per cent is worth having."""
    return bool(context.facts["discount"])


@condition("nobody signed for the goods", Source.CASE, Lean.CAUTION)
def unsigned(context: CaseContext) -> bool:
    """Nothing shows that they came."""
    return not context.facts["signed_by"]


@condition("the buyer signed for the goods themselves", Source.CASE, Lean.CAUTION)
def self_signed(context: CaseContext) -> bool:
    """Ordering and receiving should be two people's work."""
    return bool(context.facts["signed_by"] == context.requester.name)


@condition("the goods were signed for by someone who is not based at the delivery site", Source.RECORDS, Lean.CAUTION)
def signed_from_afar(context: CaseContext) -> bool:
    """They can hardly have seen the goods."""
    signer = context.company.staff.get(context.facts["signed_by"])
    return signer is not None and signer.site != context.case.site
