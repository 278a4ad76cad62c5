import hashlib
import hmac

import pytest

from pytest_odyssey.core.seed import gives_away, is_secret, keyed, read_seed, shown, without_seed


@pytest.mark.parametrize(
    ("typed", "seed", "secret"),
    [("0", 0, False), (" 9999\r\n", 9999, False), ("10000", 10000, True), ("one", "one", True), ("1e5", "1e5", True)],
)
def test_a_large_number_or_any_text_is_secret(typed, seed, secret):
    assert (read_seed(typed), is_secret(seed), shown(seed) != seed) == (seed, secret, secret)


@pytest.mark.parametrize("typed", ["", " ", "-1", "1.5", "secret:0123456789ab"])
def test_a_slip_is_not_taken_for_a_secret(typed):
    with pytest.raises(ValueError, match="seed"):
        read_seed(typed)


def test_what_runs_store_is_derived_as_the_docs_say_and_so_cannot_change():
    key = hashlib.scrypt(b"10000", salt=b"pytest-odyssey seed", n=2**14, r=8, p=2)
    assert keyed("abc", 10000) == hmac.new(key, b"abc", "sha256").hexdigest()
    assert shown(10000) == shown(shown(10000)) == "secret:" + hmac.new(key, b"mark", "sha256").hexdigest()[:12]
    assert keyed("abc", 9999) == "abc"


def test_a_seed_is_found_as_a_word_and_a_short_one_only_where_it_is_called_a_seed():
    assert without_seed("Draw(a/12345/b), 123456, x_12345", 12345) == "Draw(a/[hidden]/b), 123456, x_[hidden]"
    assert [gives_away(line, 10000) for line in ("MAX_TOKENS=10000", "MY_SEED=10000")] == [False, True]
    assert gives_away("S=a.long+secret", "a.long+secret")
    assert not gives_away("SEED=7", 7)
