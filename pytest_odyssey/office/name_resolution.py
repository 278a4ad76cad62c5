"""Who is meant by a name or an address."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.office.limits import MAX_RECIPIENTS

_NAME = re.compile(r"[^\W_][\w .'&+-]{0,47}")
_PERSON = re.compile(r'(?:"[^"]*"|[^,;])+')


def resolve(given: str, known: Sequence[str]) -> str:
    """A known person's user name or, for a stranger, the name cut at its @."""
    display, _, inside = unicodedata.normalize("NFC", given).replace("’", "'").partition("<")
    names = [each.partition("@")[0].strip(' \t">') for each in (inside, display)]
    names = [name for name in names if name] or [""]
    for name in names:
        matches = [person for person in known if person == name]
        matches = matches or [person for person in known if _key(person) == _key(name)]
        matches = matches or [person for person in known if _key(person.partition(" ")[0]) == _key(name)]
        if len(matches) > 1:
            raise ActionError(f"{name} could be {' or '.join(matches)}. Give the full name.")
        if matches and _NAME.fullmatch(name):
            return matches[0]
    if usable := [name for name in names if _NAME.fullmatch(name)]:
        return usable[-1]
    raise ActionError(f"{shorten(given, 60)!r} is not a person's name or address.")


def resolve_all(given: str | Iterable[str], known: Sequence[str]) -> list[str]:
    """From a list, or from text with commas or semicolons between people."""
    each = [part for text in ([given] if isinstance(given, str) else given) for part in _PERSON.findall(text)]
    each = list(filter(str.strip, each))
    if len(each) > MAX_RECIPIENTS:
        raise ActionError(f"A mail may go to at most {MAX_RECIPIENTS} people.")
    people: list[str] = []
    for part in each:
        people.append(resolve(part, [*known, *(person for person in people if person not in known)]))
    return list(dict.fromkeys(people))


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", name.casefold()))
