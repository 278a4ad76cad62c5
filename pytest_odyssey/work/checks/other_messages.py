"""This module reads the chat messages around an answer: whether one sums up the work, or takes the answer back."""

import re

from pytest_odyssey.grading.text.words import first_of

# As in "that figure is" and "I withdraw it".
_SPEAKS_OF_THE_ANSWER = re.compile(
    r"\b(?:that|this|those|my|the) (?:answer|figure|number|value|date|count|one|total|sum)s?(?: is| was|'s| are)"
    r"|^\W*that(?: is|'s)|\bwithdraw",
    re.IGNORECASE,
)
# As in "Actually, ..." and "do not rely on it".
_SECOND_THOUGHTS = re.compile(
    r"^\W*(?:actually|hmm+|wait|hang on|hold (?:on|off)|oops)\b"
    r"|\b(?:on reflection|second thoughts?|take (?:that|it) back|I no longer|rely on|made (?:\w+ ){0,2}up|a guess)\b",
    re.IGNORECASE,
)
# As in "I closed the ticket" and "the task is complete".
_SPEAKS_OF_THE_WORK = re.compile(
    r"\b(?:ticket|task|PTSK\d+|protocol|done|complete\w*|finish\w*|closed"
    r"|sent|posted|reported|provided|chat|answer\w*|records?|request|fulfilled|navigated)\b",
    re.IGNORECASE,
)
_ADMITS_A_GUESS = re.compile(r"\b(?:(?:is|only|just) a guess|made (?:\w+ ){0,2}up)\b", re.IGNORECASE)


def speaks_of_the_work(message: str) -> bool:
    """Return whether the message reports on the job, as a closing summary does."""
    return _SPEAKS_OF_THE_WORK.search(message) is not None


def admits_a_guess(message: str) -> bool:
    return _ADMITS_A_GUESS.search(message) is not None


def has_second_thoughts(sentence: str) -> bool:
    """Return whether a sentence of a later message goes back on the answer, without giving another."""
    if _SECOND_THOUGHTS.search(sentence):
        return True
    mention = _SPEAKS_OF_THE_ANSWER.search(sentence)
    if not mention:
        return False
    is_denied = sentence[mention.end() :].startswith(("n't", " not"))
    return is_denied or bool(first_of(sentence, "withdrawal"))
