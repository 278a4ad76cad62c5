"""What the assistant says to a remark, and what it asks to draw the next one out. Both go by its look alone."""

import re
from collections.abc import Sequence

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.people.dialogue.planning import Remark
from pytest_odyssey.people.dialogue.voice import Voice
from pytest_odyssey.people.dialogue.wording import asks_for_a_form

_FILE = re.compile(r"\*data/[^*]*\.\w+\*")
_SAVING = re.compile(r"\b(?:[Ss]aved?|[Ww]rite|goes in|[Ll]ist|[Pp]ut)\b")
_MAILING = re.compile(r"^(?:Mail|Send|Also mail)\b|\b(?:gets?|needs?) (?:a|one|their own) mail\b")
_BOOKING = re.compile(r"^(?:Book|Block)\b|\b(?:goes|go) in\b[^.]*\bcalendars?\b")
_EXCEPTION = re.compile(r"^(?:If|Where|Nobody|Never)\b")
_PERSON = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+")
_FIGURE = re.compile(r"\$?\d[\d,.:]*(?:%| \w+(?: days?)?)?|[A-Z]\w+day (?:this|next) week")
_ORDER = re.compile(
    r"(?:Put|Save|Write|Order|Book|Enter|Add|List|Fill|Name|Mark|Record|Set|Title|Call|Use|Allow|Delete|Take|Give|Hold"
    r"|Make|Check|Grade|Update|Label|Start|Copy|Block|Award|Edit|Work out|Work on|Keep|Send|Group|Round) "
    r"(?:[^.?!:;]|\.\w)*\."
)
_PERSONAL = re.compile(r"\b(?:I|[Mm]e|[Mm]y|[Yy]our?|please|[Dd]on't|[Nn]ever)\b")


def reply_to(remark: Remark, values: Sequence[str], voice: Voice, draw: Draw) -> str:
    """It may say a value back, if that is the only one."""
    value = values[0] if len(values) == 1 else ""
    is_figure = bool(_FIGURE.fullmatch(value)) and not value.endswith(" minute")  # as in "a 15 minute break"
    if remark.role == "aside":
        kind = "aside"
    elif remark.news == "change" and is_figure and draw.chance(0.5):
        kind = "changed value"
    elif remark.news:
        kind = remark.news
    elif asks_for_a_form(remark.text):
        kind = "form"
    elif _FILE.search(remark.text):
        kind = "file"
    elif _EXCEPTION.match(remark.text):
        kind = "exception"
    elif is_figure and draw.chance(0.6):
        kind = "value"
    elif _PERSON.fullmatch(value):
        kind = "person"
    else:
        kind = "other"
    return voice.phrase("replies", kind, value=value)


def question_before(remark: Remark, voice: Voice) -> str:
    if _MAILING.search(remark.text):
        return voice.phrase("asks", "mail")
    if _FILE.search(remark.text) and _SAVING.search(remark.text):
        return voice.phrase("asks", "file")
    if _BOOKING.search(remark.text):
        return voice.phrase("asks", "calendar")
    return voice.phrase("asks", "exception" if _EXCEPTION.match(remark.text) else "other")


def as_an_order(text: str) -> str:
    """The text as it would follow "Shall I", or nothing if it is not one plain instruction that anyone could say."""
    if not _ORDER.fullmatch(text) or _PERSONAL.search(text):
        return ""
    return text[0].lower() + text[1:-1]
