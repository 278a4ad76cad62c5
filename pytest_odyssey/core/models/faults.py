"""This module decides why a model call failed, and so whether the failure is held against the agent.

The same rule serves the built-in agent, `odyssey generate`, the memory stores, and errors that users' agents raise.
Servers agree on no codes, so the rule also reads their words: those of OpenAI, Azure, Anthropic, Bedrock, Gemini, Groq,
DeepSeek, OpenRouter, LiteLLM, vLLM, Ollama and llama.cpp.
"""

import contextlib
import enum
import json
import re
import time
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from pytest_odyssey.core.plain_data import Json, shorten

NO_ANSWER = 0
"""The status of a call that the server never answered."""
AFTER_SUCCESS = 200
"""The status of an error that came in a stream or a body, once the server had said that all was well."""


class Fault(enum.Enum):
    """A fault is the cause of a failed model call. Its value is how the user is told of it."""

    OUTAGE = "the provider is down or busy"
    KEY = "the model's provider refused the key"
    CREDIT = "the account has no credit left, or its budget is spent"
    MODEL = "the provider has no such model"
    OVER_RATE_LIMIT = "one request is over the account's rate limit"
    OVERFLOW = "the prompt is too long for the model"
    FILTERED = "the provider's content filter refused"
    GARBLED = "the model's tool call could not be read"
    UNSUPPORTED = "the model does not take a part of the request"
    REJECTED = "the provider refused the request"

    @property
    def stops_run(self) -> bool:
        """Whether every further episode would meet it too."""
        return self in (Fault.KEY, Fault.CREDIT, Fault.MODEL)

    @property
    def is_the_providers(self) -> bool:
        """Whether the agent is not to blame."""
        return self.stops_run or self in (Fault.OUTAGE, Fault.OVER_RATE_LIMIT)


_CLIENT_CLOSED_REQUEST = 499  # a gateway's status, which `HTTPStatus` lacks
_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)
_ERROR_STATUS = re.compile(r"[45]\d\d")
_MAX_CHARACTERS_SEARCHED = 20_000
_BROKEN_OFF = ("error", "failed", "cancelled", "abort", "insufficient_system_resource", "network_error")
"""The finish reasons of a reply that the server could not complete."""

# Each pattern lists the phrases and codes, in lower case, in which servers report one cause.
_IN_FLIGHT = re.compile(r"in[ _-]flight")
_NO_CREDIT = re.compile(
    r"insufficient[ _](quota|credit|balance|funds)|credit[ _]balance|out of credits|requires more credits"
    r"|billing_(hard_limit|not_active|error)|budget[ _]?(has been |is )?exceeded|exceeded ?budget|key limit exceeded"
    r"|spend(ing)?[ _](limit|cap)|specified (workspace )?api usage limits"
)
_BAD_KEY = re.compile(
    r"api[ _-]?key (is )?(not valid|invalid|expired)|(invalid|incorrect|missing)[ _](x-)?api[ _-]?key|api_key_invalid"
    r"|expired ?token|security token|unrecognizedclient|authentication_error|organization has been disabled"
)
_NO_MODEL = re.compile(
    r"model_not_found|deployment ?not ?found|model_decommissioned|(invalid|unknown|not a valid|no such) model\b"
    r"|model identifier is invalid|model not exist"
    r"|\bmodels?\b[^\n]{0,100}(not found|does not exist|decommissioned|been (deprecated|retired)|end of its life)"
)
_OVERFLOW = re.compile(
    r"context[ _](length|size|window|limit)|maximum (model|prompt) length|(prompt|input) is too long|input token count"
    r"|string_above_max_length|reduce the length|request_too_large"
)
_FILTERED = re.compile(r"content[ _](filter|policy|management)|invalid_prompt|flagged|(safety|usage)[ _]polic")
_GARBLED = re.compile(r"tool_use_failed|(failed to parse|error parsing) (input|tool call)|does not match the expected")
_UNSUPPORTED = re.compile(r"unsupported|not supported|does not support|requires --")
_BUSY = re.compile(r"throttl|overloaded|rate[ _]limit|modelerrorexception|modelnotready")


