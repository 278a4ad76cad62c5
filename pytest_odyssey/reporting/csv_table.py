"""Exports a run as CSV, with a row for each episode."""

import csv
import io
from collections.abc import Sequence

from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.causes import diagnosis_labels
from pytest_odyssey.reporting.failure import printable
from pytest_odyssey.reporting.phrases import why

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_BLANK_RESULT = Result(suite="", task="", seed=0, trial=1, digest=None, outcome="passed", reason=None)
"""Its row has the columns that every run has, so that even an empty run gets a header."""


def csv_table(results: Sequence[Result]) -> str:
    """Return the CSV text. The fixed columns come first, and then one for each metric and tag."""
    rows = [_row(result) for result in results]
    fixed_columns = list(_row(_BLANK_RESULT))
    other_columns: set[str] = set()
    for row in rows:
        other_columns |= row.keys() - fixed_columns
    columns = fixed_columns + sorted(other_columns)

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_cell(column) for column in columns)
    for row in rows:
        writer.writerow(_cell(row.get(column)) for column in columns)
    return text.getvalue()


def _row(result: Result) -> Json:
    row = {
        "suite": result.suite,
        "task": result.task,
        "seed": result.seed,
        "trial": result.trial,
        "outcome": result.outcome,
        "reason": result.reason,
        "score": int(result.passed),
        "steps": result.steps,
        "seconds": result.seconds,
        **vars(result.usage),
        "reward": result.reward,
        "attempts": result.attempts,
        "why": None if result.passed else why(result),
        "diagnoses": "; ".join(diagnosis_labels(result)),
        "digest": result.digest,
    }
    for name, value in result.tags.items():
        row[f"tag.{name}"] = value
    for name, value in result.metrics.items():
        if not isinstance(value, dict):
            row[f"metric.{name}"] = value
        elif "whole" in value:  # a fraction gets two cells; other compound metrics, such as curves, get none
            row[f"metric.{name}.part"] = value.get("part")
            row[f"metric.{name}.whole"] = value["whole"]
    return row


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = printable(str(value))
    if text.lstrip().startswith(_FORMULA_STARTS):
        return f"'{text}"  # or a spreadsheet would run it
    return text
