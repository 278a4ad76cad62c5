"""This module makes files that only a program could write, each of which costs its reader far more than its size."""

import io
import zipfile
import zlib
from datetime import datetime

from pytest_odyssey.office.materials import Document, Sheet, Workbook

_NOW = datetime(2025, 3, 10)
_SHEET = "xl/worksheets/sheet1.xml"
_LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "ha"}">' for n in range(12))


def _edited(content, name, edit):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, edit(old.read(member).decode()) if member == name else old.read(member))
    return buffer.getvalue()


def _book(edit, name=_SHEET):
    return _edited(Workbook((Sheet("Sheet1", [[1, 2]]),)).render(_NOW), name, edit)


def _document(edit):
    return _edited(Document(["WORD"]).render(_NOW), "word/document.xml", edit)


def _declaring(entities, xml):
    return f"<!DOCTYPE x [{entities}]>" + (xml.partition("?>")[2] or xml)


def _after_cells(addition):
    return _book(lambda xml: xml.replace("</sheetData>", f"</sheetData>{addition}"))


def _pdf(*objects):
    content, offsets = b"%PDF-1.4\n", []
    for number, body in enumerate((b"<</Type/Catalog/Pages 2 0 R>>", *objects), 1):
        offsets.append(len(content))
        content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    table = b"xref\n0 %d\n0000000000 65535 f \n" % (len(offsets) + 1) + b"".join(
        b"%010d 00000 n \n" % n for n in offsets
    )
    return (
        content + table + b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (len(offsets) + 1, len(content))
    )


def _stream(keys, data):
    packed = zlib.compress(data)
    return b"<<%b/Filter/FlateDecode/Length %d>>\nstream\n%b\nendstream" % (keys, len(packed), packed)


def _nested_forms():
    """Each form draws the next ten times."""
    uses = b"/Resources<</XObject<</X %d 0 R>>>>"
    form = b"/Type/XObject/Subtype/Form/BBox[0 0 9 9]"
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R%b>>" % (uses % 5)
    forms = [_stream(form + uses % (number + 1), b"/X Do " * 10) for number in range(5, 14)]
    last = _stream(form, b"0 0 1 1 re f")
    return _pdf(b"<</Type/Pages/Kids[3 0 R]/Count 1>>", page, _stream(b"", b"/X Do"), *forms, last)


def files(secret):
    """`secret` is a file that one of them tries to include."""
    table = '<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="900000000"/></w:tcPr><w:p/></w:tc></w:tr></w:tbl>'
    outside = f'<!ENTITY e SYSTEM "{secret.as_uri()}">'
    return {
        "cut.xlsx": _book(str)[:900],
        "swollen.xlsx": _book(lambda xml: xml + " " * 31_000_000),
        "laughs.xlsx": _book(lambda xml: _declaring(_LAUGHS, xml.replace("<v>1</v>", "<v>&e11;</v>"))),
        "outside.xlsx": _book(lambda xml: _declaring(outside, xml.replace("<v>1</v>", "<v>&e;</v>"))),
        "far.xlsx": _book(lambda xml: xml.replace('r="B1"', 'r="XFD1048576"')),
        "merged.xlsx": _after_cells('<mergeCells><mergeCell ref="A1:XFD1048576"/></mergeCells>'),
        "merged-quietly.xlsx": _after_cells("<mergeCells><mergeCell ref = 'A1&#58;XFD1048576'/></mergeCells>"),
        "laughs.docx": _document(lambda xml: _declaring(_LAUGHS, xml.replace("WORD", "&e11;"))),
        "outside.docx": _document(lambda xml: _declaring(outside, xml.replace("WORD", "&e;"))),
        "wide.docx": _document(lambda xml: xml.replace("<w:body>", f"<w:body>{table}")),
        "circle.pdf": _pdf(b"<</Type/Pages/Kids[2 0 R]/Count 1>>"),
        "forms.pdf": _nested_forms(),
        "deep.ics": b"BEGIN:VCALENDAR\n" + b"BEGIN:VEVENT\n" * 5000 + b"END:VEVENT\n" * 5000 + b"END:VCALENDAR\n",
    }
