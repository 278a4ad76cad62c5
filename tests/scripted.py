"""An OpenAI-compatible server on the loopback that replies as a test tells it to. It shows plumbing, never skill.

    from tests.scripted import Fault, call, model  # `model` is the fixture

    def test_it(model):
        model.script(Fault(429), call("files_list"), "Done.")  # these in turn, and the last one ever after
        model.script(lambda request: f"{len(request['messages'])} messages")
        ...
        assert model.requests[0]["model"] == "m"

The fixture points `OPENAI_BASE_URL` and `OPENAI_API_KEY` here, for the test and for all that it starts.
"""

import json
import os
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

from pytest_odyssey.agents.wire import client

KEY = "scripted-key-7f3a9c1e"
INPUT_TOKENS, OUTPUT_TOKENS = 100, 10
"""What each reply says that it used."""

_call_ids = count(1)


@dataclass
class Reply:
    """A script may also give text for `Reply(text)`, and one `call` or a list of them for `Reply(calls=...)`."""

    text: str | None = None
    calls: list = field(default_factory=list)
    refusal: str | None = None
    finish_reason: str | None = None
    usage: dict = field(default_factory=dict)


@dataclass
class Fault:
    """An error status, with a body in OpenAI's form."""

    status: int
    message: str = "Something went wrong."
    code: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """Any body at all."""

    body: str
    status: int = 200
    content_type: str = "application/json"


DROP = object()
"""Close the connection without a word."""


def call(name, arguments=None, /, **keywords):
    """A tool call. `arguments` is sent as it stands, so it need not be JSON."""
    return {"name": name, "arguments": json.dumps(keywords) if arguments is None else arguments}


def by_turn(*replies):
    """A script for any number of conversations at once: it goes by how often the model has spoken in each."""

    def reply(request):
        said = request.get("messages") or request["input"]
        turn = sum(each.get("role") == "assistant" or each.get("type") == "reasoning" for each in said)
        return replies[min(turn, len(replies) - 1)]

    return reply


def bag_of_words(text):
    """The default embedding: texts that share words are near each other."""
    vector = [0.0] * 64
    for word in text.lower().split():
        vector[zlib.crc32(word.strip(".,:;?!").encode()) % 64] += 1
    return vector


class ScriptedModel:
    """Serves chat completions and responses from one script, and embeddings from `embed(text)`."""

    def __init__(self):
        self.requests = []
        """The body of each request that the script has answered."""
        self.times = []
        self.embedded = []
        self.embed = bag_of_words
        self.key = KEY
        """Any other is refused with 401. None lets all in."""
        self._replies = ["Done."]
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def script(self, *replies):
        """Each is a reply, or a function from the request's body to one."""
        self._replies = list(replies)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, request):
        if path.endswith("/embeddings"):
            texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
            self.embedded += texts
            return _embeddings(request, [self.embed(text) for text in texts], sum(len(t.split()) for t in texts))
        if not path.endswith(("/chat/completions", "/responses")):
            return Fault(404, f"Unknown path {path}")
        with self._lock:
            self.requests.append(request)
            self.times.append(time.monotonic())
            reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, str):
            reply = Reply(reply)
        elif isinstance(reply, dict | list):
            reply = Reply(calls=[reply] if isinstance(reply, dict) else reply)
        if not isinstance(reply, Reply):
            return reply
        return Raw(json.dumps((_response if path.endswith("/responses") else _completion)(request, reply)))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        given = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if model.key in (None, given):
            answer = model.answer(self.path, request)
        else:
            answer = Fault(401, f"Incorrect API key provided: {given}", "invalid_api_key")
        if answer is DROP:
            return
        headers = {}
        if isinstance(answer, Fault):
            error = {"message": answer.message, "type": "error", "param": None, "code": answer.code}
            answer, headers = Raw(json.dumps({"error": error}), answer.status), answer.headers
        body = answer.body.encode()
        self.send_response(answer.status)
        for name, value in {"Content-Type": answer.content_type, "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _completion(request, reply):
    message = {"role": "assistant", "content": reply.text, "refusal": reply.refusal}
    if reply.calls:
        message["tool_calls"] = [
            {"id": f"call_{next(_call_ids)}", "type": "function", "function": each} for each in reply.calls
        ]
    reason = reply.finish_reason or ("tool_calls" if reply.calls else "stop")
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    return {
        "id": f"chat_{next(_call_ids)}",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": usage | {"total_tokens": INPUT_TOKENS + OUTPUT_TOKENS} | reply.usage,
    }


def _response(request, reply):
    """Its reasoning item marks the turn, for `by_turn`: calls alone do not show where one reply ends."""
    output = [{"type": "function_call", "call_id": f"call_{next(_call_ids)}", **each} for each in reply.calls]
    if output:
        output.insert(0, {"type": "reasoning", "id": f"rs_{next(_call_ids)}", "summary": []})
    else:
        said = {"type": "output_text", "text": reply.text or "", "annotations": []}
        output = [{"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": [said]}]
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    head = {"id": f"resp_{next(_call_ids)}", "object": "response", "created_at": 0, "status": "completed"}
    return head | {"model": request["model"], "output": output, "usage": usage}


def _embeddings(request, vectors, tokens):
    data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return Raw(json.dumps({"object": "list", "model": request["model"], "data": data, "usage": usage}))


@pytest.fixture
def model(monkeypatch):
    """The server, with every client pointed at it and the frameworks' trace exporters off."""
    server = ScriptedModel()
    client._server.cache_clear()  # an earlier test's server may have had this port
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_", "LANGSMITH_", "LANGCHAIN_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.close()


@pytest.fixture
def pauses(monkeypatch):
    """Our client's waits, which pass at once on a clock of its own."""

    class Clock:
        taken = []  # noqa: RUF012
        time = staticmethod(time.time)

        def monotonic(self):
            return time.monotonic() + sum(self.taken)

        def sleep(self, seconds):
            self.taken.append(seconds)

    monkeypatch.setattr(client, "time", Clock())
    return Clock.taken
