"""The grading rules that the recorded verdicts do not reach, and what a failure says."""

import random

import pytest

from pytest_odyssey.office.contents import Contents, Unreadable
from pytest_odyssey.office.materials import Document, Table
from pytest_odyssey.upstream.officebench.check import OriginalCheck
from pytest_odyssey.upstream.officebench.comparator import accepts
from pytest_odyssey.upstream.officebench.end_state import OriginalEndState
from tests.upstream.benchmark_copy import NOW, check, workbook

SHEET = workbook([["Item", "Cost"], ["Desk", 300], ["Total", "=SUM(B2:B2)"]], "Costs")
FILES = {
    "data/costs.xlsx": SHEET,
    "data/note.txt": b"Lyon, Nice\r\n1,200 euros",
    "data/same.txt": b"Lyon, Nice\n1,200 euros",
    "data/memo.docx": Document(["Dear all", Table((("hidden", "cell"),))]).render(NOW),
    "emails/ines/hello.eml": b"Subject: Hello\nContent-Type: text/plain; charset=latin-1\n\ncaf\xe9",
    "emails/Omar/bare.eml": b"Subject: Hello\n\ncafe",
}
STATE = OriginalEndState(
    Contents(FILES, NOW),
    ["data", "emails", "emails/ines", "emails/Omar", "emails/Wen"],
    Contents({"data/costs.xlsx": workbook([["Item", "Cost"], ["Desk", 250]])}, NOW),
    Contents({"costs.xlsx": workbook([["Item", "Cost"], ["Desk", "300"]])}, NOW),
)
NOTE = {"doc_type": "txt", "file": "data/note.txt"}
COSTS = {"file": "./data/costs.xlsx"}
UP = "../../../.."


@pytest.mark.parametrize(
    ("entry", "verdict", "reason"),
    [
        (check("contain", **NOTE, keywords=["lyon, nice", "1200"]), "true", ""),
        (check("contain", **NOTE, keywords=["1200", "lyon, nice"]), "false", "data/note.txt lacks 'lyon, nice'"),
        (check("contain", **NOTE, keywords=["lyon", 1200]), "error", "keyword 1200 is not text"),
        (check("contain", **NOTE, keywords=["paris", 1200]), "false", "lacks 'paris'"),
        (check("contain", **NOTE, keywords=["lyon"], sheet="ignored"), "true", ""),
        (check("contain", doc_type="txt", file="note.txt", keywords=["x"]), "false", "There is data/note.txt"),
        (check("contain", doc_type="csv", file="data/note.txt", keywords=["x"]), "error", "unknown doc_type"),
        (check("contain", doc_type="csv", file="data/none.csv", keywords=["x"]), "false", "no file data/none.csv"),
        (check("contain", doc_type="txt", keywords=["x"]), "error", "no `file`"),
        (check("contain", doc_type="docx", file="data/memo.docx", keywords=["hidden"]), "false", "Tables are not"),
        (check("contain", doc_type="email", username="Ines", keywords=["CAFÉ", "hello.eml"]), "true", ""),
        (check("contain", doc_type="email", username="Omar", keywords=["cafe"]), "false", "names no charset"),
        (check("not_contain", doc_type="email", username="Wen", keywords=["empty"]), "true", ""),
        (check("not_contain", doc_type="email", username="Zoe", keywords=["x"]), "error", "no mailbox emails/Zoe"),
        (check("not_contain", **NOTE, keywords=["lyon", "paris"]), "true", ""),
        (check("not_contain", **NOTE, keywords=["lyon"]), "false", "holds 'lyon', and should not"),
        (check("file_exist", file="/testbed/data/note.txt"), "true", ""),
        (check("file_exist", file=f"{UP}/subtasks/0.json"), "error", "outside the task's files"),
        (check("file_exist", file=f"{UP}/reference/../../../x"), "error", "outside the task's files"),
        (check("file_not_exist", file=__file__), "error", "outside the task's files"),
        (check("file_exist", file=7), "error", "args are faulty"),
        (check("is_pretty", file="data/note.txt"), "error", "no check function evaluate_is_pretty"),
        (check("excel_cell_value", **COSTS, matches=[{"row": 2, "col": "2", "value": 30}]), "true", ""),
        (
            check("excel_cell_value", **COSTS, matches=[{"row": 3, "col": 2, "value": "300"}]),
            "false",
            "data/costs.xlsx (3, 2): wanted '300', found '=SUM(B2:B2)' (formulas are not calculated)",
        ),
        (
            check(
                "exact_match",
                doc_type="xlsx",
                result_file="data/costs.xlsx",
                expected_file=f"{UP}/reference/costs.xlsx",
            ),
            "false",
            "data/costs.xlsx (3, 1): wanted an empty cell, found 'Total'",
        ),
        (
            check(
                "exact_match", doc_type="xlsx", result_file="data/costs.xlsx", expected_file=f"{UP}/reference/no.xlsx"
            ),
            "error",
            "lacks reference/no.xlsx",
        ),
        (check("exact_match", doc_type="txt", result_file="data/note.txt", expected_file="data/same.txt"), "true", ""),
        (
            check("exact_match", doc_type="doc", result_file="data/memo.docx", expected_file="data/memo.docx"),
            "false",
            "nothing can pass",
        ),
        (check("keyword_exist", **COSTS, keywords=["desk", 300]), "true", ""),
        (check("keyword_exist", **COSTS, keywords=["lamp"]), "false", "lacks 'lamp'"),
        (check("doc_contain", file="data/memo.docx", keywords=["dear"]), "true", ""),
        (check("file_contains_keywords", file="data/note.txt", keywords=[["paris"], ["lyon", "nice"]]), "true", ""),
        (check("file_contains_keywords", file="data/note.txt", keywords=[["paris"], ["rome"]]), "false", "'paris'"),
        (check("file_contains_keywords", file="data/note.txt", keywords=["lyon", "rome"]), "false", "'rome'"),
        (check("excel_sheet_exist", **COSTS, sheet="Costs"), "true", ""),
        (check("excel_sheet_exist", **COSTS, sheet="Plan"), "false", "no sheet 'Plan'. Its sheets: Costs"),
    ],
)
def test_a_check_gives_the_originals_verdict_and_says_why(entry, verdict, reason):
    found, said = OriginalCheck(**entry).verdict(STATE)
    assert found == verdict, said
    assert reason in said


