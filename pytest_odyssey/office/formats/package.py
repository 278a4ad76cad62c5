"""The zip archive that a workbook or a document is."""

import io
import posixpath
import zipfile
from collections.abc import Mapping
from itertools import count
from typing import Any, Generic, TypeVar
from urllib.parse import unquote

from pytest_odyssey.office.formats.reading import Unreadable
from pytest_odyssey.office.limits import MAX_UNZIPPED_BYTES

T = TypeVar("T")
SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_TYPES = "[Content_Types].xml"
_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"


class Spare(Generic[T]):
    """The file that was last open and is unchanged since. Another call usually follows, and opening is most of it."""

    def __init__(self) -> None:
        self._kept: dict[bytes, T] = {}

    def keep(self, content: bytes, opened: T) -> None:
        self._kept = {content: opened}

    def take(self, content: bytes) -> T | None:
        """Once, since the taker may change it."""
        return self._kept.pop(content, None)


class OfficePackage:
    """The parts of such a file, and the links between them. A part that is not touched keeps its bytes."""

    def __init__(self, parts: Mapping[str, bytes], parser: Any = None) -> None:
        from lxml import etree

        self.parts = dict(parts)
        self._parser = parser or etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        self._trees: dict[str, Any] = {}
        self._touched: set[str] = set()
        self._links: dict[str, dict[str, tuple[str, str]]] = {}

    def xml(self, part: str) -> Any:
        """Its root element. Whoever changes it calls `touch`."""
        if part not in self._trees:
            from lxml import etree

            root = etree.fromstring(self.parts[part], self._parser)
            if root.getroottree().docinfo.doctype:
                raise Unreadable(f"its part {part} declares a document type, which no office file does")
            self._trees[part] = root
        return self._trees[part]

    def touch(self, part: str) -> None:
        self._touched.add(part)

    def is_touched(self, part: str) -> bool:
        return part in self._touched

    def main_part(self, root_name: str) -> str:
        for part in self.related("", "officeDocument"):
            if self.xml(part).tag.endswith(f"}}{root_name}"):
                return part
        raise Unreadable(f"it holds no {root_name}")

    def related(self, source: str, kind: str) -> list[str]:
        """The parts to which that one has a link of this kind, such as "table"."""
        return [target for linked, target in self.links(source).values() if linked == kind and target in self.parts]

    def target(self, source: str, element: Any) -> str:
        """The part or the address that an element of `source` points at. Empty if there is none."""
        link = next((value for name, value in element.items() if name.endswith(("}id", "}embed"))), "")
        return self.links(source).get(link, ("", ""))[1]

    def links(self, source: str) -> dict[str, tuple[str, str]]:
        """The kind and the target of each, by its id."""
        if source not in self._links:
            listing = _listing_of(source)
            self._links[source] = {
                link.get("Id"): (link.get("Type").rpartition("/")[2], self._resolved(source, link))
                for link in (self.xml(listing).iterfind("{*}Relationship") if listing in self.parts else ())
            }
        return self._links[source]

    def attach(self, source: str, kind: str, stem: str, content: bytes) -> tuple[str, str]:
        """Add a part of a workbook beside `source`. Gives its name, and the id of the link to it."""
        folder, listing = posixpath.dirname(source), self.xml(_listing_of(source))
        taken = {name.lower() for name in self.parts}
        name = next(f"{stem}{n}.xml" for n in count(1) if posixpath.join(folder, f"{stem}{n}.xml").lower() not in taken)
        link = next(f"rId{n}" for n in count(1) if f"rId{n}" not in self.links(source))
        sheet_link = next(other.get("Type") for other in listing if other.get("Type").endswith("/worksheet"))
        base = sheet_link.rpartition("/")[0]  # which differs between the two dialects of the format
        part = posixpath.join(folder, name)
        add_child(listing, "Relationship", Id=link, Type=f"{base}/{kind}", Target=name)
        content_type = f"application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"
        add_child(self.xml(_TYPES), "Override", PartName=f"/{part}", ContentType=content_type)
        self.parts[part] = content
        self._touched |= {_TYPES, _listing_of(source)}
        del self._links[source]
        return part, link

    def detach(self, source: str, part: str) -> None:
        """Remove the link, and the part with all that was reached only through it."""
        before, listing = self._reachable(), _listing_of(source)
        for link in list(self.xml(listing)):
            if self._resolved(source, link) == part:
                self.xml(listing).remove(link)
        del self._links[source]
        gone = before - self._reachable()
        for override in list(self.xml(_TYPES)):
            if override.get("PartName", "")[1:] in gone:
                self.xml(_TYPES).remove(override)
        self._touched |= {_TYPES, listing}
        for name in (*gone, *map(_listing_of, gone)):
            for by_part in (self.parts, self._trees, self._links):
                by_part.pop(name, None)

    def packed(self) -> bytes:
        from lxml import etree

        for part in self._touched & self.parts.keys():
            # A part with no declaration stays without, so that a new workbook's bytes never change.
            is_declared = self.parts[part].lstrip(b"\xef\xbb\xbf").startswith(b"<?xml")
            options = {"encoding": "UTF-8", "standalone": True} if is_declared else {}
            self.parts[part] = etree.tostring(self._trees[part], **options)
        self._touched.clear()
        return packed(self.parts)

    def _resolved(self, source: str, link: Any) -> str:
        target: str = link.get("Target")
        if link.get("TargetMode") == "External":
            return target
        name = posixpath.normpath(posixpath.join("/", posixpath.dirname(source), target.replace("\\", "/")))[1:]
        if name in self.parts:
            return name
        return next((part for part in self.parts if part.lower() == unquote(name).lower()), name)

    def _reachable(self) -> set[str]:
        found, waiting = {""}, [""]
        while waiting:
            targets = {target for _, target in self.links(waiting.pop()).values() if target in self.parts}
            waiting += targets - found
            found |= targets
        return found


