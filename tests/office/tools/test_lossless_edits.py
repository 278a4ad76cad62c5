"""Files that LibreOffice made: all of them is shown, an edit changes nothing else, and any other change is damage."""

import io
import re
from datetime import date

import openpyxl
import pytest

from pytest_odyssey.office.checks import Cells, Copied, Edited, NoOfficeDamage, Swap
from pytest_odyssey.office.formats.package import packed, unpacked
from tests.office.tools import samples

BOOK, PIVOT, MEMO = "data/book.xlsx", "data/pivot.xlsx", "data/memo.docx"
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture(scope="module")
def made(convert):
    books = convert({"book.xlsx": samples.workbook(), "pivot.fods": samples.pivot_workbook()}, "xlsx")
    return dict(zip((BOOK, PIVOT, MEMO), books + convert({"memo.fodt": samples.document()}, "docx"), strict=True))


@pytest.fixture(autouse=True)
def filled(office, made):
    for path, content in made.items():
        office.add_file(path, content)


@pytest.fixture
def excel(clerk):
    return lambda action, **arguments: clerk.does(f"excel_{action}", file_path=BOOK, **arguments)


def changed_parts(office, path):
    before, after = unpacked(office.start.files[path]), unpacked(office.contents.files[path])
    return sorted(name for name in {*before, *after} if before.get(name) != after.get(name))


def part(office, pattern, path=BOOK):
    return "".join(xml.decode() for name, xml in unpacked(office.contents.files[path]).items() if pattern in name)


def tampered(office, path, pattern, old, new):
    parts = unpacked(office.contents.files[path])
    changed = {name: re.sub(old, new, xml, flags=re.DOTALL) for name, xml in parts.items() if pattern in name}
    assert parts | changed != parts
    office.write({path: packed(parts | changed)})


def damage(office, *checks):
    return NoOfficeDamage(checks=checks).evaluate(office).detail


def test_all_of_a_workbook_is_shown(excel):
    assert excel("read_file").splitlines()[2:] == [
        "1 | Item | Cost | Due | Share",
        "2 | Desk | 300 | 2025-03-02 | 0.645161290322581 (=B2/SUM(Spent)) [shown as 65%]",
        "3 | Lamp [comment: Ask Bo] [struck out] | 45 | 2025-03-03 | "
        "0.0967741935483871 (=B3/SUM(Spent)) [shown as 10%]",
        "4 | Rug [link: https://example.com/rug] | 120 | 2025-03-04 | "
        "0.258064516129032 (=B4/SUM(Spent)) [shown as 26%]",
        "6 | Total | 465 (=SUBTOTAL(109,Items[Cost])) | 30 (=DAYS(DATE(2025,4,1),C2))",
        "7 (hidden) | Old note",
        "Besides its cells it has these, of which the tools enforce no rule:",
        "- name Spent = Costs!$B$2:$B$4",
        "- merged cells A8:C8",
        "- page header: Confidential",
        "- conditional format B2:B4: expression B2>100",
        '- validation A3: list "Desk,Lamp,Rug"',
        "- sparkline F4 of Costs!B2:B4",
        "- table Items A1:D4",
        "- chart of Costs!B2:B4: Spending",
        "- shape: Prices exclude tax",
    ]


@pytest.mark.parametrize("path", [BOOK, PIVOT])
def test_a_one_cell_edit_leaves_every_other_part_and_cell_as_it_was(office, clerk, path):
    from lxml import etree

    clerk.does("excel_set_cell", file_path=path, row_idx=2, column_idx=1, text="Table")
    assert changed_parts(office, path) == [SHEET]
    old, new = (etree.fromstring(unpacked(state.files[path])[SHEET]) for state in (office.start, office.contents))
    for root in (old, new):
        root.find(".//{*}c[@r='A2']").clear()
    assert etree.tostring(old) == etree.tostring(new)
    assert damage(office, Cells("cell", path, office.sheet(path).name, {"A2": "Table"})) == ""


@pytest.mark.filterwarnings("ignore::UserWarning:openpyxl")
def test_dates_are_typed_and_calculated_from_1904(office, excel):
    excel("set_range", row_idx=2, column_idx=3, rows=[["2025-03-31", None, '=EDATE("2025-01-31",1)']])
    assert [office.sheet(BOOK)[cell] for cell in ("C2", "E2", "C6")] == [date(2025, 3, 31), date(2025, 2, 28), 1]
    assert openpyxl.load_workbook(office.root / BOOK).active["C2"].value.date() == date(2025, 3, 31)


