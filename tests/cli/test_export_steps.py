"""`odyssey export --format steps`, and which tasks are kept out of training."""

import json
import random
import shlex
import sys
from pathlib import Path

import pytest
from PIL import Image

from pytest_odyssey import catalog
from pytest_odyssey.core.options import Options
from pytest_odyssey.runner.started_episode import StartedEpisode
from pytest_odyssey.work.actions import parse_action
from pytest_odyssey.work.browser.trace import moves
from pytest_odyssey.work.tools import TOOLS


@pytest.fixture
def browser(require):
    require("chromium", "chromium-headless-shell", "chromium-browser", "google-chrome")


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def play(task, policy=None, answer=None, **options):
    """One episode, by default the oracle's, into the folder `run`."""
    options = Options(agent="mine:Agent", report="run", **options)
    episode = StartedEpisode(catalog.find_task(task, options), options)
    (policy or catalog.find_task(task, options).build().privileged["oracle"])(episode)
    episode.finish(answer)


def examples(folder):
    return [json.loads(line) for line in Path(folder, "steps.jsonl").read_text().splitlines()]


def test_an_oracles_steps_have_the_page_before_each_action(browser, project):
    def odyssey(*arguments):
        ran = project.pytester.run(sys.executable, "-m", "pytest_odyssey.cli", *arguments)
        return ran.ret, ran.stdout.str(), ran.stderr.str()

    project.add_suite("work_l1")
    project.run("oracle", "-k", "create-problem or report-value", "--odyssey-seed=10").assert_outcomes(passed=2)
    status, _, warning = odyssey("export", project.folder, "--format", "steps", "-o", "bare")
    assert (status, warning.count("warning")) == (0, 1)
    assert "recorded no HTML and no screenshots" in warning
    assert {(example["html"], example["screenshot"]) for example in examples("bare")} == {(None, None)}

    program, *advised = shlex.split(warning.splitlines()[-1])
    project.runs += 1
    assert (program, project.pytest(*advised, f"--odyssey-report={project.folder}").ret) == ("pytest", 0)
    status, output, warning = odyssey("export", project.folder, "--format", "steps", "-o", "whole", "--json")
    whole = examples("whole")
    assert (status, warning) == (0, "")
    assert json.loads(output) == {"folder": "whole", "format": "steps", "episodes": 2, "steps": len(whole)}
    assert [example | {"html": None, "screenshot": None} for example in whole] == examples("bare")

    form, chart = project.results()
    steps, trace = [example for example in whole if example["task"] == form["task"]], project.trace(form)
    before = [project.details(form)["opening"], *(line["observation"] for line in trace)]
    assert len(trace) > 3
    for step, line, seen in zip(steps[: len(trace)], trace, before[:-1], strict=True):
        assert (step["goal"], step["seed"]) == (project.details(form)["instruction"], 10)
        assert (step["step"], step["tool"], step["arguments"]) == (line["step"], line["tool"], line["arguments"])
        assert seen["text"].endswith(f"\n\n{step['tree']}\n\nHTML:\n{step['html']}")
        assert (step["tree"][:11], step["html"][:5]) == ("RootWebArea", "<body")
        picture = Path("whole", step["screenshot"])
        assert picture.read_bytes() == (project.folder / form["folder"] / seen["image"]).read_bytes()
        with Image.open(picture) as image:
            assert image.size == (1280, 720)
        call = parse_action(step["action"], TOOLS)
        assert (call.tool, call.arguments) == (line["tool"], line["arguments"])
    assert (whole[-1]["task"], whole[-1]["tool"]) == (chart["task"], "send_msg_to_user")


def test_refused_steps_keep_their_page_and_a_returned_answer_is_a_message(browser, empty_folder, odyssey):
    def fumble(episode):
        episode.act("Hm.")
        episode.call("click", bid="x\n\nHTML:\ny")
        episode.call("click", bid=99999, button="right", modifiers=None)

    play("work_l1/report-value", fumble, answer="No idea", observe="screenshot", seed=10)
    status, _, warning = odyssey("export", "run", "--format", "steps", "-o", "out", "--include-failed")
    steps = examples("out")
    assert [(example["action"], example["ok"]) for example in steps] == [
        ("Hm.", False),
        ("click('x\\n\\nHTML:\\ny')", False),
        ("click('99999', button='right')", False),
        ("send_msg_to_user('No idea')", True),
    ]
    assert [example["last_action_error"][:16] for example in steps] == [
        "",
        "There is no acti",
        *["There is no elem"] * 2,
    ]
    assert [Path(example["screenshot"]).stem for example in steps] == ["step-0", "step-0", "step-2", "step-3"]
    assert {(example["tree"], example["html"], example["outcome"]) for example in steps} == {
        (steps[0]["tree"], None, "failed")
    }
    assert (status, "recorded no HTML. " in warning) == (0, True)

    assert "File exists" in odyssey("export", "run", "--format", "steps", "-o", "out", "--include-failed")[2]
    assert examples("out") == steps
    next(Path("run").rglob("step-2.png")).unlink()
    assert "is damaged" in odyssey("export", "run", "--format", "steps", "-o", "torn", "--include-failed")[2]
    assert not Path("torn").exists()


def test_any_text_survives_being_written_as_an_action():
    opening = {"text": "URL\n\ntree", "ok": True, "image": None}
    opening["data"] = {"url": "", "tabs": [], "active_tab": 0, "focused": "", "error": ""}
    draw = random.Random(0)
    for _ in range(300):
        value = "".join(draw.choices(["'", '"', "\\", "\n", ")", "#", "é", "\u2028", "click('1')", " ", "'''"], k=8))
        line = {"step": 1, "tool": "fill", "arguments": {"value": value, "bid": "4"}, "observation": opening}
        [move] = moves({"opening": opening, "answer": None}, [line])
        assert parse_action(move["action"], TOOLS).arguments == line["arguments"]


def test_steps_need_a_folder_and_a_browser_task(empty_folder, odyssey):
    play("neo/travel-refund-1", seed=10)
    assert "name a new one with -o" in odyssey("export", "run", "--format", "steps")[2]
    status, _, message = odyssey("export", "run", "--format", "steps", "-o", "out")
    assert (status, "--format chat" in message, Path("out").exists()) == (2, True, False)


@pytest.mark.parametrize(("seed", "warns"), [(0, True), (9, True), (10, False)])
def test_exporting_the_tasks_that_agents_are_scored_on_warns(empty_folder, odyssey, seed, warns):
    play("neo/travel-refund-1", seed=seed)
    status, output, message = odyssey("export", "run")
    assert (status, json.loads(output)["seed"], "has seen the test" in message) == (0, seed, warns)


def test_secret_tasks_become_training_data_only_on_request(empty_folder, odyssey):
    play("neo/travel-refund-1", seed=12345)
    way_out = "--reveal-answers"
    for more in ([], ["--format", "steps", "-o", "out"]):
        status, output, message = odyssey("export", "run", *more)
        assert (status, output, way_out in message, Path("out").exists()) == (2, "", True, False)
    example = json.loads(odyssey("export", "run", way_out)[1])
    assert (example["task"], example["outcome"], example["reward"]) == ("neo/travel-refund-1", "passed", 1)
    assert example["seed"] != 12345
    assert odyssey("export", "run", "--format", "csv")[::2] == (0, "")
