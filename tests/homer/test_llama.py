"""Both generators against a real server, whose tiny model cannot do the job."""

import openai
import pytest

from pytest_odyssey.homer.certification import Vote
from pytest_odyssey.homer.dialogue import Dialogue, HiddenTask, JudgeReply
from pytest_odyssey.homer.exploration import ExplorationPlan
from pytest_odyssey.homer.model_access import schema_of
from pytest_odyssey.homer.task_writer import TaskForm
from tests.agents.test_llama import KEY, llama  # noqa: F401

SETTINGS = [f"--agent-arg={each}" for each in ("temperature=0", "max_tokens=8", "retries=0")]


@pytest.fixture
def server(llama, monkeypatch):  # noqa: F811
    monkeypatch.setenv("OPENAI_BASE_URL", llama)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.mark.usefixtures("server")
def test_plus_ends_with_a_reason_and_no_task(generate, refund):
    stage, reason = generate("plus", refund, *SETTINGS, model="smollm2").rejection()
    assert (stage, reason.splitlines()[0]) == ("solver", "it fails from the full task")


@pytest.mark.usefixtures("server")
def test_neo_ends_with_a_reason_and_no_task(generate, folder):
    run = generate("neo", folder, *SETTINGS, model="smollm2")
    stage, reason = run.rejection()
    assert stage == "model"
    assert "the orchestrator's reply was malformed (1 tried): The reply was cut off" in reason
    assert run.summary["usage"]["output_tokens"] == 8


@pytest.mark.usefixtures("server")
@pytest.mark.parametrize("form", [Dialogue, HiddenTask, JudgeReply, ExplorationPlan, Vote, TaskForm])
def test_the_server_holds_the_model_to_each_form(form):
    shape = {"type": "json_schema", "json_schema": {"name": "form", "strict": True, "schema": schema_of(form)}}
    with openai.OpenAI() as client:
        reply = client.chat.completions.create(
            model="smollm2",
            messages=[{"role": "user", "content": "Hello"}],
            response_format=shape,
            temperature=0,
            max_tokens=12,
        )
    assert "".join(reply.choices[0].message.content.split()).startswith('{"' + next(iter(form.model_fields))[:4])
