"""Tests the Excel tools."""

import io
from datetime import date, datetime

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image as Picture
from openpyxl.worksheet.table import Table
from PIL import Image

PATH = "data/q3.xlsx"
COSTS = [["Item", "Cost"], ["Desk", 300], ["Lamp", 45.5], ["Chair", 120], ["Total", "=SUM(B2:B4)"]]


@pytest.fixture
def excel(office, clerk):
    office.add_sheet(PATH, COSTS)
    return lambda action, **arguments: clerk.does(f"excel_{action}", file_path=PATH, **arguments)


def opened(office, **how):
    return openpyxl.load_workbook(office.root / PATH, **how)


def replace_with(office, book):
    book.save(buffer := io.BytesIO())
    office.add_file(PATH, buffer.getvalue())


def test_a_sheet_is_read_with_its_values_and_formulas(excel):
    assert excel("read_file").splitlines() == [
        "data/q3.xlsx, sheet Sheet1",
        "row | A | B",
        "1 | Item | Cost",
        "2 | Desk | 300",
        "3 | Lamp | 45.5",
        "4 | Chair | 120",
        "5 | Total | 465.5 (=SUM(B2:B4))",
    ]


@pytest.mark.parametrize("cell_range", ["B2:B3", "b2:b3", "$B$2:$B$3", "B3:B2", "B2:ZZ3"])
def test_a_range_is_read(excel, cell_range):
    assert excel("read_file", cell_range=cell_range, sheet="").splitlines()[1:] == ["row | B", "2 | 300", "3 | 45.5"]


def test_reading_loses_nothing(excel):
    excel("append_rows", rows=[["007", 0.00000012, "a|", "two\nlines", "'=1+1"]])
    assert excel("read_file").endswith(r"6 | '007 | 1.2e-07 | a\| | two\nlines | '=1+1")


def test_a_long_sheet_comes_in_pages_that_hold_every_row_once(office, clerk):
    office.add_sheet(PATH, [[f"item {number}", number] for number in range(1, 1001)])
    pages = [clerk.does("excel_read_file", file_path=PATH, page=page).splitlines() for page in (1, 2, 3)]
    assert pages[0][-1] == "[Page 1 of 3. Ask for page=2 to go on.]"
    assert [line.split()[0] for page in pages for line in page[2:-1]] == [str(row) for row in range(1, 1001)]
    assert "the last is 3" in clerk.is_refused("excel_read_file", file_path=PATH, page=4)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("1", 1),
        ("1.0", 1),
        ("-12.50", -12.5),
        ("2,100,000", 2_100_000),
        (7, 7),
        (True, True),
        ("2025-03-14", datetime(2025, 3, 14)),
        ("2025-03-14 09:30", datetime(2025, 3, 14, 9, 30)),
        ("'42", "42"),
        ("'=A1", "=A1"),
        (12345678901234567890, "12345678901234567890"),
        *((text, text) for text in ["007", "+441234", "1e5", "1,23", "1234567890123456", "2025-02-30", "٣", "="]),
        *((text, text) for text in ["None", "a, b", "it's", 'say "hi"', "$(ls)", "#N/A", "<b>&", " 日本 "]),
    ],
)
def test_what_is_typed_is_stored_without_loss(office, excel, typed, stored):
    excel("set_cell", row_idx=1, column_idx=3, text=typed)
    cell = opened(office).active["C1"]
    assert (cell.value, type(cell.value)) == (stored, type(stored))
    assert cell.data_type not in "fe"


def test_a_formula_reports_its_value_and_the_file_stores_it(office, excel):
    assert excel("set_cell", row_idx=2, column_idx=3, text="=B2*2").endswith("Calculated: C2 = 600")
    excel("set_cell", row_idx=2, column_idx=2, text=10)
    stored = opened(office, data_only=True).active
    assert (stored["C2"].value, stored["B5"].value) == (20, 175.5)


@pytest.mark.parametrize("formula", ["=SUM(B2:B4", "=1+", "=1)+(2", "=SUM(B2:B4) euros", "=1,2", '="a', "=a|'b'!A1"])
def test_a_formula_that_excel_would_not_open_is_refused(excel, clerk, formula):
    assert "cannot be read" in clerk.is_refused("excel_set_cell", file_path=PATH, row_idx=1, column_idx=4, text=formula)


