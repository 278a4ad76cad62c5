"""Words the planned remarks about one matter as turns of the user and the assistant.

A matter is a piece of work that the user talks about, and a remark is one thing to be said about it. In a remark's
text, *stars* mark the values that carry its fact. An aside is a remark that looks relevant but is about something else.

Strings such as "switches" and "takes up" are kinds of stock phrase, which `fixtures/people/voices.yaml` lists for the
user and `fixtures/people/chat.yaml` for the assistant.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import groupby, zip_longest

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Turn
from pytest_odyssey.people.dialogue.figures import FigurePair
from pytest_odyssey.people.dialogue.matter import Matter
from pytest_odyssey.people.dialogue.planning import Remark
from pytest_odyssey.people.dialogue.referring import refer_back
from pytest_odyssey.people.dialogue.replies import as_proposal, question_before, reply_to
from pytest_odyssey.people.dialogue.voice import ASSISTANT, Nickname, Voice
from pytest_odyssey.people.dialogue.wording import asks_for_a_form, spoken

_MAX_CHARACTERS_TO_CONFIRM = 130
"""The longest remark that the assistant may say itself and ask the user to confirm."""
_TIED_TO_THE_PRESENT = re.compile(r"<\d|\b(?:now|today|still|yet)\b")
"""Matches a date or a word that the assistant could not be recalling from an earlier day."""


@dataclass(eq=False)
class Passage:
    """A passage is a run of turns that nothing interrupts. The user speaks first and the assistant last."""

    day: int
    position: float
    """The sort key among the passages of the same day."""
    turns: list[Turn] = field(default_factory=list)


@dataclass(eq=False)
class Utterance:
    """An utterance is a piece of text that was said, with the turn that holds it."""

    text: str
    values: tuple[str, ...]
    """The values that were starred in it."""
    passage: Passage
    turn: int
    """The index of its turn within the passage."""
    needs: list["Utterance"] = field(default_factory=list)
    """The other utterances without which a reader cannot understand this one."""
    meaning: str = ""
    """What this utterance and its `needs` say when taken together."""


class Thread:
    """A thread is all the talk about one matter, with one passage for each day on which it comes up.

    Each passage opens by naming the matter, so that within it "that trip" can mean only one thing.
    """

    def __init__(
        self, matter: Matter, days: Sequence[date], voice: Voice, nickname: Nickname | None, draw: Draw
    ) -> None:
        self.passages: list[Passage] = []
        self.utterances: dict[Remark, Utterance] = {}
        self.wordings: set[str] = set()
        """The text of each remark as it was finally worded, with its markup."""
        self._matter = matter
        self._days = days
        self._voice = voice
        self._nickname = nickname
        self._draw = draw
        self._introduction: list[Utterance] = []
        """The utterance that first named the matter and gave it its nickname, once it has been said."""
        self._naming: list[Utterance] = []
        """The utterances that tell a reader which matter the current passage is about."""
        self._open_question = ""
        """What the assistant has just asked, if the user has yet to answer."""

    def write(self, remarks: Sequence[Remark], used: Collection[str]) -> None:
        """Fill `passages` with the remarks. `used` holds the wordings of other threads, which this one should avoid."""
        for day, remarks_of_day in groupby(remarks, key=lambda remark: remark.day):
            self._write_passage(day, list(remarks_of_day), used)
        for remark, utterance in self.utterances.items():
            for needed_remark in remark.needs:
                needed = self.utterances[needed_remark]
                # Drop its values. They may be the ones that were changed, which an agent's memory need not keep.
                utterance.needs.append(replace(needed, values=()))
                utterance.needs.extend(needed.needs)

    def _write_passage(self, day: int, remarks: Sequence[Remark], used: Collection[str]) -> None:
        self.passages.append(Passage(day, position=self._draw.random()))
        if not self._matter.topic:
            self._user_says(self._voice.phrase("switches"))
        elif self._is_first_passage:
            self._introduce_matter(used)
        else:
            self._return_to_matter(remarks[0])
        for remark, next_remark in zip_longest(remarks, remarks[1:]):
            self._say_remark(remark, used)
            if next_remark is None:
                self._close_passage(remark)
            else:
                self._lead_on(remark, next_remark)

    # Opening a passage.

    def _introduce_matter(self, used: Collection[str]) -> None:
        if self._draw.chance(0.4):
            self._user_says(self._voice.phrase("switches"))
        opening, reply = self._opening_lines(used)
        if self._nickname:
            opening += f" {self._nickname.introduction}"
        self._introduction = [self._user_says(opening, (self._matter.name,))]
        self._naming = self._introduction
        self._assistant_says(reply)
        self._assistant_asks(self._voice.phrase("asks first"))

    def _opening_lines(self, used: Collection[str]) -> tuple[str, str]:
        """Return the matter's own opening and reply, or stock phrases if it has none or they have been used."""
        topic = self._matter.topic
        if self._matter.opening:
            opening, reply = self._matter.opening
            if reply not in used:
                return opening.format(topic=topic), reply
        return self._voice.phrase("raises", topic=topic), self._voice.phrase("takes up")

    def _return_to_matter(self, first_remark: Remark) -> None:
        voice = self._voice
        name = (self._matter.name,)
        if self._nickname and self._draw.chance(0.7):
            by_nickname = self._user_says(voice.phrase("returns", topic=self._nickname.topic), name)
            self._naming = [by_nickname, *self._introduction]
        elif not first_remark.effect and self._draw.chance(0.2):
            # The user asks what is still open, and the assistant brings the matter up.
            self._user_says(voice.phrase("wonders"))
            self._naming = [self._assistant_says(voice.phrase("reminds", topic=self._matter.topic), name)]
            self._user_says(voice.phrase("is reminded"))
            return
        else:
            self._naming = [self._user_says(voice.phrase("returns", topic=self._matter.topic), name)]

        if self._draw.chance(0.55):
            self._assistant_says(voice.phrase("takes up again"))
            if first_remark.effect == "change":
                self._assistant_asks(voice.phrase("asks", "change"))
            else:
                self._assistant_asks(voice.phrase("asks again"))

    # Saying a remark.

    def _say_remark(self, remark: Remark, used: Collection[str]) -> None:
        text = self._wording(remark, used)
        self.wordings.add(text)
        utterance = self._have_said(remark, text)
        lost_its_name = text != remark.text and self._matter.name not in utterance.text
        if lost_its_name:
            utterance.needs.extend(self._naming)
        if utterance.needs or remark.needs:
            utterance.meaning, _ = self._spoken(remark.meaning or remark.text)
        self.utterances[remark] = utterance
        if remark.doubted:
            self._assistant_says(self._voice.phrase("doubts", figure=remark.doubted.right, other=remark.doubted.wrong))
            self._user_says(self._voice.phrase("declines"))

    def _wording(self, remark: Remark, used: Collection[str]) -> str:
        """Return the remark's text without the matter's name, unless that would repeat another thread's words."""
        if self._matter.verbatim or remark.role == "aside":
            return remark.text
        shorter = refer_back(remark.text, self._matter, self._draw)
        return remark.text if shorter in used else shorter

    def _have_said(self, remark: Remark, text: str) -> Utterance:
        """Have the user say the text, or now and then the assistant. Return the utterance that carries the fact."""
        if remark.misheard:
            return self._recall_wrongly_and_correct(text, remark.misheard)
        if self._assistant_may_say(remark, text):
            proposal = as_proposal(text)
            if proposal and self._draw.chance(0.4):
                return self._offer_and_accept("proposes", proposal)
            if not _TIED_TO_THE_PRESENT.search(text) and self._draw.chance(0.06):
                return self._offer_and_accept("recalls", text)
        words, values = self._spoken(text)
        return self._user_says(words, values)

    def _assistant_may_say(self, remark: Remark, text: str) -> bool:
        is_part_of_a_change = remark.effect or remark.after or remark.doubted
        if is_part_of_a_change or remark.role == "aside" or self._matter.verbatim:
            return False
        return len(text) <= _MAX_CHARACTERS_TO_CONFIRM and not asks_for_a_form(text)

    def _offer_and_accept(self, phrase_kind: str, text: str) -> Utterance:
        offer = self._offer(phrase_kind, text)
        offer.needs.append(self._user_says(self._voice.phrase("accepts")))
        return offer

    def _recall_wrongly_and_correct(self, text: str, figure: FigurePair) -> Utterance:
        offer = self._offer("recalls", text.replace(figure.right, figure.wrong))
        words, values = self._spoken(self._voice.phrase("corrects", figure=figure.right, other=figure.wrong))
        correction = self._user_says(words, values)
        correction.needs.append(replace(offer, values=()))
        return correction

    def _offer(self, phrase_kind: str, text: str) -> Utterance:
        """Have the assistant ask whether the text holds. This replaces any question that it has just asked."""
        if self._open_question:
            turns = self._passage.turns
            turns[-1] = Turn(ASSISTANT, turns[-1].text.removesuffix(self._open_question).rstrip())
        words, values = self._spoken(text)
        return self._assistant_says(self._voice.phrase(phrase_kind, order=words, statement=words), values)

    # Following a remark.

    def _lead_on(self, remark: Remark, next_remark: Remark) -> None:
        """Write what comes between two remarks of the same passage."""
        if next_remark.role != "aside" and not next_remark.effect:
            chance_of_no_reply = 0.25 if self._was_just_said(remark) else 0.7
            if self._draw.chance(chance_of_no_reply):
                return
        self._reply(remark)
        if next_remark.role == "aside":
            if self._draw.chance(0.6):
                self._user_says(self._voice.phrase("digresses"))
        elif self._draw.chance(0.5) and not next_remark.effect:
            self._assistant_asks(question_before(next_remark, self._voice))
        elif self._draw.chance(0.3):
            self._user_says(self._voice.phrase("adds"))

    def _close_passage(self, last_remark: Remark) -> None:
        ends_on_the_matter = last_remark.role != "aside"
        if ends_on_the_matter and self._draw.chance(0.2):
            self._user_says(self._voice.phrase("rests"))
            self._assistant_says(self._voice.phrase("closes"))
            return
        self._reply(last_remark)
        if self._is_first_passage and ends_on_the_matter and self._draw.chance(0.5):
            question, answer, reply = self._voice.exchange("asks at the end")
            self._assistant_says(question)
            self._user_says(answer)
            self._assistant_says(reply)

    def _reply(self, remark: Remark) -> None:
        if self._was_just_said(remark):
            values = () if self._matter.verbatim else self.utterances[remark].values
            self._assistant_says(reply_to(remark, values, self._voice, self._draw))
        elif remark.doubted:
            self._assistant_says(self._voice.phrase("replies", "unchanged"))
        else:
            self._assistant_says(self._voice.phrase("replies", "settled"))

    def _was_just_said(self, remark: Remark) -> bool:
        """Return whether the last turn is the remark itself, and not a mere yes, no or correction."""
        last_turn = len(self._passage.turns) - 1
        return self.utterances[remark].turn == last_turn and not remark.misheard

    # Adding to the current passage.

    @property
    def _passage(self) -> Passage:
        return self.passages[-1]

    @property
    def _is_first_passage(self) -> bool:
        return len(self.passages) == 1

    def _spoken(self, text: str) -> tuple[str, tuple[str, ...]]:
        return spoken(text, self._days[self._passage.day], self._draw)

    def _assistant_asks(self, question: str) -> None:
        self._assistant_says(question)
        self._open_question = question

    def _user_says(self, text: str, values: tuple[str, ...] = ()) -> Utterance:
        return self._say(self._voice.user, text, values)

    def _assistant_says(self, text: str, values: tuple[str, ...] = ()) -> Utterance:
        return self._say(ASSISTANT, text, values)

    def _say(self, speaker: str, text: str, values: tuple[str, ...]) -> Utterance:
        """Add the text as a new turn, or to the last turn if that is the same speaker's."""
        passage = self._passage
        earlier_text = ""
        if passage.turns and passage.turns[-1].speaker == speaker:
            earlier_text = passage.turns.pop().text
        passage.turns.append(Turn(speaker, f"{earlier_text} {text}".lstrip()))
        self._open_question = ""
        return Utterance(text, values, passage, turn=len(passage.turns) - 1)
