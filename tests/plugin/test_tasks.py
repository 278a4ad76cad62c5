import json
import re
import sys

import pytest

from pytest_odyssey.core.result import Usage
from tests.project import ADD_TOTAL, TOTAL_ROW, Project

FAMILY = ("-k", "travel-refund")


@pytest.fixture
def neo(project):
    project.add_suite("neo")
    return project


def test_without_an_agent_tasks_are_skipped_and_nothing_is_written(neo):
    neo.add_suite("officebench")
    run = neo.pytest("-rs", "-k", "travel-refund or officebench")
    run.assert_outcomes(skipped=6)
    run.stdout.fnmatch_lines_random(["*no agent: pass --agent*", "*--odyssey-data*"])
    assert not (neo.path / "reports").exists()


def test_a_run_writes_its_folder_and_prints_pass_rates(neo):
    run = neo.pytest("--agent", "oracle", *FAMILY)
    assert run.ret == 0
    [folder] = (neo.path / "reports").iterdir()
    assert re.fullmatch(r"\d{8}-\d{6}-\d{3}-oracle", folder.name)
    head = json.loads((folder / "run.json").read_text())
    assert (head["format"], head["agent"], head["options"]["seed"]) == (1, "oracle", 0)
    wanted = {"episodes": 5, "passed": 5, "failed": 0, "errors": 0, "pass_rate": 1.0}
    assert wanted.items() <= head["summary"]["neo"].items()
    run.stdout.fnmatch_lines(["neo *100*%*", "*2 apps *100*%*", f"*reports/{folder.name}*"])


def test_a_failure_says_what_was_wanted_what_was_found_and_where_the_trace_is(neo):
    neo.write("looker.py", "def run(episode):\n    episode.call('files_list')\n    episode.call('\\x1b[2Jfly')")
    run = neo.run("looker:run", "-k", "travel-refund-1")
    run.stdout.fnmatch_lines(
        [
            "2 of 3 checks failed: the refund is entered, payroll is told",
            "*FAIL*data/travel_claims.xlsx Claims!E?: wanted *, found nothing",
            "*FAIL*wanted a mail from * to *, found none",
            "*ok*nothing else was changed",
            "  1. files_list() -> *",
            "  2. *fly() -> refused: There is no tool*",
            "Trace: */episodes/neo/travel-refund-1/1/trace.jsonl",
        ]
    )
    assert "\x1b" not in run.stdout.str()
    [result] = neo.results()
    assert (result["outcome"], result["reason"], result["score"], result["steps"]) == ("failed", "checks", 0, 2)
    assert [line["observation"]["ok"] for line in neo.trace(result)] == [True, False]


def test_results_are_the_same_with_and_without_workers(neo):
    def outcome(*arguments):
        neo.run("cheat:superseded", *FAMILY, "--odyssey-trials=2", "--odyssey-seed=3", *arguments)
        results = neo.results()
        traces = [[line | {"seconds": 0} for line in neo.trace(result)] for result in results]
        timeless = [{key: value for key, value in each["metrics"].items() if "seconds" not in key} for each in results]
        return [result | {"seconds": 0, "metrics": {}} for result in results], traces, timeless

    alone = outcome()
    assert [(result["trial"], result["seed"]) for result in alone[0]] == [(1, 3), (2, 3)] * 5
    assert outcome("-n2") == alone


def test_tasks_are_selected_like_any_test(neo):
    listed = neo.pytest("--collect-only", "-q", "--agent=absent:Agent", "-m", "odyssey(family='travel-refund', apps=2)")
    assert listed.outlines[:5] == [f"task_suites/neo/test_neo.py::test_neo[travel-refund-{n}]" for n in range(1, 6)]
    neo.run("noop", "task_suites/neo/test_neo.py::test_neo[travel-refund-2]").assert_outcomes(failed=1)
    neo.run("oracle", "--lf").assert_outcomes(passed=1)
    assert [result["task"] for result in neo.results()] == ["neo/travel-refund-2"]


def test_options_come_from_the_ini_file_unless_they_are_typed(project):
    project.write(
        "pytest.ini", "[pytest]\nodyssey_agent = echo:run\nodyssey_agent_arg =\n a=1\n b=2\nodyssey_max_steps = 3"
    )
    project.write("echo.py", "def run(episode, a, b):\n    return f'{a}|{b}|{episode.max_steps}'")
    project.write("test_echo.py", "def test_it(office, agent):\n    assert agent.solve(office, 'Go') == '1|x y=z|3'")
    project.pytest("--agent-arg=b=x y=z").assert_outcomes(passed=1)


def test_the_budget_ends_an_episode_and_what_comes_after_still_counts(project):
    project.write(
        "test_it.py", "def test_it(office, agent):\n    assert agent.solve(office, 'Go', max_steps=2) == '42'"
    )
    project.write(
        "eager.py",
        """
        def run(episode):
            assert [episode.call("files_list").done for _ in range(2)] == [False, True]
            try:
                try:
                    episode.call("files_list")
                except Exception:
                    return "swallowed"
            except BaseException:
                episode.log("over")
                episode.add_usage(input_tokens=3, cost=0.25)
                episode.add_usage(output_tokens=4, cost=0.5)
                return 42
        """,
    )
    project.run("eager:run").assert_outcomes(passed=1)
    [result] = project.results()
    assert (result["steps"], result["usage"]) == (2, vars(Usage(3, 4, 0.75)))
    assert project.details(result)["closing_logs"] == ["over"]


