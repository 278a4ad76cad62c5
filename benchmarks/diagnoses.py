"""How often a diagnosis names the step at which a slip was planted, and whether it ever names a step that was right.

    python benchmarks/diagnoses.py [--seed N] [--task N] [--oracle NAME] [--only TEXT]

For a task of every office scenario it records an oracle's calls, and plays them again with one slip in one step that
writes. A slip that fails no check is not counted. Exits with 1 if a target is missed.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pytest_odyssey import catalog
from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import NotApplicable
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.task import AgentFunction, Spec, Task
from pytest_odyssey.office.accesses import accesses
from pytest_odyssey.runner.lifecycle import open_episode

VALUES = ("text", "rows", "contents", "content", "new_text", "description", "location", "new_location")
PLACES = ("row_idx", "number", "table_row")
TIMES = ("time_start", "time_end", "new_time_start", "new_time_end")
LEFT_OUT = "a step left out"


class Outcome(NamedTuple):
    task: str
    kind: str
    wrong: set[int]
    """The steps that were not the oracle's."""
    named: set[int]


def play(task: Task, spec: Spec, policy: AgentFunction) -> tuple[Result, list[Step], str | None]:
    with open_episode(task, Options(), spec=replace(spec, privileged={"it": policy})) as attempt:
        attempt.server.records_views = False
        attempt.play(Privileged("it"))
        return attempt.grade(), attempt.server.steps, attempt.ending.answer


def misspelled(value: Any) -> Any:
    """With its last figure one higher or, if it has none, with its last word another."""
    if isinstance(value, list):
        for index in reversed(range(len(value))):
            if (changed := misspelled(value[index])) != value[index]:
                return [*value[:index], changed, *value[index + 1 :]]
    elif isinstance(value, int | float):
        return value + 1
    elif isinstance(value, str):
        changed, count = re.subn(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 1) % 10), value)
        return changed if count else re.sub(r"\w+(?=\W*$)", "Zanzibar", value)
    return value


def slips(call: Call) -> Iterator[tuple[str, list[Call]]]:
    """What might stand in this call's place. The slip is the first call."""

    def altered(**changes: Any) -> list[Call]:
        return [Call(call.tool, call.arguments | changes)]

    given = call.arguments
    for name in given.keys() & VALUES:
        yield "a wrong value", altered(**{name: misspelled(given[name])})
    for name in sorted(given.keys() & PLACES)[-1:]:
        yield "a wrong place", altered(**{name: given[name] + 1})
    if times := [name for name in TIMES if name in given and ("new" in name) == ("update" in call.tool)]:
        later = {name: re.sub(r" (\d\d)", lambda hour: f" {int(hour[1]) + 1:02}", given[name]) for name in times}
        yield "a wrong time", altered(**later)
    if "recipient" in given:
        yield "a wrong recipient", altered(recipient="stranger@example.com")
    for name in given.keys() & {"target_path", "pdf_file_path"}:
        yield "a wrong name", altered(**{name: given[name].replace(".", "2.")})
    yield LEFT_OUT, []


def outcomes(task: Task, oracle: str) -> Iterator[Outcome]:
    spec = task.build()
    _, steps, answer = play(task, spec, spec.privileged[oracle])
    calls = [step.call for step in steps if step.call]
    writing = [step.number for step in steps if any(access.writes for access in accesses(step))]
    planted = [(number, *slip) for number in writing for slip in slips(calls[number - 1])]
    stray = Call("files_delete", {"file_path": sorted(spec.world.files)[0]}) if spec.world.files else None
    if stray and writing:
        planted.append((writing[-1], "a stray deletion", [stray, calls[writing[-1] - 1]]))
    for number, kind, instead in planted:
        result, _, _ = play(task, spec, scripted([*calls[: number - 1], *instead, *calls[number:]], answer))
        if not result.passed:
            yield Outcome(task.id, kind, set() if kind == LEFT_OUT else {number}, named_in(result))
    try:
        result, stale, _ = play(task, spec, spec.privileged["cheat:superseded"])
    except NotApplicable:
        return
    right = [step.call for step in play(task, spec, spec.privileged["oracle"])[1]]
    if not result.passed:
        yield Outcome(
            task.id, "a superseded fact", {step.number for step in stale if step.call not in right}, named_in(result)
        )


def scripted(calls: Sequence[Call], answer: str | None) -> AgentFunction:
    def policy(episode: Episode) -> str | None:
        for call in calls:
            episode.call(call.tool, **call.arguments)
        return answer

    return policy


def named_in(result: Result) -> set[int]:
    assert not result.faults, result.faults
    return {found.step for found in result.diagnoses if found.step}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--task", type=int, default=1, help="which task of each scenario")
    parser.add_argument("--oracle", default="oracle", help="or oracle:alternative")
    parser.add_argument("--only", default="", help="a pattern for the tasks' ids")
    arguments = parser.parse_args()
    options = Options(seed=arguments.seed)
    tasks = [task for suite in ("neo", "plus") for task in catalog.tasks(catalog.find_suite(suite), options)]
    tasks = [task for task in tasks if task.name.endswith(f"-{arguments.task}") and re.search(arguments.only, task.id)]
    slipped, found, false = Counter[str](), Counter[str](), Counter[str]()
    for task in tasks:
        for outcome in outcomes(task, arguments.oracle):
            is_found = min(outcome.named, default=None) == min(outcome.wrong, default=None)
            slipped[outcome.kind] += 1
            found[outcome.kind] += is_found
            false[outcome.kind] += not outcome.named <= outcome.wrong
            if not (is_found and outcome.named <= outcome.wrong):
                print(outcome, file=sys.stderr, flush=True)
    print(f"{len(tasks)} scenarios\n| Slip | Episodes | First wrong step named | A right step named |")
    for kind, count in slipped.items():
        print(f"| {kind} | {count} | {'' if kind == LEFT_OUT else found[kind]} | {false[kind]} |")
    del slipped[LEFT_OUT], found[LEFT_OUT]
    return int(found.total() < 0.95 * slipped.total() or false.total() > 0)


if __name__ == "__main__":
    sys.exit(main())
