"""Which model is asked, where and how."""

import os
from typing import Any, Literal
from urllib.parse import urlsplit

import pydantic
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from pytest_odyssey.core.errors import OdysseyError

Api = Literal["chat", "responses", "messages"]

_MAKERS_URLS = {"OPENAI": "https://api.openai.com/v1", "ANTHROPIC": "https://api.anthropic.com"}
_OPENAIS_OWN_HOSTS = (".api.openai.com", ".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")


def model_arguments(name: str) -> dict[str, str]:
    """The settings that `openai:MODEL`, `anthropic:MODEL` or a bare `MODEL` stands for."""
    if name.startswith("anthropic:"):
        return {"model": name.removeprefix("anthropic:"), "api": "messages"}
    return {"model": name.removeprefix("openai:")}


class ModelSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)

    model: str
    api: Api | None = None
    base_url: str | None = None
    api_key: str | None = Field(None, repr=False)
    temperature: float | None = Field(None, ge=0)
    reasoning_effort: str | None = None
    max_tokens: PositiveInt | None = None
    extra: pydantic.Json[dict[str, Any]] | None = None
    patience: float = Field(300, ge=0)
    request_timeout: PositiveFloat = 600

    @property
    def maker(self) -> str:
        """How the names of its environment variables start."""
        return "ANTHROPIC" if self.api == "messages" else "OPENAI"

    @property
    def url(self) -> str:
        given = self.base_url or os.environ.get(f"{self.maker}_BASE_URL", "").strip()
        url = given.rstrip("/") or _MAKERS_URLS[self.maker]
        if not _is_address(url):
            wanted = "wanted one such as http://127.0.0.1:8080/v1"
            raise OdysseyError(f"the base URL ({self.maker}_BASE_URL) is {url!r}: {wanted}")
        # Anthropic's SDK adds the version itself, but a server's address is usually copied with it.
        return url.removesuffix("/v1") if self.api == "messages" else url

    @property
    def key(self) -> str:
        """A server of the user's own may need none."""
        maker = self.maker
        key = self.api_key or os.environ.get(f"{maker}_API_KEY", "").strip()
        if not key and self.url == _MAKERS_URLS[maker]:
            raise OdysseyError(f"there is no key: set {maker}_API_KEY, or {maker}_BASE_URL for a server of your own")
        if not (key.isascii() and key.isprintable()):
            raise OdysseyError("the key holds a character that no key has, such as a curly quote or a line break")
        return key or "none"

    @property
    def is_openais_own(self) -> bool:
        """Whether the server is OpenAI's or Azure's."""
        return f".{urlsplit(self.url).hostname}".endswith(_OPENAIS_OWN_HOSTS)

    @property
    def wire_format(self) -> Api:
        """OpenAI's current models take tools only on Responses. Most other servers know chat completions best."""
        return self.api or ("responses" if self.is_openais_own else "chat")


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
