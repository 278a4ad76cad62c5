import copy
import json
import random

import pytest

from pytest_odyssey.core.models import ledger as ledger_module
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.ledger import Ledger
from pytest_odyssey.core.models.transcript import unpack
from pytest_odyssey.core.secrets import Secrets

REPLY = {"usage": {"input_tokens": 1}}


def kept(requests, secrets=None):
    ledger = Ledger(secrets or Secrets())
    for request in requests:
        ledger.add_call(ModelCall.of(REPLY, request), 0, 0)
    return json.loads(json.dumps(ledger.transcript))


def test_any_run_of_requests_is_read_back_as_it_was_sent():
    draw = random.Random(3)
    for _ in range(40):
        messages, requests = [], []
        for _ in range(15):
            text = draw.choice("ab😀") * draw.choice([1, 600])
            messages.append({"role": "user", "content": draw.choice([text, [{"text": text}]])})
            edited = draw.choice(messages)
            edited["content"] = draw.choice([edited["content"], edited["content"] * 2, text])
            del messages[: draw.choice([0, 0, 0, 1]) * (len(messages) > 1)]
            requests.append(copy.deepcopy({"system": text, draw.choice(["input", "messages"]): messages}))
        assert [line["request"] for line in unpack(kept(requests))] == requests


@pytest.mark.parametrize(
    "request_of",
    [
        lambda turns: [{"role": "user", "content": turn} for turn in turns],
        lambda turns: [{"role": "user", "content": "\n".join(turns)}],
        lambda turns: [{"role": "user", "content": [{"text": turn} for turn in turns]}],
        lambda turns: {"input": "\n".join(turns), "seed": len(turns)},
    ],
    ids=["a message a turn", "one growing message", "growing blocks", "one growing text"],
)
def test_size_grows_in_line_with_the_episode(request_of):
    turns = [f"Turn {number}. " + "word " * 60 for number in range(200)]
    half, whole = (len(json.dumps(kept(request_of(turns[:n]) for n in range(1, most)))) for most in (100, 200))
    assert whole < 2.1 * half


def test_keys_are_hidden_and_images_left_out():
    image = {"url": "data:image/png;base64," + "A" * 5000}
    request = {
        "api_key": "in-no-variable-1",
        "extra_headers": {"Authorization": "Basic in-no-variable-2"},
        "client": object(),
        "messages": [{"role": "user", "content": ["Use my-token-12345.", image]}],
    }
    stored = json.dumps(kept([request], Secrets("", {"token": "my-token-12345"})))
    assert not any(text in stored for text in ("in-no-variable", "my-token", "AAAA"))
    assert "Use [hidden]." in stored


def test_past_the_limit_only_usage_is_kept(monkeypatch):
    monkeypatch.setattr(ledger_module, "MAX_TRANSCRIPT_CHARACTERS", 1000)
    first, second = kept([["a" * 2000], ["b" * 2000]])
    assert (first["response"], second["response"], second["request"]) == (REPLY, None, None)
    assert second["usage"]["input_tokens"] == 1
