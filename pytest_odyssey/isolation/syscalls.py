"""The Linux system calls that Python 3.11 has no function for. Each raises OSError."""

import ctypes
import errno
import os
import struct
from collections.abc import Collection

NEW_MOUNTS, NEW_USERS, NEW_PROCESSES = 0x20000, 0x10000000, 0x20000000
READ_ONLY, NO_SUID, NO_DEVICES, NO_PROGRAMS = 1, 2, 4, 8
REMOUNT, BIND, RECURSIVE, SLAVE = 0x20, 0x1000, 0x4000, 0x80000
DROP_FROM_BOUNDING_SET, SET_NO_NEW_PRIVILEGES = 24, 38
LANDLOCK_CREATE_RULESET, LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF = 444, 445, 446  # the same on every architecture

_DETACH = 2
_CAPABILITY_HEADER = struct.pack("Ii", 0x20080522, 0)  # version 3, and this process
_libc = ctypes.CDLL(None, use_errno=True)


def _call(name: str, *arguments: object, path: str | None = None) -> int:
    widened = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result: int = getattr(_libc, name)(*widened)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}", path)
    return result


def unshare(flags: int) -> None:
    _call("unshare", flags)


def mount(source: str, target: str, kind: str, flags: int, options: str = "") -> None:
    _call("mount", os.fsencode(source), os.fsencode(target), kind.encode(), flags, options.encode(), path=target)


def unmount(target: str) -> None:
    _call("umount2", os.fsencode(target), _DETACH, path=target)


def prctl(option: int, value: int) -> None:
    _call("prctl", option, value, 0, 0, 0)


def syscall(number: int, *arguments: bytes | int | None) -> int:
    return _call("syscall", number, *arguments)


def keep_capabilities(kept: Collection[int]) -> None:
    """Give up all others, also for any program that this process starts. Only numbers below 32 can be kept."""
    for capability in range(64):
        if capability not in kept:
            try:
                prctl(DROP_FROM_BOUNDING_SET, capability)
            except OSError as error:
                if error.errno != errno.EINVAL:  # which says that the kernel has no capability of this number
                    raise
    held = ctypes.create_string_buffer(24)
    _call("capget", _CAPABILITY_HEADER, held)
    effective, permitted, inheritable = struct.unpack_from("III", held.raw)
    mask = sum(1 << capability for capability in kept)
    _call(
        "capset", _CAPABILITY_HEADER, struct.pack("6I", effective & mask, permitted & mask, inheritable & mask, 0, 0, 0)
    )
