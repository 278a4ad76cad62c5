import shutil
from xml.etree import ElementTree

import pytest

SUITE = """
import pytest

@pytest.mark.parametrize("number", {numbers})
def test_task(office, agent, number):
    assert agent.solve(office, f"Task {{number}}") == "right"
"""


@pytest.mark.parametrize(
    ("ends", "more", "status", "rate"),
    [
        ("PF", [], 0, 0.5),
        ("PFF", [], 1, 1 / 3),
        ("PFE", [], 3, 1 / 3),
        ("PPE", [], 0, 2 / 3),
        ("PPB", [], 3, 2 / 3),
        ("PPT", [], 1, 1),
        ("PPFP", ["-x"], 3, 0.5),
        ("PPKP", ["-n1"], 3, 0.75),
        ("PF", ["-n1"], 0, 0.5),
    ],
)
def test_the_gate_sets_the_exit_status(lab, ends, more, status, rate):
    run = lab.script(ends).play("--odyssey-fail-under=0.5", *more)
    assert (run.ret, lab.head["summary"]["desk"]["pass_rate"], len(lab.results())) == (status, rate, len(ends))
    word = {0: "holds", 1: "fails", 3: "undecided"}[status]
    assert lab.head["gate"]["status"] == word
    run.stdout.fnmatch_lines([f"The gate*{word}."])
    assert word in (lab.folder / "summary.md").read_text().partition("\n")[0]


def test_stopping_at_the_first_failure_passes_no_gate_with_workers_either(lab):
    assert lab.script("F" + "P" * 11).play("--odyssey-fail-under=0", "-x", "-n1").ret == 3
    assert lab.head["summary"]["desk"]["episodes"] == 12


@pytest.mark.parametrize(("text", "more"), [("def test_it():\n    assert False", []), ("import absent", ["-n1"])])
def test_an_ordinary_failure_fails_the_run(lab, text, more):
    lab.write("test_unit.py", text)
    run = lab.script("P").play("--odyssey-fail-under=0", *more)
    assert run.ret == 1
    run.stdout.fnmatch_lines(["*Something other than an episode failed: test_unit.py*"])


def test_a_gate_needs_an_agent_and_a_task(lab):
    lab.script("P").write("test_unit.py", "def test_it():\n    pass")
    assert lab.pytest("--odyssey-fail-under=0.5").ret == pytest.ExitCode.USAGE_ERROR
    assert lab.play("--odyssey-fail-under=0", "test_unit.py").ret == 3
    assert lab.play("--odyssey-fail-under=0", "-k", "nothing").ret == 3
    assert lab.play("--odyssey-fail-under=0", "--collect-only").ret == 0


def test_a_gate_in_the_ini_file_leaves_ordinary_tests_alone(lab):
    lab.script("P").write("test_unit.py", "def test_it():\n    pass")
    lab.write("pytest.ini", "[pytest]\nodyssey_fail_under = 0.5")
    run = lab.pytest("test_unit.py")
    assert run.ret == 0
    run.stdout.no_fnmatch_line("*= odyssey =*")
    lab.pytest().stderr.fnmatch_lines(["ERROR: a gate needs an agent*"])


def test_a_committed_results_file_is_a_baseline(lab):
    lab.script("PPPPPPF").play()
    shutil.move(lab.folder / "results.jsonl", lab.path / "baseline.jsonl")
    gate = "--odyssey-baseline=baseline.jsonl"
    run = lab.script("FPPPPPP").play(gate)
    assert run.ret == 0
    run.stdout.fnmatch_lines(
        ["Worse*", "*task[[]0]  1/1 -> 0/1*", "Better*", "*task[[]6]*", "*7 episodes catch little*"]
    )
    assert lab.script("FFFFFPF").play(gate).ret == 1

    for arguments, status, message in [
        (["--odyssey-max-steps=9"], 4, "other conditions: max-steps is not set there and 9 here"),
        (["--odyssey-seed=1"], 3, "it was made with another seed"),
        (["--odyssey-sample=4"], 3, "shares too few tasks with this run: 4 of 4"),
        (["--odyssey-baseline=absent"], 4, "absent: there is no such run folder or file"),
        (["--odyssey-seed=1", "-n1"], 3, "shares too few tasks"),
    ]:
        run = lab.script("P" * 7).play(gate, *arguments)
        assert (run.ret, lab.played, lab.folder.exists()) == (status, [], False)
        assert (run.stdout.str() + run.stderr.str()).count(message) == 1


def test_a_suites_digests_are_compared_before_any_episode(lab):
    lab.add_suite("neo")
    tasks = ("task_suites", "-k", "travel-refund")
    lab.run("noop", *tasks)
    lines = (lab.folder / "results.jsonl").read_text()
    lab.write("edited.jsonl", lines.replace('"digest": "', '"digest": "0'))
    run = lab.run("noop", *tasks, "--odyssey-baseline=edited.jsonl")
    assert (run.ret, lab.folder.exists()) == (3, False)
    run.stdout.fnmatch_lines(["*5 digests differ: the tasks have changed since*"])


@pytest.mark.parametrize("workers", ["0", "1"])
def test_junit_carries_each_tasks_reason_and_tags(lab, workers):
    run = lab.script("PFEB").play("--junitxml=junit.xml", "-n", workers)
    cases = ElementTree.parse(lab.path / "junit.xml").iter("testcase")
    found = [{each.get("name"): each.get("value") for each in case.iter("property")} for case in cases]
    assert [(each["outcome"], each.get("reason"), each["apps"]) for each in found] == [
        ("passed", None, "1"),
        ("failed", "checks", "2"),
        ("error", "provider", "1"),
        ("error", "environment", "2"),
    ]
    assert "\\x1b[2Jthinking" in run.stdout.str()
    assert "\x1b" not in run.stdout.str()


def test_a_verdict_on_a_part_says_so(lab):
    lab.script("PFF").play("--odyssey-fail-under=0", "--lf").stdout.no_fnmatch_line("*on a part*")
    lab.script("PPP").play("--odyssey-fail-under=1", "--lf").stdout.fnmatch_lines(["*part only: the 2 tasks*--lf."])
    assert "on a part only" in (lab.folder / "summary.md").read_text()


def test_a_suite_of_the_baseline_that_is_now_skipped_leaves_the_gate_undecided(lab):
    test = "def test_it(office, agent):\n    agent.solve(office, 'Task 0')"
    lab.write("extra/test_extra.py", test)
    lab.script("PPPPP").play()
    lab.write("extra/test_extra.py", f"import pytest\n@pytest.mark.skip('no data')\n{test}")
    run = lab.play("--odyssey-baseline=run1")
    assert run.ret == 3
    run.stdout.fnmatch_lines(["undecided*The baseline has extra, of which every task was skipped."])


def test_each_suite_is_judged_and_the_baseline_can_be_set_aside_to_renew_it(lab):
    for suite, numbers in (("desk", "range(6)"), ("maze", "range(6, 12)")):
        lab.write(f"{suite}/test_{suite}.py", SUITE.format(numbers=numbers))
    (lab.path / "desk/test_tasks.py").unlink()
    lab.write("pytest.ini", "[pytest]\nodyssey_baseline = run1")
    lab.script("P" * 6 + "F" * 6).play("-o", "odyssey_baseline=")
    run = lab.script("F" * 6 + "P" * 6).play()
    assert run.ret == 1
    run.stdout.fnmatch_lines(["holds*50.0% to 50.0%*", "fails*A real drop from the baseline in desk: 100.0% to 0.0%*"])
