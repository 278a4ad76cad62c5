"""Tests the tools on odd arguments, paths that lead outside, and corrupt or huge files.

On every call, the `clerk` fixture also asserts that the tool does not crash and that a refusal changes nothing.
"""

import io
import random
import zipfile

import jsonschema
import pypdf
import pytest
from PIL import Image

from pytest_odyssey.office import limits, workspace
from pytest_odyssey.office.apps import TOOLS
from pytest_odyssey.office.formats.package import packed, unpacked
from tests.office.tools.clerk import everything_under

FILES = {"excel": "data/a.xlsx", "word": "data/a.docx", "pdf": "data/a.pdf", "ocr": "data/a.png", "files": "data/a.txt"}
USUAL = {
    **{f"{app}_file_path": path for app, path in FILES.items()},
    **dict.fromkeys(["row_idx", "column_idx", "number"], 1),
    **dict.fromkeys(["text", "contents", "content", "old_text", "new_text", "query", "new_name", "target_app"], "a"),
    **dict.fromkeys(["username", "user", "sender", "recipient"], "Alice"),
    **dict.fromkeys(["subject", "email_id", "summary"], "Plan"),
    **dict.fromkeys(["time_start", "time_end"], "2025-03-10 09:00:00"),
    "image_file_path": "data/b.png",
    "source_path": "data/a.txt",
    "target_path": "data/b.txt",
    "attachment": "a.txt",
    "rows": [["a"]],
    "sheet": "Second",
}
UNUSUAL = {
    "excel_create_new_file": {"file_path": "data/b.xlsx"},
    "excel_add_sheet": {"sheet": "Third"},
    "email_save_attachment": {"file_path": "data/b.txt"},
}
WORKING = [tool for tool in TOOLS if not tool.name.startswith("system_")]
ODD = ["", " ", "\x00", "x" * 40_000, "a\nb", "..", 0, -1, 10**9, 10**30, 1.5, True, [], [[]], [None], {"a": 1}]


def is_optional(schema):
    return {"type": "null"} in schema.get("anyOf", ())


def usual(tool):
    """Return arguments with which the tool succeeds in the office that `filled` sets up."""
    required = [name for name, schema in tool.parameters["properties"].items() if not is_optional(schema)]
    known = USUAL | {"file_path": FILES.get(tool.name.partition("_")[0])} | UNUSUAL.get(tool.name, {})
    return {name: known[name] for name in required}


def each_tool(tools):
    return pytest.mark.parametrize("tool", tools, ids=lambda tool: tool.name)


@pytest.fixture(autouse=True)
def filled(office):
    office.add_sheet("data/a.xlsx", [["a", 1], ["b", 2], ["c", 3]])
    office.add_sheet("data/a.xlsx", [[1]], "Second")
    office.add_document("data/a.docx", "a")
    office.add_pdf("data/a.pdf", "a")
    office.add_text("data/a.txt", "a")
    office.add_email("Bob", "Alice", "Plan", "a", attachments=["data/a.txt"])
    office.add_event("Alice", "Plan", "2025-03-10 09:00", "2025-03-10 10:00")


@each_tool([tool for tool in WORKING if tool.name != "ocr_recognize_file"])
def test_a_strict_model_can_call_it_and_no_odd_argument_breaks_it(office, clerk, tool):
    names = tool.parameters["properties"]
    strict = dict.fromkeys(names) | usual(tool)
    jsonschema.validate(strict, tool.parameters)
    clerk.does(tool.name, **strict)
    assert "no argument colour" in clerk.is_refused(tool.name, **usual(tool), colour="red")
    for name in names:
        assert name in clerk.is_refused(tool.name, **usual(tool) | {name: {"a": 1}})
        for value in ODD:
            if office.changed():
                office.workspace.reset(office.start.files, [])
            observation = clerk.tries(tool.name, **usual(tool) | {name: value})
            assert observation.ok or len(observation.text) < 1500, (name, observation.text[:200])
            for path in office.changed() if observation.ok else ():
                if path in office.contents.files and not path.endswith(".png"):
                    office.text(path)


