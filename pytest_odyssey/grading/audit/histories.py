"""The audit of a suite's histories: a memory that understands nothing must not be able to keep their facts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pytest_odyssey import catalog
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.history import count_tokens, transcript
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.suite import Suite
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.memory.measuring import measured
from pytest_odyssey.memory.pieces import fitted

_SHARE_OF_TOKENS = 0.1
_MAX_SHARE_OF_TASKS = 0.15
"""A shortcut may keep every fact in this share of the tasks. Luck alone gives a few."""
_TRAINING_SEEDS = 2
_CEILING = "the needed turns"


@dataclass
class ShortcutTally:
    tasks: int = 0
    complete: int = 0
    """The tasks in which every needed fact was kept."""
    facts: int = 0
    kept: int = 0


def audit_histories(suite: Suite, tasks: Sequence[Task], options: Options) -> dict[str, ShortcutTally]:
    """What each shortcut keeps of these tasks' facts, within a tenth of the history's tokens."""
    from pytest_odyssey.grading.audit import shortcuts  # SciPy is slow to import

    training = list(filter(shortcuts.needed_turns, _on_other_seeds(suite, tasks, options)))
    if not training:
        raise OdysseyError("--only shortcuts: none of these tasks says which turns of its history hold its facts")
    tried: dict[str, shortcuts.Shortcut] = {
        "capitalised words": shortcuts.sharing_a_name,
        "stop list": shortcuts.StopList(training),
        "classifier": shortcuts.Classifier(training),
        _CEILING: shortcuts.needed_turns,
    }
    tallies = {name: ShortcutTally() for name in tried}
    for spec in filter(shortcuts.needed_turns, (task.build() for task in tasks)):
        budget = int(count_tokens(transcript(spec.history)) * _SHARE_OF_TOKENS)
        for name, shortcut in tried.items():
            if recall := measured(spec, transcript(fitted(shortcut(spec), budget))).get("fact_recall"):
                tallies[name].tasks += 1
                tallies[name].complete += recall["part"] == recall["whole"]
                tallies[name].facts += recall["whole"]
                tallies[name].kept += recall["part"]
    return tallies


def too_good(tallies: dict[str, ShortcutTally]) -> Iterator[str]:
    for name, tally in tallies.items():
        if name != _CEILING and tally.complete > _MAX_SHARE_OF_TASKS * tally.tasks:
            yield f'the shortcut "{name}" keeps every fact in {tally.complete} of {tally.tasks} tasks'


def _on_other_seeds(suite: Suite, tasks: Sequence[Task], options: Options) -> Iterator[Spec]:
    """The same tasks on the lowest seeds that are not being audited, with histories of the suite's own length."""
    audited, names = {task.seed for task in tasks}, {task.name for task in tasks}
    free = [seed for seed in range(len(audited) + _TRAINING_SEEDS) if seed not in audited]
    for seed in free[:_TRAINING_SEEDS]:
        for task in catalog.tasks(suite, replace(options, seed=seed, history_tokens=None)):
            if task.name in names:
                yield task.build()
