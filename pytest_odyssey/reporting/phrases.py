"""Puts counts, costs, durations and differences into words, so that every kind of report says them alike."""

from collections.abc import Callable, Sequence

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.difference import MeanUsage, RunDifference

IN_ALL = "in all"
"""The label of a table's row for all suites together."""

_WHY_CHARACTERS_READ = 1000
_WHY_CHARACTERS_SHOWN = 160


def counted(count: int, noun: str) -> str:
    """Return, for example, "1 task" or "1,200 tasks"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def first_line(text: str) -> str:
    return text.partition("\n")[0]


def small_sample_warning(episodes: int) -> str:
    """Say that so few episodes show little about an agent, as in "5 episodes catch little"."""
    verb = "catches" if episodes == 1 else "catch"
    return f"{counted(episodes, 'episode')} {verb} little"


def amount(cost: float) -> str:
    """Write a cost, with more decimals if it is small. It has no currency, since prices are the user's own."""
    if cost >= 0.1 or cost == 0:
        return f"{cost:,.2f}"
    return f"{cost:.4f}"


def duration(seconds: float) -> str:
    """Write a time in the unit that suits it, such as "2.5 s", "12 min" or "1.6 h"."""
    if seconds < 10:
        return f"{seconds:.1f} s"
    if seconds < 90:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    if minutes < 90:
        return f"{minutes} min"
    return f"{seconds / 3600:.1f} h"


def percent_range(interval: Sequence[float]) -> str:
    low, high = interval
    return f"{low:.1%} to {high:.1%}"


def points(change: float) -> str:
    """Write a change of pass rate in percentage points, with its sign."""
    return f"{round(100 * change, 1):+z.1f}"  # `z` writes -0.0 as +0.0


def points_range(interval: Sequence[float]) -> str:
    low, high = interval
    return f"{points(low)} to {points(high)}"


def usage_changes(difference: RunDifference) -> str | None:
    """Say how the cost, tokens and steps of an episode changed. What neither run has is left out."""
    changes = [
        _usage_change("cost", difference.cost, amount),
        _usage_change("tokens", difference.tokens, lambda tokens: f"{tokens:,.0f}"),
        _usage_change("steps", difference.steps, lambda steps: f"{steps:.1f}"),
    ]
    known = [change for change in changes if change]
    return f"Per episode: {', '.join(known)}" if known else None


def _usage_change(name: str, usage: MeanUsage, write: Callable[[float], str]) -> str | None:
    if not usage.before and not usage.after:
        return None
    before = "unknown" if usage.before is None else write(usage.before)
    after = "unknown" if usage.after is None else write(usage.after)
    text = f"{name} {before} to {after}"
    if usage.ratio is None:
        return text
    if usage.ratio >= 2:
        return f"{text} ({usage.ratio:,.1f} times)"
    return f"{text} ({round(100 * (usage.ratio - 1)):+}%)"


def describe_baseline(path: str, sources: Sequence[str]) -> str:
    """Name a baseline by its path, and by the first of the runs that its episodes came from."""
    if not sources:
        return path
    first, *others = sources
    if others:
        return f"{path} ({first}; and {counted(len(others), 'other run')})"
    return f"{path} ({first})"


def why(result: Result) -> str:
    """Say in one line why an episode did not pass."""
    check = first_failed_check(result)
    if result.reason == "checks" and check:
        text = f"{check.name}: {check.detail}"
    else:
        text = f"{result.reason}: {result.detail}"
    words = first_line(text[:_WHY_CHARACTERS_READ]).split()
    line = " ".join(words).removesuffix(":")  # the detail may be empty
    return shorten(line, _WHY_CHARACTERS_SHOWN)


def first_failed_check(result: Result) -> CheckResult | None:
    for check in result.checks:
        if not check.passed:
            return check
    return None


def confinement_warning(results: Sequence[Result]) -> str | None:
    """Return a warning if the agent ever ran unconfined: with nothing to keep it from the tasks' answers."""
    unconfined = sum(result.confined is False for result in results)
    if not unconfined:
        return None
    return f"The agent was not confined in {counted(unconfined, 'episode')}, so it could have read the answers."
