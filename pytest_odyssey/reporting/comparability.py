"""Decides whether a run can be compared with a baseline: it needs the same conditions, and enough of the same tasks.

A baseline is the earlier run to compare with. A condition is an option that changes what is measured, such as the
memory that an agent is given.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from itertools import product

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.grouping import by_suite, by_task
from pytest_odyssey.reporting.phrases import counted
from pytest_odyssey.runs import settings
from pytest_odyssey.runs.run import Run

TrialsByTask = Mapping[str, Sequence[Result]]

FEWEST_SHARED = 5
"""A comparison needs this many tasks. Were four tasks all to break, chance would explain it one time in sixteen."""

_HOW_TO_RENEW = (
    "To renew it, run the agent that you want to be measured against with no baseline, and give that run to "
    "`odyssey accept`. If only checks have changed, `odyssey regrade` on its run folder makes such a run at no cost"
)


class TooFewShared(OdysseyError):
    """The run and the baseline have too few tasks in common, so the gate cannot be decided."""


def check_conditions(
    baseline: Run,
    conditions: Iterable[Json],
    way_out: str = ", or accept a run under the new ones with `odyssey accept --replace`",
) -> None:
    """Raise OdysseyError unless the baseline was made under these conditions. `way_out` ends the message."""
    if difference := _first_difference(conditions_of(baseline.results), conditions):
        raise OdysseyError(
            f"the baseline {baseline.path} was made under other conditions: {difference}. "
            f"Give both runs the same options{way_out}"
        )


def unlike_conditions(there: Sequence[Result], here: Sequence[Result]) -> str:
    """Say how the conditions of two sets of results differ. The text is empty if they do not."""
    return _first_difference(conditions_of(there), conditions_of(here))


def conditions_of(results: Sequence[Result]) -> list[Json]:
    """Return the distinct sets of conditions among the results. There is one, unless files were joined by hand."""
    distinct: list[Json] = []
    for result in results:
        # An episode that ended in an error may have no conditions on record.
        if result.outcome != "error" and result.conditions not in distinct:
            distinct.append(result.conditions)
    return distinct


def _first_difference(there: Iterable[Json], here: Iterable[Json]) -> str:
    defaults = {option.name: option.default for option in fields(Options) if option.metadata["condition"]}
    for theirs, ours in product(there, here):
        if difference := settings.differences(defaults | theirs, defaults | ours):
            return difference
    return ""


def shared_tasks(baseline: Run, results: Sequence[Result]) -> dict[str, list[Result]]:
    """Return the baseline's judged episodes of each task that the run has too, unchanged. Raises TooFewShared."""
    before = by_task(result for result in baseline.results if result.outcome != "error")
    now = by_task(results)
    in_both = [task for task in now if task in before]
    shared = {task: before[task] for task in in_both if _is_same_task(before[task], now[task])}

    if len(shared) < max(FEWEST_SHARED, len(now) / 2):
        causes = _why_unshared(before, now, changed=len(in_both) - len(shared))
        way_out = _HOW_TO_RENEW if len(now) >= FEWEST_SHARED else "Select more tasks"
        raise TooFewShared(
            f"the baseline {baseline.path} shares too few tasks with this run: {len(shared)} of {len(now)}, where a "
            f"comparison needs half, and at least {FEWEST_SHARED}{causes}. {way_out}"
        )

    # Check each suite too, or a large unchanged one could hide that most of another has changed.
    for suite, group in by_suite(results).items():
        known = by_task(group).keys() & before.keys()
        changed = len(known - shared.keys())
        if changed > len(known) / 2:
            raise TooFewShared(
                f"the baseline {baseline.path} is out of date for {suite}: {changed} of the "
                f"{counted(len(known), 'task')} that both runs have of it changed since. {_HOW_TO_RENEW}"
            )
    return shared


def _is_same_task(before: Sequence[Result], now: Sequence[Result]) -> bool:
    """Compare the digests of the task and, for a hand-written test, those of its assertions."""
    versions_of_assertions = {result.assertions for result in (*before, *now) if result.assertions is not None}
    if len(versions_of_assertions) > 1:
        return False
    digests_now = {result.digest for result in now if result.digest is not None}
    if not digests_now:
        # No episode got as far as building the task. It gets the benefit of the doubt, so that its errors count.
        return before[0].seed == now[0].seed
    return digests_now == {result.digest for result in before}


def _why_unshared(before: TrialsByTask, now: TrialsByTask, changed: int) -> str:
    """Return the causes as a parenthesis to add to a sentence, or nothing if there is none."""
    causes = []
    if absent := len(now.keys() - before.keys()):
        causes.append(f"it has no verdict on {counted(absent, 'task')}")
    if changed:
        verb = "differs" if changed == 1 else "differ"
        cause = "the tasks have changed since" if _seeds(before) == _seeds(now) else "it was made with another seed"
        causes.append(f"{counted(changed, 'digest')} {verb}: {cause}")
    return f" ({'; '.join(causes)})" if causes else ""


def _seeds(tasks: TrialsByTask) -> set[object]:
    return {trials[0].seed for trials in tasks.values()}
