"""This module runs checks, and turns their results into an outcome and a reward. Nothing else decides either.

A check either guards against damage, which is a change that the task did not ask for, or checks the job itself. The
second kind is called a job check here.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pytest_odyssey.core.check import CheckProtocol, CheckResult, check_ids
from pytest_odyssey.core.result import NOT_THE_AGENTS_DOING, Outcome, Reason
from pytest_odyssey.core.step import Step
from pytest_odyssey.core.task import Spec


def evaluate(spec: Spec, environment: object, steps: Sequence[Step] = ()) -> tuple[CheckResult, ...]:
    """Run the checks that judge the task as a whole. `Days` runs those of each day."""
    return run_checks(spec.checks, environment, steps)


def run_checks(
    checks: Sequence[CheckProtocol], environment: object, steps: Sequence[Step], day: int | None = None
) -> tuple[CheckResult, ...]:
    """Evaluate each check, and label its result with its id, its day, and whether it guards against damage."""
    results = []
    for check, check_id in zip(checks, check_ids(checks), strict=True):
        reads_calls = getattr(check, "reads_calls", False)
        result = check.evaluate(steps if reads_calls else environment)
        if day is not None:
            check_id = f"day{day}-{check_id}"
        results.append(replace(result, id=check_id, damage=getattr(check, "is_damage", False), day=day))
    return tuple(results)


def passes(checks: Sequence[CheckResult], pass_mark: float = 1.0) -> bool:
    """Say whether there is no damage, and enough of the job checks hold. With no checks at all, nothing passes."""
    if not checks or _is_damaged(checks):
        return False
    job_checks = [check for check in checks if not check.damage]
    if not job_checks:
        return True
    return _share_passed(job_checks) >= pass_mark


def outcome(checks: Sequence[CheckResult], pass_mark: float, reason: Reason) -> Outcome:
    """Decide the outcome by the checks, however the agent ended. The reason only tells a failure from an error."""
    if passes(checks, pass_mark):
        return "passed"
    return "error" if reason in NOT_THE_AGENTS_DOING else "failed"


def reward(checks: Sequence[CheckResult], after_doing_nothing: Callable[[], Sequence[CheckResult]]) -> float:
    """Return the share of the job checks that hold, among those that doing nothing fails. Damage makes it 0.

    A check that doing nothing passes earns no credit, but counts against the agent if it now fails.
    """
    if passes(checks):
        return 1.0
    job_checks = [check for check in checks if not check.damage]
    if _is_damaged(checks) or not any(check.passed for check in job_checks):
        return 0.0

    # Only partial work needs this comparison, which costs a second environment.
    passed_by_doing_nothing = {check.id for check in after_doing_nothing() if check.passed}
    at_stake = [check for check in job_checks if not check.passed or check.id not in passed_by_doing_nothing]
    return _share_passed(at_stake)


def _share_passed(checks: Sequence[CheckResult]) -> float:
    passed = [check for check in checks if check.passed]
    return len(passed) / len(checks)


def _is_damaged(checks: Sequence[CheckResult]) -> bool:
    return any(check.damage and not check.passed for check in checks)
