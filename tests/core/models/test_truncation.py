"""These tests give a ledger the counts of a server that cuts prompts, and of servers that only seem to."""

import pytest

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.ledger import Ledger
from pytest_odyssey.core.secrets import Secrets

TOKENS_PER_WORD = 2
TOOLS = [{"type": "function", "function": {"name": "look", "description": "describe " * 200}}]


def message(role, words, **fields):
    return {"role": role, "content": f"{role}-word " * words, **fields}


def conversation(turns, last_role="tool", **reply_fields):
    """Return the messages of each call. The first has 3,000 tokens, and each turn adds 220 apart from reasoning."""
    messages = [message("user", 150) for _ in range(10)]
    prompts = [messages]
    for _ in range(turns):
        messages = [*messages, message("assistant", 10, **reply_fields), message(last_role, 100)]
        prompts.append(messages)
    return prompts


def count(messages, fields=("content", "reasoning")):
    return TOKENS_PER_WORD * sum(len(message.get(field, "").split()) for message in messages for field in fields)


def count_within(context, messages):
    """Count as Ollama does, which drops the oldest messages until the rest fit."""
    while count(messages) > context:
        messages = messages[1:]
    return count(messages)


def call(messages, tokens, output_tokens=20, response=None, **request):
    usage = {"prompt_tokens": tokens, "completion_tokens": output_tokens}
    return ModelCall.of({"usage": usage, **(response or {})}, {"messages": messages, **request})


def first_alarm(calls):
    """Return the position of the call after which a failure is no longer the agent's, or None."""
    ledger = Ledger(Secrets())
    for position, model_call in enumerate(calls):
        ledger.add_call(model_call, 0, 0)
        ending = ledger.excuse(Ending())
        if ending.reason == "provider":
            assert "OLLAMA_CONTEXT_LENGTH" in ending.detail
            return position
    return None


@pytest.mark.parametrize("last_role", ["tool", "user"])
def test_one_dropped_message_is_noticed_at_once(last_role):
    prompts = conversation(8, last_role)
    assert count(prompts[4]) < 4096 < count(prompts[5])
    assert first_alarm(call(prompt, count_within(4096, prompt), tools=TOOLS) for prompt in prompts) == 5


def test_a_cut_is_noticed_once_dropped_reasoning_cannot_explain_it():
    prompts = conversation(8, reasoning="hmm " * 40)
    assert count(prompts[3]) < 4096 < count(prompts[4])
    # The count stays at 3,900. All but the model's words came to 3,600 before the cut, and each call adds 90 or more.
    assert first_alarm(call(prompt, count_within(4096, prompt), 100) for prompt in prompts) == 7


def test_a_count_that_stands_still_is_noticed_however_slowly_one_message_grows():
    prompts = [[message("user", words)] for words in range(2048, 2200, 20)]
    assert first_alarm(call(prompt, min(count(prompt), 4096)) for prompt in prompts) == 3


def test_a_cut_that_leaves_little_is_noticed():
    first, second = conversation(1, "user")
    assert first_alarm([call(first, 3000), call(second, 1900)]) == 1


def test_a_cut_is_noticed_among_the_calls_of_another_conversation():
    calls = []
    for number, prompt in enumerate(conversation(8)):
        calls += [call(prompt, count_within(4096, prompt)), call([f"Sum up page {number}"], 10)]
    assert first_alarm(calls) == 10


def test_a_moving_cache_mark_hides_no_cut():
    prompts = [[*prompt[:-1], prompt[-1] | {"cache_control": {"type": "ephemeral"}}] for prompt in conversation(8)]
    assert first_alarm(call(prompt, count_within(4096, prompt)) for prompt in prompts) == 5


@pytest.mark.parametrize(
    "trim",
    [
        lambda prompt: prompt[-12:],
        lambda prompt: [*prompt[:10], *prompt[10:][-2:]],
        lambda prompt: [
            *(old | {"content": "[cut]"} if old["role"] == "tool" else old for old in prompt[:-1]),
            prompt[-1],
        ],
    ],
    ids=["a window", "the task and a window", "old observations"],
)
def test_the_agents_own_trimming_is_no_cut(trim):
    prompts = [trim(prompt) for prompt in conversation(20)]
    assert first_alarm(call(prompt, count(prompt)) for prompt in prompts) is None


@pytest.mark.parametrize(
    "usage_of",
    [
        lambda new, cached: {"prompt_tokens": new + cached, "prompt_tokens_details": {"cached_tokens": cached}},
        lambda new, cached: {"input_tokens": new, "cache_read_input_tokens": cached},
        lambda new, cached: {"prompt_eval_count": new, "eval_count": 20},
        lambda new, cached: {"prompt_eval_count": 0 if cached else new, "eval_count": 20},
    ],
    ids=["included", "apart", "left out", "no count"],
)
def test_caching_is_no_cut(usage_of):
    calls = []
    cached = 0
    for number, prompt in enumerate(conversation(20)):
        if number % 7 == 0:  # the cache was lost
            cached = 0
        calls.append(ModelCall.of({"usage": usage_of(count(prompt) - cached, cached)}, prompt))
        cached = count(prompt)
    assert first_alarm(calls) is None


def test_reasoning_that_is_dropped_once_the_user_speaks_is_no_cut():
    prompts = conversation(5, reasoning="hmm " * 500)
    calls = [call(prompt, count(prompt), 1020) for prompt in prompts]
    next_request = [*prompts[-1], message("assistant", 10), message("user", 5)]
    calls.append(call(next_request, count(next_request, ["content"])))
    assert first_alarm(calls) is None
    assert first_alarm(calls[3:]) is None


def test_tools_that_are_shown_only_after_the_user_are_no_cut():
    first, second = conversation(1)
    assert first_alarm([call(first, count(first) + 450, tools=TOOLS), call(second, count(second), tools=TOOLS)]) is None


@pytest.mark.parametrize(
    ("first_call", "second_call"),
    [
        ({"tools": TOOLS}, {}),
        ({"model": "large"}, {"model": "small"}),
        ({"response": {"provider": "One"}}, {"response": {"provider": "Another"}}),
        ({"tools": [{"type": "web_search"}]}, {"tools": [{"type": "web_search"}]}),
        ({"response": {"citations": ["a page"]}}, {}),
        ({"truncation": "auto"}, {"truncation": "auto"}),
    ],
)
def test_a_count_may_fall_for_a_reason_that_the_call_shows(first_call, second_call):
    first, second = conversation(1, "user")
    assert first_alarm([call(first, 5000), call(second, 3220)]) == 1
    assert first_alarm([call(first, 5000, **first_call), call(second, 3220, **second_call)]) is None


def test_a_mocks_constant_count_is_no_cut():
    assert first_alarm(call(prompt, 1000) for prompt in conversation(20)) is None
