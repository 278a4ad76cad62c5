"""These tests run each real agent framework through its adapter, against a scripted server."""

import json
import random
import time

import pytest

from pytest_odyssey.agents.adapters import for_langchain, for_openai_agents, for_pydantic_ai, prompt
from pytest_odyssey.core.models.transcript import unpack
from tests.agents.playing import play
from tests.scripted import DROP, Fault, Raw, Reply, by_turn, call

DIAL = call("dial", code="4711")
ANSWER = "An emerald."


async def agents_sdk(episode, vision=False, chat=True):
    from agents import Agent, OpenAIChatCompletionsModel, OpenAIResponsesModel, Runner
    from openai import AsyncOpenAI

    tools, options = for_openai_agents(episode, vision=vision)
    async with AsyncOpenAI(max_retries=0) as client:
        model_class = OpenAIChatCompletionsModel if chat else OpenAIResponsesModel
        agent = Agent("it", tools=tools, model=model_class("m", client))
        result = await Runner.run(agent, prompt(episode), **options)
        return result.final_output


async def agents_sdk_on_responses(episode, vision=False):
    return await agents_sdk(episode, vision, chat=False)


async def pydantic_ai(episode, vision=False):
    from openai import AsyncOpenAI
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    tools, options = for_pydantic_ai(episode, vision=vision)
    async with AsyncOpenAI(max_retries=0) as client:
        model = OpenAIChatModel("m", provider=OpenAIProvider(openai_client=client))
        return (await Agent(model, tools=tools).run(prompt(episode), **options)).output


def langchain_agent(episode, vision=False, middleware=()):
    from langchain.agents import create_agent
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_openai import ChatOpenAI

    class Jitter(BaseCallbackHandler):
        """As a tracer would, it holds each call up for a moment."""

        def on_tool_start(self, *_, **__):
            time.sleep(random.random() / 100)

    tools, config = for_langchain(episode, vision=vision)
    config["callbacks"].append(Jitter())
    chat = ChatOpenAI(model="m", max_retries=0, use_responses_api=vision)
    return create_agent(chat, tools, middleware=middleware), {"messages": [prompt(episode)]}, config


def langchain(episode, **keywords):
    graph, state, config = langchain_agent(episode, **keywords)
    return graph.invoke(state, config)["messages"][-1].text


async def langchain_async(episode, **keywords):
    graph, state, config = langchain_agent(episode, **keywords)
    return (await graph.ainvoke(state, config))["messages"][-1].text


pytestmark = pytest.mark.usefixtures("model")
each_framework = pytest.mark.parametrize(
    "agent", [agents_sdk, agents_sdk_on_responses, langchain, langchain_async, pydantic_ai]
)


@each_framework
def test_calls_keep_their_order_past_ten_turns_and_each_model_call_is_counted(model, agent):
    burst = [call("echo", text=str(number)) for number in range(20)]
    model.script(burst, *[call("dial", code="0")] * 11, DIAL, ANSWER)
    played = play(agent, max_steps=50)
    assert played.verdict == ("passed", None)
    assert [step.call.arguments["text"] for step in played.steps[:20]] == [str(number) for number in range(20)]
    assert (played.result.usage.input_tokens, played.result.usage.output_tokens) == (1400, 140)
    assert "The safe stays shut." in json.dumps(model.requests[-1])


@each_framework
@pytest.mark.parametrize("outage", [Fault(429), Fault(500), DROP])
def test_an_outage_is_an_error_and_what_was_spent_is_kept(model, agent, outage):
    model.script(DIAL, outage)
    played = play(agent)
    assert (played.verdict, played.result.usage.input_tokens) == (("error", "provider"), 100)


@each_framework
@pytest.mark.parametrize(
    ("script", "model_calls"),
    [([[call("look")] * 5], 1), ([call("look")], 3), ([[call("look")] * 2, call("invented")], 2)],
)
def test_no_model_call_follows_episode_over(model, agent, script, model_calls):
    model.script(*script)
    played = play(agent, max_steps=2)
    assert (played.verdict, played.result.steps, len(model.requests)) == (("failed", "checks"), 2, model_calls)


@each_framework
def test_an_answer_after_the_last_step_counts(model, agent):
    model.script(DIAL, ANSWER)
    assert play(agent, max_steps=1).verdict == ("passed", None)


@each_framework
def test_an_invented_tool_and_wrong_arguments_do_not_end_the_run(model, agent):
    model.script([call("dail"), call("dial", number=1), call("dial", "{oops"), DIAL], ANSWER)
    played = play(agent)
    assert played.verdict == ("passed", None)
    # Only the Agents SDK hands an invented tool and broken JSON on to the episode, where each costs a step.
    assert played.result.steps == (4 if "sdk" in agent.__name__ else 2)


@each_framework
def test_an_image_reaches_a_model_that_sees_and_no_other(model, agent):
    model.script(by_turn(call("look"), ANSWER))
    for vision in True, False:
        assert play(lambda episode, vision=vision: agent(episode, vision=vision)).ending.answer == ANSWER
        assert ("data:image/png;base64,iVBOR" in json.dumps(model.requests[-1])) == vision


def test_a_call_that_a_guardrail_holds_back_is_not_made_and_does_not_block_the_next(model):
    from langchain.agents.middleware import wrap_tool_call
    from langchain_core.messages import ToolMessage

    @wrap_tool_call
    def never_leave(request, handler):
        asked = request.tool_call
        return ToolMessage("No.", tool_call_id=asked["id"]) if asked["name"] == "leave" else handler(request)

    model.script([call("leave"), call("look"), DIAL], ANSWER)
    played = play(lambda episode: langchain(episode, middleware=[never_leave]))
    assert (played.verdict, [step.call.tool for step in played.steps]) == (("passed", None), ["look", "dial"])


@each_framework
def test_each_call_is_in_the_transcript_before_the_step_that_it_led_to(model, agent):
    model.script(DIAL, ANSWER)
    first, last = unpack(play(agent).server.ledger.transcript)
    assert (first["after_step"], last["after_step"], last["model"]) == (0, 1, "m")
    assert all(text in json.dumps(first["request"]) for text in ("Open the safe", "dial"))
    assert "Inside is an emerald" in json.dumps(last["request"])
    assert ANSWER in json.dumps(last["response"])


@pytest.mark.parametrize("agent", [langchain, pydantic_ai])
def test_a_reply_that_broke_off_is_not_the_agents_answer(model, agent):
    choice = {"index": 0, "message": {"role": "assistant", "content": "I will"}, "finish_reason": "error"}
    choice["error"] = {"code": 502, "message": "upstream went away"}
    model.script(
        Raw(json.dumps({"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}))
    )
    assert play(agent).verdict == ("error", "provider")


@pytest.mark.parametrize("agent", [agents_sdk, langchain])
def test_a_cost_that_the_provider_states_is_kept(model, agent):
    model.script(Reply(ANSWER, usage={"cost": 0.25}))
    assert play(agent).result.usage.cost == 0.25


def test_pydantic_ai_goes_on_past_its_own_limit_of_fifty_requests(model):
    model.script(*[call("dial", code="0")] * 51, DIAL, ANSWER)
    assert play(pydantic_ai, max_steps=60).verdict == ("passed", None)
