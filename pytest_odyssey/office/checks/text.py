"""What the office's checks on text share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from pytest_odyssey.grading.text import Content
from pytest_odyssey.office.checks.changes import EndState
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.contents import Contents, Unreadable


def asks_for_nothing_else(checks: Sequence[OfficeCheck]) -> bool:
    return any(check.wanted_text.only for check in checks if check.wanted_text)


def problems_in(
    text: str, where: str, content: Content, office: EndState, *, has_title: bool, readers: Sequence[str] = ()
) -> Iterator[str]:
    background = replace(office.background, writer=office.user, readers=readers)
    for problem in content.problems(text, background, has_title=has_title):
        yield f"{where}: {problem}"


def naming(content: Content, paths: Sequence[str]) -> Content:
    """The content, which may now also name these files."""
    names = [name for path in paths for name in (path, PurePosixPath(path).name)]
    return replace(content, extras=[*content.extras, *names])


def all_text(contents: Contents) -> str:
    """The text of every file that has any."""
    texts = []
    for path in contents.paths:
        try:
            texts.append(contents.text(path))
        except Unreadable:
            continue
    return "\n".join(texts)
