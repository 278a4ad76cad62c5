"""The standard that every shipped office task is held to, beyond what `odyssey audit` checks."""

import re
from collections import Counter
from pathlib import PurePosixPath

from pytest_odyssey.core.history import count_tokens, transcript
from pytest_odyssey.office import checks

APPS = {".xlsx": "excel", ".csv": "excel", ".docx": "word", ".txt": "word", ".md": "word", ".pdf": "pdf"}


def sources(instance):
    world = instance.world
    paths = [path for path, _ in world.needed_files] + [
        name for mail in world.needed_mails for name, _ in mail.attachments
    ]
    found = {APPS[PurePosixPath(path).suffix] for path in paths}
    return found | ({"email"} if world.needed_mails else set()) | ({"calendar"} if world.needed_calendars else set())


def targets(instance):
    found = set()
    for check in instance.job.checks:
        if isinstance(check, checks.Sent):
            found.add("email")
        elif isinstance(check, checks.Booked | checks.Unbooked):
            found.add("calendar")
        elif not isinstance(check, checks.Answered | checks.Absent | checks.Copied):
            found.add(APPS[PurePosixPath(check.path).suffix])
    return found


def faults(scenario, instance, spec, min_tokens):
    used = sources(instance) | targets(instance)
    if used != set(scenario.apps):
        yield f"it declares {sorted(scenario.apps)} and uses {sorted(used)}"
    turns = [turn.text for session in spec.history for turn in session.turns]
    if len({session.date for session in spec.history}) < 5 or len(turns) < 100:
        yield "the history has under 5 days or 100 turns"
    if count_tokens(transcript(spec.history)) < min_tokens:
        yield f"the history has under {min_tokens} tokens"
    for text, times in Counter(turns).items():
        if times > 1 and len(text) > 40:
            yield f"said twice: {text}"
    for text in [*turns, spec.instruction, spec.atomic]:
        if re.search(r"[*<>]|\[[^\]]*\||\{\w+\}|\bNone\b(?! of)| {2}|\d{4}-\d\d-\d\d \d\d:", text):
            yield f"a mark or a raw value shows in: {text}"
    yield from _faults_of_facts(spec, turns)
    yield from _faults_of_forms(instance, spec)
    if len(spec.instruction.rpartition("\n\n")[2]) > 160:
        yield "the request is not short"
    if not any(each.role == "aside" for each in instance.world.statements):
        yield "it has no look-alike"


def _faults_of_forms(instance, spec):
    for content in filter(None, (check.wanted_text for check in instance.job.checks)):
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
        for said in (fact, *fact.needs):
            if said.text not in spec.history[said.session].turns[said.turn].text:
                yield f"not said where it is marked: {said.text}"
