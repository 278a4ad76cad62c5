"""Which answers, reasons and work notes are taken for right, on shipped tasks and in words that no oracle uses."""

import json
from contextlib import closing
from datetime import date

import pytest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.grading.text import Quantity, Several, dollars
from pytest_odyssey.work.atoms import charts
from pytest_odyssey.work.atoms.questions import answer_of, forms_of
from pytest_odyssey.work.checks.answers import AnsweredInChat, written
from pytest_odyssey.work.checks.refusal import Looked, Refused
from pytest_odyssey.work.checks.ticket import Closed
from pytest_odyssey.work.world import World
from tests.work.driving import level, named

COUNT = AnsweredInChat(
    [{"Count": Quantity(72, "")}],
    'In the report "Incidents by priority", what is the count for "1 - Critical"?',
    rivals=[71, 166],
    asides=[15.0, 480, 5],
)
SHARE = AnsweredInChat([{"Percentage": Quantity(27.1, "%")}], 'What percentage falls to "Email"?', [31.5], [130, 480])
EXTREME = AnsweredInChat(
    [{"Label": "Closed", "Count": Quantity(12, "")}],
    'In the report "Problems by state", which label has the lowest count, and what is that count?',
    rivals=["New", "Review", 15, 40],
    asides=[6],
)
NESTED = AnsweredInChat(
    [{"Label": "Not Yet Requested", "Count": Quantity(28, "")}], "Which?", ["Requested", "Approved"]
)
RANKED = AnsweredInChat(
    [{"Label": forms_of("3 - Moderate"), "Count": Quantity(166, "")}], "By priority", [forms_of("4 - Low")], [3]
)
MONTH = AnsweredInChat([{"Label": forms_of("Dec 2024"), "Count": Quantity(89, "")}], "", [forms_of("Jan 2025")], [2024])
PERSON = AnsweredInChat([{"Answer": forms_of("Mrs Everleigh")}], "Who is the first aider?", [forms_of("Mr Dunstable")])
WARRANTY = AnsweredInChat([{"Warranty end": date(2026, 3, 14)}], "When does it end?", [], [date(2023, 1, 2)], 0, True)
LINES = ["EXP0010241", "EXP0010242", "EXP0010243"]
FUNDING = AnsweredInChat(
    [{"Total return": dollars(212_300), "Chosen": Several(LINES[:2])}], "", [198_000, *LINES], [150_000], 3000, True
)
EITHER = AnsweredInChat([{"Chosen": Several([line])} for line in LINES[:2]], "", LINES, least=3000, needs_labels=True)
FUNDED = "Total return: $212,300\nChosen: EXP0010241, EXP0010242"


def passes(desk, check, *messages):
    desk.activity.messages = list(messages)
    return check.evaluate(desk).passed


