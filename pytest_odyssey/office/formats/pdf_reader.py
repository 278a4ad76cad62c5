"""This module reads a PDF's text, including what is in its form fields and comments, and draws a page as a picture."""

import io
import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from pytest_odyssey.office.formats.reading import Unreadable, reading
from pytest_odyssey.office.limits import MAX_PDF_DRAWING_BYTES, MAX_PDF_PAGES

# The bits of an annotation's flags (/F) that keep it off the screen.
_HIDDEN_FLAG = 2
_NO_VIEW_FLAG = 32
_MAX_FIELD_DEPTH = 20
_LIGATURE = re.compile("[\ufb00-\ufb06]")
"""One character that stands for several letters, such as fi."""
_BUTTON_STATES = {"": "☐", "/Off": "☐", "/Yes": "☒", "/On": "☒"}

_PIXELS_PER_POINT = 2
_MAX_PIXELS = 2400
"""The longest side of a page's picture."""


@dataclass(frozen=True)
class PdfPage:
    """A page has its own text, and whatever was added on top of it."""

    text: str
    """Its text layer, just as pypdf gives it."""
    written_on: Sequence[str] = ()
    """What was filled in or typed on top of it."""
    remarks: Sequence[str] = ()
    """Its comments and links, and what it has that is not text."""

    @property
    def all_text(self) -> str:
        """All the text that a reader sees on it, with ligatures spelled out."""
        text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), self.text)
        return "\n".join([text, *self.written_on])


class _PdfAnnotation(NamedTuple):
    """An annotation is a form field, a comment, a link or a mark, put in words."""

    text: str
    is_written_on_page: bool = False


@lru_cache(maxsize=64)
def pages(path: str, content: bytes) -> tuple[PdfPage, ...]:
    """Read every page. Raises Unreadable if the file is corrupt, locked or past a limit."""
    import pypdf

    with reading(path, "a PDF"):
        reader = pypdf.PdfReader(io.BytesIO(content))
        if reader.is_encrypted and not reader.decrypt(""):  # a file that only forbids printing has an empty password
            raise Unreadable("it has a password")
        _check_limits(reader)
        return tuple(_read_page(reader, page, is_first=index == 0) for index, page in enumerate(reader.pages))


def _check_limits(reader: Any) -> None:
    if len(reader.pages) > MAX_PDF_PAGES:
        raise Unreadable(f"it has {len(reader.pages)} pages, and the limit is {MAX_PDF_PAGES}")
    size = 0
    for page in reader.pages:
        drawing_commands = page.get_contents()
        if drawing_commands is not None:
            size += len(drawing_commands.get_data())
        if size > MAX_PDF_DRAWING_BYTES:
            raise Unreadable(f"it unpacks to more than the limit of {MAX_PDF_DRAWING_BYTES:,} bytes")


_PDFIUM_LOCK = threading.Lock()
"""PDFium crashes if two threads use it at once, even on different documents."""


def picture(path: str, content: bytes, number: int, kind: str) -> bytes:
    """Draw one page, counted from 1, as an image in the format that Pillow calls `kind`."""
    import pypdfium2

    buffer = io.BytesIO()
    with _PDFIUM_LOCK, reading(path, "a PDF"):
        document = pypdfium2.PdfDocument(content)
        try:
            if number > len(document):
                raise Unreadable(f"it has {len(document)} pages")
            document.init_forms()  # or what was filled in is not drawn
            page = document[number - 1]
            scale = min(_PIXELS_PER_POINT, _MAX_PIXELS / max(page.get_size()))
            page.render(scale=scale).to_pil().convert("RGB").save(buffer, kind)
        finally:
            document.close()
    return buffer.getvalue()


