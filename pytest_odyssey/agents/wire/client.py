"""The client asks a model's server until it replies. It waits out outages, and explains each lasting failure."""

import math
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from typing import Any, TypeVar

from pytest_odyssey.agents.blame import providers_fault, trouble_of
from pytest_odyssey.agents.wire.format import GARBLED, ModelReply, WireFormat
from pytest_odyssey.agents.wire.settings import Api, ModelSettings
from pytest_odyssey.core.errors import InfrastructureError, OdysseyError
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.faults import NO_ANSWER, Fault, Trouble, trouble_in
from pytest_odyssey.core.plain_data import Json, shorten

Parsed = TypeVar("Parsed")

_SHORT_PATIENCE_SECONDS = 15.0
"""How long to keep trying a server that was never reached or is known to be down, in place of the usual wait."""
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 30.0
_MAX_DOUBLINGS = 9
_CONNECT_SECONDS = 10
_SHORTEST_TIMEOUT_SECONDS = 0.001

# How Anthropic and OpenAI refuse earlier reasoning: "Invalid `signature` in `thinking` block".
_STALE_REASONING = re.compile(r"invalid .?signature|invalid_encrypted_content|thinking.{0,60}cannot be modified")
_REMEDIES = {
    "/responses": "api=responses",
    "tool": "mode=text",
    "image": "vision=false",
    "temperature": "temperature=",
    "effort": "reasoning_effort=",
    "thinking": "reasoning_effort=",
}
"""For a word in the server's refusal, the `--agent-arg` that is likely to help. The first word that is found counts."""


class Overflow(Exception):
    """The prompt is too long for the model."""


class StaleReasoning(InfrastructureError):
    """The server no longer accepts the model's earlier reasoning, as after the turns before it were trimmed."""


class _RequestFailed(Exception):
    """One request did not bring a reply."""

    def __init__(self, trouble: Trouble) -> None:
        self.trouble = trouble


@dataclass
class _ModelServer:
    """This is kept from one episode to the next, for its open connections and for what is known of the server."""

    wire: WireFormat
    sdk: Any
    has_replied: bool = False
    is_down: bool = False
    """Whether the last request to it was given up."""


@cache
def _server(api: Api, url: str, key: str, model: str) -> _ModelServer:
    """Return the shared state for a server. It is kept by model too, since models differ in what they accept."""
    wire = _wire_format(api)
    return _ModelServer(wire, wire.connect(url, key))


def _wire_format(api: Api) -> WireFormat:
    # Each SDK takes a second to import, so only the one that is needed is imported.
    if api == "messages":
        try:
            from pytest_odyssey.agents.wire.messages import MessagesFormat
        except ImportError:
            raise OdysseyError("the Messages API needs Anthropic's SDK: pip install anthropic") from None
        return MessagesFormat()
    from pytest_odyssey.agents.wire.chat import ChatFormat
    from pytest_odyssey.agents.wire.responses import ResponsesFormat

    return ResponsesFormat() if api == "responses" else ChatFormat()


def prepare(settings: ModelSettings) -> None:
    """Import the SDK, and raise OdysseyError for every mistake that can be seen without a request."""
    _wire_format(settings.wire_format)
    _ = settings.url, settings.key  # reading them checks them


