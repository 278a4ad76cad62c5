"""The seed, and what stands for a secret one wherever a run is stored or shown."""

import os
import re
from functools import cache

Seed = int | str

VARIABLE = "ODYSSEY_SEED"
FIRST_SECRET = 10_000
HOW_TO_MAKE_ONE = "openssl rand -hex 32"

_MARK = re.compile(r"secret:[0-9a-f]{12}")
_MISTYPED_NUMBER = re.compile(r"-\d+|[+-]?\d*\.\d+")
_SAFE_LENGTH = 16
_DISTINCTIVE_LENGTH = 8


def read_seed(text: str) -> Seed:
    """A seed as it was typed. Raises ValueError, which says what was wanted."""
    text = text.strip()
    if _MARK.fullmatch(text):
        raise ValueError("the secret seed itself, and not the mark that a run stores in its place")
    if not text or _MISTYPED_NUMBER.fullmatch(text):
        raise ValueError("a whole number from 0, or any text for a secret seed")
    try:
        return int(text)
    except ValueError:
        return text


def from_environment() -> str | None:
    """An empty variable counts as unset, since that is what CI makes of a secret that a fork is not given."""
    return os.environ.get(VARIABLE, "").strip() or None


def is_secret(seed: Seed) -> bool:
    """True of a secret seed, and of its mark."""
    return isinstance(seed, str) or seed >= FIRST_SECRET


def is_guessable(seed: Seed) -> bool:
    """Whether it is secret, but so short that whoever sees one of its tasks can try every seed until one fits."""
    return is_secret(seed) and len(str(seed)) < _SAFE_LENGTH


def shown(seed: Seed) -> Seed:
    """A public seed as it is. For a secret one, a mark that is the same in every run, and does not give it away."""
    if not is_secret(seed) or _MARK.fullmatch(str(seed)):
        return seed
    return f"secret:{keyed('mark', seed)[:12]}"


def keyed(digest: str, seed: Seed) -> str:
    """A task's digest as a run stores it. Under a secret seed, a plain digest would be a quick test of a guess."""
    if not is_secret(seed):
        return digest
    import hmac

    return hmac.new(_key(str(seed)), digest.encode(), "sha256").hexdigest()


@cache
def _key(seed: str) -> bytes:
    """Slow on purpose. The salt is fixed, since runs that have never met must agree. Stored runs depend on all this."""
    import hashlib

    return hashlib.scrypt(seed.encode(errors="backslashreplace"), salt=b"pytest-odyssey seed", n=2**14, r=8, p=2)


def without_seed(text: str, seed: Seed, instead: str = "[hidden]") -> str:
    """The text with something else wherever a secret seed stands in it as a word."""
    if not is_secret(seed) or str(seed) not in text:
        return text
    return re.sub(rf"(?<![^\W_]){re.escape(str(seed))}(?![^\W_])", instead, text)


def gives_away(line: str, seed: Seed) -> bool:
    """Whether a setting holds the secret seed. `MAX_TOKENS=10000` does not count, even if that is the seed."""
    could_be_chance = len(str(seed)) < _DISTINCTIVE_LENGTH and "seed" not in line.lower()
    return not could_be_chance and without_seed(line, seed) != line
