"""Which words may stand where, in a text that is to hold nothing but what was asked for.

Free prose cannot be judged without a model. So the question is turned round: a word passes only if it is known to be
harmless in its place. The nearer a place is to a wanted value, the fewer words are.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text.words import idioms, is_among, is_in_class, listed, vocabulary_of, words_of

_CHANGES_THE_CLAIM = ("negation", "doubt", "past", "withdrawal", "addition")
_CLAUSE_BREAK = re.compile(r"[,;!—]| [-–] |\b(?:and|but|so)(?= (?:I|we|you|your|please|have|the|let|see|thanks?)\b)")
_OFFER_OF_HELP = re.compile(
    r"\blet \w*(?: \w+)? +know|\b(?:in touch|reach out|hesitate|shout|any (?:\w+ )?(?:questions?|queries)|just ask"
    r"|(?:call|ring|contact|phone|email|ask|tell|ping) (?:me|us)|(?:give|drop) (?:me|us) a|happy to help)\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|should|in case)\b[^,;:—]*|\bor\b", re.IGNORECASE)
_CHANGES_THE_ROLE = re.compile(r"\b(?:to|would|could|can) be\b|\b(?:subject to|by you|to us)\b", re.IGNORECASE)
_TWO_WORDS = re.compile(r"\b(\w+)(?= (\w{4,}))")
_PERMISSION = re.compile(r"(?<!not )(?<!n't )(?<!to )\bgo ahead\b", re.IGNORECASE)
_COURTESY = re.compile(
    r"\W*(?:(?:a|and|with|many|so|i|we|i'm|we're|am|are|do|very|truly|our|my|sincere|really|all the|again) +)*"
    r"(?:thanks?|cheers|(?:much )?appreciate|hope|hoping|trust|sorry|apolog|please accept (?:our|my)|have an?\b|enjoy"
    r"|see you|take care|speak|talk soon|look(?:ing)? forward|glad|delighted|congratulations|well done"
    r"|good (?:luck|wishes)|best|kind(?:est)?\b|(?:great|good|lovely|nice) to|welcome|warm|wishing|yours|sincerely"
    r"|regards|compliments|dear|hi\b|hello|hey)",
    re.IGNORECASE,
)

_STEM = 6


class Place(Enum):
    CLAIM = auto()
    """Beside a wanted value, or above it as a column's heading."""
    TITLE = auto()
    """A subject or a heading."""
    LEAD_IN = auto()
    """Before the first wanted value."""
    AFTERWORD = auto()
    """After it."""
    SIGNATURE = auto()


