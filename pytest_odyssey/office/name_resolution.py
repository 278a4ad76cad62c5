"""Works out which person an agent means by a name or a mail address."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.office.limits import MAX_RECIPIENTS

# A user name becomes the name of a mailbox's folder, so it starts with a letter or a digit and holds no slash.
_VALID_NAME = re.compile(r"[^\W_][\w .'&+-]{0,47}")
# One person in a list such as `Ann Lee; "Chen, Bo" <bo@example.com>`. A comma within quotes does not end it.
_LIST_ENTRY = re.compile(r'(?:"[^"]*"|[^,;])+')
_NOT_LETTER_OR_DIGIT = re.compile(r"[\W_]+")


def resolve(given: str, known: Sequence[str]) -> str:
    """Return the user name of the person meant by "Ann Lee", "ann", "Ann <ann.lee@example.com>" or the like.

    Someone who is not among the `known` gets the name that was given, cut at any @. Raises ActionError if several
    known people fit, or if the text cannot be a name.
    """
    names = _candidate_names(given)
    for name in names:
        matches = _matching_people(name, known)
        if len(matches) > 1:
            raise ActionError(f"{name} could be {' or '.join(matches)}. Give the full name.")
        if matches and _VALID_NAME.fullmatch(name):
            return matches[0]
    # For a stranger, the display name reads better than the address.
    for name in reversed(names):
        if _VALID_NAME.fullmatch(name):
            return name
    raise ActionError(f"{shorten(given, 60)!r} is not a person's name or address.")


def resolve_all(given: str | Iterable[str], known: Sequence[str]) -> list[str]:
    """Resolve a list of people, or a text with commas or semicolons between them. Each person is returned once."""
    texts = [given] if isinstance(given, str) else given
    entries = []
    for text in texts:
        entries += [entry for entry in _LIST_ENTRY.findall(text) if entry.strip()]
    if len(entries) > MAX_RECIPIENTS:
        raise ActionError(f"A mail may go to at most {MAX_RECIPIENTS} people.")

    people: list[str] = []
    for entry in entries:
        # A stranger who is listed twice, in two spellings, is still one person.
        strangers = [person for person in people if person not in known]
        people.append(resolve(entry, [*known, *strangers]))
    return list(dict.fromkeys(people))


def _candidate_names(given: str) -> list[str]:
    """Return the names in a text, the address first: "Ann <ann.lee@example.com>" gives ["ann.lee", "Ann"]."""
    text = unicodedata.normalize("NFC", given).replace("’", "'")
    display_name, _, address = text.partition("<")
    names = []
    for part in (address, display_name):
        before_at, _, _ = part.partition("@")
        name = before_at.strip(' \t">')
        if name:
            names.append(name)
    return names


def _matching_people(name: str, known: Sequence[str]) -> list[str]:
    """Return the known people who fit the name best: exactly, or else by full name, or else by first name."""
    exact = [person for person in known if person == name]
    if exact:
        return exact
    by_full_name = [person for person in known if _simplified(person) == _simplified(name)]
    if by_full_name:
        return by_full_name
    return [person for person in known if _simplified(person.split(" ")[0]) == _simplified(name)]


def _simplified(name: str) -> str:
    """Drop case, accents, spaces and punctuation, so that "Zoë Adler" equals "zoe.adler"."""
    return _NOT_LETTER_OR_DIGIT.sub("", unicodedata.normalize("NFKD", name.casefold()))