def test_everything_follows_rows_that_move_and_libreoffice_agrees(office, clerk, excel, convert):
    excel("insert_rows", row_idx=1, rows=[["Title"], [None]])
    excel("insert_rows", row_idx=5, rows=[["Bin", 5]])
    excel("delete_rows", row_idx=4)
    excel("rename_sheet", sheet="Costs", new_name="Q1 costs")
    excel("add_sheet", sheet="More")
    excel("delete_sheet", sheet="Notes")
    ours = excel("read_file")
    for line in [
        "5 | Lamp [comment: Ask Bo] [struck out]",
        "6 | Rug [link: https://example.com/rug]",
        "9 (hidden) | Old note",
        "name Spent = 'Q1 costs'!$B$4:$B$6",
        "merged cells A10:C10",
        "conditional format B4:B6: expression B4>100",
        "validation A5:",
        "sparkline F6 of 'Q1 costs'!B4:B6",
        "table Items A3:D6",
        "chart of Q1 costs!B4:B6",
    ]:
        assert line in ours
    assert ("<x:Row>4</x:Row>" in part(office, ".vml"), "<xdr:row>11</xdr:row>" in part(office, "drawing1")) == (
        True,
        True,
    )
    office.add_file(BOOK, *convert({"a.xlsx": office.contents.files[BOOK]}, "xlsx"))
    assert excel("read_file") == ours


def test_a_sort_takes_comments_links_and_validation_along(excel):
    excel("sort_rows", column_idx=2, last_row=4)
    shown = excel("read_file")
    assert all(line in shown for line in ["2 | Lamp [comment: Ask Bo]", "3 | Rug [link:", "validation A2:"])


def test_what_was_tied_to_deleted_rows_goes_with_them(office, excel):
    excel("delete_rows", row_idx=2, count=3)
    assert not re.search("comment|link|validation|conditional|sparkline|table", excel("read_file"))
    assert not re.search("dataValidations|tableParts|sparklineGroup|hyperlinks", part(office, SHEET))
    assert "Ask Bo" not in part(office, "xl/")


def test_a_pivot_table_is_read_follows_its_source_and_is_not_cut(office, clerk):
    shown = clerk.does("excel_read_file", file_path=PIVOT, sheet="Pivot")
    assert ("| Sales | 8" in shown, "pivot table" in shown) == (True, True)
    clerk.does("excel_insert_rows", file_path=PIVOT, row_idx=3, rows=[["Legal", 1]])
    assert 'ref="A1:B5"' in part(office, "pivotCacheDefinition1.xml", PIVOT)
    assert "pivot table" in clerk.is_refused("excel_delete_rows", file_path=PIVOT, sheet="Pivot", row_idx=2)


@pytest.mark.parametrize(
    ("pattern", "old", "new", "said"),
    [
        ("comments", rb"Ask Bo", b"Fine", "A3: its comment"),
        ("sheet1.xml.rels", rb"example.com", b"evil.example", "A4: its link"),
        (SHEET, rb"<dataValidations.*</dataValidations>", b"", "validation"),
        (SHEET, rb"B2&gt;100", b"B2&gt;5", "conditional format"),
        (SHEET, rb"<extLst.*</extLst>", b"", "sparkline"),
        (SHEET, rb'hidden="true"', b"", "hidden rows"),
        (SHEET, rb"Confidential", b"Public", "page header"),
        (SHEET, rb'<c r="A3" s="\d+"', b'<c r="A3"', "A3 lost its bold"),
        (SHEET, rb"<drawing [^>]*>", b"", "chart"),
        ("drawing1.xml", rb"exclude", b"include", "shape"),
        ("workbook.xml", rb"\$B\$2:", b"$A$2:", "name Spent"),
    ],
)
def test_a_change_to_any_part_of_a_workbook_is_damage(office, excel, pattern, old, new, said):
    excel("set_cell", row_idx=2, column_idx=1, text="Table")
    tampered(office, BOOK, pattern, old, new)
    assert said in damage(office, Cells("cell", BOOK, "Costs", {"A2": "Table"}))


def test_an_edit_that_is_undone_is_no_damage(office, clerk, excel):
    excel("insert_rows", row_idx=3, rows=[["Bin"]])
    excel("delete_rows", row_idx=3)
    for old, new in [("fee", "sum"), ("sum", "fee")]:
        clerk.does("word_replace_text", file_path=MEMO, old_text=old, new_text=new)
    assert (office.changed(), damage(office)) == ([BOOK, MEMO], "")


def test_all_of_a_document_is_shown_and_printed(office, clerk):
    assert clerk.does("word_read_file", file_path=MEMO).splitlines()[1:] == [
        "[1] The fee is due soon",
        "    (has footnote 1)",
        "    (comment by Ann: Check this)",
        "[2] 3. Payment",
        "[3] (a) By card",
        '    ("card" links to https://example.com/pay)',
        "[4] 4. Notice",
        "    (has endnote 1)",
        "[5] Signed",
        "[text box] Urgent matter",
        "[header] Acme letterhead",
        "[footer] Registered in Leeds",
        "[footnote 1] Before tax",
        "[endnote 1] In writing",
    ]
    clerk.does("word_convert_to_pdf", word_file_path=MEMO, pdf_file_path="a.pdf")
    assert all(text in office.text("a.pdf") for text in ("4. Notice", "Urgent matter", "Acme letterhead", "Before tax"))


