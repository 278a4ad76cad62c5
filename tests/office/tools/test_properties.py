"""Tests on seeded random input that whatever goes into a format comes out again, and that no text breaks a parser."""

import contextlib
import json
import random
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.action_parsing import parse_action
from pytest_odyssey.office.formats import agenda, docx, eml, eml_reader, ics, xlsx
from pytest_odyssey.office.formats.document.document import WordDocument
from pytest_odyssey.office.formats.package import unpacked
from pytest_odyssey.office.formats.workbook import cells, formulas
from pytest_odyssey.office.materials import Sheet, Workbook
from pytest_odyssey.office.name_resolution import resolve_all
from pytest_odyssey.office.workspace import relative
from tests.office.tools import samples

NOW = datetime(2025, 3, 10, 9)
PIECES = [*"ab Z09.,;:'\"\\/<>&{}[]()=?@%#|é日😀", "\\n", "..", "=?utf-8?q?x?=", "&amp;", "%2C", "From ", "/testbed/"]


def texts(seed, count, pieces=PIECES):
    draw = random.Random(seed)
    return ["".join(draw.choices(pieces, k=draw.randint(1, 12))) for _ in range(count)]


def test_an_action_is_read_back_from_json_and_from_python():
    for text in texts("actions", 500, [*PIECES, "\n", "\t"]):
        for write in (json.dumps, repr):
            call = parse_action(f"I will: {write({'app': 'word', 'action': 'x', 'contents': text})} Done.")
            assert (call.tool, call.arguments) == ("word_x", {"contents": text})
        with contextlib.suppress(ActionError):
            parse_action(f"{{{text}}}")


def test_a_path_is_refused_or_lies_inside():
    accepted = 0
    for text in texts("paths", 3000, ["..", "/", "/", "\\", ".", "a", "/testbed", "C:", "~", " "]):
        with contextlib.suppress(ActionError):
            inside = relative(text)
            assert not Path(inside).is_absolute()
            assert ".." not in Path(inside).parts
            accepted += 1
    assert 500 < accepted < 2500


def test_a_person_is_refused_or_is_one_folder_name():
    people = []
    for text in texts("people", 3000):
        with contextlib.suppress(ActionError):
            people += resolve_all(text, ["Bob"])
    assert len(people) > 100
    for person in people:
        assert relative(f"emails/{person}/x").split("/") == ["emails", person, "x"]
        assert eml_reader.parse("a", eml.render(eml.Message(person, [person], "a", "a"))).to == (
            " ".join(person.split()),
        )


def test_typed_digits_keep_their_value_or_stay_text():
    numbers = 0
    for text in texts("numbers", 3000, ["0", "00", "1", "7", "345", "99999", ".", ",", "-"]):
        value = cells.read_typed(text)[0]
        if value != text:
            numbers += 1
            assert Decimal(f"{value:.15g}") == Decimal(text.replace(",", ""))
            assert not text.lstrip("-").startswith(("00", "01", "07"))
    assert numbers > 200


def test_text_comes_back_from_a_workbook_and_a_document():
    lines = [f"x{text}" for text in texts("files", 300, [*PIECES, "\n", "\t"])]
    book = Workbook([Sheet("a", [[line, f"=A{row}"] for row, line in enumerate(lines, 1)])]).render(NOW)
    assert xlsx.view("a", book, NOW).sheets["a"].rows == [[line, line] for line in lines]
    assert docx.view("a", docx.render(lines)).blocks == tuple(lines)


def test_a_document_kept_after_an_edit_reads_as_its_file_does(office, clerk):
    draw, path = random.Random("kept"), "data/memo.docx"
    office.add_document(path, ["a b"])
    edits = 0
    for text in texts("kept", 150, [*PIECES, "\n", "\r", "\t", "  ", "\xa0", "\x85"]):
        tool, arguments = draw.choice(
            [
                ("word_write_to_file", {"contents": text, "style": draw.choice([None, "heading2", "bullet"])}),
                ("word_add_table", {"rows": [[text, " "], ["", text]]}),
                ("word_replace_text", {"old_text": draw.choice("ab "), "new_text": text[:2]}),
                ("word_delete_paragraph", {"number": draw.randint(1, 3)}),
            ]
        )
        edits += clerk.tries(tool, file_path=path, **arguments).ok
        opened = WordDocument(unpacked(office.contents.bytes(path)))
        assert office.document(path) == list(map(opened.block_of, opened.items()))
    assert edits > 100


