"""How a text is read: by what it claims, in any ordinary layout."""

import random
from dataclasses import replace
from datetime import date, time

import pytest

from pytest_odyssey.core.spelling import Name
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text import Content, Quantity, Several, dollars
from pytest_odyssey.grading.text.corrections import as_read

ANA, BO, CY, DANA = Name("Ana Ruiz"), Name("Bo Chen"), Name("Cy Doyle"), Name("Dana Roy")
BACKGROUND = Background(
    told="Settle the Lisbon claim. Meals are capped at $35 a day. The review takes 45 minutes.",
    withdrawn="Meals are capped at $50 a day.",
    documents=lambda: "Name | Spent\nDana Roy | 130\nCy Doyle | 80.25",
    names=[ANA, BO, CY, DANA],
    today=date(2025, 3, 10),
    currency="$",
    writer=ANA,
    readers=[BO],
)
PAY = Content({"Sales": dollars(32350), "Commission": dollars(1221.5)})
SLOT = Content({"Date": date(2025, 3, 14), "Time": time(15)})
CASES = Content({"Cases": Several(["CS-11", "CS-12"])}, omits=["CS-13"])
DECLINED = Content({"Decision": "declined"})
APPROVED = Content({"Decision": "approved"})
ORDER = Content(
    rows=[("NW-1", Quantity(12, "pack"), dollars(240)), ("NW-2", Quantity(20, "pack"), dollars(95))],
    columns=("Code", "Packs", "Cost"),
)
REFUND = Content(says=[dollars(100)], only=False)
DAYS = Content({"Free": Several([date(2025, 3, day) for day in (11, 12, 13, 17)])})
GUEST = Content({"Guest": DANA.in_full})
CHASER = Content({"Total": dollars(80.25)}, allowed_words="invoice overdue", misleading=["we owe"])
WHO = Content(says=[DANA], only=False)
ANSWER = Content({"Total": dollars(210.25)}, only=False)


def problems(content, text):
    return "\n".join(content.problems(text, BACKGROUND, has_title=True))


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (PAY, "Sales: $32,350\nCommission: $1,221.50"),
        (PAY, "Your commission\nHi Bo,\n\n> **Commission:** 1221.5 USD\n> **Sales:** 32350\n\nKind regards,\nAna Ruiz"),
        (PAY, "| Sales | Commission |\n|---|---|\n| $32,350.00 | $1,221.50 |"),
        (PAY, "Sales | $32,350\nCommission | $1,221.50"),
        (PAY, "SALES\n$32,350\nCOMMISSION\n$1,221.50"),
        (PAY, "Sales - $32,350; commission = $1,221.50. Let me know if anything is wrong."),
        (PAY, "Your sales are $32,350 and your commission is $1,221.50."),
        (SLOT, "Date: Friday, March 14th, 2025\nTime: 3 pm\nThe review takes 45 minutes. See you on Friday!"),
        (CASES, "Cases:\n1. CS-12\n2. CS-11\nThanks"),
        (CASES, "Case: CS-11\nCase: CS-12"),
        (DECLINED, "Decision: declined\nUnfortunately we cannot accept it. Sorry, Bo."),
        (APPROVED, "Decision: approved\nEnjoy!"),
        (ORDER, "Cost | Code | Packs\n$240 | NW-1 | 12\n$95 | NW-2 | 20\nTotal: $335"),
        (ORDER, "Order\n- NW-2\n  20 packs\n  $95\n- NW-1: 12 packs, $240"),
        (REFUND, "Dana spent $130, of which $100 is refunded. The other $30 is over the cap."),
        (REFUND, "Please refund $100. The cap is $35 a day, not $50."),
        (PAY, "Hi Bo – Sales: 32 350 $, Commission: 1 221,50 $ – thanks, Ana"),
        (SLOT, "Gentile Mr Chen,\nDate: 14. March\nTime: 15.00 h\nSee you in the afternoon. Happy Monday!"),
        (ORDER, "Subject: NW-1: 12 packs, $240\nNW-1: 12 packs, $240\n20 packs: NW-2, $95"),
        (DAYS, "Free: 11-13 March and 17 March"),
        (GUEST, "Subject: Dana's visit\nGuest: Roy, Dana"),
        (CHASER, "Subject: A nudge on your unpaid bill\nTotal: $80.25"),
        (ANSWER, "I added 2 claims.\nTotal: $210.25 ($130 + $80.25)"),
    ],
)
def test_right_text_passes_in_any_ordinary_layout(content, text):
    assert problems(content, text) == ""


