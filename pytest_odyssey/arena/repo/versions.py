"""Handles versions, constraints on them, and requirements such as "lib>=1.0,<2.0", as OdysseyArena's `pip` does."""

import operator
import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, cast

Operator = Literal["==", "!=", ">=", ">", "<=", "<"]

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
}
_REQUIREMENT_OPERATOR = re.compile("==|>=|<=|>|<")  # "!=" may stand in an instance's file, but not in a command
_MAJOR_AND_MINOR = re.compile(r"([0-9]+)(?:\.([0-9]+))?")  # "1.2", or just "1"


class Version(NamedTuple):
    """A version has two numbers, and compares as a tuple, so that 1.10 is newer than 1.2."""

    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


Constraint = tuple[Operator, Version]
"""An operator and its bound, such as (">=", Version(1, 2))."""


def satisfies(version: Version, constraints: Iterable[Constraint]) -> bool:
    """Say whether the version meets all the constraints."""
    for sign, bound in constraints:  # noqa: SIM110 (this is the hottest loop, and all() takes twice as long)
        if not _COMPARISONS[sign](version, bound):
            return False
    return True


def format_constraints(constraints: Iterable[Constraint]) -> str:
    """Write constraints as in a requirement: ">=1.0,<2.0"."""
    return ",".join(f"{sign}{bound}" for sign, bound in constraints)


def format_versions(versions: Iterable[Version]) -> str:
    """List versions for a message: "1.0, 1.1, 2.0"."""
    return ", ".join(map(str, versions))


def read_version(text: str) -> Version:
    """Read the first number in the text, so that "1" is 1.0 and ">=1.2.3" is 1.2. Raises ValueError if it has none."""
    match = _MAJOR_AND_MINOR.search(text)
    if not match:
        raise ValueError(text)
    major, minor = match.groups(default="0")
    return Version(int(major), int(minor))


def read_requirement(requirement: str) -> tuple[str, list[Constraint]]:
    """Split a requirement into the package's name and its constraints.

    Reading stops at a piece that begins with no operator. Raises ValueError for a piece that has no version.
    """
    first_operator = _REQUIREMENT_OPERATOR.search(requirement)
    if not first_operator:
        return requirement, []
    name = requirement[: first_operator.start()]
    constraints: list[Constraint] = []
    for piece in requirement[first_operator.start() :].split(","):
        sign = _REQUIREMENT_OPERATOR.match(piece)
        if not sign:
            break
        constraints.append((cast(Operator, sign.group()), read_version(piece)))
    return name, constraints


def choose(versions: Sequence[Version], constraints: Sequence[Constraint]) -> Version | None:
    """Return the version that `pip install` takes, which is the newest that fits. None if none fits.

    Two oddities are OdysseyArena's. An `==` overrules all other constraints. And only the tightest bound on each side
    counts, so of ">=1.0,>1.0" it is the first that decides about 1.0 itself.
    """
    exact_versions = {bound for sign, bound in constraints if sign == "=="}
    if len(exact_versions) > 1:
        return None
    if exact_versions:
        [exact] = exact_versions
        return exact if exact in versions else None

    lower_bounds = [(sign, bound) for sign, bound in constraints if sign in (">=", ">")]
    upper_bounds = [(sign, bound) for sign, bound in constraints if sign in ("<=", "<")]
    tightest: list[Constraint] = []
    if lower_bounds:
        tightest.append(max(lower_bounds, key=_bound_of))
    if upper_bounds:
        tightest.append(min(upper_bounds, key=_bound_of))
    return max((version for version in versions if satisfies(version, tightest)), default=None)


def _bound_of(constraint: Constraint) -> Version:
    _, bound = constraint
    return bound
