"""Whether a drop between two runs is more than noise, and how large a drop must be to be found."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

LEVEL = 0.05
_LEVEL_OF_SEVERAL = 0.04
"""Several tests together use up nearly all of their level, where one test's coarse steps leave a margin under it."""
POWER = 0.8
_FINEST_GRID = 360
_ROUNDING = 1e-12
"""Chances that differ by less are equal, but for the rounding of the Fourier transform."""


class Pair(NamedTuple):
    """One task in both runs."""

    passed_before: int
    trials_before: int
    passed: int
    trials: int

    @property
    def change(self) -> float:
        return self.passed / self.trials - self.passed_before / self.trials_before


class _Total(NamedTuple):
    """The total change over some tasks, counted in steps up from the lowest that it could have been."""

    observed: int
    chances: Any
    """A NumPy array, with the chance of each total from an unchanged agent."""

    def p_value(self) -> float:
        return float(self.chances[: self.observed + 1].sum())

    def lowest_unremarkable(self, level: float) -> int:
        """The lowest total whose own p-value is above the level."""
        return int((self.chances.cumsum() <= level + _ROUNDING).sum())


def level_for(suites: int) -> float:
    """The gate fails if any of `p_values` is at most this."""
    return LEVEL if suites == 1 else _LEVEL_OF_SEVERAL


def p_value(pairs: Sequence[Pair]) -> float:
    """The one-sided sign-flip test on per-task means: the chance of a total change this low from an unchanged agent."""
    return p_values([pairs])[0]


def p_values(suites: Sequence[Sequence[Pair]]) -> list[float]:
    """The p-value of all tasks together, and then that of each suite, allowing for there being several tests.

    Each is the chance that an unchanged agent would look this bad in any one of the tests (Westfall and Young's minP).
    So it fails one or more of them with a chance of at most the level. Dividing the level among the tests would do
    that too, but would waste a share on suites that are too small ever to fail.
    """
    trials = [count for pairs in suites for pair in pairs for count in (pair.trials_before, pair.trials)]
    grid = min(math.lcm(*trials), _FINEST_GRID)
    parts = [_total(pairs, grid) for pairs in suites]
    whole = _Total(sum(part.observed for part in parts), _added([part.chances for part in parts]))
    return [_chance_of_any_alarm(whole, parts, total.p_value()) for total in (whole, *parts)]


def _chance_of_any_alarm(whole: _Total, parts: Sequence[_Total], level: float) -> float:
    """For an unchanged agent, if each test raised an alarm at this level."""
    quiet_parts = []
    for part in parts:
        chances = part.chances.copy()
        chances[: part.lowest_unremarkable(level)] = 0
        quiet_parts.append(chances)
    all_quiet = _added(quiet_parts)[whole.lowest_unremarkable(level) :].sum()
    return min(1.0, max(0.0, 1 - float(all_quiet)))


def _total(pairs: Sequence[Pair], grid: int) -> _Total:
    """The whole distribution is worked out, and not sampled, so that the same two runs always get the same verdict."""
    import numpy as np

    observed, distributions, repeats = 0, [], []
    for pair, count in Counter(pairs).items():
        chances = _chances(pair, grid)
        lowest = min(chances)
        distribution = np.zeros(max(chances) - lowest + 1)
        for change, chance in chances.items():
            distribution[change - lowest] = chance
        observed += count * (round(pair.change * grid) - lowest)
        distributions.append(distribution)
        repeats.append(count)
    return _Total(observed, _added(distributions, repeats))


def _added(distributions: Sequence[Any], repeats: Sequence[int] = ()) -> Any:
    """The distribution of a sum of independent terms. Each occurs once, unless `repeats` says how often."""
    import numpy as np
    from scipy import fft

    terms = list(zip(distributions, repeats or [1] * len(distributions), strict=True))
    length = 1 + sum(count * (len(distribution) - 1) for distribution, count in terms)
    size = fft.next_fast_len(length, real=True)
    spectrum = np.ones(size // 2 + 1, dtype=complex)
    for distribution, count in terms:
        spectrum *= fft.rfft(distribution, size) ** count
    return fft.irfft(spectrum, size)[:length]


def _chances(pair: Pair, grid: int) -> dict[int, float]:
    """The changes that this task might as well have shown, in units of 1/grid."""
    if pair.trials == pair.trials_before:
        size = round(pair.change * grid)
        return {size: 0.5, -size: 0.5} if size else {0: 1.0}
    # With unequal trials a rise and a fall are not equally likely, so the episodes are dealt out afresh instead.
    passes, episodes = pair.passed_before + pair.passed, pair.trials_before + pair.trials
    chances: dict[int, float] = {}
    for passed in range(max(0, passes - pair.trials_before), min(passes, pair.trials) + 1):
        change = round(pair._replace(passed_before=passes - passed, passed=passed).change * grid)
        ways = math.comb(pair.trials, passed) * math.comb(pair.trials_before, passes - passed)
        chances[change] = chances.get(change, 0.0) + ways / math.comb(episodes, passes)
    return chances


def power(tasks: int, down: float, up: float, level: float = LEVEL) -> float:
    """The chance that the test finds a drop, if with one trial each task goes down and up with these chances."""
    import numpy as np
    from scipy.stats import binom

    flipped = np.arange(tasks + 1)
    most_up = binom.ppf(level, flipped, 0.5) - 1
    return float(binom.pmf(flipped, tasks, min(1.0, down + up)) @ binom.cdf(most_up, flipped, up / (down + up)))


def detectable_drop(pairs: Sequence[Pair], suites: int = 1) -> float | None:
    """The smallest drop that would be found four times in five, on top of the noise that these pairs show.

    It takes the hardest kind to find, in which some tasks break outright. None if no drop would be.
    """
    from scipy.optimize import brentq

    tasks = len(pairs)
    level = LEVEL if suites == 1 else level_for(suites) / (suites + 1)  # the least that the test of all tasks gets
    up = sum(pair.change**2 for pair in pairs if pair.change > 0)
    down = sum(pair.change**2 for pair in pairs if pair.change < 0)
    noise = (min(up, down) + 0.5) / (tasks + 1)  # a few quiet tasks do not prove that there is none
    room = min(1 - 2 * noise, sum(pair.passed_before / pair.trials_before for pair in pairs) / tasks)

    def shortfall(drop: float) -> float:
        return power(tasks, noise + drop, noise, level) - POWER

    return float(brentq(shortfall, 0, room, xtol=1e-4)) if room > 0 and shortfall(room) > 0 else None
