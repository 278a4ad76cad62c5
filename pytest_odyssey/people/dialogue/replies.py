"""Chooses the assistant's reply to a remark, and the question that leads to the next one.

A remark is one thing that the user says in a generated chat, with *stars* around the values that carry its fact. The
choice goes by its wording, and never by whether the task needs it, so the reply gives nothing away.
"""

import re
from collections.abc import Sequence

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.people.dialogue.planning import Remark
from pytest_odyssey.people.dialogue.voice import Voice
from pytest_odyssey.people.dialogue.wording import asks_for_a_form

# What a remark is about.
_FILE = re.compile(r"\*data/[^*]*\.\w+\*")  # *data/report.docx*
_SAVING = re.compile(r"\b(?:[Ss]aved?|[Ww]rite|goes in|[Ll]ist|[Pp]ut)\b")
_MAILING = re.compile(r"^(?:Mail|Send|Also mail)\b|\b(?:gets?|needs?) (?:a|one|their own) mail\b")
_BOOKING = re.compile(r"^(?:Book|Block)\b|\b(?:goes|go) in\b[^.]*\bcalendars?\b")
_EXCEPTION = re.compile(r"^(?:If|Where|Nobody|Never)\b")

# What a starred value is.
_PERSON = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+")  # Ann Lee
_AMOUNT = r"\$?\d[\d,.:]*(?:%| \w+(?: days?)?)?"  # $45, 10%, 2:30 pm, 3 working days
_NEARBY_DATE = r"[A-Z]\w+day (?:this|next) week"
_FIGURE = re.compile(f"{_AMOUNT}|{_NEARBY_DATE}")

_IMPERATIVE_VERB = (
    "(?:Put|Save|Write|Order|Book|Enter|Add|List|Fill|Name|Mark|Record|Set|Title|Call|Use|Allow|Delete|Take|Give|Hold"
    "|Make|Check|Grade|Update|Label|Start|Copy|Block|Award|Edit|Work out|Work on|Keep|Send|Group|Round)"
)
_REST_OF_SENTENCE = r"(?:[^.?!:;]|\.\w)*\."  # the dot of "report.docx" does not end it
_ONE_INSTRUCTION = re.compile(f"{_IMPERATIVE_VERB} {_REST_OF_SENTENCE}")
_WORD_ONLY_THE_USER_CAN_SAY = re.compile(r"\b(?:I|[Mm]e|[Mm]y|[Yy]our?|please|[Dd]on't|[Nn]ever)\b")

_CHANCE_OF_REPEATING_A_CHANGED_FIGURE = 0.5
_CHANCE_OF_REPEATING_A_FIGURE = 0.6


def reply_to(remark: Remark, values: Sequence[str], voice: Voice, draw: Draw) -> str:
    """Return the assistant's reply to a remark. If the remark has just one starred value, the reply may repeat it."""
    value = values[0] if len(values) == 1 else ""
    return voice.phrase("replies", _kind_of_reply(remark, value, draw), value=value)


def _kind_of_reply(remark: Remark, value: str, draw: Draw) -> str:
    """Return a key under `replies` in `fixtures/people/chat.yaml`."""
    # The value in "a *15 minute* break" cannot be said by itself.
    is_figure = bool(_FIGURE.fullmatch(value)) and not value.endswith(" minute")
    if remark.role == "aside":
        return "aside"
    if remark.effect == "change" and is_figure and draw.chance(_CHANCE_OF_REPEATING_A_CHANGED_FIGURE):
        return "changed value"
    if remark.effect:  # it does something to an earlier remark, and each effect has replies under its own name
        return remark.effect
    if asks_for_a_form(remark.text):
        return "form"
    if _FILE.search(remark.text):
        return "file"
    if _EXCEPTION.match(remark.text):
        return "exception"
    if is_figure and draw.chance(_CHANCE_OF_REPEATING_A_FIGURE):
        return "value"
    if _PERSON.fullmatch(value):
        return "person"
    return "other"


def question_before(remark: Remark, voice: Voice) -> str:
    """Return a question of the assistant's to which the remark is a natural answer."""
    if _MAILING.search(remark.text):
        return voice.phrase("asks", "mail")
    if _FILE.search(remark.text) and _SAVING.search(remark.text):
        return voice.phrase("asks", "file")
    if _BOOKING.search(remark.text):
        return voice.phrase("asks", "calendar")
    if _EXCEPTION.match(remark.text):
        return voice.phrase("asks", "exception")
    return voice.phrase("asks", "other")


def as_proposal(text: str) -> str | None:
    """Reword an instruction to follow "Shall I": "Book the hall." becomes "book the hall".

    Return None unless the text is a single instruction that the assistant could say as well as the user.
    """
    if not _ONE_INSTRUCTION.fullmatch(text) or _WORD_ONLY_THE_USER_CAN_SAY.search(text):
        return None
    instruction = text.removesuffix(".")
    return instruction[0].lower() + instruction[1:]
