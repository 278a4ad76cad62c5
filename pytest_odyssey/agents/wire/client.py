"""Asking a server until it replies: waiting out its outages, and raising what each lasting failure calls for."""

import math
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from pytest_odyssey.agents.blame import providers_fault, trouble_of
from pytest_odyssey.agents.wire.format import GARBLED, ModelReply, WireFormat
from pytest_odyssey.agents.wire.settings import Api, ModelSettings
from pytest_odyssey.core.errors import InfrastructureError, OdysseyError
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.faults import NO_ANSWER, Fault, Trouble, trouble_in
from pytest_odyssey.core.plain_data import Json, shorten

Read = TypeVar("Read")

_SHORT_PATIENCE = 15.0
"""For a server that was never reached, or that cost the last episode: a run must not wait in full for each task."""
_LONGEST_PAUSE = 30.0
_STALE_REASONING = re.compile(r"invalid .?signature|invalid_encrypted_content|thinking.{0,60}cannot be modified")
_REMEDIES = {
    "/responses": "api=responses",
    "tool": "mode=text",
    "image": "vision=false",
    "temperature": "temperature=",
    "effort": "reasoning_effort=",
    "thinking": "reasoning_effort=",
}
"""By a word of the server's refusal, the argument that is likely to help. The first that is found counts."""


class Overflow(Exception):
    """The prompt is too long for the model."""


class StaleReasoning(InfrastructureError):
    """The server no longer accepts the model's earlier reasoning, as after the turns before it were trimmed."""


class _Failed(Exception):
    """One request did not bring a reply."""

    def __init__(self, trouble: Trouble) -> None:
        self.trouble = trouble


@dataclass
class _Server:
    """Kept from one episode to the next, for its connections and for what is known of it."""

    wire: WireFormat
    sdk: Any
    has_replied: bool = False
    is_down: bool = False


@cache
def _server(api: Api, url: str, key: str, model: str) -> _Server:
    wire = _wire_format(api)
    return _Server(wire, wire.connect(url, key))


def _wire_format(api: Api) -> WireFormat:
    """Each SDK takes a second to import, so only the one that is needed is."""
    if api == "messages":
        try:
            from pytest_odyssey.agents.wire.messages import Messages
        except ImportError:
            raise OdysseyError("the Messages API needs Anthropic's SDK: pip install anthropic") from None
        return Messages()
    from pytest_odyssey.agents.wire.chat import Chat
    from pytest_odyssey.agents.wire.responses import Responses

    return Responses() if api == "responses" else Chat()


def prepare(settings: ModelSettings) -> None:
    """Import the SDK, and raise OdysseyError for all that can be seen to be wrong without a request."""
    _wire_format(settings.wire_format)
    _ = settings.url, settings.key