def test_text_comes_back_from_a_mail():
    for text in texts("mail", 200):
        sent = eml.Message("Ann", ["Bob"], text, f"{text}\n.\n{text}x", NOW, attachments={"a.txt": text.encode()})
        [path, _] = files = eml.deliveries(sent, [])
        received = eml_reader.parse(path, files[path])
        assert (received.subject, received.body) == (" ".join(text.split()), sent.body)
        assert (received.sent, received.attachments, path.count("/")) == (NOW, sent.attachments, 2)


def test_text_comes_back_from_a_calendar():
    events = [
        ics.CalendarEvent(text, NOW, NOW + timedelta(hours=1), text * 9, text)
        for text in texts("ics", 200, [*PIECES, "\n"])
    ]
    assert agenda.events("a", ics.render(events, NOW), None, NOW) == tuple(events)


def test_a_range_covers_the_same_rows_after_others_move():
    draw = random.Random("rows")
    for _ in range(2000):
        low, high = sorted(draw.choices(range(1, 12), k=2))
        row, count = draw.randint(1, 12), draw.choice([-3, -2, -1, 1, 2])
        rows = list(range(1, 20))
        rows[row - 1 : row - 1 + max(-count, 0)] = [0] * max(count, 0)
        kept = [at for at, old in enumerate(rows, 1) if low <= old <= high]
        cells_after = f"A{kept[0]}:$B${kept[-1]}" if kept else "#REF!"
        untouched = f'&"A{low}"&Other!A{low}&LOG10(1E5)&T[Q{low}]'
        moved = formulas.with_rows_moved(f"=SUM(A{low}:$B${high}){untouched}", "Main", "main", row, count)
        assert moved == f"=SUM({cells_after}){untouched}"


def test_replacing_across_runs_is_replacing_in_the_text():
    draw = random.Random("runs")
    for _ in range(100):
        document = docx.load("a", docx.blank())
        paragraph = document.add_paragraph("")
        for text in texts(draw.random(), 4, "ab "):
            paragraph.add_r().text = text
        before, old, new = paragraph.text, draw.choice(["a", "ab", "aba", "b a"]), draw.choice(["", "a", "xaby"])
        assert document.replace_text(old, new) == before.count(old)
        assert paragraph.text == before.replace(old, new)


def test_a_workbook_kept_after_an_edit_reads_as_its_file_does(office, clerk):
    draw, path = random.Random("workbook"), "data/a.xlsx"
    office.add_file(path, samples.workbook())
    typed = ["", "a_x0041_", 7, 0.1, "1,200.50", "2025-03-14", True, "=B2/3", "=SUM(B2:B4*2)", "=C2+1", "=[@Cost]"]
    edits = 0
    for _ in range(80):
        row, column = draw.randint(1, 9), draw.randint(1, 5)
        tool, arguments = draw.choice(
            [
                ("set_cell", {"row_idx": row, "column_idx": column, "text": draw.choice(typed)}),
                ("insert_rows", {"row_idx": row, "rows": [draw.choices(typed, k=3)]}),
                ("delete_rows", {"row_idx": row}),
                ("sort_rows", {"column_idx": column, "first_row": row, "last_row": row + 2}),
            ]
        )
        observation = clerk.tries(f"excel_{tool}", file_path=path, **arguments)
        assert "cannot be read as" not in observation.text
        edits += observation.ok
        content = office.contents.bytes(path)
        assert xlsx.view(path, content, NOW) == xlsx.view(path, content + b"\0", NOW)  # which no cache knows
    assert edits > 40
