import random
from datetime import datetime

import pytest

from pytest_odyssey.core.history import Session, Turn
from pytest_odyssey.core.spelling import Name
from pytest_odyssey.core.yaml_document import YamlDocument
from pytest_odyssey.homer import rules
from pytest_odyssey.homer.suite_folder import as_yaml
from pytest_odyssey.homer.task_draft import TaskDraft
from tests.homer.scripted_roles import days

REVISED = {"first": "The cap is *$120*.", "then": "The cap is *$100* now."}


def history(chat):
    return [
        Session(
            f"2025-03-0{number}",
            tuple(t for x in day["exchanges"] for t in (Turn("Al", x["user"]), Turn("Assistant", x["assistant"]))),
        )
        for number, day in enumerate(chat, 1)
    ]


def placing(facts, chat):
    return list(rules.placing_problems(facts, history(chat)))


@pytest.mark.parametrize("seed", range(25))
def test_a_fact_dropped_repeated_or_echoed_is_the_one_that_is_named(seed):
    draw = random.Random(seed)
    values = draw.sample(
        ["Dana Roy", "$1,200", "14 March", "9:30 am", "007", "Zoë", "q3.xlsx", "12"], draw.randint(3, 7)
    )
    facts = [f"Remember *{value}* for it." for value in values]
    assert placing(facts, days(facts)) == []
    fact = draw.choice(facts)
    words = fact.replace("*", "")
    echoed = days(facts)
    draw.choice(echoed)["exchanges"][0]["assistant"] = words
    spoiled = {"missing": days([x for x in facts if x != fact]), "2 times": days([*facts, fact]), "Assistant": echoed}
    for fault, chat in spoiled.items():
        [problem] = placing(facts, chat)
        assert words in problem
        assert fault in problem


def test_facts_may_share_a_value():
    facts = ["It is for *Bo*.", "Give *Bo* *five* chairs.", "Tell *Bo* at *noon*."]
    assert placing(facts, days(facts)) == []
    assert "is missing" in placing(facts, days(facts[1:]))[0]
    twins = ["Mail *Bo*.", "Invite *Bo*."]
    assert placing(twins, days(twins)) == []


def test_a_change_comes_later_and_facts_are_spread():
    assert placing([REVISED], days(REVISED.values())) == []
    assert "on a later day" in placing([REVISED], days(reversed(REVISED.values())))[0]
    facts = ["A *red* one.", "A *tall* one.", "A *new* one."]
    assert "spread them over at least 3" in placing(facts, days([" ".join(facts)]))[0]


def test_a_change_may_name_the_value_that_it_replaces():
    fact = {"first": "The cap is *$120*.", "then": "The cap is *$100*, not $120."}
    assert placing([fact], days(fact.values())) == []


def test_length_counts_no_repeated_exchange():
    assert list(rules.length_problems(history(days([], exchanges=10)))) == []
    assert "has 90 turns" in next(rules.length_problems(history(days([], exchanges=9))))
    assert "has 22 turns" in next(rules.length_problems(history(days([], count=1) * 5)))


@pytest.mark.parametrize(
    ("task", "fact", "lost"),
    [
        ("Book it on 5/17/2024 at 1:00 p.m.", "It is on *17 May*, at *13:00*.", []),
        ("Book it on 5/17/2024 at 1:00 p.m.", "It is on *18 May*, at *13:00*.", ["5/17/2024"]),
        ("Book it on 5/17/2026.", "It is on *17 May*.", ["5/17/2026"]),
        ("Pay one of them 1200 from q_three.xlsx.", "Pay *$1,200*.", ["q_three"]),
        ("Mail Tom and bo@example.com for Al.", "Mail *them*.", ["bo@example.com", "Tom"]),
    ],
)
def test_no_name_or_figure_of_the_task_is_lost(task, fact, lost):
    draft = TaskDraft(
        "t", {}, "Al", datetime(2024, 5, 1), {"task": task, "request": "Do it.", "facts": [fact], "checks": []}
    )
    assert [problem.split('"')[1] for problem in rules.split_problems(draft, ["Al", "Tom", "Ute"])] == lost


def test_any_text_is_read_back_as_it_was_written(tmp_path):
    draw = random.Random(0)
    pieces = [
        "no",
        "null",
        "~",
        "007",
        " ",
        "\n",
        "\r",
        "\t",
        ": ",
        "#",
        "*",
        "!",
        "'",
        '"',
        "é",
        "😀",
        "\x85",
        "\u2028",
    ]
    texts = ["".join(draw.choices([*pieces, "-", "\ufeff", "\x1b"], k=draw.randint(0, 5))) for _ in range(2000)]
    (tmp_path / "a.yaml").write_bytes(as_yaml({"texts": texts}).encode())
    assert YamlDocument.read(tmp_path / "a.yaml").data == {"texts": texts}


def test_a_speakers_name_is_written_as_a_plain_string():
    assert as_yaml({"speaker": Name("Alice")}) == "speaker: Alice\n"
