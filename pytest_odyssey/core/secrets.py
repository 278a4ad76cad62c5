"""Keeping keys and tokens out of everything that a run stores."""

import os
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

HIDDEN = "[hidden]"

_SECRET_NAME = re.compile(
    r"(^|[_-])(api_?key|key|token|secret|password|passwd|credentials?|auth|authorization)([_-]\d+)?$", re.IGNORECASE
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# A key has random characters. What is made of words and numbers, as sk-sales-2025-quarter1 is, or is short and ends
# like a file, is a name.
_WORD = r"(?:[^\W\d_]{1,15}\d{0,8}|\d{1,8}(?:[A-Za-z]\d{0,2})?)"
_NAME_AFTER_SK = rf"{_WORD}(?:[_-]+{_WORD})*(?![\w-])|[\w-]{{1,31}}\.[a-z]{{3,4}}\b"
_SECRET_SHAPES = (
    rf"\bsk-(?!{_NAME_AFTER_SK})[\w-]{{16,}}",
    r"(?<=://)[^\s/:@]{1,200}:[^\s/@]{1,200}(?=@)",
    r"(?<=Bearer )[\w.~+/-]{16,}",
)
_NAMED_IN_COMMAND = re.compile(r"""([\w-]+)=["']?([^\s"'&]+)|(--[\w-]+)\s+["']?([^\s"'-][^\s"']*)""")


@cache  # every episode asks it of every variable
def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(_CAMEL_HUMP.sub("_", name)))


def environment_variables() -> dict[str, str]:
    """A copy that any thread may take. `os.environ.copy` raises if pytest removes its variable just then."""
    return {name: value for name in os.environ if (value := os.environ.get(name)) is not None}


class Secrets:
    """The secret values among the environment's variables, the agent's arguments and its command line."""

    def __init__(self, agent: str = "", arguments: Mapping[str, str] | None = None) -> None:
        named = [*environment_variables().items(), *(arguments or {}).items()]
        named += [(a or b, x or y) for a, x, b, y in _NAMED_IN_COMMAND.findall(agent)]
        values = {value for name, value in named if is_secret_name(name) and _unlike_a_word(value)}
        longest_first = sorted(values, key=len, reverse=True)
        self._pattern = re.compile("|".join([*map(re.escape, longest_first), *_SECRET_SHAPES]))

    def hide(self, value: Any) -> Any:
        """The JSON value with every secret in it replaced."""
        if isinstance(value, str):
            return self._pattern.sub(HIDDEN, value)
        if isinstance(value, dict):
            return {self.hide(key): self.hide(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.hide(item) for item in value]
        return value


def _unlike_a_word(value: str) -> bool:
    """A stand-in such as `password` or `EMPTY` protects nothing, and hiding it would mangle ordinary text."""
    return len(value) >= (16 if value.isalpha() or value.isdigit() else 8)
