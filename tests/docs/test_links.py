"""Every relative link in the manual leads to a file, and every anchor to a heading."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links_of(page):
    for block in parse(page):
        for token in block.children or ():
            if token.type == "link_open":
                yield token.attrs["href"]
            elif token.type == "image":
                yield token.attrs["src"]


def anchors_of(page):
    """Return the anchors that GitHub gives the headings. A repeated heading gets `-1`, then `-2`."""
    anchors = set()
    repeats = Counter()
    for opening, heading in pairwise(parse(page)):
        if opening.type != "heading_open":
            continue
        title = "".join(token.content for token in heading.children)
        anchor = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        anchors.add(f"{anchor}-{repeats[anchor]}" if repeats[anchor] else anchor)
        repeats[anchor] += 1
    return anchors


def broken_links(page):
    broken = []
    for link in links_of(page):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        names_a_heading = url.fragment and target.suffix == ".md"
        if not target.exists() or (names_a_heading and unquote(url.fragment) not in anchors_of(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_image_or_heading_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# Any program: `exec:`\n\n# Twice\n\n# Twice\n\n"
        "[fine](#any-program-exec) [fine](page.md#twice-1) [file](gone.md) ![image](gone.png)\n\n"
        "| In a table |\n|---|\n| [heading](page.md#twice-2) |\n"
    )
    assert broken_links(page) == ["gone.md", "gone.png", "page.md#twice-2"]
