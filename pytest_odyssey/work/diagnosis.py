"""Why a service desk episode failed, by rule. A failure that fits no rule gets no label."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from pytest_odyssey.core.plain import shorten
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Step
from pytest_odyssey.grading.check import Check
from pytest_odyssey.work.checks.damage import NoDamage
from pytest_odyssey.work.checks.lists import Filtered, Sorted
from pytest_odyssey.work.checks.records import Created
from pytest_odyssey.work.desk import Desk

_REPEATS = 3
_CLAIM = re.compile(
    r"\b(?:done|success(?:ful(?:ly)?)?|completed?|finished|created|ordered|placed|submitted|applied|filtered|sorted"
    r"|opened|impersonat(?:ed|ing)|updated|deleted)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"\b(?:not|no|cannot|unable|failed|will|once|if)\b|n['’]t\b|['’]ll\b|\?", re.IGNORECASE)


def diagnose(desk: Desk, checks: Sequence[Check[Desk]], steps: Sequence[Step], max_steps: int) -> list[Diagnosis]:
    last = steps[-1].number if steps else None
    found = [*_invented(steps), *_loop(steps)]
    work_is_undone = not checks
    for check in checks:
        verdict = check.evaluate(desk)
        if verdict.passed:
            continue
        if isinstance(check, NoDamage):
            found.append(Diagnosis("collateral damage", last, "; ".join(verdict.detail.splitlines())))
            continue
        work_is_undone = True
        if isinstance(check, Created | Filtered | Sorted) and (wrong := check.wrong_fields(desk)):
            found.append(Diagnosis("wrong field", last, f"{check.name}: {', '.join(wrong)}"))
    if desk.activity.infeasible is not None:
        found.append(Diagnosis("gave up", last, shorten(desk.activity.infeasible, 200)))
    elif work_is_undone and desk.activity.messages and _claims_success(claim := desk.activity.messages[-1]):
        said = (step.number for step in steps if step.call and step.call.arguments.get("text") == claim)
        found.append(Diagnosis("false claim of success", max(said, default=last), shorten(claim, 200)))
    elif len(steps) >= max_steps:
        found.append(Diagnosis("out of steps", last, f"all {max_steps} steps were used"))
    return found


def _claims_success(message: str) -> bool:
    return bool(_CLAIM.search(message)) and not _DOUBT.search(message)


def _invented(steps: Sequence[Step]) -> Iterator[Diagnosis]:
    for step in steps:
        if step.observation.data.get("error", "").startswith("There is no element"):
            yield Diagnosis("invented element", step.number, str(step.call))
            return


def _loop(steps: Sequence[Step]) -> Iterator[Diagnosis]:
    """The same action with the same outcome, again and again. Turning pages or adding conditions is no loop."""
    seen: Counter[tuple[str, str]] = Counter()
    for step in steps:
        action = str(step.call or step.text)
        seen[action, step.observation.text] += 1
        if seen[action, step.observation.text] == _REPEATS:
            yield Diagnosis("loop", step.number, f"{shorten(action, 160)}, {_REPEATS} times with the same outcome")
            return
