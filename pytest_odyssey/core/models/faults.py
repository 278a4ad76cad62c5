"""Whose fault a failed model call is. The reference agent, the generators, the stores and every ending go by this.

Servers agree on no codes, so the rule also reads their words: those of OpenAI, Azure, Anthropic, Bedrock, Gemini, Groq,
DeepSeek, OpenRouter, LiteLLM, vLLM, Ollama and llama.cpp.
"""

import contextlib
import enum
import json
import re
import time
from dataclasses import dataclass
from typing import Any

from pytest_odyssey.core.plain_data import Json, shorten

NO_ANSWER = 0
"""The status of a call that the server never answered."""
AFTER_SUCCESS = 200
"""The status of an error that came in a stream or a body, once the server had said that all was well."""


class Fault(enum.Enum):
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
        """Every further episode would meet it too."""
        return self in (Fault.KEY, Fault.CREDIT, Fault.MODEL)

    @property
    def is_the_providers(self) -> bool:
        return self.stops_run or self in (Fault.OUTAGE, Fault.OVER_RATE_LIMIT)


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
    """What came in place of a model's reply."""

    status: int
    said: str
    """For people."""
    words: str = ""
    """All of the error, in lower case: a gateway keeps the real cause deep inside it."""
    retry_after: float | None = None

    @classmethod
    def of(cls, status: int, body: object, headers: Any = None) -> "Trouble":
        """`body` is the error as JSON values or as text."""
        error = body[0] if isinstance(body, list) and body else body  # Gemini's is a list of one
        if isinstance(error, dict) and error.get("error"):
            error = error["error"]
        message: object = error
        if isinstance(error, dict):
            metadata = error.get("metadata")
            cause = metadata.get("raw") if isinstance(metadata, dict) else None
            message = f"{error.get('message') or error} {cause or ''}"
            if status == AFTER_SUCCESS and re.fullmatch(r"[45]\d\d", str(error.get("code"))):
                status = int(error["code"])
        said = shorten(" ".join(f"{status or ''} {message or ''}".split()), 500)
        words = body if isinstance(body, str) else json.dumps(body, default=str)
        return cls(status, said, words[:20_000].lower(), _retry_after(headers or {}))

    @property
    def fault(self) -> Fault:
        if self.status == NO_ANSWER:
            return Fault.OUTAGE
        return self._of_the_account() or self._of_the_request()

    def _of_the_account(self) -> Fault | None:
        status, words = self.status, self.words
        if status == 402 and _IN_FLIGHT.search(words):
            return Fault.OUTAGE
        if _NO_CREDIT.search(words):
            return Fault.CREDIT
        if status == 402:
            return Fault.CREDIT if self.retry_after is None else Fault.OUTAGE
        if status == 429 and "request too large" in words:
            return Fault.OVER_RATE_LIMIT
        if status in (408, 409, 429) or status > 500:
            return Fault.OUTAGE
        if status == 401 or _BAD_KEY.search(words):
            return Fault.KEY
        return None

    def _of_the_request(self) -> Fault:
        status, words = self.status, self.words
        if status == 413 or _OVERFLOW.search(words):
            return Fault.OVERFLOW
        if _FILTERED.search(words):
            return Fault.FILTERED
        if _GARBLED.search(words):
            return Fault.GARBLED
        if _NO_MODEL.search(words) or (status == 404 and "model" in words):
            return Fault.MODEL
        if status == 403:
            return Fault.KEY
        if _UNSUPPORTED.search(words):
            return Fault.UNSUPPORTED
        broke_midway = status == AFTER_SUCCESS and "invalid_request" not in words
        if status in (499, 500) or broke_midway or _BUSY.search(words):
            return Fault.OUTAGE
        return Fault.REJECTED


def trouble_in(response: Json) -> Trouble | None:
    """The error inside a response that came with status 200, in any wire format."""
    if response.get("error"):
        return Trouble.of(AFTER_SUCCESS, response["error"])
    choices = response.get("choices")
    if isinstance(choices, list) and choices:
        ending = choices[0]
    else:  # LangChain and Pydantic AI keep it apart
        ending = response.get("response_metadata") or response.get("provider_details") or response
    if not isinstance(ending, dict):
        return None
    if ending.get("error"):
        return Trouble.of(AFTER_SUCCESS, ending["error"])
    reason = ending.get("finish_reason") or ending.get("status")
    if reason in ("error", "failed", "cancelled", "abort", "insufficient_system_resource", "network_error"):
        if "malformed_function_call" in str(ending.get("native_finish_reason")).lower():
            return Trouble.of(400, "tool_use_failed")
        return Trouble.of(AFTER_SUCCESS, f"the reply broke off ({reason})")
    return None


def _retry_after(headers: Any) -> float | None:
    from email.utils import parsedate_to_datetime

    with contextlib.suppress(ValueError):
        return float(headers.get("retry-after-ms", "")) / 1000
    with contextlib.suppress(ValueError):
        return float(headers.get("retry-after", ""))
    with contextlib.suppress(ValueError):
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    return None
