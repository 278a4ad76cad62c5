"""These tests run the reference agent, through the real client, against a scripted server."""

import base64
import json
import random
import socket
import time
import zipfile
from email.utils import formatdate

import pytest

from pytest_odyssey.agents.loading import load_agent
from pytest_odyssey.agents.reference.moves import as_text, from_text
from pytest_odyssey.agents.wire import format
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.step import Call
from pytest_odyssey.core.tool import tool
from tests import safe
from tests.agents.playing import play, safe_with
from tests.project import TOTAL_ROW
from tests.scripted import DROP, KEY, Fault, Raw, Reply, by_turn, call

DIAL = call("dial", code="4711")
ANSWER = "An emerald."
PASSED = ("passed", None)
FAILED = ("failed", "checks")
ERROR = ("error", "provider")
TOO_LONG = Fault(400, "This model's maximum context length is 8192 tokens.", "context_length_exceeded")
TOTAL = call("excel_set_cell", file_path="data/q3.xlsx", row_idx=4, column_idx=2, text="=SUM(B2:B3)")


def agent(**arguments):
    given = {name: str(value) for name, value in ({"model": "m"} | arguments).items()}
    return load_agent("pytest_odyssey.agents.reference:ReferenceAgent", given)


def texts(request):
    return [message["content"] or "" for message in request["messages"]]


def with_context_of(characters, *replies):
    """Script a server with a small context. Like the real ones, it refuses a result that answers no call."""
    waiting = list(replies)

    def reply(request):
        asked = []
        for message in request["messages"]:
            asked += [tool_call["id"] for tool_call in message.get("tool_calls", ())]
        assert asked == [message["tool_call_id"] for message in request["messages"] if message["role"] == "tool"]
        return TOO_LONG if len(json.dumps(request)) > characters else waiting.pop(0)

    return reply


def test_several_calls_in_one_reply_are_made_in_order_and_each_is_answered(model):
    model.script(Reply("Let me try.", [call("dial", code="1234"), call("invented"), DIAL]), ANSWER)
    played = play(agent())
    assert played.verdict == PASSED
    assert [(step.call.tool, step.observation.ok) for step in played.steps] == [
        ("dial", False),
        ("invented", False),
        ("dial", True),
    ]
    assert (played.result.usage.input_tokens, played.result.usage.output_tokens) == (200, 20)
    _, task, assistant, *results = model.requests[1]["messages"]
    assert all(text in task["content"] for text in ("code of the safe to 4711", "Open the safe", "You stand before"))
    assert [result["tool_call_id"] for result in results] == [made["id"] for made in assistant["tool_calls"]]
    assert results[2]["content"] == "It opens. Inside is an emerald.\n[step 3 of 12]"
    assert played.steps[0].logs == ("Let me try.",)


def test_only_the_parameters_that_were_set_are_sent(model):
    play(agent())
    play(agent(temperature=0, reasoning_effort="low", max_tokens=50, extra='{"top_p": 0.5}'))
    plain, tuned = model.requests
    for request in (plain, tuned):
        del request["messages"], request["tools"]
    assert plain == {"model": "m"}
    assert tuned == plain | {"temperature": 0, "reasoning_effort": "low", "max_tokens": 50, "top_p": 0.5}


def test_what_a_provider_wants_back_goes_back_and_its_cost_is_counted(model):
    signed = {"function": DIAL, "extra_content": {"google": {"thought_signature": "abc"}}, "index": 0}
    message = {"content": "<think>hm</think>", "reasoning_content": "hm", "tool_calls": [signed]}
    model.script(Raw(json.dumps({"choices": [{"message": message}]})), Reply(ANSWER, usage={"cost": 0.25}))
    played = play(agent())
    assistant = model.requests[1]["messages"][2]
    assert (assistant["content"], assistant["reasoning_content"]) == (None, "hm")
    assert assistant["tool_calls"] == [
        {"type": "function", "id": "c00001000", "function": DIAL, "extra_content": signed["extra_content"]}
    ]
    assert (played.verdict, played.result.usage.cost) == (PASSED, 0.25)


