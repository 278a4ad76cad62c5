"""The two office suites as wholes."""

import os
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from itertools import pairwise
from statistics import mean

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
    """The first two tasks of each scenario."""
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
        marked = {(fact.session, fact.turn) for fact in spec.facts}
        for day, session in enumerate(spec.history):
            for at in range(0, len(session.turns), 2):
                said, reply = session.turns[at].text, session.turns[at + 1].text
                words = re.findall(r"[a-z']+", f"{said} {reply}".lower())
                measures = (len(said), len(reply), day, at / len(session.turns))
                phrases = {*words, *map(" ".join, pairwise(words))}
                (needed if (day, at) in marked else others).append((measures, phrases))

    for measure in range(4):  # the chance that it ranks a needed turn above another one; a coin gives a half
        ours, theirs = ([measures[measure] for measures, _ in turns] for turns in (needed, others))
        assert 0.3 < mannwhitneyu(ours, theirs).statistic / (len(ours) * len(theirs)) < 0.7
    within, outside = (Counter(phrase for _, phrases in turns for phrase in phrases) for turns in (needed, others))
    telling = [phrase for phrase, count in within.items() if count > len(needed) / 10 and count > outside[phrase]]
    assert telling == []
