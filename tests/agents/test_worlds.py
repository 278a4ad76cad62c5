"""These tests run the built-in agents and the adapters in each shipped environment."""

import json
from functools import cache

import jsonschema
import pytest

from pytest_odyssey import catalog
from pytest_odyssey.agents.adapters import for_langchain, for_openai_agents
from pytest_odyssey.agents.loading import load_agent
from pytest_odyssey.agents.random_calls import random_calls
from pytest_odyssey.agents.reference.moves import as_text
from pytest_odyssey.agents.reference.settings import WorldPrompts
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.options import Options
from tests.agents.playing import play
from tests.scripted import call

ARENA = ["lights", "trade", "energy", "repo"]
each_world = pytest.mark.parametrize("world", ["office", "browser", *ARENA])


@pytest.fixture(autouse=True)
def _browser(request, require):
    if "browser" in request.node.name:
        require("chromium", "chromium-browser", "google-chrome")


def spec_of(world, **options):
    suite = catalog.find_suite({"office": "neo", "browser": "work_l1"}.get(world, "arena_lite"))
    tasks = catalog.tasks(suite, Options(**options))
    return next(task for task in tasks if world not in ARENA or task.tags["family"] == world).build()


@cache
def solved(world):
    """Return the oracle's attempt at the first task of the environment."""
    spec = spec_of(world)
    return play(spec.privileged["oracle"], spec)


def reference(model="m", **arguments):
    return load_agent("pytest_odyssey.agents.reference:ReferenceAgent", {"model": model} | arguments)


@each_world
def test_the_reference_agent_passes_when_the_server_plays_the_oracles_calls(model, world):
    oracle = solved(world)
    model.script(
        *(call(step.call.tool, **step.call.arguments) for step in oracle.steps), oracle.ending.answer or "Done."
    )
    played = play(reference(example="true"), oracle.spec)
    assert (played.verdict, played.result.steps) == (("passed", None), len(oracle.steps))
    turns = sum(message["role"] == "assistant" for message in model.requests[-1]["messages"])
    window = {"trade": 50, "energy": 40}.get(world, len(model.requests) - 1)
    assert window <= turns <= min(2 * window, len(model.requests) - 1)
    assert "# An example" in model.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize(
    ("world", "temperature", "tokens"),
    [
        ("office", 0, 1024),
        ("browser", None, None),
        ("energy", 0.6, 20480),
        ("lights", 0.6, 16384),
        ("trade", 0.6, 16384),
        ("repo", 0.6, 16384),
    ],
)
def test_the_papers_settings_are_each_worlds_own_and_its_example_is_a_real_action(model, world, temperature, tokens):
    oracle = solved(world)
    example = next(step for step in WorldPrompts.of(oracle.briefing.kinds).example if "call" in step)
    action = f"<ACTION>\n{example['action']}" if world in ARENA else as_text(oracle.steps[0].call)
    model.script(f"Pondering. {action}")
    played = play(reference(preset="paper"), oracle.spec, max_steps=2)
    request = model.requests[1]
    assert (request.get("temperature"), request.get("max_tokens")) == (temperature, tokens)
    assert "tools" not in request
    assert ("Pondering" in json.dumps(request)) == (world == "browser")
    assert played.steps[0].call.tool == (example["call"].split()[0] if world in ARENA else oracle.steps[0].call.tool)

    tools = {tool.name: tool for tool in oracle.briefing.tools}
    for step in WorldPrompts.of(oracle.briefing.kinds).example:
        if "call" in step:
            name, _, arguments = step["call"].partition(" ")
            jsonschema.validate(json.loads(arguments), tools[name].parameters | {"required": []})


def test_in_the_office_the_preset_stops_at_the_fifth_repeat_and_a_setting_can_be_taken_away(model):
    model.script('{"tool": "files_list"}')
    assert play(reference(preset="paper", temperature=""), solved("office").spec).result.steps == 5
    assert "temperature" not in model.requests[0]


def test_in_the_arena_a_reply_without_a_call_does_not_end_the_episode(model):
    model.script("I am done.", call("toggle", bulb=0))
    assert play(reference(), solved("lights").spec, max_steps=3).result.steps == 3


def test_in_the_browser_old_pages_are_cut_and_the_latest_comes_with_its_marks(model):
    model.script(call("noop"))
    options = Options(agent="openai:m", observe="marks")
    hosted = catalog.find_agent(options.agent, options)
    played = play(load_agent(hosted.target, hosted.arguments), spec_of("browser", observe="marks"), max_steps=10)
    messages = model.requests[-1]["messages"]
    tree = played.steps[0].observation.text
    assert [tree in message["content"] for message in messages if message["role"] == "tool"] == [False] * 6 + [True] * 3
    assert json.dumps(messages).count("data:image/png") == 1


@each_world
def test_random_calls_fit_the_tools(world):
    oracle = solved(world)
    tools = {tool.name: tool for tool in oracle.briefing.tools}
    played = play(random_calls, oracle.spec, max_steps=10)
    assert played.verdict == ("failed", "checks")
    assert played.steps[-1].observation.done
    for step in played.steps:
        jsonschema.validate(step.call.arguments, tools[step.call.tool].parameters)


@each_world
def test_the_frameworks_take_each_schema_as_it_stands_in_strict_mode(world):
    from agents.models.chatcmpl_converter import Converter
    from langchain_core.utils.function_calling import convert_to_openai_tool

    episode = Episode(solved(world).briefing, None)
    wanted = [{"type": "function", "function": vars(tool) | {"strict": True}} for tool in episode.tools]
    assert [Converter.tool_to_openai(tool) for tool in for_openai_agents(episode)[0]] == wanted
    assert [convert_to_openai_tool(tool, strict=True) for tool in for_langchain(episode)[0]] == wanted
