"""A mistake in a `suite.yaml` never drops its suite unnoticed."""

import pytest

TASK = "request: Say it.\nchecks: [{type: answer, says: right}]\n"
ALIASES = "source: files\na0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.fixture
def two_suites(lab):
    lab.script("P").write("evals/mine/say.yaml", TASK)
    return lab


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("suite.yaml", "source: files\ndescription: Ours: all of them", "suite.yaml:2: this is not YAML"),
        ("suite.yaml", "sorce: files", "needs a line `source: NAME`"),
        ("suite.yaml", "source: file", "say.yaml is a task only with `source: files`"),
        ("suite.yaml", "", "is empty"),
        ("suite.yml", "source: files", "rename it suite.yaml"),
        ("suite.yaml", ALIASES, "more than the limit of 500,000 values"),
        ("suite.yaml", "source: files\ndescription: " + "[" * 40 + "]" * 40, "nested deeper than the limit"),
    ],
    ids=["colon", "key", "value", "empty", "name", "aliases", "depth"],
)
def test_it_stops_the_run_with_the_cause(two_suites, name, text, message):
    two_suites.write(f"evals/mine/{name}", text)
    run = two_suites.play("--odyssey-fail-under=0")
    assert (run.ret, two_suites.played) == (2, [])
    assert message in run.stdout.str()
    assert "The gate holds" not in run.stdout.str()


def test_it_is_named_with_workers_by_a_task_file_and_by_a_command(two_suites, odyssey):
    two_suites.write("evals/mine/suite.yaml", "source: file")
    assert two_suites.play("--odyssey-fail-under=0", "-n1").ret == 1
    two_suites.play("evals/mine/say.yaml").stdout.fnmatch_lines(["*has `source: file`*"])
    assert "has `source: file`" in odyssey("list", "evals/mine")[2]


def test_another_programs_suite_file_is_left_alone(lab):
    lab.script("P").write("load/suite.yaml", "steps: !include steps.yaml")
    lab.write("load/steps.yaml", "- request: GET /")
    assert lab.play().ret == 0


def test_a_suite_that_is_linked_into_task_suites_is_collected(two_suites):
    (two_suites.path / "task_suites").mkdir()
    (two_suites.path / "task_suites/mine").symlink_to("../evals/mine")
    two_suites.run("oracle", "task_suites").assert_outcomes(passed=1)
