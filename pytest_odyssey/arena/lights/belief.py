"""Infers one bulb's hidden condition from the states in which it has flipped, and those in which it has refused to.

In Lights, a state says which bulbs are on, and a bulb flips only in the states in which its condition holds.

The learner assumes that a condition is a chain of `and` and `or`. Any such chain can be read as a *decision list*, in
which each test in turn settles the states that pass it. `(B0 and not B1) or B2` is this list:

    if B2 is on:   it holds
    if B1 is on:   it does not
    if B0 is on:   it holds
    otherwise:     it does not

Many lists fit the evidence, so a belief is a sample of them, called guesses. They are drawn from the posterior, under a
prior in which a shorter list is likelier. A guess is kept as its truth table. Truth tables, tests and evidence are all
sets of states, held as the bits of integers: `state_sets` explains the operators.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, islice
from typing import NamedTuple, TypeVar

from pytest_odyssey.arena.lights.state_sets import every_state, states_where_lit
from pytest_odyssey.core.draw import Draw

_GUESS_COUNT = 96
_CHANCE_TO_END = 0.35
"""The prior chance that a list ends after any one test."""
_RULES_PER_BULB = 4
"""There are four possible lines about a bulb: the test is "on" or "off", and the condition then holds or does not."""
_MAX_BRANCHES = 300
"""Beyond this many branches, the searches in `_narrow` and `_first_rules` stop widening."""


class _Guess(NamedTuple):
    table: int
    """The states in which the bulb would flip."""
    tested_bulbs: set[int]


class _Region(NamedTuple):
    """A region is the set of states that pass all of some tests."""

    weight: float
    states: int
    tested_bulbs: set[int]


class _Rule(NamedTuple):
    """A rule is one line of a decision list."""

    weight: float
    """The total prior weight of the lists that begin with this line and fit the evidence."""
    bulb: int
    test: int
    """The states that pass its test."""
    holds: bool
    """What it says of the condition in those states."""


class _FittingLists(NamedTuple):
    """This sums up all the decision lists that fit some evidence."""

    weight: float
    """Their total prior weight. It is 0 if no list fits."""
    first_rules: list[_Rule]
    """The lines with which they can begin. There are none if the evidence all went one way."""


_Weighted = TypeVar("_Weighted", _Region, _Rule)


class Belief:
    """A belief holds the evidence about one bulb's condition, and guesses at the condition that fit this evidence."""

    def __init__(self, bulbs: int, draw: Draw) -> None:
        self.flipped = 0
        """The states in which the bulb is known to flip."""
        self.refused = 0
        """The states in which it is known not to."""
        self.guesses: list[int] = []
        """The truth table of each guess."""
        self.dependence = [0.0] * bulbs
        """For each bulb, the share of the guesses that test it."""
        self._draw = draw
        self._all_states = every_state(bulbs)
        self._tests: list[tuple[int, int]] = []
        """Every test, "bulb k is on" or "bulb k is off", as its bulb and the states that pass it."""
        for bulb, lit in enumerate(states_where_lit(bulbs)):
            self._tests.append((bulb, lit))
            self._tests.append((bulb, self._all_states ^ lit))
        self._priors: Sequence[float] = ()
        """For each bulb, the prior chance that a list goes on with one given line about that bulb."""
        self._lists_by_evidence: dict[int, _FittingLists] = {}

    def add_evidence(self, states: int, flipped: bool) -> bool:
        """Note that the bulb flips in these states, or that it does not. Return whether any guess is now wrong."""
        if flipped:
            self.flipped |= states
        else:
            self.refused |= states
        return any(bool(guess & states) != flipped for guess in self.guesses)

    def resample(self, plausibility: Sequence[float]) -> None:
        """Draw all guesses afresh. `plausibility` weighs, for each bulb, how likely the condition is to name it."""
        total = (_RULES_PER_BULB * sum(plausibility)) or 1
        self._priors = [(1 - _CHANCE_TO_END) * weight / total for weight in plausibility]
        self._lists_by_evidence = {}

        # If the bulb has only ever refused, the likeliest list says that it never flips. But the task is solvable,
        # so it flips somewhere, and the guesses should say where that may be.
        has_only_refused = self.refused and not self.flipped
        regions = self._regions_without_refusal() if has_only_refused else []
        guesses = []
        for _ in range(_GUESS_COUNT):
            if regions:
                region = self._pick(regions)
                guesses.append(_Guess(region.states, region.tested_bulbs))
            else:
                guesses.append(self._draw_list())

        self.guesses = [guess.table for guess in guesses]
        for bulb in range(len(plausibility)):
            testing = [guess for guess in guesses if bulb in guess.tested_bulbs]
            self.dependence[bulb] = len(testing) / _GUESS_COUNT

    def _regions_without_refusal(self) -> list[_Region]:
        """Find the largest regions in which the bulb has never refused.

        The search starts from all states, and adds one test per round. It stops one round after its first find.
        """
        refusal_free: list[_Region] = []
        to_narrow = [_Region(1.0, self._all_states, set())]
        while to_narrow:
            is_last_round = bool(refusal_free)
            narrower = self._narrow(to_narrow)
            refusal_free += [region for region in narrower if not region.states & self.refused]
            if is_last_round:
                break
            to_narrow = [region for region in narrower if region.states & self.refused]
        return refusal_free

    def _narrow(self, regions: list[_Region]) -> list[_Region]:
        """Return the regions that come of adding one more test to any of these."""
        narrower: dict[int, _Region] = {}
        for weight, states, tested_bulbs in islice(regions, _MAX_BRANCHES):
            # Some test must shut out the first refusal, so only such tests are tried. `n & -n` is n's lowest set bit.
            refusals = states & self.refused
            first_refusal = refusals & -refusals
            for bulb, test in self._tests:
                if not self._priors[bulb] or bulb in tested_bulbs or test & first_refusal:
                    continue
                # The new test could stand at any place among the others, and each place makes another list.
                places = len(tested_bulbs) + 1
                passing = states & test
                narrower[passing] = _Region(weight * self._priors[bulb] * places, passing, tested_bulbs | {bulb})
        return list(narrower.values())

    def _draw_list(self) -> _Guess:
        """Draw a decision list that fits the evidence, one line at a time."""
        table = 0
        unsettled = self._all_states
        tested_bulbs: set[int] = set()
        while True:
            evidence = unsettled & (self.flipped | self.refused)
            fitting = self._fitting_lists(evidence)
            if not fitting.weight:
                # No list fits, so the condition is no chain. Keep to the evidence, and fill in the rest at random.
                _, any_test = self._draw.choice(self._tests)
                filled_in = unsettled & ~self.refused & any_test
                return _Guess(table | self.flipped | filled_in, tested_bulbs)
            if not fitting.first_rules:
                tail = self._draw_tail(unsettled, evidence)
                return _Guess(table | tail.table, tested_bulbs | tail.tested_bulbs)
            rule = self._pick(fitting.first_rules)
            if rule.holds:
                table |= unsettled & rule.test
            unsettled &= ~rule.test
            tested_bulbs.add(rule.bulb)

    def _fitting_lists(self, evidence: int) -> _FittingLists:
        """Sum up the decision lists that explain what the bulb did in these states, by recursion on the first line."""
        if evidence in self._lists_by_evidence:
            return self._lists_by_evidence[evidence]
        flips = evidence & self.flipped
        refusals = evidence & self.refused
        if flips and refusals:
            rules = self._first_rules(evidence, flips, refusals)
            fitting = _FittingLists(sum(rule.weight for rule in rules), rules)
        else:
            fitting = _FittingLists(1.0, [])
        self._lists_by_evidence[evidence] = fitting
        return fitting

    def _first_rules(self, evidence: int, flips: int, refusals: int) -> list[_Rule]:
        """Return the lines that settle some of the evidence and contradict none of it."""
        rules: list[_Rule] = []
        for bulb, test in self._tests:
            covers_a_flip = bool(flips & test)
            covers_a_refusal = bool(refusals & test)
            if covers_a_flip == covers_a_refusal or not self._priors[bulb]:
                continue
            if rules and len(self._lists_by_evidence) >= _MAX_BRANCHES:
                break
            rest = self._fitting_lists(evidence & ~test)
            rules.append(_Rule(self._priors[bulb] * rest.weight, bulb, test, holds=covers_a_flip))
        return rules

    def _draw_tail(self, unsettled: int, evidence: int) -> _Guess:
        """Draw the end of a list, for states in which the evidence all went one way.

        The list may still go on, with exceptions where nothing has been seen. So endings are drawn from the prior
        until one agrees with the evidence.
        """
        draw = self._draw
        highest_prior = max(self._priors)
        while True:
            table = 0
            remaining = unsettled
            tested_bulbs = set()
            while not draw.chance(_CHANCE_TO_END):
                bulb, test = draw.choice(self._tests)
                # Keeping a test with this chance makes each bulb come up in proportion to its prior.
                if draw.random() * highest_prior < self._priors[bulb]:
                    if draw.chance(0.5):
                        table |= remaining & test
                    remaining &= ~test
                    tested_bulbs.add(bulb)
            if draw.chance(0.5):  # the list's "otherwise"
                table |= remaining
            if (table & evidence) == (self.flipped & evidence):
                return _Guess(table, tested_bulbs)

    def _pick(self, options: Sequence[_Weighted]) -> _Weighted:
        """Choose one option at random, with a chance in proportion to its weight."""
        running_totals = list(accumulate(option.weight for option in options))
        return options[bisect_left(running_totals, self._draw.random() * running_totals[-1])]
