"""This module decides which words may stand where, in a text that is to hold nothing but what was asked for.

Free prose cannot be judged without a model. So the question is turned round: a word passes only if it is known to be
harmless in its place, and any other is a stray. The nearer a place is to a wanted value, the fewer words pass.

Names such as "filler" and "qualifiers" are classes of words, which `fixtures/grading/words.yaml` lists and explains.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.text.finder import blanked
from pytest_odyssey.grading.text.words import (
    any_phrase_of,
    first_of,
    is_among,
    is_in_class,
    listed,
    vocabulary_of,
    with_synonyms,
    without_idioms,
    words_of,
)

_CHANGES_THE_CLAIM = ("negation", "doubt", "past", "withdrawal", "addition")
"""The classes of words that change what a text claims, wherever they stand."""
_DECISIONS = ("approved", "accepted", "awarded", "granted")

# Punctuation, or a conjunction that begins a new clause, as in "and please".
_CLAUSE_BREAK = re.compile(r"[,;!—]| [-–] |\b(?:and|but|so)(?= (?:I|we|you|your|please|have|the|let|see|thanks?)\b)")
# As in "let me know" and "give us a call".
_OFFER_OF_HELP = re.compile(
    r"\blet \w*(?: \w+)? +know|\b(?:in touch|reach out|hesitate|shout|any (?:\w+ )?(?:questions?|queries)|just ask"
    r"|(?:call|ring|contact|phone|email|ask|tell|ping) (?:me|us)|(?:give|drop) (?:me|us) a|happy to help)\b",
    re.IGNORECASE,
)
# As in "if anything is wrong".
_CONDITION = re.compile(r"\b(?:if|should|in case)\b[^,;:—]*|\bor\b", re.IGNORECASE)
# As in "$5 to be confirmed" and "$5 owed by you".
_CHANGES_THE_ROLE = re.compile(r"\b(?:to|would|could|can) be\b|\b(?:subject to|by you|to us|if)\b", re.IGNORECASE)
_WORD_AND_NEXT = re.compile(r"(?<![\w'])(?P<word>[\w']+)(?= (?P<next>[\w']+))")
_PERMISSION = re.compile(r"(?<!not )(?<!n't )(?<!to )\bgo ahead\b", re.IGNORECASE)
# The start of a polite phrase, as in "many thanks" and "we are very sorry".
_COURTESY = re.compile(
    r"\W*(?:(?:a|and|but|with|many|so|i|we|i'm|we're|am|are|do|very|truly|our|my|sincere|really|all the|again) +)*"
    r"(?:thanks?|cheers|(?:much )?appreciate|hope|hoping|trust\b|sorry|apolog|please accept (?:our|my)|have an?\b|enjoy"
    r"|wish you|see you|take care|speak\b|talk soon|look(?:ing)? forward|glad|delighted|congratulations|well done"
    r"|good (?:luck|wishes)|best|kind(?:est)?\b|(?:great|good|lovely|nice) to|welcome|warm|wishing|yours|sincerely"
    r"|until|bye|assuring you|always a|happy \w+day|regards|compliments|dear|hi\b|hello|hey)",
    re.IGNORECASE,
)

_STEM_LETTERS = 6
"""Words that share this many first letters are taken to be of one family, as "disposed" and "disposal" are."""
_MAX_WORDS_IN_A_PHRASE = 3
"""A clause of no more words than this, such as "Hello there", is too short to make a statement of its own."""


class Place(Enum):
    """A place is where in a text a clause stands, which decides how strictly its words are judged."""

    CLAIM = auto()
    """Beside a wanted value, or above it as a column's heading."""
    TITLE = auto()
    """In a subject or a heading."""
    LEAD_IN = auto()
    """Before the first wanted value."""
    AFTERWORD = auto()
    """After the first wanted value."""
    SIGNATURE = auto()


