"""Counts why a run's episodes did not pass: by how they ended, and by the diagnoses of those that failed.

A result's `reason` says how it ended, such as "timeout", or "checks" if it ended normally and failed them. A diagnosis
is a likely cause of a failure, and its label names the kind of cause.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from pytest_odyssey.core.result import Result


@dataclass(frozen=True)
class Cause:
    """This counts the failed episodes whose diagnoses have one label."""

    label: str
    episodes: int
    subjects: dict[str, int]
    """The episodes by what the diagnosis concerns, such as a file type. The commonest comes first."""


def count_causes(results: Iterable[Result]) -> list[Cause]:
    """Count the diagnoses of failed episodes, the commonest first. An episode counts once under each of its labels."""
    episodes_by_label: Counter[str] = Counter()
    subjects_by_label: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        if result.outcome != "failed":
            continue
        for label in diagnosis_labels(result):
            episodes_by_label[label] += 1
            subjects = {diagnosis.subject for diagnosis in result.diagnoses if diagnosis.label == label}
            subjects_by_label[label].update(subject for subject in subjects if subject)

    causes = []
    for label, episodes in _commonest_first(episodes_by_label).items():
        causes.append(Cause(label, episodes, _commonest_first(subjects_by_label[label])))
    return causes


def count_unlabelled(results: Iterable[Result]) -> int:
    """Count the episodes that ended normally and failed, with no diagnosis that fits."""
    return sum(result.reason == "checks" and not result.diagnoses for result in results)


def count_reasons(results: Iterable[Result]) -> dict[str, int]:
    """Count the episodes that did not pass by their reason, the commonest first."""
    return _commonest_first(Counter(str(result.reason) for result in results if not result.passed))


def diagnosis_labels(result: Result) -> list[str]:
    """Return the labels of the episode's diagnoses, in order and without repeats."""
    return list(dict.fromkeys(diagnosis.label for diagnosis in result.diagnoses))


def _commonest_first(counts: Counter[str]) -> dict[str, int]:
    # `Counter.most_common` would leave ties in the order in which the episodes came.
    names = sorted(counts, key=lambda name: (-counts[name], name))
    return {name: counts[name] for name in names}
