"""Formulas as other programs store them."""

import openpyxl
import pytest

from pytest_odyssey.office.checks.changes import changes
from pytest_odyssey.office.formats.package import packed, unpacked
from pytest_odyssey.office.materials import Sheet, Workbook

PATH, SHEET = "a.xlsx", "xl/worksheets/sheet1.xml"


@pytest.fixture
def excel(clerk):
    return lambda action, **arguments: clerk.does(f"excel_{action}", file_path=PATH, **arguments)


def add(office, *rows):
    """Add a workbook with these rows of XML. Its cells have no addresses, and so follow one another."""
    parts = unpacked(Workbook([Sheet("Data", [])]).render(office.now))
    cells = "".join(f"<row>{row}</row>" for row in rows)
    parts[SHEET] = parts[SHEET].replace(b"<sheetData>", f"<sheetData>{cells}".encode())
    office.add_file(PATH, packed(parts))


@pytest.mark.parametrize("formula", ["[1]Rates!A1", "ADDIN_TOTAL(A1)", "RAND()", "_xlfn.LAMBDA(_xlpm.x,1)(2)", "B1"])
def test_a_value_that_we_cannot_calculate_is_shown_used_and_kept(office, excel, formula):
    add(office, f"<c><v>1</v></c><c><f>{formula}</f><v>345</v></c><c><f>B1+A1</f></c>")
    shown = excel("read_file")
    assert "[stored value] | 346" in shown
    assert "Not calculated, as" in shown
    assert "keep their stored values: Data!B1" in excel("set_cell", row_idx=1, column_idx=1, text=5)
    assert next(openpyxl.load_workbook(office.root / PATH, data_only=True).active.values) == (5, 345, 350)


def test_losing_such_a_value_is_damage(office):
    add(office, "<c><f>ADDIN(1)</f><v>345</v></c>")
    parts = unpacked(office.start.files[PATH])
    office.write({PATH: packed(parts | {SHEET: parts[SHEET].replace(b"345", b"")})})
    assert [change.detail for change in changes(office)] == ['a.xlsx Data!A1: was 345, found "#NOT CALCULATED"']


def test_no_iferror_hides_a_formula_that_has_no_value(office):
    add(office, "<c><f>ADDIN(1)</f></c><c><f>IFERROR(A1,0)</f></c>")
    assert office.sheet(PATH).rows == [["#NOT CALCULATED"] * 2]


def test_formulas_that_were_filled_down_outlive_the_first_of_them(office, excel):
    first = '<c><v>1</v></c><c><f t="shared" si="0" ref="B1:B3">A1*$A$1*2</f></c>'
    add(office, first, *(f'<c><v>{row}</v></c><c><f t="shared" si="0"/></c>' for row in (2, 3)))
    excel("set_cell", row_idx=1, column_idx=2, text=0)
    assert [row[1] for row in openpyxl.load_workbook(office.root / PATH).active.values] == [
        0,
        "=A2*$A$1*2",
        "=A3*$A$1*2",
    ]


def test_an_array_formula_fills_all_its_cells_and_is_not_cut(office, clerk, excel):
    spill = "<c><f>SUM(_xlfn.ANCHORARRAY(B1))+_xlfn.SINGLE(A1:A2)</f></c>"
    add(office, f'<c><v>1</v></c><c><f t="array" ref="B1:B2">A1:A2*2</f></c>{spill}', "<c><v>2</v></c><c><v>4</v></c>")
    excel("set_cell", row_idx=2, column_idx=1, text=10)
    assert office.sheet(PATH).rows == [[1, 2, 23], [10, 20, None]]
    assert len(list(changes(office))) == 1
    assert "array formula" in clerk.is_refused("excel_set_cell", file_path=PATH, row_idx=2, column_idx=2, text=1)
    assert "array formula" in clerk.is_refused("excel_delete_rows", file_path=PATH, row_idx=2)
    excel("insert_rows", row_idx=1, rows=[["Top"]])
    assert openpyxl.load_workbook(office.root / PATH).active["B2"].value.ref == "B2:B3"


def test_a_typed_formula_is_stored_as_excel_spells_it(office, excel):
    office.add_sheet(PATH, [[1]], "Q1")
    excel("set_cell", row_idx=1, column_idx=2, text='=LET(n,Q1!A1,xlookup(n,A1,A1)&"n")')
    stored = "=_xlfn.LET(_xlpm.n,'Q1'!A1,_xlfn.XLOOKUP(_xlpm.n,A1,A1)&\"n\")"
    assert (openpyxl.load_workbook(office.root / PATH).active["B1"].value, office.sheet(PATH)["B1"]) == (stored, "1n")


def test_a_range_over_sheets_follows_their_names(office, excel):
    for name, value in {"Sum": "=SUM(Jan:Mar!A1)", "Jan": 1, "Feb": 2, "Mar": 4}.items():
        office.add_sheet(PATH, [[value]], name)
    excel("rename_sheet", sheet="Jan", new_name="New year")
    excel("delete_sheet", sheet="Mar")
    assert (office.sheet(PATH).formulas["A1"], office.sheet(PATH)["A1"]) == ("=SUM('New year:Feb'!A1)", 3)
