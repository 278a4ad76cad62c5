from datetime import date, datetime, time, timedelta
from itertools import pairwise

import pytest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.spelling import AnyOf, Name, mentions, same, scan, value_of

MARCH_14 = date(2025, 3, 14)
SPELLINGS = {
    1240.5: [
        "1240.5",
        "$1,240.50",
        "USD1,240.50",
        "1.240,50 €",
        "1\u202f240,50",
        "**1,240.50**",
        "total:1240.50.",
        "x | 1240.5",
        "1 240,50 $",
        "$1 240.50",
        "a | 1 240.50 | b",
    ],
    -45: ["-45", "-$45.00", "$-45", "−45", "(45.00)", "minus 45", "change: -45%"],
    45: [
        "- 45",
        "40-45",
        "forty-five",
        "Forty five",
        "45%",
        "45h",
        "a,45,b",
        "(45)",
        "12,45,7",
        "due 3 March - 45",
        "#45",
    ],
    1200: ["1.2k", "1,200", "one thousand two hundred", "twelve hundred", "$1.2 thousand", "14 March 1,200"],
    17: ["x17", "17 200 chairs", "$17 200 pcs", "17 200 $5", "seventeen", "17th place", "seventeen hundredths"],
    MARCH_14: [
        *(
            "2025-03-14",
            "2025/3/14",
            "2025-03-14T09:00",
            "14 March",
            "March 14th, 2025",
            "the 14th of March",
            "14-Mar-2025",
        ),
        *(
            "3/14/2025",
            "14/03/25",
            "14.03.2025",
            "Fri, Mar. 14",
            "3/14",
            "14 to 16 March",
            "March 12-14",
            "March 14–16",
        ),
        *("room 5 March 14", "14 March 10:30", "14 March 2 pm", "14\u00a0March", "March 14, 1,200 each"),
    ],
    time(14, 30): [
        "14:30",
        "2:30 pm",
        "2.30PM",
        "2:30\u202fp.m.",
        "14h30",
        "half past two",
        "2:30-3:30 pm",
        "2025-03-14T14:30:00Z",
    ],
    time(14): ["2pm", "two o'clock", "2–3 pm", "13:00-14:00", "from 1 to 2 pm"],
    time(12): ["noon", "12 pm", "12:00"],
    datetime(2025, 3, 14, 9): ["14 March at 9am", "2025-03-14 09:00:00"],
    "Priya Nair": ["PRIYA NAIR's", "priya.nair@example.com", "Príya\nNair", "_Priya Nair_"],
    "INV-2041": ["inv 2041", "INV2041", "INV‑2041", "(#INV-2041)"],
    "Harbor & Sons": ["Harbor and Sons", "harbor & sons."],
}
LOOK_ALIKES = {
    14: ["14 March", "INV-14", "14:30", "140", "3.14", "14.5", "B14", "1,014", "-14", "2025-03-14"],
    240.5: ["1,240.50", "240.55", "240"],
    100: ["1000", "100,000", "one hundred and one"],
    MARCH_14: ["14 March 2024", "March 2014", "14 May", "4 March", "March 140", "3.14"],
    time(14, 30): ["02:30", "2:30 am", "14:03", "$14.30"],
    datetime(2025, 3, 14, 9): ["14 March at 10am"],
    "Ann": ["Anna", "planning"],
    "INV-204": ["INV-2041"],
    "Room 1.2": ["Room 12"],
    "": ["anything"],
}


def pairs(table):
    return [(text, value) for value, texts in table.items() for text in texts]


@pytest.mark.parametrize(("text", "value"), pairs(SPELLINGS))
def test_any_ordinary_spelling_is_a_mention(text, value):
    assert mentions(text, value)
    assert mentions(f"As agreed: {text}\nThanks", value)


@pytest.mark.parametrize(("text", "value"), pairs(LOOK_ALIKES))
def test_a_look_alike_is_no_mention(text, value):
    assert not mentions(text, value)


