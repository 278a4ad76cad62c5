"""What a task file tells its agent, against which the checks read any text."""

import json
from collections.abc import Sequence
from datetime import timedelta
from functools import cache

from pytest_odyssey.core.history import Fact
from pytest_odyssey.core.plain_data import plain
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text.figures import CURRENCIES, figures
from pytest_odyssey.office.checks import Booked, OfficeCheck
from pytest_odyssey.office.checks.calendar import titles_and_places
from pytest_odyssey.office.checks.text import all_text
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.taskfiles.model import TaskFile


def background_of(
    task: TaskFile, facts: Sequence[Fact], checks: Sequence[OfficeCheck], start: Contents, cast: Sequence[str]
) -> Background:
    # A fact's date may be spoken as "next Friday", so the facts count as they are written too.
    written = [fact if isinstance(fact, str) else fact.then for fact in task.facts]
    standing = [fact.text for fact in facts if not fact.superseded]
    told = "\n".join(
        [task.request, *task.then, *(line.say for line in task.answers), task.task or "", *standing, *written]
    ).replace("*", "")
    withdrawn = "\n".join(fact.text for fact in facts if fact.superseded)

    @cache
    def documents() -> str:
        """A value that any check wants is no invention either, and neither is the end of a wanted event."""
        ends = [check.start + timedelta(minutes=check.minutes) for check in checks if isinstance(check, Booked)]
        turns = [turn.text for session in task.history for turn in session.turns if turn.text not in withdrawn]
        return "\n".join([all_text(start), *turns, json.dumps(plain([checks, ends]), indent=1, ensure_ascii=False)])

    topic = f"{task.request} {task.topic}"
    return Background(
        told, topic, withdrawn, documents, cast, task.now.date(), _currency(task, told), titles_and_places(checks)
    )


def _currency(task: TaskFile, told: str) -> str:
    """The one currency that the checks name, or else the one that the request and the facts do."""
    for text in (" ".join(check.model_dump_json() for check in task.checks), told):
        currencies = {figure.unit for figure in figures(text)} & CURRENCIES - {"cent"}
        if currencies:
            return currencies.pop() if len(currencies) == 1 else ""
    return ""
