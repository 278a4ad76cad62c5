"""A curriculum samples the workflows as WorkArena++ does, so that no large family swamps a score.

Similar workflows share a bucket. Each skill has a number of rounds, and each round draws from each of its buckets.

A workflow is a task of several parts. A family makes one for each combination of its parameters, which are called its
axes. The curriculum "agent" is for programs, and the smaller "human" for people.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.seed import Seed

LEVEL_1_INSTANCES = 10
"""Level 1, whose tasks are single jobs, is not sampled. A curriculum has this many instances of each of its tasks."""

Traits = Mapping[str, object]
"""A workflow's family and its value on each of the family's axes, such as {"family": "investment", "size": "small"}."""


class Bucket:
    """A bucket holds the workflows of one family that have certain values on some of its axes."""

    def __init__(self, weight: int, family: str, **axes: object) -> None:
        """Each round draws `weight` workflows. An axis is given one value, or a tuple of which any will do."""
        self.weight = weight
        self._accepted: dict[str, tuple[object, ...]] = {"family": (family,)}
        for axis, accepted in axes.items():
            self._accepted[axis] = accepted if isinstance(accepted, tuple) else (accepted,)

    def holds(self, traits: Traits) -> bool:
        for axis, accepted in self._accepted.items():
            value = traits.get(axis)
            if isinstance(value, str):  # only the first word counts, so job="create" holds "create incident"
                value = value.split()[0]
            if value not in accepted:
                return False
        return True


class _Skill(NamedTuple):
    rounds: int
    buckets: list[Bucket]


_STATISTICS = ("mean", "median", "mode")
_ERRAND_JOBS = ("create", "order", "filter", "sort")
_BASIC_RULES = ("basic", "basic-varied")
_HARD_RULES = ("priority", "priority-varied", "tight", "tight-priority-varied")

_PLANNING_WITHOUT_SCHEDULES = [
    Bucket(9, "duplicate-problems"),
    Bucket(3, "workload-balancing"),
    Bucket(6, "incident-assignment"),
]
_SCHEDULES = [
    Bucket(1, "change-scheduling", changes=2, rules=_BASIC_RULES),
    Bucket(1, "change-scheduling", changes=2, rules=_HARD_RULES),
    Bucket(1, "change-scheduling", changes=3, rules=_BASIC_RULES),
    Bucket(1, "change-scheduling", changes=3, rules=_HARD_RULES),
]
_RETRIEVAL = [
    Bucket(1, "extreme-restock"),
    Bucket(1, "extreme-create", table="incident"),
    Bucket(1, "extreme-create", table="problem"),
    Bucket(1, "extreme-filter", figure="minimum"),
    Bucket(1, "extreme-filter", figure="maximum"),
    Bucket(1, "extreme-request"),
    Bucket(1, "warranty"),
    Bucket(1, "repeat-order"),
]
_DATA_DRIVEN = [
    Bucket(12, "duplicate-expenses"),
    Bucket(28, "investment"),
    Bucket(3, "statistic-create", table="incident"),
    Bucket(3, "statistic-create", table="problem"),
    *[Bucket(1, "statistic-restock", figure=figure) for figure in _STATISTICS],
    *[Bucket(1, "statistic-filter", figure=figure) for figure in _STATISTICS],
    *[Bucket(1, "statistic-request", figure=figure) for figure in _STATISTICS],
]
_MEMORIZATION = [
    *[Bucket(1, "navigate", job=job) for job in _ERRAND_JOBS],
    Bucket(1, "offboarding"),
    Bucket(1, "onboarding"),
]
_INFEASIBLE = [Bucket(1, "infeasible", job=job, case=case) for job, case in product(_ERRAND_JOBS, (1, 2))]

_CURRICULA = {
    "agent": [
        _Skill(rounds=2, buckets=_PLANNING_WITHOUT_SCHEDULES + _SCHEDULES),
        _Skill(rounds=7, buckets=_RETRIEVAL),
        _Skill(rounds=1, buckets=_DATA_DRIVEN),
        _Skill(rounds=8, buckets=_MEMORIZATION),
        _Skill(rounds=4, buckets=_INFEASIBLE),
    ],
    "human": [
        _Skill(rounds=2, buckets=[*_PLANNING_WITHOUT_SCHEDULES, Bucket(1, "change-scheduling")]),
        _Skill(rounds=1, buckets=_RETRIEVAL),
        _Skill(rounds=1, buckets=_DATA_DRIVEN),
        _Skill(rounds=2, buckets=_MEMORIZATION),
        _Skill(rounds=1, buckets=_INFEASIBLE),
    ],
}


def times_drawn(workflows: Mapping[str, Traits], curriculum: str, seed: Seed) -> Counter[str]:
    """Return how often the curriculum draws each of these workflows, by name."""
    counts = Counter[str]()
    for index, skill in enumerate(_CURRICULA[curriculum]):
        draw = Draw("curriculum", curriculum, index, seed)
        for _ in range(skill.rounds):
            for bucket in skill.buckets:
                names = [name for name, traits in workflows.items() if bucket.holds(traits)]
                # People get one workflow from each bucket, whatever its weight.
                count = bucket.weight if curriculum == "agent" else 1
                counts.update(draw.sample(names, count))
    return counts


def instance_name(name: str, instance: int) -> str:
    """Return a name such as `warranty@2`. The first instance is the ordinary task, and keeps its name."""
    return name if instance == 1 else f"{name}@{instance}"
