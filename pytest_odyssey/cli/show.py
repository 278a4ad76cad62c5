"""Show one task, with all that an agent is not told: its hidden facts and its checks."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import plain, shorten
from pytest_odyssey.core.seed import keyed, shown
from pytest_odyssey.core.task import Spec, Task

OPTIONS = ("seed", "data")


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
    identity = {"task": task.id, "seed": shown(task.seed), "tags": task.tags, "digest": keyed(spec.digest, task.seed)}
    emit(arguments, identity | {"history": [], "facts": []} | spec.to_json(), _lines(task, spec))
    return 0


def _trial(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("wanted a whole number from 1")
    return int(text)


def _lines(task: Task, spec: Spec) -> Iterator[str]:
    tags = " ".join(f"{key}={value}" for key, value in task.tags.items())
    yield f"{task.id}  seed={shown(task.seed)} max_steps={spec.max_steps} {tags}"
    yield f"digest {keyed(spec.digest, task.seed)}"
    marks = {(need.session, need.turn): "+" for fact in spec.facts if not fact.superseded for need in fact.needs}
    marks |= {(fact.session, fact.turn): "x" for fact in spec.facts if fact.superseded}
    marks |= {(fact.session, fact.turn): "*" for fact in spec.facts if not fact.superseded}
    if spec.history:
        yield "\nHistory (* holds a needed fact, x a superseded one, + what a fact needs to be understood)"
    for day, session in enumerate(spec.history):
        yield f"\n  {session.date}"
        yield from (f"{marks.get((day, index), ' ')} {turn}" for index, turn in enumerate(session.turns))
    yield f"\nInstruction\n{spec.instruction}"
    if spec.rules:
        yield f"\nHidden rules\n{spec.rules}"
    if spec.facts:
        yield "\nHidden facts"
        yield from (f"{'x' if fact.superseded else '*'} {fact.meaning or fact.text}" for fact in spec.facts)
    yield "\nChecks"
    for check in spec.to_json()["checks"]:
        kind = check.pop("type")
        given = {key: value for key, value in check.items() if value not in (None, [], {}, "")}
        yield f"  {kind} {shorten(json.dumps(given, ensure_ascii=False), 600)}"
    yield "\nAdd --world for the starting state, as JSON."
