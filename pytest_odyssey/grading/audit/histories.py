"""This module audits a suite's histories: no shortcut that understands nothing may be able to pick out their facts.

A history is the chat before a task, with the facts that the task needs hidden among its turns (messages). A shortcut
is a cheap way to rank those turns, such as by the names that they share with the request.
"""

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
"""A shortcut may keep this share of a history."""
_MAX_SHARE_OF_TASKS = 0.15
"""A shortcut may keep every fact in this share of the tasks. Luck alone gives a few."""
_TRAINING_SEEDS = 2
"""The shortcuts that learn are trained on the same tasks under this many other seeds."""
_CEILING = "the needed turns"
"""The entry that is told which turns are needed. It shows the best that any shortcut could do."""


@dataclass
class ShortcutTally:
    """A tally counts how much of what the tasks need one shortcut has kept."""

    tasks: int = 0
    complete: int = 0
    """The tasks in which every needed fact was kept."""
    facts: int = 0
    kept: int = 0
    """The facts that were kept."""

    def add_task(self, *, facts: int, kept: int) -> None:
        self.tasks += 1
        self.facts += facts
        self.kept += kept
        if kept == facts:
            self.complete += 1


def audit_histories(suite: Suite, tasks: Sequence[Task], options: Options) -> dict[str, ShortcutTally]:
    """Return, by shortcut, how many of these tasks' facts it keeps within a tenth of each history's tokens."""
    from pytest_odyssey.grading.audit import shortcuts  # SciPy is slow to import

    training = [spec for spec in _on_other_seeds(suite, tasks, options) if shortcuts.needed_turns(spec)]
    if not training:
        raise OdysseyError("--only shortcuts: none of these tasks says which turns of its history hold its facts")
    shortcuts_by_name: dict[str, shortcuts.Shortcut] = {
        "capitalised words": shortcuts.sharing_a_name,
        "stop list": shortcuts.StopList(training),
        "classifier": shortcuts.Classifier(training),
        _CEILING: shortcuts.needed_turns,
    }

    tallies = {name: ShortcutTally() for name in shortcuts_by_name}
    for task in tasks:
        spec = task.build()
        if not shortcuts.needed_turns(spec):
            continue
        budget = int(count_tokens(transcript(spec.history)) * _SHARE_OF_TOKENS)
        for name, shortcut in shortcuts_by_name.items():
            kept_text = transcript(fitted(shortcut(spec), budget))
            if recall := measured(spec, kept_text).get("fact_recall"):
                tallies[name].add_task(facts=recall["whole"], kept=recall["part"])
    return tallies


def too_good(tallies: dict[str, ShortcutTally]) -> Iterator[str]:
    """Yield a flaw for each shortcut that keeps every fact more often than luck would."""
    for name, tally in tallies.items():
        if name != _CEILING and tally.complete > _MAX_SHARE_OF_TASKS * tally.tasks:
            yield f'the shortcut "{name}" keeps every fact in {tally.complete} of {tally.tasks} tasks'


def _on_other_seeds(suite: Suite, tasks: Sequence[Task], options: Options) -> Iterator[Spec]:
    """Yield the same tasks on the lowest seeds that are not being audited, with histories of the suite's own length."""
    audited_seeds = {task.seed for task in tasks}
    names = {task.name for task in tasks}
    free_seeds = [seed for seed in range(len(audited_seeds) + _TRAINING_SEEDS) if seed not in audited_seeds]
    for seed in free_seeds[:_TRAINING_SEEDS]:
        for task in catalog.tasks(suite, replace(options, seed=seed, history_tokens=None)):
            if task.name in names:
                yield task.build()
