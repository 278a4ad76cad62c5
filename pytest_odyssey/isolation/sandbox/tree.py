"""Files on their way into and out of a sandbox. They travel as an archive in memory, so it needs no folder of ours."""

import io
import tarfile
from dataclasses import dataclass, field

_INPUT, _OUTPUT = "tmp/.input", "tmp/.output"


class TooMuch(Exception):
    """The archive holds more than was allowed."""


@dataclass(frozen=True)
class Tree:
    """By relative path. Out of a sandbox, a path is whatever the program chose: check it before writing to it."""

    files: dict[str, bytes] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    executable: set[str] = field(default_factory=set)
    others: list[str] = field(default_factory=list)
    """Symbolic links, pipes and the like, of which only the name comes out."""


def pack(tree: Tree, folder: str, given: bytes, modified: int) -> bytes:
    """`given` is the program's standard input."""
    buffer, inside = io.BytesIO(), folder.lstrip("/")
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT, encoding="utf-8") as archive:

        def add(name: str, content: bytes, mode: int, kind: bytes = tarfile.REGTYPE) -> None:
            member = tarfile.TarInfo(name)
            member.size, member.mode, member.type, member.mtime = len(content), mode, kind, modified
            archive.addfile(member, io.BytesIO(content))

        add(_INPUT, given, 0o600)
        for path in sorted(tree.folders):
            add(f"{inside}/{path}", b"", 0o755, tarfile.DIRTYPE)
        for path, content in tree.files.items():
            add(f"{inside}/{path}", content, 0o755 if path in tree.executable else 0o644)
    return buffer.getvalue()


def unpack(packed: io.BytesIO, folder: str, max_entries: int, max_bytes: int) -> tuple[Tree, bytes]:
    """The tree, and the program's standard output. Nothing touches the disk. A hard link becomes a copy."""
    tree, output, size, inside = Tree(), b"", 0, folder.lstrip("/") + "/"
    with tarfile.open(fileobj=packed, mode="r:", encoding="utf-8") as archive:
        for count, member in enumerate(archive):
            linked = tree.files.get(member.linkname.removeprefix(inside)) if member.islnk() else None
            size += member.size if linked is None else len(linked)
            if count > max_entries + 1 or size > max_bytes or member.size < 0:
                raise TooMuch
            content = file.read() if member.isreg() and (file := archive.extractfile(member)) else linked
            path = member.name.removeprefix(inside)
            if member.name == _OUTPUT:
                output = content or b""
            elif path == member.name:
                continue
            elif member.isdir():
                tree.folders.append(path)
            elif content is None:
                tree.others.append(path)
            else:
                tree.files[path] = content
                if member.mode & 0o100:
                    tree.executable.add(path)
    return tree, output
