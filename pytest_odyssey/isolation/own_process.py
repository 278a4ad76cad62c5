"""This module erases the secret seed from what Linux tells others about this process.

Tasks are drawn from the seed, so it gives their answers away. An agent that is not confined could otherwise read it in
pytest's `/proc/PID/cmdline` or `/proc/PID/environ`.
"""

import os
import sys
from pathlib import Path

from pytest_odyssey.core.seed import Seed, gives_away

# These are numbers of fields in /proc/self/stat, as `man 5 proc` counts them.
_FIELD_AFTER_NAME = 3
_ARG_START = 48
_ARG_END = 49
_ENV_START = 50
_ENV_END = 51


def erase_seed(seed: Seed) -> None:
    """Overwrite the seed in the arguments and variables that this process began with. Python uses copies of both."""
    if sys.platform != "linux":
        return
    # Setting a variable again gives the C library a copy too, which the programs that we start will inherit.
    for name, value in list(os.environ.items()):
        if str(seed) in value:
            os.environ[name] = value

    fields = _stat_fields()
    _overwrite_seed(int(fields[_ARG_START]), int(fields[_ARG_END]), seed)
    _overwrite_seed(int(fields[_ENV_START]), int(fields[_ENV_END]), seed)


def _stat_fields() -> dict[int, bytes]:
    """Return the fields of /proc/self/stat by number, from the one after the program's name, which may hold spaces."""
    _, _, after_name = Path("/proc/self/stat").read_bytes().rpartition(b")")
    return dict(enumerate(after_name.split(), start=_FIELD_AFTER_NAME))


def _overwrite_seed(start: int, end: int, seed: Seed) -> None:
    """Put stars over the seed in the NUL-separated strings between two addresses of our own memory."""
    import ctypes

    secret = os.fsencode(str(seed))
    stars = b"*" * len(secret)
    address = start
    previous = b""
    for word in ctypes.string_at(start, end - start).split(b"\0"):
        # The word before may be what marks this one as the seed, as in `--odyssey-seed 12345`.
        if secret in word and gives_away(os.fsdecode(previous + b" " + word), seed):
            ctypes.memmove(address, word.replace(secret, stars), len(word))
        address += len(word) + 1
        previous = word
