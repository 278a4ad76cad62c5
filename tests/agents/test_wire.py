"""These tests run the reference agent in each wire format, through the official SDKs."""

import json

import pytest

from pytest_odyssey.agents.wire.settings import ModelSettings
from pytest_odyssey.core.models.transcript import unpack
from tests import safe
from tests.agents.playing import play
from tests.agents.test_reference import ANSWER, DIAL, ERROR, FAILED, PASSED, TOTAL, agent
from tests.billing import MODELS, Bill
from tests.project import TOTAL_ROW
from tests.scripted import Fault, Raw, Reply, by_turn, call

each_api = pytest.mark.parametrize("api", ["chat", "responses", "messages"])


def chat(**message):
    return Raw(json.dumps({"choices": [{"message": message}]}))


@pytest.mark.parametrize(
    ("url", "api"),
    [
        ("https://api.openai.com/v1", "responses"),
        ("https://eu.api.openai.com/v1", "responses"),
        ("https://mine.openai.azure.com/openai/v1/", "responses"),
        ("https://api.openai.com.example/v1", "chat"),
        ("http://127.0.0.1:8080/v1", "chat"),
    ],
)
def test_responses_is_the_default_on_openais_and_azures_own_servers(url, api):
    assert ModelSettings(model="m", base_url=url).wire_format == api


def test_on_responses_each_reasoning_item_goes_back_before_what_it_led_to(model):
    model.script(Reply("Let me try.", [call("look"), DIAL]), ANSWER)
    assert play(agent(api="responses", reasoning_effort="low", max_tokens=99, vision=True)).verdict == PASSED
    request = model.requests[1]
    _, _, reasoning, assistant, look, dial, *results, image = request["input"]
    assert (reasoning["encrypted_content"][:6], assistant["type"], dial["name"]) == ("sealed", "message", "dial")
    assert [result["call_id"] for result in results] == [look["call_id"], dial["call_id"]]
    assert image["content"][1]["type"] == "input_image"
    assert (request["store"], request["reasoning"], request["max_output_tokens"]) == (False, {"effort": "low"}, 99)
    assert request["include"] == ["reasoning.encrypted_content"]


def test_on_messages_signed_thinking_goes_back_and_the_results_share_one_message(model):
    model.script(Reply("Let me try.", [call("look"), DIAL]), ANSWER)
    assert play(agent(api="messages", vision=True)).verdict == PASSED
    _, assistant, results = (message["content"] for message in model.requests[1]["messages"])
    assert [block["type"] for block in assistant] == ["thinking", "text", "tool_use", "tool_use"]
    assert assistant[0]["signature"].startswith("signed")
    assert [block["type"] for block in results] == ["tool_result", "tool_result", "text", "image"]
    assert [block["tool_use_id"] for block in results[:2]] == [block["id"] for block in assistant[2:]]
    assert ["cache_control" in block for block in results] == [False, True, False, False]


def test_reasoning_that_the_server_no_longer_accepts_is_left_out(model):
    stale = Fault(400, "messages.1.content.0: Invalid `signature` in `thinking` block")
    model.script(DIAL, lambda request: stale if "signed" in json.dumps(request) else ANSWER)
    assert play(agent(api="messages")).verdict == PASSED


