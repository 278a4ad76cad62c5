"""Writes `review.html`, on which a person reads each generated task, and sees why the others were rejected."""

from collections.abc import Mapping

import jinja2

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.resources import shipped
from pytest_odyssey.core.yaml_document import YamlDocument
from pytest_odyssey.homer.suite_folder import SuiteFolder, as_yaml
from pytest_odyssey.homer.task_draft import DraftOutcome
from pytest_odyssey.taskfiles.history import history_of
from pytest_odyssey.taskfiles.model import TaskFile

PAGE = "review.html"


def write_review(out: SuiteFolder, outcomes: Mapping[str, DraftOutcome], summary: Json) -> None:
    """Write the page into the suite's folder. It shows the task files as they are now, with any edits of the user's."""
    tasks = [_describe_task(out, outcomes[name]) for name in summary["written"]]
    source = (shipped("fixtures") / "homer" / PAGE).read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    try:
        out.write_file(PAGE, template.render(summary, name=out.path.resolve().name, tasks=tasks))
    except OSError as error:
        raise OdysseyError(f"cannot write {out.path / PAGE}: {error.strerror}") from None


def _describe_task(out: SuiteFolder, outcome: DraftOutcome) -> Json:
    """Return what the template shows of one task. If an edit has spoiled its file, the error replaces the rest."""
    path = out.file_of(outcome.name)
    heading = {"name": outcome.name, "file": path.name, "evidence": outcome.evidence}
    try:
        document = YamlDocument.read(path)
        task = document.as_model(TaskFile)
        # The history is taken as the file has it, with no other chat added to lengthen it.
        history, facts = history_of(task, document, (), None, Draw(outcome.name, 0))
    except OdysseyError as mistake:
        return heading | {"mistake": str(mistake)}
    return heading | {
        "mistake": None,
        "task": task,
        "checks": as_yaml(document.data.get("checks") or []),
        "solution": as_yaml(document.data.get("solution") or []),
        "history": history,
        "facts": facts,
        "marked": {(fact.session, fact.turn) for fact in facts},  # the turns to highlight
    }
