"""This module reads the seed, and keeps a secret seed out of whatever a run stores or shows.

A seed is secret if it is text or a large number. Whoever knows it can work out the tasks' answers, so a run stores a
fingerprint in its place, such as `secret:3f9c01ab77de`.
"""

import os
import re
from functools import cache

Seed = int | str

VARIABLE = "ODYSSEY_SEED"
FIRST_SECRET = 10_000
"""Seeds from this number on are secret."""
HOW_TO_MAKE_ONE = "openssl rand -hex 32"

_FINGERPRINT = re.compile(r"secret:[0-9a-f]{12}")
_MISTYPED_NUMBER = re.compile(r"-\d+|[+-]?\d*\.\d+")  # -1 or 1.5
_LETTER_OR_DIGIT = r"[^\W_]"
_SAFE_LENGTH = 16
"""A shorter secret seed could be found by trying them all."""
_DISTINCTIVE_LENGTH = 8
"""A shorter seed may appear in unrelated text by chance."""


def read_seed(text: str) -> Seed:
    """Read a seed as it was typed. Raises ValueError, which says what was wanted."""
    text = text.strip()
    if _FINGERPRINT.fullmatch(text):
        raise ValueError("the secret seed itself, and not the fingerprint that a run stores in its place")
    if not text or _MISTYPED_NUMBER.fullmatch(text):
        raise ValueError("a whole number from 0, or any text for a secret seed")
    try:
        return int(text)
    except ValueError:
        return text


def from_environment() -> str | None:
    """Return the text of `ODYSSEY_SEED`, or None.

    An empty variable counts as unset, since that is what CI makes of a secret that a fork is not given.
    """
    return os.environ.get(VARIABLE, "").strip() or None


def is_secret(seed: Seed) -> bool:
    """Say whether this is a secret seed, or the fingerprint of one."""
    return isinstance(seed, str) or seed >= FIRST_SECRET


def is_guessable(seed: Seed) -> bool:
    """Say whether the seed is secret, but so short that whoever sees a task can try every seed until one fits."""
    return is_secret(seed) and len(str(seed)) < _SAFE_LENGTH


def shown(seed: Seed) -> Seed:
    """Return the seed as a run may show it: a public one as it is, and a secret one as its fingerprint.

    The fingerprint is the same in every run, and does not give the seed away.
    """
    if not is_secret(seed) or _FINGERPRINT.fullmatch(str(seed)):
        return seed
    return f"secret:{keyed('mark', seed)[:12]}"


def keyed(digest: str, seed: Seed) -> str:
    """Return a task's digest, the hash of its content, as a run stores it.

    Under a secret seed it is keyed with that seed, since a plain digest would be a quick way to test a guess.
    """
    if not is_secret(seed):
        return digest
    import hmac

    return hmac.new(_key(str(seed)), digest.encode(), "sha256").hexdigest()


@cache
def _key(seed: str) -> bytes:
    """Derive a key from the seed, slowly, so that guessing is costly.

    The salt is fixed, since separate runs must agree. Stored runs depend on every parameter here.
    """
    import hashlib

    return hashlib.scrypt(seed.encode(errors="backslashreplace"), salt=b"pytest-odyssey seed", n=2**14, r=8, p=2)


def without_seed(text: str, seed: Seed, instead: str = "[hidden]") -> str:
    """Replace a secret seed wherever it stands in the text as a whole word."""
    if not is_secret(seed) or str(seed) not in text:
        return text
    as_whole_word = rf"(?<!{_LETTER_OR_DIGIT}){re.escape(str(seed))}(?!{_LETTER_OR_DIGIT})"
    return re.sub(as_whole_word, instead, text)


def gives_away(line: str, seed: Seed) -> bool:
    """Say whether a setting holds the secret seed. `MAX_TOKENS=10000` does not count, even if that is the seed."""
    could_be_chance = len(str(seed)) < _DISTINCTIVE_LENGTH and "seed" not in line.lower()
    return not could_be_chance and without_seed(line, seed) != line
