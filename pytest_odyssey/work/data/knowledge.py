"""This module writes the knowledge base, whose articles each hide one fact, and searches it."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.work.data.database import Row

_STOP_WORD = re.compile("a|an|and|are|at|by|can|do|does|for|how|i|in|is|it|many|may|of|on|the|to|what|which|who")
# An ending to drop, so that "booking", "booked" and "books" all match. At least three letters stay.
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")


@dataclass(frozen=True)
class Article:
    """This is an article of the knowledge base, with the fact that a task can ask for."""

    title: str
    topic: str
    body: str
    questions: tuple[str, ...]
    """Several ways of asking for the fact."""
    sentence: str
    """The sentence of the body that holds the answer."""
    answer: str
    rival: str
    """A value of the same kind in the same article, which answers another question."""
    candidates: tuple[str, ...]
    """All the names that the answer was drawn from. Empty if it is a number."""


def articles(draw: Draw) -> list[Article]:
    """Return an article on each topic for each of the company's sites, in a random order."""
    texts = material("work/knowledge.yaml")
    in_order = [_article(draw, texts, topic, site) for topic, site in product(texts["topics"], texts["sites"])]
    return draw.shuffled(in_order)


def search(rows: Sequence[Row], text: str) -> list[Row]:
    """Return the articles that have any of the words, best first.

    A word counts for more the fewer articles have it, and double if it is in the title.
    """
    wanted = _stems(text)
    matches = [wanted & _stems(f"{row['number']} {row['title']} {row['body']}") for row in rows]
    article_counts = Counter[str]()
    for words in matches:
        article_counts.update(words)

    def weight(word: str, row: Row) -> float:
        emphasis = 2 if word in _stems(row["title"]) else 1
        return emphasis / math.sqrt(article_counts[word])

    scores = {}
    for row, words in zip(rows, matches, strict=True):
        # The words are sorted because a sum of floats depends on its order, and a set's order varies.
        scores[row["id"]] = sum(weight(word, row) for word in sorted(words))
    hits = [row for row in rows if scores[row["id"]] > 0]
    return sorted(hits, key=lambda row: scores[row["id"]], reverse=True)


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    words = set(re.findall(r"\w+", text.casefold()))
    return frozenset(_ENDING.sub("", word) for word in words if not _STOP_WORD.fullmatch(word))


def _article(draw: Draw, texts: Mapping[str, Any], topic: Mapping[str, Any], site: str) -> Article:
    # A topic's fact is either a name from a pool or a number from a range.
    candidates = tuple(texts["pools"].get(topic.get("pool"), ()))
    if candidates:
        answer, rival = draw.sample(candidates, 2)
    else:
        low, high = map(int, topic["range"])
        answer, rival = map(str, draw.sample(range(low, high + 1), 2))
    sentence = topic["fact"].format(site=site, value=answer)
    rival_sentence = topic["rival"].format(value=rival)

    # The two sentences go into the middle of a passage of filler.
    passages = {heading: draw.sample(filler, 4) for heading, filler in texts["passages"].items()}
    hiding_place = passages[draw.choice(("Background", "In practice"))]
    hiding_place.insert(draw.integer(1, 3), f"{sentence} {rival_sentence}")
    blocks = [topic["lead"]]
    for heading, sentences in passages.items():
        blocks += [f"## {heading}", " ".join(sentences)]
    body = "\n\n".join(blocks).replace("{site}", site)

    questions = []
    # A frame is a way of leading into a question, such as "A colleague asks: {question}".
    for question, frame in product(topic["questions"], texts["frames"]):
        questions.append(frame.format(question=question.format(site=site)))
    title = f"{topic['title']} ({site})"
    return Article(title, topic["topic"], body, tuple(questions), sentence, answer, rival, candidates)
