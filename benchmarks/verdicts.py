"""How often the checks on text are wrong, on a corpus of right and wrong work that was written with no sight of them.

python benchmarks/verdicts.py benchmarks/corpus/held_out.jsonl
python benchmarks/verdicts.py benchmarks/corpus/development.jsonl --show

Each line of a corpus replaces one text of a task's oracle, which then does the whole job through the agent's tools.
"""

import argparse
import json
from collections import Counter
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from scipy.stats import binomtest

from pytest_odyssey import catalog
from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.check import check_ids
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.office.checks import Answered, Booked, Sent
from pytest_odyssey.office.solving.answer_key import AnswerKey
from pytest_odyssey.office.solving.solver import OfficeSolver
from pytest_odyssey.office.solving.styles import SolutionStyle
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.taskfiles.workspace import blocks_of


class Copyist(SolutionStyle):
    """Writes the given text in place of one of the oracle's."""

    def __init__(self, content, blocks):
        self._content, self._blocks = content, blocks

    def blocks(self, content):
        return self._blocks if content is self._content else super().blocks(content)

    def table_rows(self, content):
        return self._blocks if content is self._content else super().table_rows(content)


def do_the_job(spec, office, case, episode):
    checks = spec.checks[:-1]  # the last is the one on damage
    piece = dict(zip(check_ids(checks), checks, strict=True))[case["piece"]]
    text = case.get("text", "")
    blocks = [text] if isinstance(piece, Answered | Booked) else blocks_of(text)
    solver = OfficeSolver(episode, AnswerKey(office.user, checks), office.start, Copyist(piece.wanted_text, blocks))
    answer = None
    for check in checks:
        if check is piece and isinstance(check, Sent):
            send(episode, office.user, check, case["mails"])
        elif check is piece and isinstance(check, Booked):
            solver.meet([replace(check, title=case.get("title") or check.title)])
        else:
            answer = solver.meet([check])
    return answer


def send(episode, user, check, mails):
    for mail in mails:
        fields = {"recipient": list(check.to), "subject": mail["subject"], "content": mail["body"]}
        fields |= {"cc": list(check.cc)} if check.cc else {}
        fields |= {"attachments": list(check.attachments)} if check.attachments and mail.get("attach", True) else {}
        episode.call("email_send_email", sender=user, **fields)


@cache
def built(task_id, seed):
    task = catalog.find_task(task_id, Options(seed=seed))
    return task, task.build()


def failures(case):
    """What the task's checks find wrong with the case."""
    task, spec = built(case["task"], case.get("seed", 0))
    with closing(spec.boot()) as office:
        spec = replace(spec, privileged={"copyist": partial(do_the_job, spec, office, case)})
        attempt = Attempt(task, spec, 1, office, Options(), Recollection.whole(spec))
        attempt.play(Privileged("copyist"))
        if attempt.ending.reason != "checks":
            raise RuntimeError(f"{case} could not be played: {attempt.ending.detail}")
        return [check.detail for check in attempt.grade().checks if not check.passed]


def read(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def report(judge, description):
    """Judge the corpus that the command line names, and print the rates. `judge` returns a case's failures."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--show", action="store_true", help="print each case that is misjudged")
    arguments = parser.parse_args()
    cases, misjudged = Counter(), Counter()
    for case in read(arguments.corpus):
        found = judge(case)
        cases[case["label"]] += 1
        if bool(found) == (case["label"] == "right"):
            misjudged[case["label"]] += 1
            if arguments.show:
                print(json.dumps(case, ensure_ascii=False), *found, sep="\n    ")
    for label, verb in (("wrong", "pass"), ("right", "fail")):
        if not cases[label]:
            continue
        low, high = binomtest(misjudged[label], cases[label]).proportion_ci()
        share = f"{misjudged[label] / cases[label]:.1%}, 95% interval {low:.1%} to {high:.1%}"
        print(f"{misjudged[label]} of {cases[label]} {label} end states {verb} ({share})")


if __name__ == "__main__":
    report(failures, __doc__)
