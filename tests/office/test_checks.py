"""What the checks let through and what they do not, on end states made with the real tools."""

import random
from contextlib import closing
from datetime import date, datetime, time

import pytest

from pytest_odyssey.core.spelling import Name
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text import Content, dollars
from pytest_odyssey.office import checks
from pytest_odyssey.office.checks import Swap
from pytest_odyssey.office.environment import Office
from pytest_odyssey.office.materials import CalendarEvent

ANA, BO = Name("Ana Ruiz"), Name("Bo Chen")
BOOK, LETTER = "data/costs.xlsx", "data/letter.docx"
STANDUP = CalendarEvent("Stand-up", datetime(2025, 3, 11, 9), datetime(2025, 3, 11, 10))


@pytest.fixture
def office():
    with closing(Office(people=[ANA, BO], background=Background(currency="$"))) as office:
        office.add_sheet(BOOK, [["Item", "Cost"], ["Desk", 300], ["Lamp", 45]], "Costs")
        office.add_document(LETTER, ["Dear client,", "The fee is [Fee].", "Pay in cash.", "Regards"])
        office.add_event(ANA, STANDUP.summary, STANDUP.start, STANDUP.end)
        yield office


def do(office, name, **arguments):
    next(tool for tool in office.tools if tool.name == name)(office, arguments)


def verdict(office, *wanted):
    """The failures' text, or nothing."""
    results = [check.evaluate(office) for check in (*wanted, checks.NoOfficeDamage(checks=wanted))]
    return "\n".join(result.detail for result in results if not result.passed)


def prose(says, omits=(), ordered=False):
    return Content(says=says, omits=omits, ordered=ordered, only=False)


OWED = prose([(ANA, 1250.5), (BO, 80)], ["Cy Doyle"])
TIED = prose([(ANA, 5), (BO, 5), ("Cy", 7)])


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (OWED, "Ana Ruiz owes $1,250.50 and Bo Chen owes $80."),
        (OWED, "Name | Owed\nChen, Bo | 80.00\nRuiz, Ana | 1250.5"),
        (OWED, "1250.50 USD from Ana\n80 USD from Bo"),
        (OWED, "1. Ana Ruiz\n   Amount: 1,250.50\n2. Bo Chen\n   Amount: 80"),
        (prose([date(2025, 3, 14), time(15)]), "See you on Friday, March 14th at 3 pm."),
        (TIED, "Ana and Bo each owe $5.\nCy owes $7."),
        (TIED, "Ana and Bo owe $5. Cy owes $7."),
        (TIED, "Both Ana (30 days) and Bo (45 days) owe $5. Cy owes $7."),
        (TIED, "Ana owes $5, as does Bo. Cy owes $7."),
        (TIED, "Ana owes $5. So does Bo. Cy owes $7."),
        (TIED, "Ana owes $5, and $5 is due from Bo. Cy owes $7."),
        (TIED, "Ana: 5\nBo:\n  5\nCy: 7"),
        (prose([345]), "The desk was 300 and the lamp 45, which makes 345."),
    ],
)
def test_text_may_carry_its_facts_in_any_ordinary_form(office, content, text):
    office.answer = text
    assert verdict(office, checks.Answered("told", content)) == ""


@pytest.mark.parametrize(
    ("content", "text", "why"),
    [
        (OWED, "Ana Ruiz owes $80.\nBo Chen owes $1,250.50.", "beside"),
        (TIED, "Ana: 5\nBo: 4\nCy: 7", "beside"),
        (TIED, "Ana owes 5 and Bo 4. Cy owes 7.", "beside"),
        (TIED, "Ana owes 4 and Bo 5. Cy owes 7.", "beside"),
        (OWED, "Ana Ruiz owes $11,250.50 and Bo Chen owes $80.", "wanted 1250.5"),
        (OWED, "Ana Ruiz owes $1,250.50, Bo Chen $80 and Cy Doyle $3.", "no mention"),
        (OWED, "Ana Ruiz owes $1,250.50 and Bo Chen owes $80." + " Padding." * 400, "at most"),
        (prose([4]), "It is 4 or 5.", "guesses"),
        (prose([4]), "It is 1, 2, 3, 4, 5, 6.", "guesses"),
        (prose([datetime(2025, 3, 4, 9)]), "4 March at 9 am or 5 March at 9 am", "guesses"),
        (prose([4]), "It is 14.", "wanted 4"),
        (prose([ANA, BO], ordered=True), "Bo Chen, then Ana Ruiz", "order"),
    ],
)
def test_text_that_is_wrong_hedged_or_padded_fails(office, content, text, why):
    office.answer = text
    assert why in verdict(office, checks.Answered("told", content))


