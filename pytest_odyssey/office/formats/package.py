"""This module opens and saves workbooks and documents, which are zip archives under the Open Packaging Conventions.

Each file in the archive is a part. A part's links to other parts, or to web addresses, are listed in a .rels part
beside it, and its XML points at them by id. [Content_Types].xml says what each part is.
"""

import codecs
import io
import posixpath
import zipfile
from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import unquote

from pytest_odyssey.office.formats.reading import Unreadable
from pytest_odyssey.office.limits import MAX_UNZIPPED_BYTES

T = TypeVar("T")
SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_CONTENT_TYPES = "[Content_Types].xml"
_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
"""The first bytes of a file in the format of Office 2003, which also wraps an encrypted package."""


_ROOT = ""
"""The package itself is the source of the link to its main part."""
_MEDIA_ALLOWANCE = 4
"""With its pictures, which are not parsed, a file may unpack to this many times MAX_UNZIPPED_BYTES."""


class LastOpenedFile(Generic[T]):
    """This holds the file that was last open. Another call on it usually follows, and opening is most of the work."""

    def __init__(self) -> None:
        self._kept: dict[bytes, T] = {}

    def keep(self, content: bytes, opened: T) -> None:
        self._kept = {content: opened}

    def take(self, content: bytes) -> T | None:
        """Return the open file if it has that content. It is given out only once, since the taker may change it."""
        return self._kept.pop(content, None)


class _Link(NamedTuple):
    """A link leads from one part to another, or to a web address."""

    kind: str
    """The last word of its relationship type, such as "worksheet"."""
    target: str


class OfficePackage:
    """A package holds the parts of an open file, and the links between them. An untouched part keeps its bytes."""

    def __init__(self, parts: Mapping[str, bytes], parser: Any = None) -> None:
        from lxml import etree

        self.parts = dict(parts)
        self._parser = parser or etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        self._trees: dict[str, Any] = {}
        self._touched: set[str] = set()
        self._links: dict[str, dict[str, _Link]] = {}

    def xml(self, part: str) -> Any:
        """Return a part's root element. Whoever changes it must call `touch`."""
        if part not in self._trees:
            from lxml import etree

            root = etree.fromstring(self.parts[part], self._parser)
            if root.getroottree().docinfo.doctype:
                raise Unreadable(f"its part {part} declares a document type, which no office file does")
            self._trees[part] = root
        return self._trees[part]

    def touch(self, part: str) -> None:
        """Mark a part as changed, so that `packed` writes it anew."""
        self._touched.add(part)

    def is_touched(self, part: str) -> bool:
        return part in self._touched

    def main_part(self, root_name: str) -> str:
        """Return the part that is the workbook or the document. Raises Unreadable if its root has another name."""
        for part in self.related(_ROOT, "officeDocument"):
            if self.xml(part).tag.endswith("}" + root_name):
                return part
        raise Unreadable(f"it holds no {root_name}")

    def related(self, source: str, kind: str) -> list[str]:
        """Return the parts to which `source` has a link of this kind, such as "table"."""
        links = self._links_of(source).values()
        return [link.target for link in links if link.kind == kind and link.target in self.parts]

    def target(self, source: str, element: Any) -> str:
        """Return the part or the address that an element of `source` points at, or empty text if there is none."""
        for attribute, link_id in element.items():
            if attribute.endswith(("}id", "}embed")):  # r:id, or r:embed for a picture
                link = self._links_of(source).get(link_id)
                return link.target if link else ""
        return ""

    def attach(self, source: str, kind: str, stem: str, content: bytes) -> tuple[str, str]:
        """Add a part to a workbook, with a link from `source`. Return the part's name and the link's id.

        The name is `stem` and the first free number, relative to the folder of `source`.
        """
        folder = posixpath.dirname(source)
        taken_names = {name.lower() for name in self.parts}
        number = 1
        while posixpath.join(folder, f"{stem}{number}.xml").lower() in taken_names:
            number += 1
        relative_name = f"{stem}{number}.xml"
        part = posixpath.join(folder, relative_name)

        self.parts[part] = content
        content_type = f"application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"
        add_child(self.xml(_CONTENT_TYPES), "Override", PartName=f"/{part}", ContentType=content_type)
        self.touch(_CONTENT_TYPES)
        return part, self._add_link(source, kind, relative_name)

    def detach(self, source: str, part: str) -> None:
        """Remove the link from `source` to a part, and every part that can then no longer be reached."""
        reachable_before = self._reachable()
        links_part = _links_part_of(source)
        for link in list(self.xml(links_part)):
            if self._resolve(source, link) == part:
                self.xml(links_part).remove(link)
        self.touch(links_part)
        del self._links[source]

        orphans = reachable_before - self._reachable()
        for override in list(self.xml(_CONTENT_TYPES)):
            if override.get("PartName", "").removeprefix("/") in orphans:
                self.xml(_CONTENT_TYPES).remove(override)
        self.touch(_CONTENT_TYPES)
        for orphan in orphans:
            self._forget(orphan)
            self._forget(_links_part_of(orphan))

    def packed(self) -> bytes:
        """Return the file, with the touched parts written anew."""
        from lxml import etree

        for part in self._touched & self.parts.keys():
            # A part with no XML declaration stays without, so that a new workbook's bytes never change.
            is_declared = self.parts[part].removeprefix(codecs.BOM_UTF8).startswith(b"<?xml")
            options = {"encoding": "UTF-8", "standalone": True} if is_declared else {}
            self.parts[part] = etree.tostring(self._trees[part], **options)
        self._touched.clear()
        return packed(self.parts)

    def _links_of(self, source: str) -> dict[str, _Link]:
        """Return a part's links by their id."""
        if source not in self._links:
            links = {}
            if _links_part_of(source) in self.parts:
                for element in self.xml(_links_part_of(source)).iterfind("{*}Relationship"):
                    links[element.get("Id")] = _Link(
                        posixpath.basename(element.get("Type")), self._resolve(source, element)
                    )
            self._links[source] = links
        return self._links[source]

    def _add_link(self, source: str, kind: str, target: str) -> str:
        number = 1
        while f"rId{number}" in self._links_of(source):
            number += 1
        link_id = f"rId{number}"

        # The strict and the transitional dialect start a link's type differently, so we copy that from a sheet's link.
        links = self.xml(_links_part_of(source))
        sheet_types = [link.get("Type") for link in links if link.get("Type").endswith("/worksheet")]
        link_type = sheet_types[0].removesuffix("worksheet") + kind
        add_child(links, "Relationship", Id=link_id, Type=link_type, Target=target)
        self.touch(_links_part_of(source))
        del self._links[source]
        return link_id

    def _resolve(self, source: str, link: Any) -> str:
        """Return the part or the address that a Relationship element names."""
        target: str = link.get("Target")
        if link.get("TargetMode") == "External":
            return target
        absolute = posixpath.join("/", posixpath.dirname(source), target.replace("\\", "/"))
        name = posixpath.normpath(absolute).removeprefix("/")
        if name in self.parts:
            return name
        # A target is a URL, and the names of parts ignore case.
        for part in self.parts:
            if part.lower() == unquote(name).lower():
                return part
        return name

    def _reachable(self) -> set[str]:
        reached = {_ROOT}
        waiting = [_ROOT]
        while waiting:
            for link in self._links_of(waiting.pop()).values():
                if link.target in self.parts and link.target not in reached:
                    reached.add(link.target)
                    waiting.append(link.target)
        return reached

    def _forget(self, part: str) -> None:
        self.parts.pop(part, None)
        self._trees.pop(part, None)
        self._links.pop(part, None)


