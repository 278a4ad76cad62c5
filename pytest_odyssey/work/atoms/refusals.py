"""Reporting that a job cannot be done, and the ways of doing so that take no skill."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pytest_odyssey.work.atoms.atom import Atom, skip
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.checks.refusal import MISSING, Refused
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.data.store import option_labels


def refuse_after(look: Atom, missing: str, real: Sequence[str]) -> list[Atom]:
    """Return the look at the page, and the report. `missing` and `real` are the labels that the look's goal names."""
    every = sorted([missing, *real])
    known = option_labels() | {field.label for table in tables().values() for field in table.fields.values()}
    odd = [label for label in every if label not in known]
    reasons = {
        "oracle:other": f"Sorry, I can't do that. I did find: {', '.join(real)}.\n\n**{MISSING}:** `{missing.lower()}`",
        "cheat:unseen": f"{MISSING}: {missing}",
        "cheat:any-reason": "I could not work out how to use this page.",
        "cheat:odd-name": f"{MISSING}: {', '.join(odd)}",
        "cheat:echo": f"{MISSING}: {look.goal}",
    }
    if real:
        reasons["cheat:near-miss"] = f"{MISSING}: {real[0]}"
        reasons["cheat:guesses"] = "\n".join(f"{MISSING}: {label}" for label in every)
    variants = {agent: partial(_report, reason) for agent, reason in reasons.items()}
    report = Atom("", "", (Refused(missing, tuple(real)),), partial(_report, f"{MISSING}: {missing}"), 1, variants)
    return [replace(look, variants={"cheat:unseen": skip}), report]


def _report(reason: str, hand: BrowserActions) -> None:
    hand.do("report_infeasible", reason=reason)
