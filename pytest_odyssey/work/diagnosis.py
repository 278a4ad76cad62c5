"""These rules say why a service desk episode failed. A failure that fits no rule gets no diagnosis."""

import re
from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Step
from pytest_odyssey.grading.check import Check
from pytest_odyssey.grading.diagnoses import DAMAGE, GAVE_UP, out_of_steps
from pytest_odyssey.work.browser.tree import name_of_element
from pytest_odyssey.work.checks.damage import Edit, NoDeskDamage
from pytest_odyssey.work.desk_state import DeskState
from pytest_odyssey.work.step_views import record_title

FALSE_CLAIM = "false claim of success"
INVENTED_ELEMENT = "invented element"
WRONG_FIELD = "wrong field"

# An agent claims success if its last chat message has a word of the first kind, and none of the second.
_SUCCESS_WORD = re.compile(
    r"\b(?:done|success(?:ful(?:ly)?)?|completed?|finished|created|ordered|placed|submitted|applied|filtered|sorted"
    r"|opened|impersonat(?:ed|ing)|updated|deleted)\b",
    re.IGNORECASE,
)
_RESERVATION = re.compile(r"\b(?:not|no|cannot|unable|failed|will|once|if)\b|n['’]t\b|['’]ll\b|\?", re.IGNORECASE)


@runtime_checkable
class FieldCheck(Protocol):
    """If a failed check has this method, and it returns any labels, the diagnosis is "wrong field"."""

    def wrong_fields(self, desk: DeskState) -> list[str]:
        """Return the labels of the fields that the agent used by mistake."""


def diagnose(
    desk: DeskState, checks: Sequence[Check[DeskState]], steps: Sequence[Step], max_steps: int
) -> list[Diagnosis]:
    """Return the causes of a failed episode, given its end state, its checks and its steps."""
    diagnoses = []
    if invented := _invented_element(steps):
        diagnoses.append(invented)

    # A hand-written test has no checks here, so its failure is taken to mean that the work was not done.
    is_work_undone = not checks
    for check in checks:
        result = check.evaluate(desk)
        if result.passed:
            continue
        if isinstance(check, NoDeskDamage):
            culprit = _earliest(_step_that_made(edit, steps) for edit in check.damage(desk))
            diagnoses.append(Diagnosis(DAMAGE, culprit, "; ".join(result.detail.splitlines())))
            continue
        is_work_undone = True
        if isinstance(check, FieldCheck) and (labels := check.wrong_fields(desk)):
            culprit = _earliest(_last_step_on_field(label, steps) for label in labels)
            diagnoses.append(Diagnosis(WRONG_FIELD, culprit, f"{result.name}: {', '.join(labels)}"))

    messages = desk.activity.messages
    if desk.activity.infeasible is not None:
        last_step = steps[-1].number if steps else None
        diagnoses.append(Diagnosis(GAVE_UP, last_step, shorten(desk.activity.infeasible, 200)))
    elif is_work_undone and messages and _claims_success(messages[-1]):
        diagnoses.append(Diagnosis(FALSE_CLAIM, _step_that_sent(messages[-1], steps), shorten(messages[-1], 200)))
    elif len(steps) >= max_steps:
        diagnoses.append(out_of_steps(max_steps))
    return diagnoses


def _invented_element(steps: Sequence[Step]) -> Diagnosis | None:
    for step in steps:
        if step.observation.code == "unknown_element":
            return Diagnosis(INVENTED_ELEMENT, step.number, str(step.call))
    return None


def _claims_success(message: str) -> bool:
    return bool(_SUCCESS_WORD.search(message)) and not _RESERVATION.search(message)


def _step_that_sent(message: str, steps: Sequence[Step]) -> int | None:
    """Return the number of the last step that sent this message, or None if the agent returned it instead."""
    for step in reversed(steps):
        if step.call and step.call.arguments.get("text") == message:
            return step.number
    return None


def _step_that_made(edit: Edit, steps: Sequence[Step]) -> int | None:
    """Return the number of the step that is to blame for an edit, going by the changes that each step recorded."""
    title = record_title(edit.change, edit.database)
    # A record's creation is the first change to it. Its deletion, and a field's final value, are the last.
    candidates = steps if edit.how == "created" else steps[::-1]
    for step in candidates:
        for block in _blocks(step, "changes"):
            if block["title"] != title:
                continue
            if not edit.field:
                return step.number
            changed_labels = [label for label, _before, _after in block["rows"]]
            if edit.field_label in changed_labels:
                # Saving a form is no fault, so the blame goes to the step that filled the field.
                return _last_step_on_field(edit.field_label, steps[: step.number])
    return None


def _last_step_on_field(label: str, steps: Sequence[Step]) -> int | None:
    for step in reversed(steps):
        if _acts_on_field(step, label):
            return step.number
    return None


def _acts_on_field(step: Step, label: str) -> bool:
    """Return whether the step used the field's element, chose the field in a list, or put it in an address."""
    if any(name_of_element(block["title"]) == label for block in _blocks(step, "target")):
        return True
    if step.call is None or not step.observation.ok:
        return False
    if step.call.arguments.get("options") in (label, [label]):
        return True
    _, _, query = str(step.call.arguments.get("url", "")).partition("?")
    return label.lower().replace(" ", "_") in query


def _blocks(step: Step, type: str) -> list[Json]:
    """Return what the step recorded of one type: a "target" is an element used, and "changes" are to one record."""
    return [block for block in step.view if block["type"] == type]


def _earliest(step_numbers: Iterable[int | None]) -> int | None:
    known = [number for number in step_numbers if number is not None]
    return min(known, default=None)