def test_text_mode_sends_no_tools_and_reads_actions_from_prose(model):
    action = 'I try {this}.\n```json\n{"tool": "dial", "arguments": {"code": "4711"}}\n```\n{"answer": "a guess"}'
    model.script(action, "It is an emerald.", '{"answer": "An emerald."}')
    played = play(agent(mode="text"))
    assert (played.verdict, played.result.steps, played.ending.answer) == (PASSED, 1, ANSWER)
    assert "tools" not in model.requests[0]
    assert texts(model.requests[1])[2].endswith('{"code": "4711"}}')
    assert (
        '- echo {"text"?: string, "count"?: integer, "rows"?: [[integer | string, ...], ...]'
        in texts(model.requests[0])[0]
    )
    assert [message["role"] for message in model.requests[2]["messages"]] == [
        "system",
        *["user", "assistant"] * 2,
        "user",
    ]


def test_an_action_is_read_back_whatever_it_holds_and_whatever_surrounds_it():
    draw = random.Random(1)
    pieces = ["{", "}", '"', "\\", "\n", "é", '{"answer": "no"}', '{"tool":', "```", " "]
    for _ in range(300):
        wanted = Call("echo", {"text": "".join(draw.choices(pieces, k=6)), "answer": {"tool": "x"}})
        before = "".join(draw.choices(["So {a}. ", '{"note": {"tool": "x"}} ', "```json\n", '{"a" '], k=2))
        written = before + as_text(wanted) + "".join(draw.choices(pieces, k=4))
        assert from_text(format.ModelReply(written)).calls == [wanted]
        assert from_text(format.ModelReply(as_text(wanted)[: draw.randrange(len(as_text(wanted)))])).complaint


@pytest.mark.parametrize("mode", ["tools", "text"])
def test_only_the_latest_image_is_sent_and_only_to_a_model_that_sees(model, mode):
    look = call("look") if mode == "tools" else '{"tool": "look"}'
    model.script(by_turn(look, look, '{"answer": ""}'))
    played = play(agent(mode=mode, vision=True))
    [[_, picture]] = [content for content in texts(model.requests[2]) if isinstance(content, list)]
    assert model.requests[2]["messages"][-1]["role"] == "user"
    assert base64.b64decode(picture["image_url"]["url"].partition(",")[2]) == played.steps[1].observation.image
    play(agent(mode=mode))
    assert "image_url" not in json.dumps(model.requests[-1])


def test_retry_after_is_really_waited_for(model):
    model.script(Fault(429, headers={"Retry-After": "1"}), DIAL, ANSWER)
    assert play(agent()).verdict == PASSED
    assert model.times[1] - model.times[0] >= 1


@pytest.mark.parametrize("form", ["seconds", "date", "milliseconds"])
def test_each_form_of_retry_after_is_read(model, pauses, form):
    headers = {
        "seconds": {"Retry-After": "150"},
        "date": {"Retry-After": formatdate(time.time() + 150, usegmt=True)},
        "milliseconds": {"retry-after-ms": "150000"},
    }
    model.script(Fault(429, headers=headers[form]), DIAL, ANSWER)
    assert play(agent()).verdict == PASSED
    assert pauses == [pytest.approx(140, abs=10)]


@pytest.mark.parametrize(
    "outage",
    [
        Fault(429, headers={"Retry-After": "soon"}),
        Fault(500),
        Fault(503, "Loading model"),
        DROP,
        Raw("<html>Bad gateway</html>", 502, "text/html"),
        Raw("<html>Sign in</html>", 200, "text/html"),
        Raw('{"choices": ['),
        Raw('{"choices": []}'),
        Raw('{"error": {"message": "Provider returned error", "code": 502}}'),
    ],
)
def test_an_outage_is_waited_out_and_if_it_lasts_it_is_an_error(model, pauses, outage):
    model.script(outage, outage, DIAL, outage, ANSWER)
    played = play(agent())
    assert (played.verdict, played.result.steps, len(pauses)) == (PASSED, 1, 3)
    model.script(DIAL, outage)
    pauses.clear()
    assert play(agent()).verdict == ERROR
    assert 250 < sum(pauses) <= 300


def test_a_server_that_stays_down_or_was_never_there_is_not_waited_for_in_full_by_every_task(model, pauses):
    model.script(Fault(500))
    play(agent())
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for url in model.url, f"http://127.0.0.1:{closed.getsockname()[1]}/v1":
            pauses.clear()
            played = play(agent(base_url=url))
            assert played.verdict == ERROR
            assert url in played.result.detail
            assert 5 < sum(pauses) <= 15


