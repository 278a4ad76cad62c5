"""From an idea to a task, with its request, hidden facts and checks."""

from collections.abc import Callable
from dataclasses import replace

import pydantic

from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.homer import rules
from pytest_odyssey.homer.dialogue import HiddenFact, people_in, setting
from pytest_odyssey.homer.exploration import ExplorationResult
from pytest_odyssey.homer.model_access import Form, ModelConversation
from pytest_odyssey.homer.task_draft import MAX_ROUNDS, DraftRejected, TaskDraft

KINDS = "cells table answer written edited copied moved converted absent sent booked unbooked".split()  # noqa: SIM905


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

    type: str = pydantic.Field(json_schema_extra={"enum": list(KINDS)})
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

    def field(self) -> Json:
        """As a task file has it. Whether that is a check of a known kind is for the file's reader to say."""
        given = self.model_dump() | {
            "values": {each.cell: each.value for each in self.values or ()},
            "replace": {each.old: each.new for each in self.replace or ()},
            "lines": {line.label: line.value for line in self.lines or ()},
            "says": [group[0] if len(group) == 1 else group for group in self.says or ()],
        }
        return {name: value for name, value in given.items() if value or name == "type"}


class TaskForm(Form):
    task: str
    checks: list[WrittenCheck]
    facts: list[HiddenFact]
    request: str


def write_task(
    world: TaskDraft, name: str, survey: ExplorationResult, line: ModelConversation, screen: Callable[[TaskDraft], None]
) -> TaskDraft:
    """Whatever the rules or `screen` reject goes back to the writer."""
    idea = survey.ideas[name]
    material = setting(world) | {"idea": idea.model_dump(), "reports": survey.reports, "seen": survey.seen_for(idea)}
    revision: Json = {}
    for _ in range(MAX_ROUNDS):
        reply = line.fill(TaskForm, "task_writer", material | revision)
        draft = replace(world, name=name).having(
            request=" ".join(reply.request.split()),
            task=reply.task.strip(),
            facts=[fact.field() for fact in reply.facts],
            checks=[check.field() for check in reply.checks],
        )
        try:
            problems = list(rules.split_problems(draft, people_in(draft))) if draft.fields["task"] else ["no task"]
            if problems:
                raise DraftRejected("rules", *problems)
            screen(draft)
            return draft
        except DraftRejected as rejection:
            last, revision = rejection, {"your_last_draft": reply.model_dump(), "problems": rejection.reasons}
    raise DraftRejected(last.stage, f"after {MAX_ROUNDS} rounds, {last.reasons[0]}", *last.reasons[1:])