@pytest.mark.parametrize(
    ("word", "where"),
    [("due", "document"), ("Urgent", "document"), ("Acme", "header1"), ("Leeds", "footer1"), ("tax", "footnotes")],
)
def test_a_one_word_edit_changes_one_part_and_is_seen_by_the_checks(office, clerk, word, where):
    assert "1 occurrence" in clerk.does("word_replace_text", file_path=MEMO, old_text=word, new_text="WORD")
    assert changed_parts(office, MEMO) == [f"word/{where}.xml"]
    tags = [
        re.findall(rb"<([\w:]+)", unpacked(state.files[MEMO])[f"word/{where}.xml"])
        for state in (office.start, office.contents)
    ]
    assert tags[0] == tags[1]
    wanted = Edited("edit", MEMO, [Swap(word, "WORD")])
    assert (wanted.evaluate(office).detail, damage(office, wanted), damage(office)) == ("", "", f"{MEMO} was altered")
    clerk.does("word_replace_text", file_path=MEMO, old_text="letterhead", new_text="paper")
    assert not wanted.evaluate(office).passed


def test_a_file_replaced_by_one_with_the_same_text_is_damage_and_no_copy(office, clerk):
    office.add_pdf("data/a.pdf", ["one", "two"])
    office.add_sheet("data/plain.xlsx", [["Item"], ["Desk"]])
    text = office.text(MEMO)
    clerk.does("word_create_new_file", file_path=MEMO)
    clerk.does("word_write_to_file", file_path=MEMO, contents=text)
    clerk.does("word_create_new_file", file_path="b.docx")
    clerk.does("word_write_to_file", file_path="b.docx", contents="one\ntwo", style="heading1")
    clerk.does("word_convert_to_pdf", word_file_path="b.docx", pdf_file_path="data/a.pdf")
    clerk.does("files_delete", file_path="data/plain.xlsx")
    clerk.does("excel_create_new_file", file_path="data/plain.xlsx")
    clerk.does("excel_append_rows", file_path="data/plain.xlsx", rows=[["Item"], ["Desk"]])
    found = damage(office, Edited("edit", MEMO))
    assert all(said in found for said in ("memo.docx has other formatting", "a.pdf was replaced", "A1 lost its bold"))
    assert not Copied("copy", MEMO, MEMO).evaluate(office).passed


def test_a_paragraph_of_tracked_hidden_and_special_text_is_read_as_word_shows_it(office, clerk):
    runs = b"""<w:r><w:rPr><w:vanish/></w:rPr><w:t>secret</w:t></w:r>
    <w:del><w:r><w:delText>May</w:delText></w:r></w:del>
    <w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:t>A</w:t><w:noBreakHyphen/><w:t>1=</w:t></w:r>
    <oMath xmlns="m"><f><num><r><t>a</t></r></num><den><r><t>b</t></r></den></f></oMath>"""
    tampered(office, MEMO, "document.xml", rb"<w:body>", b"<w:body><w:p>" + runs + b"</w:p>")
    shown = clerk.does("word_read_file", file_path=MEMO).splitlines()[1:4]
    assert shown == ["[1] ☑A-1=(a)/(b)", "    (hidden: secret)", "    (tracked deletion: May)"]


def test_a_pdfs_form_comments_links_and_scanned_pages_are_told(office, clerk):
    from PIL import Image
    from reportlab.lib.utils import ImageReader
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(content := io.BytesIO())
    canvas.drawString(50, 700, "Claim")
    canvas.acroForm.textfield(name="Amount", value="345", x=50, y=600)
    canvas.acroForm.checkbox(name="Approved", checked=True, x=50, y=500)
    canvas.textAnnotation("Too high", Rect=(0, 0, 9, 9))
    canvas.linkURL("https://example.com/rules", (0, 0, 9, 9))
    canvas.showPage()
    canvas.drawImage(ImageReader(Image.new("RGB", (9, 9))), 0, 0)
    canvas.save()
    office.add_file("a.pdf", content.getvalue())
    assert office.text("a.pdf").split() == ["Claim", "Amount:", "345", "Approved:", "☒"]
    shown = clerk.does("pdf_read_file", pdf_file_path="a.pdf")
    assert all(said in shown for said in ("comment: Too high", "example.com/rules", "Page 2 of the PDF has no text"))


def test_a_conversion_says_what_it_leaves_out_and_what_it_lets_out(clerk):
    said = clerk.does("excel_convert_to_pdf", excel_file_path=BOOK, pdf_file_path="a.pdf")
    assert "no chart or page header or shape or sparkline" in said
    assert said.endswith("what the workbook hides: hidden rows.")
