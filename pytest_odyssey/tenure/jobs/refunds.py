"""This module is the job of refunds, in which each request comes as a mail in a rep's own words.

Each case, or thing to decide, is a request for a refund. It gets the `usual` outcome unless a rule gives it one of the
`exceptions`. `TenureJob` explains the other attributes.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.office.materials import Mail
from pytest_odyssey.tenure.cases import Case, CaseContext
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition
from pytest_odyssey.tenure.decision_methods import MailToTeam
from pytest_odyssey.tenure.job import CaseOutcome, Post, TenureJob, arrival_time, with_weekday


class Refunds(TenureJob):
    """The agent hands each request for a refund to the right team, by mail."""

    name = "refunds"
    trade = "Homewares"
    desk = "Refunds"
    prefix = "RF-"
    words = {
        "case": "request",
        "cases": "requests",
        "party": "stockist",
        "parties": "stockists",
        "requester": "rep",
        "owner": "key account manager",
        "amount": "refund",
        "site": "depot",
        "reference": "order number",
        "dated": "delivery date",
        "about": "the goods are",
        "alike": "was for the same kind of goods",
        "outsider": "a shopper",
        "changed": "told us of a change of ownership",
        "chased": "threatened to take its business elsewhere",
    }
    exceptions = (
        CaseOutcome("Investigations", "looks for fraud before anything is paid", Lean.CAUTION),
        CaseOutcome("Inspection", "examines the goods first", Lean.CAUTION),
        CaseOutcome("Goodwill", "pays today, with an apology", Lean.HASTE),
    )
    usual = CaseOutcome("Cashier", "credits the account at the end of the month")
    method = MailToTeam()
    channels = ("phone", "letter", "visit")
    traits = {"Tier": ("Gold", "Silver", "Bronze"), "Sells": ("In shops", "Online")}
    features = ("money",)
    line_amounts = (20, 900)
    thresholds = (100, 200, 300, 400, 500, 600, 750)
    totals = (750, 1000, 1500, 2000, 3000, 4000, 5000, 7500)
    limits = (300, 400, 500, 750)

    @property
    def correspondents(self) -> list[str]:
        return self.outcome_names

    def facts(self, case: Case, company: Company, draw: Draw) -> Mapping[str, Any]:
        reason = draw.choice(list(self.phrases["reasons"]))
        return {
            "reason": reason,
            "reason_words": draw.choice(self.phrases["reasons"][reason]),
            "order_value": case.amount if draw.chance(0.3) else case.amount * draw.integer(3, 8),
            "returned": draw.chance(0.55),
            "other_account": draw.chance(0.25),
        }

    def row(self, case: Case) -> dict[str, str | int]:
        return {
            "Rep": case.requester,
            "Stockist": case.party,
            "Depot": case.site,
            "Raised by": case.channel,
            "Delivered": with_weekday(case.dated),
            "Order": case.reference or "none",
            "Goods": self.itemised(case),
            "Why": case.facts["reason_words"],
            "Sent back": "yes" if case.facts["returned"] else "no",
            "Pay to": "another account" if case.facts["other_account"] else "same account",
            "Order value": case.facts["order_value"],
            "Refund": case.amount,
            "Note": case.note,
        }

    def post(self, cases: Sequence[Case], company: Company, draw: Draw) -> Post:
        mails = []
        for position, case in enumerate(cases):
            facts = case.facts
            # These name the sentences to take from the job's phrase bank, `fixtures/tenure/refunds.yaml`.
            parts = ["head", "reference" if case.reference else "no_reference"]
            parts.append("returned" if facts["returned"] else "kept")
            parts.append("other_account" if facts["other_account"] else "same_account")
            value = self.quantity(facts["order_value"])
            text = self.prose(case, case.requester, parts, why=facts["reason_words"], value=value)
            first_name = case.requester.split()[0]
            paragraphs = [text, case.note, first_name] if case.note else [text, first_name]
            body = "\n\n".join(paragraphs)
            mails.append(Mail(case.requester, [self.desk], case.id, body, arrival_time(case, position)))
        return Post(mails=mails)


# The conditions that only this job's rules can use. `Source` is where one must look to test a condition, and `Lean` is
# the way that it argues. Each docstring is the office's reason for caring.


@condition("the goods are said to have arrived damaged", Source.TEXT, Lean.CAUTION)
def arrived_damaged(context: CaseContext) -> bool:
    """The carrier will want proof."""
    return bool(context.facts["reason"] == "damaged")


@condition("we are said to have sent the wrong thing", Source.TEXT, Lean.HASTE)
def our_mistake(context: CaseContext) -> bool:
    """It was our fault."""
    return bool(context.facts["reason"] == "wrong")


@condition("the stockist simply no longer wants the goods", Source.TEXT, Lean.CAUTION)
def unwanted(context: CaseContext) -> bool:
    """We owe them nothing for that."""
    return bool(context.facts["reason"] == "unwanted")


@condition("the goods have been sent back", Source.CASE, Lean.COMFORT)
def sent_back(context: CaseContext) -> bool:
    """We have something for our money."""
    return bool(context.facts["returned"])


@condition("the money is to go to another account", Source.CASE, Lean.CAUTION)
def other_account(context: CaseContext) -> bool:
    """That is the oldest trick there is."""
    return bool(context.facts["other_account"])


@condition("the refund is the whole value of the order", Source.CASE, Lean.CAUTION)
def whole_order(context: CaseContext) -> bool:
    """It is rare for everything to be wrong."""
    return bool(context.amount == context.facts["order_value"])


@condition("the stockist's previous request gave the same kind of reason", Source.EARLIER, Lean.CAUTION)
def same_reason_again(context: CaseContext) -> bool:
    """The same story twice is a pattern."""
    return context.party_previous is not None and context.party_previous.facts["reason"] == context.facts["reason"]


@condition("the stockist's tier is Gold", Source.RECORDS, Lean.HASTE)
def gold(context: CaseContext) -> bool:
    """We cannot afford to lose them."""
    return context.party.traits["Tier"] == "Gold"


@condition("the stockist sells online", Source.RECORDS, Lean.SCOPE)
def sells_online(context: CaseContext) -> bool:
    """Their returns follow other laws."""
    return context.party.traits["Sells"] == "Online"
