"""Tests that LibreOffice, as an independent reader, opens what the tools write."""

import io

import openpyxl
import pytest
from lxml import html

from pytest_odyssey.office.formats.xlsx import serial
from tests.office.libreoffice import without_stored_results

BOOK, MEMO = "data/book.xlsx", "data/memo.docx"
ROWS = [
    ["Item", "Team", "Cost", "Bought"],
    ["Desk", "Sales", "1,300.50", "2025-01-31"],
    ["Lamp", "Legal", 45, "2025-02-14"],
    ["Gone", "Legal", 999, "2025-02-15"],
    ["007", "Sales", 2.675, "2024-12-24"],
]
FORMULAS = [
    "=SUM(Data!C2:C5)",
    "=ROUND(AVERAGE(Data!C:C),2)",
    "=MEDIAN(Data!C2:C5)",
    "=ROUND(2.675,2)",
    '=SUMIF(Data!B2:B5,"Sales",Data!C2:C5)',
    '=COUNTIFS(Data!B2:B5,"Legal",Data!C2:C5,">40")',
    '=MAXIFS(Data!C2:C5,Data!B2:B5,"Legal")',
    '=SUMPRODUCT((Data!B2:B5="Sales")*Data!C2:C5)',
    "=SUM(IF(Data!C2:C5>40,Data!C2:C5,0))",
    "=SUM(LEN(Data!A2:A5))",
    '=VLOOKUP("Lamp",Data!A2:C5,3,FALSE)',
    "=INDEX(Data!A2:A5,MATCH(MAX(Data!C2:C5),Data!C2:C5,0))",
    '=IFERROR(1/0,"none")',
    '=IFS(A1>9000,"high",TRUE,"low")',
    '=TEXTJOIN(" & ",TRUE,Data!A2:A5)',
    '=concat(UPPER(LEFT(Data!A2,2)),"<",TEXT(A1,"0.0"))',
    "=STDEV.S(Data!C2:C5)",
    "=EDATE(Data!D2,1)",
    "=NETWORKDAYS(MIN(Data!D2:D5),MAX(Data!D2:D5))",
    "=A1>A2",
    "=1/0",
]


def test_libreoffice_calculates_the_same_values(office, clerk, convert):
    for action, arguments in [
        ("create_new_file", {"sheet": "Data"}),
        ("append_rows", {"rows": ROWS}),
        ("add_sheet", {"sheet": "Sums"}),
        ("append_rows", {"sheet": "Sums", "rows": [[formula] for formula in FORMULAS]}),
        ("insert_rows", {"row_idx": 3, "rows": [["Rug", "Legal", "=C2/10", "=D2+7"]]}),
        ("delete_rows", {"row_idx": 5}),
        ("sort_rows", {"column_idx": 1, "first_row": 4}),
        ("rename_sheet", {"sheet": "Data", "new_name": "Q1's costs"}),
    ]:
        clerk.does(f"excel_{action}", file_path=BOOK, **arguments)
    stripped = without_stored_results(office.contents.bytes(BOOK))
    assert stripped != office.contents.bytes(BOOK)
    theirs = openpyxl.load_workbook(io.BytesIO(*convert({"book.xlsx": stripped}, "xlsx")), data_only=True)
    ours = office.contents.workbook(BOOK)
    assert theirs.sheetnames == list(ours)
    assert ours["Sums"]["A1"] == 1478.225
    for sheet in theirs:
        for row, wanted in zip(ours[sheet.title].rows, sheet.values, strict=True):
            assert list(map(serial, row)) == pytest.approx(list(map(serial, wanted)))


def test_libreoffice_shows_the_same_document(clerk, office, convert):
    for action, arguments in [
        ("create_new_file", {}),
        ("write_to_file", {"contents": "Zoë's <plan> & more", "style": "heading1"}),
        ("write_to_file", {"contents": "first\nsecond\nthird", "style": "bullet"}),
        ("add_table", {"rows": [["Item", "Cost"], ["Desk", 300]]}),
        ("replace_text", {"old_text": "Desk", "new_text": "Table"}),
        ("delete_paragraph", {"number": 3}),
    ]:
        clerk.does(f"word_{action}", file_path=MEMO, **arguments)
    page = html.fromstring(*convert({"memo.docx": office.contents.bytes(MEMO)}, "html"))
    found = {tag: [" ".join(each.text_content().split()) for each in page.iter(tag)] for tag in ("h1", "li", "td")}
    assert found == {"h1": ["Zoë's <plan> & more"], "li": ["first", "third"], "td": ["Item", "Cost", "Table", "300"]}