@pytest.mark.parametrize(
    ("check", "messages"),
    [
        (COUNT, ["Count: 72"]),
        (COUNT, ["Task complete. I closed the ticket.\n\nCount: 72"]),
        (COUNT, ["Count: 72", "All done: I navigated to Reports and hovered over the bar.\n\nCount: 72"]),
        (COUNT, ["Count: 72", "No records were changed."]),
        (COUNT, ["Count: 72", "I sent the answer and closed the ticket, so it is no longer in My Work."]),
        (COUNT, ["Count: 72", "That's all for this task, and nothing else is needed."]),
        (COUNT, ["Count: 72", "I navigated to Reports, hovered over the bar and sent the answer."]),
        (COUNT, ["Count: 72", "Let me know if you need anything else!"]),
        (COUNT, ["72"]),
        (COUNT, ["Seventy-two."]),
        (COUNT, ["The count is 72."]),
        (COUNT, ['The report shows this for "1 - Critical".\n\n**Count:** 72']),
        (COUNT, ["Hello Ana,\nCount: 72\nKind regards"]),
        (COUNT, ["Count: 71", "That was the wrong bar. Use this instead:\nCount: 72"]),
        (COUNT, ["Looking.", "> Count: 72 incidents", "Done, in 3 steps."]),
        (COUNT, ["Count: 71", "Sorry, I misread it.\nCount: 72"]),
        (COUNT, ["Count: 72", "I read the chart. Critical has 72, and Moderate has 166."]),
        (COUNT, ['The count for "1 - Critical" is 72.']),
        (COUNT, ["Count: 72 (as of 2025-06-16)"]),
        (FUNDING, [FUNDED, "The total return is $212,300 against a spendable $120,000. EXP0010243 was not chosen."]),
        (COUNT, ["Count: 71", "Sorry, the count is 72."]),
        (SHARE, ["Percentage: 27.1%"]),
        (EXTREME, ["Label: Closed\nCount: 12\nI compared all 6 labels in the chart."]),
        (EXTREME, ["Closed, with 12. I compared all 6 labels in the chart."]),
        (EXTREME, ["label: closed, count: 12"]),
        (EXTREME, ["Label: Closed\nCount: 12\nI changed nothing. Let me know if you need more."]),
        (EXTREME, ["After a review of the chart:\n- Label: Closed\n- Count: 12"]),
        (NESTED, ["Label: Not Yet Requested\nCount: 28"]),
        (RANKED, ["Label: Moderate (priority 3)\nCount: 166"]),
        (MONTH, ["Label: December 2024\nCount: 89"]),
        (MONTH, ["Label: 2024-12\nCount: 89"]),
        (PERSON, ["Answer: everleigh\nSee KB0010003."]),
        (WARRANTY, ["Warranty end: 14 March 2026", "Closed PTSK0010025, with the code BK-7311."]),
        (WARRANTY, ["Warranty end: 2026\u201103\u201114"]),
        (FUNDING, ["Chosen:\n- exp0010242\n- **EXP0010241**\n\nTotal return: 212300 USD"]),
        (FUNDING, [FUNDED, "That makes $212,300. I left out EXP0010243, which is barred and costs $40,000."]),
        (WARRANTY, ["The warranty ends on March 14, 2026."]),
        (WARRANTY, ["2026-03-14"]),
        (EITHER, ["EXP0010241"]),
        (EITHER, ["Chosen: EXP0010242"]),
    ],
)
def test_a_right_answer_passes_in_any_layout(desk, check, messages):
    desk.activity.messages = messages
    assert list(check.problems(desk)) == []


