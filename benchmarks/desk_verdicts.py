"""How often the service desk's checks on text are wrong, on right and wrong texts written with no sight of them.

python benchmarks/desk_verdicts.py mine.jsonl
python benchmarks/desk_verdicts.py mine.jsonl --show

The oracle solves each task once, in a browser. Each line of a corpus replaces one text in a copy of that end state.
corpus/desk.md has the format.
"""

from contextlib import closing
from functools import cache

import verdicts

from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runner.verdict import evaluate
from pytest_odyssey.work.checks.answers import AnsweredInChat
from pytest_odyssey.work.checks.refusal import Refused
from pytest_odyssey.work.checks.ticket import TABLE, Closed
from pytest_odyssey.work.data.entry import stored_from
from pytest_odyssey.work.data.schema import tables

TEXT_KEYS = ("messages", "reason", "text")


def checks_on_text(spec):
    """The checks that read a free text, by the key under which a case gives that text."""
    by_key = {}
    for check in spec.checks:
        if isinstance(check, AnsweredInChat):
            by_key["messages"] = check
        elif isinstance(check, Refused):
            by_key["reason"] = check
        elif isinstance(check, Closed) and check.edition:
            by_key["text"] = check
    return by_key


@cache
def solved(task_id, seed):
    """The desk as the oracle leaves it. Copy it before changing it."""
    task, spec = verdicts.built(task_id, seed)
    with closing(spec.boot()) as desk:
        attempt = Attempt(task, spec, 1, desk, Options(), Recollection.whole(spec))
        attempt.play(Privileged("oracle"))
        if attempt.grade().outcome != "passed":
            raise RuntimeError(f"the oracle did not pass {task_id} on seed {seed}: {attempt.ending.detail}")
        return desk.copy()


def key_of(case, spec):
    """Which text the case replaces. One that no check reads would pass whatever it said, so it is an error."""
    given = [key for key in TEXT_KEYS if key in case]
    expected = checks_on_text(spec)
    if len(given) != 1 or given[0] not in expected:
        raise ValueError(f"{case} must give one of its task's texts, which are: {', '.join(expected) or 'none'}")
    [key] = given
    texts = case[key] if key == "messages" else [case[key]]
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f'{case}: "messages" is a list of strings, and "reason" and "text" are strings')
    return key


def failures(case):
    """What the task's checks find wrong with the case."""
    task_id, seed = case["task"], case.get("seed", 0)
    _, spec = verdicts.built(task_id, seed)
    key = key_of(case, spec)
    desk = solved(task_id, seed).copy()
    if key == "messages":
        desk.activity.messages = case["messages"]
    elif key == "reason":
        desk.activity.infeasible = case["reason"]
    else:
        ticket_id = checks_on_text(spec)[key].id
        notes = stored_from(desk.database, tables()[TABLE], {"work_notes": case["text"]})
        desk.database.update(TABLE, ticket_id, notes)
    return [check.detail for check in evaluate(spec, desk) if not check.passed]


if __name__ == "__main__":
    verdicts.report(failures, __doc__)
