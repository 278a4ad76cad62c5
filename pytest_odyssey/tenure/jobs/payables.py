"""Accounts payable. The post room scans each morning's invoices into one PDF, and each gets a row in the ledger."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.office.materials import Block, Heading, Mail, Pdf
from pytest_odyssey.tenure.acts import LedgerRow
from pytest_odyssey.tenure.cases import Case, Context
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition
from pytest_odyssey.tenure.job import CaseOutcome, Post, TenureJob, day_shown, this_morning


class Payables(TenureJob):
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
    act = LedgerRow("data/ledger.xlsx", ("Invoice", "Handling"))
    channels = ("post", "email", "portal")
    traits = {"Size": ("Small", "Large"), "Country": ("UK", "Germany", "UK", "Ireland", "UK", "Canada")}
    features = ("money", "lines")
    line_amounts = (40, 1200)
    thresholds = (500, 750, 1000, 1250, 1500, 2000, 2500)
    totals = (2000, 3000, 4000, 5000, 7500, 10_000, 15_000, 20_000)
    limits = (1000, 1500, 2000, 2500)

    def party_names(self, stems: Sequence[str], draw: Draw) -> list[str]:
        return [f"{stem} {draw.choice(self.phrases['firms'])}" for stem in stems]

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
            "Invoice date": day_shown(case.dated),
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
        sent = this_morning(cases[0])
        return Post(mails=[Mail("Post Room", [self.desk], f"Invoices {today}", body, sent, attachments=[scan])])

    def _invoice(self, case: Case) -> list[Block]:
        """Each supplier has its own stationery. The post room's stamp is the same on all."""
        parts = ["head", "reference" if case.reference else "no_reference", "lines"]
        parts += ["discount"] * case.facts["discount"]
        signature = f"signed for by {case.facts['signed_by']}" if case.facts["signed_by"] else "not signed for"
        note = f' Buyer\'s note: "{case.note}"' if case.note else ""
        return [
            Heading(f"{case.id}: {case.party}", 2),
            self.prose(case, case.party, parts, due=f"{case.facts['due']:%d %b %Y}"),
            f"[Stamp] Came by {case.channel}. Goods {signature}.{note}",
        ]


@condition("the supplier is small", Source.RECORDS, Lean.HASTE)
def small_supplier(it: Context) -> bool:
    """A small firm cannot wait a month for its money."""
    return it.party.traits["Size"] == "Small"


@condition("the supplier is outside the UK", Source.RECORDS, Lean.CAUTION)
def foreign_supplier(it: Context) -> bool:
    """A payment abroad is hard to call back."""
    return it.party.traits["Country"] != "UK"


@condition("it falls due within a week of coming in", Source.CASE, Lean.HASTE)
def due_soon(it: Context) -> bool:
    """The monthly run would be too late."""
    return it.days_since(it.facts["due"]) >= -7


@condition("it offers a discount for early payment", Source.CASE, Lean.HASTE)
def discount(it: Context) -> bool:
    """Two per cent is worth having."""
    return bool(it.facts["discount"])


@condition("nobody signed for the goods", Source.CASE, Lean.CAUTION)
def unsigned(it: Context) -> bool:
    """Nothing shows that they came."""
    return not it.facts["signed_by"]


@condition("the buyer signed for the goods themselves", Source.CASE, Lean.CAUTION)
def self_signed(it: Context) -> bool:
    """Ordering and receiving should be two people's work."""
    return bool(it.facts["signed_by"] == it.requester.name)


@condition("the goods were signed for by someone who is not based at the delivery site", Source.RECORDS, Lean.CAUTION)
def signed_from_afar(it: Context) -> bool:
    """They can hardly have seen the goods."""
    return bool(it.facts["signed_by"]) and it.company.staff[it.facts["signed_by"]].site != it.case.site
