import re
from dataclasses import fields
from pathlib import Path

from pytest_odyssey.core.options import Options


def test_the_manual_lists_every_option_with_its_ini_key():
    manual = (Path(__file__).parents[2] / "docs/options.md").read_text()
    listed = re.findall(r"^\| `--odyssey-([a-z-]+)[^|]*(?:\\\|[^|]*)*\| `odyssey_(\w+)`", manual, re.MULTILINE)
    assert sorted(listed) == sorted((each.name.replace("_", "-"), each.name) for each in fields(Options))


def test_the_manual_suggests_no_server_that_runs_code_for_anyone():
    assert "socketserver" not in (Path(__file__).parents[2] / "docs/clusters.md").read_text()
