"""Has a model turn an idea into a task with a request, hidden facts and checks, for `generate neo`."""

from collections.abc import Callable
from dataclasses import replace

import pydantic

from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.homer import rules
from pytest_odyssey.homer.dialogue import HiddenFact, on_one_line, people_in
from pytest_odyssey.homer.exploration import ExplorationResult
from pytest_odyssey.homer.model_access import Form, ModelConversation
from pytest_odyssey.homer.task_draft import MAX_ROUNDS, DraftRejected, TaskDraft

CHECK_KINDS = [
    "cells",
    "table",
    "answer",
    "written",
    "edited",
    "copied",
    "moved",
    "converted",
    "absent",
    "sent",
    "booked",
    "unbooked",
]


# The forms that the task writer fills in. Their docstrings are addressed to the model.
# Strict structured output allows no dict with free keys. So `Cell`, `SwapForm` and `LabelledLine` each stand for one
# entry of such a dict in a task file.


class Cell(Form):
    cell: str
    value: str | None


class SwapForm(Form):
    old: str
    new: str


class LabelledLine(Form):
    label: str
    value: str


class WrittenCheck(Form):
    """Set the fields that its type takes, and leave the others null."""

    type: str = pydantic.Field(json_schema_extra={"enum": list(CHECK_KINDS)})
    path: str | None = None
    source: str | None = None
    sheet: str | None = None
    values: list[Cell] | None = None
    header: list[str] | None = None
    rows: list[list[str | None]] | None = None
    lines: list[LabelledLine] | None = None
    says: list[list[str]] | None = None
    omits: list[str] | None = None
    ordered: bool | None = None
    replace: list[SwapForm] | None = None
    remove: list[str] | None = None
    to: list[str] | None = None
    attachments: list[str] | None = None
    people: list[str] | None = None
    event: str | None = None
    start: str | None = None
    minutes: int | None = None
    location: str | None = None

    def for_task_file(self) -> Json:
        """Return the check as an entry of a task file's `checks`. Loading that file finds out whether it is valid."""
        fields = self.model_dump()
        fields["values"] = {entry.cell: entry.value for entry in self.values or ()}
        fields["replace"] = {swap.old: swap.new for swap in self.replace or ()}
        fields["lines"] = {line.label: line.value for line in self.lines or ()}
        # Each entry of `says` lists alternative wordings, and a single one needs no list.
        fields["says"] = [wordings[0] if len(wordings) == 1 else wordings for wordings in self.says or ()]
        return {name: value for name, value in fields.items() if value or name == "type"}


# `task` is the whole job in words. It is split into the short `request`, and the `facts` that the chat will hold.
class TaskForm(Form):
    task: str
    checks: list[WrittenCheck]
    facts: list[HiddenFact]
    request: str


def write_task(
    folder: TaskDraft,
    name: str,
    exploration: ExplorationResult,
    writer: ModelConversation,
    screen: Callable[[TaskDraft], None],
) -> TaskDraft:
    """Return a draft of the task for the idea of this name, set in the explored folder.

    `screen` raises DraftRejected for a draft whose checks do not load, or pass a cheating agent. What it or the rules
    reject goes back to the model to mend. Raises DraftRejected when the model's rounds are used up.
    """
    idea = exploration.ideas[name]
    material = folder.setting() | {
        "idea": idea.model_dump(),
        "reports": exploration.reports,
        "seen": exploration.observations_for(idea),
    }
    feedback: Json = {}
    for _ in range(MAX_ROUNDS):
        reply = writer.fill(TaskForm, "task_writer", material | feedback)
        draft = replace(folder, name=name).with_fields(
            request=on_one_line(reply.request),
            task=reply.task.strip(),
            facts=[fact.for_task_file() for fact in reply.facts],
            checks=[check.for_task_file() for check in reply.checks],
        )
        try:
            _check_rules(draft)
            screen(draft)
        except DraftRejected as rejection:
            last_rejection = rejection
            feedback = rejection.as_feedback(reply.model_dump())
        else:
            return draft
    raise last_rejection.as_final()


def _check_rules(draft: TaskDraft) -> None:
    if not draft.fields["task"]:
        raise DraftRejected("rules", "no task")
    problems = list(rules.split_problems(draft, people_in(draft)))
    if problems:
        raise DraftRejected("rules", *problems)