@pytest.mark.parametrize("formula", ["=B2:B4", "=B2:B4*2", "=UNIQUE(A2:A4)", "={1,2}"])
def test_a_formula_that_spills_is_refused(excel, clerk, formula):
    assert "several" in clerk.is_refused("excel_set_cell", file_path=PATH, row_idx=1, column_idx=4, text=formula)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("=C1+30", date(2025, 1, 31)),
        ("=EDATE(C1,2*6)", date(2026, 1, 1)),
        ("=TODAY()", date(2025, 3, 10)),
        ("=NOW()", datetime(2025, 3, 10, 9)),
        ("=TODAY()-C1", 68),
        ("=(TODAY()-C1)*500", 34_000),
        ("=IF(C1<TODAY(),50000,0)", 50_000),
    ],
)
def test_a_result_is_a_date_only_if_it_is_one(office, excel, formula, value):
    excel("set_range", row_idx=1, column_idx=3, rows=[["2025-01-01", formula]])
    assert office.sheet(PATH)["D1"] == value


@pytest.mark.parametrize("typed", [465.5, "=B5"])
def test_an_amount_typed_over_a_date_is_an_amount(office, excel, typed):
    excel("set_cell", row_idx=1, column_idx=3, text="2025-01-01")
    excel("set_cell", row_idx=1, column_idx=3, text=typed)
    assert office.sheet(PATH)["C1"] == 465.5


def test_a_long_chain_of_formulas_calculates(office):
    office.add_sheet(PATH, [[1], *([f"=A{row}+1"] for row in range(1, 2000))])
    assert office.sheet(PATH)["A2000"] == 2000


def test_a_block_is_written_and_null_leaves_a_cell(office, excel):
    excel("set_range", row_idx=2, column_idx=1, rows=[[None, 1], ["Light", ""]])
    excel("delete_cell", row_idx=4, column_idx=1)
    assert office.sheet(PATH).rows[1:] == [["Desk", 1], ["Light", None], [None, 120], ["Total", 121]]


def test_formulas_on_every_sheet_follow_rows_that_move(office, excel):
    excel("add_sheet", sheet="Sum up")
    excel("append_rows", sheet="sum UP", rows=[["=Sheet1!B5", "=Sheet1!$B$2", "=A1"]])
    excel("insert_rows", row_idx=3, rows=[["Rug", 4.5], ["Bin", 30]])
    assert office.sheet(PATH).formulas == {"B7": "=SUM(B2:B6)"}
    assert office.sheet(PATH, "Sum up").rows == [[500, 300, 500]]
    excel("delete_rows", row_idx=2, count=2)
    assert office.sheet(PATH, "Sum up").rows == [[195.5, "#REF!", 195.5]]


def test_merged_cells_links_and_array_formulas_move_with_their_rows(office, excel, clerk):
    book = opened(office)
    book.active.merge_cells("C4:D4")
    book.active["A4"].hyperlink = "https://example.com/chair"
    replace_with(office, book)
    excel("set_cell", row_idx=5, column_idx=3, text="=SUM(IF(B2:B4>100,B2:B4,0))")
    excel("insert_rows", row_idx=1, rows=[["Costs"]])
    sheet = opened(office).active
    assert (str(sheet.merged_cells), sheet["A5"].hyperlink.target) == ("C5:D5", "https://example.com/chair")
    assert (sheet["C6"].value.ref, office.sheet(PATH)["C6"]) == ("C6", 420)
    assert "C5:D5" in clerk.is_refused("excel_set_cell", file_path=PATH, row_idx=5, column_idx=4, text="x")


@pytest.mark.parametrize(("descending", "order"), [(False, "deacfb"), (True, "facedb")])
def test_sorting_is_stable_with_numbers_before_text_and_blanks_last(office, clerk, descending, order):
    keys = {"a": "x", "b": None, "c": "X", "d": 9, "e": 10, "f": "y"}
    rows = [[name, key, f'=A{row}&"!"'] for row, (name, key) in enumerate(keys.items(), 2)]
    office.add_sheet(PATH, [["Name", "Key"], *rows])
    clerk.does("excel_sort_rows", file_path=PATH, column_idx=2, descending=descending)
    assert office.sheet(PATH).rows[1:] == [[name, keys[name], f"{name}!"] for name in order]


def test_a_total_is_not_sorted_in_among_its_rows(office, excel, clerk):
    assert "last_row" in clerk.is_refused("excel_sort_rows", file_path=PATH, column_idx=2, descending=True)
    excel("sort_rows", column_idx=2, descending=True, last_row=4)
    assert [row[1] for row in office.sheet(PATH).rows[1:]] == [300, 120, 45.5, 465.5]