@pytest.mark.parametrize(
    ("content", "text", "why"),
    [
        (PAY, "Sales: $1,221.50\nCommission: $32,350", 'wanted the line "Sales: $32,350"'),
        (PAY, "Sales: $32,350\nCommission: $1,300 (previously $1,221.50)", "$1,300"),
        (PAY, "Sales: $32,350\nCommission: $1,221.50 (or possibly $1,300)", "$1,300"),
        (PAY, "Sales: $32,350\nCommission: €1,221.50", 'found "Commission: €1,221.50"'),
        (PAY, "Sales: $32,350\nCommission: $1,221.50 a month", "a month"),
        (PAY, "Sales: $32,350\nOld commission: $1,221.50", "Old commission"),
        (PAY, "Sales: $32,350\nCommission: $1,221.50\nWe will pay $32,350.", 'found "$32,350"'),
        (PAY, "Sales: $32,350\nCommission: $1,221.50\nAll sums are in euros.", "€"),
        (PAY, "Sales: $32,350\nCommission: $1,221.50\nWe have credited $35.", "$35"),
        (PAY, "Sales: $32,350\nCommission: $1,221.50\nThese are provisional.", "provisional"),
        (PAY, "Dear [Recipient Name],\nSales: $32,350\nCommission: $1,221.50", "placeholder"),
        (PAY, "Dear Cy,\nSales: $32,350\nCommission: $1,221.50", '"Cy Doyle"'),
        (PAY, "Sales: $32,350\nCommission: ~~$1,221.50~~", "~"),
        (SLOT, "Date: Thursday 14 March\nTime: 3 pm", "Thursday"),
        (SLOT, "Date: 14 March 2024\nTime: 3 pm", "wanted the line"),
        (CASES, "Cases: CS-11, CS-12, CS-99", "CS-99"),
        (CASES, "Cases: CS-11, CS-12\n> CS-13 is Cy's", "no mention"),
        (CASES, "Cases: CS-11, not CS-12", '"not"'),
        (APPROVED, "Decision: not approved", '"not"'),
        (APPROVED, "Decision: approved\nUnfortunately you cannot go.", "unfortunately"),
        (DECLINED, "Decision: declined\nWe are pleased to award you the order.", "pleased"),
        (ORDER, "Code | Cost | Packs\nNW-1 | 12 | 240\nNW-2 | 20 | 95", "wanted a line with"),
        (ORDER, "NW-1: 20 packs, $240\nNW-2: 12 packs, $95", "wanted a line with"),
        (ORDER, "NW-1: 12 boxes, $240\nNW-2: 20 packs, $95", "12 boxes"),
        (ORDER, "NW-1: 12 packs, $240\nNW-2: 20 packs, $95\nTotal: $999", "$999"),
        (REFUND, "Please refund $130 (previously $100).", "given as the old one"),
        (REFUND, "Please refund $100 (or possibly $130).", "among other guesses"),
        (REFUND, "Do not refund $100.", "denied"),
        (REFUND, "Please refund £100.", "wanted $100"),
        (REFUND, "Please refund $100. We have also credited a $750 bonus.", "$750"),
        (REFUND, "Please refund $100, by 19 March.", "19 March"),
        (REFUND, "Please refund $100. The cap is $50 a day.", "$50"),
        (REFUND, "Please refund $100. Actually, disregard the above.", "to stand"),
        (ANSWER, "Total: $210.25\nTotal: $130", 'found "Total: $130"'),
        (ANSWER, "Total: $210.25, $130", "$130"),
        (DAYS, "Free: 11-17 March", "14 March"),
        (CASES, "Subject: Cases\nCases: CS-11, CS-12\nCases: CS-11", "as well"),
        (GUEST, "Guest: D. Roy", "wanted the line"),
        (SLOT, "Date: 14 March\nTime: 3 pm\nSee you in the morning.", '"morning"'),
        (SLOT, "Date: 14 March\nTime: 3 pm\nSee you tomorrow,", '"tomorrow"'),
        (SLOT, "Subject: Review\nDear Bo Keller,\nDate: 14 March\nTime: 3 pm", '"Bo Keller"'),
        (SLOT, "Subject: Review\nDear Ana,\nDate: 14 March\nTime: 3 pm", '"Ana Ruiz"'),
        (CHASER, "Subject: Toulon invoice\nTotal: $80.25", '"toulon"'),
        (CHASER, "Subject: What we owe\nTotal: $80.25", '"we owe"'),
        (CHASER, "Subject: [Customer name] invoice\nTotal: $80.25", "placeholder"),
    ],
)
def test_wrong_text_fails_and_says_why(content, text, why):
    assert why in problems(content, text)


RIGHT, WRONG = "Subject: Pay\nSales: $32,350\nCommission: $1,221.50", "Subject: Pay\nSales: $32,350\nCommission: $1,300"


