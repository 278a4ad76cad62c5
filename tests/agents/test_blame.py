"""A scripted server makes each real SDK raise, and these tests check whose fault the ending is said to be."""

import asyncio
import json
import time
import urllib.request
from functools import cache

import pytest

from pytest_odyssey.agents.blame import printed_fault
from pytest_odyssey.core.models.faults import Fault as Kind
from tests.agents.playing import play
from tests.scripted import DROP, KEY, Fault, Raw, events

AGENT = "the agent's"
PROVIDER = "the provider's"
STOP = "stops the run"
HELLO = [{"role": "user", "content": "Hello"}]
BODY = {"model": "m", "messages": HELLO}
HEADERS = {"Authorization": f"Bearer {KEY}"}


def with_openai(url, seconds, stream=False):
    import openai

    with openai.OpenAI(max_retries=0, timeout=seconds) as client:
        list(client.chat.completions.create(**BODY, stream=stream))


def with_anthropic(url, seconds, stream=False):
    import anthropic

    with anthropic.Anthropic(max_retries=0, timeout=seconds) as client:
        list(client.messages.create(**BODY, max_tokens=9, stream=stream))


def with_requests(url, seconds):
    import requests

    requests.post(f"{url}/chat/completions", json=BODY, headers=HEADERS, timeout=seconds).raise_for_status()


def with_httpx(url, seconds):
    import httpx

    httpx.post(f"{url}/chat/completions", json=BODY, headers=HEADERS, timeout=seconds, verify=False).raise_for_status()


def with_urllib(url, seconds):
    request = urllib.request.Request(f"{url}/chat/completions", json.dumps(BODY).encode(), HEADERS)
    urllib.request.urlopen(request, timeout=seconds).read()


@cache
def aws():
    import boto3

    return boto3.Session("scripted", "scripted", region_name="us-east-1")


def with_boto3(url, seconds):
    from botocore.config import Config

    config = Config(retries={"total_max_attempts": 1}, read_timeout=seconds, defaults_mode="legacy")
    client = aws().client("bedrock-runtime", endpoint_url=url, config=config)
    client.converse(modelId="m", messages=[{"role": "user", "content": [{"text": "Hello"}]}])


def blame_for(agent):
    """Play an agent that raises, and return AGENT, PROVIDER or STOP."""
    ending = play(agent).ending
    if ending.stops_run:
        return STOP
    return {"provider": PROVIDER, "exception": AGENT}[ending.reason]


def blame_for_answer(model, sdk, answer, seconds=30, **keywords):
    """Have the server give this answer to the SDK, and return whose fault that is."""
    model.key = None
    model.answer = answer if callable(answer) else lambda path, request: answer
    return blame_for(lambda episode: sdk(model.url, seconds, **keywords))


@pytest.mark.parametrize("sdk", [with_openai, with_anthropic, with_requests, with_httpx, with_urllib, with_boto3])
def test_what_the_status_or_the_network_alone_decides(model, sdk):
    wanted = {408: PROVIDER, 429: PROVIDER, 500: PROVIDER, 529: PROVIDER, 401: STOP, 402: STOP, 400: AGENT}
    assert {status: blame_for_answer(model, sdk, Fault(status)) for status in wanted} == wanted
    assert blame_for_answer(model, sdk, DROP) == PROVIDER

    def answer_late(*_):
        time.sleep(1)
        return DROP

    assert blame_for_answer(model, sdk, answer_late, seconds=0.05) == PROVIDER


@pytest.mark.parametrize("sdk", [with_openai, with_anthropic, with_requests, with_httpx, with_urllib])
def test_what_the_servers_words_decide(model, sdk):
    later = {"Retry-After": "1"}
    wrapped = {"message": "Provider returned error", "metadata": {"raw": '{"error": "Your credit balance is too low"}'}}
    cases = [
        (Fault(400, "Your credit balance is too low to access the Anthropic API."), STOP),
        (Fault(429, "You have no credits left.", "credit_balance_exhausted"), STOP),
        (Fault(429, "You exceeded your current quota.", "insufficient_quota"), STOP),
        (Fault(429, "You exceeded your current quota, please check your plan and billing details."), PROVIDER),
        (
            Fault(402, "This would exceed your available credits, given your in-flight requests.", headers=later),
            PROVIDER,
        ),
        (Fault(402, "Payment required", headers=later), PROVIDER),
        (Fault(402, "Insufficient credits.", headers=later), STOP),
        (Fault(400, "Budget has been exceeded! Current cost: 5.1, Max budget: 5.0"), STOP),
        (Raw(json.dumps([{"error": {"code": 400, "message": "API key not valid."}}]), 400), STOP),
        (Raw(json.dumps({"error": wrapped}), 400), STOP),
        (Fault(404, "The model `m` does not exist or you do not have access to it."), STOP),
        (Fault(404, "model: m"), STOP),
        (Fault(403, "Your input was flagged by moderation."), AGENT),
        (Fault(400, "This model's maximum context length is 8192 tokens."), AGENT),
        (Fault(400, "messages.1: `tool_use` ids were found without `tool_result` blocks"), AGENT),
    ]
    assert [(answer, blame_for_answer(model, sdk, answer)) for answer, _ in cases] == cases


