"""What the arena says of a finished episode: its metrics and its diagnoses."""

from fractions import Fraction
from itertools import product

import pytest

from pytest_odyssey.arena.lights.instance import LightsInstance
from pytest_odyssey.arena.lights.random_walk import random_walk_chances
from tests.arena.instances import energy, lights, repo, trade
from tests.arena.local_episode import LocalEpisode


def played(written, actions, **options):
    game = LocalEpisode(written, **options)
    for action in actions:
        game.act(action)
    return game.result()


def found(written, actions, **options):
    return {each.label: each.step for each in played(written, actions, **options).diagnoses}


def test_the_loop_ratio_counts_repeats_that_change_nothing():
    assert played(lights(), "000221xx").metrics["loop_ratio"] == {"part": 3, "whole": 8}
    commands = ["pip list", "pip list", "pip install lib", "pip install lib", "pip install lib"]
    assert played(repo(), commands).metrics["loop_ratio"] == {"part": 2, "whole": 5}


def test_curves_count_the_steps_that_were_lost():
    assert played(lights(), "x20212").metrics["success_by_step"] == {"by_step": [[0, 0], [6, 1], [200, 1]]}
    assert played(lights(), "2").metrics["success_by_step"] == {"by_step": [[0, 0], [200, 0]]}
    game = LocalEpisode(trade())
    game.call("trade", buy="S0")
    game.act('{"buy": {"S0": 100}}')
    game.act("")
    assert game.result().metrics["profit_by_step"] == {"by_step": [[0, 0], [1, 0], [2, 0.1], [3, 0]]}


def test_a_random_walks_chance_is_exact():
    instance = LightsInstance(**lights(), max_steps=7)

    def succeeds(bulbs):
        state = 0
        return any((state := instance.after(state, bulb)) == 7 for bulb in bulbs)

    counted = [Fraction(sum(map(succeeds, product(range(3), repeat=steps))), 3**steps) for steps in range(8)]
    assert counted[4] == 0 < counted[5]
    assert list(random_walk_chances(instance.tables, 7)) == pytest.approx(counted)


def test_loops_and_known_refusals_are_named_with_their_step():
    assert found(lights(), "0000") == {"loop": 3, "known refusal tried again": 2, "stopped early": None}
    assert found(lights(), "10222222")["loop"] == 8
    assert found(lights(), "2012") == {"stopped early": None}


def test_too_little_exploring():
    assert found(lights(), "2022" * 5, max_steps=20).keys() >= {"too little exploring", "out of steps"}
    thermal_only = found(energy(days=20), ['{"thermal": 100}'] * 20)
    assert thermal_only == {"carbon target missed": None, "too little exploring": None}


def test_text_that_could_not_be_used_is_diagnosed_even_where_it_passes_for_a_hold():
    assert found(trade(), ["", "buy", "buy", "buy"]) == {"invalid actions": 2, "too little exploring": None}
    assert found(trade(), ['{"buy": {"S0": 500}}'] * 4) == {"purchases beyond its cash": 1}


def test_a_collapse_on_scarce_days_is_put_down_to_the_battery():
    assert found(energy(), ["{}"] * 3) == {"collapse": 3}
    assert found(energy() | {"budget": [600, 290, 290, 290]}, ['{"thermal": 100}'] * 4) == {"battery not ready": 4}


def test_a_project_that_was_ready_but_never_run_fails_and_says_so():
    result = played(repo(), ["pip install python==3.9", "pip install lib==1.0", "pip install app==1.0"])
    assert not result.passed
    assert "was not run again" in result.checks[0].detail
    assert result.diagnoses[0].label == "solved but never run"
