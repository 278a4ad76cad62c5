"""Tests `odyssey list`."""

import json

from tests.upstream.benchmark_copy import add_task


def test_without_a_suite_it_lists_the_installed_ones(odyssey):
    status, output, _ = odyssey("list", "--json")
    described = {row["suite"]: row["description"] for row in json.loads(output)}
    assert status == 0
    assert "300 tasks" in described["officebench"]
    assert [line.split()[0] for line in odyssey("list")[1].splitlines()] == list(described)


def test_tasks_come_in_order_with_their_tags_and_the_digest_that_show_gives(odyssey, tmp_path):
    for place in ("2-10/subtasks/0.json", "2-7/subtasks/10.json", "2-7/subtasks/2.json"):
        add_task(tmp_path, place, task=place)
    listed = json.loads(odyssey("list", "officebench", "--data", tmp_path, "--json")[1])
    assert [row["task"] for row in listed] == ["officebench/2-7.2", "officebench/2-7.10", "officebench/2-10.0"]
    shown = json.loads(odyssey("show", "officebench/2-7.2", "--data", tmp_path, "--json")[1])
    assert listed[0] == {"task": "officebench/2-7.2", "tags": {"apps": 2, "family": "2-7"}, "digest": shown["digest"]}
    lines = odyssey("list", "officebench", "--data", tmp_path)[1].splitlines()
    assert lines[0].split() == ["officebench/2-7.2", "apps=2", "family=2-7"]


def test_an_unknown_suite_or_one_without_its_data_gets_one_message(odyssey):
    for suite, message in (("officebunch", "there is no suite 'officebunch'"), ("officebench", "git clone")):
        status, output, errors = odyssey("list", suite)
        assert (status, output, errors.count("\n")) == (2, "", 1)
        assert message in errors
