"""Tests the Word, PDF and OCR tools."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from pytest_odyssey.office.apps import ocr
from pytest_odyssey.office.materials import Heading, Table

PATH = "data/memo.docx"


@pytest.fixture
def word(office, clerk):
    office.add_document(PATH, [Heading("Memo"), "Dear all,", Table([["Item", "Cost"], ["Desk", 300]])])
    return lambda action, **arguments: clerk.does(f"word_{action}", file_path=PATH, **arguments)


def add_foreign(office, *elements):
    document = docx.Document()
    for xml in elements:
        document.element.body.sectPr.addprevious(parse_xml(xml.replace(">", f" {nsdecls('w')}>", 1)))
    document.sections[0].header.paragraphs[0].text = "Draft 1"
    document.save(buffer := io.BytesIO())
    office.add_file(PATH, buffer.getvalue())


def test_a_document_is_read_with_numbers_headings_and_tables(word):
    assert word("read_file") == f"{PATH}:\n[1] # Memo\n[2] Dear all,\n[3] table:\n    Item | Cost\n    Desk | 300"


@pytest.mark.parametrize("contents", ['It\'s "quoted"', "apple, pear", 42, "<w:p>&amp;", "`ls` $HOME", "日本 😀"])
def test_text_is_written_as_given(office, word, contents):
    word("write_to_file", contents=contents)
    assert docx.Document(office.root / PATH).paragraphs[-1].text == str(contents)


def test_paragraphs_go_where_they_are_asked_in_their_style(office, word):
    word("write_to_file", contents="one\ntwo", style="bullet", before=2)
    word("write_to_file", contents="End", style="heading2")
    assert [(each.text, each.style.name) for each in docx.Document(office.root / PATH).paragraphs] == [
        ("Memo", "Heading 1"),
        ("one", "List Bullet"),
        ("two", "List Bullet"),
        ("Dear all,", "Normal"),
        ("End", "Heading 2"),
    ]


def test_tables_are_added_extended_and_cut(office, word, clerk):
    word("add_table", rows=[["Lamp", 0.1234567], ["Rug"]], table=3)
    assert word("delete_paragraph", number=3, table_row=2) == "Deleted: Desk | 300"
    word("add_table", rows=[["a", None, "c"]])
    assert [block.cells for block in office.document(PATH)[2:]] == [
        [["Item", "Cost"], ["Lamp", "0.1234567"], ["Rug", ""]],
        [["a", "", "c"]],
    ]
    clerk.is_refused("word_add_table", file_path=PATH, rows=[["a"]], table=2)
    clerk.is_refused("word_add_table", file_path=PATH, rows=[["a", "b", "c"]], table=3)
    clerk.is_refused("word_delete_paragraph", file_path=PATH, number=2, table_row=1)
    word("delete_paragraph", number=3)
    word("delete_paragraph", number=1)
    assert office.text(PATH) == "Dear all,\na |  | c"


def test_text_is_replaced_across_runs_and_in_headers(office, clerk):
    add_foreign(office, "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Dra</w:t></w:r><w:r><w:t>ft 1 is due</w:t></w:r></w:p>")
    assert "2 occurrences" in clerk.does("word_replace_text", file_path=PATH, old_text="Draft 1", new_text=r"v\2")
    document = docx.Document(office.root / PATH)
    assert [(run.text, run.bold) for run in document.paragraphs[0].runs] == [(r"v\2", True), (" is due", None)]
    assert document.sections[0].header.paragraphs[0].text == r"v\2"
    clerk.is_refused("word_replace_text", file_path=PATH, old_text="Draft", new_text="x")
    clerk.is_refused("word_replace_text", file_path=PATH, old_text="", new_text="x")


def test_text_in_content_controls_and_tracked_changes_is_read_as_word_shows_it(office, clerk):
    add_foreign(
        office,
        "<w:sdt><w:sdtContent><w:p><w:r><w:t>Title</w:t></w:r></w:p></w:sdtContent></w:sdt>",
        "<w:p><w:del><w:r><w:delText>May</w:delText></w:r></w:del><w:ins><w:r><w:t>June</w:t></w:r></w:ins></w:p>",
    )
    clerk.does("word_replace_text", file_path=PATH, old_text="June", new_text="July")
    assert office.document(PATH) == ["Title", "July"]


def test_a_new_document_replaces_the_old_one(office, word):
    word("create_new_file")
    assert office.document(PATH) == []


def test_a_pdf_takes_the_name_asked_for_and_keeps_the_text(office, word, clerk):
    word("write_to_file", contents="Zoë pays €5 – x ≠ y, oﬃce, 日本")
    clerk.does("word_convert_to_pdf", word_file_path=PATH, pdf_file_path="data/out/other.pdf")
    text = " ".join(clerk.does("pdf_read_file", pdf_file_path="data/out/other.pdf").split())
    assert text == "data/out/other.pdf: Memo Dear all, Item | Cost Desk | 300 Zoë pays €5 – x ≠ y, office, 日本"


def test_characters_that_a_pdf_loses_are_named(word, clerk):
    word("write_to_file", contents="well done 😀")
    assert clerk.does("word_convert_to_pdf", word_file_path=PATH, pdf_file_path="data/a.pdf").endswith("marks: 😀")


def test_a_workbook_becomes_a_pdf_and_then_a_document(office, clerk):
    office.add_sheet("data/a.xlsx", [["Sum", "=2+3"]], "First")
    office.add_sheet("data/a.xlsx", [[f"row{number}"] for number in range(150)], "Second")
    clerk.does("excel_convert_to_pdf", excel_file_path="data/a.xlsx", pdf_file_path="data/a.pdf")
    clerk.does("pdf_convert_to_word", pdf_file_path="data/a.pdf", word_file_path=PATH)
    assert office.text(PATH).split() == ["First", "Sum", "|", "5", "Second", *(f"row{n}" for n in range(150))]


@pytest.mark.parametrize(("name", "kind"), [("a.png", "PNG"), ("a.JPG", "JPEG")])
def test_a_page_becomes_an_image(office, clerk, name, kind):
    office.add_pdf("a.pdf", "Hello")
    clerk.does("pdf_convert_to_image", pdf_file_path="a.pdf", image_file_path=name)
    with Image.open(office.root / name) as image:
        assert (image.format, image.convert("L").getextrema()[0] < 100) == (kind, True)
    clerk.is_refused("pdf_convert_to_image", pdf_file_path="a.pdf", image_file_path=name, page=2)


def test_ocr_reads_a_lone_line_on_a_page(office, clerk):
    office.add_pdf("a.pdf", "Hello world 123")
    clerk.does("pdf_convert_to_image", pdf_file_path="a.pdf", image_file_path="a.png")
    assert clerk.does("ocr_recognize_file", file_path="a.png") == "a.png:\nHello world 123"


def test_without_ocr_the_tool_says_how_to_get_it(office, clerk, monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda name: None)
    Image.new("RGB", (9, 9)).save(office.root / "a.png")
    assert "pip install" in clerk.is_refused("ocr_recognize_file", file_path="a.png")
