"""Show one task, with all that an agent is not told: its hidden facts and its checks."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json, plain, shorten
from pytest_odyssey.core.seed import keyed, shown
from pytest_odyssey.core.task import Spec, Task

# The fields of `Options` that this command takes as flags.
OPTIONS = ("seed", "data")

_MAX_CHECK_CHARACTERS = 600


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="SUITE/NAME")
    parser.add_argument(
        "--world", action="store_true", help="print only the starting state, as JSON; for the arena, an instance file"
    )
    parser.add_argument(
        "--trial", type=_trial, default=1, metavar="N", help="which trial, where they differ in their noise or news"
    )


def run(arguments: Namespace, options: Options) -> int:
    task = catalog.find_task(arguments.task, options)
    spec = task.build().for_trial(arguments.trial)
    if arguments.world:
        print(json.dumps(plain(spec.world), indent=2))
        return 0
    data = {
        "task": task.id,
        "seed": shown(task.seed),
        "tags": task.tags,
        "digest": keyed(spec.digest, task.seed),
        # These two are printed even for a task whose specification leaves them out.
        "history": [],
        "facts": [],
        **spec.to_json(),
    }
    emit(arguments, data, _task_lines(task, spec))
    return 0


def _trial(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("wanted a whole number from 1")
    return int(text)


def _task_lines(task: Task, spec: Spec) -> Iterator[str]:
    tags = " ".join(f"{name}={value}" for name, value in task.tags.items())
    yield f"{task.id}  seed={shown(task.seed)} max_steps={spec.max_steps} {tags}"
    yield f"digest {keyed(spec.digest, task.seed)}"
    if spec.history:
        yield from _history_lines(spec)
    yield f"\nInstruction\n{spec.instruction}"
    if spec.rules:
        yield f"\nHidden rules\n{spec.rules}"
    if spec.facts:
        yield "\nHidden facts"
        for fact in spec.facts:
            mark = "x" if fact.superseded else "*"
            yield f"{mark} {fact.meaning or fact.text}"
    yield "\nChecks"
    for check in spec.to_json()["checks"]:
        yield f"  {_describe_check(check)}"
    yield "\nAdd --world for the starting state, as JSON."


def _history_lines(spec: Spec) -> Iterator[str]:
    marks = _turn_marks(spec)
    yield "\nHistory (* holds a needed fact, x a superseded one, + what a fact needs to be understood)"
    for session_index, session in enumerate(spec.history):
        yield f"\n  {session.date}"
        for turn_index, turn in enumerate(session.turns):
            mark = marks.get((session_index, turn_index), " ")
            yield f"{mark} {turn}"


def _turn_marks(spec: Spec) -> dict[tuple[int | None, int | None], str]:
    """Return the mark of each (session, turn) that has one. A session is one day's chat, and a turn one message.

    * is for a needed fact, x for one that the user later changed, and + for a turn that explains a needed fact. Where
    several apply, * beats x, and x beats +.
    """
    needed = [fact for fact in spec.facts if not fact.superseded]
    superseded = [fact for fact in spec.facts if fact.superseded]
    marks: dict[tuple[int | None, int | None], str] = {}
    for fact in needed:
        for need in fact.needs:
            marks[need.session, need.turn] = "+"
    for fact in superseded:
        marks[fact.session, fact.turn] = "x"
    for fact in needed:
        marks[fact.session, fact.turn] = "*"
    return marks


def _describe_check(check: Json) -> str:
    """Return the check's type, and those of its fields that are not empty."""
    fields = {name: value for name, value in check.items() if name != "type" and value not in (None, [], {}, "")}
    return f"{check['type']} {shorten(json.dumps(fields, ensure_ascii=False), _MAX_CHECK_CHARACTERS)}"
