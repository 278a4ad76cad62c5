"""Each world's dynamics and verdict, on instances small enough to work out by hand."""

import math

import jsonschema
import pytest

from pytest_odyssey.arena.learner import learner
from pytest_odyssey.runner.verdict import evaluate
from tests.arena.instances import SMALL_INSTANCES, energy, lights, repo, trade
from tests.arena.local_episode import LocalEpisode


def order(stock, shares):
    return [{"stock": stock, "shares": shares}]


def test_a_bulb_flips_only_while_its_condition_holds():
    game = LocalEpisode(lights())
    observations = [game.call("toggle", bulb=bulb) for bulb in (0, 2, 0, 1, 2, 1, 2)]
    assert [observation.ok for observation in observations] == [False, True, True, False, True, True, True]
    assert observations[0].text == "Bulb 0 did not flip, and is still off.\nBulbs: 0:off 1:off 2:off"
    assert [observation.done for observation in observations] == [False] * 6 + [True]
    assert game.result().metrics["steps_over_shortest"] == {"part": 7, "whole": 5}


def test_sales_come_before_purchases_and_a_purchase_beyond_the_cash_is_skipped_whole():
    game = LocalEpisode(trade())
    assert game.episode.observation.data == {
        "day": 0,
        "cash": 1000,
        "value": 1000,
        "prices": {"S0": 10, "S1": 20},
        "positions": {"S0": 0, "S1": 0},
        "news": {"F0": 0.1},
    }
    game.call("trade", buy=order("S0", 100))
    observation = game.call("trade", buy=order("S1", 62) + order("S1", 61), sell=order("S0", 500))
    assert not observation.ok
    assert "Sold 100 S0, all that you held. Bought 61 S1. Did not buy 62 S1: they cost 1116.00" in observation.text
    assert (observation.data["cash"], observation.data["value"]) == (2, 1222)


@pytest.mark.parametrize(("shares", "passes"), [(0, False), (48, False), (49, True)])
def test_trading_passes_at_half_the_log_growth_of_knowing_the_rules(shares, passes):
    game = LocalEpisode(trade(days=2))
    game.call("trade", buy=order("S0", shares))
    result = game.result()
    assert result.metrics["share_of_attainable_profit"] == pytest.approx(
        {"part": shares / 1000, "whole": 0.1}, abs=1e-3
    )
    assert result.passed == passes == (math.log1p(shares / 1000) >= math.log(1.1) / 2)


def test_a_larger_budget_raises_tradings_mark():
    def first_days_only(days):
        game = LocalEpisode(trade(days=40) | {"max_steps": 4}, max_steps=days)
        for action in list(game.world.scripts()["oracle"]())[:4] + [{}] * (days - 4):
            game.call("trade", **action)
        return game.passed()

    assert first_days_only(4)
    assert not first_days_only(30)


def test_noise_is_fixed_by_the_instance_whatever_the_agent_does():
    def prices(written, **action):
        return LocalEpisode(written).call("trade", **action).data["prices"]

    noisy = trade() | {"price_noise_scale": 1.0}
    assert prices(noisy) == prices(noisy, buy=order("S0", 5))
    assert prices(noisy) not in (prices(trade()), prices(noisy | {"noise_seed": 1}))


def test_tradings_data_holds_the_figures_of_the_news_and_no_finer_ones():
    written = trade()
    written["timeline"]["day_1"] = {"variable_changes": [0.075], "news_text": "F0 rose (+0.08)"}
    assert LocalEpisode(written).episode.observation.data["news"] == {"F0": 0.08}


def test_a_day_of_dispatch():
    observation = LocalEpisode(energy()).call("dispatch", thermal=80, wind=60, solar=10, battery=-20)
    assert observation.data["yesterday"] == {
        "output": {"thermal": 80, "wind": 30, "solar": 10},
        "flow": -20,
        "supply": 100,
        "cost": 602,
        "short": False,
        "over": True,
    }
    assert (observation.data["charge"], observation.data["carbon"]) == (20, 0.8)
    assert observation.data["stability"] == round(0.5 - 0.5 * (30 + 60 + 40 + 20) / 1280, 3)
    assert "OVER by 2.0" in observation.text


