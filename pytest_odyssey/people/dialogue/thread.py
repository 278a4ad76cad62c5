"""Turns a matter's remarks into talk: one unbroken passage on each day that it comes up."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import groupby

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Turn
from pytest_odyssey.people.dialogue.matter import Matter
from pytest_odyssey.people.dialogue.planning import Remark
from pytest_odyssey.people.dialogue.referring import refer_back
from pytest_odyssey.people.dialogue.replies import as_an_order, question_before, reply_to
from pytest_odyssey.people.dialogue.voice import ASSISTANT, Voice
from pytest_odyssey.people.dialogue.wording import asks_for_a_form, spoken

_MAX_OFFERED = 130
"""The assistant does not put anything longer, in characters, to the user."""
_SPEAKS_OF_TIME = re.compile(r"<\d|\b(?:now|today|still|yet)\b")


@dataclass(eq=False)
class Passage:
    """Turns that stay together. The user speaks first and the assistant last."""

    day: int
    place: float
    """Orders the day's passages."""
    turns: list[Turn] = field(default_factory=list)


@dataclass(eq=False)
class Words:
    """Something that was said, and where."""

    text: str
    values: tuple[str, ...]
    passage: Passage
    turn: int
    needs: list["Words"] = field(default_factory=list)
    meaning: str = ""


