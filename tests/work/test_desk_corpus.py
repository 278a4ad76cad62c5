"""The scripts that print the service desk's sheets, and judge the texts that are written from them."""

from importlib import import_module
from pathlib import Path

import pytest

from tests.work.driving import level, named


@pytest.fixture
def script(monkeypatch):
    """A function that imports a script of `benchmarks/`, with its neighbours in reach as when it is run."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return import_module


@pytest.mark.parametrize(
    ("number", "family", "variant", "key", "form"),
    [
        (2, "warranty", None, "messages", "Warranty end: {}"),
        (2, "infeasible", "sort", "reason", "Missing: {}"),
        (3, "duplicate-expenses", None, "text", "Done by edition {}."),
    ],
)
def test_a_sheets_right_value_passes_and_another_fails(
    script, chromium_is_installed, number, family, variant, key, form
):
    task = level(number)[named(family, variant)]
    sheet = script("desk_sheets").sheet(task)
    assert f"Give `{key}`." in sheet
    _, _, right_value = sheet.rpartition(": ")

    def failures(value):
        text = form.format(value)
        return script("desk_verdicts").failures({"task": task.id, key: [text] if key == "messages" else text})

    [failure] = failures("QQ-1111")
    assert "QQ-1111" in failure
    assert failures(right_value) == []


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"text": "Done."}, "which are: messages"),
        ({}, "which are: messages"),
        ({"messages": "Count: 3"}, "is a list of strings"),
    ],
)
def test_a_case_that_no_check_would_read_is_an_error(script, texts, message):
    with pytest.raises(ValueError, match=message):
        script("desk_verdicts").failures({"task": "work_l1/report-value", **texts})
