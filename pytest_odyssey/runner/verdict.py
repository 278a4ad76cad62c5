"""From checks to a verdict and a reward. Nothing else decides whether an episode passed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pytest_odyssey.core.check import CheckProtocol, CheckResult, check_ids
from pytest_odyssey.core.result import NOT_THE_AGENTS_DOING, Outcome, Reason
from pytest_odyssey.core.step import Step
from pytest_odyssey.core.task import Spec


def evaluate(spec: Spec, environment: object, steps: Sequence[Step] = ()) -> tuple[CheckResult, ...]:
    """The results of the checks that judge the task as a whole. Those of its days are the business of `Days`."""
    return run_checks(spec.checks, environment, steps)


def run_checks(
    checks: Sequence[CheckProtocol], environment: object, steps: Sequence[Step], day: int | None = None
) -> tuple[CheckResult, ...]:
    results = []
    for check, check_id in zip(checks, check_ids(checks), strict=True):
        result = check.evaluate(steps if getattr(check, "reads_calls", False) else environment)
        if day is not None:
            check_id = f"day{day}-{check_id}"
        results.append(replace(result, id=check_id, damage=getattr(check, "is_damage", False), day=day))
    return tuple(results)


def passes(checks: Sequence[CheckResult], pass_mark: float = 1.0) -> bool:
    """Whether there is no damage, and enough of the job's own checks hold. With no checks, nothing passes."""
    if not checks or _is_damaged(checks):
        return False
    own = [check.passed for check in checks if not check.damage]
    return not own or sum(own) / len(own) >= pass_mark


def outcome(checks: Sequence[CheckResult], pass_mark: float, reason: Reason) -> Outcome:
    """The checks decide, however the agent ended. The reason only says whether a failure is held against it."""
    if passes(checks, pass_mark):
        return "passed"
    return "error" if reason in NOT_THE_AGENTS_DOING else "failed"


def reward(checks: Sequence[CheckResult], after_doing_nothing: Callable[[], Sequence[CheckResult]]) -> float:
    """The share of the job's own checks that hold, among those that doing nothing fails, and 0 after damage.

    A check that doing nothing would have met counts too once the agent has broken it, so only flawless work earns 1.
    """
    if passes(checks):
        return 1.0
    own = [check for check in checks if not check.damage]
    if _is_damaged(checks) or not any(check.passed for check in own):
        return 0.0
    # Only partial work needs the comparison, which costs a second boot.
    free = {check.id for check in after_doing_nothing() if check.passed}
    at_stake = [check.passed for check in own if not (check.passed and check.id in free)]
    return sum(at_stake) / len(at_stake)


def _is_damaged(checks: Sequence[CheckResult]) -> bool:
    return any(check.damage and not check.passed for check in checks)