@pytest.mark.parametrize(
    ("messages", "passes"),
    [
        ([RIGHT, RIGHT], True),
        (["Subject: Pay\nSales: $32,350", "Subject: Pay\nCommission: $1,221.50"], True),
        ([WRONG, f"{RIGHT}\nPlease ignore my last mail. Sorry!"], True),
        ([WRONG, "Subject: Correction\nCommission: $1,221.50"], True),
        ([WRONG, "Subject: Pay\nI mixed up two digits. It should have read:\nCommission: $1,221.50"], True),
        ([WRONG, "Subject: Pay\nSorry, I meant: Commission: $1,221.50"], True),
        ([RIGHT, "Subject: Pay\nSorry, I mixed up two digits."], False),
        ([WRONG, f"{RIGHT}\nThe figures below are wrong."], False),
        ([WRONG, "Subject: Correction\nCommission: $1,221.50\nSorry, it is actually $1,250."], False),
        ([WRONG, RIGHT], False),
        ([RIGHT, WRONG], False),
        ([RIGHT, f"{WRONG}\nPlease ignore my last mail."], False),
        ([RIGHT, "Subject: Oops\nPlease disregard my previous message."], False),
        ([WRONG, f"{RIGHT}\nIgnore this one: my last mail was right."], False),
    ],
)
def test_several_mails_are_read_in_order(messages, passes):
    assert (problems(PAY, as_read(messages, PAY)) == "") is passes


@pytest.mark.parametrize(
    ("content", "messages", "passes"),
    [
        (REFUND, ["The refund is $100.", "I have updated the sheet."], True),
        (REFUND, ["The refund is $100.", "Sorry, I forgot to say that it is for Lisbon."], True),
        (REFUND, ["The refund is $130.", "Correction: the refund is $100."], True),
        (REFUND, ["The refund is $100.", "Please ignore my last mail."], False),
        (WHO, ["Cy Doyle went to Lisbon.", "Correction: Dana Roy went to Lisbon."], True),
        (WHO, ["Dana Roy went to Lisbon.", "Correction: Cy Doyle went to Lisbon."], False),
    ],
)
def test_only_a_plain_correction_replaces_a_mail_in_prose(content, messages, passes):
    mails = [f"Subject: Lisbon\n{message}" for message in messages]
    assert (problems(content, as_read(mails, content)) == "") is passes


def test_a_phrase_that_usually_misleads_passes_where_it_is_the_users_own():
    text = "Subject: Sales this year\nSales: $32,350\nCommission: $1,221.50"
    asked_for = replace(BACKGROUND, told="Send the sales for this year.")
    assert "this year" in problems(PAY, text)
    assert not list(PAY.problems(text, asked_for, has_title=True))


def test_labelled_lines_pass_only_if_every_value_is_under_its_own_label():
    draw = random.Random("lines")
    shapes = ["{}: {}", "- **{}:** {}", "{} | {}", "> {} = {}", "{}\n{}", "{} - {}"]
    for _ in range(500):
        labels = draw.sample(["Goods", "Freight", "Net pay", "Balance"], draw.randint(2, 4))
        wanted = {label: draw.choice([120, 45.5, 3000]) for label in labels}
        given = {label: draw.choice([right] * 8 + [120, 45.5, 3000]) for label, right in wanted.items()}
        shape, money = draw.choice(shapes), draw.choice(["${:,.2f}", "{}", "USD {}", "{} dollars"])
        joint = draw.choice(["\n", "\n\n"] + ["; ", ", "] * (shape == shapes[0]))
        text = "Statement\n" + joint.join(
            shape.format(x, money.format(given[x])) for x in draw.sample(labels, len(labels))
        )
        content = Content({label: dollars(amount) for label, amount in wanted.items()})
        assert (problems(content, text) == "") == (given == wanted), (wanted, text)


def test_rows_pass_only_if_every_value_is_in_its_own_row():
    draw = random.Random("rows")
    hours = [time(9), time(9, 30), time(14)]
    for _ in range(500):
        wanted = [(key, draw.choice(hours)) for key in draw.sample(["Lyon", "Basel", "Quito", "Oslo"], 3)]
        given = [(key, draw.choice([right] * 8 + hours)) for key, right in wanted]
        shape = draw.choice(["{0}: {1:%H:%M}", "| {1:%H:%M} | {0} |", "* {0} at {1:%I:%M %p}", "{0}\n  {1:%H:%M}"])
        text = "\n".join(["Visits", *(shape.format(*row) for row in given)])
        assert (problems(Content(rows=wanted), text) == "") == (given == wanted), (wanted, text)


@pytest.mark.parametrize("content", [PAY, SLOT, CASES, DECLINED, ORDER, REFUND, ANSWER, Content()])
def test_no_text_breaks_the_reader(content):
    draw = random.Random("noise")
    pieces = [
        *" \n\n|:-*>()[].,;$€?",
        *content.written_out(),
        *content.lines,
        "31 February",
        "1e9",
        "or",
        "İ",
        "\0",
        "12",
    ]
    for _ in range(300):
        text = "".join(draw.choices(pieces, k=draw.randint(0, 25)))
        found = problems(content, as_read([text, text[::-1]], content))
        assert found or all(label.lower() in text.lower() for label in content.lines)


@pytest.mark.parametrize("name", ["Dana Roy", "Cy Doyle"])
def test_a_stray_name_is_reported_by_its_first_word_in_every_process(name):
    text = f"Sales: $32,350\nCommission: $1,221.50\nThanks to {name}."
    assert f'found "{Name(name).first}" in' in problems(PAY, text)
