"""An agent in the ini file plays tasks only when the command asks for them."""

import pytest


@pytest.fixture(params=["odyssey_agent = scripted:run\nodyssey_fail_under = 1"])
def configured(lab, request):
    lab.script("P").write("pytest.ini", f"[pytest]\n{request.param}")
    lab.write("tests/test_unit.py", "def test_unit():\n    pass")
    lab.write("tests/test_own.py", "def test_own(office, agent):\n    agent.solve(office, 'Task 0')")
    return lab


@pytest.mark.parametrize("command", [[], ["."], ["tests"], ["-k", "test"], ["-n1"]])
def test_running_the_ordinary_tests_costs_nothing(configured, command):
    run = configured.pytest(*command)
    assert (run.ret, configured.played, (configured.path / "reports").exists()) == (0, [], False)
    run.assert_outcomes(passed=1)
    run.stdout.fnmatch_lines(["odyssey: * not played or judged*-m odyssey*"])
    run.stdout.no_fnmatch_line("The gate*")


@pytest.mark.parametrize(
    "configured",
    [
        "addopts = --agent scripted:run --odyssey-fail-under=1 desk tests",
        "odyssey_agent = scripted:run\ntestpaths = desk",
    ],
    indirect=True,
)
def test_nothing_else_in_the_ini_file_asks_for_them(configured):
    configured.pytest().stdout.no_fnmatch_line("The gate*")
    assert configured.played == []


@pytest.mark.parametrize(
    ("command", "played"),
    [(["desk", "-n1"], 1), (["tests/test_own.py"], 1), (["-m", "odyssey"], 2), (["--odyssey-sample=1"], 1)],
)
def test_a_command_that_asks_for_tasks_plays_and_judges_them(configured, command, played):
    configured.pytest(*command).stdout.fnmatch_lines(["The gate holds."])
    assert len(configured.played) == played
