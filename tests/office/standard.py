"""Defines the standard that every shipped office task is held to, beyond what `odyssey audit` checks."""

import re
from collections import Counter
from pathlib import PurePosixPath

from pytest_odyssey.core.history import count_tokens, transcript
from pytest_odyssey.office import checks

APPS = {".xlsx": "excel", ".csv": "excel", ".docx": "word", ".txt": "word", ".md": "word", ".pdf": "pdf"}

# Markup that the dialogue writer should have resolved, or a Python value that was formatted as it is.
RAW_TEXT = re.compile(
    r"""
      [*<>]                         # the marks around a value or a date
    | \[[^\]]*\|                    # a choice of wording
    | \{\w+\}                       # a blank
    | \bNone\b(?![ ]of)
    | [ ]{2}
    | \d{4}-\d\d-\d\d[ ]\d\d:       # a datetime
    """,
    re.VERBOSE,
)


def sources(instance):
    """Return the apps that the job has to read from."""
    world = instance.world
    paths = [path for path, _ in world.needed_files]
    for mail in world.needed_mails:
        paths += [name for name, _ in mail.attachments]
    apps = {APPS[PurePosixPath(path).suffix] for path in paths}
    if world.needed_mails:
        apps.add("email")
    if world.needed_calendars:
        apps.add("calendar")
    return apps


def targets(instance):
    """Return the apps that the job has to write to."""
    apps = set()
    for check in instance.job.checks:
        if isinstance(check, checks.Sent):
            apps.add("email")
        elif isinstance(check, checks.Booked | checks.Unbooked):
            apps.add("calendar")
        elif not isinstance(check, checks.Answered | checks.Absent | checks.Copied):
            apps.add(APPS[PurePosixPath(check.path).suffix])
    return apps


def faults(scenario, instance, spec, min_tokens):
    """Yield each way in which a task falls short of the standard."""
    used = sources(instance) | targets(instance)
    if used != set(scenario.apps):
        yield f"it declares {sorted(scenario.apps)} and uses {sorted(used)}"
    turns = []
    for session in spec.history:
        turns += [turn.text for turn in session.turns]
    if len({session.date for session in spec.history}) < 5 or len(turns) < 100:
        yield "the history has under 5 days or 100 turns"
    if count_tokens(transcript(spec.history)) < min_tokens:
        yield f"the history has under {min_tokens} tokens"
    for text, times in Counter(turns).items():
        if times > 1 and len(text) > 40:
            yield f"said twice: {text}"
    for text in [*turns, spec.instruction, spec.atomic]:
        if RAW_TEXT.search(text):
            yield f"a mark or a raw value shows in: {text}"
    yield from _faults_of_facts(spec, turns)
    yield from _faults_of_forms(instance, spec)
    _, _, request = spec.instruction.rpartition("\n\n")
    if len(request) > 160:
        yield "the request is not short"
    if not any(statement.role == "aside" for statement in instance.world.statements):
        yield "it has no look-alike"


def _faults_of_forms(instance, spec):
    contents = [check.wanted_text for check in instance.job.checks if check.wanted_text]
    for content in contents:
        if content.says or not content.only:
            yield "it asks for free prose, which cannot be judged surely"
        for label in content.lines:
            if f"{label}:" not in spec.atomic and f"{label} line" not in spec.atomic:
                yield f"the bare job does not ask for the line {label}"


def _faults_of_facts(spec, turns):
    if len({spec.history[fact.session].date for fact in spec.facts if not fact.superseded}) < 3:
        yield "the needed facts lie on fewer than 3 days"
    for fact in spec.facts:
        if not fact.values:
            yield f"no value is marked in: {fact.text}"
        if len(fact.text) > 200:
            yield f"its length gives it away: {fact.text}"
        if sum(fact.text in turn for turn in turns) != 1:
            yield f"not said once: {fact.text}"
        for part in (fact, *fact.needs):
            if part.text not in spec.history[part.session].turns[part.turn].text:
                yield f"not said where it is marked: {part.text}"
