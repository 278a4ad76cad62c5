"""Tests the tools on OfficeBench's own files, which other programs wrote."""

from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from pytest_odyssey.office.formats.xlsx import serial

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:openpyxl")


@pytest.fixture
def each_file(shared, office):
    """Return a generator that puts each distinct OfficeBench file of one kind at a path in turn."""

    def put_in_turn(path):
        sources = sorted((shared / "data/officebench/tasks").glob(f"*/testbed/**/*{Path(path).suffix}"))
        assert sources
        source_by_content = {source.read_bytes(): source for source in sources}
        for content, source in source_by_content.items():
            office.add_file(path, content)
            yield source

    return put_in_turn


def test_every_workbook_calculates_what_excel_stored_and_survives_an_edit(office, clerk, each_file):
    compared = 0
    for source in each_file("a.xlsx"):
        clerk.does("excel_read_file", file_path="a.xlsx")
        before = office.sheet("a.xlsx")
        stored = openpyxl.load_workbook(source, data_only=True).active if before.formulas else None
        for cell, formula in before.formulas.items():
            if stored[cell].value not in (None, "") and "TODAY" not in formula:
                assert serial(before[cell]) == pytest.approx(serial(stored[cell].value)), (source, cell, formula)
                compared += 1
        clerk.does("excel_insert_rows", file_path="a.xlsx", row_idx=1, rows=[["New"]])
        assert office.sheet("a.xlsx").rows[1:] == before.rows, source
    assert compared > 20


def test_every_document_is_read_edited_and_converted(office, clerk, each_file):
    for source in each_file("a.docx"):
        before = office.document("a.docx")
        assert any(map(str.isalpha, office.text("a.docx"))), source
        clerk.does("word_write_to_file", file_path="a.docx", contents="The end", style="heading1")
        clerk.does("word_add_table", file_path="a.docx", rows=[["a", "b"]])
        assert office.document("a.docx")[:-2] == before
        clerk.does("word_convert_to_pdf", word_file_path="a.docx", pdf_file_path="a.pdf")
        assert "The end" in office.text("a.pdf")


def test_every_pdf_is_read_and_only_a_scan_has_no_text(clerk, each_file):
    scans = [
        source.parts[-4]
        for source in each_file("a.pdf")
        if "no text layer" in clerk.does("pdf_read_file", pdf_file_path="a.pdf")
    ]
    assert scans == ["3-69"]


def test_every_mail_is_read_and_answered(office, clerk, each_file):
    for source in each_file("emails/Zed/a.eml"):
        assert office.contents.message("emails/Zed/a.eml").body, source
        clerk.does("email_reply_email", username="Zed", email_id="a", content="Thanks", reply_all=True)


def test_every_calendar_keeps_its_events_through_a_change(office, clerk, each_file):
    for source in each_file("calendar/Bob.ics"):
        before = office.events("Bob")
        assert len(before) == source.read_text().count("BEGIN:VEVENT")
        clerk.does("calendar_create_event", user="Bob", summary="New", time_start="2030-01-01", time_end="2030-01-02")
        assert office.events("Bob")[:-1] == before
        assert office.events("Bob")[-1].start == datetime(2030, 1, 1)


def test_a_scan_is_read_line_by_line(shared, office, clerk):
    source = shared / "data/officebench/tasks/2-10/testbed/data/students_scores.jpg"
    office.add_file("a.png", source)
    assert "\nAlice: 100\nBob: 222\nCarol: 333\n" in clerk.does("ocr_recognize_file", file_path="a.png")
