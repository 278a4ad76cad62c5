"""WorkArena++'s sampling: rounds of draws from buckets of like workflows, so that no large family swamps a score."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.seed import Seed

LEVEL_1_INSTANCES = 10
_STATISTICS = ("mean", "median", "mode")


class Bucket(NamedTuple):
    weight: int
    """How many of its workflows each round draws."""
    holds: Mapping[str, tuple[object, ...]]
    """The values that its workflows have, for the family and for some of the family's axes."""


def _bucket(weight: int, family: str, **axes: object) -> Bucket:
    given = {"family": family, **axes}
    return Bucket(weight, {name: each if isinstance(each, tuple) else (each,) for name, each in given.items()})


_SMALL_PLANS = [_bucket(9, "duplicate-problems"), _bucket(3, "workload-balancing"), _bucket(6, "incident-assignment")]
_SCHEDULES = [
    _bucket(1, "change-scheduling", changes=changes, rules=rules)
    for changes in (2, 3)
    for rules in (("basic", "basic-varied"), ("priority", "priority-varied", "tight", "tight-priority-varied"))
]
_RETRIEVAL = [
    _bucket(1, "extreme-restock"),
    *(_bucket(1, "extreme-create", table=table) for table in ("incident", "problem")),
    *(_bucket(1, "extreme-filter", figure=figure) for figure in ("minimum", "maximum")),
    *(_bucket(1, family) for family in ("extreme-request", "warranty", "repeat-order")),
]
_DATA_DRIVEN = [
    _bucket(12, "duplicate-expenses"),
    _bucket(28, "investment"),
    *(_bucket(3, "statistic-create", table=table) for table in ("incident", "problem")),
    *(_bucket(1, f"statistic-{job}", figure=each) for job in ("restock", "filter", "request") for each in _STATISTICS),
]
_JOBS = ("create", "order", "filter", "sort")
_MEMORIZATION = [
    *(_bucket(1, "navigate", job=kind) for kind in _JOBS),
    _bucket(1, "offboarding"),
    _bucket(1, "onboarding"),
]
_INFEASIBLE = [_bucket(1, "infeasible", job=kind, case=case) for kind in _JOBS for case in (1, 2)]

# For each skill, the number of rounds and the buckets. People get one workflow from each bucket, whatever its weight.
_CURRICULA = {
    "agent": [(2, _SMALL_PLANS + _SCHEDULES), (7, _RETRIEVAL), (1, _DATA_DRIVEN), (8, _MEMORIZATION), (4, _INFEASIBLE)],
    "human": [
        (2, [*_SMALL_PLANS, _bucket(1, "change-scheduling")]),
        (1, _RETRIEVAL),
        (1, _DATA_DRIVEN),
        (2, _MEMORIZATION),
        (1, _INFEASIBLE),
    ],
}


def instances(workflows: Mapping[str, Mapping[str, object]], curriculum: str, seed: Seed) -> list[tuple[str, int]]:
    """Each name that is drawn, and the how-manieth time. `workflows` has the family and the axes of each, by name."""
    drawn = Counter[str]()
    for skill, (rounds, buckets) in enumerate(_CURRICULA[curriculum]):
        draw = Draw("curriculum", curriculum, skill, seed)
        for weight, holds in buckets * rounds:
            names = [
                name for name, has in workflows.items() if all(_kind(has.get(axis)) in holds[axis] for axis in holds)
            ]
            drawn.update(draw.sample(names, weight if curriculum == "agent" else 1))
    return [(name, instance) for name in workflows for instance in range(1, drawn[name] + 1)]


def _kind(value: object) -> object:
    """The first word, as "create" is of "create incident"."""
    return value.split()[0] if isinstance(value, str) else value


def name_of(name: str, instance: int) -> str:
    """The first instance is the task as it is without a curriculum."""
    return name if instance == 1 else f"{name}@{instance}"