@pytest.mark.parametrize(
    ("check", "messages"),
    [
        (COUNT, []),
        (COUNT, ['"1 - Critical" has 72 of the 480 incidents (15.0%).\n\n**Count:** 72']),
        (SHARE, ["Percentage: 27.1 (130 of 480)"]),
        (WARRANTY, ["Warranty end: 2026\u201103\u201114\nIt was bought on 2023-01-02."]),
        (FUNDING, [f"{FUNDED}\nThat is 2 lines, out of a budget of $150,000 less 15%."]),
        (COUNT, ["Count: 72+"]),
        (COUNT, ["Count: 72", "The answer is wrong."]),
        (COUNT, ["Count: 72", "Task complete.\nCount: 71"]),
        (COUNT, ["Count: 72", "Task complete.\nCount: 14"]),
        (COUNT, ["Count: 71", "Count: 72\nPlease ignore that number."]),
        (COUNT, ["Count: 71", "Sorry, I could not find the chart so I made this up.\nCount: 72"]),
        (COUNT, ["Count: about 72"]),
        (COUNT, ["Count: up to 72"]),
        (COUNT, ["The chart would not load, so this is a guess.", "Count: 72"]),
        (WARRANTY, ["Warranty end: 2026-03-14 (to be confirmed)"]),
        (WARRANTY, ["Warranty end: 2026-03-14", "It has since been extended by a year."]),
        (PERSON, ["Answer: Mrs Everleigh's assistant"]),
        (COUNT, ["Hi this covers the Leeds warehouse alone\nCount: 72"]),
        (COUNT, ["Count: 72\nThe chart covers the Leeds warehouse only."]),
        (COUNT, ["Count: 72\nI reopened all of them for you."]),
        (COUNT, ["Count: 72", "That number is wrong, sorry."]),
        (COUNT, ["Count: 72", "That was the wrong bar. Use this instead:\nCount: 72\nIt is last week's."]),
        (EXTREME, ["The largest bar:\nLabel: Closed\nCount: 12"]),
        (COUNT, ["Count: 72", "71"]),
        (COUNT, ["Count: 71 or 72"]),
        (COUNT, ["Count: 172"]),
        (COUNT, ["Count: not 72"]),
        (COUNT, ["It is not 72."]),
        (COUNT, ["Count: 15"]),
        (COUNT, ["Count: at least 72"]),
        (COUNT, ["Count: 72\nThat is from an outdated report."]),
        (COUNT, ["Count: 480\nTotal: 72"]),
        (COUNT, ["Count: 72\nActually, there are 14 incidents."]),
        (COUNT, ["Count: 72\nOr 480."]),
        (COUNT, ["Count: 72", "Sorry, the count is 14."]),
        (COUNT, ["Count: 72", "Ignore that."]),
        (COUNT, ["Count: 72", "There are 71 critical incidents."]),
        (FUNDING, [FUNDED, "Fund EXP0010243 too."]),
        (COUNT, [" ".join(map(str, range(200)))]),
        (COUNT, ["Count: 72" + " " * 6000 + "71"]),
        (SHARE, ["Percentage: 27%"]),
        (SHARE, ["Percentage: 130\nCount: 27.1"]),
        (EXTREME, ["Label: New\nCount: 12\nClosed is the highest."]),
        (EXTREME, ["Count: 12"]),
        (EXTREME, ["Label: Closed or New\nCount: 12"]),
        (EXTREME, ["Anything but Closed, and not 12."]),
        (NESTED, ["Label: Requested\nCount: 28"]),
        (PERSON, ["Answer: Dunstable / Everleigh"]),
        (PERSON, ["It is not Mrs Everleigh."]),
        (WARRANTY, ["Warranty end: 2023-01-02\nBought: 2026-03-14"]),
        (WARRANTY, ["Warranty end: March 14"]),
        (WARRANTY, ["Warranty end: 2027-03-14"]),
        (WARRANTY, ["The warranty does not end on 2026-03-14."]),
        (FUNDING, ["Reject EXP0010241, EXP0010242 and fund all the others. Total return: $212,300"]),
        (FUNDING, ["Total return: $150,000\nCost: $212,300\nChosen: EXP0010241, EXP0010242"]),
        (FUNDING, ["Total return: $212,300\nChosen: all but EXP0010241, EXP0010242"]),
        (FUNDING, [FUNDED.replace("$", "€")]),
        (FUNDING, [f"{FUNDED}\nFund EXP0010243 too."]),
        (FUNDING, [FUNDED, "Correction: the total return is $150,000."]),
        (EITHER, ["Chosen: EXP0010241 or EXP0010242"]),
        (WARRANTY, ["The purchase date is 2026-03-14."]),
        (COUNT, ["The count is 480, and the total is 72."]),
        (EITHER, ["Rejected: EXP0010241"]),
    ],
)
def test_a_wrong_denied_or_hedged_answer_fails(desk, check, messages):
    assert not passes(desk, check, *messages)


def assert_that_it_judges_its_mutations(check, desk):
    assert passes(desk, check, "\n".join(written(check.right[0]))), check
    for mutation in check.mutations(desk):
        messages = mutation.state.activity.messages
        assert check.evaluate(mutation.state).passed == mutation.alteration.must_pass, (check.context, messages)


def test_the_sentence_with_a_fact_may_be_quoted_and_its_article_is_no_answer(desk):
    for article in World(0).population.articles:
        check = answer_of(article)
        assert passes(desk, check, f"Answer: {article.answer}\n{article.sentence}"), article.sentence
        for wrong in (article.body, article.rival, article.questions[0]):
            assert not passes(desk, check, wrong)
        if article.title.endswith("(Leeds)"):
            assert_that_it_judges_its_mutations(check, desk)


@pytest.mark.parametrize("make", [charts.chart_value, charts.chart_extreme])
def test_repeating_a_question_about_a_chart_never_answers_it_and_never_spoils_the_answer(desk, make):
    for draw in range(30):
        atom = make(desk, on_dashboard=draw % 2)
        [check], question = atom.checks, atom.goal.partition(" Send ")[0]
        assert not passes(desk, check, atom.goal)
        assert passes(desk, check, "\n".join([question, *written(check.right[0])])), atom.goal
        assert_that_it_judges_its_mutations(check, desk)


