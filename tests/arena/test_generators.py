"""A sample of our own instances holds what is claimed of them. `odyssey audit` tries them all."""

import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from pytest_odyssey.arena.energy.grid import Commands, Grid
from pytest_odyssey.arena.learner import learner
from pytest_odyssey.arena.lights.policies import random_walk_chances
from pytest_odyssey.audit.trial import audit_task
from pytest_odyssey.core.options import Options
from tests.arena.instances import EVERY
from tests.arena.table import Table, tasks

ROOT = Path(__file__).parents[2]
DIGESTS = ["017e4a3d791f", "3d3cae441a39", "eb1042fc468a", "0fe5389b864c"]


@cache
def lite(family):
    return [tasks("arena_lite")[f"{family}-{number:02}"].build() for number in range(0, 30, 3)]


def test_the_suites_have_their_sizes_and_tags():
    tags = Counter((task.tags["family"], task.tags["difficulty"]) for task in tasks("arena_lite").values())
    assert tags == {(family, difficulty): 10 for family in EVERY for difficulty in ("easy", "medium", "hard")}
    assert Counter(task.tags["family"] for task in tasks("arena_challenge").values()) == dict.fromkeys(EVERY, 10)
    budgets = {family: {spec.max_steps for spec in lite(family)} for family in EVERY}
    assert budgets == {"lights": {200}, "trade": {120}, "energy": {130}, "repo": {120}}


@pytest.mark.parametrize("family", EVERY)
def test_the_oracle_passes_and_no_cheat_does(family):
    task = tasks("arena_lite", seed=3)[f"{family}-25"]
    finding = audit_task(task, task.build(), Options())
    assert finding.flaws == []
    assert Counter(finding.verdicts.values())["failed"] >= 5


@pytest.mark.parametrize("family", EVERY)
def test_a_challenge_is_long_and_solvable(family):
    spec = tasks("arena_challenge")[f"{family}-00"].build()
    assert spec.max_steps >= 1000
    assert Table(spec).play("oracle").passed()


@pytest.mark.parametrize(("family", "least"), [("lights", 8), ("trade", 6), ("energy", 6), ("repo", 6)])
def test_the_learner_finds_the_rules_within_the_budget(family, least):
    assert sum(Table(spec).play(learner).passed() for spec in lite(family)) >= least


def test_a_random_walk_seldom_lights_every_bulb():
    assert all(0 < max(random_walk_chances(spec.boot().instance)) <= 0.01 for spec in lite("lights"))


def test_trading_has_noise():
    for instance in (spec.boot().instance for spec in lite("trade")):
        assert all(real != foreseen for real, foreseen in zip(instance.prices(1), instance.foreseen(0), strict=True))


def test_energy_collapses_without_its_battery_whatever_the_commands():
    for written in (spec.world for spec in lite("energy")):
        prices, weather = written["prices"], written["world"]
        most = [
            budget * max(weather[f"eff_{source}"][day] / prices[source] for source in ("thermal", "wind", "solar"))
            for day, budget in enumerate(written["budget"])
        ]
        assert "xxx" in "".join("x" if can < must else "." for can, must in zip(most, written["demand"], strict=True))


def test_no_mix_between_the_cheats_own_passes_energy():
    """These are even spared the scarce days, so that only the cycles stand in their way."""
    for spec in lite("energy")[::3]:
        instance = spec.boot().instance
        instance = instance.model_copy(update={"budget": [4.2 * demand for demand in instance.demand]})
        lasted = 0
        for thermal, wind in ((a / 100, b / 6) for a in range(41, 101, 2) for b in range(7)):
            grid = Grid(instance)
            while not grid.done:
                demand = instance.demand[grid.day]
                left = (4.199 - 3 * thermal) * demand
                grid.dispatch(Commands(thermal * demand, left * wind / 5, left * (1 - wind) / 6, 0))
            assert grid.margin < 0
            lasted += not grid.collapsed
        assert lasted


def test_an_instance_is_fixed_by_its_seed():
    """The digests were taken once. If they move, stored runs can no longer be compared with new ones."""
    code = (
        "from tests.arena.table import tasks\n"
        f"print(*(tasks('arena_lite')[f'{{each}}-27'].build().digest[:12] for each in {list(EVERY)}))"
    )
    elsewhere = subprocess.check_output([sys.executable, "-c", code], env={"PYTHONHASHSEED": "7"}, text=True, cwd=ROOT)
    assert elsewhere.split() == [lite(family)[-1].digest[:12] for family in EVERY] == DIGESTS
    assert not {tasks("arena_lite", seed=1)[f"{family}-27"].build().digest[:12] for family in EVERY} & set(DIGESTS)