def test_an_outage_ends_as_an_error_before_the_timeout_can_blame_the_agent(model, pauses):
    model.script(*[Fault(429, headers={"Retry-After": "20"}), call("look")] * 12)
    assert play(agent(odyssey_timeout=60)).verdict == ERROR
    assert sum(pauses) < 60

    def answer_late(_request):
        time.sleep(3)
        return DROP

    model.script(answer_late)
    played = play(agent(odyssey_timeout=0.3))
    assert played.verdict == ERROR
    assert "timed out" in played.result.detail


@pytest.mark.parametrize(
    ("unusable", "complaint"),
    [
        (Reply(""), "empty"),
        (Reply("The answer is", finish_reason="length"), "cut off"),
        ([call("look"), call("dial", '{"code": "47')], "not JSON"),
        (call("dial", '["4711"]'), "one JSON object"),
        (Fault(400, "Failed to call a function.", "tool_use_failed"), "could not be read"),
        (Fault(500, "Failed to parse tool call arguments as JSON"), "could not be read"),
    ],
)
def test_an_unusable_reply_is_asked_for_again_and_then_costs_a_step(model, unusable, complaint):
    model.script(unusable, unusable, DIAL, ANSWER)
    played = play(agent())
    assert (played.verdict, played.result.steps) == (PASSED, 1)
    assert complaint in texts(model.requests[1])[-1]
    assert len(model.requests[3]["messages"]) == 4

    model.script(unusable, DIAL, ANSWER)
    played = play(agent(retries=0))
    assert (played.verdict, played.steps[-2].observation.ok) == (PASSED, False)
    for message in model.requests[-1]["messages"]:
        for tool_call in message.get("tool_calls", ()):
            assert isinstance(json.loads(tool_call["function"]["arguments"]), dict)

    model.script(unusable)
    model.requests.clear()
    assert play(agent(retries=1), max_steps=1000).verdict == FAILED
    assert len(model.requests) == 10


@pytest.mark.parametrize(
    "refusal", [Reply(refusal="I cannot."), Reply(finish_reason="content_filter"), Fault(400, "No.", "content_filter")]
)
def test_a_refusal_is_the_agents_failure(model, refusal):
    model.script(refusal)
    played = play(agent())
    assert (played.verdict, len(model.requests), played.ending.stops_run) == (FAILED, 1, False)
    assert "The model refused" in played.logs


def test_no_model_call_follows_the_last_step(model):
    model.script([call("look"), call("look"), DIAL])
    played = play(agent(), max_steps=2)
    assert (played.verdict, played.result.steps, len(model.requests)) == (FAILED, 2, 1)


def test_after_an_overflow_old_observations_go_first(model):
    reads = [call("echo", text=f"page {number} ", count=1000) for number in range(6)]
    model.script(with_context_of(25_000, *reads, DIAL, ANSWER))
    played = play(agent())
    assert played.verdict == PASSED
    _, task, *turns = texts(model.requests[-2])
    assert str(safe.spec().history[0]) in task
    assert (len(turns), turns[-1].count("page 5")) == (12, 1000)
    assert "characters left out" in turns[1]
    assert "leaves out old observations" in played.logs


def test_a_huge_page_is_cut_between_lines_and_the_record_of_steps_stays(model):
    model.script(call("look"), call("echo", text="\t[12] link 'Home'\n", count=1), call("tree"), DIAL, ANSWER)

    @tool
    def tree(safe) -> str:
        """A page."""
        return "\n".join(f"\t[{number}] link 'Row {number}'" for number in range(20_000))

    assert play(agent(max_prompt_tokens=4000), boot=safe_with(tree)).verdict == PASSED
    shown = texts(model.requests[3])
    assert 12_000 < len(json.dumps(model.requests[3])) < 19_000
    assert "A grey safe." in shown[3]
    assert all(line.endswith(("'", "]")) for line in shown[-1].splitlines())
    assert all(text in shown[-1] for text in ("[0] link", "[19999] link", "characters left out"))


def test_a_history_too_long_loses_its_start_and_a_context_too_small_for_anything_is_the_agents_failure(model):
    model.script(with_context_of(20_000, DIAL, ANSWER))
    played = play(agent(), safe.spec(turns=400))
    assert played.verdict == PASSED
    task = texts(model.requests[-1])[1]
    assert "On day 0" not in task
    assert "On day 4" in task
    assert "Open the safe" in task
    assert "oldest part of the history" in played.logs
    model.script(TOO_LONG)
    model.requests.clear()
    played = play(agent(), safe.spec(turns=400))
    assert (played.verdict, played.ending.stops_run) == (("failed", "exception"), False)
    assert "context is too small" in played.result.detail
    assert len(model.requests) < 30