def test_vllm_gets_its_reasoning_back_and_deepseek_an_empty_one(model):
    model.script(chat(reasoning="hm", tool_calls=[{"function": DIAL}]), ANSWER)
    play(agent())
    assert model.requests[1]["messages"][2]["reasoning"] == "hm"
    missing = Fault(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    model.script(DIAL, lambda request: ANSWER if "reasoning_content" in request["messages"][2] else missing)
    assert play(agent()).verdict == PASSED


def test_a_gateway_that_refuses_the_old_name_of_the_limit_gets_the_new_one(model):
    refusal = Fault(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    model.script(refusal, DIAL, ANSWER)
    assert play(agent(max_tokens=50)).verdict == PASSED
    assert [request.get("max_completion_tokens") for request in model.requests] == [None, 50, 50]


def test_a_model_that_takes_no_tools_on_chat_completions_is_named_with_the_remedy(model):
    model.script(Fault(400, "Function tools are not supported in /v1/chat/completions. Use /v1/responses."))
    assert "--agent-arg api=responses" in play(agent()).ending.detail


@each_api
def test_a_reply_that_was_cut_off_is_no_answer_and_a_refusal_is_the_agents(model, api):
    model.script(DIAL, Reply("It is a", finish_reason="length"), ANSWER)
    assert play(agent(api=api)).ending.answer == ANSWER
    model.script(Reply(refusal="No."))
    assert play(agent(api=api)).verdict == FAILED


def test_a_call_that_anthropic_cut_off_is_not_made(model):
    model.script(Reply(calls=[call("dial", code="47")], finish_reason="length"), DIAL, ANSWER)
    assert [step.call.arguments for step in play(agent(api="messages")).steps] == [{"code": "4711"}]


def test_a_good_reply_is_used_although_its_usage_cannot_be_read(model):
    model.script(DIAL, Reply(ANSWER, usage={"prompt_tokens": "many"}))
    assert play(agent()).verdict == PASSED


def test_a_failed_response_is_waited_out_and_paid_for(model, pauses):
    failed = {"status": "failed", "output": [], "error": {"code": "server_error"}, "usage": {"input_tokens": 7}}
    model.script(Raw(json.dumps(failed)), DIAL, ANSWER)
    played = play(agent(api="responses"))
    assert (played.verdict, played.result.usage.input_tokens) == (PASSED, 207)


@pytest.mark.parametrize(
    "unparsed",
    [
        '<tool_call>\n{"name": "dial", "arguments": {"code": "4711"}}\n</tool_call>',
        "I will dial.\n<function=dial>\n<parameter=code>4711</parameter>\n</function>",
        '[TOOL_CALLS]dial[ARGS]{"code": "4711"}',
        '```json\n{"name": "dial", "parameters": {"code": "4711"}}\n```',
        '{"arguments": {"code": "4711"}, "name": "dial"}',
        '[dial(code="4711")]',
    ],
)
def test_a_call_that_the_server_did_not_parse_is_no_answer(model, unparsed):
    model.script(unparsed, DIAL, ANSWER)
    assert play(agent()).verdict == PASSED
    model.script(unparsed)
    played = play(agent(retries=0))
    assert (played.verdict, played.ending.answer) == (ERROR, None)
    assert "mode=text" in played.result.detail


@pytest.mark.parametrize("answer", ['{"name": "emerald"}', "max(3, 4)", "I used dial(code=4711), and saw an emerald."])
def test_an_answer_that_only_looks_like_a_call_is_an_answer(model, answer):
    model.script(answer)
    assert play(agent()).ending.answer == answer


@pytest.mark.parametrize(("read", "verdict"), [(lambda size: 2048, ERROR), (lambda size: size // 4, FAILED)])
def test_a_prompt_that_the_server_cut_silently_is_not_the_agents_failure(model, read, verdict):
    model.script(lambda request: Reply("I do not know.", usage={"prompt_tokens": read(len(json.dumps(request)))}))
    played = play(agent(), safe.spec(turns=400))
    assert played.verdict == verdict
    assert ("OLLAMA_CONTEXT_LENGTH" in played.result.detail) == (verdict == ERROR)


@each_api
@pytest.mark.parametrize("trimming", [{}, {"window": 10}, {"observations": 2}, {"max_prompt_tokens": 8000}])
def test_the_cost_is_the_servers_own_bill_and_trimming_leaves_most_of_the_prompt_cached(model, api, trimming):
    model.bill = Bill()
    model.script(*(call("echo", text=f"page {number} ", count=100) for number in range(50)), DIAL, ANSWER)
    name = MODELS["completions" if api == "chat" else api]
    played = play(agent(model=name, api=api, **trimming), max_steps=60)
    usage = played.result.usage
    assert (played.verdict, usage.cost) == (PASSED, pytest.approx(model.bill.total))
    assert (usage.input_tokens, usage.cached_tokens) == (model.bill.read, model.bill.cached)
    assert usage.cached_tokens > 0.75 * usage.input_tokens
    assert [line["request"] for line in unpack(played.server.ledger.transcript)] == model.requests


def test_the_cap_needs_no_price_and_stops_within_an_episode_for_each_worker(project, model):
    project.write("test_total.py", TOTAL_ROW)
    model.bill = Bill()
    model.script(by_turn(TOTAL, "Added."))
    run = project.run("anthropic:claude-haiku-4-5", "--odyssey-trials=30", "--odyssey-max-cost=0.02", "-n2")
    costs = [result["usage"]["cost"] for result in project.results() if result["outcome"] == "passed"]
    assert (run.ret, sum(costs)) == (pytest.ExitCode.INTERRUPTED, pytest.approx(model.bill.total))
    assert 0.02 <= model.bill.total < 0.02 + 2 * max(costs)


def test_an_account_that_runs_dry_stops_the_run_which_keeps_what_was_paid_and_resumes(project, model):
    project.write("test_total.py", TOTAL_ROW)
    model.script(TOTAL, "Added.", call("files_list"), Fault(400, "Your credit balance is too low."))
    arguments = ["--odyssey-trials=3", "--odyssey-fail-under=0.9"]
    run = project.run("openai:m", *arguments)
    assert (run.ret, "\n".join(run.outlines + run.errlines).count("no credit")) == (pytest.ExitCode.USAGE_ERROR, 1)
    ends = [(result["reason"], result["usage"]["input_tokens"]) for result in project.results()]
    assert ends == [(None, 200), ("provider", 100), ("not_run", 0)]
    model.script(by_turn(TOTAL, "Added."))
    again = project.pytest("--agent=openai:m", f"--odyssey-report={project.folder}", "--odyssey-resume", *arguments)
    assert (again.ret, [result["outcome"] for result in project.results()]) == (0, ["passed"] * 3)
