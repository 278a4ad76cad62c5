"""Tests the terminal and Markdown summaries, and the CSV and JUnit exports."""

import csv
import io
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.result import Diagnosis, Usage
from pytest_odyssey.reporting import junit, markdown
from pytest_odyssey.reporting.csv_table import csv_table
from pytest_odyssey.reporting.gates import judge
from pytest_odyssey.reporting.terminal import summary_lines, verdict_lines
from tests.reporting.made import result, results, run

AWKWARD = [
    "<img src=x onerror=alert(1)> [a](b) ![a](b) **c** @team",
    "`` ` ``` <b>|\\| `",
    "=SUM(1)\r\n# Title\n\n- item",
    "\x1b[2J\x00\x9b\u202e\uffff ]]> &amp;",
    " @SUM(1)",
]


def spoken(text):
    """Failures with the text in every place that an agent or a user can reach."""
    checks, diagnoses = (CheckResult(text, "exact", False, text),), (Diagnosis(text, 1, text, text),)
    episodes = results("FFFFF", checks=checks, diagnoses=diagnoses, detail=text, tags={"apps": text, text: 1})
    return [*episodes, result(text, "F", reason="exception", detail=text, metrics={text: 1, "said": text})]


def test_the_terminal_shows_rates_trials_effort_metrics_and_causes():
    unread = (Diagnosis("never read", 1, subject="xlsx"),)
    episodes = [
        result(name, end, trial, tags=tags, steps=4, usage=Usage(1000, 50, 0.5), metrics={"profit": trial}, **more)
        for name, ends, tags, more in [
            ("a", "PP", {"apps": 1, "level": "easy"}, {}),
            ("b", "PF", {"apps": 2, "level": "easy"}, {"diagnoses": unread}),
            ("c", "FE", {"apps": 2, "level": "hard"}, {}),
        ]
        for trial, end in enumerate(ends, 1)
    ]
    pytest.LineMatcher(summary_lines(episodes)).fnmatch_lines(
        [
            "desk * 50.0% *% to *%  3 of 6 passed, 1 error",
            "  1 app * 100.0% * 2 of 2 passed",
            "  2 apps * 25.0% * 1 of 4 passed, 1 error",
            "  level easy * 75.0% *",
            "  level hard * 0.0% *",
            "  Avg@2 50.0%, pass@2 66.7%, pass^2 33.3%",
            "  Per episode: 4.0 steps, 0.0 s, 1,000 tokens in and 50 out, cost 0.50 (3.00 in all)",
            "  Reasons: checks 2, provider 1",
            "  Metrics:",
            "    profit  1.5, best of 2: 2",
            "  Failure causes:",
            "       1  never read (xlsx 1)",
            "       1  unlabelled",
        ],
        consecutive=True,
    )


def test_families_that_measure_different_things_have_their_metrics_apart():
    lights = result("a", tags={"family": "lights"}, metrics={"loops": {"part": 1, "whole": 4}})
    trade = result("b", tags={"family": "trade"}, metrics={"loops": {"part": 0, "whole": 4}, "profit": 0.1})
    wanted = ["*lights loops  0.250 = 1 / 4", "*trade loops   0.000 = 0 / 4", "*trade profit  0.1"]
    pytest.LineMatcher(summary_lines([lights, trade])).fnmatch_lines(wanted)


def test_families_with_curves_have_their_trials_and_metrics_apart():
    episodes = [
        result(family, end, trial, tags={"family": family}, metrics={"won": {"by_step": [[9, int(end == "P")]]}})
        for family, ends in (("lights", "PP"), ("repo", "PF"))
        for trial, end in enumerate(ends, 1)
    ]
    wanted = ["  Avg@2 75.0%*", "  repo: Avg@2 50.0%, pass@2 100.0%, pass^2 0.0%", "*repo won    0.5 by step 9"]
    pytest.LineMatcher(summary_lines(episodes)).fnmatch_lines(wanted)


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text_in_the_terminal(text):
    lines = summary_lines(spoken(text)) + verdict_lines(judge(spoken(text), 1, run("PPPPP")))
    assert not set("".join(lines)) & set("\x1b\x00\x9b\r\n\u202e")


@pytest.mark.parametrize("text", AWKWARD)
@pytest.mark.parametrize("baseline", [None, run("PPPPP")])
def test_text_stays_text_in_markdown(text, baseline):
    def shape(words):
        written = markdown.summary(
            {"agent": words, "options": {"label": words}}, spoken(words), judge(spoken(words), 1, baseline)
        )
        tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(written)
        return [node.type for token in tokens for node in (token, *(token.children or ())) if node.type != "text"]

    assert shape(text) == shape("harmless")


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text_in_xml_and_csv(text):
    [suite] = ElementTree.fromstring(junit.document(spoken(text)))
    assert (suite.get("failures"), len(suite.findall("testcase/failure"))) == ("6", 6)
    rows = list(csv.reader(io.StringIO(csv_table(spoken(text)))))
    assert (len(rows), len({len(row) for row in rows})) == (7, 1)
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))]


def test_the_markdown_of_a_large_run_fits_in_a_comment():
    episodes = results("F" * 2000, checks=(CheckResult("total", "exact", False, "x" * 5000),))
    written = markdown.summary({"agent": "mine:Agent"}, episodes, judge(episodes, None, run("P" * 2000)))
    assert written.startswith("## pytest-odyssey: the gate fails\n")
    assert "- and 1,980 more" in written
    assert len(written) < 10_000
