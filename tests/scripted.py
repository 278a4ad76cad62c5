"""A model's server on the loopback that replies as a test tells it to. It shows plumbing, never skill.

    from tests.scripted import Fault, call, model  # `model` is the fixture

    def test_it(model):
        model.script(Fault(429), call("files_list"), "Done.")  # these in turn, and the last one ever after
        model.script(lambda request: f"{len(request['messages'])} messages")
        ...
        assert model.requests[0]["model"] == "m"

The fixture points OpenAI's and Anthropic's variables here, for the test and for all that it starts.
"""

import json
import os
import threading
import time
import zlib
from dataclasses import dataclass, field, replace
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
    headers: dict = field(default_factory=dict)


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
    """Serves chat completions, Responses and Messages from one script, and embeddings from `embed(text)`."""

    def __init__(self):
        self.requests = []
        """The body of each request that the script has answered."""
        self.times = []
        self.embedded = []
        self.embed = bag_of_words
        self.bill = None
        """A `tests.billing.Bill`, which then gives each reply's usage."""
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
        endpoint = path.partition("?")[0].rpartition("/")[2]
        if endpoint not in _FORMATS:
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
        if self.bill:
            reply = replace(reply, usage=self.bill.charge(endpoint, request))
        whole = _FORMATS[endpoint](request, reply)
        return _streamed(whole) if request.get("stream") else Raw(json.dumps(whole))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        given = self.headers.get("x-api-key") or self.headers.get("Authorization", "").removeprefix("Bearer ")
        if model.key in (None, given):
            answer = model.answer(self.path, request)
        else:
            answer = Fault(401, f"Incorrect API key provided: {given}", "invalid_api_key")
        if answer is DROP:
            return
        headers = answer.headers
        if isinstance(answer, Fault):
            error = {"message": answer.message, "type": "error", "param": None, "code": answer.code}
            answer = Raw(json.dumps({"error": error}), answer.status)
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
        sealed = {"encrypted_content": f"sealed-{next(_call_ids)}"}
        output.insert(0, {"type": "reasoning", "id": f"rs_{next(_call_ids)}", "summary": [], **sealed})
    if reply.text or not output:
        said = {"type": "output_text", "text": reply.text or "", "annotations": []}
        content = [{"type": "refusal", "refusal": reply.refusal} if reply.refusal else said]
        output.insert(
            1, {"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": content}
        )
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    head = {"id": f"resp_{next(_call_ids)}", "object": "response", "created_at": 0, "status": "completed"}
    if reply.finish_reason == "length":
        head |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    return head | {"model": request["model"], "output": output, "usage": usage | reply.usage}


def _message(request, reply):
    content = [{"type": "thinking", "thinking": "Let me see.", "signature": f"signed-{next(_call_ids)}"}]
    content += [{"type": "text", "text": reply.text}] if reply.text else []
    for each in reply.calls:
        use = {"type": "tool_use", "id": f"toolu_{next(_call_ids)}", "name": each["name"]}
        content.append(use | {"input": json.loads(each["arguments"])})
    reason = "max_tokens" if reply.finish_reason == "length" else "tool_use" if reply.calls else "end_turn"
    return {
        "id": f"msg_{next(_call_ids)}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": content,
        "stop_reason": "refusal" if reply.refusal else reason,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS} | reply.usage,
    }


def events(*happenings):
    """A stream of server-sent events."""
    named = (f"event: {event.get('type', 'message')}\ndata: {json.dumps(event)}\n\n" for event in happenings)
    return Raw("".join(named), content_type="text/event-stream")


def _streamed(whole):
    if "output" in whole:
        items = [{"type": "response.output_item.done", "item": item} for item in whole["output"]]
        start = {"type": "response.created", "response": whole | {"output": []}}
        return events(start, *items, {"type": "response.completed", "response": whole})
    happenings = [{"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(whole["content"]):
        start, delta = block, None
        if block["type"] == "text":
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        elif block["type"] == "tool_use":
            start = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        happenings.append({"type": "content_block_start", "index": index, "content_block": start})
        happenings += [{"type": "content_block_delta", "index": index, "delta": delta}] if delta else []
        happenings.append({"type": "content_block_stop", "index": index})
    end = {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": whole["usage"]}
    return events(*happenings, end, {"type": "message_stop"})


_FORMATS = {"completions": _completion, "responses": _response, "messages": _message}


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
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url.removesuffix("/v1"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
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
