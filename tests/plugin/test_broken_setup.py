"""A run stops early if its first episodes all raise the same error."""

import pytest

from tests.plugin.lab import AGENT

FIRST_STEP = '    episode.call("files_list")\n'


def insert(lab, lines):
    """Have the agent run these lines before its first step."""
    lab.write("scripted.py", AGENT.replace(FIRST_STEP, lines + FIRST_STEP))


def raising(lab, when):
    insert(lab, f'    if {when}:\n        raise KeyError(f"setting {{number}}")\n')


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_first_episodes_that_all_raise_before_a_step_stop_the_run_and_are_played_again(lab, workers):
    raising(lab, "True")
    run = lab.script("P" * 12).play(workers)
    assert (run.ret, run.stderr.str().count("all raised before their first step")) == (pytest.ExitCode.USAGE_ERROR, 1)
    assert 3 <= len(lab.played) < 12
    assert {result["outcome"] for result in lab.results()} == {"error"}
    raising(lab, "False")
    assert lab.resume().ret == 0
    assert [result["outcome"] for result in lab.results()] == ["passed"] * 12


@pytest.mark.parametrize(("when", "trials", "failed"), [("number != 2", 1, 4), ("number == 0", 4, 4)])
def test_an_agent_that_raises_on_some_tasks_just_fails_them(lab, when, trials, failed):
    raising(lab, when)
    assert lab.script("PPPPP").play(f"--odyssey-trials={trials}").ret == pytest.ExitCode.TESTS_FAILED
    assert sum(result["reason"] == "exception" for result in lab.results()) == failed


def test_a_message_that_quotes_another_traceback_does_not_hide_that_the_error_is_the_same(lab):
    insert(lab, """    raise KeyError(f'File "remote.py", line {number}')\n""")
    assert lab.script("PPPPP").play().ret == pytest.ExitCode.USAGE_ERROR
    assert lab.played == [0, 1, 2]


def test_errors_of_one_class_from_different_lines_do_not_stop_the_run(lab):
    insert(lab, "    if number % 2:\n        raise KeyError\n    raise KeyError\n")
    assert lab.script("PPPPP").play().ret == pytest.ExitCode.TESTS_FAILED
    assert lab.played == [0, 1, 2, 3, 4]
