"""A formula gets the value that LibreOffice gives it, or is refused."""

import io

import openpyxl
import pytest

from pytest_odyssey.office.formats import xlsx
from tests.office.formulas import generator
from tests.office.formulas.comparison import NOW, agree, beside_libreoffice

UNMARKED = [
    "=C2:C13*2",
    "=Amounts*Levy",
    "=LEN(A:A)",
    "=SUM(C2:C13*2)",
    '=SUMPRODUCT((B2:B13="Sales")*ROUND(C2:C13,0))',
    '=IF(B2:B13="Sales",C2:C13,0)',
    "=VLOOKUP(A2:A13,A2:C13,3,FALSE)",
    "=C8:C9+1",
    "=ROW(C2:C13)",
    "=Sales[[#This Row],[Amount]]*2",
]


def test_formulas_of_the_usual_kinds_agree(convert):
    compared = list(beside_libreoffice(range(2), convert))
    refused = [(formula, str(ours)) for formula, ours, _ in compared if isinstance(ours, Exception)]
    calculated = [(formula, ours, theirs) for formula, ours, theirs in compared if not isinstance(ours, Exception)]
    wrong = [(formula, ours, theirs) for formula, ours, theirs in calculated if not agree(ours, theirs)]
    assert len(compared) >= 1000
    assert (wrong, refused) == ([], [])


def test_a_formula_that_a_file_does_not_mark_as_an_array_takes_the_cell_in_its_own_row(convert):
    book = openpyxl.load_workbook(io.BytesIO(generator.workbook(0)))
    for column, formula in enumerate(UNMARKED, generator.COLUMN):
        book["Data"].cell(4, column, formula)
    content = io.BytesIO()
    book.save(content)
    [calculated] = convert({"a.xlsx": content.getvalue()}, "xlsx")
    theirs = [cell.value for cell in openpyxl.load_workbook(io.BytesIO(calculated), data_only=True)["Data"][4]]
    ours = xlsx.view("a.xlsx", content.getvalue(), NOW).sheets["Data"].rows[3]
    assert ours[generator.COLUMN - 1 :] == pytest.approx(theirs[generator.COLUMN - 1 :])
