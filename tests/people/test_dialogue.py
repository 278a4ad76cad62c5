"""Tests the dialogue writer, mostly by writing many histories for one small job."""

import re
from collections import Counter
from datetime import date
from functools import cache

import pytest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import transcript
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.office.tasks import scenarios
from pytest_odyssey.people.dialogue import Matter, Statement, roles, side_projects, write_history
from pytest_odyssey.people.dialogue.figures import figure_in
from pytest_odyssey.people.dialogue.referring import refer_back, with_articles_mended
from pytest_odyssey.people.dialogue.wording import spoken
from pytest_odyssey.people.names import NameSupply, name_banks

WEDNESDAY = date(2025, 3, 12)
WEEK = [date(2025, 3, day) for day in range(10, 15)]
FORM = "*Guests: NUMBER* and *Cost: AMOUNT*"
STATEMENTS = [
    Statement("The limit for the Oslo gala is *$4,010*.", "superseded"),
    Statement("Make the limit for the Oslo gala *$7,000*.", follows=0),
    Statement("*Olga Novak* hosts the Oslo gala."),
    Statement("Allow *120 minutes* for dinner at the Oslo gala."),
    Statement(f"Mail me about the Oslo gala within *3 days*, with the lines {FORM}."),
    Statement("The picnic had a limit of $12.", "aside"),
]
SEEDS = range(150)


@cache
def history(seed, verbatim=False):
    draw, taken = Draw(seed), {"Olga", "Novak", "Ines", "Oslo"}
    others = side_projects("the gala", WEEK[-1], NameSupply(draw, taken), draw.fork("others"))
    job = Matter("the Oslo gala", STATEMENTS, "Oslo", verbatim=verbatim)
    return write_history(job, others, user="Ines", days=WEEK, tokens=1500, draw=draw)


def turn_of(written, fact):
    return written.sessions[fact.session].turns[fact.turn]


def needed(written):
    return [fact for fact in written.facts if not fact.superseded]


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


@pytest.mark.parametrize(
    ("topic", "text", "shorter"),
    [
        ("the Oslo trip", "For the Oslo trip, meals are capped.", "Meals are capped."),
        ("the Oslo trip", "The Oslo trip is off, and that is final.", "The trip is off, and that is final."),
        ("the Oslo trip", "Nobody in Oslo is paid. The Oslo memo says so.", "Nobody there is paid. The memo says so."),
        ("the Oslo Yard sign", "The Oslo Yard tenants agree.", "The tenants agree."),
        ("Oslo's room hire", "Oslo's rate is *$5*.", "The rate is *$5*."),
        # Without the name, each of these would say more or something else.
        ("the Oslo trip", "Every Oslo customer pays.", None),
        ("the Oslo trip", "Call it *the Oslo trip* in the diary.", None),
        ("the Oslo trip", "Title it Oslo trip.", None),
        ("the Oslo trip", "Sort them in Oslo order.", None),
        ("the Oslo trip", "Save it as data/oslo_trip.docx.", None),
    ],
)
def test_a_name_is_left_out_only_where_the_meaning_stays(topic, text, shorter):
    assert refer_back(text, Matter(topic, [], "Oslo"), Draw()) == (shorter or text)


def test_an_article_suits_the_name_that_was_drawn():
    assert with_articles_mended("A Oslo firm, a Utrecht one, a Acacia A Ibis") == (
        "An Oslo firm, a Utrecht one, an Acacia An Ibis"
    )


@pytest.mark.parametrize(
    ("text", "rest", "wrong"),
    [
        ("Allow *45 minutes*.", "", {"30 minutes", "60 minutes", "75 minutes"}),
        ("Allow *45 minutes*.", "It has 30 seats and 60 chairs.", {"75 minutes"}),
        ("Start *from 12:30 pm*.", "", {"11:30 am", "1:30 pm"}),
        ("Pay *$1,500*.", "", {"$1,400", "$1,600", "$1,700"}),
        ("Allow *45 minutes*.", "Lunch is 45 minutes too.", {None}),
        ("Allow 45 minutes, *no more*.", "", {None}),
        ("Pay *$12.50*.", "", {None}),
        ("It is *1 hour ahead*.", "", {None}),
        ("From *9:00 to 9:15 am*.", "", {None}),
    ],
)
def test_a_wrong_figure_is_near_the_right_one_and_neither_could_mean_anything_else(text, rest, wrong):
    figures = [figure_in(text, f"{text} {rest}", Draw(seed)) for seed in range(30)]
    assert {figure and figure.wrong for figure in figures} == wrong


