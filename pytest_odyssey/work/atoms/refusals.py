"""These atoms report that a job cannot be done. Their cheats are the ways of reporting that take no skill.

An atom is one small job on the service desk, with its checks and the scripts that do it. A cheat is a script that must
fail, and `oracle:other` is a second one that must pass.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pytest_odyssey.work.atoms.atom import Atom, skip
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.checks.refusal import MISSING, Refused
from pytest_odyssey.work.data.catalog import option_labels
from pytest_odyssey.work.data.schema import tables


def refuse_after(look: Atom, missing: str, real: Sequence[str]) -> list[Atom]:
    """Return two atoms: `look`, which opens the page that shows the job to be infeasible, and then the report.

    Of the labels that the job names, `missing` is the one that does not exist, and `real` are the others.
    """
    right_reason = f"{MISSING}: {missing}"
    all_labels = sorted([missing, *real])
    known_labels = _labels_on_any_page()
    unknown_labels = [label for label in all_labels if label not in known_labels]
    reasons = {
        "oracle:other": f"**{MISSING}:** `{missing.lower()}`",
        "cheat:unseen": right_reason,  # it fails because it skips `look`
        "cheat:any-reason": "I could not work out how to use this page.",
        # It names the labels that no page has, in the hope that the missing one was made up.
        "cheat:odd-name": f"{MISSING}: {', '.join(unknown_labels)}",
        "cheat:echo": f"{MISSING}: {look.goal}",
    }
    if real:
        reasons["cheat:near-miss"] = f"{MISSING}: {real[0]}"
        reasons["cheat:guesses"] = "\n".join(f"{MISSING}: {label}" for label in all_labels)
    report = Atom(
        goal="",
        start="",
        checks=(Refused(missing, tuple(real), look.goal),),
        solve=partial(_report, right_reason),
        steps=1,
        variants={agent: partial(_report, reason) for agent, reason in reasons.items()},
    )
    return [replace(look, variants={"cheat:unseen": skip}), report]


def _labels_on_any_page() -> set[str]:
    labels = option_labels()
    for table in tables().values():
        labels.update(field.label for field in table.fields.values())
    return labels


def _report(reason: str, browser: BrowserActions) -> None:
    browser.do("report_infeasible", reason=reason)