@dataclass(frozen=True)
class Trouble:
    """This is the error that a server gave in place of a model's reply."""

    status: int
    """The HTTP status, or `NO_ANSWER`, or `AFTER_SUCCESS`."""
    said: str
    """The status and the server's message on one line, for people."""
    words: str = ""
    """The whole error in lower case, for the patterns to search: a gateway keeps the real cause deep inside it."""
    retry_after: float | None = None
    """How many seconds the server asks us to wait."""

    @classmethod
    def of(cls, status: int, body: object, headers: Any = None) -> "Trouble":
        """Read an error response. `body` is JSON values or text."""
        error = _error_in(body)
        message: object = error
        if isinstance(error, dict):
            message = _message_of(error)
            if status == AFTER_SUCCESS and _ERROR_STATUS.fullmatch(str(error.get("code"))):
                status = int(error["code"])
        one_line = " ".join(f"{status or ''} {message or ''}".split())
        whole_error = body if isinstance(body, str) else json.dumps(body, default=str)
        searched = whole_error[:_MAX_CHARACTERS_SEARCHED].lower()
        return cls(status, shorten(one_line, 500), searched, _retry_after(headers or {}))

    @property
    def fault(self) -> Fault:
        """The cause of this error. An error may pass several of the tests below, and then the first counts."""
        if self.status == NO_ANSWER:
            return Fault.OUTAGE
        return self._fault_of_account_or_server() or self._fault_of_request()

    def _fault_of_account_or_server(self) -> Fault | None:
        # A demand for payment is temporary if other requests in flight hold the credit, or if it says when to retry.
        if self.status == HTTPStatus.PAYMENT_REQUIRED and _IN_FLIGHT.search(self.words):
            return Fault.OUTAGE
        if _NO_CREDIT.search(self.words):
            return Fault.CREDIT
        if self.status == HTTPStatus.PAYMENT_REQUIRED:
            return Fault.CREDIT if self.retry_after is None else Fault.OUTAGE

        if self.status == HTTPStatus.TOO_MANY_REQUESTS and "request too large" in self.words:
            return Fault.OVER_RATE_LIMIT
        # Status 500 itself is decided last, since some servers give it for a bad request.
        if self.status in _WORTH_RETRYING or self.status > HTTPStatus.INTERNAL_SERVER_ERROR:
            return Fault.OUTAGE
        if self.status == HTTPStatus.UNAUTHORIZED or _BAD_KEY.search(self.words):
            return Fault.KEY
        return None

    def _fault_of_request(self) -> Fault:
        if self.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or _OVERFLOW.search(self.words):
            return Fault.OVERFLOW
        if _FILTERED.search(self.words):
            return Fault.FILTERED
        if _GARBLED.search(self.words):
            return Fault.GARBLED
        if _NO_MODEL.search(self.words) or (self.status == HTTPStatus.NOT_FOUND and "model" in self.words):
            return Fault.MODEL
        if self.status == HTTPStatus.FORBIDDEN:
            return Fault.KEY
        if _UNSUPPORTED.search(self.words):
            return Fault.UNSUPPORTED

        server_failed = self.status in (_CLIENT_CLOSED_REQUEST, HTTPStatus.INTERNAL_SERVER_ERROR)
        broke_midway = self.status == AFTER_SUCCESS and "invalid_request" not in self.words
        if server_failed or broke_midway or _BUSY.search(self.words):
            return Fault.OUTAGE
        return Fault.REJECTED


def _error_in(body: object) -> object:
    """Take the error out of whatever the response's body wraps it in."""
    if isinstance(body, list) and body:  # Gemini sends a list of one
        body = body[0]
    if isinstance(body, dict) and body.get("error"):
        return body["error"]
    return body


def _message_of(error: Json) -> str:
    """Return the error's message, followed by the provider's own error if a gateway has passed that on."""
    message = str(error.get("message") or error)
    metadata = error.get("metadata")
    if isinstance(metadata, dict) and metadata.get("raw"):
        return f"{message} {metadata['raw']}"
    return message


def trouble_in(response: Json) -> Trouble | None:
    """Find the error inside a response that came with status 200, in any wire format. Return None if all is well."""
    if response.get("error"):
        return Trouble.of(AFTER_SUCCESS, response["error"])
    finish = _part_with_finish_reason(response)
    if not isinstance(finish, dict):
        return None
    if finish.get("error"):
        return Trouble.of(AFTER_SUCCESS, finish["error"])
    reason = finish.get("finish_reason") or finish.get("status")
    if reason not in _BROKEN_OFF:
        return None
    # The model is at fault here, so it is reworded as an error that `_GARBLED` matches.
    if "malformed_function_call" in str(finish.get("native_finish_reason")).lower():
        return Trouble.of(HTTPStatus.BAD_REQUEST.value, "tool_use_failed")
    return Trouble.of(AFTER_SUCCESS, f"the reply broke off ({reason})")


def _part_with_finish_reason(response: Json) -> object:
    choices = response.get("choices")
    if isinstance(choices, list) and choices:
        return choices[0]
    # LangChain keeps it in the first of these, and Pydantic AI in the second.
    return response.get("response_metadata") or response.get("provider_details") or response


def _retry_after(headers: Any) -> float | None:
    """Read how many seconds to wait. A header may give milliseconds, seconds or a date."""
    from email.utils import parsedate_to_datetime

    with contextlib.suppress(ValueError):
        return float(headers.get("retry-after-ms", "")) / 1000
    with contextlib.suppress(ValueError):
        return float(headers.get("retry-after", ""))
    with contextlib.suppress(ValueError):
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    return None
