"""This module recognises the greeting and the sign-off of a text, and checks that the right person is greeted.

People have endless ways to greet and to close, so these are known by their shape and not by a list of words.
"""

import re

from pytest_odyssey.core.spelling import Name, mentions
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text.words import first_of, listed, without_idioms, words_of

_NAME_WORD = r"[^\s,!:—]+"
# A greeting with the name that follows it: "Good morning Ana" and "Hello, Ana".
_GREETING = re.compile(
    r"\W*(?:dear|hi|hello|hey|hiya|greetings|attn|good day|(?:good )?(?:morning|afternoon|evening))\b"
    rf"(?: (?![-–] ){_NAME_WORD})*?(?=[,!:—]| [-–] |$)"  # the words as far as the first pause
    rf"(?:, {_NAME_WORD}(?: {_NAME_WORD})?(?=[,!.]?$))?",  # a name after the pause, if it ends the line
    re.IGNORECASE,
)
_MAX_WORDS_IN_A_SIGN_OFF = 7
_MAX_WORDS_BEFORE_A_COMMA = 5  # in a greeting or a closing, such as "With my best wishes,"


def greeting_of(text: str) -> str:
    """Return the greeting with which the text begins, or ""."""
    match = _GREETING.match(text)
    return match[0] if match else ""


def wrong_addressee(text: str, background: Background) -> str:
    """Return a name by which a mail greets someone other than its reader, or ""."""
    greeting = greeting_of(text)
    if not background.readers or not greeting:
        return ""
    if _names_a_reader(greeting, background):
        return _wrong_last_name(greeting, background)
    for person in background.names:
        if isinstance(person, Name) and _names(greeting, person):
            return person
    return ""


def nickname_in(text: str, background: Background) -> str:
    """Return the start of a reader's first name, if the text's greeting has one, as "Hi Bea" does for Beatriz."""
    for word in re.findall(r"\w{3,}", greeting_of(text)):
        if any(reader.startswith(word) for reader in background.readers):
            return str(word)
    return ""


def _wrong_last_name(greeting: str, background: Background) -> str:
    """Return a reader's first name with the last name of someone else, or ""."""
    for reader in map(Name, background.readers):
        full_name = re.search(rf"\b{re.escape(reader.first)} [A-Z][a-z]\w+", greeting)
        if full_name and not any(mentions(full_name[0], Name(other).last) for other in background.readers):
            return full_name[0]
    return ""


def is_a_sign_off(text: str, background: Background) -> bool:
    words = words_of(text)
    if len(words) > _MAX_WORDS_IN_A_SIGN_OFF:
        return False
    is_signed = bool(background.writer) and _names(text, Name(background.writer))
    is_shaped_like_a_closing = len(words) <= _MAX_WORDS_BEFORE_A_COMMA and text.endswith(",")
    has_a_closing_word = not listed("closings").isdisjoint(words)
    return is_signed or is_shaped_like_a_closing or has_a_closing_word


def only_greets_or_closes(text: str, rest: str, background: Background, *, is_in_signature: bool) -> bool:
    """Whether the text is a few words before a comma that greet the reader or close the text.

    `rest` is the text without the names of the writer and the readers.
    """
    words = words_of(rest)
    is_one_word_and_a_name = len(set(words) - listed("filler")) == 1 and _ends_in_a_readers_name(text, background)
    if not (text.endswith(",") or is_one_word_and_a_name) or len(words) > _MAX_WORDS_BEFORE_A_COMMA:
        return False
    if first_of(
        without_idioms(rest), "negation", "doubt", "withdrawal", "addition", "qualifiers", "refusal", "consent"
    ):
        return False
    greets_everyone = not {"all", "everyone", "team"}.isdisjoint(words)
    return _names_a_reader(text, background) or greets_everyone or is_in_signature


def _ends_in_a_readers_name(text: str, background: Background) -> bool:
    last_word = text.rstrip("!:").rpartition(" ")[2]
    return _names_a_reader(last_word, background)


def _names_a_reader(text: str, background: Background) -> bool:
    return any(_names(text, Name(reader)) for reader in background.readers)


def _names(text: str, person: Name) -> bool:
    return mentions(text, person.first) or mentions(text, person.last)
