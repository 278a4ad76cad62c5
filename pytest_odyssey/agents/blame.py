"""Finding a provider's fault in an agent's exception, through any wrapper or group.

Classes are known by name and attributes by convention, so that any SDK's exceptions count without being imported.
"""

import re
import traceback
from collections.abc import Iterator

from pytest_odyssey.core.models.faults import AFTER_SUCCESS, Fault, Trouble

_MODEL_LIBRARIES = {
    *("openai", "anthropic", "botocore", "google", "litellm", "groq", "mistralai", "cohere", "ollama"),
    *("agents", "pydantic_ai"),
}
_NETWORK_LIBRARIES = {"socket", "ssl", "http", "aiohttp"}
_OUTAGES = {
    "InfrastructureError",
    "APIConnectionError",  # openai, anthropic and their kin, timeouts included
    *("NetworkError", "TimeoutException", "RemoteProtocolError", "ProxyError"),  # httpx
    *("ClientConnectionError", "ClientPayloadError"),  # aiohttp
    *("HTTPClientError", "EndpointConnectionError", "ConnectTimeoutError"),  # botocore
    *("ReadTimeout", "ConnectTimeout", "ChunkedEncodingError", "ReadTimeoutError"),  # requests, urllib3
    *("ConnectionRefusedError", "ConnectionResetError", "ConnectionAbortedError", "IncompleteRead", "gaierror"),
    *("ModelConnectionError", "ModelUnavailableError", "ModelServerError", "ModelRateLimitError"),  # Pydantic AI
}
_NO_CREDENTIALS = {
    *("NoCredentialsError", "PartialCredentialsError", "TokenRetrievalError", "UnauthorizedSSOTokenError"),  # botocore
    *("DefaultCredentialsError", "RefreshError", "CredentialsError"),  # google-auth, anthropic
}
_NO_KEY = re.compile(r"missing credentials|api_key client option|could not resolve authentication|set the .\w+_api_key")
_OF_THE_NETWORK = re.compile(r"connect(ion)?\b|timed out|timeout|disconnected|name or service", re.IGNORECASE)
_PRINTED_STATUS = re.compile(r"(?:API Error|HTTP Error|Error code|\bstatus|status_code|statusCode)[:=]? ?([45]\d\d)\b")
_PRINTED_OUTAGE = re.compile(
    r"APIConnection\w*Error|APITimeoutError|API Error: (Connection|Unable to connect|Request timed out)"
    r"|stream disconnected before completion|experiencing high demand"
)


def causes(error: BaseException | None, seen: set[int] | None = None) -> Iterator[BaseException]:
    """The exception, what it was raised from or during, and the members of any group among those."""
    seen = set() if seen is None else seen
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    yield error
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for cause in (error.__cause__ if error.__suppress_context__ else error.__context__, *members):
        yield from causes(cause, seen)


def providers_fault(error: BaseException) -> tuple[Fault, BaseException] | None:
    """The fault, with the cause that shows it. None if the exception is the agent's own."""
    outage = None
    for cause in causes(error):
        fault = _fault_of(cause)
        if fault and fault.stops_run:
            return fault, cause
        if fault and fault.is_the_providers:
            outage = outage or (fault, cause)
    return outage


def printed_fault(output: str) -> Fault | None:
    """The provider's fault that a failed program's last output shows, as SDKs and coding agents print them."""
    statuses = _PRINTED_STATUS.findall(output)
    if statuses:
        trouble = Trouble.of(int(statuses[-1]), output)
        return trouble.fault if trouble.fault.is_the_providers and not _may_be_any_sites(trouble) else None
    by_words = Trouble.of(400, output.strip().rpartition("\n")[2]).fault
    if by_words in (Fault.KEY, Fault.CREDIT):
        return by_words
    return Fault.OUTAGE if _PRINTED_OUTAGE.search(output) else None


def trouble_of(error: BaseException) -> Trouble | None:
    """The server's answer that the exception stands for, if it stands for one."""
    response = getattr(error, "response", None)
    if isinstance(response, dict):  # botocore
        metadata = response.get("ResponseMetadata", {})
        status = metadata.get("HTTPStatusCode", AFTER_SUCCESS)
        return Trouble.of(status, str(error), metadata.get("HTTPHeaders")) if "Error" in response else None
    status = _status(error, response)
    if status is None:
        return None
    headers = getattr(response, "headers", None) or getattr(error, "headers", None)
    body = getattr(error, "body", None) or f"{error} {_text_of(error, response)}"
    return Trouble.of(status, body, headers if hasattr(headers, "get") else None)


def _fault_of(error: BaseException) -> Fault | None:
    names = {kind.__name__ for kind in type(error).__mro__}
    library = type(error).__module__.partition(".")[0]
    if library == "litellm" and type(error).__name__ == "APIConnectionError":
        # It is LiteLLM's name for all that it does not know, such as the agent's own malformed message.
        first_line = str(error).partition("\n")[0]
        return Fault.OUTAGE if _OF_THE_NETWORK.search(first_line) else None
    if names & {"BudgetExceededError", "ModelQuotaExceededError"} and library in _MODEL_LIBRARIES:
        return Fault.CREDIT
    if names & _NO_CREDENTIALS or (_raised_in(error) in _MODEL_LIBRARIES and _NO_KEY.search(str(error).lower())):
        return Fault.KEY
    if trouble := trouble_of(error):
        if library not in _MODEL_LIBRARIES and _may_be_any_sites(trouble):
            return None
        return trouble.fault
    is_network_timeout = isinstance(error, TimeoutError) and _raised_in(error) in _NETWORK_LIBRARIES
    if names & _OUTAGES or type(error).__name__ == "ConnectionError" or is_network_timeout:
        return Fault.OUTAGE
    return None


def _may_be_any_sites(trouble: Trouble) -> bool:
    """A page that an agent fetches for itself may be forbidden or missing, and that stops no run."""
    if trouble.status == 404:
        return not re.search(r"model(?![\w/.-])|model_not_found|/(completions|responses|messages)\b", trouble.words)
    return trouble.status == 403 and not re.search(r"\b(key|token|credits?|model)\b", trouble.words)


def _status(error: BaseException, response: object) -> int | None:
    """The HTTP status, wherever openai, httpx, requests, aiohttp, urllib or google-genai keep it."""
    if isinstance(error, SystemExit):
        return None
    for owner in (error, response):
        for name in ("status_code", "status", "code"):
            status = getattr(owner, name, None)
            if isinstance(status, int) and 400 <= status < 600:
                return int(status)
    # An error event in a stream: openai raises its bare base class, and anthropic one with the stream's own status.
    if type(error).__name__ in ("APIError", "APIStatusError", "APIResponseValidationError") and hasattr(error, "body"):
        return AFTER_SUCCESS
    return None


def _text_of(error: BaseException, response: object) -> str:
    """The body of the server's answer. urllib's exception is itself a file that holds it."""
    try:
        if type(error).__module__ == "urllib.error":
            return str(error.read(20_000), errors="replace")  # type: ignore[attr-defined]
        text = getattr(response, "text", "")
    except Exception:  # httpx raises for a stream that was never read
        return ""
    return text if isinstance(text, str) else ""


def _raised_in(error: BaseException) -> str:
    """The top-level package of the code that raised it."""
    package = ""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package
