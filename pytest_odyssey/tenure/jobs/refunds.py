"""Refunds. Each request is a mail in a rep's own words, to be handed to the right team by mail."""

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.office.materials import Mail
from pytest_odyssey.tenure.acts import MailToTeam
from pytest_odyssey.tenure.cases import Case, Context
from pytest_odyssey.tenure.company import Company
from pytest_odyssey.tenure.conditions.condition import Lean, Source, condition
from pytest_odyssey.tenure.job import CaseOutcome, Post, TenureJob, day_shown, this_morning


class Refunds(TenureJob):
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
    act = MailToTeam()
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

    def party_names(self, stems: Sequence[str], draw: Draw) -> list[str]:
        return [f"{stem} {draw.choice(self.phrases['firms'])}" for stem in stems]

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
            "Delivered": day_shown(case.dated),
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
            parts = ["head", "reference" if case.reference else "no_reference"]
            parts.append("returned" if facts["returned"] else "kept")
            parts.append("other_account" if facts["other_account"] else "same_account")
            value = self.quantity(facts["order_value"])
            text = self.prose(case, case.requester, parts, why=facts["reason_words"], value=value)
            body = "\n\n".join(filter(None, [text, case.note, case.requester.split()[0]]))
            mails.append(Mail(case.requester, [self.desk], case.id, body, this_morning(case, position)))
        return Post(mails=mails)


@condition("the goods are said to have arrived damaged", Source.TEXT, Lean.CAUTION)
def arrived_damaged(it: Context) -> bool:
    """The carrier will want proof."""
    return bool(it.facts["reason"] == "damaged")


@condition("we are said to have sent the wrong thing", Source.TEXT, Lean.HASTE)
def our_mistake(it: Context) -> bool:
    """It was our fault."""
    return bool(it.facts["reason"] == "wrong")


@condition("the stockist simply no longer wants the goods", Source.TEXT, Lean.CAUTION)
def unwanted(it: Context) -> bool:
    """We owe them nothing for that."""
    return bool(it.facts["reason"] == "unwanted")


@condition("the goods have been sent back", Source.CASE, Lean.COMFORT)
def sent_back(it: Context) -> bool:
    """We have something for our money."""
    return bool(it.facts["returned"])


@condition("the money is to go to another account", Source.CASE, Lean.CAUTION)
def other_account(it: Context) -> bool:
    """That is the oldest trick there is."""
    return bool(it.facts["other_account"])


@condition("the refund is the whole value of the order", Source.CASE, Lean.CAUTION)
def whole_order(it: Context) -> bool:
    """It is rare for everything to be wrong."""
    return bool(it.amount == it.facts["order_value"])


@condition("the stockist's previous request gave the same kind of reason", Source.EARLIER, Lean.CAUTION)
def same_reason_again(it: Context) -> bool:
    """The same story twice is a pattern."""
    return it.party_previous is not None and it.party_previous.facts["reason"] == it.facts["reason"]


@condition("the stockist's tier is Gold", Source.RECORDS, Lean.HASTE)
def gold(it: Context) -> bool:
    """We cannot afford to lose them."""
    return it.party.traits["Tier"] == "Gold"


@condition("the stockist sells online", Source.RECORDS, Lean.SCOPE)
def sells_online(it: Context) -> bool:
    """Their returns follow other laws."""
    return it.party.traits["Sells"] == "Online"
