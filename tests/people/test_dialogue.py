import re
from collections import Counter
from datetime import date

import pytest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import count_tokens, transcript
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.office.scenarios.neo.travel_refund import travel_refund
from pytest_odyssey.office.tasks import task_of
from pytest_odyssey.people.dialogue import Statement, write_history
from pytest_odyssey.people.dialogue.wording import spoken

WEDNESDAY = date(2025, 3, 12)
WEEK = [date(2025, 3, day) for day in range(10, 15)]
STATEMENTS = [
    Statement("The limit for the gala is *$40*.", "superseded"),
    Statement("Make the limit for the gala *$55*.", follows=0),
    Statement("*Olga Novak* hosts the gala."),
    Statement("The gala is on *<2025-03-21>*."),
    Statement("The picnic had a limit of $12.", "aside"),
]


def history(seed, tokens=3000):
    people = {"user": "Ines", "taken": {"Olga", "Novak", "Ines"}}
    return write_history(
        STATEMENTS, topic="the gala", request="Do it.", days=WEEK, tokens=tokens, draw=Draw(seed), **people
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("due on <2025-03-13>", "due tomorrow"),
        ("by <2025-03-12>", "by today"),
        ("sent on <2025-03-11>", "sent yesterday"),
        ("on <2025-03-14>", "on Friday this week"),
        ("on <2025-03-10>", "on Monday this week"),
        ("on <2025-03-17>", "on Monday next week"),
        ("on <2025-03-07>", "on Friday last week"),
        ("on <2025-03-28>", "on Friday the week after next"),
        ("on <2025-03-16>", "on 16 March"),
        ("on <2025-04-30>", "on 30 April"),
        ("Dear [Name], [hi|hi]", "Dear [Name], hi"),
    ],
)
def test_a_date_is_spoken_from_the_day_on_which_it_is_said(text, words):
    assert spoken(text, WEDNESDAY, Draw()) == (words, ())


def test_values_are_kept_as_they_are_spelled():
    assert spoken("*$5* on *<2025-03-13>*", WEDNESDAY, Draw()) == ("$5 tomorrow", ("$5", "tomorrow"))


@pytest.mark.parametrize("seed", range(40))
def test_facts_are_spread_marked_and_said_once(seed):
    sessions, facts = history(seed)
    whole = transcript(sessions)
    assert [session.date for session in sessions] == [day.isoformat() for day in WEEK]
    assert len({fact.session for fact in facts if not fact.superseded}) >= 3
    [old], [new] = ([fact for fact in facts if value in fact.values] for value in ("$40", "$55"))
    assert (old.superseded, new.superseded, old.session < new.session) == (True, False, True)
    assert len(facts) == 4
    for fact in facts:
        said, reply = sessions[fact.session].turns[fact.turn : fact.turn + 2]
        assert (said.speaker, reply.speaker, whole.count(fact.text)) == ("Ines", "Assistant", 1)
        assert fact.text in said.text
        assert not any(value in reply.text for value in fact.values)
    assert len(re.findall("Olga|Novak", whole)) == 2


def test_a_longer_history_keeps_the_job():
    short, long = (task_of("neo", travel_refund, 1, 0, tokens).build() for tokens in (5000, 100_000))
    assert 100_000 <= count_tokens(transcript(long.history)) < 101_000
    assert (long.instruction, long.checks, long.world) == (short.instruction, short.checks, short.world)
    told = [[(spec.history[fact.session].date, fact.text) for fact in spec.facts] for spec in (short, long)]
    assert told[0] == told[1]
    turns = Counter(turn.text for session in long.history for turn in session.turns)
    assert [text for text, times in turns.items() if times > 1 and len(text) > 40] == []
    for name in travel_refund.instance(1, 0).world.names[2:]:
        by_user = [[turn.text for each in spec.history for turn in each.turns[::2]] for spec in (short, long)]
        assert sum(name in text for text in by_user[0]) == sum(name in text for text in by_user[1])


def test_no_name_is_a_part_of_another_or_of_the_phrase_banks():
    names = [name for bank in material("people/names.yaml").values() for name in bank]
    assert len(names) == len(set(names))
    assert all(name.isalpha() for name in names)
    banks = str([material(f"{bank}.yaml") for bank in ("people/chat", "people/matters", "office/clutter")])
    assert [name for name in names if mentions(banks, name)] == []
