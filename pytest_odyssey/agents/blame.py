"""This module decides who is to blame for an exception: the model's provider, as in an outage, or the agent.

It knows exception classes by name and their attributes by convention, so that it need not import any SDK.
"""

import re
import traceback
from collections.abc import Iterator
from http import HTTPStatus

from pytest_odyssey.core.models.faults import AFTER_SUCCESS, Fault, Trouble

_MODEL_LIBRARIES = {
    "agents",  # the OpenAI Agents SDK
    "anthropic",
    "botocore",
    "cohere",
    "google",
    "groq",
    "litellm",
    "mistralai",
    "ollama",
    "openai",
    "pydantic_ai",
}
_NETWORK_LIBRARIES = {"socket", "ssl", "http", "aiohttp"}

_OUTAGE_CLASSES = {
    # this package
    "InfrastructureError",
    # openai, anthropic and SDKs like them, where it covers timeouts too
    "APIConnectionError",
    # httpx
    "NetworkError",
    "TimeoutException",
    "RemoteProtocolError",
    "ProxyError",
    # aiohttp
    "ClientConnectionError",
    "ClientPayloadError",
    # botocore
    "HTTPClientError",
    "EndpointConnectionError",
    "ConnectTimeoutError",
    # requests and urllib3
    "ReadTimeout",
    "ConnectTimeout",
    "ChunkedEncodingError",
    "ReadTimeoutError",
    # the standard library
    "ConnectionRefusedError",
    "ConnectionResetError",
    "ConnectionAbortedError",
    "IncompleteRead",
    "gaierror",
    # Pydantic AI
    "ModelConnectionError",
    "ModelUnavailableError",
    "ModelServerError",
    "ModelRateLimitError",
}
_NO_CREDENTIALS_CLASSES = {
    # botocore
    "NoCredentialsError",
    "PartialCredentialsError",
    "TokenRetrievalError",
    "UnauthorizedSSOTokenError",
    # google-auth and anthropic
    "DefaultCredentialsError",
    "RefreshError",
    "CredentialsError",
}
_NO_CREDIT_CLASSES = {"BudgetExceededError", "ModelQuotaExceededError"}
_STREAM_ERROR_CLASSES = {"APIError", "APIStatusError", "APIResponseValidationError"}
"""For an error event in a stream, openai raises its bare base class, and anthropic one with the stream's status 200."""

# How an SDK says that it has no key, in lower case: "set the `openai_api_key` environment variable".
_NO_KEY = re.compile(r"missing credentials|api_key client option|could not resolve authentication|set the .\w+_api_key")
# A message about the network: "Connection refused", "Name or service not known".
_NETWORK_WORDS = re.compile(r"connect(ion)?\b|timed out|timeout|disconnected|name or service", re.IGNORECASE)
# An HTTP error status in a program's output: "API Error: 529 Overloaded", "last status: 429".
_PRINTED_STATUS = re.compile(r"(?:API Error|HTTP Error|Error code|\bstatus|status_code|statusCode)[:=]? ?([45]\d\d)\b")
# An outage in the output of an SDK, of Claude Code or of Codex: "openai.APIConnectionError: Connection error."
_PRINTED_OUTAGE = re.compile(
    r"APIConnection\w*Error|APITimeoutError|API Error: (Connection|Unable to connect|Request timed out)"
    r"|stream disconnected before completion|experiencing high demand"
)
# A 404 that is about a model or its endpoint: "The model `m` does not exist", "/chat/completions".
_ABOUT_A_MODEL = re.compile(r"model(?![\w/.-])|model_not_found|/(completions|responses|messages)\b")
# A 403 that is about the account: "The security token included in the request is expired".
_ABOUT_THE_ACCOUNT = re.compile(r"\b(key|token|credits?|model)\b")

_ERROR_STATUSES = range(400, 600)
_MAX_BODY_BYTES = 20_000


def causes(error: BaseException | None, visited: set[int] | None = None) -> Iterator[BaseException]:
    """Yield the exception, whatever it was raised from or during, and the members of any group among those."""
    if visited is None:
        visited = set()
    if error is None or id(error) in visited:
        return
    visited.add(id(error))
    yield error

    earlier = error.__cause__ if error.__suppress_context__ else error.__context__
    yield from causes(earlier, visited)
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from causes(member, visited)


def providers_fault(error: BaseException) -> tuple[Fault, BaseException] | None:
    """Return the provider's fault behind an exception, with the cause that shows it, or None if there is none.

    If there are several, one that stops the whole run, such as a refused key, wins over an outage.
    """
    first_outage = None
    for cause in causes(error):
        fault = _fault_of(cause)
        if fault is None:
            continue
        if fault.stops_run:
            return fault, cause
        if fault.is_the_providers and first_outage is None:
            first_outage = (fault, cause)
    return first_outage


