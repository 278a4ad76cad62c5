"""This module connects the office's checks with `grading.text`, which judges any text that an agent writes.

A `Content` lists the values that such a text must give. With `only` set, the text may say nothing more.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from pytest_odyssey.core.check import Kind
from pytest_odyssey.grading.text import Content
from pytest_odyssey.office.checks.changes import EndState
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.contents import Contents, Unreadable


@dataclass(frozen=True)
class TextCheck(OfficeCheck):
    """A text check reads what the agent wrote, in any wording, so its verdict is reported as fuzzy."""

    @property
    def kind(self) -> Kind:
        return "fuzzy"


def asks_for_nothing_else(checks: Sequence[OfficeCheck]) -> bool:
    """Whether any check refuses a text that says more than is wanted, in which case the agent must be told so."""
    return any(check.wanted_text.only for check in checks if check.wanted_text)


def problems_in(
    text: str,
    where: str,
    content: Content,
    office: EndState,
    *,
    has_title: bool,
    readers: Sequence[str] = (),
    in_copy: Sequence[str] = (),
) -> Iterator[str]:
    """Yield what is wrong with a text written in the user's name. Each problem begins with `where`."""
    background = replace(office.background, writer=office.user, readers=readers, in_copy=in_copy)
    for problem in content.problems(text, background, has_title=has_title):
        yield f"{where}: {problem}"


def allowing_file_names(content: Content, paths: Sequence[str]) -> Content:
    """Return a copy of the content that also lets the text name these files."""
    extras = list(content.allowed_extras)
    for path in paths:
        extras += [path, PurePosixPath(path).name]
    return replace(content, allowed_extras=extras)


def nonblank_lines(text: str) -> list[str]:
    """Return the lines that hold any text, with single spaces between their words."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def all_text(contents: Contents) -> str:
    """Return the text of every file that has any."""
    texts = []
    for path in contents.paths:
        try:
            texts.append(contents.text(path))
        except Unreadable:
            continue
    return "\n".join(texts)
