"""The causes of failure that every environment has in common.

A diagnosis names a step only if that step was itself at fault. What was left undone has none.
"""

from collections.abc import Hashable, Iterator, Sequence

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.environment import Environment
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Diagnosis, Reason
from pytest_odyssey.core.step import Step

ACTION_MISSING = "required action missing"
DAMAGE = "damage outside the task"
GAVE_UP = "gave up"
INVENTED_ACTION = "invented action"
LOOP = "loop"
OUT_OF_STEPS = "out of steps"
STOPPED_EARLY = "stopped early"
WRONG_VALUE = "wrong value"

REPEATS = 3
"""How often something must happen before it is a habit, and no longer a slip."""
_LONGEST_LOOP = 6


def diagnose(
    environment: Environment, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int, reason: Reason
) -> list[Diagnosis]:
    """The environment's own diagnoses of a failed episode, and those that its trace alone shows."""
    own = list(environment.diagnose(steps, checks, max_steps))
    outcomes = [(repr(step.call or step.text), step.observation.text) for step in steps]
    common = [*_invented_action(steps), *loop(outcomes)]
    if steps and steps[-1].observation.truncated:
        common.append(out_of_steps(max_steps))
    labels = {found.label for found in own}
    found = [*(found for found in common if found.label not in labels), *own]
    if reason != "checks":  # an agent that raised, crashed or ran out of time did not choose to stop
        found = [cause for cause in found if cause.label not in (STOPPED_EARLY, ACTION_MISSING)]
    return found


def out_of_steps(max_steps: int) -> Diagnosis:
    return Diagnosis(OUT_OF_STEPS, None, f"all {max_steps} steps were used")


def unfinished(steps: Sequence[Step], max_steps: int) -> Diagnosis:
    """For an episode that ended with its work not done."""
    if len(steps) >= max_steps:
        return out_of_steps(max_steps)
    return Diagnosis(STOPPED_EARLY, None, f"it ended with the work not done, after {len(steps)} of {max_steps} steps")


def loop(steps: Sequence[Hashable]) -> Iterator[Diagnosis]:
    """The first place where the same few steps come round several times on end. Equal steps have equal outcomes."""
    for end in range(REPEATS, len(steps) + 1):
        for length in range(1, min(_LONGEST_LOOP, end // REPEATS) + 1):
            start = end - REPEATS * length
            if steps[start : end - length] == steps[start + length : end]:
                what = "the same step" if length == 1 else f"the same {length} steps"
                yield Diagnosis(LOOP, end, f"from step {start + 1}, it made {what} {REPEATS} times in a row")
                return


def _invented_action(steps: Sequence[Step]) -> Iterator[Diagnosis]:
    """By the referee's refusal, since the tools on offer depend on the run's options."""
    for step in steps:
        if step.call and step.observation.code == "unknown_tool":
            yield Diagnosis(INVENTED_ACTION, step.number, f"there is no {shorten(step.call.tool, 80)}")
            return