class Client:
    """The SDKs' own retries are off: they are a count, not a time, and would also repeat what is the model's fault."""

    def __init__(
        self,
        settings: ModelSettings,
        record: Callable[[ModelCall], None],
        log: Callable[[str], None] = lambda text: None,
        *,
        seconds: float = math.inf,
        tries: int | None = None,
    ) -> None:
        """`record` is given each response. `log` is told before each wait.

        `seconds` is the episode's timeout, which an outage must not turn into the agent's failure. With `tries`, no
        more requests than that are made for one reply, so the server may be asked again as soon as it says.
        """
        self._settings, self._record, self._log, self._tries = settings, record, log, tries
        self._url = settings.url
        self._server = _server(settings.wire_format, self._url, settings.key, settings.model)
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds - min(seconds / 5, 10)
        self._lost = 0.0
        self._has_replied = False

    def ask(self, request: Json) -> ModelReply:
        """Raises Overflow; OdysseyError if no episode could do better; InfrastructureError if an outage lasts."""
        wire = self._server.wire
        while True:
            fields = wire.body(self._settings, request) | (self._settings.extra or {})
            # Only what was set: reasoning models refuse a temperature, and the others an effort.
            body = {name: value for name, value in fields.items() if value is not None}
            try:
                return self._post_patiently(wire.path, body, wire.read)
            except _Failed as failed:
                trouble = failed.trouble
            if trouble.fault is Fault.FILTERED:
                return ModelReply(refusal=trouble.said)
            if trouble.fault is Fault.GARBLED:
                return ModelReply(flaw=GARBLED)
            if trouble.fault not in (Fault.UNSUPPORTED, Fault.REJECTED) or not wire.learn_from(trouble):
                raise self._error_for(trouble)

    def post(self, path: str, body: Json, read: Callable[[Json], Read]) -> Read:
        """Another endpoint of the same server, such as its embeddings. Raises as `ask` does."""
        try:
            return self._post_patiently(path, body, read)
        except _Failed as failed:
            raise self._error_for(failed.trouble) from None

    def _post_patiently(self, path: str, body: Json, read: Callable[[Json], Read]) -> Read:
        began, failing_since, failures = time.monotonic(), None, 0
        while True:
            tried = time.monotonic()
            try:
                reply = self._post_once(path, body, read)
            except _Failed as failed:
                if failed.trouble.fault is not Fault.OUTAGE:
                    raise
                trouble = failed.trouble
            else:
                self._lost += tried - began
                self._has_replied = self._server.has_replied = True
                self._server.is_down = False
                return reply
            failing_since, failures = failing_since or time.monotonic(), failures + 1
            pause = self._pause(trouble, failures)
            too_late = min(failing_since + self._patience(trouble), self._deadline)
            if time.monotonic() + pause > too_late or failures == self._tries:
                self._server.is_down = True
                waited = time.monotonic() - began
                raise InfrastructureError(f"{self._url} was given up after {waited:.0f} s: {trouble.said}")
            self._log(f"Waiting {pause:.1f} s for the server: {trouble.said}")
            time.sleep(pause)

    def _pause(self, trouble: Trouble, failures: int) -> float:
        backoff = min(0.25 * 2.0 ** min(failures, 10), _LONGEST_PAUSE) * random.uniform(0.75, 1.25)
        if trouble.retry_after is None:
            return backoff
        return max(0.0 if self._tries else backoff, trouble.retry_after)

    def _patience(self, trouble: Trouble) -> float:
        never_reached = trouble.status == NO_ANSWER and not self._server.has_replied
        hopeless = never_reached or (self._server.is_down and trouble.status != 429)
        is_default = "patience" not in self._settings.model_fields_set
        return _SHORT_PATIENCE if hopeless and is_default else self._settings.patience

    def _post_once(self, path: str, body: Json, read: Callable[[Json], Read]) -> Read:
        response = self._response_to(path, body)
        try:
            self._record(self._call_of(response, body))  # a reply that broke off is paid for too
            if trouble := trouble_in(response):
                raise _Failed(trouble)
            return read(response)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            said = f"the reply to {path} is of no use ({error}): {shorten(str(response), 200)}"
            raise _Failed(Trouble(NO_ANSWER, said)) from None

    def _call_of(self, response: Json, body: Json) -> ModelCall:
        """A good reply is not thrown away for usage that cannot be read. Its cost is then unknown."""
        try:
            return ModelCall.of(response, body, self._url)
        except ValueError:
            return ModelCall.of(response | {"usage": None}, body, self._url)

    def _response_to(self, path: str, body: Json) -> Any:
        seconds = self._settings.request_timeout
        if not self._has_replied or self._lost > self._seconds / 10:  # then a timeout would be the server's doing
            seconds = max(min(seconds, self._deadline - time.monotonic()), 0.001)
        sdk = self._server.sdk
        timeout = type(sdk.timeout)(seconds, connect=min(seconds, 10))
        try:
            # Not the SDK's `create`, which checks every message against its types at every step.
            return sdk.post(path, body=body, cast_to=object, options={"timeout": timeout})
        except ValueError:
            raise _Failed(Trouble(NO_ANSWER, "the reply is not JSON")) from None
        except Exception as error:
            if trouble := trouble_of(error):
                raise _Failed(trouble) from None
            if providers_fault(error):
                raise _Failed(Trouble(NO_ANSWER, f"{error} ({error.__cause__})")) from None
            raise

    def _error_for(self, trouble: Trouble) -> Exception:
        url, model, said, fault = self._url, self._settings.model, trouble.said, trouble.fault
        if fault is Fault.OVERFLOW:
            return Overflow(said)
        if fault is Fault.OVER_RATE_LIMIT:
            return InfrastructureError(f"{fault.value}; set max_prompt_tokens: {said}")
        if fault is Fault.CREDIT:
            return OdysseyError(f"the account at {url} has no credit left, or its budget is spent: {said}")
        if fault is Fault.KEY:
            return OdysseyError(f"{url} refused the key ({self._settings.maker}_API_KEY, or api_key): {said}")
        if fault is Fault.MODEL:
            return OdysseyError(f"{url} has no model {model!r}: {said}")
        if trouble.status in (404, 405):
            return OdysseyError(f"{url} has no model {model!r}, or is not the base URL of that API: {said}")
        if _STALE_REASONING.search(trouble.words):
            return StaleReasoning(f"{url} refused the model's earlier reasoning: {said}")
        if self._server.has_replied and fault is not Fault.UNSUPPORTED:
            return InfrastructureError(f"{url} refused one request: {said}")
        for word, remedy in _REMEDIES.items():
            if word in said.lower():
                return OdysseyError(f"{url} refused the request (try --agent-arg {remedy}): {said}")
        return OdysseyError(f"{url} refused the request: {said}")
