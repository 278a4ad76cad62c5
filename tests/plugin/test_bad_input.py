import pytest

from tests.project import TOTAL_ROW


def assert_one_message(run, message):
    assert run.ret == pytest.ExitCode.USAGE_ERROR
    everything = run.stdout.str() + run.stderr.str()
    assert everything.count(message) == 1
    assert "Traceback" not in everything


@pytest.mark.parametrize("workers", ["0", "2"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--agent", "absent:Agent"], "--agent absent:Agent: there is no module absent"),
        (["--agent", "dying:Agent"], "its process exited with status 9 while importing it"),
        (["--agent", "noop", "--odyssey-data", "nowhere"], "nowhere"),
    ],
)
def test_a_mistake_stops_the_run_with_one_message_and_writes_nothing(project, workers, arguments, message):
    project.add_suite("officebench" if "--odyssey-data" in arguments else "neo")
    project.write("dying.py", "import os\nos._exit(9)")
    assert_one_message(project.pytest("-n", workers, *arguments), message)
    assert not (project.path / "reports").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--agent", "orakel"], "--agent orakel: wanted module:Name, path/file.py:Name, or one of"),
        (["--agent", ""], "is a variable unset?"),
        (["--agent=noop", "--odyssey-trials=0"], "--odyssey-trials 0: wanted a whole number from 1"),
        (["--agent=noop", "--agent-timeout=nan"], "--agent-timeout nan: wanted a number of seconds"),
        (["--agent=noop", "--agent-arg", "model"], "--agent-arg: wanted KEY=VALUE"),
        (["--agent=noop", "-o", "odyssey_seed=-1"], "odyssey_seed -1: wanted a whole number"),
        (["--agent=noop", "--odyssey-report=test_total.py"], "cannot write a run there"),
    ],
)
def test_a_wrong_value_is_named(project, arguments, message):
    project.write("test_total.py", TOTAL_ROW)
    assert_one_message(project.pytest(*arguments), message)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_folder_that_holds_a_run_is_refused_and_left_as_it_is(project, workers):
    project.write("test_total.py", TOTAL_ROW)
    project.run("noop")
    before = {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}
    run = project.pytest("--agent=noop", f"--odyssey-report={project.folder}", "-n", workers)
    assert_one_message(run, "already holds a run")
    assert {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()} == before


def test_data_of_another_kind_is_refused(project):
    project.add_suite("officebench")
    project.write("photos/cat.txt", "miaow")
    assert_one_message(project.pytest("--agent=noop", "--odyssey-data=photos"), "photos")


def test_data_that_suits_one_collected_suite_only_skips_the_other(project, shared):
    project.add_suite("officebench")
    project.add_suite("odysseyarena")
    run = project.run("noop", f"--odyssey-data={shared}/data/odyssey-arena", "-k", "lights-00 or unavailable")
    run.assert_outcomes(failed=1, skipped=1)