@pytest.mark.parametrize(
    "source",
    [
        "lambda x: __import__('pathlib').Path(x).touch()",
        "lambda x: open(x, 'w')",
        "lambda x: x.__class__",
        "lambda x: x.format(x)",
        "lambda x: [x for x in x]",
        "lambda x: 9 ** 9 ** 9 ** 9",
        "lambda x: x * 99999999999",
        "lambda x: '%999999999999s' % x",
        "lambda x: x in range(999999999999)",
        "lambda x: int(x)",
        "lambda x, y: True",
        "lambda x: (",
        "True",
        "lambda x: " + "-" * 980 + "1 == y",
        "lambda x: " + "1 + " * 5000 + "1",
    ],
    ids=lambda source: source[:40],
)
def test_a_comparator_outside_the_subset_is_refused_and_not_run(source, tmp_path):
    with pytest.raises(Unreadable, match="cannot be applied"):
        accepts(source, str(tmp_path / "made"))
    assert not list(tmp_path.iterdir())


def test_the_subset_means_what_it_means_in_python():
    draw = random.Random(0)

    def number(depth):
        leaves = ["int(x)", "float(x)", "len(x)", str(draw.randrange(4))]
        if not depth:
            return draw.choice(leaves)
        sign = draw.choice(["+", "-", "*", "/", "//", "%"])
        return draw.choice([*leaves, f"({number(depth - 1)} {sign} {number(depth - 1)})", f"abs(-{number(depth - 1)})"])

    def truth(depth):
        first, second = draw.choices(["==", "!=", "<", "<=", ">", ">="], k=2)
        options = [f"{number(2)} {first} {number(1)} {second} {number(1)}", f"{number(1)} in range(1, 6)", number(1)]
        options += ["x in ['1', 'b']", "x.upper() not in {'B', '7'}", "x.isdigit()", "x.startswith(('1', 'a'))"]
        if depth:
            options = [f"not {truth(depth - 1)}", f"({truth(depth - 1)} {draw.choice(['and', 'or'])} {truth(0)})"]
        return draw.choice(options)

    seen = set()
    for _ in range(600):
        source, text = f"lambda x: {truth(draw.randrange(3))}", draw.choice(["0", "1", "7", "12", "b"])
        try:
            wanted = bool(eval(source)(text))
        except (ValueError, ZeroDivisionError):
            wanted = None
            with pytest.raises(Unreadable):
                accepts(source, text)
        else:
            assert accepts(source, text) is wanted, (source, text)
        seen.add(wanted)
    assert seen == {True, False, None}
