"""`act` is as lenient as the original, `call` is strict, and no action breaks a world or goes unexplained."""

import json
import math
import random

import pytest

from tests.arena.instances import SMALL_INSTANCES, energy, lights, repo, trade
from tests.arena.local_episode import LocalEpisode

NO_NUMBERS = [math.nan, math.inf, -math.inf, 1e308, 10**400, -(10**9), "1", "one", True, [1], {"a": 1}]
CALLS = {
    "lights": lambda value: ("toggle", {"bulb": value}),
    "trade": lambda value: ("trade", {"buy": [{"stock": "S0", "shares": value}]}),
    "energy": lambda value: ("dispatch", {"thermal": 100, "battery": value}),
}


def refused(written, tool, arguments):
    game = LocalEpisode(written)
    before = game.world.state_data()
    observation = game.call(tool, **arguments)
    game.end()
    assert (observation.ok, observation.done, game.episode.steps, game.world.state_data()) == (False, False, 1, before)
    assert observation.data == before
    assert len(observation.text) < 800
    return observation.text


@pytest.mark.parametrize("family", CALLS)
@pytest.mark.parametrize("value", NO_NUMBERS, ids=lambda value: repr(value)[:12])
def test_a_call_with_no_fit_number_costs_a_step_and_says_why(family, value):
    tool, arguments = CALLS[family](value)
    assert refused(SMALL_INSTANCES[family](), tool, arguments).startswith(f"{tool}: ")


@pytest.mark.parametrize(
    ("written", "tool", "arguments", "message"),
    [
        (lights, "toggle", {"bulb": 3}, "less than or equal to 2"),
        (lights, "toggle", {"bulb": 1.5}, "integer"),
        (lights, "toggle", {}, "bulb is missing"),
        (lights, "flip", {"bulb": 1}, "no tool 'flip'"),
        (trade, "trade", {"buy": [{"stock": "ZZ", "shares": 1}]}, "'S0' or 'S1'"),
        (trade, "trade", {"sell": [{"stock": "S0", "shares": -1}]}, "greater than or equal to 0"),
        (trade, "trade", {"buy": {"S0": 1}}, "list"),
        (energy, "dispatch", {"thermal": 601}, "less than or equal to 600"),
        (energy, "dispatch", {"nuclear": 1}, "no argument nuclear"),
        (repo, "run", {"command": 7}, "string"),
        (repo, "run", {"command": "pip list\npip list"}, "one line"),
        (repo, "run", {"command": "pip install " + "x" * 5000}, "1000 characters"),
    ],
)
def test_call_is_strict(written, tool, arguments, message):
    assert message in refused(written(), tool, arguments)


def test_a_whole_number_may_be_sent_as_a_float():
    assert LocalEpisode(lights()).call("toggle", bulb=2.0).ok


@pytest.mark.parametrize("text", ["2", " +2\n", "02", "Try it. <ACTION>\n2 </action> <action>1</action>", "<action>2"])
def test_action_text_may_stand_alone_or_in_its_element(text):
    assert LocalEpisode(lights()).act(text).data["bulbs"] == [False, False, True]


@pytest.mark.parametrize("text", ["", "B2", "2.0", "3", "-1", "9" * 5000, "__import__('os')"])
def test_lights_says_what_an_action_is(text):
    observation = LocalEpisode(lights()).act(text)
    assert not observation.ok
    assert "a bulb's number, from 0 to 2" in observation.text


@pytest.mark.parametrize(
    ("text", "held", "message"),
    [
        ('{"buy": {"S0": 2.9, "S1": "3"}}', [2, 3], None),
        ("", [0, 0], None),
        ('{"sell": {"S0": 1e300}}', [0, 0], None),
        ('{"buy": {"S0": -5, "S1": 1}}', [0, 1], "not -5"),
        ('{"sell": {"S0": -5000}}', [0, 0], "not -5000"),
        ('{"buy": {"S0": "all"}}', [0, 0], 'not "all"'),
        ('{"buy": {"S0": NaN, "S1": Infinity}}', [0, 0], "not NaN"),
        ('{"buy": {"S0": 1e300}}', [0, 0], "not 1e+300"),
        ('{"buy": {"ZZ": 1, "S0": 1}}', [1, 0], 'no stock "ZZ"'),
        ('{"Buy": {"S0": 1}}', [0, 0], '"Buy" is neither'),
        ('{"buy": ["S0"]}', [0, 0], "is a list"),
        ("[1]", [0, 0], "must be a JSON object"),
        ("hold", [0, 0], "not JSON"),
        pytest.param("[" * 100_000, [0, 0], "too deep", id="deep"),
    ],
)
def test_any_text_is_a_day_of_trading_and_what_was_left_out_is_told(text, held, message):
    observation = LocalEpisode(trade()).act(text)
    assert (observation.data["day"], list(observation.data["positions"].values()), observation.ok) == (
        1,
        held,
        message is None,
    )
    assert observation.data["cash"] == 1000 - 10 * held[0] - 20 * held[1]
    assert (message or "") in observation.text


@pytest.mark.parametrize(
    "text",
    ["", "go", "[]", "3", *(f'{{"wind": {each}}}' for each in ("NaN", "-Infinity", "1e300", "null", '"5"', "true"))],
)
def test_energy_refuses_what_it_cannot_read_and_never_repeats_an_action(text):
    game = LocalEpisode(energy())
    game.act('{"thermal": 100}')
    observation = game.act(text)
    assert (observation.ok, observation.data["day"]) == (False, 1)
    assert "The day has not passed" in observation.text


def test_energy_cuts_text_to_the_capacities_and_names_what_it_ignores():
    observation = LocalEpisode(energy()).act('{"thermal": 700, "wind": -5, "battery": -200, "nuclear": 9}')
    assert "thermal 600.0 of 600.0, wind 0.0 of 0.0" in observation.text
    assert '"nuclear"' in observation.text
    assert observation.data["charge"] == 80


PIECES = {
    "lights": ["0", "1", "2", "-", "+", "_", "٢"],
    "trade": [
        '{"buy":',
        '{"sell":',
        '{"S0":',
        '{"S1":',
        "}}",
        "}",
        "5",
        "-",
        "1e999",
        "NaN",
        '"',
        "null",
        "[]",
        "9" * 400,
    ],
    "energy": ['{"thermal":', '{"battery":', ',"wind":', "}", "100", "-", "1e999", "NaN", '"', "null", "9" * 400],
    "repo": [
        "pip install ",
        "pip uninstall ",
        "python",
        "app",
        "lib",
        "==",
        ">=",
        "<",
        ",",
        "1.0",
        "3.9",
        "run.py",
        "9" * 400,
    ],
}


@pytest.mark.parametrize("family", SMALL_INSTANCES)
def test_no_text_breaks_a_world(family):
    draw = random.Random(family)
    pieces = [*PIECES[family] * 3, " ", "\n", "\x00", "\ud800", "\\ud800", "<action>", "</action>"]
    game = None
    for _ in range(600):
        game = game or LocalEpisode(SMALL_INSTANCES[family]())
        observation = game.act("".join(draw.choices(pieces, k=draw.randint(0, 5))))
        assert game.attempt.server.fault is None
        assert 0 < len(observation.text.encode()) < 1500
        json.dumps(observation.data, allow_nan=False)
        if family == "trade":
            assert min(observation.data["cash"], *observation.data["positions"].values()) >= 0
        if observation.done:
            json.dumps(game.result().metrics, allow_nan=False)
            game = None
