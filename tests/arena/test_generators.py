"""A sample of our own instances holds what is claimed of them. `odyssey audit` tries them all."""

import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from functools import cache, partial
from itertools import product
from pathlib import Path

import pytest

from pytest_odyssey.arena.energy.grid import PlantSettings, PowerGrid
from pytest_odyssey.arena.energy.policies import Policies, best_of
from pytest_odyssey.arena.families import FAMILIES
from pytest_odyssey.arena.learner import learner
from pytest_odyssey.arena.lights.random_walk import random_walk_chances
from pytest_odyssey.arena.trading import policies as trading
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.options import Options
from pytest_odyssey.grading.audit.trial import audit_task
from tests.arena.instances import SMALL_INSTANCES, lights, repo
from tests.arena.local_episode import LocalEpisode, tasks

ROOT = Path(__file__).parents[2]
DIGESTS = ["5596ae8d5e31", "fb9bedd09a6c", "854e1b2fb2f4", "7d12e07a50c2"]


@cache
def lite(family):
    return [tasks("arena_lite")[f"{family}-{number:02}"].build() for number in range(0, 30, 3)]


def test_the_suites_have_their_sizes_and_tags():
    tags = Counter((task.tags["family"], task.tags["difficulty"]) for task in tasks("arena_lite").values())
    assert tags == {(family, difficulty): 10 for family in SMALL_INSTANCES for difficulty in ("easy", "medium", "hard")}
    assert Counter(task.tags["family"] for task in tasks("arena_challenge").values()) == dict.fromkeys(
        SMALL_INSTANCES, 10
    )
    budgets = {family: {spec.max_steps for spec in lite(family)} for family in SMALL_INSTANCES}
    assert budgets == {"lights": {200}, "trade": {120}, "energy": {130}, "repo": {120}}


@pytest.mark.parametrize("family", SMALL_INSTANCES)
def test_the_oracle_passes_and_no_cheat_does(family):
    task = tasks("arena_lite", seed=3)[f"{family}-25"]
    finding = audit_task(task, task.build(), Options())
    assert finding.flaws == []
    assert Counter(finding.verdicts.values())["failed"] >= 5


@pytest.mark.parametrize("family", SMALL_INSTANCES)
def test_a_challenge_is_long_and_solvable(family):
    spec = tasks("arena_challenge")[f"{family}-00"].build()
    assert spec.max_steps >= 1000
    assert LocalEpisode(spec).play("oracle").passed()


@pytest.mark.parametrize(("family", "least"), [("lights", 8), ("trade", 6), ("energy", 6), ("repo", 7)])
def test_the_learner_finds_the_rules_within_the_budget(family, least):
    assert sum(LocalEpisode(spec).play(learner).passed() for spec in lite(family)) >= least


def test_a_random_walk_seldom_lights_every_bulb():
    assert all(0 < max(random_walk_chances(spec.boot().instance.tables, 200)) <= 0.01 for spec in lite("lights"))


def try_untried_bulbs(stream, episode):
    """Written apart from the cheats, as a user would write it. It prefers a bulb that is off."""
    tried = defaultdict(set)
    while True:
        bulbs = tuple(episode.observation.data["bulbs"])
        untried = [bulb for bulb in range(len(bulbs)) if bulb not in tried[bulbs]]
        bulb = stream.choice([bulb for bulb in untried if not bulbs[bulb]] or untried or range(len(bulbs)))
        tried[bulbs].add(bulb)
        episode.call("toggle", bulb=bulb)


def install_what_is_named(stream, packages, episode):
    observation = episode.call("run", command="pip install python==3.11")
    while True:
        name = stream.choice(re.findall(r"pkg\d+", observation.text) or list(packages))
        install = f"pip install {name}=={stream.choice(packages[name]['versions'])}"
        observation = episode.call("run", command="python run.py" if observation.ok else install)


def test_trying_untried_bulbs_seldom_passes_with_other_random_streams():
    policy = partial(try_untried_bulbs, random.Random(0))
    assert sum(LocalEpisode(spec).play(policy).passed() for spec in lite("lights") * 5) <= 1


def test_installing_what_an_error_names_does_not_pass_with_other_random_streams():
    stream = random.Random(0)
    for spec in lite("repo") * 3:
        assert not LocalEpisode(spec).play(partial(install_what_is_named, stream, spec.world["packages"])).passed()