@pytest.mark.parametrize(
    ("status", "kind", "message", "wanted"),
    [
        (403, "ExpiredTokenException", "The security token included in the request is expired", STOP),
        (400, "ExpiredToken", "The provided token has expired.", STOP),
        (403, "AccessDeniedException", "You don't have access with the specified ID.", STOP),
        (400, "ValidationException", "The provided model identifier is invalid.", STOP),
        (424, "ModelErrorException", "The system encountered an unexpected error.", PROVIDER),
        (400, "ValidationException", "Input is too long for requested model.", AGENT),
    ],
)
def test_bedrocks_own_errors(model, status, kind, message, wanted):
    answer = Raw(json.dumps({"message": message}), status, headers={"x-amzn-ErrorType": kind})
    assert blame_for_answer(model, with_boto3, answer) == wanted


@pytest.mark.parametrize("sdk", [with_openai, with_anthropic])
@pytest.mark.parametrize(("kind", "wanted"), [("api_error", PROVIDER), ("invalid_request_error", AGENT)])
def test_an_error_in_a_stream(model, sdk, kind, wanted):
    stream = events({"type": "error", "error": {"type": kind, "message": "It cannot go on."}})
    assert blame_for_answer(model, sdk, stream, stream=True) == wanted


@pytest.mark.parametrize("sdk", [with_openai, with_anthropic])
def test_a_missing_key_stops_the_run(model, monkeypatch, sdk):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert blame_for_answer(model, sdk, Fault(401)) == STOP


@pytest.mark.parametrize(("status", "wanted"), [(503, PROVIDER), (402, STOP), (400, AGENT)])
def test_the_cause_is_found_through_wrappers_and_groups(model, status, wanted):
    async def agent(episode):
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(asyncio.to_thread(with_openai, model.url, 30))
        except ExceptionGroup as errors:
            raise RuntimeError("the graph failed") from errors

    model.script(Fault(status))
    assert blame_for(agent) == wanted


def test_the_agents_own_timeout_and_a_page_that_it_fetches_are_no_providers_fault(model):
    import requests

    async def impatient(episode):
        await asyncio.wait_for(asyncio.sleep(9), 0.01)

    assert blame_for(impatient) == AGENT
    for status in (403, 404):
        page = Raw("No such page", status, "text/plain")
        assert (
            blame_for_answer(model, lambda url, _: requests.post(f"{url}/page", json={}).raise_for_status(), page)
            == AGENT
        )


@pytest.mark.parametrize(
    ("message", "wanted"), [("Invalid user message at index 0.", AGENT), ("Connection refused", PROVIDER)]
)
def test_litellms_catch_all_is_judged_by_what_it_says(message, wanted):
    """LiteLLM pins an `openai` of its own, so this has its class's name, module and status only."""
    kind = type("APIConnectionError", (Exception,), {"__module__": "litellm.exceptions", "status_code": 500})

    def agent(episode):
        raise kind(f"litellm.APIConnectionError: {message}")

    assert blame_for(agent) == wanted


@pytest.mark.parametrize(
    ("printed", "fault"),
    [
        ("API Error: 529 Overloaded", Kind.OUTAGE),
        ("Credit balance is too low", Kind.CREDIT),
        ("Invalid API key · Fix external API key", Kind.KEY),
        ("ERROR: exceeded retry limit, last status: 429 Too Many Requests", Kind.OUTAGE),
        ("openai.APIConnectionError: Connection error.", Kind.OUTAGE),
        ("openai.BadRequestError: Error code: 400 - no such role", None),
        ("KeyError: 500", None),
        ("The customer's credit balance is 40.\nTypeError: x is undefined", None),
    ],
)
def test_what_a_failed_program_printed(printed, fault):
    assert printed_fault(printed) == fault
