"""This module names the causes of failure that all environments have in common, such as a loop.

A diagnosis names a step only if that step was itself at fault. One about work left undone names none.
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
"""How often an action must repeat before we call it a loop."""
_MAX_STEPS_IN_A_LOOP = 6


def diagnose(
    environment: Environment, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int, reason: Reason
) -> list[Diagnosis]:
    """Return the diagnoses of a failed episode: those that its trace alone shows, and then the environment's own."""
    from_environment = list(environment.diagnose(steps, checks, max_steps))

    actions_and_observations = [(repr(step.call or step.text), step.observation.text) for step in steps]
    from_trace = [*_invented_action(steps), *loop(actions_and_observations)]
    if steps and steps[-1].observation.truncated:
        from_trace.append(out_of_steps(max_steps))

    # Where both name the same cause, the environment knows more about it.
    known_labels = {diagnosis.label for diagnosis in from_environment}
    diagnoses = [diagnosis for diagnosis in from_trace if diagnosis.label not in known_labels]
    diagnoses += from_environment
    if reason != "checks":  # the agent raised, crashed or ran out of time, so it did not choose to stop
        return [diagnosis for diagnosis in diagnoses if diagnosis.label not in (STOPPED_EARLY, ACTION_MISSING)]
    return diagnoses


def out_of_steps(max_steps: int) -> Diagnosis:
    return Diagnosis(OUT_OF_STEPS, None, f"all {max_steps} steps were used")


def unfinished(steps: Sequence[Step], max_steps: int) -> Diagnosis:
    """Return the diagnosis of an episode that ended with its work not done."""
    if len(steps) >= max_steps:
        return out_of_steps(max_steps)
    return Diagnosis(STOPPED_EARLY, None, f"it ended with the work not done, after {len(steps)} of {max_steps} steps")


def loop(steps: Sequence[Hashable]) -> Iterator[Diagnosis]:
    """Yield a diagnosis for the first place, if any, where the same few steps repeat back to back.

    The caller gives each step as a value that is equal for steps that it takes to be the same.
    """
    for end in range(REPEATS, len(steps) + 1):
        longest = min(_MAX_STEPS_IN_A_LOOP, end // REPEATS)
        for length in range(1, longest + 1):
            start = end - REPEATS * length
            # A stretch repeats every `length` steps if it equals itself shifted by that many.
            if steps[start : end - length] == steps[start + length : end]:
                what = "the same step" if length == 1 else f"the same {length} steps"
                yield Diagnosis(LOOP, end, f"from step {start + 1}, it made {what} {REPEATS} times in a row")
                return


def _invented_action(steps: Sequence[Step]) -> Iterator[Diagnosis]:
    """Yield a diagnosis for the first call of a tool that does not exist.

    It goes by the observation's error code, since the tools on offer depend on the run's options.
    """
    for step in steps:
        if step.call and step.observation.code == "unknown_tool":
            yield Diagnosis(INVENTED_ACTION, step.number, f"there is no {shorten(step.call.tool, 80)}")
            return