@pytest.mark.parametrize(
    ("found", "wanted"),
    [
        *[(412.4999, 412.5), ("$412.50", 412.5), ("7 days", 7), (" paid ", "Paid"), (2041, "2041"), (None, None)],
        *[("Friday, 14 March 2025", MARCH_14), (datetime(2025, 3, 14), MARCH_14), ("2:30 pm", time(14, 30))],
        *[("no", AnyOf(("N", "No"))), ("14 March at 9 am", datetime(2025, 3, 14, 9)), (" ", None), (0, 0)],
    ],
)
def test_a_cell_may_spell_its_value_in_any_way(found, wanted):
    assert same(found, wanted)


@pytest.mark.parametrize(
    ("found", "wanted"),
    [
        *[(412.49, 412.5), ("412.5 or 380", 412.5), ("not 412.5", 412.5), ("Not paid", "Paid"), (7, "007")],
        *[(None, 0), (0, None), (True, 1), ("1.5", "15"), (45730, MARCH_14), ("14 March, 15 March", MARCH_14)],
    ],
)
def test_a_cell_must_hold_nothing_else(found, wanted):
    assert not same(found, wanted)


def test_a_first_name_stands_for_a_person_unless_it_is_shared():
    priya = Name("Priya Nair")
    assert all(mentions(text, priya) for text in ("Nair, Priya", "P. Nair", "Dear Priya,"))
    assert same("Nair, Priya", priya)
    priya.shares_first_name = True
    assert not mentions("Priya Shah", priya)
    assert not same("Priya", priya)


def test_a_name_that_is_wanted_in_full_may_not_be_shortened():
    name = Name("Ana Ruiz").in_full
    assert [mentions(text, name) for text in ("Ana Ruiz", "Ruiz, Ana", "A. Ruiz", "Ana")] == [True, True, False, False]


def test_a_number_in_a_name_is_no_quantity_and_no_part_of_a_sum():
    assert not mentions("the ThinkPad X13", 13)
    assert mentions("Invoice 7 250 $", 250)


def test_a_facts_value_is_read_from_its_spelling():
    assert value_of("$1,240") == 1240
    assert value_of("2:30 pm") == time(14, 30)
    assert value_of("Room 4") == "Room 4"
    assert mentions("2025-03-14", value_of("Friday 14 March"))


def test_random_values_are_found_among_each_other_and_their_neighbours_are_not():
    draw = Draw("spelling")
    for _ in range(500):
        amount = draw.integer(1, 99_999_999) / 100
        day = date(2024, 1, 1) + timedelta(draw.integer(0, 900))
        hour = time(draw.integer(0, 23), draw.integer(0, 59))
        spelled = [
            draw.choice(["${:,.2f}", "{:.2f}", "{:,.2f} USD"]).format(amount),
            day.strftime(draw.choice(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%A %d %B", "%m/%d/%Y"])),
            hour.strftime(draw.choice(["%H:%M", "%I:%M %p", "%H:%M:%S"])),
        ]
        text = draw.choice([", ", "; ", " | ", "\n", "\t", " and then "]).join(draw.shuffled(spelled))
        assert all(mentions(text, value) for value in (amount, day, hour)), text
        neighbours = amount + 0.01, day + timedelta(1), hour.replace(minute=(hour.minute + 1) % 60)
        assert not any(mentions(text, value) for value in neighbours), text


def test_any_text_is_scanned_into_spans_that_do_not_overlap():
    draw = Draw("noise")
    pieces = [*"0123456789.,:/-–$ ()hT\0é", "March", "may ", " pm", "one ", "hundred", " to ", "9" * 40, "th"]
    for _ in range(3000):
        text = "".join(draw.choice(pieces) for _ in range(draw.integer(0, 14)))
        found = scan(text)
        assert all(one.end <= other.start for one, other in pairwise(found)), text
        assert same(text, value_of(text)), text