def test_whatever_changes_on_the_way_the_needed_facts_are_the_final_ones():
    for seed in SEEDS:
        written = history(seed)
        meanings = sorted(fact.meaning or fact.text for fact in needed(written))
        assert len(meanings) == 4
        for value in ("$7,000", "Olga Novak", "120 minutes", "3 days"):
            assert sum(value in text for text in meanings) == 1
        assert ("$4,010" in transcript(written.sessions)) == written.is_revised
        assert len({written.sessions[fact.session].date for fact in needed(written)}) >= 3


def test_a_fact_and_what_it_needs_are_where_they_are_marked_and_say_which_matter_it_is():
    for seed in SEEDS:
        written = history(seed)
        for fact in written.facts:
            parts = (fact, *fact.needs)
            assert all(part.text in turn_of(written, part).text for part in parts)
            assert any("Oslo" in part.text for part in parts)


def test_a_change_comes_on_a_later_day_than_what_it_changes():
    for written in map(history, SEEDS):
        if written.is_revised:
            [old], [new] = ([fact for fact in written.facts if value in fact.values] for value in ("$4,010", "$7,000"))
            assert (old.superseded, new.superseded, old.session < new.session) == (True, False, True)


def test_a_form_is_asked_for_by_the_user_word_for_word():
    for written in map(history, SEEDS):
        [fact] = [fact for fact in written.facts if "Guests: NUMBER" in fact.values]
        assert turn_of(written, fact).speaker == "Ines"
        assert f"within 3 days, with the lines {FORM.replace('*', '')}." in fact.text


def test_histories_differ_in_how_often_the_user_changes_their_mind_and_in_who_holds_a_fact():
    changes = Counter(sum(fact.superseded for fact in history(seed).facts) for seed in SEEDS)
    assert min(changes[0], changes[1], changes[2]) >= 10
    speakers = Counter(turn_of(history(seed), fact).speaker for seed in SEEDS for fact in needed(history(seed)))
    assert speakers["Ines"] > speakers["Assistant"] >= 30


def test_the_two_speakers_take_turns():
    for written in map(history, SEEDS):
        assert [session.date for session in written.sessions] == [day.isoformat() for day in WEEK]
        for session in written.sessions:
            assert [turn.speaker for turn in session.turns] == ["Ines", "Assistant"] * (len(session.turns) // 2)


def test_a_verbatim_matter_is_said_once_by_the_user_as_it_is_written():
    for seed in range(30):
        written = history(seed, verbatim=True)
        assert {fact.text for fact in written.facts} == {fact.text.replace("*", "") for fact in STATEMENTS[:-1]}
        assert {(turn_of(written, fact).speaker, fact.needs) for fact in written.facts} == {("Ines", ())}
        assert len(re.findall(r"Novak|\$7,000", transcript(written.sessions))) == 2


def test_a_side_project_fits_the_role_and_its_figure_changes_by_a_sensible_amount():
    fields = {template["topic"].split("} ")[1]: template["field"] for template in material("people/matters.yaml")}
    assert set(fields.values()) <= {field for role in roles() for field in role.fields}
    projects = side_projects("", WEDNESDAY, NameSupply(Draw(), ()), Draw(), ["premises"])
    changes = []
    for _, matter in zip(range(200), projects, strict=False):
        assert fields[matter.topic.split(" ", 2)[2]] == "premises"
        if matter.topic.endswith("roof repair") and matter.statements[0].role == "superseded":
            old, new = (re.search(r"\$([\d,]+)", matter.statements[at].text)[1].replace(",", "") for at in (0, -1))
            changes.append(int(new) / int(old))
    assert changes
    assert all(0.69 < change < 1.31 and change != 1 for change in changes)


def test_no_name_is_a_part_of_another_or_of_the_phrase_banks():
    names = [name for bank in name_banks().values() for name in bank]
    assert len(names) == len(set(names))
    assert all(name.isalpha() for name in names)
    files = ("people/chat", "people/matters", "people/voices", "people/roles", "office/clutter")
    openings = [scenario.opening for scenario in (*scenarios("neo"), *scenarios("plus"))]
    banks = str([material(f"{name}.yaml") for name in files]) + str(openings)
    assert [name for name in names if mentions(banks, name)] == []
