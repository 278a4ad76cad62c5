"""A fact that refers back counts as recalled only with what it refers to."""

from dataclasses import replace

import pytest

from pytest_odyssey.core.history import Fact, Session, Turn
from pytest_odyssey.memory.measuring import measured
from tests.memory.week import SPEC, held, recall

RIVAL, NAMING, OFFER, YES = "Back to the Oslo trip.", "Now the Lisbon trip.", "Shall I cap meals at $45?", "Yes, do."
OTHER = "The Lisbon office is shut."
MEANING = "For the Lisbon trip, cap meals at $45."
TURNS = [("Ana", RIVAL), ("Ana", OTHER), ("Ana", NAMING), ("Assistant", OFFER), ("Ana", YES)]
NEEDS = (Fact(NAMING, ("Lisbon",), 0, 2), Fact(YES, (), 0, 4))
THREAD = replace(
    SPEC,
    history=(Session("2025-03-03", tuple(Turn(*turn) for turn in TURNS)),),
    facts=(Fact(OFFER, ("$45",), 0, 3, needs=NEEDS, meaning=MEANING),),
)


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        ([NAMING, OFFER, YES], 1),
        ([OFFER, YES], 0),
        ([NAMING, OFFER], 0),
        ([RIVAL, OFFER, YES], 0),
        ([OTHER, OFFER, YES], 0),
        ([f"[Lisbon trip] {OFFER}", YES], 1),
        (["Lisbon: meals up to forty-five dollars."], 1),
        ([NAMING, "Meals up to $45."], 1),
        (["Meals up to $45."], 0),
        (["Oslo: meals up to $45."], 0),
    ],
)
def test_a_fact_is_held_only_with_its_matter_and_the_users_consent(lines, count):
    assert measured(THREAD, "\n".join(lines))["fact_recall"] == {"part": count, "whole": 1}


def test_the_facts_mode_gives_a_fact_in_words_that_stand_alone():
    shown = recall("facts", THREAD)
    assert (shown.context, held(shown)) == (f"- (2025-03-03) {MEANING}", (1, 1))