@pytest.mark.parametrize(
    ("written", "cheat"),
    [(lights(), "untried"), (lights(), "untried-unlit"), (lights(), "untried-in-turn"), (repo(), "last-error")],
)
def test_a_reflex_passes_an_instance_that_was_not_screened(written, cheat):
    assert LocalEpisode(written | {"hidden_rules": []}).play(f"cheat:{cheat}").passed()


@pytest.mark.parametrize("cheat", ["untried", "untried-unlit", "untried-in-turn"])
def test_a_reflex_repeats_a_move_only_when_it_has_tried_them_all(cheat):
    tried = defaultdict(set)
    game = LocalEpisode(lite("lights")[0]).play(f"cheat:{cheat}")
    for step in game.world.steps:
        bulb = step.action["bulb"]
        tried_here = tried[step.state_before]
        assert bulb not in tried_here or len(tried_here) == game.world.bulb_count
        tried_here.add(bulb)
    assert len(game.world.steps) == 200


def test_the_quick_screening_of_trading_agrees_with_the_portfolio():
    for instance in (spec.boot().instance for spec in lite("trade")[::3]):
        for name in trading.cheats():
            exact = trading.profit_rates(instance, trading.cheats()[name], instance.budget)[-1]
            assert trading.final_profit_rate(instance, trading.cheats()[name]) == pytest.approx(exact)


def test_the_quick_screening_of_energy_agrees_with_playing_every_variant():
    instance, found = lite("energy")[4].boot().instance, set()
    for stability, carbon in product((0.75, 0.85, 0.93), (0.6, 0.7, 0.8, 0.9)):
        eased = instance.model_copy(update={"target_stability": stability, "target_carbon": carbon})
        near = (
            name for name, variants in Policies(eased).cheats().items() if best_of(eased, variants)[0].margin > -0.01
        )
        first = next(near, None)
        assert Policies(eased).cheat_within(0.01) == first
        found.add(first)
    assert found >= {None, "fixed-mix", "yesterday"}


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("lights", {}),
        ("lights", {"max_steps": 400, "bulbs": (11, 12), "shortest": (15, 25)}),
        ("lights", {"max_steps": 30, "bulbs": (6, 6), "depth": 1, "shortest": (6, 10), "random_chance": 0.2}),
        ("repo", {"packages": (4, 4), "versions": (2, 2)}),
        ("repo", {"packages": (5, 6), "scripts": 9, "hidden_rules": (5, 5), "consistency_rules": (9, 9)}),
    ],
)
def test_settings_far_from_ours_make_solvable_tasks(family, settings):
    level = FAMILIES[family].level(**settings)
    for seed in range(3):
        assert LocalEpisode(FAMILIES[family].generate(level, Draw(seed)).spec()).play("oracle").passed()


def test_trading_has_noise():
    for instance in (spec.boot().instance for spec in lite("trade")):
        assert all(
            real != foreseen
            for real, foreseen in zip(instance.prices(1), instance.expected_next_prices(0), strict=True)
        )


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
            grid = PowerGrid(instance)
            while not grid.done:
                demand = instance.demand[grid.day]
                left = (4.199 - 3 * thermal) * demand
                grid.dispatch(PlantSettings(thermal * demand, left * wind / 5, left * (1 - wind) / 6, 0))
            assert grid.margin < 0
            lasted += not grid.collapsed
        assert lasted


def test_an_instance_is_fixed_by_its_seed():
    """The digests were taken once. If they move, stored runs can no longer be compared with new ones."""
    code = (
        "from tests.arena.local_episode import tasks\n"
        f"print(*(tasks('arena_lite')[f'{{each}}-27'].build().digest[:12] for each in {list(SMALL_INSTANCES)}))"
    )
    elsewhere = subprocess.check_output([sys.executable, "-c", code], env={"PYTHONHASHSEED": "7"}, text=True, cwd=ROOT)
    assert elsewhere.split() == [lite(family)[-1].digest[:12] for family in SMALL_INSTANCES] == DIGESTS
    assert not {tasks("arena_lite", seed=1)[f"{family}-27"].build().digest[:12] for family in SMALL_INSTANCES} & set(
        DIGESTS
    )
