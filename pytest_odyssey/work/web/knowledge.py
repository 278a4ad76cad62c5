"""These views are the knowledge base: its front page, its search and its articles."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlencode

import flask

from pytest_odyssey.work.data import knowledge
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.web.responses import ID, current_desk, render_page, row_or_404

routes = flask.Blueprint("knowledge", __name__)
_PAGE_RESULTS = 10
_MAX_SEARCH_LENGTH = 1000
# A link such as [the list](/list/user). An address that begins with // or /\ leads to another host, so it is no link.
_LINK = re.compile(r"\[(?P<text>[^\]]+)\]\((?P<address>/(?![/\\])[^)\s]*)\)")
_ITEM_NUMBER = re.compile(r"^\d+\. ", re.MULTILINE)

Run = tuple[str, str | None]
"""Some text, and where it leads if it is a link."""


@routes.get("/knowledge")
def front() -> str:
    """Show the bases and the topics, or the articles that match the parameters `search`, `base` and `topic`."""
    criteria = {}
    for name in ("search", "base", "topic"):
        if text := flask.request.args.get(name, "").strip():
            criteria[name] = text
    database = current_desk().database
    articles = database.rows("article")
    if criteria:
        return _render_results(articles, criteria)
    return render_page(
        "knowledge.html",
        "Knowledge",
        bases=database.rows("knowledge_base"),
        counts=Counter(article["knowledge_base"] for article in articles),
        topics=Counter(article["topic"] for article in articles),
    )


@routes.get(f"/knowledge/{ID}")
def show_article(id: int) -> str:
    article = row_or_404("article", id)
    return render_page("article.html", article["title"], article=article, blocks=list(_blocks(article["body"])))


def _render_results(articles: list[Row], criteria: dict[str, str]) -> str:
    if "base" in criteria:
        articles = [article for article in articles if article["knowledge_base"] == criteria["base"]]
    if "topic" in criteria:
        articles = [article for article in articles if article["topic"] == criteria["topic"]]
    if "search" in criteria:
        articles = knowledge.search(articles, criteria["search"][:_MAX_SEARCH_LENGTH])

    start = max(flask.request.args.get("start", default=0, type=int), 0)
    end = start + _PAGE_RESULTS
    next_page = ""
    if end < len(articles):
        next_page = "/knowledge?" + urlencode(criteria | {"start": str(end)})
    return render_page(
        "knowledge_results.html",
        "Knowledge Search",
        "/knowledge?search",
        found=articles[start:end],
        total=len(articles),
        more=next_page,
    )


def _blocks(body: str) -> Iterator[tuple[str, list[list[Run]]]]:
    """Yield the HTML tag and the lines of each `## heading`, numbered list and paragraph of an article."""
    for block in body.split("\n\n"):
        if block.startswith("## "):
            yield "h2", [_runs(block.removeprefix("## "))]
        elif block.startswith("1. "):
            _, *items = _ITEM_NUMBER.split(block)
            yield "ol", [_runs(item) for item in items]
        elif block:
            yield "p", [_runs(block)]


def _runs(text: str) -> list[Run]:
    """Split a line into its links and the plain text around them."""
    runs: list[Run] = []
    position = 0
    for link in _LINK.finditer(text):
        runs.append((text[position : link.start()], None))
        runs.append((link["text"], link["address"]))
        position = link.end()
    runs.append((text[position:], None))
    return runs
