"""Plans what is said about a matter, and on which day.

A matter is a piece of work that the user talks about. Its statements are what the user has to say, with *stars* around
the values that carry a fact. One statement may be a revision, which supersedes an earlier one.

The statements become remarks, and random changes of mind are added among them. Every added change is undone or
corrected later, so what holds at the end is always what the statements say.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.spelling.scanning import MONTHS
from pytest_odyssey.people.dialogue.figures import FigurePair, figure_in
from pytest_odyssey.people.dialogue.matter import Matter
from pytest_odyssey.people.dialogue.referring import with_articles_mended
from pytest_odyssey.people.dialogue.wording import asks_for_a_form, choose

_MIN_DAYS_WITH_FACTS = 3
_CHANCE_OF_NO_REVISION = 0.3
_NUMBERS_OF_CHANGES = (0, 0, 1, 1, 2)
"""The number of changes of mind to add to a matter is drawn from these."""

# The kinds of change of mind. `fixtures/people/chat.yaml` has the words for them.
_STARTS_WRONG = (
    "corrected",  # The user gives a wrong figure, and later corrects it.
    "followed",  # The user gives a wrong figure, makes the right one depend on a colleague, and then confirms it.
    "misheard",  # The assistant recalls a wrong figure, and the user corrects it at once.
)
_STARTS_RIGHT = (
    "restored",  # The user changes the figure, and later goes back to it.
    "not followed",  # The user makes another figure depend on a colleague, and nothing comes of it.
    "turned down",  # The user reports having refused another figure.
    "doubted",  # The assistant suggests another figure, and the user declines.
)
_WITHDRAWN = "withdrawn"  # The user adds a wish, and later takes it back.

_MONTH = re.compile("|".join(month.title() for month in MONTHS))
_NUMBER = re.compile(r"\d[\d,.]*")
_AM_OR_PM = re.compile(r"\b[ap]m\b")
_CAPITALISED_WORD = re.compile(r"\b[A-Z][a-z]+")
_ONE_STARRED_VALUE = re.compile(r"(?P<before>[^*]*)\*(?P<value>[^*]*)\*(?P<after>[^*]*)")


@dataclass(eq=False)
class Remark:
    """A remark is one thing to be said on a given day. Any `[a|b]` choice in its text has been made."""

    text: str
    role: Literal["needed", "superseded", "aside", "passing"]
    """Whether the job needs it, a later remark replaces it, it is a look-alike about something else, or it is said in
    passing. A passing remark is not a fact itself, though a fact may depend on it."""
    effect: Literal["", "change", "pending", "dropped", "unchanged"] = ""
    """What it does to an earlier remark, if anything. The assistant's reply is chosen to match."""
    after: "Remark | None" = None
    """The remark that must be said before this one."""
    min_gap: int = 1
    """The fewest days between `after` and this remark."""
    needs: list["Remark"] = field(default_factory=list)
    """The other remarks without which a reader cannot understand this one."""
    meaning: str = ""
    """What this remark and its `needs` say when taken together."""
    misheard: FigurePair | None = None
    """If set, the assistant says the remark with the wrong figure, and the user corrects it."""
    doubted: FigurePair | None = None
    """If set, the assistant answers by suggesting the wrong figure, and the user declines."""
    day: int = 0
    """The index of the day on which it is said."""


@dataclass(frozen=True)
class RemarkPlan:
    """A plan lists everything that will be said about one matter."""

    remarks: Sequence[Remark]
    """The remarks, in the order in which they are said."""
    is_revised: bool
    """Whether the matter's superseded statements are said. If not, the user gives the final values from the start."""


def plan_remarks(matter: Matter, days: int, colleagues: Sequence[str], draw: Draw) -> RemarkPlan:
    """Plan the talk about a matter over this number of days. Changes of mind may mention the `colleagues`."""
    remarks = _remarks_of_statements(matter, draw)
    is_revised = True
    if not matter.verbatim:
        if draw.chance(_CHANCE_OF_NO_REVISION):
            unrevised = _without_revisions(remarks)
            if unrevised is not None:
                remarks = unrevised
                is_revised = False
        _ChangesOfMind(remarks, matter.topic, draw).add_some(colleagues)
    _assign_days(remarks, days, draw)
    # An aside is about something else, so it comes last in its day: after it, "that trip" would be unclear.
    remarks.sort(key=lambda remark: (remark.day, remark.role == "aside"))
    return RemarkPlan(remarks, is_revised)


