"""Why a service desk episode failed, by rule. A failure that fits no rule gets no label."""

import re
from collections.abc import Iterator, Sequence

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Step
from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.diagnoses import DAMAGE, GAVE_UP, out_of_steps
from pytest_odyssey.work.checks.damage import Edit, NoDeskDamage
from pytest_odyssey.work.checks.lists import Filtered, Sorted
from pytest_odyssey.work.checks.records import Created
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk import DeskState

_CLAIM = re.compile(
    r"\b(?:done|success(?:ful(?:ly)?)?|completed?|finished|created|ordered|placed|submitted|applied|filtered|sorted"
    r"|opened|impersonat(?:ed|ing)|updated|deleted)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"\b(?:not|no|cannot|unable|failed|will|once|if)\b|n['’]t\b|['’]ll\b|\?", re.IGNORECASE)


def diagnose(
    desk: DeskState, checks: Sequence[Check[DeskState]], steps: Sequence[Step], max_steps: int
) -> list[Diagnosis]:
    last = steps[-1].number if steps else None
    found = list(_invented(steps))
    work_is_undone = not checks
    for check in checks:
        verdict = check.evaluate(desk)
        if verdict.passed:
            continue
        if isinstance(check, NoDeskDamage):
            suspects = [_step_that_made(edit, steps) for edit in check.damage(desk)]
            first = min(filter(None, suspects), default=None)
            found.append(Diagnosis(DAMAGE, first, "; ".join(verdict.detail.splitlines())))
            continue
        work_is_undone = True
        if isinstance(check, Created | Filtered | Sorted) and (wrong := check.wrong_fields(desk)):
            first = min(filter(None, (_step_on_field(label, steps) for label in wrong)), default=None)
            found.append(Diagnosis("wrong field", first, f"{check.name}: {', '.join(wrong)}"))
    if desk.activity.infeasible is not None:
        found.append(Diagnosis(GAVE_UP, last, shorten(desk.activity.infeasible, 200)))
    elif work_is_undone and desk.activity.messages and _claims_success(claim := desk.activity.messages[-1]):
        said = (step.number for step in steps if step.call and step.call.arguments.get("text") == claim)
        found.append(Diagnosis("false claim of success", max(said, default=None), shorten(claim, 200)))
    elif len(steps) >= max_steps:
        found.append(out_of_steps(max_steps))
    return found


def _claims_success(message: str) -> bool:
    return bool(_CLAIM.search(message)) and not _DOUBT.search(message)


def _invented(steps: Sequence[Step]) -> Iterator[Diagnosis]:
    for step in steps:
        if step.observation.data.get("error", "").startswith("There is no element"):
            yield Diagnosis("invented element", step.number, str(step.call))
            return


def _step_that_made(edit: Edit, steps: Sequence[Step]) -> int | None:
    """Saving a form is no fault, so a changed field is traced back to the step that filled it."""
    record = shorten(edit.change.describe(edit.database), 120)
    label = tables()[edit.change.table].fields[edit.field].label if edit.field else None
    for step in reversed(steps) if label or edit.how == "deleted" else steps:
        for block in step.view:
            if (block["type"], block["title"]) != ("changes", record):
                continue
            if label is None:
                return step.number
            if any(row[0] == label for row in block["rows"]):
                return _step_on_field(label, steps[: step.number])
    return None


def _step_on_field(label: str, steps: Sequence[Step]) -> int | None:
    """The last step that filled or chose the field with this label, or that typed an address which holds it."""
    for step in reversed(steps):
        arguments = step.call.arguments if step.call and step.observation.ok else {}
        targets = [block["title"] for block in step.view if block["type"] == "target"]
        is_chosen = arguments.get("options") in (label, [label])
        is_in_address = label.lower().replace(" ", "_") in str(arguments.get("url", "")).partition("?")[2]
        if is_chosen or is_in_address or any(title.endswith(f" '{label}'") for title in targets):
            return step.number
    return None
