"""`odyssey.tasks` and `odyssey.start`, as a trainer uses them."""

import asyncio
import threading
import time
from contextlib import ExitStack

import pytest

import pytest_odyssey as odyssey
from pytest_odyssey.runner.verdict import reward

LIGHTS = "arena_lite/lights-1"


def families(suite, split):
    return {task.tags["family"] for task in odyssey.tasks(suite, split=split)}


@pytest.mark.parametrize("suite", ["neo", "arena_lite"])
def test_a_split_keeps_each_scenario_on_one_side(suite):
    train, test = families(suite, "train"), families(suite, "test")
    assert len(train) > len(test) > 0
    assert (train & test, train | test) == (set(), families(suite, None))


def test_the_oracle_earns_1_and_doing_nothing_0():
    task = odyssey.tasks("neo", split="train", seed=11)[0]
    with odyssey.start(task.id, seed=11) as episode:
        result = episode.finish(task.build().privileged["oracle"](episode))
    assert (result.passed, result.reward, result.seed) == (True, 1, 11)
    with odyssey.start(task) as episode:
        assert episode.finish().reward == 0


def test_the_end_of_the_budget_is_truncated():
    with odyssey.start(odyssey.tasks("neo")[0].id, max_steps=2, memory="none") as episode:
        assert episode.context == ""
        seen = [episode.call("files_list"), episode.call("no_such_tool")]
        assert [(one.done, one.truncated, one.code) for one in seen] == [
            (False, False, None),
            (True, True, "unknown_tool"),
        ]
        assert episode.finish().conditions == {"max_steps": 2, "memory": "none"}


def test_idle_episodes_hold_no_thread():
    task, before = odyssey.tasks("arena_lite")[0], threading.active_count()
    with ExitStack() as stack:
        episodes = [stack.enter_context(odyssey.start(task)) for _ in range(40)]

        async def step_all():
            await asyncio.gather(*(episode.acall("no_such_tool") for episode in episodes))

        asyncio.run(step_all())
        give_up = time.monotonic() + 20
        while threading.active_count() > before + 8 and time.monotonic() < give_up:
            time.sleep(0.01)
        assert threading.active_count() <= before + 8


@pytest.mark.parametrize("use", [lambda episode: episode.call("toggle"), lambda episode: episode.finish()])
def test_an_episode_is_over_after_finish(use):
    with odyssey.start(odyssey.tasks("arena_lite")[0]) as episode:
        episode.finish()
        with pytest.raises(odyssey.OdysseyError, match="is over, since `finish` has been called"):
            use(episode)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: odyssey.start("neo/travel-refund-99"), "neo has no task 'travel-refund-99'; did you mean"),
        (lambda: odyssey.start("neo"), "a task is named SUITE/NAME"),
        (lambda: odyssey.start(LIGHTS, max_step=3), "there is no keyword max_step; did you mean max_steps"),
        (lambda: odyssey.start(LIGHTS, max_steps=0), "max_steps 0: wanted a whole number"),
        (lambda: odyssey.start(LIGHTS, rules="no"), "wanted True or False"),
        (lambda: odyssey.start(LIGHTS, trial=0), "wanted a whole number from 1"),
        (lambda: odyssey.tasks("noe"), "there is no suite 'noe'"),
        (lambda: odyssey.tasks("neo", split="dev"), 'wanted "train" or "test"'),
    ],
)
def test_a_mistake_gets_one_message(mistake, message):
    with pytest.raises(odyssey.OdysseyError, match=message):
        mistake()


@pytest.mark.parametrize(
    ("held", "held_when_idle", "wanted"),
    [
        ("yyn y", "nnn y", 2 / 3),
        ("yyn y", "ynn y", 1 / 2),
        ("ynn y", "ynn y", 0),
        ("yyy n", "nnn y", 0),
        ("nyy y", "ynn y", 2 / 3),
    ],
)
def test_the_reward_is_the_share_of_what_was_at_stake(held, held_when_idle, wanted):
    def checks(marks):  # three of the job's own, and then damage
        return [
            odyssey.CheckResult("", "exact", mark == "y", id=str(place), damage=place == 4)
            for place, mark in enumerate(marks)
            if mark != " "
        ]

    assert reward(checks(held), lambda: checks(held_when_idle)) == pytest.approx(wanted)