class Thread:
    """Each passage opens by naming its matter, so that within it "that trip" can mean only one thing."""

    def __init__(
        self, matter: Matter, days: Sequence[date], voice: Voice, nickname: tuple[str, str] | None, draw: Draw
    ) -> None:
        self.passages: list[Passage] = []
        self.said: dict[Remark, Words] = {}
        self.wordings: set[str] = set()
        """The remarks as they were worded, with their marks."""
        self._matter = matter
        self._days = days
        self._voice = voice
        self._nickname = nickname
        self._draw = draw
        self._introduction: list[Words] = []
        self._naming: list[Words] = []
        """What tells a reader which matter the present passage is about."""
        self._question = ""
        """What the assistant has just asked, if the user has yet to answer."""

    def write(self, remarks: Sequence[Remark], used: Collection[str]) -> None:
        """`used` holds the words of other matters, which this one must not say again."""
        for day, of_the_day in groupby(remarks, key=lambda remark: remark.day):
            todays = list(of_the_day)
            self.passages.append(Passage(day, self._draw.random()))
            if not self._matter.topic:
                self._user(self._voice.phrase("switches"))
            elif len(self.passages) == 1:
                self._introduce(used)
            else:
                self._take_up_again(todays[0])
            for remark, following in zip(todays, [*todays[1:], None], strict=True):
                self._make(remark, used)
                self._go_on(remark, following)
        for remark, words in self.said.items():
            for needed in remark.needs:
                # Its values may be the very ones that were changed, which a good summary would leave out.
                words.needs += [replace(self.said[needed], values=()), *self.said[needed].needs]

    def _introduce(self, used: Collection[str]) -> None:
        voice, matter = self._voice, self._matter
        if self._draw.chance(0.4):
            self._user(voice.phrase("switches"))
        if matter.opening and matter.opening[1] not in used:
            opening, reply = matter.opening[0].format(topic=matter.topic), matter.opening[1]
        else:
            opening, reply = voice.phrase("raises", topic=matter.topic), voice.phrase("takes up")
        if self._nickname:
            opening += f" {self._nickname[0]}"
        self._introduction = self._naming = [self._user(opening, (matter.name,))]
        self._assistant(reply)
        self._ask(voice.phrase("asks first"))

    def _take_up_again(self, first: Remark) -> None:
        voice, draw, matter = self._voice, self._draw, self._matter
        by_nickname = self._nickname is not None and draw.chance(0.7)
        topic = self._nickname[1] if self._nickname and by_nickname else matter.topic
        if not by_nickname and not first.news and draw.chance(0.2):
            self._user(voice.phrase("wonders"))
            self._naming = [self._assistant(voice.phrase("reminds", topic=topic), (matter.name,))]
            self._user(voice.phrase("is reminded"))
            return
        self._naming = [self._user(voice.phrase("returns", topic=topic), (matter.name,))]
        if by_nickname:
            self._naming += self._introduction
        if draw.chance(0.55):
            self._assistant(voice.phrase("takes up again"))
            self._ask(voice.phrase("asks", "change") if first.news == "change" else voice.phrase("asks again"))

    def _make(self, remark: Remark, used: Collection[str]) -> None:
        """Have the remark said, by the user or by the assistant with the user's consent."""
        text = remark.text
        if not self._matter.verbatim and remark.role != "aside":
            shorter = refer_back(text, self._matter, self._draw)
            if shorter not in used:
                text = shorter
        self.wordings.add(text)
        is_plain = not (remark.news or remark.after or remark.doubted or remark.role == "aside")
        may_be_held = is_plain and len(text) <= _MAX_OFFERED and not (self._matter.verbatim or asks_for_a_form(text))
        if remark.misheard:
            words = self._put_right(text, remark.misheard.right, remark.misheard.wrong)
        elif may_be_held and (order := as_an_order(text)) and self._draw.chance(0.4):
            words = self._accepted("proposes", order)
        elif may_be_held and not _SPEAKS_OF_TIME.search(text) and self._draw.chance(0.06):
            words = self._accepted("recalls", text)
        else:
            words = self._user(*self._spoken(text))
        if text != remark.text and self._matter.name not in words.text:
            words.needs += self._naming
        if words.needs or remark.needs:
            words.meaning = self._spoken(remark.meaning or remark.text)[0]
        self.said[remark] = words
        if remark.doubted:
            self._assistant(self._voice.phrase("doubts", figure=remark.doubted.right, other=remark.doubted.wrong))
            self._user(self._voice.phrase("declines"))

    def _accepted(self, kind: str, text: str) -> Words:
        words = self._offered(kind, text)
        words.needs.append(self._user(self._voice.phrase("accepts")))
        return words

    def _put_right(self, text: str, right: str, wrong: str) -> Words:
        offer = self._offered("recalls", text.replace(right, wrong))
        words = self._user(*self._spoken(self._voice.phrase("corrects", figure=right, other=wrong)))
        words.needs.append(replace(offer, values=()))
        return words

    def _offered(self, kind: str, text: str) -> Words:
        """The assistant asks whether the text holds. That takes the place of any open question of its own."""
        turns = self.passages[-1].turns
        if self._question:
            turns[-1] = Turn(ASSISTANT, turns[-1].text.removesuffix(self._question).rstrip())
        said, values = self._spoken(text)
        return self._assistant(self._voice.phrase(kind, order=said, statement=said), values)

    def _go_on(self, remark: Remark, following: Remark | None) -> None:
        """Reply to a remark, and lead to the next one or close the passage."""
        voice, draw = self._voice, self._draw
        words, turns = self.said[remark], self.passages[-1].turns
        # After a mere yes or no, there is nothing to reply to.
        is_fresh = words.turn == len(turns) - 1 and not remark.misheard
        if following and following.role != "aside" and not following.news and draw.chance(0.25 if is_fresh else 0.7):
            return  # the user carries straight on
        if following is None and remark.role != "aside" and draw.chance(0.2):
            self._user(voice.phrase("rests"))
            self._assistant(voice.phrase("closes"))
            return
        values = () if self._matter.verbatim else words.values
        if is_fresh:
            self._assistant(reply_to(remark, values, voice, draw))
        else:
            self._assistant(voice.phrase("replies", "unchanged" if remark.doubted else "settled"))
        if following is None:
            if len(self.passages) == 1 and remark.role != "aside" and draw.chance(0.5):
                question, answer, reply = voice.exchange("asks at the end")
                self._assistant(question)
                self._user(answer)
                self._assistant(reply)
            return
        if following.role == "aside":
            if draw.chance(0.6):
                self._user(voice.phrase("digresses"))
        elif draw.chance(0.5) and not following.news:
            self._ask(question_before(following, voice))
        elif draw.chance(0.3):
            self._user(voice.phrase("adds"))

    def _spoken(self, text: str) -> tuple[str, tuple[str, ...]]:
        return spoken(text, self._days[self.passages[-1].day], self._draw)

    def _ask(self, question: str) -> None:
        self._assistant(question)
        self._question = question

    def _user(self, text: str, values: tuple[str, ...] = ()) -> Words:
        return self._say(self._voice.user, text, values)

    def _assistant(self, text: str, values: tuple[str, ...] = ()) -> Words:
        return self._say(ASSISTANT, text, values)

    def _say(self, speaker: str, text: str, values: tuple[str, ...]) -> Words:
        """Whoever spoke last goes on in the same turn."""
        passage = self.passages[-1]
        before = passage.turns.pop().text if passage.turns and passage.turns[-1].speaker == speaker else ""
        passage.turns.append(Turn(speaker, f"{before} {text}".lstrip()))
        self._question = ""
        return Words(text, values, passage, len(passage.turns) - 1)
