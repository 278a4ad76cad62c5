"""This module keeps API keys and tokens out of everything that a run stores or shows."""

import os
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

HIDDEN = "[hidden]"

# A name whose last word says that it holds a secret, perhaps with a number: OPENAI_API_KEY, --token, password_2.
_SECRET_NAME = re.compile(
    r"(^|[_-])(api_?key|key|token|secret|password|passwd|credentials?|auth|authorization)([_-]\d+)?$", re.IGNORECASE
)
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")  # between the two words of accessToken

# Many keys start with sk-, but so may a name. A key has random characters, and is too long to be a short file name.
_WORD = r"(?:[^\W\d_]{1,15}\d{0,8}|\d{1,8}(?:[A-Za-z]\d{0,2})?)"  # sales, quarter1, 2025, 2025q1
_WORDS_AND_NUMBERS = rf"{_WORD}(?:[_-]+{_WORD})*(?![\w-])"  # the rest of sk-sales-2025-quarter1
_SHORT_FILE_NAME = r"[\w-]{1,31}\.[a-z]{3,4}\b"  # the rest of sk-a81f3c2e9b7d4f60.xlsx

# These are secrets by their shape alone, wherever they come from.
_SK_KEY = rf"\bsk-(?!{_WORDS_AND_NUMBERS}|{_SHORT_FILE_NAME})[\w-]{{16,}}"
_LOGIN_IN_URL = r"(?<=://)[^\s/:@]{1,200}:[^\s/@]{1,200}(?=@)"  # what stands before the @ of a URL
_BEARER_TOKEN = r"(?<=Bearer )[\w.~+/-]{16,}"

_NAMED_IN_COMMAND = re.compile(
    r"""
      (?P<name>[\w-]+)   =   ["']? (?P<value>[^\s"'&]+)             # KEY=value, --key="value", or ?key=value in a URL
    | (?P<flag>--[\w-]+) \s+ ["']? (?P<argument>[^\s"'-][^\s"']*)   # --key value
    """,
    re.VERBOSE,
)


@cache  # every episode asks this about every environment variable
def is_secret_name(name: str) -> bool:
    """Say whether a variable, an argument or a header of this name is likely to hold a secret."""
    return bool(_SECRET_NAME.search(_WORD_BOUNDARY.sub("_", name)))


def environment_variables() -> dict[str, str]:
    """Copy the environment variables, safely on any thread.

    `os.environ.copy` raises if pytest removes `PYTEST_CURRENT_TEST` just then.
    """
    variables = {}
    for name in os.environ:
        value = os.environ.get(name)
        if value is not None:
            variables[name] = value
    return variables


class Secrets:
    """This hides the secrets among the environment variables, the agent's arguments and the agent's command line."""

    def __init__(self, agent: str = "", arguments: Mapping[str, str] | None = None) -> None:
        named_values = list(environment_variables().items())
        if arguments:
            named_values += arguments.items()
        for match in _NAMED_IN_COMMAND.finditer(agent):
            named_values.append((match["name"] or match["flag"], match["value"] or match["argument"]))

        secrets = {value for name, value in named_values if is_secret_name(name) and _is_worth_hiding(value)}
        # The longest come first, so that a secret which contains another is hidden whole.
        literals = [re.escape(secret) for secret in sorted(secrets, key=len, reverse=True)]
        self._pattern = re.compile("|".join([*literals, _SK_KEY, _LOGIN_IN_URL, _BEARER_TOKEN]))

    def hide(self, value: Any) -> Any:
        """Return the JSON value with every secret in it replaced."""
        if isinstance(value, str):
            return self._pattern.sub(HIDDEN, value)
        if isinstance(value, dict):
            return {self.hide(key): self.hide(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.hide(item) for item in value]
        return value


def _is_worth_hiding(value: str) -> bool:
    """Say whether the value is long enough to be a real secret.

    A stand-in such as `password` or `EMPTY` protects nothing, and hiding it would mangle ordinary text.
    """
    looks_ordinary = value.isalpha() or value.isdigit()
    shortest = 16 if looks_ordinary else 8
    return len(value) >= shortest
