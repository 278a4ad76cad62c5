"""The text of a failed episode: what was wanted and found, how the agent ended, and its last steps."""

import re
from collections.abc import Sequence

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.step import Step

_LAST_STEPS = 5
_NAMED_IN_HEADLINE, _MISSES_SHOWN = 8, 12
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub obeys a line that starts with "::", after any indent. It, Azure and TeamCity obey "##NAME[" anywhere.
_CI_COMMANDS = re.compile(r"^[^\S\n]*::|##(?=(?:vso|teamcity)?\[)", re.MULTILINE)


def printable(text: str) -> str:
    """With what would drive a terminal, or the CI system that reads the log, spelled out as escapes."""
    text = _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return _CI_COMMANDS.sub(lambda found: f"{found[0][:-1]}\\u{ord(found[0][-1]):04x}", text)


def check_lines(checks: Sequence[CheckResult]) -> list[str]:
    """A task of many days can have hundreds of checks, so it gets a line for each day, and its first misses."""
    lines, room = [], _MISSES_SHOWN
    for day in sorted({check.day for check in checks if check.day}):
        of_day = [check for check in checks if check.day == day]
        missed = [check for check in of_day if not check.passed]
        lines.append(f"  Day {day}: {len(of_day) - len(missed)} of {len(of_day)} checks passed")
        lines += [_check_line(check) for position, check in enumerate(missed) if position < room or check.damage]
        room -= len(missed)
    if room < 0:
        lines.append("  The report has the rest of the misses.")
    return lines + [_check_line(check) for check in checks if not check.day]


def _check_line(check: CheckResult) -> str:
    if check.passed:
        return f"  ok    {check.name}"
    return f"  FAIL  {check.name} ({check.kind}): " + check.detail.replace("\n", "\n        ")


def explain_failure(result: Result, steps: Sequence[Step], trace: str) -> str:
    failed = [check for check in result.checks if not check.passed]
    if result.reason == "checks" and failed:
        names = ", ".join(check.name for check in failed[:_NAMED_IN_HEADLINE])
        more = ", ..." if len(failed) > _NAMED_IN_HEADLINE else ""
        headline = f"{len(failed)} of {len(result.checks)} checks failed: {names}{more}"
    else:
        blame = "error, not the agent's doing" if result.outcome == "error" else result.reason
        headline = f"{blame}: " + result.detail.partition("\n")[0]
    return printable("\n".join([headline, "", *check_lines(result.checks), ""])) + "\n" + story(result, steps, trace)


def story(result: Result, steps: Sequence[Step], trace: str) -> str:
    """All but the checks, which in a hand-written test pytest shows itself."""
    lines = []
    if result.detail:
        summary, _, rest = result.detail.partition("\n")
        lines += [rest or summary, ""]
    lines += [f"Fault that changed no verdict: {fault}" for fault in result.faults]
    if result.diagnoses:
        lines.append("Likely causes:")
        for found in result.diagnoses:
            lines.append(f"  {found.label}{f' (step {found.step})' if found.step else ''}: {found.detail}")
    lines.append(f"Last steps ({result.steps} used of {result.max_steps}):" if steps else "The agent made no step.")
    lines += [f"  {step}" for step in steps[-_LAST_STEPS:]]
    return printable("\n".join([*lines, f"Trace: {trace}"]))
