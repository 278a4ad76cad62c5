"""This module checks that values in prose stand with what they are about: that it is Ana who owes $5, and not Bo."""

import re
from collections.abc import Callable, Iterator, Sequence

from pytest_odyssey.core.spelling import Value, mentions, places, scan
from pytest_odyssey.grading.text.finder import Span, blanked

Group = tuple[Value, ...]
"""Values that belong together. The first, its key, is what the others are about, such as a name."""

_Reach = Callable[[str, Span, list[Span]], str]
"""Given a text, a key's span and the other keys' spans, it returns the stretch in which the key's values may be."""

_LINE_END = re.compile(r"\n")
_SENTENCE_END = re.compile(r"\n|(?<=[.;!?]) (?=[A-Z])|;")
# Words that give one value to several keys, as in "Ana and Bo each owe $5" and "So does Bo."
_SHARING = re.compile(
    r"\b(?:both|each|all|apiece|too|also|same|likewise|ditto|tied?|as well|(?:so|as) (?:is|are|has|have|do|does))\b",
    re.IGNORECASE,
)


def separated_groups(text: str, groups: Sequence[Group]) -> list[Group]:
    """Return the groups whose values do not stand with their key.

    Values stand with their key if they are in a passage (a line or a sentence) that has this key and no other. They
    also do if they are next to it, with no other key between. For that the whole text is read twice, with values after
    their keys and with values before them, and the reading that leaves fewer groups apart counts.

    A value in one key's passage serves no second key, unless the text says so, as in "So does Bo."
    """
    keys = {group[0] for group in groups}
    if len(keys) < 2:
        return []
    pairing = _Pairing(text, groups)
    return min(pairing.separated(_text_after), pairing.separated(_text_before), key=len)


class _Pairing:
    """This matches the groups to the passages of one text. `_owns` says when a passage is a group's own."""

    def __init__(self, text: str, groups: Sequence[Group]) -> None:
        self._text = text
        self._groups = groups
        self._keys = list(dict.fromkeys(group[0] for group in groups))
        self._passages = sorted({*_split(text, _LINE_END), *_split(text, _SENTENCE_END)})
        self._own_passages = [(group, self._passages_owned_by(group)) for group in groups]

    def separated(self, reach: _Reach) -> list[Group]:
        """Return the groups that have no passage of their own, and whose values are not within reach of their key."""
        separated = []
        for group, passages in self._own_passages:
            if not passages and not self._is_within_reach(group, reach):
                separated.append(group)
        return separated

    def _passages_owned_by(self, group: Group) -> list[Span]:
        return [(start, end) for start, end in self._passages if self._owns(group, self._text[start:end])]

    def _owns(self, group: Group, passage: str) -> bool:
        """Whether the passage has the whole group, and no other key but those with which it shares the values."""
        if not all(mentions(passage, value) for value in group):
            return False
        other_keys = {key for key in self._keys if key not in group and mentions(passage, key)}
        if not other_keys:
            return True
        key, values = group[0], group[1:]
        keys_with_these_values = {other[0] for other in self._groups if other[1:] == values}
        return other_keys <= keys_with_these_values and _is_shared(passage, [key, *other_keys], values)

    def _is_within_reach(self, group: Group, reach: _Reach) -> bool:
        key, *values = group
        text = self._without_values_of_other_keys(key)
        other_key_spans = _places_of_all(self._text, [other for other in self._keys if other not in group])
        for key_span in places(self._text, key):
            stretch = reach(text, key_span, other_key_spans)
            if all(mentions(stretch, value) for value in values):
                return True
        return False

    def _without_values_of_other_keys(self, key: Value) -> str:
        """Blank out the values that stand in other keys' own passages, unless the text says that this key shares."""
        for start, end in self._passages:
            passage = self._text[start:end]
            if mentions(passage, key) and _SHARING.search(passage):
                return self._text

        spoken_for = []
        for (other_key, *values), passages in self._own_passages:
            if other_key == key:
                continue
            for offset, end in passages:
                for value_start, value_end in _places_of_all(self._text[offset:end], values):
                    spoken_for.append((offset + value_start, offset + value_end))
        return blanked(self._text, spoken_for)


def _text_after(text: str, key_span: Span, other_key_spans: list[Span]) -> str:
    _, key_end = key_span
    later_starts = [start for start, _ in other_key_spans if start >= key_end]
    return text[key_end : min(later_starts, default=len(text))]


def _text_before(text: str, key_span: Span, other_key_spans: list[Span]) -> str:
    key_start, _ = key_span
    earlier_ends = [end for _, end in other_key_spans if end <= key_start]
    return text[max(earlier_ends, default=0) : key_start]


def _is_shared(passage: str, keys: Sequence[Value], values: Sequence[Value]) -> bool:
    """Whether the passage gives the values to all the keys: "A and B are due on 5 May", not "A: 5 May, B: 6 May"."""
    if all(_count_mentions(passage, value) >= len(keys) for value in values):
        return True
    key_starts = []
    for key in keys:
        start, _ = places(passage, key)[0]
        key_starts.append(start)
    # The search starts a little before the first key, to take in the "both" of "both Ana and Bo".
    if _SHARING.search(passage, max(min(key_starts) - len("both "), 0)):
        return True

    # Otherwise the keys must form one list, with nothing between them that could be a value.
    between_keys = blanked(passage, _places_of_all(passage, keys))[min(key_starts) : max(key_starts)]
    if ": " in between_keys or any(mentions(between_keys, value) for value in values):
        return False
    value_kinds: set[str] = set()
    for start, end in _places_of_all(passage, values):
        value_kinds.update(mention.kind for mention in scan(passage[start:end]))
    return not any(mention.kind in value_kinds for mention in scan(between_keys))


def _count_mentions(text: str, value: Value) -> int:
    return len({end for _, end in places(text, value)})


def _split(text: str, separator: re.Pattern[str]) -> Iterator[Span]:
    start = 0
    for match in separator.finditer(text):
        yield start, match.start()
        start = match.end()
    yield start, len(text)


def _places_of_all(text: str, values: Sequence[Value]) -> list[Span]:
    spans = []
    for value in values:
        spans += places(text, value)
    return spans
