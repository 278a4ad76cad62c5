"""Tests `odyssey doctor`."""

import json
import sys

from pytest_odyssey import catalog
from tests.upstream.benchmark_copy import add_task, write


def test_it_reports_on_every_installed_suite_and_fails_only_for_one_that_is_named(odyssey):
    status, output, _ = odyssey("doctor", "--json")
    assert status == 0
    assert [row["suite"] for row in json.loads(output)] == list(catalog.installed_suites())
    status, output, _ = odyssey("doctor", "officebench")
    assert status == 1
    assert all(part in output for part in ("not ready", "missing: OfficeBench's data", "git clone"))


def test_data_makes_its_own_suite_ready_and_no_other(odyssey, tmp_path):
    add_task(tmp_path)
    rows = json.loads(odyssey("doctor", "officebench", "odysseybench", "--data", tmp_path, "--json")[1])
    assert [row["ready"] for row in rows] == [True, False]
    assert rows[1]["missing"][0]["what"] == f"OdysseyBench's data, which {tmp_path} does not hold"


def test_a_missing_or_spoiled_copy_is_named(odyssey, tmp_path):
    assert "gone does not exist" in odyssey("doctor", "officebench", "--data", tmp_path / "gone")[1]
    write(add_task(tmp_path), b"{")
    status, output, _ = odyssey("doctor", "officebench", "--data", tmp_path)
    assert status == 1
    assert "0.json cannot be read as JSON" in output


def test_ocr_is_optional(odyssey, tmp_path, monkeypatch):
    add_task(tmp_path)
    monkeypatch.setitem(sys.modules, "rapidocr", None)  # as if it were not installed
    status, output, _ = odyssey("doctor", "officebench", "--data", tmp_path)
    assert status == 0
    assert "optional: the ocr extra" in output
    assert "pip install" in output
