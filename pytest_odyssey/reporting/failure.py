"""Writes the text of a failed episode: what was wanted and found, how the agent ended, and its last steps.

Some tasks span many simulated days, and have checks for each day. A check on damage guards against harm, and the other
checks judge the job itself. A miss is a check that failed.
"""

import re
from collections.abc import Sequence

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.step import Step

_LAST_STEPS_SHOWN = 5
_CHECKS_NAMED_IN_HEADLINE = 8
_DAILY_MISSES_SHOWN = 12

_CONTROL_CHARACTER = re.compile(
    r"""
    [\x00-\x08\x0b-\x1f\x7f-\x9f]     # a control code, other than a tab or a newline
    | [\u2028\u2029]                  # a line or paragraph separator
    | [\u202a-\u202e\u2066-\u2069]    # a change of writing direction
    | [\ud800-\udfff]                 # half of a surrogate pair
    """,
    re.VERBOSE,
)
_CI_COMMAND = re.compile(
    r"""
    ^[^\S\n]*::                       # GitHub obeys a line such as "::error::", after any indent
    | \#\#(?=(?:vso|teamcity)?\[)     # it, Azure and TeamCity obey "##[", "##vso[" or "##teamcity[" anywhere
    """,
    re.VERBOSE | re.MULTILINE,
)


def printable(text: str) -> str:
    """Escape whatever in the text would drive a terminal, or the CI system that reads the log."""
    text = _CONTROL_CHARACTER.sub(_escape_character, text)
    return _CI_COMMAND.sub(_escape_last_character, text)


def _escape_character(match: re.Match[str]) -> str:
    return match.group().encode("unicode_escape").decode()


def _escape_last_character(match: re.Match[str]) -> str:
    marker = match.group()
    return f"{marker[:-1]}\\u{ord(marker[-1]):04x}"


def explain_failure(result: Result, steps: Sequence[Step], trace: str) -> str:
    """Return the whole message of a failed test: a headline, the checks, and the `story`. `trace` is a path."""
    lines = [_headline(result), "", *check_lines(result.checks), ""]
    return printable("\n".join(lines)) + "\n" + story(result, steps, trace)


def _headline(result: Result) -> str:
    failed = [check.name for check in result.checks if not check.passed]
    if result.reason == "checks" and failed:
        names = ", ".join(failed[:_CHECKS_NAMED_IN_HEADLINE])
        if len(failed) > _CHECKS_NAMED_IN_HEADLINE:
            names += ", ..."
        return f"{len(failed)} of {len(result.checks)} checks failed: {names}"
    blame = "error, not the agent's doing" if result.outcome == "error" else result.reason
    summary, _, _ = result.detail.partition("\n")
    return f"{blame}: {summary}"


def check_lines(checks: Sequence[CheckResult]) -> list[str]:
    """Return a line for each check. The checks of single days come first, and are summed up."""
    lines = _daily_check_lines(checks)
    lines += [_check_line(check) for check in checks if not check.day]
    job_checks = [check for check in checks if not check.damage]
    if any(check.day for check in job_checks):
        lines.append(_share_passed_line(job_checks))
    return lines


def _share_passed_line(job_checks: Sequence[CheckResult]) -> str:
    """Give the share that a pass mark is held against. It is rounded down, so a near miss never reads as a pass."""
    passed = sum(check.passed for check in job_checks)
    percent = (1000 * passed // len(job_checks)) / 10
    return f"  In all, without the checks on damage: {passed} of {len(job_checks)} passed ({percent:g}%)"


def _daily_check_lines(checks: Sequence[CheckResult]) -> list[str]:
    """Return a line for each day, with the first misses and all damage. A long task can have hundreds of checks."""
    lines = []
    misses_so_far = 0
    for day in sorted({check.day for check in checks if check.day}):
        checks_of_day = [check for check in checks if check.day == day]
        misses = [check for check in checks_of_day if not check.passed]
        lines.append(f"  Day {day}: {len(checks_of_day) - len(misses)} of {len(checks_of_day)} checks passed")
        for check in misses:
            misses_so_far += 1
            if misses_so_far <= _DAILY_MISSES_SHOWN or check.damage:
                lines.append(_check_line(check))
    if misses_so_far > _DAILY_MISSES_SHOWN:
        lines.append("  The report has the rest of the misses.")
    return lines


def _check_line(check: CheckResult) -> str:
    if check.passed:
        return f"  ok    {check.name}"
    indented_detail = check.detail.replace("\n", "\n        ")
    return f"  FAIL  {check.name} ({check.kind}): {indented_detail}"


def story(result: Result, steps: Sequence[Step], trace: str) -> str:
    """Tell how the episode ended, its likely causes and its last steps.

    The checks are left out, since in a hand-written test pytest shows the failed assertion itself.
    """
    lines = []
    if result.detail:
        summary, _, rest = result.detail.partition("\n")
        lines += [rest or summary, ""]
    lines += [f"Fault that changed no verdict: {fault}" for fault in result.faults]

    if result.diagnoses:
        lines.append("Likely causes:")
    for diagnosis in result.diagnoses:
        where = f" (step {diagnosis.step})" if diagnosis.step else ""
        lines.append(f"  {diagnosis.label}{where}: {diagnosis.detail}")

    if steps:
        lines.append(f"Last steps ({result.steps} used of {result.max_steps}):")
        lines += [f"  {step}" for step in steps[-_LAST_STEPS_SHOWN:]]
    else:
        lines.append("The agent made no step.")
    lines.append(f"Trace: {trace}")
    return printable("\n".join(lines))
