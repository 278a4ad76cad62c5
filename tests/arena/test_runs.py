"""The arena as a user runs it: through pytest and the `odyssey` command."""

import json
import shutil

import pytest

from tests.arena.instances import energy, lights, repo, trade
from tests.scripted import call


def own_suite(project, files):
    project.write("mine/suite.yaml", "source: arena_files")
    project.write(
        "mine/test_mine.py",
        """
        import pytest

        @pytest.mark.odyssey_suite("mine")
        def test_mine(odyssey_environment, odyssey_agent):
            odyssey_agent.attempt(odyssey_environment)
        """,
    )
    for name, written in files.items():
        project.write(f"mine/{name}.json", json.dumps(written))


def test_the_learner_plays_a_shipped_suite_and_the_summary_has_the_arenas_figures(project, odyssey):
    project.add_suite("arena_lite")
    ran = project.run("learner", "-k", "lights-01 or trade-01", "--odyssey-trials=4")
    results = project.results()
    assert [each["tags"] for each in results[::4]] == [
        {"family": each, "difficulty": "easy"} for each in ("lights", "trade")
    ]
    for figure in (
        "Avg@4",
        "pass@4",
        "loop_ratio",
        "steps_over_shortest",
        "share_of_attainable_profit",
        "_by_step_random",
    ):
        assert figure in ran.stdout.str()
    assert sum(each["outcome"] == "passed" for each in results) >= 6
    assert odyssey("regrade", project.folder)[0] == 0
    assert [each["metrics"] for each in project.results()] == [each["metrics"] for each in results]


def test_a_users_files_run_as_a_suite(project):
    own_suite(project, {"several": [lights(), energy(), repo()], "market": trade()})
    project.run("oracle", "mine").assert_outcomes(passed=4)
    families = {each["task"]: each["tags"]["family"] for each in project.results()}
    assert families == {
        "mine/market": "trade",
        "mine/several-00": "lights",
        "mine/several-01": "energy",
        "mine/several-02": "repo",
    }


def test_a_malformed_file_stops_the_run_before_any_episode(project):
    own_suite(project, {"a": lights(), "b": lights() | {"level": "three"}})
    ran = project.run("oracle", "mine")
    assert ran.ret == pytest.ExitCode.USAGE_ERROR
    assert "b.json: level: " in ran.stderr.str() + ran.stdout.str()
    assert "passed" not in ran.stdout.str()


def test_a_hand_written_test_chooses_its_world(project):
    project.write("lights.json", json.dumps([energy(), lights()]))
    project.write(
        "test_own.py",
        """
        def test_loaded(arena, agent):
            arena.load("lights.json", 1)
            assert not arena.solved
            agent.solve(arena, "Be quick.")
            assert arena.state == {"bulbs": [True, True, True]}

        def test_generated(arena, agent):
            arena.generate("trade", seed=5, stocks=[3, 3], max_steps=40)
            agent.solve(arena, "")
            assert arena.solved
            assert (len(arena.state["prices"]), arena.state["day"]) == (3, 40)

        def test_too_few_steps(arena, agent):
            arena.load({"level": 2, "custom_logic": {"B0": "True", "B1": "B0"}})
            agent.solve(arena, "", max_steps=1)
            assert arena.solved
        """,
    )
    project.run("learner", "--odyssey-rules").assert_outcomes(passed=2, failed=1)
    generated, loaded, short = project.results()
    assert generated["metrics"]["profit_rate"] > 0
    assert all(part in project.details(loaded)["instruction"] for part in ("Be quick.", "B1: B0 and not B2"))
    assert [each["label"] for each in short["diagnoses"]] == ["out of steps"]


@pytest.mark.parametrize("mode", ["tools", "text"])
def test_the_reference_agent_keeps_a_window_of_recent_turns(project, model, mode):
    own_suite(project, {"grid": energy(days=60)})
    as_text = 'Steady. <action>{"thermal": 50, "solar": 50}</action>'
    model.script(call("dispatch", thermal=50, solar=50) if mode == "tools" else as_text)
    project.run("openai:m", "mine", f"--agent-arg=mode={mode}", "--agent-arg=slack=0").assert_outcomes(passed=1)
    last = json.dumps(model.requests[-1]["messages"])
    assert [day for day in range(60) if f"Day {day} put out" in last] == list(range(19, 59))


@pytest.mark.parametrize("given", ["", "test_data"])
def test_the_originals_are_found_in_the_layout_of_their_repository(odyssey, shared, tmp_path, given):
    source = shared / "data/odyssey-arena"
    for ours, theirs in {"lights": "turnonlights", "trade": "trade", "energy": "energy", "repo": "repo"}.items():
        shutil.copytree(source / ours, tmp_path / "test_data" / theirs, copy_function=shutil.copyfile)
    shown = json.loads(odyssey("show", "odysseyarena/trade-09", "--world", "--data", tmp_path / given)[1])
    assert shown == json.loads((source / "trade/test_trade_config_10.json").read_text())


def test_the_originals_need_their_data(odyssey, tmp_path):
    assert "git clone" in odyssey("list", "odysseyarena")[2]
    assert "is no copy of OdysseyArena" in odyssey("list", "odysseyarena", "--data", tmp_path)[2]
    (tmp_path / "trade").mkdir()
    (tmp_path / "trade/test_trade_config_1.json").write_text("{}")
    assert "lacks 32 of OdysseyArena's files" in odyssey("list", "odysseyarena", "--data", tmp_path)[2]