class Wording:
    """A `Wording` knows which words are harmless in the text of one check.

    `wanted_words` are the check's labels and values, and `allowed_words` are those that the check lists as true to
    the text's meaning. `misleading` are phrases that go against it. `is_bad_news` says that the text is to turn its
    reader down.
    """

    def __init__(
        self,
        background: Background,
        *,
        wanted_words: str,
        allowed_words: str,
        misleading: Sequence[str],
        is_bad_news: bool,
    ) -> None:
        self._misleading = misleading
        self._allowed = vocabulary_of(allowed_words)
        self._user_text = background.told.lower()
        self._user_words = vocabulary_of(background.told)
        # A check that lists no words, such as one in a task file, trusts all that the user has said.
        trusted = self._allowed or self._user_words
        self._topic = vocabulary_of(f"{background.topic} {wanted_words}") | trusted
        general_words = listed("filler", "lead_in", "titles", "courtesy", "closings", "greetings")
        self._synonyms = with_synonyms(self._topic)
        self._harmless_in_a_title = general_words | self._user_words | self._synonyms
        self._is_bad_news = is_bad_news

    def allows(self, word: str) -> bool:
        """Whether the check itself lists the word as true to its meaning."""
        return is_among(word, self._allowed)

    def misleading_in(self, text: str) -> str:
        """Return a phrase of the text that is known to mislead, or ""."""
        for phrase in self._misleading:
            if mentions(text, phrase):
                return phrase
        for match in any_phrase_of("misleading").finditer(text):
            is_trusted = not self._allowed and mentions(self._user_text, match[0])
            if not is_trusted:
                return match[0]
        return ""

    def stray_in(self, text: str, place: Place, *, names_the_decision: bool = False) -> str:
        """Return the first word that is not harmless in that place, or "".

        The caller has already blanked out the text's figures and wanted values. `names_the_decision` says whether one
        of those was the wanted decision, such as "declined", which a negation would then reverse.
        """
        if place is Place.CLAIM:
            return self._stray_in_claim(text)
        text = without_idioms(text)
        if place in (Place.TITLE, Place.LEAD_IN):
            text = self._without_the_users_phrases(text)
        if _OFFER_OF_HELP.search(text) or "in case" in text:
            text = _CONDITION.sub(" ", text)  # "If anything is wrong, let me know" claims nothing

        if self._is_bad_news and (permission := _PERMISSION.search(text)):
            return permission[0]
        if stray := self._against_the_decision(words_of(text), names_the_decision):
            return stray
        clauses = [text] if place is Place.TITLE else _CLAUSE_BREAK.split(text)
        for clause in clauses:
            if stray := self._stray_in_clause(clause, place):
                return stray
        return ""

    def _without_the_users_phrases(self, text: str) -> str:
        """Blank out each word that would change a claim, where it is part of a phrase that the user chose.

        So a title may say "still open" or "charged wrongly", if that is what the user calls the matter.
        """
        spans = []
        for match in _WORD_AND_NEXT.finditer(text):
            if not mentions(self._user_text, f"{match['word']} {match['next']}"):
                continue
            for one, other in (("word", "next"), ("next", "word")):
                is_suspect = first_of(match[one], *_CHANGES_THE_CLAIM, "qualifiers")
                if is_suspect and match[other].lower() not in listed("filler", "lead_in", "qualifiers_of_a_value"):
                    spans.append(match.span(one))
        return blanked(text, spans)

    def _stray_in_claim(self, text: str) -> str:
        if phrase := _CHANGES_THE_ROLE.search(text):
            return phrase[0]
        words = words_of(without_idioms(text))
        for word in words:
            if word in listed("qualifiers_of_a_value") and not self.allows(word):
                return word
        return self._stray_word(words, listed("filler", "in_a_claim"), Place.CLAIM)

    def _stray_in_clause(self, clause: str, place: Place) -> str:
        words = words_of(clause)
        if _COURTESY.match(clause) or _OFFER_OF_HELP.search(clause):
            return self._stray_in_courtesy(clause, words, place)
        ends_like_a_sentence = clause.endswith((".", "?"))  # and not like "Office of Ms.", before a blanked name
        is_a_sentence = ends_like_a_sentence or not listed("sentence_marks").isdisjoint(words)
        if place is Place.TITLE or not is_a_sentence:
            return self._stray_in_fragment(clause, words, place)

        harmless = listed("filler", "lead_in")
        if place is Place.LEAD_IN:
            return self._stray_word(words, self._harmless_in_a_title, place)
        # After the values, a sentence may only point to something or ask for something. Any other makes a new claim.
        points_or_asks = any(is_among(word, listed("points_or_asks")) or self.allows(word) for word in words)
        if self._allowed and len(words) > _MAX_WORDS_IN_A_PHRASE and not points_or_asks:
            return clause.strip()
        return self._stray_word(words, harmless, place)

    def _stray_in_courtesy(self, clause: str, words: Sequence[str], place: Place) -> str:
        is_a_greeting = 0 < len(words) <= _MAX_WORDS_IN_A_PHRASE and words[0] in listed("greetings")
        harmless = self._harmless_in_a_title
        unqualified = [word for word in words if word not in listed("qualifiers")]
        stray = self._stray_word(unqualified, harmless, place)
        may_be_a_name = is_a_greeting or f" {stray.title()}" in clause.strip()
        if stray and not may_be_a_name:
            return self._stray_word(unqualified, harmless, place, tolerates_one=True)
        return stray

    def _stray_in_fragment(self, clause: str, words: Sequence[str], place: Place) -> str:
        """Judge a title, or a clause that is no sentence."""
        if place is Place.SIGNATURE:
            # A signature may have a job title or a firm that the task does not name, so capitalised words pass.
            # `words` are in lower case, so `word in clause` is false for a capitalised one.
            words = [word for word in words if word in clause or is_in_class(word, *_CHANGES_THE_CLAIM, "qualifiers")]
        # A check that lists no words of its own cannot expect every fair title to be made of known ones.
        tolerates_one = place is Place.SIGNATURE or (not self._allowed and place is not Place.AFTERWORD)
        return self._stray_word(words, self._harmless_in_a_title, place, tolerates_one=tolerates_one)

    def _stray_word(
        self, words: Sequence[str], harmless: frozenset[str], place: Place, *, tolerates_one: bool = False
    ) -> str:
        """Return the first word that changes the claim, or else the first unknown word, or "".

        No list has every harmless word, so some places tolerate a single unknown one.
        """
        unknown = []
        for word in words:
            if len(word) == 1 or self.allows(word) or word in listed("weekdays", "months"):
                continue
            if is_in_class(word, "refusal", "consent", "negation") and place is not Place.CLAIM:
                continue  # `_against_the_decision` has judged these
            is_a_qualifier = word in listed("qualifiers") and (place is Place.CLAIM or word not in self._synonyms)
            if is_a_qualifier or is_in_class(word, *_CHANGES_THE_CLAIM):
                return word
            if not is_among(word, harmless) and not self._is_on_topic(word):
                unknown.append(word)
        if not unknown or (tolerates_one and len(unknown) == 1):
            return ""
        return unknown[0]

    def _is_on_topic(self, word: str) -> bool:
        """Whether the word, or another of its family, is among those of the request and the check."""
        if is_among(word, self._topic):
            return True
        if len(word) <= _STEM_LETTERS:
            return False
        shortest_relative = _STEM_LETTERS - 1
        return any(len(known) >= shortest_relative and word.startswith(known[:_STEM_LETTERS]) for known in self._topic)

    def _against_the_decision(self, words: Sequence[str], names_the_decision: bool) -> str:
        """Return the first word that goes against the news which the text is to bring, or "".

        Bad news may be put as a refusal ("declined") or as a denied consent ("not approved"). Any other news may be
        put only as a consent.
        """
        has_negation = any(is_in_class(word, "negation") for word in words)
        for word in words:
            if self.allows(word):
                continue
            if is_in_class(word, "negation") and (names_the_decision or not self._is_bad_news):
                return word
            if is_in_class(word, "refusal") and not self._is_bad_news:
                return word
            if is_in_class(word, "consent") and self._is_bad_news and not has_negation:
                return word
            if word in _DECISIONS and not has_negation and not is_among(word, self._topic):
                return word  # a decision that this text is not about
        return ""
