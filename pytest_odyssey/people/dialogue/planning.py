"""Plans what is said of a matter, and on which day: its statements, and changes of mind that come to nothing new.

However many changes are added, what holds at the end is what the matter's statements say.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.spelling.scanning import MONTHS
from pytest_odyssey.people.dialogue.figures import MisheardFigure, figure_in
from pytest_odyssey.people.dialogue.matter import Matter
from pytest_odyssey.people.dialogue.referring import with_articles_mended
from pytest_odyssey.people.dialogue.wording import asks_for_a_form, choose

_MIN_DAYS_WITH_FACTS = 3
_CHANCE_OF_NO_REVISION = 0.3
_ADDED_CHANGES = (0, 0, 1, 1, 2)
_STARTS_WRONG = ("corrected", "followed", "misheard")
_STARTS_RIGHT = ("restored", "not followed", "turned down", "doubted")
_MONTH = re.compile("|".join(month.title() for month in MONTHS))


@dataclass(eq=False)
class Remark:
    """One thing that is said. Its text holds a statement's marks, but no choice of wording."""

    text: str
    role: Literal["needed", "superseded", "aside", "passing"]
    """A passing remark is no fact of its own, though a fact may need it."""
    news: Literal["", "change", "pending", "dropped", "unchanged"] = ""
    """What it does to the things said before, which the assistant's reply shows."""
    after: "Remark | None" = None
    gap: int = 1
    """The fewest days between that remark and this one."""
    needs: list["Remark"] = field(default_factory=list)
    meaning: str = ""
    """What it comes to, together with the remarks that it needs."""
    misheard: MisheardFigure | None = None
    """The assistant says it with the wrong figure, and the user puts that right."""
    doubted: MisheardFigure | None = None
    """The assistant proposes the wrong figure, and the user turns it down."""
    day: int = 0


@dataclass(frozen=True)
class RemarkPlan:
    remarks: Sequence[Remark]
    """In the order in which they are said."""
    is_revised: bool
    """Whether the matter's own superseded statements are said. If not, the user gave the final value at once."""


def plan(matter: Matter, days: int, colleagues: Sequence[str], draw: Draw) -> RemarkPlan:
    remarks = _own_remarks(matter, draw)
    is_revised = True
    if not matter.verbatim:
        if draw.chance(_CHANCE_OF_NO_REVISION) and (direct := _without_revisions(remarks)):
            remarks, is_revised = direct, False
        kinds = draw.sample([*_STARTS_WRONG, *_STARTS_RIGHT, "withdrawn"], draw.choice(_ADDED_CHANGES))
        changed: list[Remark] = []
        # Each change has a colleague of its own, so that news of one cannot be taken for news of another.
        for kind, colleague in zip(kinds, draw.shuffled(colleagues), strict=False):
            remarks += _change(kind, matter.topic, colleague, remarks, changed, draw)
    _spread(remarks, days, draw)
    # An aside is of another matter, so it ends the day's talk: after it, "that trip" would be unclear.
    return RemarkPlan(sorted(remarks, key=lambda remark: (remark.day, remark.role == "aside")), is_revised)


def _own_remarks(matter: Matter, draw: Draw) -> list[Remark]:
    remarks = []
    for statement in matter.statements:
        text = choose(statement.text, draw)
        remarks.append(Remark(text if matter.verbatim else with_articles_mended(text), statement.role))
    for statement, remark in zip(matter.statements, remarks, strict=True):
        if statement.follows is None:
            continue
        earlier = remarks[statement.follows]
        remark.after, remark.news = earlier, "change"
        if earlier.text.count("*") > remark.text.count("*") and not matter.verbatim:
            # It changes only one of the earlier values, and the others still hold.
            remark.needs, remark.meaning = [earlier], f"{earlier.text} Later: {remark.text}"
    return remarks


def _without_revisions(remarks: Sequence[Remark]) -> list[Remark]:
    """The remarks with each final value put in the place of the first. Empty unless that is sure to mean the same."""
    restated = {}
    for remark in remarks:
        if remark.after is None:
            continue
        first, then = remark.after.text.split("*"), remark.text.split("*")
        if len(first) != 3 or len(then) != 3 or not _is_like(first[1], then[1]) or first[1].split()[0] in first[2]:
            return []
        restated[remark.after] = Remark("*".join([first[0], then[1], first[2]]), "needed")
    if not restated:
        return []
    return [restated.get(remark, remark) for remark in remarks if remark.after is None]