def _links_part_of(source: str) -> str:
    folder, name = posixpath.split(source)
    return posixpath.join(folder, "_rels", f"{name}.rels")


# Working with the XML of a part. lxml spells a tag as {namespace}name, and {*}name finds it in any namespace.


def local_name(element: Any) -> str:
    """Return an element's tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def is_on(switch: str | None) -> bool:
    """Read a boolean attribute, which the standard spells in several ways."""
    return switch in ("1", "true", "on")


def add_child(parent: Any, tag: str, /, **attributes: str) -> Any:
    """Append an element in the parent's own namespace, and return it."""
    from lxml import etree

    namespace, brace, _ = parent.tag.rpartition("}")
    return etree.SubElement(parent, namespace + brace + tag, attributes)


def remove_child(child: Any) -> None:
    """Remove an element, and any list that this leaves empty, since Excel calls an empty list corrupt."""
    parent = child.getparent()
    if parent is None:  # it has already gone with its last child
        return
    parent.remove(child)
    if "count" in parent.attrib:
        parent.set("count", str(len(parent)))
    if len(parent) > 0 or parent.getparent() is None:
        return
    if local_name(parent) == "sparklines":  # the group around this list has settings too, which must go with it
        remove_child(parent.getparent())
    else:
        remove_child(parent)


def drawn_text(element: Any) -> str:
    """Return the text in a shape, a chart or a diagram, with a slash between its paragraphs."""
    lines = []
    for paragraph in element.iter("{*}p"):
        line = "".join(piece.text or "" for piece in paragraph.iter("{*}t")).strip()
        if line:
            lines.append(line)
    return " / ".join(lines)


# The zip archive.


def open_zip(content: bytes) -> zipfile.ZipFile:
    """Open an office file's archive. Raises Unreadable if it would unpack to more than the limit."""
    if content.startswith(_OLD_OR_ENCRYPTED):
        raise Unreadable("it has a password, or is in the format of Office 2003. Save it as a plain .xlsx or .docx")
    archive = zipfile.ZipFile(io.BytesIO(content))
    _limit_size([(member.filename, member.file_size) for member in archive.infolist()])
    return archive


def unpacked(content: bytes) -> dict[str, bytes]:
    """Return a file's parts by their names."""
    with open_zip(content) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts: Mapping[str, bytes]) -> bytes:
    """Zip parts into a file. It has no time stamps, so that the same parts always give the same bytes."""
    _limit_size([(name, len(part)) for name, part in parts.items()])
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def _limit_size(sizes: list[tuple[str, int]]) -> None:
    """Raise Unreadable if parts of these names and sizes are too large."""
    total = sum(size for _, size in sizes)
    without_media = sum(size for name, size in sizes if "/media/" not in name)
    if without_media > MAX_UNZIPPED_BYTES or total > _MEDIA_ALLOWANCE * MAX_UNZIPPED_BYTES:
        raise Unreadable(f"the file unpacks to more than the limit of {MAX_UNZIPPED_BYTES:,} bytes")