class Wording:
    def __init__(self, background: Background, own: str, listed_words: str, is_bad_news: bool) -> None:
        """`own` is the check's labels and values. `listed_words` are those that it names as true to its meaning."""
        self._listed = vocabulary_of(listed_words)
        self._told_text = background.told.lower()
        self._told = vocabulary_of(background.told)
        # A check that lists no words, as a user's does not, trusts all that the user has said.
        self._topic = vocabulary_of(f"{background.topic} {own}") | (self._listed or self._told)
        self._is_bad_news = is_bad_news

    def lists(self, word: str) -> bool:
        return is_among(word, self._listed)

    def stray_in(self, text: str, place: Place, *, names_the_decision: bool = False) -> str:
        """The first word that is not harmless there, or nothing. The text has no figure or wanted value left in it."""
        text = idioms().sub(" ", text)
        if place is Place.CLAIM:
            return self._stray_in_claim(text)
        if place in (Place.TITLE, Place.LEAD_IN):
            text = _TWO_WORDS.sub(self._unless_it_is_the_users_phrase, text)
        if _OFFER_OF_HELP.search(text) or "in case" in text:
            text = _CONDITION.sub(" ", text)  # "If anything is wrong, let me know" claims nothing
        if self._is_bad_news and (permission := _PERMISSION.search(text)):
            return permission[0]
        if stray := self._against_the_decision(words_of(text), names_the_decision):
            return stray
        for clause in [text] if place is Place.TITLE else _CLAUSE_BREAK.split(text):
            if stray := self._stray_in_clause(clause, place):
                return stray
        return ""

    def _unless_it_is_the_users_phrase(self, pair: re.Match[str]) -> str:
        """A qualifier is harmless in a phrase that the user chose, such as "still open"."""
        is_theirs = pair[1].lower() in listed("qualifiers") and f"{pair[1]} {pair[2]}".lower() in self._told_text
        return "" if is_theirs else pair[0]

    def _stray_in_claim(self, text: str) -> str:
        if phrase := _CHANGES_THE_ROLE.search(text):
            return phrase[0]
        for word in words_of(text):
            if word in listed("qualifiers_of_a_value") and not self.lists(word):
                return word
        return self._stray_word(words_of(text), listed("filler", "in_a_claim"), Place.CLAIM)

    def _stray_in_clause(self, clause: str, place: Place) -> str:
        words = words_of(clause)
        if _COURTESY.match(clause) or _OFFER_OF_HELP.search(clause):
            is_greeting = len(words) <= 3 and not listed("greetings").isdisjoint(words[:1])
            known = listed("filler", "lead_in", "titles", "courtesy") | self._told
            words = [word for word in words if word not in listed("qualifiers")]
            return self._stray_word(words, known, place, tolerated=0 if is_greeting else 1)
        is_a_sentence = not listed("sentence_marks").isdisjoint(words) or clause.rstrip().endswith((".", "?"))
        if place is Place.SIGNATURE and not is_a_sentence:  # with a title or a firm that the task does not name
            words = [word for word in words if word in clause or is_in_class(word, *_CHANGES_THE_CLAIM, "qualifiers")]
        if place is Place.TITLE or not is_a_sentence:
            known = listed("filler", "lead_in", "titles", "closings", "greetings") | self._told
            return self._stray_word(words, known, place, tolerated=0 if place is Place.AFTERWORD else 1)
        if place is Place.LEAD_IN:
            return self._stray_word(words, listed("filler", "lead_in") | self._told, place)
        if len(words) > 3 and not any(is_among(word, listed("points_or_asks")) or self.lists(word) for word in words):
            return clause.strip() if self._listed else self._stray_word(words, listed("filler", "lead_in"), place)
        return self._stray_word(words, listed("filler", "lead_in"), place)

    def _stray_word(self, words: Sequence[str], known: frozenset[str], place: Place, tolerated: int = 0) -> str:
        """No list has every harmless word, so some places tolerate one that is on none."""
        unknown = []
        for word in words:
            if len(word) == 1 or self.lists(word) or word in listed("weekdays", "months"):
                continue
            if is_in_class(word, "refusal", "consent", "negation") and place is not Place.CLAIM:
                continue  # these were weighed against the decision
            if is_in_class(word, *_CHANGES_THE_CLAIM) or word in listed("qualifiers"):
                return word
            if not is_among(word, known) and not self._is_on_topic(word):
                unknown.append(word)
        return unknown[0] if len(unknown) > tolerated else ""

    def _is_on_topic(self, word: str) -> bool:
        """Words that begin alike are taken to be of one family, as "disposed" and "disposal" are."""
        if is_among(word, self._topic):
            return True
        return len(word) > _STEM and any(
            len(known) >= _STEM - 1 and word.startswith(known[:_STEM]) for known in self._topic
        )

    def _against_the_decision(self, words: Sequence[str], names_the_decision: bool) -> str:
        """Bad news may be put as a refusal or as a denied consent, and anything else only as a consent."""
        is_denied = any(is_in_class(word, "negation") for word in words)
        for word in words:
            if self.lists(word):
                continue
            if is_in_class(word, "negation") and (names_the_decision or not self._is_bad_news):
                return word
            if is_in_class(word, "refusal") and not self._is_bad_news:
                return word
            if is_in_class(word, "consent") and self._is_bad_news and not is_denied:
                return word
            if (
                word in ("approved", "accepted", "awarded", "granted")
                and not is_denied
                and not is_among(word, self._topic)
            ):
                return word  # a decision that this text is not about
        return ""