def printed_fault(output: str) -> Fault | None:
    """Return the provider's fault that a failed program's output shows, as SDKs and coding agents print them."""
    if statuses := _PRINTED_STATUS.findall(output):
        trouble = Trouble.of(int(statuses[-1]), output)
        if trouble.fault.is_the_providers and not _may_come_from_any_site(trouble):
            return trouble.fault
        return None

    # With no status, judge the last line as if it were the body of a response with status 400.
    last_line = output.strip().split("\n")[-1]
    fault = Trouble.of(HTTPStatus.BAD_REQUEST.value, last_line).fault
    if fault in (Fault.KEY, Fault.CREDIT):
        return fault
    return Fault.OUTAGE if _PRINTED_OUTAGE.search(output) else None


def trouble_of(error: BaseException) -> Trouble | None:
    """Return the server's error response that the exception stands for, or None if it stands for none."""
    response = getattr(error, "response", None)
    if isinstance(response, dict):  # botocore
        if "Error" not in response:
            return None
        metadata = response.get("ResponseMetadata", {})
        return Trouble.of(metadata.get("HTTPStatusCode", AFTER_SUCCESS), str(error), metadata.get("HTTPHeaders"))

    status = _http_status(error, response)
    if status is None:
        return None
    headers = getattr(response, "headers", None) or getattr(error, "headers", None)
    body = getattr(error, "body", None) or f"{error} {_response_text(error, response)}"
    return Trouble.of(status, body, headers if hasattr(headers, "get") else None)


def _fault_of(error: BaseException) -> Fault | None:
    """Classify one exception, without looking at its causes."""
    class_name = type(error).__name__
    class_names = {base.__name__ for base in type(error).__mro__}
    library = _top_package(type(error).__module__)

    if library == "litellm" and class_name == "APIConnectionError":
        # LiteLLM raises this for all that it does not know, such as the agent's own malformed message.
        first_line = str(error).split("\n")[0]
        return Fault.OUTAGE if _NETWORK_WORDS.search(first_line) else None
    if class_names & _NO_CREDIT_CLASSES and library in _MODEL_LIBRARIES:
        return Fault.CREDIT
    if class_names & _NO_CREDENTIALS_CLASSES:
        return Fault.KEY
    if _raising_package(error) in _MODEL_LIBRARIES and _NO_KEY.search(str(error).lower()):
        return Fault.KEY

    if trouble := trouble_of(error):
        if library not in _MODEL_LIBRARIES and _may_come_from_any_site(trouble):
            return None
        return trouble.fault

    # Not every subclass of ConnectionError counts: a BrokenPipeError is usually the agent's own.
    if class_names & _OUTAGE_CLASSES or class_name == "ConnectionError":
        return Fault.OUTAGE
    if isinstance(error, TimeoutError) and _raising_package(error) in _NETWORK_LIBRARIES:
        return Fault.OUTAGE
    return None


def _may_come_from_any_site(trouble: Trouble) -> bool:
    """Return whether this could be a forbidden or missing page that the agent fetched, which must stop no run."""
    if trouble.status == HTTPStatus.NOT_FOUND:
        return not _ABOUT_A_MODEL.search(trouble.words)
    if trouble.status == HTTPStatus.FORBIDDEN:
        return not _ABOUT_THE_ACCOUNT.search(trouble.words)
    return False


def _http_status(error: BaseException, response: object) -> int | None:
    """Find the HTTP status, wherever openai, httpx, requests, aiohttp, urllib or google-genai keep it."""
    if isinstance(error, SystemExit):  # its `code` is an exit status
        return None
    for owner in (error, response):
        for attribute in ("status_code", "status", "code"):
            status = getattr(owner, attribute, None)
            if isinstance(status, int) and status in _ERROR_STATUSES:
                return int(status)
    if type(error).__name__ in _STREAM_ERROR_CLASSES and hasattr(error, "body"):
        return AFTER_SUCCESS  # the status of an error that came after the server had answered 200
    return None


def _response_text(error: BaseException, response: object) -> str:
    """Return the body of the server's response, or "" if it cannot be had."""
    try:
        if type(error).__module__ == "urllib.error":  # the exception is itself a file that holds the body
            return str(error.read(_MAX_BODY_BYTES), errors="replace")  # type: ignore[attr-defined]
        text = getattr(response, "text", "")
    except Exception:  # httpx raises for a stream that was never read
        return ""
    return text if isinstance(text, str) else ""


def _raising_package(error: BaseException) -> str:
    """Return the top-level package of the code that raised the exception."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if not frames:
        return ""
    return _top_package(str(frames[-1].f_globals.get("__name__")))


def _top_package(module_name: str) -> str:
    return module_name.split(".")[0]