def _is_like(old: str, new: str) -> bool:
    """Whether two values differ, and in nothing but a number, a month or a name."""

    def shape(value: str) -> str:
        value = re.sub(r"\d[\d,.]*", "9", _MONTH.sub("month", value))
        return re.sub(r"\b[A-Z][a-z]+", "Name", re.sub(r"\b[ap]m\b", "am", value))

    return old != new and shape(old) == shape(new)


def _change(
    kind: str, topic: str, colleague: str, remarks: Sequence[Remark], changed: list[Remark], draw: Draw
) -> list[Remark]:
    """Work one change of mind into the remarks, and give those that it adds. No remark is changed twice."""

    def lines(figure: MisheardFigure | None = None) -> list[str]:
        figures = {"figure": figure.right, "other": figure.wrong} if figure else {}
        texts = draw.choice(material("people/chat.yaml")[kind])
        return [text.format(topic=topic, who=colleague, **figures) for text in texts]

    if kind == "withdrawn":
        wish, withdrawal = lines()
        wished = Remark(wish, "superseded", after=remarks[0], gap=0)
        return [wished, Remark(withdrawal, "passing", "dropped", after=wished)]

    found = _open_to_change(kind, remarks, changed, draw)
    if found is None:
        return []
    remark, figure = found
    changed.append(remark)
    match kind:
        case "misheard":
            remark.misheard = figure
            return []
        case "doubted":
            remark.doubted = figure
            return []
        case "turned down":
            return [Remark(lines(figure)[0], "passing", "unchanged", after=remark)]
        case "restored" | "not followed":
            detour, undoing = lines(figure)
            taken = Remark(detour, "superseded", "change" if kind == "restored" else "pending", after=remark, gap=0)
            return [taken, Remark(undoing, "passing", "dropped" if kind == "restored" else "unchanged", after=taken)]

    correction, *outcome = lines(figure)
    right = Remark(correction, "needed", "change", after=remark, needs=[remark], meaning=remark.text)
    changed.append(right)
    remark.text, remark.role = remark.text.replace(figure.right, figure.wrong), "superseded"
    if not outcome:
        return [right]
    right.news, right.gap = "pending", 0
    right.needs.append(Remark(outcome[0], "passing", "change", after=right))
    return [right, right.needs[-1]]


def _open_to_change(
    kind: str, remarks: Sequence[Remark], changed: Sequence[Remark], draw: Draw
) -> tuple[Remark, MisheardFigure] | None:
    said = [remark.text for remark in remarks]
    said += [figure.wrong for remark in changed if (figure := remark.misheard or remark.doubted)]
    for remark in draw.shuffled(remarks):
        if remark.role != "needed" or remark in changed or asks_for_a_form(remark.text):
            continue
        # A revision may say which way its figure went, which a wrong figure could belie.
        if remark.after and kind in _STARTS_WRONG:
            continue
        if figure := figure_in(remark.text, " ".join(said), draw):
            return remark, figure
    return None


def _spread(remarks: Sequence[Remark], days: int, draw: Draw) -> None:
    """Give each remark a day. They mostly keep their order, and the needed ones fall on several days."""
    latest = dict.fromkeys(remarks, days - 1)
    for remark in reversed(remarks):
        if remark.after:
            latest[remark.after] = min(latest[remark.after], latest[remark] - remark.gap)
    if min(latest.values(), default=0) < 0:
        raise ValueError(f"its changes need more than {days} days")
    free = [remark for remark in remarks if remark.after is None]
    needed = [remark for remark in remarks if remark.role == "needed"]
    wanted = min(_MIN_DAYS_WITH_FACTS, len(needed), days - 1)
    while True:
        usual = sorted(draw.sample(range(days), min(days, _MIN_DAYS_WITH_FACTS)))
        # More is said when a matter is new.
        for remark, day in zip(free, sorted(draw.choice([usual[0], *usual]) for _ in free), strict=True):
            remark.day = min(day, latest[remark])
        for remark in remarks:
            if remark.after:
                possible = range(remark.after.day + remark.gap, latest[remark] + 1)
                remark.day = draw.choice([day for day in usual if day in possible] or possible)
        # An aside makes sense only beside the matter that it resembles.
        spoken_on = sorted({remark.day for remark in remarks if remark.role != "aside"})
        for remark in free:
            if remark.role == "aside" and spoken_on:
                remark.day = draw.choice(spoken_on)
        if len({remark.day for remark in needed}) >= wanted:
            return
