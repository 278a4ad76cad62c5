"""Tests the `neo` and `plus` suites as wholes: their digests, their variety, and what their histories give away."""

import os
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

import pytest
from scipy.stats import mannwhitneyu

from pytest_odyssey import catalog
from pytest_odyssey.core.options import Options
from pytest_odyssey.office.tasks import scenarios
from tests.office import pin_digests
from tests.office.pin_digests import SUITES
from tests.office.standard import sources, targets


@cache
def firsts(suite):
    """Return the specs of the first two tasks of each scenario."""
    tasks = catalog.tasks(catalog.find_suite(suite), Options())
    return [task.build() for task in tasks if task.name.endswith(("-1", "-2"))]


def test_sizes_and_digests_are_pinned_whatever_the_hash_seed_time_zone_and_locale():
    elsewhere = os.environ | {"PYTHONHASHSEED": "4711", "TZ": "Pacific/Kiritimati", "LC_ALL": "C"}
    command = [sys.executable, pin_digests.__file__, "--print"]
    listing = subprocess.run(command, env=elsewhere, capture_output=True, text=True, check=True).stdout
    advice = "if a task was added or changed on purpose, run: python tests/office/pin_digests.py"
    assert listing.splitlines() == pin_digests.PINNED.read_text().splitlines(), advice

    pinned_words = set(listing.split())
    for suite in SUITES:
        for spec in firsts(suite):
            assert spec.digest[: pin_digests.DIGEST_CHARACTERS] in pinned_words


def test_another_seed_gives_other_tasks():
    [one, other] = (catalog.find_task("neo/travel-refund-1", Options(seed=seed)).build() for seed in (0, 1))
    assert one.checks != other.checks


@pytest.mark.parametrize("suite", SUITES)
def test_every_app_is_a_source_and_a_target(suite):
    instances = [scenario.instance(1, 0) for scenario in scenarios(suite)]
    for side in (sources, targets):
        assert set().union(*map(side, instances)) == {"excel", "word", "pdf", "email", "calendar"}


@pytest.mark.parametrize("suite", SUITES)
def test_in_most_tasks_a_fact_is_superseded(suite):
    assert mean(any(fact.superseded for fact in spec.facts) for spec in firsts(suite)) > 0.5


@pytest.mark.parametrize("suite", SUITES)
def test_no_length_position_or_phrase_gives_the_needed_turns_away(suite):
    needed, others = [], []
    for spec in firsts(suite):
        places_of_facts = {(fact.session, fact.turn) for fact in spec.facts}
        for day, session in enumerate(spec.history):
            for turn in range(0, len(session.turns), 2):  # the user's turns
                exchange = describe_exchange(session, day, turn)
                if (day, turn) in places_of_facts:
                    needed.append(exchange)
                else:
                    others.append(exchange)

    for measure in ("length", "reply_length", "day", "position"):
        needed_values = [getattr(exchange, measure) for exchange in needed]
        other_values = [getattr(exchange, measure) for exchange in others]
        # This is the chance that the measure ranks a needed turn above another one. A coin would give a half.
        chance = mannwhitneyu(needed_values, other_values).statistic / (len(needed) * len(others))
        assert 0.3 < chance < 0.7, measure

    in_needed = count_phrases(needed)
    in_others = count_phrases(others)
    common_phrases = [phrase for phrase, count in in_needed.items() if count > len(needed) / 10]
    assert [phrase for phrase in common_phrases if in_needed[phrase] > in_others[phrase]] == []


class Exchange(NamedTuple):
    """An exchange is a turn of the user's and the reply, reduced to what a shortcut could go by."""

    length: int
    reply_length: int
    day: int
    position: float
    phrases: set[str]


def describe_exchange(session, day, turn):
    text = session.turns[turn].text
    reply = session.turns[turn + 1].text
    words = re.findall(r"[a-z']+", f"{text} {reply}".lower())
    word_pairs = [" ".join(pair) for pair in pairwise(words)]
    return Exchange(len(text), len(reply), day, turn / len(session.turns), {*words, *word_pairs})


def count_phrases(exchanges):
    counts = Counter()
    for exchange in exchanges:
        counts.update(exchange.phrases)
    return counts
