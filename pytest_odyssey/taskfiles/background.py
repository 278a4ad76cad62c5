"""Collects what the agent of a task file could know.

The checks on a text use this background to tell a harmless addition from an invented one.
"""

import json
from collections.abc import Sequence
from functools import cache, partial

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
    """`start` is the office's starting state, and `cast` the names of its people."""
    users_words = _users_words(task, facts)
    withdrawn = "\n".join(fact.text for fact in facts if fact.superseded)
    return Background(
        told=users_words,
        topic=f"{task.request} {task.topic}",
        withdrawn=withdrawn,
        documents=cache(partial(_sources, task, checks, start, withdrawn)),
        names=cast,
        today=task.now.date(),
        currency=_currency(task, users_words),
        events=titles_and_places(checks),
    )


def _users_words(task: TaskFile, facts: Sequence[Fact]) -> str:
    """Return all that the user says and does not take back."""
    lines = [task.request, *task.then]  # `then` holds the follow-up requests
    lines += [answer.say for answer in task.answers]
    lines.append(task.task or "")  # the whole job spelled out, if the file gives that
    lines += [fact.text for fact in facts if not fact.superseded]
    # A fact's date may be spoken as "next Friday", so the facts also count as the file writes them.
    # Of a revised fact, `then` is the version that stands.
    lines += [fact if isinstance(fact, str) else fact.then for fact in task.facts]
    return "\n".join(lines).replace("*", "")  # the file puts *stars* around the values that the agent needs


def _sources(task: TaskFile, checks: Sequence[OfficeCheck], start: Contents, withdrawn: str) -> str:
    """Return all the text from which the agent may take a figure without having invented it."""
    texts = [all_text(start)]
    for session in task.history:
        texts += [turn.text for turn in session.turns if turn.text not in withdrawn]
    # A value that any check wants is no invention either, and neither is the end of a wanted event.
    event_ends = [check.start + check.length for check in checks if isinstance(check, Booked)]
    texts.append(json.dumps(plain([checks, event_ends]), indent=1, ensure_ascii=False))
    return "\n".join(texts)


def _currency(task: TaskFile, users_words: str) -> str:
    """Return the one currency that the checks name, or else the one that the user does. With several, return ""."""
    checks_text = " ".join(check.model_dump_json() for check in task.checks)
    for text in (checks_text, users_words):
        currencies = {figure.unit for figure in figures(text)} & CURRENCIES
        currencies.discard("cent")  # cents and pence belong to several currencies
        if currencies:
            return currencies.pop() if len(currencies) == 1 else ""
    return ""