def _remarks_of_statements(matter: Matter, draw: Draw) -> list[Remark]:
    """Make a remark of each statement, and link each revision to the remark that it revises."""
    remarks = []
    for statement in matter.statements:
        text = choose(statement.text, draw)
        if not matter.verbatim:
            text = with_articles_mended(text)
        remarks.append(Remark(text, statement.role))

    for statement, remark in zip(matter.statements, remarks, strict=True):
        if statement.follows is None:
            continue
        earlier = remarks[statement.follows]
        remark.after = earlier
        remark.effect = "change"
        revises_only_some_values = remark.text.count("*") < earlier.text.count("*")
        if revises_only_some_values and not matter.verbatim:
            remark.needs = [earlier]
            remark.meaning = f"{earlier.text} Later: {remark.text}"
    return remarks


def _without_revisions(remarks: Sequence[Remark]) -> list[Remark] | None:
    """Drop each revision, and put its value into the remark that it revised.

    Return None if there is no revision, or if the result might not mean the same.
    """
    restated: dict[Remark, Remark] = {}
    for revision in remarks:
        if revision.after is None:
            continue
        text = _with_value_of(revision.after.text, revision.text)
        if text is None:
            return None
        restated[revision.after] = Remark(text, "needed")
    if not restated:
        return None
    return [restated.get(remark, remark) for remark in remarks if remark.after is None]


def _with_value_of(original: str, revision: str) -> str | None:
    """Return the original text with the revision's starred value in place of its own, or None if that is unsafe."""
    old = _ONE_STARRED_VALUE.fullmatch(original)
    new = _ONE_STARRED_VALUE.fullmatch(revision)
    if not old or not new:
        return None
    if old["value"] == new["value"] or _shape(old["value"]) != _shape(new["value"]):
        return None
    # The rest of the sentence may mention the old value again, as in "*Ann Lee* runs it, so ask Ann".
    first_word = old["value"].split()[0]
    if first_word in old["after"]:
        return None
    return f"{old['before']}*{new['value']}*{old['after']}"


def _shape(value: str) -> str:
    """Mask the months, numbers and names in a value, so that "3 March at 2 pm" and "12 May at 9 am" compare equal."""
    value = _MONTH.sub("month", value)
    value = _NUMBER.sub("9", value)
    value = _AM_OR_PM.sub("am", value)
    return _CAPITALISED_WORD.sub("Name", value)


