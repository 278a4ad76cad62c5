"""Wording that the terminal, Markdown and the gates have in common."""

from collections.abc import Callable, Iterator, Sequence

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting import statistics
from pytest_odyssey.reporting.difference import MeanUsage, RunDifference
from pytest_odyssey.reporting.level_reached import level_reached, levels_of
from pytest_odyssey.reporting.statistics import Cause, Figure, Mean, MeanCurve, OutcomeCounts, Overall, Pooled, Split

_MOST_VALUES_SHOWN = 8
IN_ALL = "in all"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def catch_little(episodes: int) -> str:
    return f"{counted(episodes, 'episode')} catch{'es' * (episodes == 1)} little"


def amount(cost: float) -> str:
    """In no currency, since prices are the user's own."""
    return f"{cost:,.2f}" if cost >= 0.1 or not cost else f"{cost:.4f}"


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s"
    minutes = round(seconds / 60)
    return f"{seconds:.0f} s" if seconds < 90 else f"{minutes} min" if minutes < 90 else f"{seconds / 3600:.1f} h"


def span(tally: OutcomeCounts | Overall) -> str:
    return f"{tally.interval[0]:.1%} to {tally.interval[1]:.1%}"


def points(change: float) -> str:
    return f"{round(100 * change, 1) + 0:+.1f}"


def span_of_change(difference: RunDifference) -> str:
    return f"{points(difference.interval[0])} to {points(difference.interval[1])}"


def spending(difference: RunDifference) -> str | None:
    """How the cost, tokens and steps of an episode changed. What neither run has is left out."""
    parts = [
        _spent("cost", difference.cost, amount),
        _spent("tokens", difference.tokens, "{:,.0f}".format),
        _spent("steps", difference.steps, "{:.1f}".format),
    ]
    return f"Per episode: {', '.join(filter(None, parts))}" if any(parts) else None


def _spent(name: str, spent: MeanUsage, write: Callable[[float], str]) -> str | None:
    if not (spent.before or spent.after):
        return None
    before, after = ("unknown" if value is None else write(value) for value in (spent.before, spent.after))
    if spent.ratio is None:
        return f"{name} {before} to {after}"
    change = f"{spent.ratio:,.1f} times" if spent.ratio >= 2 else f"{round(100 * (spent.ratio - 1)):+}%"
    return f"{name} {before} to {after} ({change})"


def baseline_named(path: str, sources: Sequence[str]) -> str:
    if not sources:
        return path
    more = f"; and {counted(len(sources) - 1, 'other run')}" if len(sources) > 1 else ""
    return f"{path} ({sources[0]}{more})"


def why(result: Result) -> str:
    """In one line, why an episode did not pass."""
    failed = next((check for check in result.checks if not check.passed), None)
    if result.reason == "checks" and failed:
        text = f"{failed.name}: {failed.detail}"
    else:
        text = f"{result.reason}: {result.detail}"
    return shorten(" ".join(text[:1000].partition("\n")[0].split()).removesuffix(":"), 160)


def breakdowns(results: Sequence[Result]) -> Iterator[tuple[str, OutcomeCounts]]:
    """By the number of apps, and by every other tag that splits the tasks into a few groups."""
    tasks = len(statistics.by_task(results))
    for tag in sorted(statistics.tag_names(results), key=lambda tag: tag != "apps"):
        groups = statistics.by_tag(results, tag)
        if tag == "apps" or 1 < len(groups) <= min(_MOST_VALUES_SHOWN, tasks - 1):
            for value, group in groups.items():
                label = f"{value} app{'s' * (value != '1')}" if tag == "apps" else f"{tag} {value}"
                yield label, statistics.tally(group)


def level(results: Sequence[Result]) -> str | None:
    reached = level_reached(results)
    return f"Level reached: {reached.text} (95% interval: {reached.interval_text})" if reached else None