@pytest.mark.parametrize("setting", [{"window": 5}, {"max_prompt_tokens": 1500}])
def test_hundreds_of_steps_keep_the_prompt_to_the_recent_turns(model, setting):
    model.script(with_context_of(9000, *(call("echo", text=f"turn {number}.") for number in range(200)), DIAL, ANSWER))
    assert play(agent(**setting), max_steps=300).verdict == PASSED
    last = json.dumps(model.requests[-1])
    assert len(model.requests) == 202
    assert "turn 196." in last
    assert "turn 100." not in last
    assert "are not shown" in last
    assert ("turn 195." in last) == ("window" not in setting)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault(401, "Incorrect API key provided"), "refused the key"),
        (Fault(404, "The model `m` does not exist", "model_not_found"), "has no model 'm'"),
        (Fault(400, "m is not a valid model ID"), "has no model 'm'"),
        (Raw("Not Found", 404, "text/plain"), "is not the base URL"),
        (Fault(429, "You exceeded your current quota", "insufficient_quota"), "no credit"),
        (Fault(400, "Unsupported value: 'temperature' does not support 0"), "try --agent-arg temperature="),
        (Fault(400, "m does not support tools"), "try --agent-arg mode=text"),
    ],
)
def test_what_no_episode_could_get_past_stops_the_run(model, fault, message):
    model.script(fault)
    ending = play(agent()).ending
    assert (ending.stops_run, len(model.requests)) == (True, 1)
    assert message in ending.detail


def test_one_refused_request_in_a_working_run_is_an_error_and_stops_nothing(model):
    model.script(DIAL, Fault(400, "Bad request"))
    played = play(agent())
    assert (played.verdict, played.ending.stops_run) == (ERROR, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": ""}, "name a model"),
        ({"temprature": 1}, "did you mean temperature"),
        ({"window": 0}, "window: Input should be greater than 0"),
        ({"preset": "best"}, "preset: Input should be 'paper'"),
        ({"extra": "{top_p"}, "extra: Invalid JSON"),
        ({"base_url": "127.0.0.1:8080"}, "wanted one such as"),
        ({"api_key": "“abc”"}, "curly quote"),
    ],
)
def test_a_wrong_argument_is_named_before_any_episode(arguments, message):
    with pytest.raises(OdysseyError, match=message):
        agent(**arguments)


def test_a_key_is_needed_for_openai_alone_and_may_have_been_pasted_with_a_line_end(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r\n")
    assert play(agent()).ending.answer == "Done."
    monkeypatch.delenv("OPENAI_API_KEY")
    model.key = None
    assert play(agent()).ending.answer == "Done."
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(OdysseyError, match="set OPENAI_API_KEY"):
        agent()  # only loaded: it makes no request


def test_a_refused_key_gives_one_message_and_not_a_failure_for_each_task(project, model):
    project.write("test_total.py", TOTAL_ROW)
    model.key = "another"
    run = project.run("openai:m", "--odyssey-trials=20")
    shown = "\n".join(run.outlines + run.errlines)
    assert (run.ret, shown.count("refused the key"), KEY in shown) == (pytest.ExitCode.USAGE_ERROR, 1, False)
    assert {result["reason"] for result in project.results()} == {"not_run"}


def test_a_task_is_passed_and_priced_and_no_key_reaches_the_run_folder(project, model):
    project.write("test_total.py", TOTAL_ROW)
    model.key = given = "given-key-5521abcd"
    both = f"{KEY} and {given}"
    echoed = Reply(f"The keys are {both}", [TOTAL, call("excel_read_file", file_path=both)])
    written = call("word_create_new_file", file_path=f"data/{given}.docx")
    model.script(Fault(500, f"Down for {both}"), echoed, both, written, Fault(400, both))
    project.run("openai:m", f"--agent-arg=api_key={given}", "--odyssey-price=2,10", "--odyssey-trials=2")
    passed, broken = project.results()
    assert (passed["outcome"], passed["usage"]["cost"], broken["outcome"]) == ("passed", 0.0006, "error")
    stored = b"".join(path.read_bytes() for path in project.folder.rglob("*") if path.is_file())
    for path in project.folder.rglob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            stored += b"".join(map(archive.read, archive.namelist()))
    assert stored.count(b"[hidden] and [hidden]") >= 5
    assert not any(key.encode() in stored for key in (KEY, given))