def test_a_wrong_tool_name_is_answered_with_the_right_one(clerk):
    assert "excel_read_file" in clerk.is_refused("excel_read", file_path="data/a.xlsx")


@pytest.mark.parametrize(("row", "column"), [(10**9, 1), (1, 10**9), (0, 1), (True, 1), (100_000, 1000)])
def test_a_cell_out_of_bounds_is_refused(clerk, row, column):
    clerk.is_refused("excel_set_cell", file_path="data/a.xlsx", row_idx=row, column_idx=column, text="x")


@each_tool([tool for tool in WORKING if any(name.endswith("path") for name in usual(tool))])
def test_no_path_or_link_leads_out_of_the_workspace(office, clerk, tool, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (office.root / "data/linked").symlink_to(outside)
    for path in FILES.values():
        name = path.removeprefix("data/")
        (outside / name).write_bytes(office.start.files.get(path, b""))
    for name in ("a.xlsx", "a.docx", "a.pdf", "a.txt", "a.png", "b.xlsx", "b.txt", "b.png"):
        (office.root / f"data/link-{name}").symlink_to(outside / name)
    before = everything_under(outside)
    for argument, path in usual(tool).items():
        if argument.endswith("path"):
            name = path.removeprefix("data/")
            ways = [f"{outside}/", f"../..{outside}/", f"/testbed/../..{outside}/", "data/linked/", "data/link-"]
            for way in ways:
                clerk.is_refused(tool.name, **usual(tool) | {argument: way + name})
    assert everything_under(outside) == before


def test_a_link_is_neither_listed_nor_attached_nor_a_mailbox(office, clerk, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (office.root / "emails/Eve").symlink_to(tmp_path)
    mail = {"sender": "Alice", "subject": "Hi", "content": "x"}
    assert "private" not in clerk.does("files_list")
    clerk.is_refused("email_send_email", **mail, recipient="Bob", attachments=["emails/Eve/private.txt"])
    clerk.is_refused("email_send_email", **mail, recipient="Eve")
    assert [path.name for path in tmp_path.iterdir()] == ["private.txt"]


@pytest.mark.parametrize("name", ["..", "../data", "/data", "a/b", "a\\b", ".hidden", "Bob\nBcc: x", "x" * 300])
def test_no_name_or_subject_leads_out_of_its_folder(office, clerk, name):
    mail = {"sender": "Alice", "recipient": "Bob", "subject": "Hi", "content": "x"}
    clerk.is_refused("email_send_email", **mail | {"recipient": name})
    clerk.is_refused("email_send_email", **mail | {"sender": name})
    clerk.is_refused("email_read_email", username=name, email_id="Plan")
    clerk.is_refused("email_read_email", username="Alice", email_id=f"{name}/Plan")
    clerk.is_refused("calendar_create_event", user=name, summary="x", time_start="2025-03-10", time_end="2025-03-10")
    clerk.does("email_send_email", **mail | {"subject": name})
    assert [path.rpartition("/")[0] for path in office.changed()] == ["emails/Alice", "emails/Bob"]


def source_of(tool):
    """Return the path of the file that the tool parses, or None if it parses none."""
    app, _, action = tool.name.partition("_")
    if app == "email":
        return "emails/Alice/Plan.eml" if "email_id" in usual(tool) else None
    if app == "calendar":
        return "calendar/Alice.ics"
    return None if app == "files" or action == "create_new_file" else FILES[app]


@each_tool([tool for tool in WORKING if source_of(tool)])
def test_a_corrupt_or_huge_file_is_refused_by_name(office, clerk, tool):
    path = source_of(tool)
    cut_short = [] if path.endswith(".eml") else [office.start.files.get(path, b"\x89PNG")[:150]]
    for content in (b"", b"zzz", packed({"a": b"a"}), *cut_short):
        (office.root / path).write_bytes(content)
        assert path in clerk.is_refused(tool.name, **usual(tool))
    with (office.root / path).open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    assert "limit of 20,000,000 bytes" in clerk.is_refused(tool.name, **usual(tool))


@pytest.mark.parametrize(
    ("path", "tools"),
    [
        ("data/a.xlsx", ["excel_read_file", "excel_insert_rows"]),
        ("data/a.docx", ["word_read_file", "word_add_table"]),
        ("data/a.pdf", ["pdf_read_file", "pdf_convert_to_word"]),
        ("emails/Alice/Plan.eml", ["email_list_emails", "email_reply_email", "email_forward_email"]),
        ("calendar/Alice.ics", ["calendar_list_events", "calendar_create_event", "calendar_update_event"]),
    ],
)
def test_no_damage_within_a_file_breaks_a_tool(office, clerk, path, tools):
    draw, whole = random.Random(path), office.start.files[path]

    def damaged(content):
        at = draw.randrange(len(content))
        if draw.random() < 0.1:
            return content[at:]
        return content[:at] + draw.choice([b"", b"9999999999", b"\xff", b"\n"]) + content[at + draw.randrange(20) :]

    outcomes = set()
    for _ in range(40):
        if path.endswith("x"):
            parts = unpacked(whole)
            name = draw.choice([name for name in parts if "theme" not in name])
            (office.root / path).write_bytes(packed(parts | {name: damaged(parts[name])}))
        else:
            (office.root / path).write_bytes(damaged(damaged(whole)))
        outcomes |= {clerk.tries(tool.name, **usual(tool)).ok for tool in TOOLS if tool.name in tools}
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"</sheetData>", b'<row r="1000000"><c r="XFD1000000"><v>1</v></c></row></sheetData>'),
        (b"</sheetData>", b'</sheetData><mergeCells><mergeCell ref="A5:XFD1000000"/></mergeCells>'),
        (b"</sheetData>", b" " * limits.MAX_UNZIPPED_BYTES + b"</sheetData>"),
    ],
    ids=["far cell", "vast merge", "unpacks large"],
)
def test_a_small_workbook_that_would_fill_the_memory_is_refused(office, clerk, old, new):
    parts, buffer = unpacked(office.start.files["data/a.xlsx"]), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))
    office.add_file("data/a.xlsx", buffer.getvalue())
    assert "limit" in clerk.is_refused("excel_read_file", file_path="data/a.xlsx")