class _ChangesOfMind:
    """This class adds changes of mind to a list of remarks, in place. It changes no remark twice."""

    def __init__(self, remarks: list[Remark], topic: str, draw: Draw) -> None:
        self._remarks = remarks
        self._topic = topic
        self._draw = draw
        self._changed: list[Remark] = []

    def add_some(self, colleagues: Sequence[str]) -> None:
        count = self._draw.choice(_NUMBERS_OF_CHANGES)
        kinds = self._draw.sample([*_STARTS_WRONG, *_STARTS_RIGHT, _WITHDRAWN], count)
        # Each change mentions a different colleague, so that news of one cannot be taken for news of another.
        for kind, colleague in zip(kinds, self._draw.shuffled(colleagues), strict=False):
            if kind == _WITHDRAWN:
                self._add_withdrawn_wish(colleague)
            else:
                self._change_a_figure(kind, colleague)

    def _add_withdrawn_wish(self, colleague: str) -> None:
        wish_text, withdrawal_text = self._draw_lines(_WITHDRAWN, colleague)
        wish = Remark(wish_text, "superseded", after=self._remarks[0], min_gap=0)
        self._remarks += [wish, Remark(withdrawal_text, "passing", effect="dropped", after=wish)]

    def _change_a_figure(self, kind: str, colleague: str) -> None:
        target = self._pick_figure(kind)
        if target is None:
            return
        remark, figure = target
        self._changed.append(remark)
        if kind == "misheard":
            remark.misheard = figure
            return
        if kind == "doubted":
            remark.doubted = figure
            return

        lines = self._draw_lines(kind, colleague, figure=figure.right, other=figure.wrong)
        match kind:
            case "turned down":
                self._remarks.append(Remark(lines[0], "passing", effect="unchanged", after=remark))
            case "restored":
                change = Remark(lines[0], "superseded", effect="change", after=remark, min_gap=0)
                self._remarks += [change, Remark(lines[1], "passing", effect="dropped", after=change)]
            case "not followed":
                condition = Remark(lines[0], "superseded", effect="pending", after=remark, min_gap=0)
                self._remarks += [condition, Remark(lines[1], "passing", effect="unchanged", after=condition)]
            case "corrected":
                self._make_wrong_and_correct(remark, figure, lines[0])
            case "followed":
                condition = self._make_wrong_and_correct(remark, figure, lines[0])
                condition.effect = "pending"
                condition.min_gap = 0
                confirmation = Remark(lines[1], "passing", effect="change", after=condition)
                condition.needs.append(confirmation)
                self._remarks.append(confirmation)

    def _make_wrong_and_correct(self, remark: Remark, figure: FigurePair, correction_text: str) -> Remark:
        """Put the wrong figure into the remark. Add and return a later remark that gives the right one."""
        correction = Remark(correction_text, "needed", "change", after=remark, needs=[remark], meaning=remark.text)
        remark.text = remark.text.replace(figure.right, figure.wrong)
        remark.role = "superseded"
        self._remarks.append(correction)
        self._changed.append(correction)
        return correction

    def _pick_figure(self, kind: str) -> tuple[Remark, FigurePair] | None:
        """Pick a needed remark whose figure can take this kind of change. Return None if there is none."""
        texts = [remark.text for remark in self._remarks]
        for remark in self._changed:
            earlier_figure = remark.misheard or remark.doubted
            if earlier_figure:
                texts.append(earlier_figure.wrong)
        everything = " ".join(texts)

        for remark in self._draw.shuffled(self._remarks):
            if remark.role != "needed" or remark in self._changed or asks_for_a_form(remark.text):
                continue
            # A revision may say that its figure went up or down, and a wrong figure could contradict that.
            if remark.after and kind in _STARTS_WRONG:
                continue
            figure = figure_in(remark.text, everything, self._draw)
            if figure:
                return remark, figure
        return None

    def _draw_lines(self, kind: str, colleague: str, **figures: str) -> list[str]:
        templates = self._draw.choice(material("people/chat.yaml")[kind])
        return [template.format(topic=self._topic, who=colleague, **figures) for template in templates]


def _assign_days(remarks: Sequence[Remark], days: int, draw: Draw) -> None:
    """Set each remark's day, drawing again until the needed remarks fall on enough different days."""
    latest_days = _latest_days(remarks, days)
    needed = [remark for remark in remarks if remark.role == "needed"]
    min_days = min(_MIN_DAYS_WITH_FACTS, len(needed), days - 1)
    while True:
        _draw_days(remarks, latest_days, days, draw)
        if len({remark.day for remark in needed}) >= min_days:
            return


def _latest_days(remarks: Sequence[Remark], days: int) -> dict[Remark, int]:
    """Return the last day on which each remark can be said and still leave time for those that must follow it."""
    latest_days = dict.fromkeys(remarks, days - 1)
    for remark in reversed(remarks):
        if remark.after:
            latest_days[remark.after] = min(latest_days[remark.after], latest_days[remark] - remark.min_gap)
    if any(day < 0 for day in latest_days.values()):
        raise ValueError(f"its changes need more than {days} days")
    return latest_days


def _draw_days(remarks: Sequence[Remark], latest_days: dict[Remark, int], days: int, draw: Draw) -> None:
    """Make one attempt at giving each remark a day. The remarks mostly keep their order, and gather on a few days."""
    main_days = sorted(draw.sample(range(days), min(days, _MIN_DAYS_WITH_FACTS)))

    # The first day counts twice, because more is said when a matter is new.
    weighted_days = [main_days[0], *main_days]
    independent = [remark for remark in remarks if remark.after is None]
    drawn_days = sorted(draw.choice(weighted_days) for _ in independent)
    for remark, day in zip(independent, drawn_days, strict=True):
        remark.day = min(day, latest_days[remark])

    for remark in remarks:
        if remark.after:
            possible_days = range(remark.after.day + remark.min_gap, latest_days[remark] + 1)
            preferred_days = [day for day in main_days if day in possible_days]
            remark.day = draw.choice(preferred_days or possible_days)

    # An aside makes sense only on a day when the matter that it resembles comes up.
    days_in_use = sorted({remark.day for remark in remarks if remark.role != "aside"})
    for remark in independent:
        if remark.role == "aside" and days_in_use:
            remark.day = draw.choice(days_in_use)
