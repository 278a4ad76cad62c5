"""These functions read an option's value from the text that the user typed.

A reader raises ValueError with a description of what it takes. `Options.read` shows that after the word "wanted".
"""

import math
from collections.abc import Callable


def _number(kind: Callable[[str], float], low: float, high: float, wanted: str) -> Callable[[str], float]:
    """Make a reader for a finite number from `low` to `high`."""

    def read(typed: str) -> float:
        try:
            number = kind(typed)
        except ValueError:
            raise ValueError(wanted) from None
        if not low <= number <= high or number == math.inf:
            raise ValueError(wanted)
        return number

    return read


count = _number(int, 1, 10**9, "a whole number from 1 to 1000000000")
trials = _number(int, 1, 1000, "a whole number from 1 to 1000")
concurrency = _number(int, 1, 4096, "a whole number from 1 to 4096")
history_length = _number(int, 1, 10**6, "a whole number of tokens, up to 1000000")
seconds = _number(float, 0.001, 10**6, "a number of seconds above 0, and at most 1000000")
amount = _number(float, 0, math.inf, "a number from 0, such as 2.50")
ratio = _number(float, 0.001, math.inf, "a multiple of the baseline's cost, such as 1.25")
rate = _number(float, 0, 1, "a rate from 0 to 1, such as 0.8")


def one_of(*choices: str) -> Callable[[str], str]:
    """Make a reader for one of these words, in upper or lower case."""

    def read(typed: str) -> str:
        word = typed.strip().lower()
        if word not in choices:
            raise ValueError(f"{', '.join(choices[:-1])} or {choices[-1]}")
        return word

    return read


def text(typed: str) -> str:
    if not typed.strip():
        raise ValueError("a value; is a variable unset?")
    return typed.strip()


def pair(typed: str) -> tuple[str, str]:
    key, equals, value = typed.partition("=")
    if not equals or not key.strip().isidentifier():
        raise ValueError("KEY=VALUE, where KEY is a Python name")
    return key.strip(), value


def price(typed: str) -> tuple[float, ...]:
    wanted = "two to four prices per million tokens (input, output, cached, cache-written), such as 2,10,0.20"
    try:
        prices = tuple(map(amount, typed.split(",")))
    except ValueError:
        raise ValueError(wanted) from None
    if not 2 <= len(prices) <= 4:
        raise ValueError(wanted)
    return prices


def memory_price(typed: str) -> tuple[float, float, float]:
    try:
        embedding, price_in, price_out = map(amount, typed.split(","))
    except ValueError:
        raise ValueError("three prices per million tokens, such as 0.13,2.50,10") from None
    return embedding, price_in, price_out


def observation_parts(typed: str) -> str:
    """Read what to add to a browser's observations. The parts are sorted, so their typed order does not matter."""
    parts = {part.strip() for part in typed.lower().split(",")}
    unknown = parts - {"html", "screenshot", "marks"}
    has_two_images = "screenshot" in parts and "marks" in parts
    if unknown or has_two_images:
        raise ValueError("html, screenshot or marks, or html with one of the others, such as html,marks")
    return ",".join(sorted(parts))


def shard(typed: str) -> tuple[int, int]:
    index, _, total = typed.partition("/")
    if not (index.isdecimal() and total.isdecimal() and 1 <= int(index) <= int(total)):
        raise ValueError("I/N with I from 1 to N, such as 2/4")
    return int(index), int(total)
