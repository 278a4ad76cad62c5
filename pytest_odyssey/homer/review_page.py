"""The page on which a person reads what was written, and sees what was not."""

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
    """It shows the files as they are now, with any edits of the user's."""
    tasks = [_entry(out, outcomes[name]) for name in summary["written"]]
    template = (shipped("fixtures") / "homer" / PAGE).read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    try:
        out.put(PAGE, page.render(summary, name=out.path.resolve().name, tasks=tasks))
    except OSError as error:
        raise OdysseyError(f"cannot write {out.path / PAGE}: {error.strerror}") from None


def _entry(out: SuiteFolder, outcome: DraftOutcome) -> Json:
    path = out.file_of(outcome.name)
    entry = {"name": outcome.name, "file": path.name, "evidence": outcome.evidence, "mistake": None}
    try:
        document = YamlDocument.read(path)
        task = document.as_model(TaskFile)
        history, facts = history_of(task, document, (), None, Draw(outcome.name, 0))
    except OdysseyError as mistake:
        return entry | {"mistake": str(mistake)}
    parts = {name: as_yaml(document.data.get(name) or []) for name in ("checks", "solution")}
    marked = {(fact.session, fact.turn) for fact in facts}
    return entry | parts | {"task": task, "history": history, "facts": facts, "marked": marked}
