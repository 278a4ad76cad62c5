"""These settings say which model is asked, on which server, and with what parameters."""

import os
from typing import Any, Literal
from urllib.parse import urlsplit

import pydantic
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from pytest_odyssey.core.errors import OdysseyError

Api = Literal["chat", "responses", "messages"]

_DEFAULT_URLS = {"OPENAI": "https://api.openai.com/v1", "ANTHROPIC": "https://api.anthropic.com"}
_OPENAIS_OWN_HOSTS = (".api.openai.com", ".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")


def model_arguments(name: str) -> dict[str, str]:
    """Return the settings that `openai:MODEL`, `anthropic:MODEL` or a bare `MODEL` stands for."""
    if name.startswith("anthropic:"):
        return {"model": name.removeprefix("anthropic:"), "api": "messages"}
    return {"model": name.removeprefix("openai:")}


class ModelSettings(BaseModel):
    """The fields are what the user gave. The properties fill in the rest from the environment and the defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)

    model: str
    api: Api | None = None
    base_url: str | None = None
    api_key: str | None = Field(None, repr=False)
    temperature: float | None = Field(None, ge=0)
    reasoning_effort: str | None = None
    max_tokens: PositiveInt | None = None
    extra: pydantic.Json[dict[str, Any]] | None = None
    """Further fields for the body of each request."""
    patience: float = Field(300, ge=0)
    """For how many seconds an outage is waited out."""
    request_timeout: PositiveFloat = 600
    """How many seconds one request may take."""

    @property
    def variable_prefix(self) -> str:
        """The start of the names of the environment variables for the key and the URL."""
        return "ANTHROPIC" if self.api == "messages" else "OPENAI"

    @property
    def url(self) -> str:
        """The server's base URL. Raises OdysseyError if it is malformed."""
        variable = f"{self.variable_prefix}_BASE_URL"
        configured = self.base_url or os.environ.get(variable, "").strip()
        url = configured.rstrip("/") or _DEFAULT_URLS[self.variable_prefix]
        if not _is_http_url(url):
            raise OdysseyError(f"the base URL ({variable}) is {url!r}: wanted one such as http://127.0.0.1:8080/v1")
        # Anthropic's SDK adds the version itself, but a server's address is usually copied with it.
        return url.removesuffix("/v1") if self.api == "messages" else url

    @property
    def key(self) -> str:
        """The API key. Raises OdysseyError if it is malformed, or missing for a provider's own server."""
        prefix = self.variable_prefix
        key = self.api_key or os.environ.get(f"{prefix}_API_KEY", "").strip()
        if not key and self.url == _DEFAULT_URLS[prefix]:
            raise OdysseyError(f"there is no key: set {prefix}_API_KEY, or {prefix}_BASE_URL for a server of your own")
        if not (key.isascii() and key.isprintable()):
            raise OdysseyError("the key holds a character that no key has, such as a curly quote or a line break")
        return key or "none"  # the user's own server may need no key, but the SDKs insist on one

    @property
    def is_openais_own(self) -> bool:
        """Whether the server is OpenAI's or Azure's."""
        return f".{urlsplit(self.url).hostname}".endswith(_OPENAIS_OWN_HOSTS)

    @property
    def wire_format(self) -> Api:
        """The API to use. OpenAI's current models take tools only on its Responses API. Other servers get chat."""
        if self.api:
            return self.api
        return "responses" if self.is_openais_own else "chat"


def _is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        port = parts.port  # raises if it is no number, or out of range
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and port != 0
