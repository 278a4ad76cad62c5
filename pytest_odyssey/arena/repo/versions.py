"""Versions, the ranges that they lie in, and requirements as the original's `pip` reads them."""

import operator
import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

Operator = Literal["==", "!=", ">=", ">", "<=", "<"]

_TESTS = {
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
}
_OPERATOR = re.compile("==|>=|<=|>|<")
_NUMBER = re.compile(r"([0-9]+)(?:\.([0-9]+))?")


class Version(NamedTuple):
    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


Constraint = tuple[Operator, Version]


def within(version: Version, constraints: Iterable[Constraint]) -> bool:
    for sign, bound in constraints:  # noqa: SIM110 (this is the hottest loop, and all() takes twice as long)
        if not _TESTS[sign](version, bound):
            return False
    return True


def spelled(constraints: Iterable[Constraint]) -> str:
    return ",".join(f"{sign}{bound}" for sign, bound in constraints)


def read_version(text: str) -> Version:
    """From the first digits in the text: 1 is 1.0, and 1.2.3 is 1.2. Raises ValueError if there are none."""
    found = _NUMBER.search(text)
    if not found:
        raise ValueError(text)
    return Version(int(found[1]), int(found[2] or 0))


def read_requirement(word: str) -> tuple[str, list[Constraint]]:
    """Reading stops at a piece that begins with no operator. Raises ValueError for a piece with no version."""
    first = _OPERATOR.search(word)
    if not first:
        return word, []
    constraints: list[Constraint] = []
    for piece in word[first.start() :].split(","):
        if not (sign := _OPERATOR.match(piece)):
            break
        constraints.append((sign[0], read_version(piece)))  # type: ignore[arg-type]
    return word[: first.start()], constraints


def choose(versions: Sequence[Version], constraints: Sequence[Constraint]) -> Version | None:
    """Any `==` overrules the rest. Of two equal bounds, the first says whether the bound itself is allowed."""
    if exact := {bound for sign, bound in constraints if sign == "=="}:
        return exact.pop() if len(exact) == 1 and exact.issubset(versions) else None
    binding = []
    for tightest, signs in ((max, (">=", ">")), (min, ("<=", "<"))):
        if bounds := [constraint for constraint in constraints if constraint[0] in signs]:
            binding.append(tightest(bounds, key=operator.itemgetter(1)))
    return max((version for version in versions if within(version, binding)), default=None)