def test_a_third_broken_day_in_a_row_fails_even_on_the_last():
    game = LocalEpisode(energy() | {"target_stability": 0.1})
    observations = [game.call("dispatch", solar=solar) for solar in (100, 99, 99, 99)]
    assert "collapsed" in observations[-1].text
    assert [check.passed for check in game.result().checks] == [False, True, True]


def test_energy_is_not_passed_by_stopping_while_ahead():
    game = LocalEpisode(energy())
    game.call("dispatch", thermal=50, solar=50)
    assert [check.detail for check in game.result().checks] == ["wanted 4 days, and it stopped after 1", "", ""]


def test_energy_forgives_ten_unreadable_replies():
    game = LocalEpisode(energy())
    for text in ["oops"] * 10 + ['{"thermal": 50, "solar": 50}'] * 4:
        game.act(text)
    assert game.episode.max_steps == 14
    assert game.passed()


def test_a_medium_package_moves_its_dependency_in_silence():
    game = LocalEpisode(repo())
    commands = [
        "pip install python==3.10",
        "pip install app==1.0",
        "pip install lib",
        "pip install app==1.0",
        "pip list",
    ]
    assert [game.act(command).text for command in commands][1:] == [
        "ERROR: app==1.0 needs these installed first: lib.",
        "Successfully installed lib==1.10",
        "Successfully installed app==1.0",
        "python==3.10\napp==1.0\nlib==1.2",
    ]
    observation = game.act("python run.py")
    assert (observation.text, observation.data) == ("smoke.py failed.\nRuntimeError: no.", {})
    assert game.act("python idle.py").ok
    game.act("pip install lib==1.0")
    assert not game.act("python smoke.py").done
    assert game.act("python run.py").done
    assert game.passed()


def test_a_range_that_no_version_meets_undoes_the_install():
    written = repo()
    written["packages"]["app"]["priority"] = "high"
    written["version_dependencies"]["app"]["1.0"].append(["lib", [[">", "7.0"]]])
    game = LocalEpisode(written)
    assert "lib>7.0" in game.act("pip install app==1.0").text
    assert game.world.state_data() == {}


@pytest.mark.parametrize("family", SMALL_INSTANCES)
def test_the_oracle_passes_within_the_tools_schema_and_its_end_state_can_be_restored(family):
    game = LocalEpisode(SMALL_INSTANCES[family]())
    game.call("no_such_tool")
    result = game.play("oracle").result()
    assert result.passed
    for step in game.attempt.server.steps[1:]:
        jsonschema.validate(step.call.arguments, game.episode.tools[0].parameters)
    restored = game.spec.boot()
    assert not all(check.evaluate(restored).passed for check in game.spec.checks)
    restored.restore(game.world.snapshot())
    assert evaluate(game.spec, restored) == result.checks
    assert restored.metrics() == result.metrics


@pytest.mark.parametrize(
    ("family", "title", "block"),
    [
        ("lights", "Bulbs", "lamps"),
        ("trade", "Prices", "lines"),
        ("energy", "Energy mix", "bars"),
        ("repo", "Installed", "table"),
    ],
)
def test_every_step_is_pictured(family, title, block):
    game = LocalEpisode(SMALL_INSTANCES[family]()).play("oracle")
    assert {(step.view[0]["title"], step.view[0]["type"]) for step in game.attempt.server.steps} == {(title, block)}


@pytest.mark.parametrize(
    "written",
    [lights(), {"level": 1, "custom_logic": {"B0": "True"}}, trade(days=30), energy(days=60), repo()],
    ids=["lights", "one bulb", "trade", "energy", "repo"],
)
def test_the_learner_is_not_tied_to_generated_instances(written):
    assert LocalEpisode(written).play(learner).passed()
