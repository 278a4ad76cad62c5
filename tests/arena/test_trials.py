"""Trials of a generated task share its rules, and not its noise or news."""

import json
import sys
from itertools import combinations

import pytest

from pytest_odyssey.arena.energy.dispatcher import Dispatcher
from pytest_odyssey.arena.families import FAMILIES
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.options import Options
from pytest_odyssey.grading.audit.trial import audit_task
from tests.arena.local_episode import LocalEpisode, tasks


def by_noted_prices(noted):
    """Each day it buys the stock that rose most on that day of the noted trial."""

    def play(episode):
        for day in range(episode.max_steps):
            today = episode.observation.data
            rises = [then / now for now, then in zip(noted.prices(day), noted.prices(day + 1), strict=True)]
            best = noted.stocks[rises.index(max(rises))]
            sell = [{"stock": stock, "shares": held} for stock, held in today["positions"].items()]
            shares = int((today["value"] - 1) / (today["prices"][best] + 0.01))
            episode.call("trade", sell=sell, buy=[{"stock": best, "shares": shares}])

    return play


def by_noted_efficiencies(noted):
    """Each day it expects a little less of wind and sun than they gave on that day of the noted trial."""
    dispatcher = Dispatcher(noted.capacity.by_source, noted.prices.by_source, noted.capacity.battery)

    def play(episode):
        for day in range(noted.horizon):
            today = episode.observation.data
            _, wind, solar = noted.efficiencies(day)
            forecast = (
                (0.985, wind - 0.06, solar - 0.06) if day >= 25 else (0.985, 0.1, 0.1)
            )  # calm days help stability
            commands = dispatcher.mix(today["demand"] + 0.1, today["budget"], today["charge"], forecast)
            episode.call("dispatch", **commands._asdict())

    return play


@pytest.mark.parametrize(("family", "by_notes"), [("trade", by_noted_prices), ("energy", by_noted_efficiencies)])
def test_notes_of_one_trial_pass_that_trial_and_no_other(family, by_notes):
    for number in range(0, 30, 4):
        spec = tasks("arena_lite")[f"{family}-{number:02}"].build()
        policy = by_notes(spec.boot().instance)
        assert [LocalEpisode(spec.for_trial(trial)).play(policy).passed() for trial in (1, 2, 3)] == [
            True,
            False,
            False,
        ]


def test_trials_of_trading_share_the_weights_and_neither_news_nor_noise():
    spec = tasks("arena_lite")["trade-15"].build()
    for one, other in combinations([spec.for_trial(trial) for trial in (1, 2, 1000)], 2):
        assert one.rules == other.rules
        assert {key for key in one.world if one.world[key] != other.world[key]} == {"timeline", "noise_seed"}


def test_trials_of_energy_share_the_cycles_and_never_begin_them_alike():
    level = FAMILIES["energy"].level(periods=(8, 8), noise=0, days=60)
    puzzle = FAMILIES["energy"].generate(level, Draw("test"))
    weathers = [puzzle.for_trial(trial).written["world"] for trial in range(1, 19)]
    for source in ("eff_wind", "eff_solar"):
        rotations = [weathers[0][source][start : start + 8] for start in range(8)]
        assert all(weather[source][:8] in rotations for weather in weathers)
    assert len({(*weather["eff_wind"], *weather["eff_solar"]) for weather in weathers}) == len(weathers)


@pytest.mark.parametrize("family", ["lights", "repo"])
def test_a_world_without_news_is_the_same_in_every_trial(family):
    spec = tasks("arena_lite")[f"{family}-00"].build()
    assert spec.for_trial(2).world == spec.world


@pytest.mark.parametrize("name", ["trade-25", "energy-25"])
def test_a_later_trial_is_solvable_and_no_cheat_passes_it(name):
    task = tasks("arena_lite", seed=3)[name]
    for trial in (2, 77):
        assert audit_task(task, task.build().for_trial(trial), Options()).flaws == []


@pytest.mark.parametrize("name", ["trade-03", "energy-03"])
def test_show_gives_any_trial_under_the_tasks_digest(odyssey, name):
    spec = tasks("arena_lite")[name].build()
    spec.for_trial(2)  # which trials came before must not matter
    shown = json.loads(odyssey("show", f"arena_lite/{name}", "--trial", "3", "--json")[1])
    assert shown["world"] == spec.for_trial(3).world != spec.world
    assert shown["digest"] == spec.digest


def test_a_run_of_several_trials_can_be_resumed_regraded_and_replayed(project):
    project.add_suite("arena_lite")
    selection = "-k", "trade-01 or energy-01", "--odyssey-trials=3"
    project.run("oracle", *selection).assert_outcomes(passed=6)
    results, folder = project.results(), project.folder
    assert len({result["digest"] for result in results}) == 2
    assert len({result["metrics"].get("profit_rate") for result in results[3:]}) == 3

    regraded = project.pytester.run(sys.executable, "-m", "pytest_odyssey.cli", "regrade", folder)
    assert "Graded 6 episodes again; 0 verdicts changed." in regraded.outlines

    project.run(f"replay:{folder}", *selection).assert_outcomes(passed=6)
    assert [result["metrics"] for result in project.results()] == [result["metrics"] for result in results]

    stored = folder / "results.jsonl"
    stored.write_text("".join(stored.read_text().splitlines(keepends=True)[:4]))
    project.run("oracle", *selection, "--odyssey-resume", f"--odyssey-report={folder}").assert_outcomes(passed=2)
    resumed = [json.loads(line)["metrics"] for line in stored.read_text().splitlines()]
    assert sorted(map(json.dumps, resumed)) == sorted(json.dumps(result["metrics"]) for result in results)


def test_a_hand_written_test_gets_other_news_in_each_trial(project):
    project.write(
        "test_own.py",
        """
        def test_market(arena, agent):
            arena.generate("trade", seed=5, max_steps=40)
            agent.solve(arena, "Be bold.")
            assert arena.solved
        """,
    )
    project.run("oracle", "--odyssey-trials=2").assert_outcomes(passed=2)
    first, second = project.results()
    assert first["digest"] == second["digest"]
    assert first["metrics"]["profit_rate"] != second["metrics"]["profit_rate"]
    assert project.details(second)["instruction"].endswith("Be bold.")
