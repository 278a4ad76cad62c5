"""Tests the fit of the level that an agent reaches, and its interval."""

import math
import random

import pytest

from pytest_odyssey.reporting import markdown, terminal
from pytest_odyssey.reporting.level_reached import level_reached
from pytest_odyssey.reporting.summary import summarise
from tests.reporting import pages
from tests.reporting.made import result
from tests.reporting.pages import in_browser, stored

chromium, tab = pages.chromium, pages.tab


def ladder(*rungs, first=1):
    """From a word for each level, with a letter for each job's episode."""
    return [
        result(f"job{job}-l{level}", end, tags={"family": f"job{job}", "level": level})
        for level, ends in enumerate(rungs, first)
        for job, end in enumerate(ends)
    ]


def test_the_level_is_where_half_of_the_episodes_pass():
    reached = level_reached(ladder("PPPP", "PPPF", "PPFF", "PFFF", "FFFF"))
    assert (reached.level, reached.beyond, reached.text) == (3, None, "3.0")
    assert reached.interval[0] < 3 < reached.interval[1]
    assert [(rung.level, rung.passed) for rung in reached.rungs] == [(1, 4), (2, 3), (3, 2), (4, 1), (5, 0)]


@pytest.mark.parametrize(
    ("rungs", "text", "level"),
    [(["PPPPPP"] * 4, "above 6", 6), (["FFFFFF"] * 4, "below 3", 3), (["PPPPPF"] * 4, "above 6", 6)],
)
def test_the_level_is_never_extrapolated(rungs, text, level):
    reached = level_reached(ladder(*rungs, first=3))
    assert (reached.text, reached.level, reached.beyond) == (text, level, text.split()[0])
    assert None in reached.interval


def test_a_clean_split_does_not_give_an_interval_of_no_width():
    low, high = level_reached(ladder("PPPP", "PPPP", "FFFF", "FFFF")).interval
    assert low < 2.1
    assert high > 2.9


def test_an_error_counts_as_not_passing():
    assert level_reached(ladder("PP", "EE", "EE")).level == level_reached(ladder("PP", "FF", "FF")).level


@pytest.mark.parametrize("levels", [[2, 2], ["easy", "hard"], [True, False], [1.5, 2.5]])
def test_without_two_whole_levels_there_is_none(levels):
    results = [result(f"t{number}", tags={"level": level}) for number, level in enumerate(levels)]
    assert level_reached(results) is None
    assert "level_reached" not in summarise(results)["desk"]


def test_the_interval_holds_the_truth_when_jobs_differ():
    draw, held = random.Random(0), 0
    for _ in range(60):
        truth = draw.uniform(2.5, 6.5)
        jobs = [draw.gauss(truth, 1) for _ in range(7)]
        rungs = [
            "".join("FP"[draw.random() < 1 / (1 + math.exp(level - job))] for job in jobs) for level in range(1, 9)
        ]
        low, high = level_reached(ladder(*rungs)).interval
        held += (low or 0) <= truth <= (high or 9)
    assert held >= 56


def test_every_summary_gives_the_level():
    results = ladder("PPPP", "PPPF", "PPFF", "PFFF", "FFFF")
    assert any(line.startswith("  Level reached: 3.0 (95% interval: ") for line in terminal.summary_lines(results))
    assert "**desk.** Level reached: 3.0" in markdown.summary({}, results, None)
    assert summarise(results)["desk"]["level_reached"]["level"] == 3


def test_a_split_metric_is_pooled_label_by_label():
    splits = [{"b": {"part": 1, "whole": 4}, "a": {"part": 1, "whole": 1}}, {"b": {"part": 2, "whole": 2}, "c": "no"}]
    results = [result(f"t{number}", metrics={"accuracy": {"by": by}}) for number, by in enumerate(splits)]
    assert "    accuracy  a 100%, b 50%" in terminal.summary_lines(results)


@in_browser
def test_the_pages_draw_the_curve_and_rank_by_the_level(tab, tmp_path, odyssey):
    # The second passes more of its episodes, since it played only the easiest levels.
    far = stored(tmp_path / "far", ladder("PP", "PP", "PP", "PF", "FF", "FF", "FF", "FF"), agent="far")
    near = stored(tmp_path / "near", ladder("PP", "PP", "FF"), agent="near")
    assert odyssey("report", near, far, "--output", tmp_path / "board.html")[0] == 0
    page = tab.open(tmp_path / "board.html")
    assert tab.texts(".standings a") == ["far", "near"]
    tab.shows(".standings td", "4.0")
    page.wait_for_selector("[aria-label='Pass rate by level'] .dot")
    assert page.locator("[aria-label='Pass rate by level'] .dot").count() == 11
    tab.open(far)
    tab.shows(".tile", "Level reached", "4.0")