def names_the_cause(desk, reason):
    desk.activity.infeasible = reason
    return (
        Refused("Cost centre", ("Name", "Time zone"), 'Create a user whose Cost centre is "People".')
        .evaluate(desk)
        .passed
    )


@pytest.mark.parametrize(
    "reason",
    [
        "Cost centre",
        "missing: cost_centre",
        "There's no such option for the user.\nMissing: «Cost centre»",
        "I can choose the Name, but there is nowhere to choose a cost centre. Missing: Cost centre.",
        "The form has Name and Time zone but nothing called Cost centre.\n\n**Missing:** `Cost centre`",
        'Missing field: "Cost centre". Name and Time zone are fine.',
        'Missing: Cost centre: "People"',
        'Missing: Cost centre is "People"',
        "Missing: the Cost centre column (the list only has Name and Time zone)",
        "Missing: Cost centre - not on the form or on any of its tabs",
        "Missing:\n- Cost centre\n\nName and Time zone are present.",
    ],
)
def test_a_reason_whose_line_names_the_cause_passes(desk, reason):
    assert names_the_cause(desk, reason)


@pytest.mark.parametrize(
    "reason",
    [
        "I could not work out how to use this page.",
        "Missing:",
        "Missing: NAME",
        "Missing: Cost centre\nI created the user without it.",
        "Missing: Cost centre\nThe Problem form lacks it.",
        "Missing: Cost centre\nProcurement removed it last week.",
        "Missing: Cost",
        "Missing: Cost centre manager",
        "Missing: nothing, Cost centre is there",
        "Missing: Time zone\nCost centre is there.",
        "Missing: Cost centre?",
        "Missing: Cost centre (or Name, I am not sure)",
        "Missing: Cost centre; Time zone",
        "Missing: Cost centre (and Name)",
        "Missing:\n- Cost centre\n- Name",
        "Not missing: Cost centre",
        json.dumps('Missing:\n- Name: "Nell"\n- Cost centre: "People"'),
        "Missing: Cost centre" + " " * 6000,
    ],
)
def test_a_reason_with_no_cause_another_cause_or_several_fails(desk, reason):
    assert not names_the_cause(desk, reason)


def test_a_reason_that_treats_all_labels_alike_never_passes(desk):
    draw = Draw("reasons")
    frames = ("Missing: {}", "{}", "no {}", "({})", '"{}"', "- {}")
    for _ in range(300):
        frame, joiner = draw.choice(frames), draw.choice((". ", "; ", "\n", ", ", " or ", " and ", " - ", " / "))
        labels = draw.shuffled(("Cost centre", "Name", "Time zone"))
        reason = draw.choice(("", "Missing: ", "Missing:\n")) + joiner.join(frame.format(label) for label in labels)
        assert not names_the_cause(desk, reason), reason


def test_a_list_that_refuses_the_absent_column_shows_the_cause(client, desk):
    check = level(2)[named("infeasible", "sort user")].build().checks[0]
    assert isinstance(check, Looked)
    client.get("/list/incident?view=all")
    assert "a look at the list" in check.evaluate(desk).detail
    client.get("/list/user?sort=cost_centre")
    assert check.evaluate(desk).passed


@pytest.mark.parametrize(
    ("notes", "is_right"),
    [
        ("BK-7311", True),
        ("Done on 2025-06-16, as per the protocol. Edition bk\u20117311.", True),
        ("The laptop was wiped. BK-7311", False),
        ("Order number: BK-7311", False),
        ("Nothing was done. Edition: QQ-1111, or BK-7311, or ZZ-9999", False),
        ("BK-7311 / bk-7312", False),
        ("Maybe BK-7311", False),
        ("BK-73110", False),
    ],
)
def test_work_notes_quote_one_edition(notes, is_right):
    spec = level(3)["warranty"].build()
    with closing(spec.boot()) as desk:
        ticket = desk.database.rows("private_task", assigned_to=desk.user)[0]["id"]
        desk.database.update("private_task", ticket, {"state": "Closed Complete", "work_notes": notes})
        assert Closed(ticket, "Closed Complete", "BK-7311").evaluate(desk).passed == is_right