def test_a_hand_written_test_is_a_task(project):
    project.write("sheets/test_total.py", TOTAL_ROW)
    project.write("good.py", f"def run(episode):\n    {ADD_TOTAL}\n    return 'Done.'")
    project.run("good:run", "--odyssey-trials=2").assert_outcomes(passed=2)
    first, second = project.results()
    assert (first["suite"], first["task"]) == ("sheets", "sheets/test_total.py::test_total_row")
    assert (second["task"], second["digest"]) == (first["task"], first["digest"])

    project.write("sheets/test_total.py", TOTAL_ROW.replace("45]", "46]"))
    run = project.run("good:run")
    run.stdout.fnmatch_lines(["E*assert 346 == 345", "*1. excel_set_cell(*", "Trace: *"])
    [result] = project.results()
    assert result["digest"] != first["digest"]
    assert [(check["passed"], check["detail"]) for check in result["checks"]] == [(False, "assert 346 == 345")]


def test_a_hand_written_test_that_is_broken_is_an_error_and_a_skipped_one_no_episode(project):
    project.write(
        "test_odd.py",
        """
        import pytest

        def test_never_solves(office, agent):
            pass

        def test_breaks_first(office, agent):
            office.no_such_method()

        @pytest.mark.skipif(True, reason="not today")
        def test_skipped(office, agent):
            agent.solve(office, "Go")

        def test_skips_when_it_has_lost(office, agent):
            agent.solve(office, "Go")
            pytest.skip("lost")

        @pytest.mark.parametrize("day", ["2025-03-03"])
        def test_with_history(office, agent, day):
            chat = [{"date": day, "turns": [{"speaker": "Alice", "text": "The code is 7."}]}]
            assert "The code is 7." in agent.solve(office, "What is the code?", history=chat)
        """,
    )
    project.write("parrot.py", "def run(episode):\n    return episode.context")
    project.run("parrot:run", "--odyssey-trials=2")
    assert {result["task"].partition("::")[2]: result["outcome"] for result in project.results()} == {
        "test_never_solves": "error",
        "test_breaks_first": "error",
        "test_skips_when_it_has_lost": "failed",
        "test_with_history[2025-03-03]": "passed",
    }


def test_another_package_supplies_a_suite_an_environment_and_an_agent(pytester, monkeypatch):
    project = Project(pytester)
    project.write("site/counting-1.dist-info/METADATA", "Name: counting\nVersion: 1")
    project.write("site/counting-1.dist-info/entry_points.txt", "[odyssey]\ncounting = counting")
    project.write("site/sums/suite.yaml", "source: counting")
    project.write(
        "site/counting.py",
        '''
        from dataclasses import dataclass
        from pathlib import Path

        from pytest_odyssey.agents.hosted import Hosted
        from pytest_odyssey.core.check import CheckResult
        from pytest_odyssey.core.environment import Environment
        from pytest_odyssey.core.observation import Observation
        from pytest_odyssey.core.task import Spec, Task
        from pytest_odyssey.core.tool import tool
        from pytest_odyssey.hookspecs import hookimpl

        @tool
        def add(counter, amount: int) -> str:
            """Add to the counter."""
            counter.total += amount
            return str(counter.total)

        class Counter(Environment):
            tools, total = [add], 0
            def opening(self): return Observation("0")
            def snapshot(self): return {"total": b"%d" % self.total}

        @dataclass(frozen=True)
        class Reaches:
            total: int
            def evaluate(self, counter):
                return CheckResult("total", "exact", counter.total == self.total)

        def three(episode):
            episode.call("add", amount=3)

        def broken():
            raise OSError("no room")

        @hookimpl
        def odyssey_suites():
            return [Path(__file__).parent / "sums"]

        @hookimpl
        def odyssey_tasks(suite, options):
            def task(name, total, boot=Counter):
                return Task(suite.name, name, options.seed, {}, lambda: Spec("Count.", {}, (Reaches(total),), 5, boot))
            if suite.source == "counting":
                return [task("three", 3), task("four", 4), task("broken", 3, broken)]

        @hookimpl
        def odyssey_agent(name, options):
            return Hosted("counting:three", options) if name == "count:three" else None
        ''',
    )
    monkeypatch.setenv("PYTHONPATH", str(project.path / "site"))
    project.pytester.run(sys.executable, "-m", "pytest_odyssey.cli", "init")
    project.run("count:three", "task_suites/sums").assert_outcomes(passed=1, failed=1, errors=1)
    verdicts = {result["task"]: (result["outcome"], result["reason"]) for result in project.results()}
    assert verdicts == {
        "sums/three": ("passed", None),
        "sums/four": ("failed", "checks"),
        "sums/broken": ("error", "environment"),
    }
