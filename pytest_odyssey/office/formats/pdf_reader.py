"""Reading a PDF's text, wherever it keeps it, and drawing a page."""

import io
import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any

from pytest_odyssey.office.formats.reading import Unreadable, reading
from pytest_odyssey.office.limits import MAX_PDF_DRAWING_BYTES, MAX_PDF_PAGES

_HIDDEN = 2 | 32
"""The flags of an annotation that is not shown on the screen."""
_MAX_FIELD_DEPTH = 20


@dataclass(frozen=True)
class PdfPage:
    text: str
    """Of its text layer, just as pypdf gives it."""
    written_on: Sequence[str] = ()
    """What was filled in or typed on top of it."""
    remarks: Sequence[str] = ()
    """Its comments and links, and what it has that is not text."""

    @property
    def all_text(self) -> str:
        text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), self.text)
        return "\n".join([text, *self.written_on])


@lru_cache(maxsize=64)
def pages(path: str, content: bytes) -> tuple[PdfPage, ...]:
    import pypdf

    with reading(path, "a PDF"):
        reader = pypdf.PdfReader(io.BytesIO(content))
        if reader.is_encrypted and not reader.decrypt(""):
            raise Unreadable("it has a password")
        if len(reader.pages) > MAX_PDF_PAGES:
            raise Unreadable(f"it has {len(reader.pages)} pages, and the limit is {MAX_PDF_PAGES}")
        drawn = (len(stream.get_data()) for page in reader.pages if (stream := page.get_contents()) is not None)
        if any(size > MAX_PDF_DRAWING_BYTES for size in accumulate(drawn)):
            raise Unreadable(f"it unpacks to more than the limit of {MAX_PDF_DRAWING_BYTES:,} bytes")
        return tuple(_read(page, reader if number == 0 else None) for number, page in enumerate(reader.pages))


_PDFIUM = threading.Lock()
"""It crashes if two threads use it at once, even on different documents."""


def picture(path: str, content: bytes, number: int, kind: str) -> bytes:
    """One page, counted from 1, in Pillow's format `kind`."""
    import pypdfium2

    buffer = io.BytesIO()
    with _PDFIUM, reading(path, "a PDF"):
        document = pypdfium2.PdfDocument(content)
        try:
            if number > len(document):
                raise Unreadable(f"it has {len(document)} pages")
            document.init_forms()  # or what was filled in is not drawn
            page = document[number - 1]
            page.render(scale=min(2, 2400 / max(page.get_size()))).to_pil().convert("RGB").save(buffer, kind)
        finally:
            document.close()
    return buffer.getvalue()


def _read(page: Any, reader: Any) -> PdfPage:
    """With the reader, it also tells of what belongs to the whole file."""
    text = _whole(page.extract_text())
    try:
        notes = list(dict.fromkeys(_annotations(page)))
        remarks = [note for is_written, note in notes if not is_written]
        remarks += ["pictures, whose text is not read"] if _has_picture(page, set()) else []
        if reader is not None:
            remarks += [f"an attached file, which is not shown: {name}" for name in reader.attachments]
            remarks += ["an XFA form, which is not shown"] if "/XFA" in _entry(reader.root_object, "/AcroForm") else []
    except Exception:  # whatever pypdf makes of a damaged object, the text is still good
        return PdfPage(text, (), ["comments, form fields or pictures that cannot be read"])
    return PdfPage(text, [_whole(note) for is_written, note in notes if is_written], list(map(_whole, remarks)))


def _annotations(page: Any) -> Iterator[tuple[bool, str]]:
    """Each with whether it is text that stands on the page."""
    for reference in _entry(page, "/Annots"):
        annotation = reference.get_object()
        kind, text = _entry(annotation, "/Subtype"), str(_entry(annotation, "/Contents") or "")
        if int(_entry(annotation, "/F") or 0) & _HIDDEN:
            continue
        if kind == "/Widget":
            yield from _field(annotation)
        elif kind == "/FreeText":
            yield True, text
        elif address := _entry(_entry(annotation, "/A"), "/URI"):
            yield False, f"a link to {address}"
        elif kind not in ("/Link", "/Popup"):
            what = "comment" if kind == "/Text" else f"{str(kind).lstrip('/')} mark"
            yield (
                False,
                f"a {what}: {text}"
                if text
                else f"a {what} {str(_entry(annotation, '/Name') or '').lstrip('/')}".strip(),
            )


def _field(widget: Any) -> Iterator[tuple[bool, str]]:
    """A field may keep its name and its value in its parents."""
    family = [widget]
    while "/Parent" in family[-1] and len(family) < _MAX_FIELD_DEPTH:
        family.append(family[-1]["/Parent"])

    def inherited(key: str) -> Any:
        return next((member[key] for member in family if key in member), "")

    name, value = inherited("/TU") or inherited("/T"), inherited("/V")
    if inherited("/FT") == "/Btn":
        value = {"": "☐", "/Off": "☐", "/Yes": "☒", "/On": "☒"}.get(str(value), f"☒ {str(value).lstrip('/')}")
    elif inherited("/FT") == "/Sig":
        value = "signed" if value else "not signed"
    elif inherited("/FT") == "/Ch":
        options = [option.get_object() for option in inherited("/Opt")]
        labels = {str(option[0]): option[1] for option in options if isinstance(option, list)}
        value = ", ".join(str(labels.get(str(one), one)) for one in (value if isinstance(value, list) else [value]))
    elif hasattr(value, "get_data"):
        value = value.get_data().decode(errors="replace")
    yield bool(value), f"{name}: {value}" if value else f"an empty field, {name}"


def _has_picture(owner: Any, seen: set[int]) -> bool:
    objects = _entry(_entry(owner, "/Resources"), "/XObject")
    for drawn in (objects[name] for name in objects):
        if id(drawn) not in seen:
            seen.add(id(drawn))
            if _entry(drawn, "/Subtype") == "/Image" or _has_picture(drawn, seen):
                return True
    return False


def _entry(dictionary: Any, key: str) -> Any:
    """pypdf follows a reference for a subscript, and not for `get`."""
    return dictionary[key] if key in dictionary else {}  # noqa: SIM401


def _whole(text: str) -> str:
    """Without half characters."""
    return text.encode(errors="replace").decode()