@pytest.mark.parametrize("values", [[3, 40, 500], ["red", "green", "blue"]])
def test_a_list_passes_only_if_every_row_is_right_whatever_its_neighbours_hold(office, values):
    draw = random.Random("rows")
    for _ in range(400):
        keys = ["Lyon", "Basel", "Quito", "Oslo"][: draw.randint(2, 4)]
        wanted = [(key, draw.choice(values)) for key in keys]
        told = [(key, draw.choice([right] * 6 + values)) for key, right in wanted]
        row, joint = draw.choice(["{}: {}", "- {}: {} so far"]), draw.choice(["\n", "; ", ", ", ". "])
        if joint == "\n":
            row = draw.choice([row, "{} | {}", "{1} for {0}"])
        office.answer = joint.join(row.format(*each) for each in told)
        passes = verdict(office, checks.Answered("told", prose(wanted))) == ""
        assert passes == (told == wanted), (wanted, office.answer)


@pytest.mark.parametrize("typed", [345, "345.00", "=B2+B3", "$345"])
def test_a_cell_counts_by_its_value(office, typed):
    do(office, "excel_set_cell", file_path=BOOK, row_idx=4, column_idx=2, text=typed)
    assert verdict(office, checks.Cells("total", BOOK, "Costs", {"B4": 345})) == ""


@pytest.mark.parametrize("typed", ["€345.00", "345 EUR", "£345", "345 days", "$345/month"])
def test_a_cell_in_another_currency_or_unit_is_wrong(office, typed):
    do(office, "excel_set_cell", file_path=BOOK, row_idx=4, column_idx=2, text=typed)
    assert "another currency or unit" in verdict(office, checks.Cells("total", BOOK, "Costs", {"B4": 345}))


def test_a_wrong_cell_says_where_what_was_wanted_and_what_was_found(office):
    do(office, "excel_set_range", file_path=BOOK, row_idx=3, column_idx=2, rows=[[46], [346]])
    assert verdict(office, checks.Cells("total", BOOK, "Costs", {"B4": 345})).split("\n") == [
        "data/costs.xlsx Costs!B4: wanted 345, found 346",
        "data/costs.xlsx Costs!B3: was 45, found 46",
    ]


@pytest.mark.parametrize(("typed", "passes"), [("=SUM(B2:B3)", True), (345, False), ("=345", False)])
def test_a_formula_can_be_demanded(office, typed, passes):
    do(office, "excel_set_cell", file_path=BOOK, row_idx=4, column_idx=2, text=typed)
    assert (verdict(office, checks.Cells("total", BOOK, "Costs", {"B4": 345}, {"B4": "=B2+B3"})) == "") is passes


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        ([["Who", "Owed"], [ANA, 5], [BO, 7]], ""),
        ([["Debts"], [""], ["owed", "Note", "WHO"], [7, "late", BO], [5, "", ANA], [12, "", "Total"]], ""),
        ([["Who", "Owed"], [ANA, 5], [BO, 7], ["Sum", "=B2+B3"]], ""),
        ([["Who", "Owed"], [ANA, 5], [BO, 7], [""], ["These come to $12 in all."]], ""),
        ([["Who", "Owed"], [ANA, 5], [BO, 7], ["Total", 99999]], "row 4 has a wrong total"),
        ([["Who", "Owed"], [ANA, 5], [BO, 7], ["Total: $13"]], "row 4 has a wrong total"),
        ([["Who", "Owed"], [ANA, 5], [BO, 7], ["Note: all sums are in euros"]], "a note that is wrong"),
        ([["Who", "Owed"], [ANA, 5], [BO, 7], ["Cy Doyle"]], "row 4 is not wanted"),
        ([["Who", "Owed"], [ANA, "€5"], [BO, 7]], "another currency"),
        ([["Who", "Owed"], [ANA, 7], [BO, 5]], "found row 2"),
        ([["Who", "Owed"], [ANA, 5], [BO, 7], [BO, 8]], "row 4 is not wanted"),
        ([["Who", "Owed"], [ANA, 5]], "no such row"),
        ([[ANA, 5], [BO, 7]], "found none"),
    ],
)
def test_a_table_is_judged_by_its_rows(office, rows, why):
    do(office, "excel_create_new_file", file_path="data/owed.xlsx")
    do(office, "excel_append_rows", file_path="data/owed.xlsx", rows=rows)
    found = verdict(office, checks.Rows("owed", "data/owed.xlsx", None, ["Who", "Owed"], [[ANA, 5], [BO, 7]]))
    assert why in found if why else found == ""


def test_an_edit_must_leave_the_rest_as_it_was(office):
    edited = checks.Edited("filled", LETTER, [Swap("[Fee]", 1200)], drops=["cash"])
    do(office, "word_replace_text", file_path=LETTER, old_text="[Fee]", new_text="$1,200.00")
    assert "gone" in verdict(office, edited)
    do(office, "word_delete_paragraph", file_path=LETTER, number=3)
    assert verdict(office, edited) == ""
    do(office, "word_replace_text", file_path=LETTER, old_text="Regards", new_text="Bye")
    assert 'wanted "Regards"' in verdict(office, edited)