class Client:
    """A client asks one model, for the length of one episode.

    The SDKs' own retries are off: they are a count and not a time, and would also repeat what is the model's fault.
    """

    def __init__(
        self,
        settings: ModelSettings,
        record: Callable[[ModelCall], None],
        log: Callable[[str], None] = lambda text: None,
        *,
        seconds: float = math.inf,
        tries: int | None = None,
    ) -> None:
        """`record` is given each response, and `log` is told before each wait.

        `seconds` is the episode's timeout. The client gives up on an outage before then, so that the outage is
        not counted as the agent's timeout. `tries` is the most requests that are made for one reply.
        """
        self._settings = settings
        self._record = record
        self._log = log
        self._max_tries = tries
        self._url = settings.url
        self._server = _server(settings.wire_format, self._url, settings.key, settings.model)
        self._episode_timeout = seconds
        # We give up a little before the timeout, so that there is time to report the outage.
        margin = min(seconds / 5, 10)
        self._deadline = time.monotonic() + seconds - margin
        self._seconds_lost_to_outages = 0.0
        self._has_replied = False

    def ask(self, request: Json) -> ModelReply:
        """Send a request, and return the model's reply.

        Raises Overflow if it is too long, InfrastructureError if an outage lasts, and OdysseyError if every episode
        would fail alike.
        """
        wire = self._server.wire
        while True:
            try:
                return self._post_with_retries(wire.path, self._body_for(request), wire.read)
            except _RequestFailed as failure:
                trouble = failure.trouble
            if trouble.fault is Fault.FILTERED:
                return ModelReply(refusal=trouble.said)
            if trouble.fault is Fault.GARBLED:
                return ModelReply(flaw=GARBLED)
            if trouble.fault in (Fault.UNSUPPORTED, Fault.REJECTED) and wire.learn_from(trouble):
                continue
            raise self._error_for(trouble)

    def post(self, path: str, body: Json, read: Callable[[Json], Parsed]) -> Parsed:
        """Post to another endpoint of the same server, such as its embeddings. Raises as `ask` does."""
        try:
            return self._post_with_retries(path, body, read)
        except _RequestFailed as failure:
            raise self._error_for(failure.trouble) from None

    def _body_for(self, request: Json) -> Json:
        fields = self._server.wire.body(self._settings, request) | (self._settings.extra or {})
        # Only what was set is sent: reasoning models refuse a temperature, and other models a reasoning effort.
        return {name: value for name, value in fields.items() if value is not None}

    # Waiting out an outage.

    def _post_with_retries(self, path: str, body: Json, read: Callable[[Json], Parsed]) -> Parsed:
        started = time.monotonic()
        failing_since = None
        failures = 0
        while True:
            try_started = time.monotonic()
            try:
                reply = self._post_once(path, body, read)
                break
            except _RequestFailed as failure:
                if failure.trouble.fault is not Fault.OUTAGE:
                    raise
                trouble = failure.trouble

            failures += 1
            if failing_since is None:
                failing_since = time.monotonic()
            pause = self._pause_after(trouble, failures)
            give_up_at = min(failing_since + self._patience_for(trouble), self._deadline)
            if time.monotonic() + pause > give_up_at or failures == self._max_tries:
                self._server.is_down = True
                waited = time.monotonic() - started
                raise InfrastructureError(f"{self._url} was given up after {waited:.0f} s: {trouble.said}")
            self._log(f"Waiting {pause:.1f} s for the server: {trouble.said}")
            time.sleep(pause)

        self._seconds_lost_to_outages += try_started - started
        self._has_replied = True
        self._server.has_replied = True
        self._server.is_down = False
        return reply

    def _pause_after(self, trouble: Trouble, failures: int) -> float:
        """Return an exponential backoff with jitter, or the server's `Retry-After` if that is longer."""
        doublings = min(failures - 1, _MAX_DOUBLINGS)
        jitter = random.uniform(0.75, 1.25)
        backoff = min(_FIRST_PAUSE_SECONDS * 2.0**doublings, _LONGEST_PAUSE_SECONDS) * jitter
        if trouble.retry_after is None:
            return backoff
        if self._max_tries:  # with so few tries we cannot flood the server, however soon it lets us come back
            return max(0.0, trouble.retry_after)
        return max(backoff, trouble.retry_after)

    def _patience_for(self, trouble: Trouble) -> float:
        """Return for how many seconds this outage is to be waited out."""
        was_never_reached = trouble.status == NO_ANSWER and not self._server.has_replied
        is_still_down = self._server.is_down and trouble.status != HTTPStatus.TOO_MANY_REQUESTS
        is_set_by_user = "patience" in self._settings.model_fields_set
        if (was_never_reached or is_still_down) and not is_set_by_user:
            return _SHORT_PATIENCE_SECONDS
        return self._settings.patience

    # One request.

    def _post_once(self, path: str, body: Json, read: Callable[[Json], Parsed]) -> Parsed:
        response = self._send(path, body)
        try:
            self._record(self._model_call(response, body))  # a reply that broke off is paid for too
            if trouble := trouble_in(response):
                raise _RequestFailed(trouble)
            return read(response)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            problem = f"the reply to {path} is of no use ({error}): {shorten(str(response), 200)}"
            raise _RequestFailed(Trouble(NO_ANSWER, problem)) from None

    def _model_call(self, response: Json, body: Json) -> ModelCall:
        try:
            return ModelCall.of(response, body, self._url)
        except ValueError:  # a good reply is not thrown away for usage that cannot be read; its cost is then unknown
            return ModelCall.of(response | {"usage": None}, body, self._url)

    def _send(self, path: str, body: Json) -> Any:
        sdk = self._server.sdk
        seconds = self._request_timeout()
        timeout_class = type(sdk.timeout)  # that of whichever HTTP library this SDK is built on
        timeout = timeout_class(seconds, connect=min(seconds, _CONNECT_SECONDS))
        try:
            # The SDK's `create` would check every message against its types at every step.
            return sdk.post(path, body=body, cast_to=object, options={"timeout": timeout})
        except ValueError:
            raise _RequestFailed(Trouble(NO_ANSWER, "the reply is not JSON")) from None
        except Exception as error:
            if trouble := trouble_of(error):
                raise _RequestFailed(trouble) from None
            if providers_fault(error):
                raise _RequestFailed(Trouble(NO_ANSWER, f"{error} ({error.__cause__})")) from None
            raise

    def _request_timeout(self) -> float:
        """Return the timeout for one request, in seconds.

        If the server has not replied in this episode, or its outages have cost much time, the request times out before
        the episode does. The server is then blamed, and not the agent.
        """
        has_lost_much_time = self._seconds_lost_to_outages > self._episode_timeout / 10
        if self._has_replied and not has_lost_much_time:
            return self._settings.request_timeout
        seconds_left = self._deadline - time.monotonic()
        return max(min(self._settings.request_timeout, seconds_left), _SHORTEST_TIMEOUT_SECONDS)

    def _error_for(self, trouble: Trouble) -> Exception:
        """Return the exception for a lasting failure. An OdysseyError stops the run, and the others one episode."""
        url = self._url
        model = self._settings.model
        message = trouble.said
        if trouble.fault is Fault.OVERFLOW:
            return Overflow(message)
        if trouble.fault is Fault.OVER_RATE_LIMIT:
            return InfrastructureError(f"{trouble.fault.value}; set max_prompt_tokens: {message}")
        if trouble.fault is Fault.CREDIT:
            return OdysseyError(f"the account at {url} has no credit left, or its budget is spent: {message}")
        if trouble.fault is Fault.KEY:
            variable = f"{self._settings.variable_prefix}_API_KEY"
            return OdysseyError(f"{url} refused the key ({variable}, or api_key): {message}")
        if trouble.fault is Fault.MODEL:
            return OdysseyError(f"{url} has no model {model!r}: {message}")
        if trouble.status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
            return OdysseyError(f"{url} has no model {model!r}, or is not the base URL of that API: {message}")
        if _STALE_REASONING.search(trouble.words):
            return StaleReasoning(f"{url} refused the model's earlier reasoning: {message}")
        if self._server.has_replied and trouble.fault is not Fault.UNSUPPORTED:
            return InfrastructureError(f"{url} refused one request: {message}")
        for word, remedy in _REMEDIES.items():
            if word in message.lower():
                return OdysseyError(f"{url} refused the request (try --agent-arg {remedy}): {message}")
        return OdysseyError(f"{url} refused the request: {message}")
