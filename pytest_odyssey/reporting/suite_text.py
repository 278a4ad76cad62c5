"""Chooses and words the figures of one suite, for both the terminal summary and the Markdown summary.

The `results` that a function takes are those of one suite. A family is the tasks that share a `family` tag, and a trial
is one repeat of a task.
"""

from collections.abc import Iterator, Sequence

from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.causes import Cause, count_causes, count_reasons, count_unlabelled
from pytest_odyssey.reporting.effort import total_effort
from pytest_odyssey.reporting.grouping import by_tag, by_task, tag_names
from pytest_odyssey.reporting.level_reached import level_reached, levels_of
from pytest_odyssey.reporting.metrics import Aggregate, Mean, MeanCurve, Pooled, Split, aggregate_metrics
from pytest_odyssey.reporting.pass_rates import OutcomeCounts, at_k, breakdown, tally
from pytest_odyssey.reporting.phrases import amount, counted, duration

_MOST_GROUPS_SHOWN = 8


def breakdown_rows(results: Sequence[Result]) -> Iterator[tuple[str, OutcomeCounts]]:
    """Yield labelled counts: by how many apps a task uses, and by each other tag that makes a few groups of tasks."""
    for apps, counts in breakdown(results, "apps").items():
        yield ("1 app" if apps == "1" else f"{apps} apps"), counts

    # A tag with a value for every task would only repeat the list of tasks.
    most_groups = min(_MOST_GROUPS_SHOWN, len(by_task(results)) - 1)
    for tag in tag_names(results):
        groups = by_tag(results, tag)
        if tag != "apps" and 1 < len(groups) <= most_groups:
            for value, group in groups.items():
                yield f"{tag} {value}", tally(group)


def level_line(results: Sequence[Result]) -> str | None:
    """Give the level of difficulty at which the agent passes half of its episodes, if that can be estimated."""
    reached = level_reached(results)
    if reached is None:
        return None
    return f"Level reached: {reached.text} (95% interval: {reached.interval_text})"


def at_k_lines(results: Sequence[Result]) -> Iterator[str]:
    """Yield Avg@k, pass@k and pass^k of the suite and of its distinct families, if there are several trials."""
    groups_by_prefix = {"": list(results)}
    for family, group in _distinct_families(results).items():
        groups_by_prefix[f"{family}: "] = group
    for prefix, group in groups_by_prefix.items():
        scores = at_k(group)
        k = scores.k
        if k > 1:
            yield f"{prefix}Avg@{k} {scores.average:.1%}, pass@{k} {scores.any:.1%}, pass^{k} {scores.all:.1%}"


def effort_line(results: Sequence[Result]) -> str | None:
    """Say what an episode took on average. None if no episode was played."""
    total = total_effort(results)
    episodes = total.episodes
    if not episodes:
        return None
    parts = [f"{total.steps / episodes:.1f} steps", duration(total.seconds / episodes)]
    if total.input_tokens or total.output_tokens:
        parts.append(f"{total.input_tokens / episodes:,.0f} tokens in and {total.output_tokens / episodes:,.0f} out")
    if total.cost is not None:
        unpriced = f", without {counted(total.unpriced, 'episode')} of unknown cost" if total.unpriced else ""
        parts.append(f"cost {amount(total.cost / episodes)} ({amount(total.cost)} in all{unpriced})")
    return f"Per episode: {', '.join(parts)}"


def reasons_line(results: Sequence[Result]) -> str | None:
    """Count the episodes that did not pass by their reason. None if all of them simply failed their checks."""
    reasons = count_reasons(results)
    if all(reason == "checks" for reason in reasons):
        return None
    return "Reasons: " + ", ".join(f"{reason} {count}" for reason, count in reasons.items())


def metric_rows(results: Sequence[Result]) -> Iterator[tuple[str, str]]:
    """Yield the name and the value of each metric: for each distinct family, or else for the whole suite."""
    families = _distinct_families(results)
    if not families:
        yield from _metric_rows_of(results)
    for family, group in families.items():
        for name, text in _metric_rows_of(group):
            yield f"{family} {name}", text


def _metric_rows_of(results: Sequence[Result]) -> Iterator[tuple[str, str]]:
    k = at_k(results).k
    at_zero = []  # these share one row
    for name, aggregate in aggregate_metrics(results).items():
        if isinstance(aggregate, Mean) and aggregate.mean == aggregate.best == 0:
            at_zero.append(name)
            continue
        text = _describe_aggregate(aggregate, k)
        if aggregate.episodes < len(results):
            text += f" (in {counted(aggregate.episodes, 'episode')})"
        yield name, text
    if at_zero:
        yield "always zero", ", ".join(at_zero)


def _distinct_families(results: Sequence[Result]) -> dict[str, list[Result]]:
    """Return the results by family, if there are a few families too unlike to be averaged together. Otherwise {}.

    Families count as unlike if they report curves, or report different metrics.
    """
    families = by_tag(results, "family")
    if not 1 < len(families) <= _MOST_GROUPS_SHOWN:
        return {}
    if len(levels_of(results)) > 1:  # then the metrics differ by level of difficulty, and not by family
        return {}
    sets_of_metrics = {_metric_names(group) for group in families.values()}
    sets_of_metrics.discard(frozenset())
    has_curves = any(isinstance(aggregate, MeanCurve) for aggregate in aggregate_metrics(results).values())
    return families if has_curves or len(sets_of_metrics) > 1 else {}


def _metric_names(results: Sequence[Result]) -> frozenset[str]:
    names: set[str] = set()
    for result in results:
        names.update(result.metrics)
    return frozenset(names)


def _describe_aggregate(aggregate: Aggregate, k: int) -> str:
    if isinstance(aggregate, Mean):
        mean = _number(aggregate.mean)
        best = _number(aggregate.best)
        return f"{mean}, best of {k}: {best}" if k > 1 and best != mean else mean
    if isinstance(aggregate, Pooled):
        fraction = f"{_number(aggregate.part)} / {_number(aggregate.whole)}"
        return fraction if aggregate.ratio is None else f"{aggregate.ratio:.3f} = {fraction}"
    if isinstance(aggregate, Split):
        shares = [f"{label} {pooled.ratio:.0%}" for label, pooled in aggregate.by.items() if pooled.ratio is not None]
        return ", ".join(shares)
    if not aggregate.by_step:
        return "0 at every step"
    last_step, last_value = aggregate.by_step[-1]
    return f"{_number(last_value)} by step {last_step}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def failure_causes(results: Sequence[Result]) -> list[Cause]:
    """Return the causes of failure. If there are any, the failures with no diagnosis follow as "unlabelled"."""
    causes = count_causes(results)
    unlabelled = count_unlabelled(results)
    if causes and unlabelled:
        causes.append(Cause("unlabelled", unlabelled, subjects={}))
    return causes


def describe_cause(cause: Cause) -> str:
    """Return the label with its commonest subjects, such as "never read (xlsx 2, pdf 1)"."""
    subjects = [f"{subject} {count}" for subject, count in cause.subjects.items()]
    if not subjects:
        return cause.label
    return f"{cause.label} ({', '.join(subjects[:_MOST_GROUPS_SHOWN])})"
