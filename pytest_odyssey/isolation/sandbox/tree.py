"""Files travel into and out of a sandbox as a tar archive in memory, so that it needs no folder on the machine."""

import io
import stat
import tarfile
from dataclasses import dataclass, field

# The program's standard input and output travel as files in the archive. supervisor.sh has these names too.
_STDIN_MEMBER = "tmp/.input"
_STDOUT_MEMBER = "tmp/.output"
_MEMBERS_BESIDE_THE_TREE = 2
"""An archive that comes back also has the folder itself and the standard output."""


class ArchiveTooLarge(Exception):
    """The archive holds more entries or bytes than were allowed."""


@dataclass(frozen=True)
class Tree:
    """A tree is the content of a folder, by relative path.

    In a tree that came out of a sandbox, a path is whatever the program chose: check it before writing to it.
    """

    files: dict[str, bytes] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    executable: set[str] = field(default_factory=set)
    others: list[str] = field(default_factory=list)
    """Symbolic links, pipes and the like, of which only the name comes out."""


def pack(tree: Tree, folder: str, stdin: bytes, modified: int) -> bytes:
    """Return an archive to unpack at `/`, with the tree in `folder` and the program's standard input."""
    prefix = _member_prefix(folder)
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT, encoding="utf-8") as archive:

        def add(name: str, content: bytes, mode: int, member_type: bytes = tarfile.REGTYPE) -> None:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            member.mode = mode
            member.type = member_type
            member.mtime = modified
            archive.addfile(member, io.BytesIO(content))

        add(_STDIN_MEMBER, stdin, 0o600)
        for path in sorted(tree.folders):
            add(prefix + path, b"", 0o755, tarfile.DIRTYPE)
        for path, content in tree.files.items():
            add(prefix + path, content, 0o755 if path in tree.executable else 0o644)
    return buffer.getvalue()


def unpack(packed: io.BytesIO, folder: str, max_entries: int, max_bytes: int) -> tuple[Tree, bytes]:
    """Return the tree in `folder` and the program's standard output. Nothing touches the disk.

    A hard link becomes a copy, and counts towards `max_bytes` as one. Raises ArchiveTooLarge.
    """
    prefix = _member_prefix(folder)
    tree = Tree()
    stdout = b""
    total_bytes = 0
    with tarfile.open(fileobj=packed, mode="r:", encoding="utf-8") as archive:
        for count, member in enumerate(archive, start=1):
            content = None
            if member.islnk():
                content = tree.files.get(member.linkname.removeprefix(prefix))
            # The size is checked before the content is read. A forged header may give a negative one.
            total_bytes += member.size if content is None else len(content)
            if count > max_entries + _MEMBERS_BESIDE_THE_TREE or total_bytes > max_bytes or member.size < 0:
                raise ArchiveTooLarge
            if member.isreg():
                file = archive.extractfile(member)
                assert file is not None
                content = file.read()

            if member.name == _STDOUT_MEMBER:
                stdout = content or b""
            elif member.name.startswith(prefix):
                _add_member(tree, member.name.removeprefix(prefix), member, content)
    return tree, stdout


def _add_member(tree: Tree, path: str, member: tarfile.TarInfo, content: bytes | None) -> None:
    if member.isdir():
        tree.folders.append(path)
    elif content is None:
        tree.others.append(path)
    else:
        tree.files[path] = content
        if member.mode & stat.S_IXUSR:
            tree.executable.add(path)


def _member_prefix(folder: str) -> str:
    return folder.lstrip("/") + "/"