def test_sheets_are_renamed_and_deleted_and_formulas_follow(office, excel, clerk):
    excel("add_sheet", sheet=2025)
    excel("set_cell", sheet="2025", row_idx=1, column_idx=1, text="=Sheet1!B5")
    excel("rename_sheet", sheet="Sheet1", new_name="Bob's costs")
    assert "465.5 (='Bob''s costs'!B5)" in excel("read_file", sheet="2025")
    for name in ("BOB'S COSTS", "a/b", "", "x" * 32):
        clerk.is_refused("excel_add_sheet", file_path=PATH, sheet=name)
    excel("delete_sheet", sheet="Bob's costs")
    assert office.sheet(PATH).rows == [["#REF!"]]
    assert "at least one" in clerk.is_refused("excel_delete_sheet", file_path=PATH, sheet="2025")


@pytest.fixture
def named_table(office, excel):
    book = opened(office)
    book.active.add_table(Table(displayName="Costs", ref="A1:B4"))
    replace_with(office, book)
    formulas = ["=SUM(Costs[Cost])", "=Costs[[#This Row],[Cost]]", "=ROWS(Costs[#All])"]
    excel("set_range", row_idx=2, column_idx=4, rows=[formulas])


def test_a_named_table_calculates_and_grows(office, excel, named_table):
    excel("insert_rows", row_idx=3, rows=[["Rug", 4.5]])
    assert office.sheet(PATH).rows[1][3:] == [470, 300, 5]
    assert opened(office).active.tables["Costs"].ref == "A1:B5"


def test_a_header_that_is_overwritten_renames_its_column(office, excel, named_table):
    excel("set_cell", row_idx=1, column_idx=2, text="Price [#]")
    assert office.sheet(PATH).rows[1][3:] == [465.5, 300, 4]
    assert office.sheet(PATH).formulas["D2"] == "=SUM(Costs[Price '['#']])"
    assert opened(office).active.tables["Costs"].column_names == ["Item", "Price [#]"]


@pytest.mark.parametrize("header", ["", "item", 2025])
def test_a_table_whose_header_is_no_name_becomes_plain_cells(office, excel, named_table, header):
    excel("set_cell", row_idx=1, column_idx=2, text=header)
    assert office.sheet(PATH).rows[1][3:] == [465.5, 300, 4]
    assert not opened(office).active.tables


def test_a_new_workbook_replaces_nothing(office, excel, clerk):
    assert "already exists" in clerk.is_refused("excel_create_new_file", file_path=PATH)
    assert ".xlsx" in clerk.is_refused("excel_create_new_file", file_path="data/new.csv")
    clerk.does("excel_create_new_file", file_path="data/my reports/new one.xlsx", sheet="May")
    assert clerk.does("excel_read_file", file_path="data/my reports/new one.xlsx").endswith("sheet May: empty.")


@pytest.mark.parametrize(
    ("value", "number_format", "printed"),
    [
        (190000, "#,##0.00", "190,000.00"),
        (2.675, "0.00", "2.68"),
        (0.125, "0%", "13%"),
        (-1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$1,234.50"),
        (5, "[$€-407]#,##0", "€5"),
        (1234.5, "0.00E+00", "1234.5"),
    ],
)
def test_a_pdf_shows_numbers_in_their_format(office, clerk, value, number_format, printed):
    book = openpyxl.Workbook()
    book.active.cell(1, 1, value).number_format = number_format
    replace_with(office, book)
    clerk.does("excel_convert_to_pdf", excel_file_path=PATH, pdf_file_path="a.pdf")
    assert office.text("a.pdf").strip() == printed


def test_a_refused_change_leaves_no_trace_in_the_next(office, excel, clerk):
    excel("read_file")
    clerk.is_refused("excel_set_range", file_path=PATH, row_idx=1, column_idx=1, rows=[["Lost", "=1+"]])
    excel("set_cell", row_idx=1, column_idx=2, text="Price")
    assert office.sheet(PATH).rows[0] == ["Item", "Price"]


def test_a_chart_a_picture_and_a_comment_survive_an_edit(office, excel):
    book, chart, picture = opened(office), BarChart(), io.BytesIO()
    chart.add_data(Reference(book.active, range_string="Sheet1!B2:B4"))
    Image.new("RGB", (3, 2)).save(picture, "PNG")
    book.active.add_chart(chart, "D1")
    book.active.add_image(Picture(picture), "D20")
    book.active["A1"].comment = Comment("Check", "Bob")
    replace_with(office, book)
    excel("set_cell", row_idx=2, column_idx=2, text=1)
    sheet = opened(office).active
    assert (len(sheet._charts), len(sheet._images), sheet["A1"].comment.text) == (1, 1, "Check")