def trials(results: Sequence[Result]) -> Iterator[str]:
    groups = {f"{family}: ": group for family, group in families_apart(results).items()}
    for prefix, group in {"": results, **groups}.items():
        found = statistics.at_k(group)
        if (k := found.k) > 1:
            yield f"{prefix}Avg@{k} {found.average:.1%}, pass@{k} {found.any:.1%}, pass^{k} {found.all:.1%}"


def effort(results: Sequence[Result]) -> str | None:
    used = statistics.effort(results)
    if not (count := used.episodes):
        return None
    parts = [f"{used.steps / count:.1f} steps", duration(used.seconds / count)]
    if used.input_tokens or used.output_tokens:
        parts.append(f"{used.input_tokens / count:,.0f} tokens in and {used.output_tokens / count:,.0f} out")
    if used.cost is not None:
        unpriced = f", without {counted(used.unpriced, 'episode')} of unknown cost" if used.unpriced else ""
        parts.append(f"cost {amount(used.cost / count)} ({amount(used.cost)} in all{unpriced})")
    return f"Per episode: {', '.join(parts)}"


def families_apart(results: Sequence[Result]) -> dict[str, list[Result]]:
    """The families, if they are a few different games: ones with curves, or that measure different things."""
    families = statistics.by_tag(results, "family")
    # Where there are levels, it is they that measure different things.
    if not 1 < len(families) <= _MOST_VALUES_SHOWN or len(levels_of(results)) > 1:
        return {}
    measured = {frozenset(name for result in group for name in result.metrics) for group in families.values()}
    curves = any(isinstance(figure, MeanCurve) for figure in statistics.metrics(results).values())
    return families if curves or len(measured - {frozenset()}) > 1 else {}


def metrics(results: Sequence[Result]) -> Iterator[tuple[str, str]]:
    groups = {f"{family} ": group for family, group in families_apart(results).items()} or {"": list(results)}
    for prefix, group in groups.items():
        k, zero = statistics.at_k(group).k, []
        for name, figure in statistics.metrics(group).items():
            if isinstance(figure, Mean) and figure.mean == figure.best == 0:
                zero.append(name)
                continue
            some = f" (in {counted(figure.episodes, 'episode')})" if figure.episodes < len(group) else ""
            yield prefix + name, _figure(figure, k) + some
        if zero:
            yield f"{prefix}at 0", ", ".join(zero)


def _figure(figure: Figure, k: int) -> str:
    if isinstance(figure, Mean):
        mean, best = _number(figure.mean), _number(figure.best)
        return f"{mean}, best of {k}: {best}" if k > 1 and best != mean else mean
    if isinstance(figure, Pooled):
        parts = f"{_number(figure.part)} / {_number(figure.whole)}"
        return parts if figure.ratio is None else f"{figure.ratio:.3f} = {parts}"
    if isinstance(figure, Split):
        return ", ".join(f"{label} {part.ratio:.0%}" for label, part in figure.by.items() if part.ratio is not None)
    return f"{_number(figure.by_step[-1][1])} by step {figure.by_step[-1][0]}" if figure.by_step else "0 at every step"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def causes(results: Sequence[Result]) -> list[Cause]:
    """With the failures that no diagnosis fits, unless none fits any."""
    found, rest = statistics.causes(results), statistics.unlabelled(results)
    return [*found, Cause("unlabelled", rest, {})] if found and rest else found


def subjects(cause: Cause) -> str:
    return ", ".join(f"{subject} {count}" for subject, count in list(cause.subjects.items())[:_MOST_VALUES_SHOWN])


def not_confined(results: Sequence[Result]) -> str | None:
    if count := sum(result.confined is False for result in results):
        return f"The agent was not confined in {counted(count, 'episode')}, so it could have read the answers."
    return None


def endings(results: Sequence[Result]) -> str | None:
    """Unless every episode ended normally."""
    found = statistics.reasons(results)
    listed = ", ".join(f"{reason} {count}" for reason, count in found.items())
    return f"Reasons: {listed}" if found.keys() - {"checks"} else None