def _read_page(reader: Any, page: Any, *, is_first: bool) -> PdfPage:
    """Read one page. The remarks of the first also tell of what belongs to the whole file."""
    text = _without_surrogates(page.extract_text())
    try:
        annotations = dict.fromkeys(_annotations(page))  # each button of a radio group gives the same words
        written_on = [annotation.text for annotation in annotations if annotation.is_written_on_page]
        remarks = [annotation.text for annotation in annotations if not annotation.is_written_on_page]
        if _has_picture(page, visited=set()):
            remarks.append("pictures, whose text is not read")
        if is_first:
            remarks += [f"an attached file, which is not shown: {name}" for name in reader.attachments]
            if "/XFA" in _entry(reader.root_object, "/AcroForm"):
                remarks.append("an XFA form, which is not shown")
    except Exception:  # whatever pypdf makes of a damaged object, the text is still good
        return PdfPage(text, remarks=["comments, form fields or pictures that cannot be read"])
    return PdfPage(text, list(map(_without_surrogates, written_on)), list(map(_without_surrogates, remarks)))


def _annotations(page: Any) -> Iterator[_PdfAnnotation]:
    """Yield the annotations that are shown on the screen."""
    for reference in _entry(page, "/Annots"):
        annotation = reference.get_object()
        flags = int(_entry(annotation, "/F") or 0)
        if flags & (_HIDDEN_FLAG | _NO_VIEW_FLAG):
            continue
        kind = _entry(annotation, "/Subtype")
        text = str(_entry(annotation, "/Contents") or "")
        action = _entry(annotation, "/A")
        if kind == "/Widget":
            yield _form_field(annotation)
        elif kind == "/FreeText":
            yield _PdfAnnotation(text, is_written_on_page=True)
        elif address := _entry(action, "/URI"):
            yield _PdfAnnotation(f"a link to {address}")
        elif kind not in ("/Link", "/Popup"):  # a link within the file, or the window of another annotation
            label = "a comment" if kind == "/Text" else f"a {_without_slash(kind)} mark"
            icon = _without_slash(_entry(annotation, "/Name") or "")  # for a stamp, its word
            yield _PdfAnnotation(f"{label}: {text}" if text else f"{label} {icon}".strip())


def _form_field(widget: Any) -> _PdfAnnotation:
    name = _inherited(widget, "/TU") or _inherited(widget, "/T")  # its name for users, or else its internal one
    value = _field_value(widget)
    if not value:
        return _PdfAnnotation(f"an empty field, {name}")
    return _PdfAnnotation(f"{name}: {value}", is_written_on_page=True)


def _field_value(widget: Any) -> Any:
    field_type = _inherited(widget, "/FT")
    value = _inherited(widget, "/V")
    if field_type == "/Btn":  # a tick box, or a radio button whose value names the choice
        return _BUTTON_STATES.get(str(value), f"☒ {_without_slash(value)}")
    if field_type == "/Sig":
        return "signed" if value else "not signed"
    if field_type == "/Ch":  # a list of choices. An option is text, or a pair of a value and its label.
        options = [option.get_object() for option in _inherited(widget, "/Opt")]
        labels = {str(option[0]): option[1] for option in options if isinstance(option, list)}
        chosen = value if isinstance(value, list) else [value]
        return ", ".join(str(labels.get(str(choice), choice)) for choice in chosen)
    if hasattr(value, "get_data"):  # long text may be stored as a stream
        return value.get_data().decode(errors="replace")
    return value


def _inherited(field: Any, key: str) -> Any:
    """Return an entry of a form field, which may keep it in one of its parents."""
    for _ in range(_MAX_FIELD_DEPTH):
        if key in field:
            return field[key]
        if "/Parent" not in field:
            break
        field = field["/Parent"]
    return ""


def _has_picture(owner: Any, visited: set[int]) -> bool:
    """Say whether a page, or an object that it draws, draws an image. Objects may draw each other in a circle."""
    objects = _entry(_entry(owner, "/Resources"), "/XObject")
    for name in objects:
        drawn = objects[name]
        if id(drawn) not in visited:
            visited.add(id(drawn))
            if _entry(drawn, "/Subtype") == "/Image" or _has_picture(drawn, visited):
                return True
    return False


def _entry(dictionary: Any, key: str) -> Any:
    """Return an entry, or an empty dictionary. `get` would not do: pypdf resolves references only for []."""
    return dictionary[key] if key in dictionary else {}  # noqa: SIM401


def _without_slash(name: Any) -> str:
    return str(name).lstrip("/")


def _without_surrogates(text: str) -> str:
    """Replace the halves of characters that a broken font can give, and that no file can hold."""
    return text.encode(errors="replace").decode()