def test_a_calculation_past_its_limits_is_refused_and_the_next_one_works(clerk):
    cell = {"file_path": "data/a.xlsx", "row_idx": 1, "column_idx": 3}
    vast = "=SUMPRODUCT(Second!A1:XFD1000000*ROW(A1:A1000000))"
    assert "too much memory" in clerk.is_refused("excel_set_cell", **cell, text=vast)
    assert clerk.does("excel_set_cell", **cell, text="=SUM(B1:B3)").endswith("C1 = 6")


def test_too_many_pages_or_pixels_are_refused(office, clerk):
    writer = pypdf.PdfWriter()
    for _ in range(limits.MAX_PDF_PAGES + 1):
        writer.add_blank_page(9, 9)
    writer.write(office.root / "data/a.pdf")
    Image.new("1", (7000, 7000)).save(office.root / "data/a.png")
    assert "limit is 200" in clerk.is_refused("pdf_read_file", pdf_file_path="data/a.pdf")
    assert "40,000,000 pixels" in clerk.is_refused("ocr_recognize_file", file_path="data/a.png")


def test_a_full_workspace_refuses_more_and_can_still_be_read(office, clerk, monkeypatch):
    monkeypatch.setattr(workspace, "MAX_FILES", len(office.start.paths) + 1)
    assert "at most" in clerk.is_refused("files_write", file_path="a/" * 20 + "a.txt", contents="x")
    assert "at most" in clerk.is_refused("email_send_email", sender="Alice", recipient="Bob", subject="a", content="a")
    clerk.does("files_write", file_path="a.txt", contents="x")
    assert office.changed() == ["a.txt"]
