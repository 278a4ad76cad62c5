"""Taking the secret seed out of what the system tells others about this process, for an agent that is not confined."""

import os
import sys
from pathlib import Path

from pytest_odyssey.core.seed import Seed, gives_away

_ADDRESS_FIELDS = slice(45, 49)
"""Where the arguments and the variables start and end: fields 48 to 51 of /proc/self/stat, less the first two."""


def erase_seed(seed: Seed) -> None:
    """Overwrite it in the arguments and variables that this process began with. Python works from copies of both."""
    if sys.platform != "linux":
        return
    import ctypes

    for name, value in list(os.environ.items()):
        if str(seed) in value:
            os.environ[name] = value  # now the C library has a copy too, for the programs that we start
    addresses = list(map(int, Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[_ADDRESS_FIELDS]))
    secret = os.fsencode(str(seed))
    for start, end in zip(addresses[::2], addresses[1::2], strict=True):
        previous = b""
        for word in ctypes.string_at(start, end - start).split(b"\0"):
            if secret in word and gives_away(os.fsdecode(previous + b" " + word), seed):
                ctypes.memmove(start, word.replace(secret, b"*" * len(secret)), len(word))
            start += len(word) + 1
            previous = word