def _listing_of(source: str) -> str:
    folder, name = posixpath.split(source)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def is_on(switch: str | None) -> bool:
    return switch in ("1", "true", "on")


def add_child(parent: Any, tag: str, /, **attributes: str) -> Any:
    """At the end, in the parent's own namespace."""
    from lxml import etree

    return etree.SubElement(parent, parent.tag[: parent.tag.find("}") + 1] + tag, attributes)


def remove_child(child: Any) -> None:
    """With any list that it leaves empty, which Excel would call corrupt."""
    if (parent := child.getparent()) is None:  # it has gone with its last child
        return
    parent.remove(child)
    if "count" in parent.attrib:
        parent.set("count", str(len(parent)))
    if len(parent) == 0 and parent.getparent() is not None:
        remove_child(parent.getparent() if parent.tag.endswith("}sparklines") else parent)


def drawn_text(element: Any) -> str:
    """The text in a shape, a chart or a diagram."""
    lines = ("".join(piece.text or "" for piece in paragraph.iter("{*}t")) for paragraph in element.iter("{*}p"))
    return " / ".join(line.strip() for line in lines if line.strip())


def open_zip(content: bytes) -> zipfile.ZipFile:
    if content.startswith(_OLD_OR_ENCRYPTED):
        raise Unreadable("it has a password, or is in the format of Office 2003. Save it as a plain .xlsx or .docx")
    archive = zipfile.ZipFile(io.BytesIO(content))
    _limit([(member.filename, member.file_size) for member in archive.infolist()])
    return archive


def unpacked(content: bytes) -> dict[str, bytes]:
    with open_zip(content) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts: Mapping[str, bytes]) -> bytes:
    """With no time stamps: a stored episode is graded again beside files that are rendered afresh."""
    _limit([(name, len(part)) for name, part in parts.items()])
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def _limit(sizes: list[tuple[str, int]]) -> None:
    xml = sum(size for name, size in sizes if "/media/" not in name)
    if xml > MAX_UNZIPPED_BYTES or sum(size for _, size in sizes) > 4 * MAX_UNZIPPED_BYTES:
        raise Unreadable(f"the file unpacks to more than the limit of {MAX_UNZIPPED_BYTES:,} bytes")
