"""Plays Lights from observations alone, by guessing the hidden condition under which each bulb flips.

1. For each bulb it keeps many guesses at the condition, all of which fit the evidence (see `belief`). The share of them
   that hold in a state is its chance that the bulb flips there.
2. Each move gets a cost: 1 if it is known to work, more the less likely it is to, and infinity if it is known not to.
3. It follows the cheapest path to all bulbs on. When a step is refused or proves a guess wrong, it plans again.

States are integers with one bit for each bulb (see `state_sets`), so they also serve as indexes into arrays.
"""

import numpy as np
from numpy.typing import NDArray

from pytest_odyssey.arena.lights.belief import Belief
from pytest_odyssey.arena.lights.state_sets import ALL_OFF, all_on, as_flags
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.episode import Episode

_DOUBT = 0.01
"""This is added to every chance, since the truth may be none of the guesses."""
_MUTUAL_DEPENDENCE_PENALTY = 0.9
"""How strongly, from 0 to 1, the learner expects that two bulbs do not each depend on the other."""
_MAX_GO_BETWEENS = 2
"""Through how many other bulbs the learner follows a chain of dependence."""
_COST_OF_A_REFUSAL = 0.4
"""The steps that the learner expects to lose each time that a move is refused."""


def learn(episode: Episode, draw: Draw) -> None:
    """Play the episode until all bulbs are on, the steps are spent, or every path is known to be shut."""
    planner = _Planner(len(episode.observation.data["bulbs"]), draw)
    state = ALL_OFF
    while not episode.observation.done:
        path = planner.cheapest_path(state)
        if not path:
            return
        for bulb in path:
            observation = episode.call("toggle", bulb=bulb)
            flipped = observation.ok
            was_surprised = planner.add_evidence(state, bulb, flipped)
            if flipped:
                state ^= 1 << bulb
            if observation.done or not flipped or was_surprised:
                break


class _Planner:
    """The planner keeps a belief about each bulb, and the costs of the moves that follow from those beliefs."""

    def __init__(self, bulbs: int, draw: Draw) -> None:
        self._bulbs = bulbs
        self._beliefs = [Belief(bulbs, draw) for _ in range(bulbs)]
        self._costs = np.empty((bulbs, 2**bulbs), np.float32)
        """At [bulb, state], the expected cost of flipping that bulb in that state."""
        bulb_bits = (1 << np.arange(bulbs))[:, np.newaxis]
        self._next_states = np.arange(2**bulbs) ^ bulb_bits
        """At [bulb, state], the state that the flip would lead to."""
        for bulb in range(bulbs):
            self._resample(bulb)

    def add_evidence(self, state: int, bulb: int, flipped: bool) -> bool:
        """Note the outcome of a step. Return whether it proved a guess wrong."""
        # It assumes that no condition names its own bulb, so the way back must have the same outcome.
        twin_state = state ^ (1 << bulb)
        both_states = (1 << state) | (1 << twin_state)
        was_surprised = self._beliefs[bulb].add_evidence(both_states, flipped)
        if was_surprised:
            self._resample(bulb)
        self._costs[bulb, [state, twin_state]] = 1 if flipped else np.inf
        return was_surprised

    def cheapest_path(self, state: int) -> list[int]:
        """Return the bulbs to toggle to get from this state to the goal. There are none if every path is shut."""
        cost_to_goal = self._costs_to_goal()
        path = []
        while 0 < cost_to_goal[state] < np.inf:
            cost_by_bulb = self._costs[:, state] + cost_to_goal[self._next_states[:, state]]
            bulb = int(cost_by_bulb.argmin())
            path.append(bulb)
            state ^= 1 << bulb
        return path

    def _costs_to_goal(self) -> NDArray[np.float32]:
        """Return the cost of the cheapest path from each state, by the Bellman-Ford method."""
        cost_to_goal = np.full(2**self._bulbs, np.inf, np.float32)
        cost_to_goal[all_on(self._bulbs)] = 0
        while True:
            previous = cost_to_goal
            for move_costs, next_states in zip(self._costs, self._next_states, strict=True):
                cost_to_goal = np.minimum(cost_to_goal, move_costs + cost_to_goal.take(next_states))
            if (previous == cost_to_goal).all():
                return cost_to_goal

    def _resample(self, bulb: int) -> None:
        """Draw new guesses at this bulb's condition, and price its moves by them."""
        belief = self._beliefs[bulb]
        belief.resample(self._plausibility(bulb))
        chance_to_flip = as_flags(belief.guesses, self._bulbs).mean(axis=0)
        # A move that works with chance p is refused (1 - p) / p times, on average, for each time that it works.
        expected_cost = 1 + _COST_OF_A_REFUSAL * (1 - chance_to_flip) / (chance_to_flip + _DOUBT)
        known_to_flip, known_to_refuse = as_flags([belief.flipped, belief.refused], self._bulbs)
        costs = np.where(known_to_refuse, np.inf, expected_cost)
        self._costs[bulb] = np.where(known_to_flip, 1, costs)

    def _plausibility(self, bulb: int) -> list[float]:
        """Weigh how likely this bulb's condition is to name each bulb. One that seems to depend on it is unlikely."""
        # dependence[a, b] is the chance that a's condition names b.
        dependence = np.array([belief.dependence for belief in self._beliefs])
        depends_on_bulb = dependence[:, bulb]
        for _ in range(_MAX_GO_BETWEENS):
            through_another = (dependence * depends_on_bulb).max(axis=1)
            depends_on_bulb = np.maximum(depends_on_bulb, through_another)
        plausibility = [1 - _MUTUAL_DEPENDENCE_PENALTY * float(chance) ** 2 for chance in depends_on_bulb]
        plausibility[bulb] = 0
        return plausibility
