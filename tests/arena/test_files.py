"""Instance files, and the settings of generated suites."""

import copy
import json
import math
import random

import pytest

from pytest_odyssey.arena.families import read_instance
from pytest_odyssey.arena.lights.instance import truth_table
from pytest_odyssey.core.errors import OdysseyError
from tests.arena.instances import SMALL_INSTANCES, energy, lights, repo, trade
from tests.arena.local_episode import LocalEpisode

GONE = object()


def changed(written, path, value):
    written = copy.deepcopy(written)
    inner = written
    for key in path[:-1]:
        inner = inner[key]
    if value is GONE:
        del inner[path[-1]]
    else:
        inner[path[-1]] = value
    return written


@pytest.fixture
def suite(tmp_path):
    def write(files, settings="source: arena_files\n"):
        folder = tmp_path / "mine"
        folder.mkdir(exist_ok=True)
        (folder / "suite.yaml").write_text(settings)
        for name, content in files.items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return folder

    return write


@pytest.mark.parametrize(
    ("written", "path", "value", "message"),
    [
        (lights, ["custom_logic", "B1"], "B0.__class__", "custom_logic.B1: only B0 to B2"),
        (lights, ["custom_logic", "B1"], "B7", "custom_logic.B1: only B0 to B2"),
        (lights, ["custom_logic", "B1"], "B0 and", "custom_logic.B1: this is no condition"),
        (lights, ["custom_logic", "B1"], "(" * 900 + "B0" + ")" * 900, "custom_logic.B1: this is no condition"),
        (lights, ["custom_logic", "B1"], GONE, "custom_logic.B1: it is missing"),
        (lights, ["custom_logic"], GONE, "custom_logic: this field is missing"),
        (lights, ["level"], 10**9, "level: Input should be less than or equal to 16"),
        (trade, ["dependency_matrix", 1], [1, 2], "dependency_matrix.1: wanted 1 entries, one per variable"),
        (trade, ["initial_prices", 0], math.nan, "initial_prices.0: "),
        (trade, ["initial_prices", 0], 0, "initial_prices.0: "),
        (trade, ["timeline", "day_3"], GONE, "timeline.day_3: it is missing"),
        (trade, ["stocks", 1], "S0", "stocks: S0 is listed twice"),
        (trade, ["price_noise_scal"], 1, "did you mean price_noise_scale?"),
        (energy, ["target_carbon"], GONE, "target_carbon: this field is missing"),
        (energy, ["world", "eff_wind"], [1], "world.eff_wind: wanted 4 entries"),
        (energy, ["demand", 2], "many", "demand.2: Input should be a valid number"),
        (repo, ["python_versions", 1], 3.1, "python_versions.1: wanted a version in quotes"),
        (repo, ["packages", "lib", "priority"], "top", "packages.lib.priority: "),
        (repo, ["version_dependencies", "app", "1.0", 0, 0], "nil", "version_dependencies.app.1.0: nil is not among"),
        (repo, ["api_surface", "app", "9.0"], {}, "api_surface.app: 9.0 is not among its versions"),
        (repo, ["entrypoints"], ["nil.py"], "entrypoints: nil.py is not among the scripts"),
    ],
    ids=lambda value: str(getattr(value, "__name__", "gone" if value is GONE else value))[:20],
)
def test_a_malformed_instance_is_refused_with_its_file_and_field(odyssey, suite, written, path, value, message):
    status, _, error = odyssey("list", suite({"bad.json": [written(), changed(written(), path, value)]}))
    assert status == 2
    assert "bad.json, instance 1: " in error
    assert message in error


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cannot be read as JSON"),
        (b"\xff\x00{", "as JSON"),
        ([], "no instance"),
        ([3], "a JSON object"),
        ({}, "no arena"),
    ],
)
def test_a_file_that_holds_no_instance_is_refused(odyssey, suite, content, message):
    status, _, error = odyssey("list", suite({"bad.json": content}))
    assert (status, "bad.json" in error, message in error) == (2, True, True)


def test_a_condition_is_never_run(odyssey, suite, tmp_path):
    mark = tmp_path / "ran"
    folder = suite({"bad.json": changed(lights(), ["custom_logic", "B0"], f"open({str(mark)!r}, 'w')")})
    assert odyssey("list", folder)[0] == 2
    assert not mark.exists()


def test_conditions_mean_what_they_do_in_python():
    draw = random.Random(0)

    def condition(depth):
        if not depth:
            return draw.choice(["B0", "B1", "B2", "B3", "True", "False"])
        form = draw.choice(["not {}", "({})", "{} and {}", "{} or {}"])
        return form.format(condition(depth - 1), condition(draw.randrange(depth)))

    for text in (condition(4) for _ in range(200)):
        truths = [eval(text, {f"B{k}": state >> k & 1 for k in range(4)}) for state in range(16)]
        assert truth_table(text, 4) == sum(bool(truth) << state for state, truth in enumerate(truths))


def places(value, path=()):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield (*path, key)
        yield from places(value[key], (*path, key))


@pytest.mark.parametrize("family", SMALL_INSTANCES)
def test_a_spoiled_instance_is_refused_or_can_be_played(family):
    draw, written, played = random.Random(family), SMALL_INSTANCES[family](), 0
    for _ in range(250):
        value = draw.choice([GONE, None, 0, 1, -1, 1e12, 10**400, math.inf, "", "False", "1.0", "lib", [], {}])
        try:
            spec = read_instance(changed(written, draw.choice(list(places(written))), value), "file").spec()
        except OdysseyError:
            continue
        played += 1
        json.dumps(LocalEpisode(spec).play(draw.choice(list(spec.privileged))).result().to_json(), allow_nan=False)
    assert played


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_task(odyssey, suite, encoding):
    saved = json.dumps(repo(), indent=2).replace("\n", "\r\n").encode(encoding)
    first, second = json.loads(odyssey("list", suite({"a.json": repo(), "b.json": saved}), "--json")[1])
    assert first["digest"] == second["digest"]


@pytest.mark.parametrize("family", SMALL_INSTANCES)
def test_an_instance_that_show_prints_is_the_same_task_as_a_file(odyssey, suite, family):
    printed = odyssey("show", f"arena_lite/{family}-29", "--world")[1]
    folder = suite({"copy.json": printed.encode()})
    shown = [json.loads(odyssey("show", task, "--json")[1]) for task in (f"arena_lite/{family}-29", f"{folder}/copy")]
    assert shown[0]["digest"] == shown[1]["digest"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("source: arena", "has no task"),
        ("source: arena\nlight: []", "light: there is no such field"),
        ("source: arena\nlights: [{bulbs: [9, 7]}]", "lights.0.bulbs: "),
        ("source: arena\nlights: [{bulbs: [9, 40]}]", "lights.0.bulbs.1: "),
        ("source: arena\ntrade: [{noise: -1}]", "trade.0.noise: "),
        ("source: arena\nenergy: [{days: 60, carbon_slack: 1, stability_slack: 1}]", "lower the slacks"),
        ("source: arena\nlights: [{bulbs: [2, 2]}]", "its shortest solution is outside"),
        ("source: arena_files", "nothing matches *.json"),
    ],
)
def test_settings_that_make_no_task_are_refused(odyssey, suite, settings, message):
    status, _, error = odyssey("list", suite({}, settings), "--json")
    assert (status, "suite.yaml" in error) == (2, True)
    assert message in error