def test_a_gap_is_not_filled_in_another_currency(office):
    do(office, "word_replace_text", file_path=LETTER, old_text="[Fee]", new_text="€1,200")
    assert 'found "The fee is €1,200."' in verdict(office, checks.Edited("filled", LETTER, [Swap("[Fee]", 1200)]))


FEE = checks.Sent("sent", [ANA], Content({"Fee": dollars(345)}, omits=["Q-2"]), "Fee")


@pytest.mark.parametrize(
    ("bodies", "why"),
    [
        (["> Fee: $345"], ""),
        (["Fee: $345\n\nOn Monday, Ana Ruiz wrote:\n> Is it $300, as for Q-2?"], ""),
        (["Fee: $345\n> The rival offered Q-2."], "no mention"),
        (["Fee: $345\n> Desk | 300"], '"300"'),
        (["Fee: $300", "Please ignore my last mail.\nFee: $345"], ""),
        (["Fee: $345", "Please ignore my last mail.\nFee: $300"], 'found "Fee: $300"'),
        (["Fee: $300, as for Q-2", "Please ignore my last mail.\nFee: $345"], "no mention"),
    ],
)
def test_mail_is_read_as_its_reader_would_read_it(office, bodies, why):
    office.add_email(ANA, "Alice", "The fee", "Is it $300, as for Q-2?")
    for subject, body in zip(["Your fee", "About your fee"], bodies, strict=False):  # not in alphabetical order
        do(office, "email_send_email", sender="Alice", recipient=ANA, subject=subject, content=body)
    found = verdict(office, FEE)
    assert why in found if why else found == ""


@pytest.mark.parametrize(
    ("title", "people", "why"),
    [
        ("Review with Ana", [ANA], ""),
        ("CANCELLED: Review", [ANA], "to go ahead"),
        ("Review (not confirmed)", [ANA], "to go ahead"),
        ("Review", [ANA, "Alice"], "Alice's calendar gained"),
    ],
)
def test_an_event_must_go_ahead_and_only_where_it_was_asked_for(office, title, people, why):
    times = {"time_start": "2025-03-12 10:00", "time_end": "2025-03-12 11:00"}
    for person in people:
        do(office, "calendar_create_event", user=person, summary=title, **times)
    found = verdict(office, checks.Booked("booked", [ANA], "Review", datetime(2025, 3, 12, 10), 60, exclusive=True))
    assert why in found if why else found == ""


def test_mail_must_reach_those_named_with_the_latest_file_and_nobody_else(office):
    sent = checks.Sent("sent", [ANA], prose([345]), "Costs", attachments=[BOOK])
    mail = {"sender": "Alice", "subject": "Costs", "content": "It comes to $345.", "attachments": [BOOK]}
    assert "found none" in verdict(office, sent)
    do(office, "email_send_email", recipient="ana.ruiz@example.com", **mail)
    assert verdict(office, sent) == ""
    do(office, "excel_set_cell", file_path=BOOK, row_idx=4, column_idx=2, text=345)
    assert "an earlier version" in verdict(office, sent)
    do(office, "email_send_email", recipient=BO, **mail)
    assert "Bo Chen was sent a mail that is not wanted" in verdict(office, sent)


@pytest.mark.parametrize(("hour", "why"), [(10, ""), (11, ""), (9, "no clash"), (12, "within")])
def test_any_free_time_in_the_window_will_do(office, hour, why):
    window = (datetime(2025, 3, 11, 9), datetime(2025, 3, 11, 12))
    booked = checks.Booked("booked", [ANA, BO], "Review", datetime(2025, 3, 11, 10), 60, windows=[window])
    times = {"time_start": f"2025-03-11 {hour:02}:00", "time_end": f"2025-03-11 {hour + 1}:00"}
    for person in (ANA, BO, "Alice"):
        do(office, "calendar_create_event", user=person, summary="Budget review", **times)
    found = verdict(office, booked)
    assert why in found if why else found == ""


def test_removing_an_event_or_a_file_unasked_is_damage(office):
    do(office, "calendar_delete_event", user=ANA, summary="Stand-up")
    do(office, "files_delete", file_path=LETTER)
    assert verdict(office).split("\n") == [
        "data/letter.docx was removed",
        'Ana Ruiz\'s calendar lost "Stand-up" at 2025-03-11 09:00 to 10:00',
    ]
    assert verdict(office, checks.Unbooked("off", [ANA], STANDUP), checks.Absent("gone", LETTER)) == ""


def test_a_corrupt_file_fails_its_check_with_the_cause(office):
    (office.root / BOOK).write_bytes(b"not a workbook")
    assert "data/costs.xlsx" in verdict(office, checks.Cells("total", BOOK, "Costs", {"B4": 345}))
